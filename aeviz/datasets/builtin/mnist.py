"""MNIST, from the copy inside the package."""

import numpy as np
import torch

from aeviz import paths
from aeviz.datasets.base import Dataset, Split

CREDIT = "MNIST: Yann LeCun, Corinna Cortes and Christopher Burges, CC BY-SA 3.0"


def load(split: Split) -> Dataset:
    """The original 60,000 training or 10,000 test digits."""
    with np.load(paths.MNIST) as file:
        pixels, labels = torch.from_numpy(file[f"{split}_images"]), torch.from_numpy(file[f"{split}_labels"])
    return Dataset("mnist", pixels[:, None], labels.long(), label_names=tuple("0123456789"), credit=CREDIT)
