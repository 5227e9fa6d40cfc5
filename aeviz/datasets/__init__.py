"""Data sets by name or by path."""

import os
from collections.abc import Callable
from pathlib import Path

from aeviz.datasets import frey, mnist, portraits, sprites, threes
from aeviz.datasets.base import Dataset, Split, Splits
from aeviz.datasets.stage import Stage
from aeviz.errors import AevizError

__all__ = ["NAMED", "STAGES", "Dataset", "Splits", "Stage", "load_dataset", "load_splits"]

NAMED: dict[str, Callable[[Split], Dataset]] = {
    "mnist": mnist.load,
    "threes": threes.load,
    "threes-100": threes.load_wide,
    "sprites": sprites.load,
    "frey": frey.load,
    "portraits": portraits.load,
}
STAGES: dict[str, Callable[[], Stage]] = {
    "threes": threes.stage,
    "threes-100": threes.wide_stage,
    "sprites": sprites.stage,
}


def load_splits(source: str | os.PathLike[str], seed: int = 0) -> Splits:
    """The training and test splits together, from one reading of the files."""
    if isinstance(source, str) and source in NAMED:
        return NAMED[source]("train"), NAMED[source]("test")
    path = Path(source).expanduser()
    if not str(source) or not os.path.exists(path):
        raise AevizError(f"No data set is called {str(source)!r}, and no such path exists. Names: {', '.join(NAMED)}.")
    from aeviz.datasets.own import read_splits

    return read_splits(path, seed)


def load_dataset(source: str | os.PathLike[str], split: Split = "train", *, seed: int = 0) -> Dataset:
    """One split of a named data set, or of your own: a folder or ZIP of images, NPZ, NPY, IDX or pixel CSV.

    Data that do not come split are split by `seed`.
    """
    if split not in ("train", "test"):
        raise AevizError(f"Unknown split {split!r}. Use 'train' or 'test'.")
    if isinstance(source, str) and source in NAMED:
        return NAMED[source](split)
    return load_splits(source, seed)[split == "test"]
