"""The outline of a region, as a convex polygon. Points are (x, y), and a tilt is clockwise, in radians."""

import numpy as np
from scipy.spatial import ConvexHull


def hull(mask: np.ndarray) -> np.ndarray:
    """The corners, in order, of the smallest convex polygon around the pixels of a mask: (corners, 2)."""
    rows = np.flatnonzero(mask.any(1))
    left, right = mask[rows].argmax(1), mask.shape[1] - mask[rows, ::-1].argmax(1)
    points = np.concatenate([np.c_[x, y] for x in (left, right) for y in (rows, rows + 1)])
    return points[ConvexHull(points).vertices].astype(float)


def sides(corners: np.ndarray) -> np.ndarray:
    """The step from each corner to the next."""
    return np.roll(corners, -1, 0) - corners


def encloses(corners: np.ndarray, point: np.ndarray) -> bool:
    """Whether a point is inside a polygon from `hull`."""
    steps, towards = sides(corners), point - corners
    return bool((steps[:, 0] * towards[:, 1] > steps[:, 1] * towards[:, 0]).all())


def turned(points: np.ndarray, tilt: float) -> np.ndarray:
    """The points along axes that have this tilt."""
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
