"""`aeviz data`, and how every command reads data: with a progress bar, and saying what the reader decided."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from aeviz.cli.options import LabelColumn, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar
from aeviz.errors import Ambiguous
from aeviz.recipes.schema import Recipe

if TYPE_CHECKING:
    from aeviz.datasets import Dataset, Splits
    from aeviz.datasets.base import Part
    from aeviz.model.autoencoder import Autoencoder

Read = TypeVar("Read")


@contextlib.contextmanager
def _reading_bar() -> Iterator[Callable[[float], object]]:
    shape = "Reading: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with bar(total=1000, desc="Reading", unit="‰", bar_format=shape, delay=0.5, mininterval=0.5, leave=False) as shown:
        yield lambda fraction: shown.update(round(1000 * fraction) - shown.n)


def read_splits(recipe: Recipe) -> "Splits":
    """Both splits of a recipe's data."""
    from aeviz.datasets import splits_of

    with _reading_bar() as show:
        data, test = splits_of(recipe, show)
    shape = "×".join(map(str, data.shape))
    counts = f"{data.name}: {len(data):,} training and {len(test):,} test images of {shape}"
    print(counts, *data.notes, sep="\n  ", flush=True)
    return data, test


def read_part(recipe: Recipe, split: "Part") -> "Dataset":
    """One split of a recipe's data, or all."""
    from aeviz.datasets import data_of

    with _reading_bar() as show:
        data = data_of(recipe, split, show)
    for note in data.notes:
        print(f"  {note}", flush=True)
    return data


def read_for(model: "Autoencoder", changes: dict[str, Any], read: Callable[[Recipe], Read]) -> Read:
    """A saved model's data, with `data_changes`. Other data are read as `Autoencoder.dataset` reads them."""
    recipe = model.recipe
    if changes.get("data", recipe.data) != recipe.data:
        recipe = recipe.but(label_column=None, pixel_range=None, split_seed=0)
    try:
        return read(recipe := recipe.but(**changes))
    except Ambiguous:
        if recipe.pixel_range or not model.pixel_range:
            raise
        return read(recipe.but(pixel_range=model.pixel_range))


def data(
    path: Annotated[str, typer.Argument(help="A data set by name, or your own by path.")],
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Say how a data set is read, without training on it."""
    read_splits(Recipe(**data_changes(path, label_column, pixel_range, size)))
