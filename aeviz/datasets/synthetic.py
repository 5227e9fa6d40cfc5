"""Data with known causes, which can be drawn from any factor values: here, and in the browser."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor

from aeviz.datasets.base import Dataset, Split
from aeviz.errors import AevizError


@dataclass(frozen=True)
class Factor:
    """One cause of an image."""

    name: str
    low: float
    high: float
    levels: int | None = None  # None: continuous
    words: tuple[str, ...] = ()  # for evenly spaced values from low to high, where a number would say little


@dataclass(frozen=True, eq=False)
class Synthetic(ABC):
    """Draws square images from factor values."""

    name: str
    side: int  # of the image, in pixels
    factors: tuple[Factor, ...]
    credit: str
    counts: tuple[int, int]  # of training and of test images

    @abstractmethod
    def paint(self, factors: Tensor) -> Tensor:
        """`draw`, for checked float32 values."""

    @property
    def factor_names(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.factors)

    def draw(self, factors: Tensor) -> Tensor:
        """Factor values (N, F), in the order of `self.factors`, to images (N, C, side, side) in [0, 1]."""
        values, names = torch.as_tensor(factors), self.factor_names
        if values.ndim != 2 or values.shape[1] != len(names):
            raise AevizError(f"{self.name} is drawn from factors of shape (N, {len(names)}): {', '.join(names)}.")
        if not values.isfinite().all():
            raise AevizError("The factors contain NaN or infinity.")
        return self.paint(values.float().cpu())

    def spread(self, fractions: Tensor) -> Tensor:
        """Factor values from fractions (N, F) of each factor's range."""
        low, high = torch.tensor([(factor.low, factor.high) for factor in self.factors]).T
        return low + (high - low) * fractions

    def _fractions(self, split: Split) -> Tensor:
        """Of each factor's range, (N, F): uniform, or where all factors have levels, combinations that never repeat."""
        train, test = self.counts
        levels = [factor.levels or 0 for factor in self.factors]
        if not all(levels):
            generator = torch.Generator().manual_seed(1 if split == "test" else 0)
            return torch.rand(test if split == "test" else train, len(levels), generator=generator)
        order = torch.randperm(math.prod(levels), generator=torch.Generator().manual_seed(0))
        rows = order[:test] if split == "test" else order[test : test + train]
        return torch.stack(torch.unravel_index(rows, levels), -1) / (torch.tensor(levels) - 1)

    def load(self, split: Split) -> Dataset:
        """The same images on every call, with factors that are drawn independently."""
        factors = self.spread(self._fractions(split))
        pixels = torch.cat([self.draw(part).mul_(255).round_().byte() for part in factors.split(250)])
        return Dataset(self.name, pixels, factors=factors, factor_names=self.factor_names, credit=self.credit)

    def described(self) -> dict[str, Any]:
        """What the browser needs to paint the same images, as JSON values. Each kind adds its drawing."""
        return {"side": self.side, "factors": [asdict(factor) for factor in self.factors]}
