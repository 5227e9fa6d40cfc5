"""A colour drawing made of round-ended brush strokes, each of which follows the factors linearly.

So the whole drawing is one small matrix, from which the browser paints the same images.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

from aeviz.datasets.synthetic import Factor, Synthetic

Nib = tuple[float, float, float]  # x, y from the top left, and radius; in pixels
Colour = tuple[float, float, float]


class Stroke(NamedTuple):
    """The brush moves from `start` to `end`, changing its radius on the way."""

    start: Nib
    end: Nib
    colour: Colour


@dataclass(frozen=True, eq=False)
class Cartoon(Synthetic):
    """`strokes(*factor_values)` lists the strokes from back to front. Their numbers must be linear in the values."""

    name: str
    side: int
    factors: tuple[Factor, ...]
    credit: str
    strokes: Callable[..., list[Stroke]]

    @cached_property
    def _terms(self) -> Tensor:
        """(1 + F, strokes, 9): the strokes when every factor is 0, then what a unit of each factor adds."""
        count = len(self.factors)
        points = torch.cat([torch.zeros(1, count), torch.eye(count)]).tolist()
        at = torch.tensor([self.strokes(*point) for point in points]).flatten(2)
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

    def drawing(self) -> dict[str, Any]:
        return {"strokes": self._terms.double().flatten(1).round(decimals=4).tolist()}


def _cover(nibs: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """How much of each pixel a stroke covers: (N, 6) -> (N, H, W)."""
    ax, ay, a_radius, bx, by, b_radius = nibs.T[..., None, None]
    x, y, dx, dy = x - ax, y - ay, bx - ax, by - ay
    along = ((x * dx + y * dy) / (dx * dx + dy * dy).clamp(min=1e-9)).clamp_(0, 1)
    distance = ((x - along * dx).square_() + (y - along * dy).square_()).sqrt_()
    return (a_radius + 0.5 + along * (b_radius - a_radius) - distance).clamp_(0, 1)
