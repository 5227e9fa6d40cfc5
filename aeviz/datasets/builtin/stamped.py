"""Images with known causes: a stamp, moved, turned and resized on a black square."""

import functools
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.datasets.builtin import stored
from aeviz.datasets.synthetic import Factor, Synthetic

THE_THREE = 17810  # its row in MNIST's training set; upright, so that a turn looks like no move or resize
THREES_CREDIT = f"Generated from one digit of {stored.MNIST_CREDIT}"
SPRITE_CREDIT = "Generated with the factors and level counts of dSprites (Matthey et al., 2017); not the published file"
SPRITE_SIDE = 24  # stamp pixels; each is 0.75 of an image pixel at size 1


@dataclass(frozen=True, eq=False)
class Stamped(Synthetic):
    """Its factors' names say what they do: shape, size, rotation (degrees anticlockwise), x and y (pixels, y up)."""

    stamps: Tensor  # (shapes, S, S) in [0, 1]
    zoom: float  # image pixels per stamp pixel at size 1

    def paint(self, factors: Tensor) -> Tensor:
        value = dict(zip(self.factor_names, factors.T, strict=True))
        ones = torch.ones(len(factors))
        angle = value["rotation"].deg2rad()
        reach = self.side / (self.stamps.shape[-1] * self.zoom * value.get("size", ones))
        cos, sin = reach * angle.cos(), reach * angle.sin()
        x, y = 2 * value["x"] / self.side, -2 * value["y"] / self.side
        to_stamp = torch.stack([cos, -sin, sin * y - cos * x, sin, cos, -sin * x - cos * y], -1).view(-1, 2, 3)
        grid = F.affine_grid(to_stamp, [len(factors), 1, self.side, self.side], align_corners=False)
        shape = value.get("shape", 0 * ones).round().long().clamp(0, len(self.stamps) - 1)
        return F.grid_sample(self.stamps[shape, None], grid, align_corners=False)

    def described(self) -> dict[str, Any]:
        stamps = self.stamps.double().flatten(1).round(decimals=4).tolist()
        return super().described() | {"zoom": self.zoom, "stamps": stamps}


@functools.cache
def _three() -> Tensor:
    return stored.mnist("train")[THE_THREE : THE_THREE + 1].images


def threes() -> Stamped:
    """One handwritten 3, at 32×32."""
    # x and y have unequal ranges: with equal ones nothing favours these axes over diagonal ones, and seeds pick either.
    # Likewise a turn of ±40° changes clearly more than the size does; at ±30° the two stay mixed.
    factors = Factor("x", -6.0, 6.0), Factor("y", -3.5, 3.5), Factor("rotation", -40.0, 40.0), Factor("size", 0.7, 1.05)
    return Stamped("threes", 32, factors, THREES_CREDIT, (50_000, 10_000), stamps=_three()[0], zoom=1.0)


def wide_threes() -> Stamped:
    """Bishop's example: a moved and rotated 3 in 10,000 pixels."""
    factors = Factor("x", -14.0, 14.0), Factor("y", -14.0, 14.0), Factor("rotation", -45.0, 45.0)
    smooth = F.interpolate(_three(), scale_factor=2, mode="bicubic").clamp(0, 1)
    return Stamped("threes-100", 100, factors, THREES_CREDIT, (10_000, 2_000), stamps=smooth[0], zoom=1.4)


def sprites() -> Stamped:
    """Shapes like those of dSprites, but at 32×32 with soft edges, so scores on its published file do not compare."""
    factors = (
        Factor("shape", 0, 2, 3, ("square", "ellipse", "heart")),
        Factor("size", 0.5, 1.0, 6),
        Factor("rotation", 0.0, 351.0, 40),
        Factor("x", -8.0, 8.0, 32),
        Factor("y", -8.0, 8.0, 32),
    )
    fine = torch.linspace(-9, 9, 8 * SPRITE_SIDE)  # in image pixels
    x, y = fine[None, :], -fine[:, None]
    square = (x.abs() <= 5.25) & (y.abs() <= 5.25)
    ellipse = (x / 7.5) ** 2 + (y / 4.4) ** 2 <= 1
    u, v = x / 5.4, y / 5.4 + 0.29  # the heart's centroid sits at the origin
    heart = (u**2 + v**2 - 1) ** 3 <= u**2 * v**3
    stamps = F.avg_pool2d(torch.stack([square, ellipse, heart]).float(), 8)
    return Stamped("sprites", 32, factors, SPRITE_CREDIT, (100_000, 10_000), stamps, zoom=18 / SPRITE_SIDE)
