"""A convolutional recipe's network in stock PyTorch modules, trained by the loop that anyone would write."""

import itertools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aeviz import Recipe
from aeviz.model.layers import CONV_FEATURES


class PlainLoop:
    """A β-VAE, with Adam and preloaded data. `tuned` adds channels-last memory and fused Adam."""

    def __init__(self, recipe: Recipe, pixels: Tensor, device: torch.device, tuned: bool, rate: float = 1e-3) -> None:
        torch.manual_seed(0)
        layout = torch.channels_last if tuned else torch.contiguous_format
        self.recipe, self.images = recipe, (pixels.to(device) / 255).contiguous(memory_format=layout)
        channels, side = [pixels.shape[1], *recipe.hidden], pixels.shape[2] >> len(recipe.hidden)
        encoder, inner = nn.Sequential(), channels[-1] * side**2
        for before, after in itertools.pairwise(channels):
            encoder.extend([nn.Conv2d(before, after, 3, 2, 1), nn.SiLU()])
        encoder.extend([nn.Flatten(), nn.Linear(inner, CONV_FEATURES), nn.SiLU()])
        encoder.append(nn.Linear(CONV_FEATURES, 2 * recipe.latents))
        decoder = nn.Sequential(nn.Linear(recipe.latents, CONV_FEATURES), nn.SiLU(), nn.Linear(CONV_FEATURES, inner))
        decoder.append(nn.Unflatten(1, (channels[-1], side, side)))
        for before, after in itertools.pairwise(reversed(channels)):
            decoder.extend([nn.SiLU(), nn.ConvTranspose2d(before, after, 4, 2, 1)])
        self.networks = nn.ModuleList([encoder, decoder]).to(device, memory_format=layout)  # type: ignore[call-overload]
        self.optimizer = torch.optim.Adam(self.networks.parameters(), rate, fused=tuned or None)

    def loss(self, x: Tensor) -> Tensor:
        encoder, decoder = self.networks
        mu, log_variance = encoder(x).chunk(2, 1)
        logits = decoder(mu + (log_variance / 2).exp() * torch.randn_like(mu))
        kl: Tensor = (mu**2 + log_variance.exp() - 1 - log_variance).sum() / 2
        return (F.binary_cross_entropy_with_logits(logits, x, reduction="sum") + self.recipe.beta * kl) / len(x)

    def step(self) -> None:
        rows = torch.randint(len(self.images), (self.recipe.batch_size,), device=self.images.device)
        self.optimizer.zero_grad()
        self.loss(self.images[rows]).backward()
        self.optimizer.step()
