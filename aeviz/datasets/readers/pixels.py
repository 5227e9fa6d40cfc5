"""Numbers of any type and layout, gathered block by block into uint8 images."""

import math

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from aeviz.datasets.readers import limits
from aeviz.errors import AevizError
from aeviz.images.opening import fit_picture


def _channels_first(block: np.ndarray) -> np.ndarray:
    if block.ndim == 2:
        for channels in (1, 3):
            side = math.isqrt(block.shape[1] // channels)
            if side > 1 and channels * side * side == block.shape[1]:
                if channels == 3:
                    raise AevizError(
                        f"Rows of {block.shape[1]} values could be colour planes or interleaved colours. "
                        f"Save them as an array of shape (N, {side}, {side}, 3)."
                    )
                return block.reshape(-1, 1, side, side)
        raise AevizError(f"Rows of {block.shape[1]} values do not make square images. Save them with shape (N, H, W).")
    if block.ndim == 3:
        return block[:, None]
    if block.ndim == 4 and block.shape[3] in (1, 3):
        return block.transpose(0, 3, 1, 2)
    if block.ndim == 4 and block.shape[1] in (1, 3):
        return block
    raise AevizError(
        f"Images of shape {block.shape[1:]} are not understood. Use (H, W), (H, W, C) or (C, H, W), with C 1 or 3."
    )


class PixelCollector:
    """Takes whole numbers in 0..255, or any numbers in 0..1. Which it was is known only after the last block."""

    def __init__(self, reduces: bool = True) -> None:
        self.held, self.reduces = bytearray(), reduces
        self.shape: tuple[int, ...] | None = None
        self.high, self.fractions = 0.0, False

    def __len__(self) -> int:
        return len(self.held) // math.prod(self.shape) if self.shape else 0

    def add(self, block: np.ndarray, expected: int = 0) -> None:
        """Append images. `expected`, the number to come in all, lets too many be refused at the first block."""
        if block.dtype.kind not in "buif":
            raise AevizError(f"Pixels must be numbers, not {block.dtype}.")
        block = _channels_first(block)
        low, high = float(block.min()), float(block.max())
        if not math.isfinite(high - low):
            raise AevizError("Some pixels are NaN or infinite.")
        self.fractions |= block.dtype.kind == "f" and bool((block != block.round()).any())
        was_unit, self.high = self.high <= 1, max(self.high, high)
        if low < 0 or high > 255 or (self.fractions and self.high > 1):
            raise AevizError(
                f"Pixels run from {low:g} to {self.high:g}. Use whole numbers in 0..255, or any numbers in 0..1."
            )
        if was_unit and self.high > 1:  # the earlier blocks were just very dark
            np.frombuffer(self.held, np.uint8)[:] //= 255
        if self.high <= 1:
            block = (block * np.float32(255)).round() if block.dtype.kind == "f" else block.astype(np.uint8) * 255
        block = self._reduced(block.astype(np.uint8, copy=False))
        if self.shape not in (None, block.shape[1:]):
            raise AevizError(f"The parts have images of different shapes: {self.shape} and {block.shape[1:]}.")
        self.shape = block.shape[1:]
        limits.require_holdable(max(len(self.held) + block.size, expected * block[0].size))
        self.held += block.tobytes()

    def pixels(self) -> Tensor:
        """All images so far, (N, C, H, W), without a copy."""
        if self.shape is None:
            raise AevizError("It holds no images.")
        return torch.frombuffer(self.held, dtype=torch.uint8).view(-1, *self.shape)

    def _reduced(self, block: np.ndarray) -> np.ndarray:
        size = limits.held_size(*block.shape[2:])
        if size == block.shape[2:] or not self.reduces:
            return block
        pictures = (Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0)) for image in block)
        return np.stack([fit_picture(picture, (block.shape[1], *size)) for picture in pictures])
