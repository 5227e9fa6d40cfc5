"""Images with known causes: a stamp, moved, turned and resized on a black square."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.datasets.synthetic import Factor, Synthetic


@dataclass(frozen=True, eq=False)
class Stage(Synthetic):
    """Its factors' names say what they do: shape, size, rotation (degrees anticlockwise), x and y (pixels, y up)."""

    name: str
    stamps: Tensor  # (shapes, S, S) in [0, 1]
    side: int  # of the image, in pixels
    zoom: float  # image pixels per stamp pixel at size 1
    factors: tuple[Factor, ...]
    credit: str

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

    def drawing(self) -> dict[str, Any]:
        return {"zoom": self.zoom, "stamps": self.stamps.double().flatten(1).round(decimals=4).tolist()}
