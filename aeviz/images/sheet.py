"""Finds the sheet, box or axes that a mark lies in, and gives an upright close-up of the mark within it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from aeviz.images.ink import ink_of
from aeviz.images.marks import Mark, box_of, hull, main_tilt, sides, turned

EDGE = 0.025  # the change of log brightness from one pixel to the next that ends a sheet
MAX_TILT = np.radians(38)
MIN_MARGIN, MAX_MARGIN = 0.15, 0.6  # around a digit, by its size: the most where the sheet has room


@dataclass(frozen=True)
class View:
    """A tilted rectangle in a picture. Its corners are along its own axes, in units of the picture's longer side."""

    low: np.ndarray
    high: np.ndarray
    tilt: float = 0.0

    def place(self, fractions: np.ndarray) -> np.ndarray:
        """Where points (x, y), given as fractions of the view, lie in the picture."""
        return turned(self.low + fractions * (self.high - self.low), -self.tilt)

    def of(self, picture: Image.Image, most: int) -> Image.Image:
        """What is in the view, upright and at most this large. Beyond the picture, its rim goes on."""
        size = (self.high - self.low) * max(picture.size)
        scale = min(1, most / size.max())
        width, height = (size * scale).round().clip(1).astype(int)
        shrink = int(1 / scale)
        fractions = (np.stack(np.meshgrid(np.arange(width), np.arange(height)), -1) + 0.5) / (width, height)
        x, y = np.moveaxis(self.place(fractions) * max(picture.size) / shrink - 0.5, -1, 0)
        bands = [np.asarray(band) for band in picture.reduce(shrink).split()]
        seen = [ndimage.map_coordinates(band, (y, x), order=1, mode="nearest") for band in bands]
        return Image.merge(picture.mode, [Image.fromarray(band) for band in seen])


def missing_paper(picture: Image.Image) -> tuple[int, ...] | None:
    """If the picture is cropped so closely that one bold mark fills it, the colour of the paper left at its rim."""
    values = np.atleast_3d(np.asarray(picture)).astype(int)
    rim = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    paper = np.median(rim, 0).astype(int)
    difference = np.abs(values - paper).max(-1)
    labels, count = ndimage.label(difference > difference.max() / 2)
    if not count or (np.abs(rim - paper).max(-1) < difference.max() / 4).mean() < 0.6:
        return None
    mark = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
    spans = np.divide(mark[box_of(mark)].shape, mark.shape)
    return tuple(paper.tolist()) if mark.mean() > 0.15 and spans.max() > 0.9 and spans.min() > 0.45 else None


def _paper_region(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mark, and all that can be reached from it without crossing an edge."""
    steep = np.max([ndimage.gaussian_gradient_magnitude(band, 0.8) for band in np.log(values + 0.1)], 0)
    beside = ndimage.maximum_filter(mask, 9)
    labels, count = ndimage.label(steep < max(EDGE, 3 * np.median(steep[box_of(mask, 20)])))
    touches = np.bincount(labels[beside], minlength=count + 1)
    touches[0] = 0
    return np.asarray(mask | (touches > 0.03 * touches.sum())[labels])


def _tilt(values: np.ndarray, ground: np.ndarray, outline: np.ndarray) -> float:
    """The tilt of the ground's straight edges, other than those of the picture itself or of a shadow."""
    steps = sides(outline)
    middles, lengths, size = outline + steps / 2, np.hypot(*steps.T), np.array(ground.shape[::-1])
    outward = steps[:, ::-1] * (1, -1) / lengths[:, None]
    along = outline[:, None] + np.linspace(0.1, 0.9, 15)[:, None] * steps[:, None]  # (sides, 15, 2)

    def beyond(layer: np.ndarray, distance: float) -> np.ndarray:
        x, y = (along + distance * outward[:, None]).clip(0, size - 1).astype(int).T
        return np.asarray(np.median(layer[..., y, x], -2))

    is_edge = ((middles > 3) & (middles < size - 3)).all(1) & (beyond(ground, -3) > 0.5)
    ratio = (beyond(values, 6) + 0.01) / (beyond(values, -3) + 0.01)  # (colours, sides)
    dimming = np.abs(np.log(ratio)).mean(0)
    is_shadow = (dimming > 0.15) & (dimming < 1.15) & (ratio.max(0) < 1.25 * ratio.min(0))
    # A shadow keeps the paper's colour, but so does a grey desk, which gives itself away by a corner.
    for edges, least_directions in [(is_edge & ~is_shadow, 1), (is_edge, 2)]:
        if edges.any():
            tilt, chosen = main_tilt(steps[edges])
            spans = np.abs(turned(steps[edges][chosen], tilt)).sum(0)
            is_long = (spans > 0.25 * np.sqrt(ground.sum())).sum() >= least_directions
            if is_long and spans.sum() > 0.5 * lengths[edges].sum():
                return tilt
    return 0.0


def close_up(picture: Image.Image, mark: Mark) -> View:
    """The mark and the paper around it, turned so that the paper is upright."""
    values = np.stack([np.asarray(band, np.float32) / 255 for band in picture.split()])
    if mark.frame is None:
        ground = _paper_region(values, mark.mask)
        outline = hull(ground)
        tilt = _tilt(values, ground, outline)
    else:
        outline, (tilt, _) = mark.frame, main_tilt(sides(mark.frame))
    tilt = tilt if np.radians(1) < abs(tilt) < MAX_TILT else 0.0
    sheet, strokes = turned(outline, tilt), turned(hull(mark.mask), tilt)
    low, high = strokes.min(0), strokes.max(0)
    least = 0 if mark.frame is not None else MIN_MARGIN * (high - low).max()
    whole = turned(hull(ink_of(mark) > 0), tilt)  # the mark may be one stroke of several
    most = MAX_MARGIN * np.ptp(whole, axis=0).max()
    low = sheet.min(0).clip(whole.min(0) - most, low - least)
    high = sheet.max(0).clip(high + least, whole.max(0) + most)
    if not tilt:
        low, high = low.clip(0), high.clip(0, picture.size)
    return View(low / max(picture.size), high / max(picture.size), tilt)
