"""The one autoencoder. Its recipe decides which of the lecture's models it is."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.distributions import Normal

from aeviz import objectives
from aeviz.bottlenecks import diagonal_gaussian, top_k
from aeviz.datasets import Dataset
from aeviz.errors import AevizError
from aeviz.networks import Shape, build_networks, initialize
from aeviz.recipe import Recipe

Array = Tensor | np.ndarray
PIXELS_PER_BATCH = 2**20
SMALLEST_LOG_SIGMA = math.log(1 / 255)  # a Gaussian finer than one grey level would only model rounding


class Autoencoder(nn.Module):
    """x → encoder → bottleneck → z → decoder → x̂.

    `encode`, `posterior`, `decode` and `reconstruct` check their input, work in batches without gradients, and answer
    on the device that the input was on. Training uses the unchecked parts below them.
    """

    def __init__(self, recipe: Recipe, shape: Shape, networks: tuple[nn.Module, nn.Module] | None = None) -> None:
        super().__init__()
        self.recipe, self.shape = recipe, shape
        if networks is None and recipe.network == "custom":
            raise AevizError("A custom network exists only as your code: pass it to aeviz.wrap.")
        encoder, decoder = networks or build_networks(recipe, shape)
        self.encoder: nn.Module = encoder
        self.decoder: nn.Module = decoder
        if recipe.likelihood == "gaussian":
            self.log_sigma = nn.Parameter(torch.full(shape, -2.0))
        self.history: list[dict[str, float]] = []
        self.provenance: dict[str, Any] = {}
        self.test_data: Dataset | None = None  # set if the recipe cannot name the data

    @property
    def latents(self) -> int:
        return self.recipe.latents

    @property
    def variational(self) -> bool:
        return self.recipe.bottleneck == "gaussian"

    @property
    def device(self) -> torch.device:
        return next((weight.device for weight in self.parameters()), torch.device("cpu"))

    def encode(self, x: Array, k: int | None = None) -> Tensor:
        """Codes (N, D): the posterior mean for a VAE. `k` overrides how many units a k-sparse model keeps."""
        if k is not None and (self.recipe.k is None or k < 1):
            raise AevizError("k applies to k-sparse models only, and is at least 1.")
        return self._batched(lambda batch: self.code(self.encoder(as_float(batch)), k), self._images(x))

    def posterior(self, x: Array) -> Normal:
        """q(z | x), with `loc` and `scale` of shape (N, D)."""
        if not self.variational:
            raise AevizError(f"{self.recipe.name} is not a VAE, so it has no posterior. Use encode.")
        return diagonal_gaussian(self._batched(lambda batch: self.encoder(as_float(batch)), self._images(x)))

    def decode(self, z: Array) -> Tensor:
        """Images (N, C, H, W) in [0, 1]: the mean of p(x | z)."""
        z = _tensor(z).float()
        if z.ndim != 2 or z.shape[1] != self.latents:
            raise AevizError(f"{self.recipe.name} decodes codes of shape (N, {self.latents}), not {tuple(z.shape)}.")
        if not z.is_meta and not z.isfinite().all():
            raise AevizError("The codes contain NaN or infinity.")
        return self._batched(lambda batch: self.mean_image(self.decoder(batch)).clamp(0, 1), z)

    def reconstruct(self, x: Array) -> Tensor:
        """decode(encode(x))."""
        return self.decode(self.encode(x))

    def code(self, h: Tensor, k: int | None = None) -> Tensor:
        """The bottleneck, without sampling."""
        if self.variational:
            return h[:, : self.latents]
        return top_k(h, k or self.recipe.k) if self.recipe.k else h

    def mean_image(self, output: Tensor) -> Tensor:
        """The decoder's output as pixels. The k-sparse autoencoder is linear; the others end in a sigmoid."""
        return output if self._linear else output.sigmoid()

    def distortion(self, output: Tensor, x: Tensor) -> Tensor:
        """−log p(x | z) in nats, or ‖x − x̂‖², for each image, from the decoder's output."""
        if self.recipe.likelihood == "bernoulli":
            return objectives.bernoulli_nll(output, x)
        if self.recipe.likelihood == "gaussian":
            return objectives.gaussian_nll(self.mean_image(output), self.log_sigma.clamp(min=SMALLEST_LOG_SIGMA), x)
        return objectives.squared_error(self.mean_image(output), x)

    def start_from(self, mean: Tensor, generator: Generator) -> None:
        """Fresh weights that draw roughly the mean image."""
        initialize(self.encoder, self.decoder, mean, mean if self._linear else mean.logit(1e-3), generator)

    @property
    def _linear(self) -> bool:
        return self.recipe.bottleneck == "topk" and self.recipe.likelihood != "bernoulli"

    @torch.no_grad()
    def _batched(self, function: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
        size = max(1, PIXELS_PER_BATCH // math.prod(self.shape))
        return torch.cat([function(batch.to(self.device)).to(rows.device) for batch in rows.split(size)])

    def _images(self, images: Array) -> Tensor:
        x = _tensor(images)
        if x.shape[1:] != self.shape:
            wanted = ", ".join(map(str, self.shape))
            hint = " For one image, pass x[None]." if x.shape == self.shape else ""
            raise AevizError(f"{self.recipe.name} takes images of shape (N, {wanted}), not {tuple(x.shape)}.{hint}")
        if x.dtype != torch.uint8 and len(x) and not x.is_meta:
            low, high = (float(end) for end in x.detach().float().aminmax())
            if not (low >= -1e-4 and high <= 1 + 1e-4):
                raise AevizError(f"Pixels must be uint8 or lie in 0..1; these run from {low:g} to {high:g}.")
        return x


def as_float(pixels: Tensor) -> Tensor:
    """Pixels as float32 in [0, 1]; uint8 is scaled."""
    return pixels.float().div_(255) if pixels.dtype == torch.uint8 else pixels.float()


def _tensor(values: Array) -> Tensor:
    return values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
