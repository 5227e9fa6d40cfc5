"""Corruption processes M(x̃ | x). Each takes images (N, C, H, W) in [0, 1], or vectors (N, F), and returns the same."""

from collections.abc import Callable, Mapping

import torch
from torch import Generator, Tensor

from aeviz.errors import AevizError
from aeviz.recipes.schema import NoiseKind

__all__ = ["corrupt"]

Level = float | Tensor  # one number, or one per example, shaped to broadcast over it
Noise = Callable[[Tensor, Level, Generator], Tensor]


def _per_pixel(x: Tensor, generator: Generator) -> Tensor:
    return torch.rand(len(x), 1, *x.shape[2:], generator=generator, device=x.device)  # shared by the channels


def gaussian(x: Tensor, level: Level, generator: Generator) -> Tensor:
    """Add N(0, level²) to every pixel, then clip."""
    return (x + level * torch.randn(x.shape, generator=generator, device=x.device)).clamp(0, 1)


def masking(x: Tensor, level: Level, generator: Generator) -> Tensor:
    """Set a fraction `level` of the pixels to 0."""
    return x * (_per_pixel(x, generator) >= level)


def salt_and_pepper(x: Tensor, level: Level, generator: Generator) -> Tensor:
    """Set a fraction `level` of the pixels to 0 or 1, half each."""
    u = _per_pixel(x, generator)
    return torch.where(u < level, (u < level / 2).to(x.dtype), x)


def block(x: Tensor, level: Level, generator: Generator) -> Tensor:
    """Black out one rectangle, anywhere inside the image, that covers a fraction `level` of it."""
    corner = torch.rand(2, len(x), 1, 1, 1, generator=generator, device=x.device)
    side = level**0.5

    def covered(size: int, u: Tensor) -> Tensor:
        position = (torch.arange(size, device=x.device) + 0.5) / size - u * (1 - side)
        return (position >= 0) & (position < side)  # (N, 1, 1, size)

    return x * ~(covered(x.shape[2], corner[0]).mT & covered(x.shape[3], corner[1]))


NOISES: dict[NoiseKind, Noise] = {
    "gaussian": gaussian,
    "masking": masking,
    "salt_and_pepper": salt_and_pepper,
    "block": block,
}


def vector_noises(scale: Tensor) -> dict[NoiseKind, Noise]:
    """The four noises for vectors, whose columns vary by `scale`. What is hidden becomes missing, and not 0."""

    def uniform(x: Tensor, generator: Generator) -> Tensor:
        return torch.rand(x.shape, generator=generator, device=x.device)

    def add_gaussian(x: Tensor, level: Level, generator: Generator) -> Tensor:
        return x + level * scale.to(x.device) * torch.randn(x.shape, generator=generator, device=x.device)

    def hide_cells(x: Tensor, level: Level, generator: Generator) -> Tensor:
        return x.masked_fill(uniform(x, generator) < level, torch.nan)

    def swap_cells(x: Tensor, level: Level, generator: Generator) -> Tensor:
        """Take a fraction `level` of the cells from the same column of other rows."""
        others = torch.randint(max(1, len(x)), x.shape, generator=generator, device=x.device)
        return torch.where(uniform(x, generator) < level, x.gather(0, others), x)

    def hide_stretch(x: Tensor, level: Level, generator: Generator) -> Tensor:
        start = uniform(x[:, :1], generator) * (1 - level)
        position = (torch.arange(x.shape[1], device=x.device) + 0.5) / x.shape[1] - start
        return x.masked_fill((position >= 0) & (position < level), torch.nan)

    return {"gaussian": add_gaussian, "masking": hide_cells, "salt_and_pepper": swap_cells, "block": hide_stretch}


def corrupt(x: Tensor, kind: NoiseKind, level: float, generator: Generator) -> Tensor:
    """x̃ ~ M(x̃ | x) for one named noise at one level."""
    if kind not in NOISES:
        raise AevizError(f"Unknown noise {kind!r}. Choose from {', '.join(NOISES)}.")
    if not 0 <= level <= 1:
        raise AevizError(f"A noise level lies between 0 and 1, not at {level}.")
    return NOISES[kind](x, level, generator)


def corrupt_mixed(
    x: Tensor, highest: Mapping[NoiseKind, float], generator: Generator, noises: Mapping[NoiseKind, Noise] = NOISES
) -> Tensor:
    """Training noise: the kinds divide the batch, and each example gets a level between 0 and its kind's highest."""
    parts = []
    for part, (kind, top) in zip(x.tensor_split(len(highest)), highest.items(), strict=True):
        level = top * torch.rand(len(part), *[1] * (x.ndim - 1), generator=generator, device=x.device)
        parts.append(noises[kind](part, level, generator))
    return torch.cat(parts)


def binarize(x: Tensor, generator: Generator) -> Tensor:
    """Turn each pixel on with its grey level as the probability."""
    return torch.rand(x.shape, generator=generator, device=x.device).lt_(x)
