"""Images with known causes: a stamp, moved, turned and resized on a black square."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.datasets.base import Dataset
from aeviz.errors import AevizError


@dataclass(frozen=True)
class Factor:
    """One cause. Its name says what it does: shape, size, rotation (degrees anticlockwise), x or y (pixels, y up)."""

    name: str
    low: float
    high: float
    levels: int | None = None  # None: continuous


@dataclass(frozen=True, eq=False)
class Stage:
    """Draws an image from any factor values."""

    name: str
    stamps: Tensor  # (shapes, S, S) in [0, 1]
    side: int  # of the image, in pixels
    zoom: float  # image pixels per stamp pixel at size 1
    factors: tuple[Factor, ...]
    credit: str

    def draw(self, factors: Tensor) -> Tensor:
        """Factor values (N, F), in the order of `self.factors`, to images (N, 1, side, side) in [0, 1]."""
        names = [factor.name for factor in self.factors]
        if factors.ndim != 2 or factors.shape[1] != len(names):
            raise AevizError(f"{self.name} is drawn from factors of shape (N, {len(names)}): {', '.join(names)}.")
        value = dict(zip(names, factors.float().T, strict=True))
        ones = torch.ones(len(factors))
        angle = value["rotation"].deg2rad()
        reach = self.side / (self.stamps.shape[-1] * self.zoom * value.get("size", ones))
        cos, sin = reach * angle.cos(), reach * angle.sin()
        x, y = 2 * value["x"] / self.side, -2 * value["y"] / self.side
        to_stamp = torch.stack([cos, -sin, sin * y - cos * x, sin, cos, -sin * x - cos * y], -1).view(-1, 2, 3)
        grid = F.affine_grid(to_stamp, [len(factors), 1, self.side, self.side], align_corners=False)
        shape = value.get("shape", 0 * ones).round().long().clamp(0, len(self.stamps) - 1)
        return F.grid_sample(self.stamps[shape, None], grid, align_corners=False)

    def dataset(self, factors: Tensor) -> Dataset:
        """The data set with these factor values."""
        pixels = torch.cat([(255 * self.draw(part)).round().byte() for part in factors.split(500)])
        names = tuple(factor.name for factor in self.factors)
        return Dataset(self.name, pixels, factors=factors, factor_names=names, credit=self.credit)

    def spread(self, shares: Tensor) -> Tensor:
        """Factor values from shares (N, F) of each factor's range."""
        low, high = torch.tensor([(factor.low, factor.high) for factor in self.factors]).T
        return low + (high - low) * shares
