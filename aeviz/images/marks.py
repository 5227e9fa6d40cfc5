"""Tells a digit from all else that stands out in a picture: a thumb, a shadow, a box, a small sheet, a desk's grain."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage, spatial

FAINTEST_INK = 0.06  # contrast with the paper, where black on white is 1
EIGHT_CONNECTED = np.ones((3, 3), dtype=bool)
LEVELS = (0.03, 0.06, 0.11, 0.19, 0.3, 0.45)  # of contrast: at one of them, ink comes apart from what is paler
MAX_MARKS = 4  # are taken at each level
MIN_LIKENESS = 0.2
RIVAL = 0.5  # of the best score


@dataclass(frozen=True)
class Layer:
    """One way to see a picture: as dark ink or light, with strokes up to some width."""

    grey: np.ndarray  # (H, W) in 0..1, inverted if need be so that ink is dark
    ink: np.ndarray  # (H, W): contrast with the paper nearby
    is_light: bool


@dataclass(frozen=True)
class Mark:
    """Connected pixels, above some level of contrast, that may be a digit or its main stroke."""

    layer: Layer
    level: float
    mask: np.ndarray  # (H, W)
    prominence: float
    likeness: float = 0.0  # 0 to 1: how much it is like a stroke that lies alone on plain paper
    frame: np.ndarray | None = None  # the outline of a box that it touches

    @property
    def score(self) -> float:
        return self.prominence * self.likeness


def box_of(mask: np.ndarray, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns around a mask."""
    filled = (np.flatnonzero(mask.any(axis)) for axis in (1, 0))
    rows, columns = (slice(max(0, each[0] - margin), each[-1] + 1 + margin) for each in filled)
    return rows, columns


def size_of(mask: np.ndarray) -> int:
    """The longer side of the box around a mask."""
    return max(mask[box_of(mask)].shape)


def hull(mask: np.ndarray) -> np.ndarray:
    """The corners (x, y), in order, of the smallest convex polygon around the pixels of a mask: (corners, 2)."""
    rows = np.flatnonzero(mask.any(1))
    left, right = mask[rows].argmax(1), mask.shape[1] - mask[rows, ::-1].argmax(1)
    points = np.concatenate([np.c_[x, y] for x in (left, right) for y in (rows, rows + 1)])
    return points[spatial.ConvexHull(points).vertices].astype(float)


def sides(corners: np.ndarray) -> np.ndarray:
    """The step from each corner to the next."""
    return np.roll(corners, -1, 0) - corners


def turned(points: np.ndarray, tilt: float) -> np.ndarray:
    """The points along axes that have this tilt: clockwise, in radians."""
    return points @ np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])


def squareness(corners: np.ndarray) -> float:
    """The fraction that a convex polygon covers of the smallest rectangle around it: π/4 for an ellipse."""
    steps = sides(corners)
    along = steps / np.hypot(*steps.T)[:, None]
    boxes = np.ptp(corners @ along.T, axis=0) * np.ptp(corners @ (along[:, ::-1] * (-1, 1)).T, axis=0)
    return float(abs((corners[:, 0] * steps[:, 1] - corners[:, 1] * steps[:, 0]).sum()) / 2 / boxes.min())


def main_tilt(steps: np.ndarray) -> tuple[float, np.ndarray]:
    """The tilt, within ±45°, that most of these sides share with a rectangle, and which sides those are."""
    lengths, angles = np.hypot(*steps.T), np.arctan2(steps[:, 1], steps[:, 0])
    agree = np.cos(4 * (angles[:, None] - angles)) > np.cos(4 * np.radians(9))  # perspective bends right angles
    chosen = agree[np.argmax(agree @ lengths**2)]
    return float(np.angle((lengths * np.exp(4j * angles))[chosen].sum()) / 4), chosen


def _ramp(value: float, bad: float, good: float, least: float = 0.0) -> float:
    """From `least` at `bad` to 1 at `good`."""
    return least + (1 - least) * min(1.0, max(0.0, float((value - bad) / (good - bad))))


def _place(mask: np.ndarray) -> tuple[bool, float]:
    """Whether a mask touches the picture's edge, and how far it is from the middle, from 0 to 1."""
    low, high = np.array([(span.start, span.stop) for span in box_of(mask)]).T
    return bool((low == 0).any() or (high == mask.shape).any()), float(np.abs((low + high) / mask.shape - 1).max())


def _prominence(mask: np.ndarray, layer: Layer) -> float:
    """Large, strong marks in the middle come first, and dark ink before light."""
    ink = layer.ink[mask]
    size = np.sqrt(np.sqrt(ink.sum()) * size_of(mask)) / max(mask.shape)
    at_edge, off_centre = _place(mask)
    place = 0.5 * (1.02 - off_centre) ** 2 if at_edge else 1 - off_centre**2
    return float(size**0.7 * np.sqrt(ink.mean()) * place * (0.6 if layer.is_light else 1))


def _thickness(mask: np.ndarray) -> float:
    """The width in pixels of a mask's widest part, less the blur at its edges."""
    return float(2 * ndimage.distance_transform_edt(np.pad(mask[box_of(mask)], 1)).max() - 2)


def _straight_edges(mask: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The long sides of a mask's hull that the mask itself runs along, as steps (x, y)."""
    steps = sides(corners)
    x, y = (corners[:, None] + np.linspace(0, 1, 12)[:, None] * steps[:, None]).astype(int).T
    is_edge = ndimage.maximum_filter(np.pad(mask, (0, 1)), 5)[y, x].mean(0) > 0.9
    return np.asarray(steps[is_edge & (np.hypot(*steps.T) > max(24, 0.2 * size_of(mask)))])


def _right_angle(edges: np.ndarray) -> float:
    """How far these edges reach in both of two directions that are at right angles."""
    if len(edges) < 2:
        return 0.0
    tilt, chosen = main_tilt(edges)
    return float(np.abs(turned(edges[chosen], tilt)).sum(0).min())


def surroundings(mask: np.ndarray, grey: np.ndarray, contrast: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's distance from the mask, which pixels are at its rim, and which are paper compared with it.

    Beside a stroke is paper, lit or not. Beside the tip of a shadow, or a sheet's corner, is more of the same.
    """
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    core = ndimage.minimum_filter(grey, 5)[tuple(nearest)]
    return distance, (distance > 1.5) & (distance <= 3.2), (grey - core) / (grey + 0.25) * 1.25 > 0.3 * contrast


def _cues(mark: Mark) -> Iterator[float]:
    """Each is 1 for a digit, and less for something else. The cheap ones come first."""
    layer, size = mark.layer, size_of(mark.mask)
    height, width = mark.mask[box_of(mark.mask)].shape
    near = box_of(mark.mask, 3 + size // 4)
    own, grey, ink = mark.mask[near], layer.grey[near], layer.ink[near]
    contrast, padded = np.percentile(ink[own], 75), np.pad(own, 1)
    yield float(contrast > FAINTEST_INK and 0.27 * contrast < mark.level < 0.7 * contrast)
    yield _ramp(width / height, 3.5, 1.5, 0.3)  # a word, or a line to write on
    yield _ramp(sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1)) / size, 20, 11)  # a mesh

    thickness = _thickness(own) / size
    yield _ramp(thickness, 0.55, 0.27)  # a blot
    at_edge, off_centre = _place(mark.mask)
    if at_edge:  # a thumb or a desk reaches in from one side, while a closely cropped digit is in the middle
        yield _ramp(off_centre, 0.4, 0.15, _ramp(thickness, 0.2, 0.1) / 2)
    corners = hull(own)
    straight = _ramp(squareness(corners), 0.95, 0.85, 0.65)  # a pen or a colour bar, more than most 1s
    angular = _right_angle(_straight_edges(own, corners)) / size  # a sheet, a figure's margin, a part of a box
    yield min(straight, _ramp(angular, 0.7, 0.4, 0.36))

    distance, rim, is_paper = surroundings(own, grey, contrast)
    around = (distance > 1.5) & (distance < 3 + size / 4)
    yield float(rim.any())
    lowest, usual, busy = np.percentile(ink[around], [10, 40, 85])
    yield float(contrast > 8 * (usual - lowest))  # the paper's grain
    yield _ramp(busy / contrast, 0.8, 0.15)
    yield _ramp(is_paper[rim].mean(), 0.75, 0.98)
    yield _ramp(is_paper[around].mean(), 0.3, 0.85)
    yield _ramp(np.median(grey[rim]) / layer.grey.max(), 0.1, 0.7, 0.3)  # paper is lighter than a desk


def _with_likeness(mark: Mark) -> Mark:
    likeness = 1.0
    for cue in _cues(mark):
        if (likeness := likeness * cue) < MIN_LIKENESS:
            return mark
    return replace(mark, likeness=likeness)


def _frame(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """If the mask is a box, with whatever touches it: its outline, and what is well inside."""
    box = box_of(mask)
    outside, _ = ndimage.label(~np.pad(mask[box], 1))
    filled = outside[1:-1, 1:-1] != 1
    if min(filled.shape) < 16 or filled.sum() < 1.15 * mask.sum():
        return None
    body, inside = np.zeros_like(mask), np.zeros_like(mask)
    reach = min(filled.shape) // 8 | 1
    body[box] = ndimage.maximum_filter(ndimage.minimum_filter(filled, reach, mode="constant"), reach)  # no ticks
    if body.sum() < 0.5 * filled.sum() or squareness(outline := hull(body)) < 0.9:
        return None
    depth = ndimage.distance_transform_edt(np.pad(body[box], 1))[1:-1, 1:-1]
    line = np.percentile(depth[filled & ~mask[box]], 1)
    inside[box] = depth > 2 + line
    return (outline, inside) if line < 1.5 + 0.16 * depth.max() else None  # a square 0 is bolder than a box


def _strongest_marks(layer: Layer, level: float, mask: np.ndarray) -> Iterator[Mark]:
    labels, _ = ndimage.label(mask, EIGHT_CONNECTED)
    numbers, ink = labels[mask], layer.ink[mask]
    area, mass = np.bincount(numbers), np.bincount(numbers, ink**2)
    suits = (area >= max(4, max(mask.shape) / 20)) & (mass > area * (1.25 * level) ** 2) & (mass < area * 25 * level**2)
    for label in np.flatnonzero(suits)[np.argsort(-mass[suits])[:MAX_MARKS]]:
        part = labels == label
        yield Mark(layer, level, part, _prominence(part, layer))


def _is_slab(mask: np.ndarray) -> bool:
    """Whether it is broad and has straight edges, as a small sheet has, whatever a shadow or a thumb takes of it."""
    own, size = mask[box_of(mask)], size_of(mask)
    return bool(own.sum() > 0.15 * size**2 and np.hypot(*_straight_edges(own, hull(own)).T).sum() > 0.8 * size)


def _is_written_on(mark: Mark, slab: Mark) -> bool:
    """Whether a mark is a stroke on the slab, and not the slab itself or the hole in a bold digit."""
    if mark.layer.is_light == slab.layer.is_light or mark.likeness < 0.4:
        return False
    is_within = bool(spatial.Delaunay(hull(slab.mask)).find_simplex(hull(mark.mask).mean(0)) >= 0)
    return is_within and _thickness(mark.mask) < min(0.3 * size_of(mark.mask), 0.5 * _thickness(slab.mask))


def best_marks(layers: list[Layer]) -> list[Mark]:
    """The mark that is most likely the digit, then its rivals. A box or sheet is none, but what it holds may be."""
    marks = [mark for layer in layers for level in LEVELS for mark in _strongest_marks(layer, level, layer.ink > level)]
    strokes, slabs, best = [], [], 0.0
    for mark in sorted(marks, key=lambda mark: -mark.prominence):
        if mark.prominence < RIVAL * best:
            break
        outline, inside = _frame(mark.mask) or (None, None)
        for part in [mark] if inside is None else _strongest_marks(mark.layer, mark.level, mark.mask & inside):
            judged = _with_likeness(replace(part, frame=outline))
            if judged.likeness and _is_slab(judged.mask):
                slabs.append(judged)
            elif judged.likeness:
                strokes.append(judged)
                best = max(best, judged.score)
    found = strokes + [slab for slab in slabs if not any(_is_written_on(mark, slab) for mark in strokes)]
    found.sort(key=lambda mark: -mark.score)
    return [mark for mark in found if mark.score > RIVAL * found[0].score]
