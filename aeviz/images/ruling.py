"""Takes out the printed lines that cross a picture: a notebook's ruling, the sides of a box, a plot's axes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

STEEPEST = 0.2
PALE = 0.6  # of the strongest ink


def _ruling(ink: np.ndarray) -> np.ndarray:
    """How much ink the nearly level lines account for, at each pixel."""
    height, width = ink.shape
    strongest, columns = max(ink.max(), 1e-9), np.arange(0, width, max(1, width // 64))
    tried = np.linspace(-STEEPEST, STEEPEST, width // 4 | 1)  # from one to the next, a line's ends move under a pixel
    shifts = np.round(tried[:, None] * (np.arange(width) - width / 2)).astype(int)  # (slopes, W)
    most_shift = np.abs(shifts).max()
    spread = ndimage.maximum_filter1d(ink[:, columns].T / strongest, 3)
    shifted = sliding_window_view(np.pad(spread, ((0, 0), (most_shift, most_shift)), "edge"), height, 1)
    along = shifted[np.arange(len(columns)), shifts[:, columns] + most_shift]  # (slopes, columns, H)
    slopes, rows = np.nonzero((along > 0.1).sum(1, np.uint8) > 0.5 * len(columns))
    along = along[slopes, :, rows]
    low, most, usual, high = np.sort(along)[:, (np.array([0.12, 0.45, 0.5, 0.8]) * len(columns)).astype(int)].T
    # A pale line may fade out in a shadow or a glare. It still runs off the picture, as no stroke does.
    pale = (most > 0.1) & (high < PALE) & (along[:, [0, -1]].max(1) > 0.5 * high)
    lines = (low > 0.1) | pale
    strength = np.where(pale, high, np.minimum(usual, 1.6 * low))  # a wide digit may cover most of a line
    where = (rows[lines, None] + shifts[slopes[lines]]).clip(0, height - 1) * width + np.arange(width)
    ruling = np.zeros(ink.size, ink.dtype)
    np.maximum.at(ruling, where.ravel(), (1.2 * strongest * strength[lines]).repeat(width))
    return ruling.reshape(ink.shape)


def without_ruling(ink: np.ndarray) -> np.ndarray:
    """Subtract straight lines that cross the picture, at any slight tilt."""
    thickness = max(3, round(0.015 * max(ink.shape))) | 1
    for _ in range(2):
        if ink.shape[1] >= 48 and (ruling := _ruling(ink)).any():
            # Ink that goes on above and below a line crosses it, and stays.
            is_clear = ink > 1.25 * ruling
            crossing = ndimage.grey_closing(ink * is_clear, (2 * thickness + 1, 1))
            ink = np.where(is_clear, ink, np.minimum(ink, crossing))
        ink = ink.T
    return ink
