"""Matplotlib figures for print: their style, and how one is saved."""

import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from aeviz.errors import AevizError
from aeviz.files import write_file

FIRST, SECOND = "#4a42d8", "#bf4a0a"


def panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure of that many panels, each that many inches."""
    figure = Figure(figsize=(columns * width, rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def show_tiles(axes: Axes, images: ArrayLike, title: str = "") -> None:
    """Images (rows, columns, C, H, W) in [0, 1] as one sheet."""
    tiles = np.pad(np.asarray(images), [(0, 0)] * 3 + [(0, 1)] * 2, constant_values=0.25)
    rows, columns, channels, height, width = tiles.shape
    sheet = tiles.transpose(0, 3, 1, 4, 2).reshape(rows * height, columns * width, channels)[:-1, :-1]
    axes.imshow(sheet if channels == 3 else sheet[..., 0], cmap="gray", vmin=0, vmax=1)
    axes.set(title=title, xticks=[], yticks=[], frame_on=False)


def write_plot(figure: Figure, path: Path) -> None:
    """Save a figure, whole or not at all."""
    ending, drawn = path.suffix[1:].lower(), io.BytesIO()
    if ending not in ("png", "svg", "pdf"):
        raise AevizError(f"Cannot write {path.name!r}. Use a name that ends in .png, .svg or .pdf.")
    figure.savefig(drawn, format=ending, dpi=120, bbox_inches="tight")
    write_file(path, drawn.getvalue())
