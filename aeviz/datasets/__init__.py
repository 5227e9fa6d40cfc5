"""Data sets by name or by path."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aeviz.datasets.base import Dataset, Origin, Split, Splits, split_by
from aeviz.datasets.builtin import cats, frey, mnist, portraits, sprites, threes
from aeviz.datasets.readers.memory import in_memory
from aeviz.datasets.stamped import Stage
from aeviz.datasets.synthetic import Synthetic
from aeviz.errors import AevizError

__all__ = [
    "NAMED",
    "STAGES",
    "Data",
    "Dataset",
    "Splits",
    "Stage",
    "as_dataset",
    "load_dataset",
    "load_splits",
    "training_data",
]

NAMED: dict[str, Callable[[Split], Dataset]] = {
    "mnist": mnist.load,
    "cats": cats.load,
    "threes": threes.load,
    "threes-100": threes.load_wide,
    "sprites": sprites.load,
    "frey": frey.load,
    "portraits": portraits.load,
}
STAGES: dict[str, Callable[[], Synthetic]] = {
    "cats": cats.cartoon,
    "threes": threes.stage,
    "threes-100": threes.wide_stage,
    "sprites": sprites.stage,
}


# A name, a path, a Dataset, an array or tensor of images, or a torch data set of images or of (image, label).
Data = Dataset | str | os.PathLike[str] | np.ndarray | torch.Tensor | torch.utils.data.Dataset[Any]


def _named(name: str, split: Split) -> Dataset:
    return replace(NAMED[name](split), origin=Origin(name, split))


def load_splits(source: Data, seed: int = 0) -> Splits:
    """The training and test splits together, from one reading of the files."""
    if not isinstance(source, str | os.PathLike):
        whole = in_memory(source)
        return split_by(replace(whole, pixels=whole.pixels.clone(), origin=None), None, seed)
    if isinstance(source, str) and source in NAMED:
        return _named(source, "train"), _named(source, "test")
    if source == "":
        raise AevizError("No data set is named. A model that was trained on images in memory needs them given again.")
    path = Path(source).expanduser()
    if not os.path.exists(path):
        raise AevizError(f"No data set is called {str(source)!r}, and no such path exists. Names: {', '.join(NAMED)}.")
    from aeviz.datasets.readers.detect import read_splits

    data, test = read_splits(path, seed)
    full = os.path.abspath(path)
    return replace(data, origin=Origin(full, "train", seed)), replace(test, origin=Origin(full, "test", seed))


def load_dataset(source: Data, split: Split = "train", *, seed: int = 0) -> Dataset:
    """One split of a named data set, or of your own: a folder or ZIP of images, NPZ, NPY, IDX or pixel CSV.

    Data that do not come split are split by `seed`.
    """
    if split not in ("train", "test"):
        raise AevizError(f"Unknown split {split!r}. Use 'train' or 'test'.")
    if isinstance(source, str) and source in NAMED:
        return _named(source, split)
    return load_splits(source, seed)[split == "test"]


def as_dataset(data: Data, split: Split) -> Dataset:
    """That split of a name or a path. Images in memory are taken whole."""
    return load_dataset(data, split) if isinstance(data, str | os.PathLike) else in_memory(data)


def training_data(data: Data) -> tuple[Dataset, Dataset | None]:
    """The images to train on, and those to measure on unless `load_dataset(source, "test")` gives them later.

    Where no test split is known, it is the training images themselves that are measured.
    """
    if isinstance(data, str | os.PathLike) and not (isinstance(data, str) and data in NAMED):
        return load_splits(data)
    images = as_dataset(data, "train")
    if images.origin is None or images.origin.split != "train":
        return images, images
    return images, load_dataset(images.origin.source, "test", seed=images.origin.seed) if images.origin.seed else None
