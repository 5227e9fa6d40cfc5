"""Grids of examples in Matplotlib, each kind as its users draw it: pictures, curves, or named bars."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from aeviz.plots import paper
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import KindName

MAX_BARS, MAX_NAME = 8, 40  # in a table's cell; characters
REACH = 3.0  # standard deviations, from the middle of a table's cell to its edge
FILLED = 0.88  # of a cell
Cell = tuple[float, float]  # width and height, in inches


def _pictures(axes: Axes, x: np.ndarray, kind: Kind) -> Cell:
    rows, columns, _, height, width = x.shape
    paper.show_tiles(axes, x)
    axes.images[0].set(extent=(0, columns, rows, 0), interpolation="none")
    axes.set_aspect(height / width)
    side = 0.85 if max(height, width) <= 64 else 1.4
    return side * width / max(height, width), side * height / max(height, width)


def _curves(axes: Axes, x: np.ndarray, kind: Kind) -> Cell:
    low, high = np.nanmin(x), np.nanmax(x)
    heights = FILLED * ((x - low) / ((high - low) or 1) - 0.5)
    along = FILLED * np.linspace(-0.5, 0.5, x.shape[2])
    lines = [np.c_[j + 0.5 + along, i + 0.5 - heights[i, j]] for i, j in np.ndindex(x.shape[:2])]
    axes.add_collection(LineCollection(lines, colors=paper.FIRST, linewidths=1))
    return 1.4, 0.8


def value_text(value: float, names: Sequence[str] | None) -> str:
    """A table's cell as a person reads it: a number in the file's units, or one of a category's `names`."""
    if np.isnan(value):
        return "missing"
    if names:
        return names[int(value)] if 0 <= value < len(names) else "new"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def _bars(axes: Axes, x: np.ndarray, kind: Kind) -> Cell:
    """In each row of the grid, the columns that differ most along it. A bar runs from the column's mean."""
    scaled = np.nan_to_num((x - kind.centre) / kind.scale)
    count = min(MAX_BARS, x.shape[2])
    for i, line in enumerate(scaled):
        chosen = np.sort(np.argsort(-np.ptp(line, axis=0), kind="stable")[:count])
        for column, y in zip(chosen, i + 0.5 + FILLED * ((np.arange(count) + 0.5) / count - 0.5), strict=True):
            name = kind.columns[column]
            axes.text(len(line) + 0.05, y, name[:MAX_NAME], va="center", size=8, parse_math=False)
            middles, names = np.arange(len(line)) + 0.33, kind.categories.get(name)
            if not names:
                lengths = 0.3 * line[:, column].clip(-REACH, REACH) / REACH
                axes.hlines([y] * len(line), middles, middles + lengths, paper.FIRST, linewidth=6)
            for j, value in enumerate(x[i, :, column]):
                words = value_text(value, names)[:16]
                axes.text(j + 0.96, y, words, ha="right", va="center", size=8, parse_math=False)
        axes.vlines(np.arange(len(line)) + 0.33, i + 0.04, i + 0.96, "#b9b7b0", linewidth=0.6)
    return 1.3, 0.1 + 0.17 * count


DRAWN_AS: dict[KindName, Callable[[Axes, np.ndarray, Kind], Cell]] = {
    "image": _pictures,
    "table": _bars,
    "signal": _curves,
    "vector": _curves,
}


def grid(x: ArrayLike, kind: Kind, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> Figure:
    """Examples (rows, columns, …) of a model's kind, with the names of the rows and the columns."""
    examples, figure = np.asarray(x), Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    width, height = DRAWN_AS[kind.name](axes, examples, kind)
    down, across = examples.shape[:2]
    figure.set_size_inches(across * width, down * height)
    axes.set(xlim=(0, across), ylim=(down, 0), frame_on=False)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, parse_math=False)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, parse_math=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=9)
    return figure
