"""Running a convolutional network over a picture of any size, one tile at a time."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor


class Tiling(NamedTuple):
    """Sizes in cells of the code."""

    cell: int  # pixels along the side of one cell
    margin: int  # run beyond a tile and thrown away. If no cell reaches further, tiles give what one pass would
    blend: int = 0  # on each side of a border, over which one tile fades into the next
    tile: int = 64  # the longest side of a tile, without those two

    def cells(self, pixels: int) -> int:
        return math.ceil(pixels / self.cell)


class Span(NamedTuple):
    """One tile along one axis: its cells, and the weight of each of its outputs."""

    start: int
    stop: int
    weights: Tensor


def _spans(cells: int, tiling: Tiling, per_cell: int) -> Iterator[Span]:
    """Tiles of equal size whose weights sum to 1 everywhere."""
    count, beyond = math.ceil(cells / tiling.tile), tiling.margin + tiling.blend
    for first, last in itertools.pairwise(cells * i // count for i in range(count + 1)):
        start, stop = max(0, first - beyond), min(cells, last + beyond)
        places = (torch.arange(start * per_cell, stop * per_cell) + 0.5) / per_cell
        after_first, after_last = (((places - at) / (2 * tiling.blend) + 0.5).clamp(0, 1) for at in (first, last))
        yield Span(start, stop, (after_first if first else torch.ones_like(places)) - after_last * (last < cells))


def in_tiles(run: Callable[[Tensor], Tensor], given: Tensor, tiling: Tiling, inputs: int, outputs: int) -> Tensor:
    """`run(given)`, for a function from (N, C, H, W) with `inputs` values along a cell to one with `outputs`."""
    height, width = (math.ceil(side / inputs) for side in given.shape[2:])
    if max(height, width) <= tiling.tile:
        return run(given)
    whole = None
    for rows, columns in itertools.product(_spans(height, tiling, outputs), _spans(width, tiling, outputs)):
        read, written = (
            (..., slice(rows.start * scale, rows.stop * scale), slice(columns.start * scale, columns.stop * scale))
            for scale in (inputs, outputs)
        )
        part = run(given[read])
        whole = part.new_zeros(*part.shape[:2], height * outputs, width * outputs) if whole is None else whole
        whole[written].addcmul_(part, rows.weights.outer(columns.weights).to(part.device))
    assert whole is not None
    return whole
