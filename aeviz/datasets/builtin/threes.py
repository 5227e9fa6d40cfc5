"""One handwritten 3 with known causes: `threes` at 32×32, and Bishop's moved and rotated `threes-100`."""

import functools

import torch
import torch.nn.functional as F

from aeviz.datasets.base import Dataset, Split
from aeviz.datasets.builtin import mnist
from aeviz.datasets.stamped import Stage
from aeviz.datasets.synthetic import Factor

THE_THREE = 17810  # its row in MNIST's training set; upright, so that a turn looks like no move or resize
CREDIT = f"Generated from one digit of {mnist.CREDIT}"
# x and y have unequal ranges: with equal ones nothing favours these axes over diagonal ones, and seeds pick either.
# Likewise a turn of ±40° changes clearly more than the size does; at ±30° the two stay mixed.
FACTORS = (Factor("x", -6.0, 6.0), Factor("y", -3.5, 3.5), Factor("rotation", -40.0, 40.0), Factor("size", 0.7, 1.05))
WIDE_FACTORS = (Factor("x", -14.0, 14.0), Factor("y", -14.0, 14.0), Factor("rotation", -45.0, 45.0))


@functools.cache
def _stamp() -> torch.Tensor:
    return mnist.load("train")[THE_THREE : THE_THREE + 1].images


def stage() -> Stage:
    """x, y, rotation and size."""
    return Stage("threes", _stamp()[0], 32, 1.0, FACTORS, CREDIT)


def wide_stage() -> Stage:
    """x, y and rotation in 10,000 pixels."""
    smooth = F.interpolate(_stamp(), scale_factor=2, mode="bicubic").clamp(0, 1)
    return Stage("threes-100", smooth[0], 100, 1.4, WIDE_FACTORS, CREDIT)


def load(split: Split) -> Dataset:
    """50,000 training or 10,000 test images, with factors drawn independently and uniformly."""
    return stage().uniform(50_000 if split == "train" else 10_000, split)


def load_wide(split: Split) -> Dataset:
    """10,000 training or 2,000 test images."""
    return wide_stage().uniform(10_000 if split == "train" else 2_000, split)
