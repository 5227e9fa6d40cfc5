"""Matplotlib figures for print: their style, and how one is saved."""

import io
import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.plots.style import COLOURS

FIRST, SECOND = COLOURS[:2]


def as_text(words: str) -> str:
    """A user's words for Matplotlib, which would otherwise set what lies between dollar signs as a formula."""
    return words.replace("$", r"\$")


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


def drawn_as(figure: Figure, ending: str) -> bytes:
    """A figure as a file. An SVG keeps its text as text, so that the reader's own fonts draw any script."""
    drawn = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}), warnings.catch_warnings():
        if ending == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(drawn, format=ending, dpi=120, bbox_inches="tight")
    return drawn.getvalue()


def write_plot(figure: Figure, path: Path) -> None:
    """Save a figure, whole or not at all."""
    ending = path.suffix[1:].lower()
    if ending not in ("png", "svg", "pdf"):
        raise AevizError(f"Cannot write {path.name!r}. Use a name that ends in .png, .svg or .pdf.")
    write_file(path, drawn_as(figure, ending))
