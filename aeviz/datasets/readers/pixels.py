"""Numbers of any type and layout, gathered block by block into uint8 images."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.ranges import Census
from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError, Ambiguous
from aeviz.images.opening import Range, fit_picture, plain_picture, to_bytes

Shape = tuple[int, int, int]
Arrangement = Callable[[np.ndarray], np.ndarray]  # a block as it is stored -> (N, C, H, W)
MIN_PIXELS = 64  # in a row, for it to be taken for an image when it could be something else
CLEARLY_SMOOTHER = 0.85


def row_shape(length: int, size: tuple[int, int] | None = None) -> Shape | None:
    """The image that a flat row of this length makes: one of `size`, or else a square, in grey or else in colour."""
    for channels in (1, 3):
        if size and channels * size[0] * size[1] == length:
            return channels, *size
    for channels in (1, 3):
        side = math.isqrt(max(length, 0) // channels)
        if side > 1 and channels * side * side == length:
            return channels, side, side
    return None


def note_size(task: Task, stored: tuple[int, ...], held: tuple[int, ...]) -> None:
    """Say at which size and in which colours the images are held."""
    colours, size = "grey" if held[0] == 1 else "in colour", f"{held[1]}×{held[2]}"
    if tuple(stored) == tuple(held[1:]):
        task.note(f"The images are {size}, {colours}.")
    else:
        was = f"{stored[0]}×{stored[1]}" if stored else "several sizes"
        advice = "" if task.options.size else "; size= sets another size"
        task.note(f"The images are resized from {was} to {size}, about their middle, and are {colours}{advice}.")


def _roughness(images: np.ndarray) -> float:
    return sum(float(np.abs(np.diff(images.astype(np.float32), axis=axis)).mean()) for axis in (1, 2, 3))


def _flat_arrangement(rows: np.ndarray, task: Task) -> Arrangement:
    if not (shape := row_shape(rows.shape[1], task.options.size)):
        raise Ambiguous(f"Rows of {rows.shape[1]} values do not make square images. Give size=(height, width).")
    orders: dict[str, Arrangement] = {
        "three colour planes": lambda block: block.reshape(-1, *shape),
        "interleaved colours": lambda block: block.reshape(-1, *shape[1:], 3).transpose(0, 3, 1, 2),
    }
    if shape[0] == 1:
        return orders["three colour planes"]
    (smooth, order), (rough, _) = sorted((_roughness(each(rows[:200])), order) for order, each in orders.items())
    if smooth >= CLEARLY_SMOOTHER * rough:
        raise AevizError(
            f"Rows of {rows.shape[1]} values could be colour planes or interleaved colours. "
            f"Save them as an array of shape (N, {shape[1]}, {shape[2]}, 3)."
        )
    task.note(f"Each row is read as {order}: the other order would make far rougher pictures.")
    return orders[order]


def _arrangement(block: np.ndarray, task: Task) -> Arrangement:
    if block.ndim == 2:
        return _flat_arrangement(block, task)
    if block.ndim == 3:
        return lambda each: each[:, None]
    for channels in ((1, 3), (4,)):
        if block.ndim == 4 and block.shape[3] in channels:
            return lambda each: each.transpose(0, 3, 1, 2)
        if block.ndim == 4 and block.shape[1] in channels:
            return lambda each: each
    raise AevizError(
        f"Images of shape {block.shape[1:]} are not understood. Use (H, W), (H, W, C) or (C, H, W), with C 1, 3 or 4."
    )


def fitted(block: np.ndarray, shape: Shape) -> np.ndarray:
    """uint8 images (N, C, H, W), opaque and at another size."""
    if block.shape[1:] == shape:
        return block
    held = np.empty((len(block), *shape), np.uint8)
    for i, image in enumerate(block):
        picture = Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0))
        held[i] = fit_picture(plain_picture(picture, max(shape)), shape)
    return held


class _Pass:
    """One pass over the blocks, with the range that is given or else the one that the first block suggests."""

    def __init__(
        self, blocks: Iterator[np.ndarray], task: Task, expected: int, reduces: bool, ends: Range | None
    ) -> None:
        self.held, self.census, self.ends = bytearray(), Census(), ends
        layouts: dict[tuple[int, ...], Arrangement] = {}
        for block in blocks:
            self.census.add(block)
            is_first = not layouts
            if block.shape[1:] not in layouts:
                layouts[block.shape[1:]] = _arrangement(block, task)
            images = layouts[block.shape[1:]](block)
            if is_first:
                self.stored, self.ends = images.shape[1:], ends or self.census.first_guess(task)
                size = task.options.size or (limits.held_size(*self.stored[1:]) if reduces else self.stored[1:])
                self.shape = min(self.stored[0], 3), size[0], size[1]
            if images.shape[1:] != self.stored and (not task.options.size or images.shape[1] != self.stored[0]):
                raise Ambiguous(f"The images differ in shape: {self.stored} and {images.shape[1:]}. Give size=.")
            each = math.prod(self.shape)
            limits.require_holdable(max(len(self.held) + len(images) * each, expected * each))
            assert self.ends
            self.held += np.ascontiguousarray(fitted(to_bytes(images, self.ends), self.shape)).data
        if not layouts:
            raise AevizError("It holds no images.")


def gather(blocks: Callable[[], Iterator[np.ndarray]], task: Task, expected: int = 0, reduces: bool = True) -> Tensor:
    """All images (N, C, H, W) on one scale. `expected`, their number, lets too many be refused at the first block.

    Only bytes are held. So where the first block misleads about the range, the blocks are read a second time.
    """
    read = _Pass(blocks(), task, expected, reduces, None)
    if (ends := read.census.decide(task)) != read.ends:
        del read
        read = _Pass(blocks(), task, expected, reduces, ends)
    note_size(task, read.stored[1:], read.shape)
    return torch.frombuffer(read.held, dtype=torch.uint8).view(-1, *read.shape)
