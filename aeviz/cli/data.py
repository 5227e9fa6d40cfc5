"""`aeviz data`, and how every command reads data: with a progress bar, and saying what the reader decided."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from aeviz.cli.options import Kind, LabelColumn, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar
from aeviz.errors import AevizError, Ambiguous
from aeviz.recipes.schema import Recipe

if TYPE_CHECKING:
    from aeviz.datasets import Dataset, Splits
    from aeviz.datasets.base import Part
    from aeviz.model.autoencoder import Autoencoder
    from aeviz.recipes import kinds

Read = TypeVar("Read")


@contextlib.contextmanager
def _reading_bar() -> Iterator[Callable[[float], object]]:
    shape = "Reading: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with bar(total=1000, desc="Reading", unit="‰", bar_format=shape, delay=0.5, mininterval=0.5, leave=False) as shown:
        yield lambda fraction: shown.update(round(1000 * fraction) - shown.n)


def read_splits(recipe: Recipe, kind: "kinds.Kind | None" = None) -> "Splits":
    """Both splits of a recipe's data."""
    from aeviz.datasets import splits_of

    with _reading_bar() as show:
        data, test = splits_of(recipe, show, kind)
    shape = "×".join(map(str, data.shape)) + (" values" if data.columns else "")
    counts = f"{data.name}: {len(data):,} training and {len(test):,} test {data.kind.noun}s of {shape}"
    print(counts, *data.notes, sep="\n  ", flush=True)
    return data, test


def read_part(recipe: Recipe, split: "Part", kind: "kinds.Kind | None" = None) -> "Dataset":
    """One split of a recipe's data, or all."""
    from aeviz.datasets import data_of

    with _reading_bar() as show:
        data = data_of(recipe, split, show, kind)
    for note in data.notes:
        print(f"  {note}", flush=True)
    return data


def read_for(model: "Autoencoder", changes: dict[str, Any], read: Callable[..., Read]) -> Read:
    """A saved model's data, with `data_changes`. Other data are read as `Autoencoder.dataset` reads them.

    `read` is given the recipe, and the model's `kind` by that name.
    """
    recipe = model.recipe
    if changes.get("data", recipe.data) != recipe.data:
        usual_label = recipe.label_column if model.kind.columns else None  # a table need not have it
        recipe = recipe.but(label_column=usual_label, pixel_range=None, split_seed=0)
    try:
        found = read(recipe := recipe.but(**changes), kind=model.kind)
    except Ambiguous:
        if recipe.pixel_range or not model.pixel_range:
            raise
        found = read(recipe.but(pixel_range=model.pixel_range), kind=model.kind)
    first: Any = found[0] if isinstance(found, tuple) else found
    if changes.get("label_column", "none") != "none" and first.labels is None:
        raise AevizError(f"--label-column {changes['label_column']} names no column of classes in {first.name}.")
    return found


def data(
    path: Annotated[str, typer.Argument(help="A data set by name, or your own by path.")],
    kind: Kind = None,
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Say how a data set is read, without training on it."""
    read_splits(Recipe(**data_changes(path, label_column, pixel_range, size, kind)))
