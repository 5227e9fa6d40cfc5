"""A photo, scan or drawing of one digit, prepared the way MNIST's were."""

import numpy as np
import torch
from PIL import Image
from scipy import ndimage

from aeviz.constants import DIGIT_BOX, DIGIT_SIDE, DIGIT_STROKE
from aeviz.images.ink import find_ink
from aeviz.images.opening import ImageSource, open_image

SIDE, BOX = DIGIT_SIDE, DIGIT_BOX
STROKE = DIGIT_STROKE  # pixels: the median width of MNIST's strokes, measured as in `stroke_width`
FINE = 8  # strokes are reshaped at this many times the final resolution
WORKING_SIDE = 640


def stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the length of the outline, which is the width of a long stroke."""
    return float(2 * ink.sum() / np.hypot(*np.gradient(np.pad(ink, 2))).sum())


def _resized(ink: np.ndarray, scale: float, resample: Image.Resampling) -> np.ndarray:
    size = (max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale)))
    return np.asarray(Image.fromarray(ink.astype(np.float32)).resize(size, resample))


def _cropped(ink: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(ink)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _with_mnist_stroke(ink: np.ndarray) -> np.ndarray:
    """A mask of the strokes, grown or worn down until they are as wide, for the digit's size, as MNIST's."""
    ink = _cropped(ink)
    fine = np.pad(_resized(ink, BOX * FINE / max(ink.shape), Image.Resampling.BICUBIC), 3 * FINE)
    # Measured against the darkest ink nearby, a stroke where the pen was light is as wide as the rest.
    mask = fine > np.maximum(0.5 * ndimage.maximum_filter(fine, FINE + 1), 0.25 * fine.max())
    width, size = stroke_width(ndimage.gaussian_filter(mask.astype(np.float32), 1.5)), max(_cropped(mask).shape)
    share = STROKE / BOX
    growth = (share * size - width) / (2 - 2 * share)  # solves (width + 2g) / (size + 2g) = share
    if growth >= 0:
        return np.asarray(ndimage.distance_transform_edt(~mask) <= growth)
    # Thin parts of a bold digit must survive, so none loses more than half of its own depth.
    depth = ndimage.distance_transform_edt(mask)
    return np.asarray(depth > np.minimum(-growth, 0.5 * ndimage.maximum_filter(depth, 2 * FINE + 1)))


def read_digit(source: ImageSource) -> torch.Tensor:
    """One digit from a path, bytes or a PIL image, as MNIST-like input (1, 28, 28) in [0, 1].

    It comes out bright on black, with MNIST's stroke width, fitted to 20×20 and centred by mass.
    """
    picture = open_image(source, WORKING_SIDE)
    picture.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BOX)
    mask = _cropped(_with_mnist_stroke(find_ink(picture)))
    small = _resized(mask, BOX / max(mask.shape), Image.Resampling.BOX)
    digit = np.zeros((SIDE, SIDE), dtype=np.float32)
    top, left = (
        int(np.clip(round(SIDE / 2 - centre), 0, SIDE - size))
        for centre, size in zip(ndimage.center_of_mass(small), small.shape, strict=True)
    )
    digit[top : top + small.shape[0], left : left + small.shape[1]] = small / small.max()
    return torch.from_numpy(digit)[None]
