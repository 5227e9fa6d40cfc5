"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading
from aeviz.store.uploads import uploads

Model = Annotated[str, typer.Argument(help="A name from `aeviz list`, or a model's folder.")]
Device = Annotated[str, typer.Option(help="auto (CUDA, else MPS, else CPU), cpu, cuda, cuda:N or mps.")]
Data = Annotated[str | None, typer.Option(metavar="PATH", help="A data set or an upload by name, or your own by path.")]
Kind = Annotated[
    str | None, typer.Option(help="image, table, signal or vector. By default the data's structure decides.")
]
LabelColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The labels: a name, a position from 0, first, last or none.")
]
PixelRange = Annotated[str | None, typer.Option(metavar="BLACK,WHITE", help="Of the data's values, such as -1,1.")]
Size = Annotated[str | None, typer.Option(metavar="HxW", help="The size to hold the images at, such as 32x32.")]
Pictures = Annotated[bool, typer.Option("--with-pictures", help="Include your own pictures, codes and class names.")]


def data_source(data: str) -> str:
    """A built-in name as it is, and else an absolute path, so that the card finds it from any folder."""
    from aeviz.datasets import NAMED

    path = Path(data).expanduser()
    upload = next((each for each in uploads(paths.home()) if data in (each.name, f"upload:{each.name}")), None)
    if upload and data in NAMED:
        raise AevizError(f"An upload and a built-in data set are both called {data}. Say upload:{data}, or rename it.")
    if data and data not in NAMED and os.path.exists(path):
        return str(path.resolve())
    return str(upload.path) if upload else data


def data_changes(
    data: str | None, label_column: str | None, pixel_range: str | None, size: str | None, kind: str | None = None
) -> dict[str, Any]:
    """The fields of a recipe that these options set."""
    changes = Reading.from_text(label_column, pixel_range, size, kind).reading
    return changes if data is None else changes | {"data": data_source(data)}
