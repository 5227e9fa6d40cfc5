"""Squares, ellipses and hearts with the factors and level counts of dSprites (Matthey et al., 2017).

These are drawn here, at 32×32 with soft edges. They are not the published dSprites file, so scores on the two do not
compare; `load_dataset(path)` reads that file.
"""

import math

import torch
import torch.nn.functional as F

from aeviz.datasets.base import Dataset, Split
from aeviz.datasets.stamped import Stage
from aeviz.datasets.synthetic import Factor

CREDIT = "Generated with the factors and level counts of dSprites (Matthey et al., 2017); not the published file"
FACTORS = (
    Factor("shape", 0, 2, 3, ("square", "ellipse", "heart")),
    Factor("size", 0.5, 1.0, 6),
    Factor("rotation", 0.0, 351.0, 40),
    Factor("x", -8.0, 8.0, 32),
    Factor("y", -8.0, 8.0, 32),
)
STAMP = 24  # stamp pixels across; each is 0.75 of an image pixel at size 1
TRAIN, TEST = 100_000, 10_000


def stage() -> Stage:
    """Shape, size, rotation, x and y."""
    fine = torch.linspace(-9, 9, 8 * STAMP)  # in image pixels
    x, y = fine[None, :], -fine[:, None]
    square = (x.abs() <= 5.25) & (y.abs() <= 5.25)
    ellipse = (x / 7.5) ** 2 + (y / 4.4) ** 2 <= 1
    u, v = x / 5.4, y / 5.4 + 0.29  # the heart's centroid sits at the origin
    heart = (u**2 + v**2 - 1) ** 3 <= u**2 * v**3
    stamps = F.avg_pool2d(torch.stack([square, ellipse, heart]).float(), 8)
    return Stage("sprites", stamps, 32, 18 / STAMP, FACTORS, CREDIT)


def load(split: Split) -> Dataset:
    """100,000 training or 10,000 test images, drawn without overlap from the 737,280 combinations."""
    levels = [factor.levels or 1 for factor in FACTORS]
    order = torch.randperm(math.prod(levels), generator=torch.Generator().manual_seed(0))
    rows = order[:TEST] if split == "test" else order[TEST : TEST + TRAIN]
    classes = torch.stack([rows // math.prod(levels[i + 1 :]) % count for i, count in enumerate(levels)], -1)
    sprites = stage()
    return sprites.dataset(sprites.spread(classes / (torch.tensor(levels) - 1)))
