"""What users hand to a model, as the tensors and data sets that it works on."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from aeviz.datasets import Data, Dataset, as_dataset
from aeviz.datasets.base import Part
from aeviz.errors import Ambiguous
from aeviz.model.memory import image_batches

Array = Tensor | np.ndarray
Ends = tuple[float | Sequence[float], float | Sequence[float]]  # black and white; each may be given per channel


def black_and_white(ends: Ends, like: Tensor) -> tuple[Tensor, Tensor]:
    """Both ends of a range, shaped to broadcast over images."""
    black, white = (torch.as_tensor(end).to(like).reshape(-1, 1, 1) for end in ends)
    return black, white


def read_for_model(data: Data, split: Part, pixel_range: Ends | None, **options: Any) -> Dataset:
    """`as_dataset`. Values that are negative, or in no usual range, were normalized to the model's `pixel_range`."""
    if pixel_range is None:
        return as_dataset(data, split, **options)
    black, white = black_and_white(pixel_range, torch.empty(0, dtype=torch.float64))
    low, high = float(black.min()), float(white.max())
    if not (isinstance(data, Array) and low < 0 and (data < 0).any()):
        with contextlib.suppress(Ambiguous):
            return as_dataset(data, split, **options)
    found = as_dataset(data, split, pixel_range=(low, high), **options)
    if black.numel() == white.numel() == 1:
        return found
    scale, shift = ((high - low) / (white - black)).float(), (255 * (low - black) / (white - black)).float()
    parts = [(scale * part + shift).round().clamp(0, 255).byte() for part in image_batches(found.pixels)]
    return replace(found, values=torch.cat(parts))
