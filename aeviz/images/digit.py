"""A photo, scan or drawing of one digit, prepared the way MNIST's were."""

import io
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from aeviz.constants import DIGIT_BOX, DIGIT_SIDE, DIGIT_STROKE
from aeviz.errors import AevizError
from aeviz.images.ink import NO_DIGIT, WINDOWS, ink_of, ranked_marks
from aeviz.images.marks import Mark, box_of, hull, size_of
from aeviz.images.opening import ImageSource, as_array, open_image
from aeviz.images.sheet import View, close_up, missing_paper

if TYPE_CHECKING:  # the processes that read a room's photos do without torch
    import torch

DigitSource: TypeAlias = "ImageSource | np.ndarray | torch.Tensor"
Box = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the upright picture

FINE = 8  # strokes are reshaped at this many times the final resolution
WORKING_SIDE = 640
SEARCH_SIDE, CLOSE_SIDE = 320, 224  # pixels: the picture is searched at one size, and its close-up at another
GLANCE_SIDE, GLANCE_CLOSE_SIDE = 160, 128  # the same for a first glance; any smaller, and it misses a thin box
# Below the first of each pair a mark is not read, and below the second it is read with a doubt.
UNLIKELY, LIKELY = 0.35, 0.5  # its likeness to a digit
UNSEEN, PLAIN = 0.004, 0.045  # its score
SURE = 0.8  # the likeness from which a first glance is trusted
WHOLE = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Reading:
    """What was found in a picture, and what a user needs to correct it."""

    pixels: np.ndarray | None  # (28, 28) float32, or None when nothing was found
    box: Box  # around the ink that was read, or else where it was looked for
    doubt: str  # a sentence for the user, or "" when sure
    preview: Image.Image  # the upright picture, at most WORKING_SIDE a side

    def required(self) -> np.ndarray:
        """The pixels, or an error that says why there are none."""
        if self.pixels is None:
            raise AevizError(self.doubt)
        return self.pixels


def stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the length of the outline, which is the width of a long stroke. MNIST's is `DIGIT_STROKE`."""
    return float(2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 2))).sum())


def _resized(ink: np.ndarray, scale: float, resample: Image.Resampling) -> np.ndarray:
    size = (max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale)))
    return np.asarray(Image.fromarray(ink.astype(np.float32)).resize(size, resample))


def _cropped(ink: np.ndarray) -> np.ndarray:
    return ink[box_of(ink > 0)]


def _with_mnist_stroke(ink: np.ndarray) -> np.ndarray:
    """A mask of the strokes, grown or worn down until they are as wide, for the digit's size, as MNIST's."""
    ink = _cropped(ink)
    fine = np.pad(_resized(ink, DIGIT_BOX * FINE / max(ink.shape), Image.Resampling.BICUBIC), 3 * FINE)
    # Measured against the darkest ink nearby, a stroke where the pen was light is as wide as the rest.
    mask = fine > np.maximum(0.5 * ndimage.maximum_filter(fine, FINE + 1), 0.25 * fine.max())
    width, size = stroke_width(ndimage.gaussian_filter(mask.astype(np.float32), 1.5)), max(_cropped(mask).shape)
    fraction = DIGIT_STROKE / DIGIT_BOX
    growth = (fraction * size - width) / (2 - 2 * fraction)  # solves (width + 2g) / (size + 2g) = fraction
    if growth >= 0:
        return np.asarray(ndimage.distance_transform_edt(~mask) <= growth)
    # Thin parts of a bold digit must survive, so none loses more than half of its own depth.
    depth = ndimage.distance_transform_edt(mask)
    return np.asarray(depth > np.minimum(-growth, 0.5 * ndimage.maximum_filter(depth, 2 * FINE + 1)))


def _as_mnist(ink: np.ndarray) -> np.ndarray:
    mask = _cropped(_with_mnist_stroke(ink))
    # Padded to whole pixels, not stretched to them: a hair's breadth could else change the digit's width by one.
    longest = max(mask.shape)
    lacking = [round(-side * DIGIT_BOX % longest / DIGIT_BOX) for side in mask.shape]
    padded = np.pad(mask, [(each // 2, each - each // 2) for each in lacking])
    small = _resized(padded, DIGIT_BOX / longest, Image.Resampling.BOX)
    digit = np.zeros((DIGIT_SIDE, DIGIT_SIDE), dtype=np.float32)
    top, left = (
        int(np.clip(round(DIGIT_SIDE / 2 - centre), 0, DIGIT_SIDE - size))
        for centre, size in zip(ndimage.center_of_mass(small), small.shape, strict=True)
    )
    digit[top : top + small.shape[0], left : left + small.shape[1]] = small / small.max()
    return digit


def _picture_of(array: np.ndarray) -> Image.Image:
    """From (H, W), (H, W, C) or (C, H, W). Other values than 0..1 or 0..255, such as −1..1, are scaled to fit."""
    if array.dtype.kind not in "buif":
        raise AevizError(f"A picture is an array of real numbers, not of {array.dtype}.")
    values = array[0] if array.ndim == 4 and len(array) == 1 else array
    if values.ndim == 3 and values.shape[2] > 4:
        values = np.moveaxis(values, 0, 2)
    if values.ndim not in (2, 3) or not values.size or np.atleast_3d(values).shape[2] > 4:
        shapes = "(H, W), (H, W, C) or (C, H, W), with up to 4 channels"
        raise AevizError(f"One picture has the shape {shapes}; this array has {array.shape}.")
    low, high = min(0.0, float(values.min())), float(values.max())
    if not np.isfinite([low, high]).all():
        raise AevizError("The picture has pixels that are NaN or infinite.")
    if values.dtype != np.uint8 or high < 128:
        values = ((values.astype(np.float32) - low) * (255 / (high - low or 1))).round().astype(np.uint8)
    return Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)


def _opened(source: DigitSource) -> Image.Image:
    if isinstance(source, np.ndarray) or hasattr(source, "requires_grad"):  # a tensor
        source = _picture_of(as_array(source))
    is_file = hasattr(source, "read") and not isinstance(source, io.TextIOBase)
    if not (is_file or isinstance(source, str | os.PathLike | bytes | bytearray | Image.Image)):
        kinds = "a path, bytes, a binary file, a PIL image, an array or a tensor"
        raise AevizError(f"A digit is read from {kinds}, not from {type(source).__name__}.")
    picture = open_image(source, 2 * WORKING_SIDE)
    factor = max(picture.size) // (3 * WORKING_SIDE)
    return picture.reduce(factor) if factor > 1 else picture


def _shrunk(picture: Image.Image, side: int) -> Image.Image:
    scale = min(1, side / max(picture.size))
    size = (max(1, round(scale * picture.width)), max(1, round(scale * picture.height)))
    return picture.resize(size, Image.Resampling.BOX, reducing_gap=1)


def _corners(crop: Box, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The first pixel (x, y) of a crop, and the one past its last."""
    try:
        left, top, right, bottom = map(float, crop)
        is_box = 0 <= left < right <= 1 and 0 <= top < bottom <= 1
    except (TypeError, ValueError):
        is_box = False
    if not is_box:
        raise AevizError(f"A crop is (left, top, right, bottom), as fractions of the picture from 0 to 1, not {crop}.")
    return np.floor(np.multiply((left, top), size)), np.ceil(np.multiply((right, bottom), size))


def _doubt(marks: list[Mark], close: Mark | None) -> str:
    """Why the first of these marks, seen again in its close-up, may not be the digit."""
    best = marks[0]
    size = size_of(best.mask)
    if size < 0.05 * max(best.mask.shape):
        return "What was read is very small. Fit the frame to the digit, or take the photo again from closer."
    if close is None or min(best.likeness, close.likeness) < LIKELY or best.score < PLAIN:
        return "The digit is hard to tell from what is around it. Fit the frame to it, or take the photo again."
    near = box_of(best.mask, size // 8)
    rivals = [mark for mark in marks if mark.likeness > 0.8 or mark.score > 0.8 * best.score]
    if any(not mark.mask[near].any() for mark in rivals):
        return "There is more than one mark in the picture. Fit the frame to the digit that you mean."
    return ""


class _Found(NamedTuple):
    """The marks in a picture, the view of the first from close up, and that mark as it is seen there."""

    marks: list[Mark]
    view: View
    close: Mark | None

    @property
    def is_plain(self) -> bool:
        """Whether it is so clearly one stroke on light paper that no other way of looking is needed."""
        if self.close is None or self.marks[0].frame is not None or _doubt(self.marks, self.close):
            return False
        return bool(min(self.marks[0].likeness, self.close.likeness) >= SURE and np.median(self.close.layer.grey) > 0.4)


def _search(
    part: Image.Image, small: Image.Image, close_side: int, is_light: bool | None, windows: tuple[float, ...]
) -> _Found | None:
    marks = ranked_marks(small, is_light, windows)
    if not marks or marks[0].score < UNSEEN:
        return None
    view = close_up(small, marks[0])
    closer = ranked_marks(view.of(part, close_side), marks[0].layer.is_light, windows)
    close = closer[0] if closer and closer[0].likeness >= UNLIKELY else None
    return _Found(marks, view, close) if (marks[0].likeness + (close or marks[0]).likeness) / 2 >= UNLIKELY else None


def find_digit(source: DigitSource, crop: Box | None = None) -> Reading:
    """The digit in a picture or in a crop of it, where it is, and whether that is sure.

    A first look picks the mark that is most like a stroke on plain paper. A second one reads it from close up, with
    the sheet or box that it lies in turned upright and the rest left out.
    """
    picture = _opened(source)
    preview = _shrunk(picture, WORKING_SIDE)
    start, stop = _corners(WHOLE if crop is None else crop, picture.size)
    part, border = picture if crop is None else picture.crop((*start, *stop)), 0
    small = _shrunk(part, GLANCE_SIDE)
    if paper := missing_paper(small):
        border = max(part.size) // 5
        part = ImageOps.expand(part, border, paper)
        small = _shrunk(part, GLANCE_SIDE)
    seen = _search(part, small, GLANCE_CLOSE_SIDE, False, WINDOWS[1:2])
    if not (seen and seen.is_plain):
        seen = _search(part, _shrunk(part, SEARCH_SIDE), CLOSE_SIDE, None, WINDOWS)
    if seen is None:
        return Reading(None, crop or WHOLE, NO_DIGIT, preview)
    marks, view, close = seen
    ink = ink_of(close or marks[0])
    fractions = hull(ink > 0) / ink.shape[::-1]
    outline = start - border + (view.place(fractions) * max(part.size) if close else fractions * part.size)
    margin = 0.2 * np.ptp(outline, axis=0).max()
    corners = np.clip([outline.min(0) - margin, outline.max(0) + margin], start, stop) / picture.size
    left, top, right, bottom = corners.flatten().tolist()
    return Reading(_as_mnist(ink), (left, top, right, bottom), _doubt(marks, close), preview)


def read_digit(source: DigitSource) -> "torch.Tensor":
    """One digit from a path, bytes, a PIL image, an array or a tensor, as MNIST-like input (1, 28, 28) in [0, 1].

    It comes out bright on black, with MNIST's stroke width, fitted to 20×20 and centred by mass.
    """
    import torch

    return torch.from_numpy(find_digit(source).required())[None]
