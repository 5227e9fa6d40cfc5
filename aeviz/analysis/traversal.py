"""Moving one latent while the others stay."""

from collections.abc import Sequence

import torch
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder

__all__ = ["traverse"]


def traverse(
    model: Autoencoder, z: Tensor, latents: Sequence[int], steps: int = 7, reach: float = 2.5, labels: int | None = None
) -> Tensor:
    """Images (latents, steps, C, H, W): in each row one latent of the code z (D,) runs from −reach to reach."""
    if z.shape != (model.latents,) or not all(0 <= latent < model.latents for latent in latents):
        raise AevizError(f"Give one code of shape ({model.latents},), and latents from 0 to {model.latents - 1}.")
    codes = z.repeat(len(latents), steps, 1)
    for row, latent in enumerate(latents):
        codes[row, :, latent] = torch.linspace(-reach, reach, steps, device=z.device)
    return model.decode(codes.flatten(0, 1), labels).unflatten(0, (len(latents), steps))
