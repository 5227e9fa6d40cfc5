"""The MATLAB file of the Frey faces."""

from typing import IO

import numpy as np
import torch

from aeviz.datasets.base import Dataset
from aeviz.errors import AevizError

CREDIT = "Frey faces: Brendan Frey"
BLOCK, EVERY = 25, 8  # neighbouring frames are near copies, so every eighth block of 25 is held out whole


def read(file: IO[bytes]) -> tuple[Dataset, torch.Tensor]:
    """The faces of a MATLAB file whose variable `ff` has one per column, and a mask of those held out."""
    from scipy.io import loadmat

    try:
        faces = loadmat(file, variable_names=["ff"]).get("ff")
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise AevizError(f"This MATLAB file cannot be read: {error}.") from error
    if faces is None or faces.ndim != 2 or len(faces) != 560 or faces.dtype != np.uint8:
        raise AevizError("A .mat file must hold the Frey faces: a uint8 variable `ff` with 560 rows.")
    pixels = torch.from_numpy(faces.T.reshape(-1, 1, 28, 20).copy())
    held_out = torch.arange(len(pixels)) // BLOCK % EVERY == EVERY // 2
    return Dataset("frey", pixels, credit=CREDIT), held_out
