"""A cat's face with five independent causes that anyone can name.

They are designed to be disentangled: each changes a very different amount of the picture, so a model learns them one at
a time as β falls. The two colour factors also run from dark to light, so that none rests on hue alone.
"""

import itertools
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from aeviz.datasets.synthetic import Factor, Synthetic

Nib = tuple[float, float, float]  # x, y from the top left, and radius; in pixels
Colour = tuple[float, float, float]
Stroke = tuple[Nib, Nib, Colour]  # a round brush moves from the first to the second, changing its radius on the way

CREDIT = "Drawn by aeviz, and designed so that its five factors can part"
FACTORS = (
    Factor("backdrop", 0.0, 1.0, words=("night", "dusk", "day")),
    Factor("fur", 0.0, 1.0, words=("ginger", "rose", "violet")),
    Factor("ears", 0.0, 1.0, words=("short", "middling", "tall")),
    Factor("smile", 0.0, 1.0, words=("glum", "content", "laughing")),
    Factor("gaze", 0.0, 1.0, words=("left", "ahead", "right")),
)
SIDE, MIDDLE = 48, 24

NIGHT, DAY = (0.05, 0.06, 0.22), (0.68, 0.88, 1.0)
GINGER, VIOLET = (1.0, 0.74, 0.14), (0.46, 0.28, 0.94)
INK, WHITE, CREAM, PINK = (0.12, 0.07, 0.16), (1.0, 1.0, 1.0), (1.0, 0.95, 0.88), (1.0, 0.62, 0.68)
NOSE = (0.9, 0.35, 0.48)


def _mix(start: Colour | Nib, end: Colour | Nib, fraction: float) -> tuple[float, float, float]:
    first, second, third = (a + fraction * (b - a) for a, b in zip(start, end, strict=True))
    return first, second, third


def _dot(x: float, y: float, radius: float, colour: Colour) -> Stroke:
    return ((x, y, radius), (x, y, radius), colour)


def _both_sides(start: Nib, end: Nib, colour: Colour) -> list[Stroke]:
    """A stroke and its mirror image; x is measured from the middle."""
    return [((MIDDLE + side * start[0], *start[1:]), (MIDDLE + side * end[0], *end[1:]), colour) for side in (-1, 1)]


def _sky(backdrop: float) -> list[Stroke]:
    sky, star = _mix(NIGHT, DAY, backdrop), _mix((1.0, 0.95, 0.7), DAY, backdrop)
    stars = [(2.5, 14.5, 0.8), (19.5, 3.5, 0.7), (27.5, 7.5, 1.0), (45.5, 12.5, 0.7), (2.5, 45.5, 0.7)]
    return [_dot(MIDDLE, MIDDLE, SIDE, sky), *(_dot(*each, star) for each in stars)]


def _head(fur: float, ears: float) -> list[Stroke]:
    coat = _mix(GINGER, VIOLET, fur)
    stripe = _mix(coat, INK, 0.3)
    x, y = 13.5 + 2.5 * ears, 13.0 - 10.5 * ears  # the tip of an ear
    return [
        *_both_sides((10.5, 22, 8.2), (x, y, 2.0), INK),
        ((20.5, 30, 16.2), (27.5, 30, 16.2), INK),
        *_both_sides((10.5, 22, 7.2), (x, y, 1.0), coat),
        *_both_sides((11.3, 19.5, 3.4), (x - 0.7, y + 3.0, 0.4), PINK),
        ((20.5, 30, 15.2), (27.5, 30, 15.2), coat),
        ((MIDDLE, 15.8, 1.1), (MIDDLE, 20, 0.5), stripe),
        *_both_sides((4, 15.8, 1.0), (3.5, 18.5, 0.5), stripe),
    ]


def _eyes(gaze: float) -> list[Stroke]:
    eyes = _both_sides((8.5, 26.5, 5.3), (8.5, 26.5, 5.3), WHITE)
    for eye in (MIDDLE - 8.5, MIDDLE + 8.5):
        x = eye + 4.6 * (gaze - 0.5)
        eyes.append(((x, 25.8, 2.7), (x, 27.2, 2.7), INK))
    return eyes


def _muzzle(smile: float) -> list[Stroke]:
    glum = [(0, 38.0, 0.7), (2.6, 38.4, 0.7), (5, 39.4, 0.7), (6.6, 40.8, 0.7)]  # half of the mouth, from its middle
    happy = [(0, 40.0, 2.9), (2.8, 39.4, 2.6), (5.4, 37.6, 1.7), (7.6, 34.8, 0.6)]
    mouth = [_mix(a, b, smile) for a, b in zip(glum, happy, strict=True)]
    return [
        ((20, 38.3, 5.5), (28, 38.3, 5.5), CREAM),
        *_both_sides((13.5, 35, 0.45), (22.5, 33, 0.3), INK),
        *_both_sides((13.5, 37.5, 0.45), (22, 39, 0.3), INK),
        ((MIDDLE, 34.5, 0.55), (MIDDLE, 38, 0.55), INK),
        *_both_sides((1.3, 32.7, 1.0), (0, 34, 1.0), NOSE),
        *(stroke for start, end in itertools.pairwise(mouth) for stroke in _both_sides(start, end, INK)),
        ((23, 38.9 + 2.2 * smile, 3.6 * smile - 2.2), (25, 38.9 + 2.2 * smile, 3.6 * smile - 2.2), NOSE),
    ]


def strokes(backdrop: float, fur: float, ears: float, smile: float, gaze: float) -> list[Stroke]:
    """From back to front. All their numbers are linear in the factors."""
    return [*_sky(backdrop), *_head(fur, ears), *_eyes(gaze), *_muzzle(smile)]


class Cats(Synthetic):
    """Since its strokes follow the factors linearly, the whole drawing is one small matrix, which the browser gets."""

    def __init__(self) -> None:
        super().__init__("cats", SIDE, FACTORS, CREDIT, (20_000, 10_000))

    @cached_property
    def _terms(self) -> Tensor:
        """(1 + F, strokes, 9): the strokes when every factor is 0, then what a unit of each factor adds."""
        count = len(self.factors)
        points = torch.cat([torch.zeros(1, count), torch.eye(count)]).tolist()
        at = torch.tensor([strokes(*point) for point in points]).flatten(2)
        return torch.cat([at[:1], at[1:] - at[0]])

    def paint(self, factors: Tensor) -> Tensor:
        images = torch.zeros(len(factors), 3, self.side, self.side)
        if not len(factors):
            return images
        centres = torch.arange(self.side) + 0.5
        for terms in self._terms.unbind(1):
            numbers = terms[0] + factors @ terms[1:]  # (N, 9)
            nibs = numbers[: len(factors) if terms[1:, :6].any() else 1, :6]  # one mask serves a stroke that stays put
            ends, reach = nibs.reshape(-1, 3)[:, :2], nibs[:, 2::3].max() + 0.5
            left, top = (ends.amin(0) - reach).floor().clamp(0, self.side).int().tolist()
            right, bottom = (ends.amax(0) + reach).ceil().clamp(0, self.side).int().tolist()
            cover = _cover(nibs, centres[left:right], centres[top:bottom, None])
            images[:, :, top:bottom, left:right].lerp_(numbers[:, 6:, None, None], cover[:, None])
        return images.clamp_(0, 1)

    def described(self) -> dict[str, Any]:
        return super().described() | {"strokes": self._terms.double().flatten(1).round(decimals=4).tolist()}


def _cover(nibs: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """How much of each pixel a stroke covers: (N, 6) -> (N, H, W)."""
    ax, ay, a_radius, bx, by, b_radius = nibs.T[..., None, None]
    x, y, dx, dy = x - ax, y - ay, bx - ax, by - ay
    along = ((x * dx + y * dy) / (dx * dx + dy * dy).clamp(min=1e-9)).clamp_(0, 1)
    distance = ((x - along * dx).square_() + (y - along * dy).square_()).sqrt_()
    return (a_radius + 0.5 + along * (b_radius - a_radius) - distance).clamp_(0, 1)
