"""Numbers of any type, gathered block by block into uint8 images. One range holds for a whole data set."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.shapes import Shape, arrangement, held_size, note_size
from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError, Ambiguous
from aeviz.images.opening import Range, backdrop_for, fit_picture, plain_picture, to_bytes

BYTES: Range = (0, 255)
FEW_LEVELS = 32  # whole numbers that stay below this are levels, not nearly black bytes
DEPTHS = (255, 511, 1023, 2047, 4095, 8191, 16383, 65535)
OVERSHOOT = 0.25  # of the range: what resampling or a little noise adds


class ValueRange(NamedTuple):
    """The least and the greatest of the values seen so far, and whether all are whole."""

    low: float = math.inf
    high: float = -math.inf
    whole: bool = True

    def merged(self, low: float, high: float, whole: bool) -> "ValueRange":
        return ValueRange(min(self.low, low), max(self.high, high), self.whole and whole)

    def ends(self, task: Task) -> Range | None:
        """Black and white: as they are given, or of the one usual range that these values fit."""
        low, high, whole = self
        if task.options.pixel_range or (low >= 0 and high <= 1):
            return task.options.pixel_range or (0, 1)
        if whole and low >= 0:
            return 0, high if high < FEW_LEVELS else next((top for top in DEPTHS if high <= top), high)
        if -1.05 <= low <= -0.9 and 0 < high <= 1.05:
            return -1, 1
        for white in (1, 255):
            if not whole and low >= -OVERSHOOT * white and 0.75 * white < high <= (1 + OVERSHOOT) * white:
                return 0, white
        return BYTES if low >= 0 and 127 < high <= 255 else None

    def decide(self, task: Task, stated: Range | None = None) -> Range:
        """The ends of the whole data set, with a note. Unless they are given, those that a format states hold."""
        low, high, ends = f"{self.low:.4g}", f"{self.high:.6g}", task.options.pixel_range or stated or self.ends(task)
        if ends is None:
            advice = f"Say which values are black and white, such as pixel_range=({low}, {high})"
            raise Ambiguous(f"Pixels run from {low} to {high}, which is no usual range. {advice}.")
        how = f"{'read as' if ends == BYTES else 'scaled from'} {ends[0]:g}..{ends[1]:g}"
        how += "; those beyond are clipped" if self.low < min(ends) or self.high > max(ends) else ""
        is_surprising = ends not in (BYTES, (0, 1)) or self.high < ends[1] / 2
        how += "; pixel_range= sets another range" if is_surprising and not task.options.pixel_range else ""
        task.note(f"Pixels run from {low} to {high} and are {how}.")
        return ends


def _backdrop(images: np.ndarray, task: Task) -> str:
    """What uint8 images (N, 4, H, W) are put on. Transparency is all or nothing but for edges; a fourth band is not."""
    if images[:, 3].max() < 255 or np.isin(images[:, 3], BYTES).mean() < 0.75:
        advice = "Give the one or three to learn from, such as x[:, :3] of (N, 4, H, W)"
        raise AevizError(f"The images have four channels, and the fourth does not look like transparency. {advice}.")
    backdrop = backdrop_for(Image.fromarray(np.concatenate(images[:200].transpose(0, 2, 3, 1))))
    task.note(f"The fourth channel is read as transparency, and what is transparent becomes {backdrop}.")
    return backdrop


def fitted(block: np.ndarray, shape: Shape, backdrop: str | None = None) -> np.ndarray:
    """uint8 images (N, C, H, W), opaque and at another size."""
    if block.shape[1:] == shape:
        return block
    held = np.empty((len(block), *shape), np.uint8)
    for i, image in enumerate(block):
        picture = Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0))
        held[i] = fit_picture(plain_picture(picture, backdrop=backdrop), shape)
    return held


def gather(blocks: Callable[[], Iterator[np.ndarray]], task: Task, expected: int = 0) -> torch.Tensor:
    """All images (N, C, H, W) on one scale. `expected`, their number, lets too many be refused at the first block.

    Only bytes are held. So where the first block misleads about range or colour, the blocks are read a second time.
    """
    ends, channels, backdrop, layouts = None, 0, None, dict[object, Callable[[np.ndarray], np.ndarray]]()
    for _ in range(2):
        held, seen, sizes, has_colour = bytearray(), ValueRange(), set[tuple[int, ...]](), False
        for block in (block for block in blocks() if block.size):
            if block.ndim == 2:
                task.require_bytes(block)
            if block.dtype.kind not in "buif" or not math.isfinite(float(block.max()) - float(block.min())):
                raise AevizError(f"Some pixels are NaN, infinite or not numbers; their type is {block.dtype}.")
            is_whole = seen.whole and (block.dtype.kind != "f" or bool((block == block.round()).all()))
            seen = seen.merged(float(block.min()), float(block.max()), is_whole)
            layouts[block.shape[1:]] = layouts.get(block.shape[1:]) or arrangement(block, task)
            ends = ends or seen.ends(task) or BYTES
            images = to_bytes(layouts[block.shape[1:]](block), ends)
            sizes.add(images.shape[2:])
            if len(sizes) > 1 and not task.options.size:
                raise Ambiguous(f"The images differ in size: {min(sizes)} and {max(sizes)}. Give size=.")
            channels, has_colour = channels or min(images.shape[1], 3), has_colour or images.shape[1] > 1
            shape = channels, *held_size(images.shape[2], images.shape[3], task)
            limits.require_within(held=max(len(held) + len(images) * math.prod(shape), expected * math.prod(shape)))
            backdrop = backdrop or (_backdrop(images, task) if images.shape[1] == 4 else None)
            held += np.ascontiguousarray(fitted(images, shape, backdrop)).data
        if not held:
            raise AevizError("It holds no images.")
        used, ends, channels = (ends, channels), seen.decide(task), 3 if has_colour else 1
        if used == (ends, channels):
            break
    note_size(task, sizes, shape)
    return torch.frombuffer(held, dtype=torch.uint8).view(-1, *shape)
