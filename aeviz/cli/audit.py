"""`aeviz audit`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from tqdm import tqdm

from aeviz.cli.data import read_splits
from aeviz.cli.options import Data, Device, LabelColumn, PixelRange, Size, data_changes, on_other_data
from aeviz.store.overwriting import require_not_input
from aeviz.store.spreadsheets import write_table

if TYPE_CHECKING:
    from aeviz.datasets import Dataset

COLUMNS = ("file", "split", "label", "error", "outlier", "doubt")


def _described(data: "Dataset", split: str) -> Iterator[tuple[str, str, str]]:
    """The file, split and label of each image. Built-in data have no files, so their images are named by row."""
    files = data.files or (f"{data.name}/{split}[{row}]" for row in range(len(data)))
    return zip(files, itertools.repeat(split), data.label_texts(), strict=False)


def audit(
    model: Annotated[str, typer.Argument(help="A name from `aeviz list`, or a model's folder.")],
    data: Data = None,
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("audit.csv"),
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Score every image as CSV: its error, how unusual it is, and the doubt about its label. Higher is more suspect."""
    from aeviz.analysis import audit as auditing
    from aeviz.datasets.base import joined
    from aeviz.store.checkpoints import load

    loaded, out = load(model, device), out.expanduser()
    recipe = on_other_data(loaded.recipe, data_changes(data, label_column, pixel_range, size))
    require_not_input(out, recipe.data, loaded.recipe.data)
    train, test = read_splits(recipe)
    with tqdm(total=len(train) + len(test), desc="Auditing", unit="image", delay=0.5, leave=False, disable=None) as bar:
        found = auditing.audit(loaded, joined(train, test), bar.update)
    images = itertools.chain(_described(train, "train"), _described(test, "test"))
    scores = zip(found.error.tolist(), found.outlier.tolist(), found.doubt.tolist(), strict=True)
    rows = (
        (file, split, label, error, outlier, doubt if label else "")
        for (file, split, label), (error, outlier, doubt) in zip(images, scores, strict=True)
    )
    write_table(out, itertools.chain([COLUMNS], rows))
    print(f"Wrote {len(found.error):,} rows to {out}. Sort by error, outlier or doubt: higher is more suspect.")
