"""What the shape of an array or the length of a row says of its images, and the size at which they are held."""

import math
from collections.abc import Callable

import numpy as np

from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError, Ambiguous

Shape = tuple[int, int, int]
Size = tuple[int, int] | None
MIN_PIXELS = 64  # in a row, for it to be taken for an image when it could be something else
MAX_BESIDE = 12  # labels and ids in a row of pixels
FAMOUS_ROWS = (784, 3072)  # MNIST's and CIFAR's, which no picture is likely to have as its width
LONGEST_KEPT_SIDE, REDUCED_SIDE = 128, 64
CLEARLY_ROUGHER = 1.5  # times as rough; for noise the ratio is 1, for photos about 3


def sized_row_shape(length: int, size: Size) -> Shape | None:
    """The image of `size`, in grey or in colour, that a flat row of this length makes."""
    return (length // math.prod(size), *size) if size and length in (math.prod(size), 3 * math.prod(size)) else None


def row_shape(length: int, size: Size = None) -> Shape | None:
    """The image that a flat row makes: one of `size`, or else a square that can be resized to it."""
    if sized_row_shape(length, size) or (size and size[0] != size[1] and length <= math.prod(size) + MAX_BESIDE):
        return sized_row_shape(length, size)  # 25 values are not 5×5, to be stretched to 1×24
    sides = (math.isqrt(max(length, 0) // channels) for channels in (1, 3))
    return next(filter(None, (sized_row_shape(length, (side, side)) for side in sides if side > 1)), None)


def require_first_axis(shape: tuple[int, ...], task: Task) -> None:
    """Refuse an array whose first axis does not seem to count its images."""
    is_doubtful = len(shape) == 3 and shape[1] > 8 and (shape[0] == shape[1] != shape[2] or shape[2] in (3, 4))
    if is_doubtful and task.options.size != shape[1:]:
        advice = f"Save them as (N, H, W), or if they are, give size={shape[1:]}"
        raise Ambiguous(f"The shape {shape} looks like one picture, or like images along the last axis. {advice}.")


def _roughness(images: np.ndarray) -> float:
    """The squared steps between neighbouring pixels, along the rougher axis. A tint does not count."""
    return max(np.square(np.diff(images.astype(float), axis=axis)).sum() for axis in (2, 3))


def arrangement(block: np.ndarray, task: Task) -> Callable[[np.ndarray], np.ndarray]:
    """What turns blocks like this one into (N, C, H, W)."""
    if block.ndim == 3:
        return lambda each: each[:, None]
    for channels in ((1, 3), (4,)) if block.ndim == 4 else ():
        if block.shape[3] in channels and block.shape[2:] != task.options.size:
            return lambda each: each.transpose(0, 3, 1, 2)
        if block.shape[1] in channels:
            return lambda each: each
    if block.ndim != 2:
        wanted = "An image is (H, W), (H, W, C) or (C, H, W), with C 1, 3 or 4"
        raise AevizError(f"{wanted}. These are {block.shape[1:]}. Give one array whose first axis counts the images.")
    if not (shape := row_shape(block.shape[1], task.options.size)):
        wanted = "images of the given size" if task.options.size else "square images. Give size=(height, width)"
        raise Ambiguous(f"Rows of {block.shape[1]} values do not make {wanted}.{task.other_kinds}")
    orders: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "three colour planes": lambda each: each.reshape(-1, *shape),
        "interleaved colours": lambda each: each.reshape(-1, *shape[1:], 3).transpose(0, 3, 1, 2),
    }
    if shape[0] == 1:
        return orders["three colour planes"]
    (smooth, order), (rough, _) = sorted((_roughness(each(block[:200])), order) for order, each in orders.items())
    if rough <= CLEARLY_ROUGHER * smooth:
        advice = f"Reshape them to (N, 3, {shape[1]}, {shape[2]}) or to (N, {shape[1]}, {shape[2]}, 3)"
        doubt = f"Rows of {block.shape[1]} values could be colour planes or interleaved colours"
        raise AevizError(f"{doubt}. {advice}.{task.other_kinds}")
    task.note(f"Each row is read as {order}: the other order would make far rougher pictures.")
    return orders[order]


def held_size(height: int, width: int, task: Task) -> tuple[int, int]:
    """The size that is given, or else their own. Large images from files are reduced."""
    scale = 1 if task.is_in_memory or max(height, width) <= LONGEST_KEPT_SIDE else REDUCED_SIDE / max(height, width)
    return task.options.size or (max(1, round(height * scale)), max(1, round(width * scale)))


def note_size(task: Task, stored: set[tuple[int, ...]], held: tuple[int, ...]) -> None:
    """Say at which size and in which colours the images are held."""
    was, size = "×".join(map(str, min(stored))) if len(stored) == 1 else "several sizes", f"{held[1]}×{held[2]}"
    resizing = "" if was == size else f"resized about their middle from {was} to "
    advice = "; size= sets another size" if resizing and not task.options.size else ""
    task.note(f"The images are {resizing}{size}, {'grey' if held[0] == 1 else 'in colour'}{advice}.")
