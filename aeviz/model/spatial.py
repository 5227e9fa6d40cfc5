"""An autoencoder whose code is itself a small picture."""

import math
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.distributions import Normal

from aeviz.datasets import Data, Dataset
from aeviz.datasets.base import Part
from aeviz.devices import using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float, as_tensor
from aeviz.model.bottlenecks import bottleneck_of, diagonal_gaussian
from aeviz.model.inputs import Array, read_for_model
from aeviz.model.layers import cell_side, reach
from aeviz.model.memory import peak_bytes, rows_per_batch
from aeviz.model.own_networks import Networks
from aeviz.model.tiles import Tiling, in_tiles
from aeviz.recipes.kinds import Kind, Shape
from aeviz.recipes.schema import Recipe

MEASURED_CELLS = 4  # along the side of the picture on which memory is measured


class SpatialAutoencoder(Autoencoder):
    """Pictures (N, C, H, W) of any size ↔ codes (N, channels, H / cell, W / cell).

    `shape` is only the size at which it was trained and is measured. The unchecked parts that a loss uses work at that
    size, on flat codes of `latents` numbers, and `decode` takes those too.
    """

    def __init__(
        self, recipe: Recipe, shape: Shape, networks: Networks | None = None, tiling: Tiling | None = None
    ) -> None:
        super().__init__(recipe, shape, networks)
        self.tiling = tiling or Tiling(cell_side(recipe), reach(recipe))
        self.decoder_shape = (recipe.latents, *map(self.tiling.cells, shape[1:]))
        self.bottleneck = bottleneck_of(recipe, math.prod(self.decoder_shape[1:]))
        self.bytes_per_pixel = 0.0  # of one pass, once it is measured

    @property
    def code_shape(self) -> Shape:
        return self.decoder_shape

    @property
    def cell(self) -> int:
        return self.tiling.cell

    def dataset(self, data: Data, split: Part = "all") -> Dataset:
        return read_for_model(data, split, self.pixel_range, size=self.shape[1:])

    def encode(self, x: Data, k: int | None = None) -> Tensor:
        """Codes (N, channels, H / cell, W / cell), rounded up: the posterior mean for a VAE."""
        if k is not None:
            raise AevizError("k applies to k-sparse models only.")
        return self._head_maps(self._pictures(x))[:, : self.recipe.latents].contiguous()

    def posterior(self, x: Data) -> Normal:
        """q(z | x), with `loc` and `scale` shaped as the codes."""
        return diagonal_gaussian(self._head_maps(self._pictures(x))) if self.variational else super().posterior(x)

    def decode(self, z: Array, labels: Array | Sequence[int] | int | None = None) -> Tensor:
        """Pictures in [0, 1], `cell` times as high and wide as the codes."""
        z = as_tensor(z).float()
        if labels is not None or z.shape[1:] == (self.latents,):
            return super().decode(z, labels)
        if z.ndim != 4 or z.shape[1] != self.recipe.latents or 0 in z.shape[2:]:
            wanted = f"(N, {self.recipe.latents}, height, width)"
            raise AevizError(f"{self.recipe.name} decodes codes of shape {wanted}, not {tuple(z.shape)}.")
        if not z.is_meta and not z.isfinite().all():
            raise AevizError("The codes contain NaN or infinity.")
        return self._tiled(lambda part: self.scaling.examples(self.decoder(part)), z, 1, self.cell).clamp_(0, 1)

    def reconstruct(self, x: Data) -> Tensor:
        """decode(encode(x)), at the size of `x`."""
        x = self._pictures(x)
        return self.decode(self.encode(x))[..., : x.shape[2], : x.shape[3]]

    def residuals(self, x: Data) -> Tensor:
        x = self._pictures(x)
        return as_float(x) - self.reconstruct(x)

    def heads(self, x: Tensor) -> Tensor:
        return self._run_encoder(x).flatten(1)

    def run_decoder(self, rows: Tensor) -> Tensor:
        drawn: Tensor = self.decoder(rows.reshape(len(rows), *self.decoder_shape))
        return drawn[..., : self.shape[1], : self.shape[2]].float()

    @property
    def max_batch(self) -> int:
        return self._batch_size(math.prod(self.shape[1:]))

    def _batch_size(self, pixels: int) -> int:
        """For pictures of so many pixels, from the memory that one pass over a small one takes."""
        side = MEASURED_CELLS * self.cell

        def one_pass() -> None:
            x = torch.full((1, self.shape[0], side, side), 0.5, device=self.device)
            self.decoder(self._run_encoder(x)[:, : self.recipe.latents])

        if not self.bytes_per_pixel:
            with using(self.device), torch.no_grad():
                self.bytes_per_pixel = peak_bytes(one_pass) / side**2
        return rows_per_batch(math.ceil(self.bytes_per_pixel * pixels))

    def _run_encoder(self, x: Tensor) -> Tensor:
        """(N, outputs, h, w). The last row and column of pixels are repeated to fill their cells."""
        below, right = (-side % self.cell for side in x.shape[2:])
        h = self.encoder(F.pad(x, (0, right, 0, below), "replicate") if below or right else x)
        return (h if isinstance(h, Tensor) else torch.cat(h, 1)).float()

    def _head_maps(self, x: Tensor) -> Tensor:
        return self._tiled(lambda part: self._run_encoder(as_float(part)), x, self.cell, 1)

    def _tiled(self, function: Callable[[Tensor], Tensor], given: Tensor, inputs: int, outputs: int) -> Tensor:
        """`function` on the model's device, without gradients, a few tiles at a time."""

        def run(batch: Tensor) -> Tensor:
            with using(self.device), torch.no_grad():
                return function(batch.to(self.device)).to(given.device).contiguous()

        def run_all(tiles: Tensor) -> Tensor:
            if len(tiles) < 2:
                return run(tiles)
            pixels = tiles.shape[2:].numel() * (self.cell // inputs) ** 2
            return torch.cat([run(batch) for batch in tiles.split(self._batch_size(pixels))])

        return in_tiles(run_all, given, self.tiling, inputs, outputs)

    def _pictures(self, given: Data) -> Tensor:
        """What a user gave, checked, at its own size."""
        x = given if isinstance(given, Array) else read_for_model(given, "all", self.pixel_range).values
        x, channels = as_tensor(x), self.shape[0]
        if x.ndim != 4 or x.shape[1] != channels or 0 in x.shape[2:]:
            hint = " For one image, pass x[None]." if x.ndim == 3 and len(x) == channels else ""
            wanted = f"(N, {channels}, height, width)"
            raise AevizError(f"{self.recipe.name} takes images of shape {wanted}, not {tuple(x.shape)}.{hint}")
        x = x if x.dtype == torch.uint8 else x.float()
        if x.is_floating_point() and len(x) and not x.is_meta:
            self.scaling.check(x.detach())
        return x


def new_model(recipe: Recipe, shape: Shape, kind: Kind) -> Autoencoder:
    """An untrained model with the recipe's own networks."""
    return SpatialAutoencoder(recipe, shape) if recipe.network == "spatial" else Autoencoder(recipe, shape, kind=kind)
