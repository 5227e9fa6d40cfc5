"""Data with known causes, which can be drawn from any factor values: here, and in the browser."""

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


class Synthetic(ABC):
    """Draws square images from factor values."""

    name: str
    side: int  # of the image, in pixels
    factors: tuple[Factor, ...]
    credit: str

    @abstractmethod
    def paint(self, factors: Tensor) -> Tensor:
        """`draw`, for checked float32 values."""

    @abstractmethod
    def drawing(self) -> dict[str, Any]:
        """What the browser needs to paint the same images."""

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

    def dataset(self, factors: Tensor) -> Dataset:
        """The data set with these factor values."""
        pixels = torch.cat([self.draw(part).mul_(255).round_().byte() for part in factors.split(250)])
        return Dataset(self.name, pixels, factors=factors, factor_names=self.factor_names, credit=self.credit)

    def spread(self, fractions: Tensor) -> Tensor:
        """Factor values from fractions (N, F) of each factor's range."""
        low, high = torch.tensor([(factor.low, factor.high) for factor in self.factors]).T
        return low + (high - low) * fractions

    def uniform(self, count: int, split: Split) -> Dataset:
        """Images with factors drawn independently and uniformly. Each split has a seed of its own."""
        generator = torch.Generator().manual_seed(int(split == "test"))
        return self.dataset(self.spread(torch.rand(count, len(self.factors), generator=generator)))

    def described(self) -> dict[str, Any]:
        """The factors and the drawing, as JSON values."""
        return {"side": self.side, "factors": [asdict(factor) for factor in self.factors], **self.drawing()}
