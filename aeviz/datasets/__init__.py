"""Data sets by name or by path."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aeviz.datasets.base import Dataset, Origin, Part, Splits, joined, split_by
from aeviz.datasets.builtin import cats, photos, stamped, stored, vectors
from aeviz.datasets.readers.detect import files_read, read_path
from aeviz.datasets.readers.memory import in_memory
from aeviz.datasets.readers.task import Marked, OnProgress
from aeviz.datasets.synthetic import Synthetic
from aeviz.errors import AevizError
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import KindName, Reading, Recipe

__all__ = ["NAMED", "STAGES", "Data", "Dataset", "Splits", "load_dataset"]

STAGES: dict[str, Callable[[], Synthetic]] = {
    "cats": cats.Cats,
    "threes": stamped.threes,
    "threes-100": stamped.wide_threes,
    "sprites": stamped.sprites,
}
STORED = {"mnist": stored.mnist, "frey": stored.frey, "portraits": stored.portraits}
STORED |= {"tumours": vectors.tumours, "heartbeats": vectors.heartbeats, "photos": photos.photos}
NAMED = ("mnist", *STAGES, "frey", "portraits", "photos", "tumours", "heartbeats")

# A name, a path or a Dataset; or data in memory, in any container that docs/data.md lists.
Data = Dataset | str | os.PathLike[str] | np.ndarray | torch.Tensor | torch.utils.data.Dataset[Any] | Iterable[Any]


def _is_named(source: Data) -> bool:
    return isinstance(source, str) and source in NAMED


def _asked(kind: KindName | Kind | None = None, **options: Any) -> tuple[Reading, Kind | None]:
    """The options, checked, and the columns of the model that the data are read for, if it has any."""
    known = kind if isinstance(kind, Kind) and kind.columns else None
    reading = Reading.checked(kind=kind.name if isinstance(kind, Kind) else kind, **options)
    if reading.kind not in (None, "image") and (reading.size or reading.pixel_range):
        raise AevizError(
            f"size= and pixel_range= are for images, and kind={reading.kind!r} keeps its values as they are."
        )
    return reading, known


def _named(name: str, split: Part, options: Reading, known: Kind | None) -> Dataset:
    if (options.label_column is not None and not known) or options.pixel_range:
        raise AevizError(f"{name} is built in, so label_column= and pixel_range= have nothing to settle.")
    load = STORED[name] if name in STORED else STAGES[name]().load
    data = joined(load("train"), load("test")) if split == "all" else load(split)
    return in_memory(data, options, known)[0].loaded_from(Origin(name, split, options=options))


def _whole(source: Data, options: Reading, known: Kind | None, on_progress: OnProgress | None) -> Marked:
    """All of a user's own examples, and those that come marked as the test split."""
    if not isinstance(source, str | os.PathLike):
        return in_memory(source, options, known)
    if source == "":
        raise AevizError("No data set is named. A model that was trained on data in memory needs them given again.")
    if not os.path.exists(path := Path(source).expanduser()):
        raise AevizError(f"No data set is called {str(source)!r}, and no such path exists. Names: {', '.join(NAMED)}.")
    whole, held_out = read_path(path, options, on_progress, known)
    return whole.loaded_from(Origin(os.path.abspath(path), "all", options=options)), held_out


def files_stamp(source: str | os.PathLike[str]) -> str:
    """A key for caching what a path holds. It changes when any file that is read is added, moved, removed or saved."""
    found = {} if _is_named(source) else files_read(Path(source).expanduser())
    facts = [(name, status.st_size, status.st_mtime_ns, status.st_ino) for name, status in found.items()]
    return hashlib.sha256(ascii(facts).encode()).hexdigest() if facts else ""


def load_splits(source: Data, seed: int = 0, *, on_progress: OnProgress | None = None, **options: Any) -> Splits:
    """The training and test splits together, from one reading of the files. `options` are `load_dataset`'s."""
    reading, known = _asked(**options)
    if _is_named(source):
        return _named(str(source), "train", reading, known), _named(str(source), "test", reading, known)
    whole, held_out = _whole(source, reading, known, on_progress)
    if not isinstance(source, str | os.PathLike):
        return split_by(replace(whole, values=whole.values.clone(), origin=None), held_out, seed)
    data, test = split_by(whole, held_out, seed)
    assert data.origin
    origin = replace(data.origin, split="train", seed=seed)
    return data.loaded_from(origin), test.loaded_from(replace(origin, split="test"))


def load_dataset(
    source: Data,
    split: Part = "train",
    *,
    seed: int = 0,
    kind: KindName | Kind | None = None,
    label_column: str | int | None = None,
    pixel_range: tuple[float, float] | None = None,
    size: tuple[int, int] | int | None = None,
    on_progress: OnProgress | None = None,
) -> Dataset:
    """One split, or all, of a named data set or of your own: pictures, arrays, tables or Parquet, packed or not.

    `kind` is "image", "table", "signal" or "vector". Without it, named columns are a table, and pictures and rows of
    bytes are images. A model's own `kind` reads the columns as that model knows them.

    Data that do not come split are split by `seed`. `.notes` has each decision that the reader took. Where two
    readings are plausible it refuses, and names the option that settles it: `label_column` is a name or a position,
    `pixel_range` the values of black and white, and `size` the height and width. `on_progress` gets the fraction read.
    """
    if split not in ("train", "test", "all"):
        raise AevizError(f"Unknown split {split!r}. Use 'train', 'test' or 'all'.")
    options, known = _asked(kind, label_column=label_column, pixel_range=pixel_range, size=size)
    if _is_named(source):
        return _named(str(source), split, options, known)
    if split == "all":
        return _whole(source, options, known, on_progress)[0]
    train, test = load_splits(source, seed, on_progress=on_progress, **options.reading | {"kind": kind})
    return test if split == "test" else train


def as_dataset(data: Data, split: Part, **options: Any) -> Dataset:
    """That split of a name or a path. Data in memory are taken whole."""
    return load_dataset(data, split if isinstance(data, str | os.PathLike) else "all", **options)


def read_like(data: Data, split: Part, kind: Kind, recipe: Recipe) -> Dataset:
    """`as_dataset`, for a model of vectors that has this kind and recipe. The data need not have its label."""
    return as_dataset(data, split, kind=kind, label_column=recipe.label_column)


def data_of(recipe: Recipe, split: Part, on_progress: OnProgress | None = None, kind: Kind | None = None) -> Dataset:
    """A split of a recipe's data, read as the recipe says, and as a trained model of this `kind` knows them."""
    options: dict[str, Any] = recipe.reading | {"kind": kind or recipe.kind}
    return load_dataset(recipe.data, split, seed=recipe.split_seed, on_progress=on_progress, **options)


def splits_of(recipe: Recipe, on_progress: OnProgress | None = None, kind: Kind | None = None) -> Splits:
    """Both splits of a recipe's data, read as `data_of` reads one."""
    options = recipe.reading | {"kind": kind or recipe.kind}
    return load_splits(recipe.data, recipe.split_seed, on_progress=on_progress, **options)


def training_data(recipe: Recipe, data: Data | None) -> tuple[Dataset, Dataset | None]:
    """The images to train on, and those to measure on unless `data_of` gives them later.

    Where no test split is known, it is the training images themselves that are measured.
    """
    source = recipe.data if data is None else data
    if isinstance(source, str | os.PathLike) and not _is_named(source):
        return load_splits(source, recipe.split_seed, **recipe.reading)
    images = as_dataset(source, "train", **({} if isinstance(source, Dataset) else recipe.reading))
    return images, None if images.origin and images.origin.split == "train" else images
