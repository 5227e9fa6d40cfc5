"""A sheet of decoded images over two latents (Kingma and Welling, 2013, figure 4)."""

from typing import Literal

import torch
from torch import Tensor

from aeviz.constants import LINEAR_REACH
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder

__all__ = ["manifold", "prior_codes", "steps"]

Spacing = Literal["gaussian", "linear"]


def steps(count: int, spacing: Spacing = "gaussian") -> Tensor:
    """Latent values at the quantiles (i + ½) / n. Through the inverse Gaussian CDF, each has equal prior mass."""
    if count < 1 or spacing not in ("gaussian", "linear"):
        raise AevizError('A grid has at least 1 step, spaced "gaussian" or "linear".')
    u = (torch.arange(count, dtype=torch.float64) + 0.5) / count
    return (torch.special.ndtri(u) if spacing == "gaussian" else LINEAR_REACH * (2 * u - 1)).float()


def manifold(
    model: Autoencoder,
    count: int,
    axes: tuple[int, int] = (0, 1),
    spacing: Spacing = "gaussian",
    labels: int | None = None,
) -> Tensor:
    """Images (rows, columns, C, H, W), with the first axis to the right, the second upward and the others at 0."""
    if axes[0] == axes[1] or not all(0 <= axis < model.latents for axis in axes):
        raise AevizError(f"Choose two different latents from 0 to {model.latents - 1}, not {axes}.")
    values = steps(count, spacing)
    z = torch.zeros(count, count, model.latents)
    z[..., axes[0]], z[..., axes[1]] = values[None, :], values.flip(0)[:, None]
    return model.decode(z.flatten(0, 1), labels).unflatten(0, (count, count))


def prior_codes(count: int, latents: int, generator: torch.Generator) -> Tensor:
    """Draws z ~ N(0, I), of shape (count, latents). Decode them to generate."""
    return torch.randn(count, latents, generator=generator, device=generator.device)
