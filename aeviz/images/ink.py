"""Finds the digit's ink in a picture: without the paper, its shadows, its ruling, or marks far away."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from aeviz.images.marks import EIGHT_CONNECTED, Layer, Mark, best_marks, box_of, surroundings

FAINT, STRONG = 0.3, 0.6  # of the main mark's ink: a stroke takes in all faint pixels that are joined to a strong one
WINDOWS = (0.05, 0.13, 0.3)  # of the picture: one of them is wider than the strokes and narrower than a shadow
STEEPEST, PALE = 0.2, 0.6  # of a ruled line: its slope, and its ink as a fraction of the strongest
NO_DIGIT = (
    "The picture looks blank: no digit stands out from the background. Write one large digit with a dark pen on plain "
    "paper, and take the photo again from straight above, close up and in even light."
)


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


def _without_ruling(ink: np.ndarray) -> np.ndarray:
    """Subtract straight lines that cross the picture at any slight tilt: a notebook's ruling, a box, a plot's axes."""
    thickness = max(3, round(0.015 * max(ink.shape))) | 1
    for _ in range(2):
        if ink.shape[1] >= 48 and (ruling := _ruling(ink)).any():
            # Ink that goes on above and below a line crosses it, and stays.
            is_clear = ink > 1.25 * ruling
            crossing = ndimage.grey_closing(ink * is_clear, (2 * thickness + 1, 1))
            ink = np.where(is_clear, ink, np.minimum(ink, crossing))
        ink = ink.T
    return ink


def _darkness(grey: np.ndarray, fraction: float) -> np.ndarray:
    """How much darker than the paper around it each pixel is.

    Closing fills in whatever is narrower than its window, so strokes stand out and broad shadows do not.
    """
    window = max(5, round(fraction * max(grey.shape))) | 1
    reach = window // 2
    paper = ndimage.grey_closing(np.pad(grey, reach, mode="edge"), window)[reach:-reach, reach:-reach]
    darkness = (paper - grey) / (paper + 0.25) * 1.25
    return _without_ruling((darkness - np.percentile(darkness[::2, ::2], 40)).clip(0))


def ranked_marks(
    picture: Image.Image, is_light: bool | None = None, windows: tuple[float, ...] = WINDOWS
) -> list[Mark]:
    """What may be a digit, the likeliest first. Its ink is dark or light, unless `is_light` says which."""
    channels = np.stack([np.asarray(band, np.float32) / 255 for band in picture.convert("RGB").split()])
    layers = []
    for light in (False, True) if is_light is None else (is_light,):
        red, green, blue = values = 1 - channels if light else channels
        # Lightness favours dark ink over a pale coloured ruling; the darkest channel keeps yellow or red ink visible.
        grey = 0.7 * (0.3 * red + 0.5 * green + 0.2 * blue) + 0.3 * values.min(0)
        grey = ndimage.gaussian_filter(grey, max(picture.size) / 500)
        layers += [Layer(grey, _darkness(grey, fraction), light) for fraction in windows]
    return best_marks(layers)


def _is_on_paper(stroke: np.ndarray, main: Mark) -> bool:
    near = box_of(stroke, 4)
    _, rim, is_paper = surroundings(stroke[near], main.layer.grey[near], main.layer.ink[stroke].mean())
    return bool(is_paper[rim].sum() >= 0.75 * rim.sum())


def ink_of(mark: Mark) -> np.ndarray:
    """The mark and those close enough to be strokes of the same digit, with 0 for paper and about 1 for ink."""
    full = np.percentile(mark.layer.ink[mark.mask], 90)
    ink = (mark.layer.ink / full).clip(0, 1)
    labels, count = ndimage.label(mark.mask if mark.frame is not None else mark.layer.ink > mark.level, EIGHT_CONNECTED)
    index = np.arange(1, count + 1)
    boxes = np.array([(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(labels)])
    inked = labels > 0
    mass, peak = ndimage.sum_labels(ink, labels, index), ndimage.maximum(ink[inked], labels[inked], index)
    at_edge = np.minimum(boxes[:, :2], ink.shape - boxes[:, 2:]).min(1) <= 0.02 * max(ink.shape)
    off_centre = np.abs((boxes[:, :2] + boxes[:, 2:]) / ink.shape - 1).max(1)
    main = labels[mark.mask][0] - 1
    # Neither what runs out of the picture at its side nor a box around the digit is a part of it.
    holds_main = (boxes[:, :2] < boxes[main, :2]).all(1) & (boxes[:, 2:] > boxes[main, 2:]).all(1)
    kept = index == main + 1
    while True:
        low, high = boxes[kept, :2].min(0), boxes[kept, 2:].max(0)
        marks = np.r_[False, kept][labels]
        gap = ndimage.minimum(ndimage.distance_transform_edt(~marks)[inked], labels[inked], index) / (high - low).max()
        stroke = (mass > 0.1 * mass[main]) & (peak > STRONG) & (gap < 0.35) & ~(at_edge & (off_centre > 0.5))
        crumb = (mass > 0.01 * mass[main]) & (peak > FAINT) & (gap < 0.12) & ~at_edge
        joining = [each for each in index[(stroke | crumb) & ~holds_main & ~kept] if _is_on_paper(labels == each, mark)]
        if not joining:
            marks = ndimage.binary_dilation(marks, EIGHT_CONNECTED, 2, ink > FAINT)
            return np.asarray(ink * ndimage.binary_dilation(marks, EIGHT_CONNECTED))
        kept |= np.isin(index, joining)
