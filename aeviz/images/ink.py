"""Finds the digit's ink in a picture: without the paper, its shadows, its ruling, or marks far away."""

import numpy as np
from PIL import Image
from scipy import ndimage

from aeviz.errors import AevizError

FAINTEST_INK = 0.06  # contrast with the paper, where black on white is 1
FAINT, STRONG = 0.3, 0.6  # of the strongest ink: a mark takes in all faint pixels that are joined to a strong one
EIGHT = np.ones((3, 3), dtype=bool)


def _darkness(values: np.ndarray) -> np.ndarray:
    """How much darker than the paper around it each pixel is, from (H, W, C) in 0..1.

    Closing fills in whatever is narrower than its window, so strokes stand out and broad shadows do not.
    """
    window = max(5, round(0.3 * max(values.shape[:2]))) | 1
    reach = window // 2
    smooth = ndimage.gaussian_filter(values, (1, 1, 0))
    padded = np.pad(smooth, ((reach, reach), (reach, reach), (0, 0)), mode="edge")
    paper = ndimage.grey_closing(padded, (window, window, 1))[reach:-reach, reach:-reach]
    darkness: np.ndarray = ((paper - values) / (paper + 0.25) * 1.25).clip(0)
    # The mean favours dark ink over a pale coloured ruling; the maximum keeps yellow or red ink visible.
    return np.asarray(0.7 * darkness.mean(-1) + 0.3 * darkness.max(-1))


def _is_light_on_dark(grey: np.ndarray) -> bool:
    """Ink is the minority: the side to which pixels stray furthest from the median around them."""
    small = np.asarray(Image.fromarray(grey).resize((48, 48), Image.Resampling.BOX))
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    low, high = np.percentile(rim, [15, 85])
    if high - low < 0.05 and abs(np.median(small) - np.median(rim)) < 0.1:
        stray = small - np.median(rim)  # even paper, which also settles it for a digit that fills the frame
    else:
        stray = small - ndimage.median_filter(small, 21, mode="reflect")
    return bool((stray[4:-4, 4:-4] ** 3).sum() > 0)


def _without_ruling(ink: np.ndarray) -> np.ndarray:
    """Subtract straight lines that cross the picture, at any slight tilt."""
    for _ in range(2):
        height, width = ink.shape
        if width >= 48:
            rows, columns = np.arange(height)[:, None], np.arange(0, width, max(1, width // 64))
            spread = ndimage.maximum_filter1d(ink, 3, axis=0)
            ruling = np.zeros_like(ink)
            for slope in np.linspace(-0.2, 0.2, 81):
                shift = np.round(slope * (np.arange(width) - width / 2)).astype(int)
                along = spread[(rows + shift[columns]).clip(0, height - 1), columns]
                low, most, usual, high = np.percentile(along, [12, 45, 50, 80], axis=1) / max(ink.max(), 1e-9)
                # A pale line may fade out in a shadow or a glare. It still runs off the picture, as no stroke does.
                at_edge = along[:, [0, -1]].max(1) > 0.5 * high * ink.max()
                pale = (most > 0.1) & (high < STRONG) & at_edge
                lines = np.flatnonzero((low > 0.1) | pale)[:, None]
                where = (lines + shift).clip(0, height - 1), np.arange(width)
                ruling[where] = np.maximum(ruling[where], 1.2 * ink.max() * np.where(pale, high, usual)[lines])
            # Ink that goes on above and below a line crosses it, and stays.
            thickness = max(3, round(0.015 * max(height, width))) | 1
            crossing = ndimage.grey_closing(np.where(ruling > 0, 0, ink), (2 * thickness + 1, 1))
            ink = np.where(ink > 1.25 * ruling, ink, np.minimum(ink, crossing))
        ink = ink.T
    return ink


def _digit_marks(ink: np.ndarray) -> np.ndarray:
    """A mask of the main mark and of the marks close enough to be strokes of the same digit."""
    labels, count = ndimage.label(ink > FAINT, EIGHT)
    index = np.arange(1, count + 1)
    boxes = np.array([(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(labels)])
    mass, peak = ndimage.sum_labels(ink, labels, index), ndimage.maximum(ink, labels, index)
    at_edge = (boxes[:, :2] == 0).any(1) | (boxes[:, 2:] == ink.shape).any(1)
    off_centre = np.abs((boxes[:, :2] + boxes[:, 2:]) / ink.shape - 1).max(1)
    main = int(np.argmax(mass * peak**2 * np.where(at_edge, 1.02 - off_centre, 1.0) ** 3))
    kept = index == main + 1
    while True:
        low, high = boxes[kept, :2].min(0), boxes[kept, 2:].max(0)
        distance = ndimage.distance_transform_edt(~np.isin(labels, index[kept]))
        gap = ndimage.minimum(distance, labels, index) / (high - low).max()
        stroke = (mass > 0.1 * mass[main]) & (peak > STRONG) & (gap < 0.35) & ~(at_edge & (off_centre > 0.8))
        crumb = (mass > 0.01 * mass[main]) & (gap < 0.12) & ~at_edge
        if not ((stroke | crumb) & ~kept).any():
            return np.isin(labels, index[kept])
        kept |= stroke | crumb


def find_ink(picture: Image.Image) -> np.ndarray:
    """The digit alone, (H, W), with 0 for paper and about 1 for ink."""
    values = np.atleast_3d(np.asarray(picture, dtype=np.float32) / 255)
    if _is_light_on_dark(values.mean(-1)):
        values = 1 - values
    side = max(picture.size)
    ink = ndimage.gaussian_filter(_darkness(values), side / 400)
    floor = np.percentile(ink, 40)
    grain = floor - np.percentile(ink, 10)
    ink = _without_ruling((ink - floor).clip(0))
    if ink.max() < max(FAINTEST_INK, 8 * grain):
        raise AevizError("The picture looks blank: there is no ink that stands out from the background.")
    # A first look finds the digit, whose own ink then sets the scale: a darker speck elsewhere does not.
    first = _digit_marks(ink / ink.max() * 1.3)
    ink = (ink / np.percentile(ink[first], 90)).clip(0, 1)
    marks = _digit_marks(ink)
    if marks.sum() < 4:
        raise AevizError("The picture looks blank: there is only a speck on it.")
    return np.asarray(ink * ndimage.binary_dilation(marks, EIGHT))
