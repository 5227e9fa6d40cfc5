"""The one autoencoder. Its recipe decides which of the lecture's models it is."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.distributions import Normal

from aeviz.datasets import NAMED, Data, Dataset, data_of
from aeviz.datasets.base import Part, spread_rows
from aeviz.devices import using
from aeviz.errors import AevizError
from aeviz.images.display import summary, tile
from aeviz.model import terms
from aeviz.model.bottlenecks import Ability, bottleneck_of
from aeviz.model.inputs import Array, Ends, read_for_model
from aeviz.model.layers import Shape
from aeviz.model.memory import peak_bytes, rows_per_batch
from aeviz.model.networks import build_networks
from aeviz.model.own_networks import Networks, inspect
from aeviz.recipes.schema import Recipe

Result = TypeVar("Result")
PREVIEWED = 12  # images, in a notebook
SMALLEST_LOG_SIGMA = math.log(1 / 255)  # a Gaussian finer than one grey level would only model rounding


class Autoencoder(nn.Module):
    """x → encoder → bottleneck → z → decoder → x̂.

    `encode`, `posterior`, `decode` and `reconstruct` check their input, work in batches without gradients, and answer
    on the device that the input was on. A loss uses the unchecked parts below them: `q`, `logits` and `distortion`.
    """

    def __init__(self, recipe: Recipe, shape: Shape, networks: Networks | None = None) -> None:
        super().__init__()
        self.recipe, self.shape, self.bottleneck = recipe, shape, bottleneck_of(recipe)
        if networks is None and recipe.network == "custom":
            raise AevizError("A custom network exists only as your code: pass it to aeviz.wrap.")
        if networks is None and recipe.network == "own":
            raise AevizError(f"The networks of {recipe.name} are your own code: pass networks=(encoder, decoder).")
        self.encoder, self.decoder = networks or build_networks(recipe, shape)
        self.code_shape: tuple[int, ...] = (self.bottleneck.decoder_width,)  # as the decoder takes it
        if recipe.likelihood == "gaussian":
            self.log_sigma = nn.Parameter(torch.full(shape, -2.0))
        self.history: list[dict[str, float]] = []
        self.provenance: dict[str, Any] = {}
        self.test_data: Dataset | None = None  # set if the recipe cannot name the data
        self.train_sample: Tensor | None = None  # pixels from all over the training set, for baselines
        self.pixel_range: Ends | None = recipe.pixel_range  # of data that come normalized
        self.notes: list[str] = []
        self.bytes_per_image = 0  # of one pass, once `max_batch` has measured it

    @classmethod
    def around(cls, networks: Networks, recipe: Recipe, shape: Shape) -> "Autoencoder":
        """A model of your own encoder and decoder, not of copies. Its recipe is changed to be true of them."""
        recipe, code_shape = inspect(networks, recipe, shape)
        model = cls(recipe, shape, networks)
        model.code_shape = code_shape
        return model.eval()

    @property
    def latents(self) -> int:
        return self.recipe.latents

    @property
    def variational(self) -> bool:
        return self.can("posterior")

    @property
    def device(self) -> torch.device:
        return next((weight.device for weight in self.parameters()), torch.device("cpu"))

    def can(self, ability: Ability) -> bool:
        return ability in self.bottleneck.abilities

    def dataset(self, data: Data, split: Part = "all") -> Dataset:
        """Any data, at this model's size and read in its pixel range. `split` applies to a name or a path."""
        return read_for_model(data, split, self.pixel_range, size=self.recipe.size)

    def encode(self, x: Array, k: int | None = None) -> Tensor:
        """Codes (N, D): the posterior mean for a VAE. `k` overrides how many units a k-sparse model keeps."""
        if k is not None and (self.recipe.k is None or k < 1):
            raise AevizError("k applies to k-sparse models only, and is at least 1.")
        return self.in_batches(lambda batch: self.code(self.heads(as_float(batch)), k), self._images(x))

    def posterior(self, x: Array) -> Normal:
        """q(z | x), with `loc` and `scale` of shape (N, D)."""
        return self.bottleneck.posterior(self._heads_of(x))

    def classify(self, x: Array) -> Tensor:
        """The class (N,) of each image, for a model that was trained with labels."""
        return self.bottleneck.class_logits(self._heads_of(x)).argmax(1)

    def decode(self, z: Array, labels: Array | Sequence[int] | int | None = None) -> Tensor:
        """Images (N, C, H, W) in [0, 1]: the mean of p(x | z).

        A model that was trained with labels needs `labels`, the classes to draw. One code may go with many labels, and
        one label with many codes.
        """
        z = _tensor(z).float()
        if z.ndim != 2 or z.shape[1] != self.latents:
            raise AevizError(f"{self.recipe.name} decodes codes of shape (N, {self.latents}), not {tuple(z.shape)}.")
        if not z.is_meta and not z.isfinite().all():
            raise AevizError("The codes contain NaN or infinity.")
        z, classes = (z, None) if labels is None else self._with_classes(z, _tensor(labels).to(z.device).flatten())
        return self._draw(self.bottleneck.decoder_input(z, classes))

    def reconstruct(self, x: Array) -> Tensor:
        """decode(encode(x)); for a model that was trained with labels, as the class that it reads."""
        h = self._heads_of(x)
        return self._draw(self.bottleneck.decoder_input(self.code(h), self.bottleneck.labels(h)))

    def heads(self, x: Tensor) -> Tensor:
        """The encoder's outputs side by side, such as all μ and then all log σ²: (N, C, H, W) -> (N, outputs)."""
        h = self.encoder(x)
        return (h.flatten(1) if isinstance(h, Tensor) else torch.cat([part.flatten(1) for part in h], 1)).float()

    def q(self, x: Tensor) -> Normal:
        """q(z | x), with gradients."""
        return self.bottleneck.posterior(self.heads(x))

    def code(self, h: Tensor, k: int | None = None) -> Tensor:
        """The bottleneck, without sampling."""
        return self.bottleneck.code(h, k)

    def logits(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        """The decoder's output, with gradients: (N, D) -> (N, C, H, W)."""
        return self.run_decoder(self.bottleneck.decoder_input(z, labels))

    def run_decoder(self, rows: Tensor) -> Tensor:
        """`logits`, for rows that already hold all that the decoder takes."""
        return self.decoder(rows.reshape(len(rows), *self.code_shape)).reshape(len(rows), *self.shape).float()

    def mean_image(self, output: Tensor) -> Tensor:
        """The decoder's output as pixels. The k-sparse autoencoder is linear; the others end in a sigmoid."""
        return output if self.bottleneck.is_linear else output.sigmoid()

    def distortion(self, output: Tensor, x: Tensor) -> Tensor:
        """−log p(x | z) in nats, or ‖x − x̂‖², for each image, from the decoder's output."""
        output = output.reshape(len(output), *self.shape)
        if self.recipe.likelihood == "bernoulli":
            return terms.bernoulli_nll(output, x)
        if self.recipe.likelihood == "gaussian":
            return terms.gaussian_nll(self.mean_image(output), self.log_sigma.clamp(min=SMALLEST_LOG_SIGMA), x)
        return (self.mean_image(output) - x).square().flatten(1).sum(-1)

    @property
    def max_batch(self) -> int:
        """How many images or codes it may be given at once, from the memory that one pass over two images takes."""

        def one_pass() -> None:
            x = torch.full((2, *self.shape), 0.5, device=self.device)
            h = self.heads(x)
            self.distortion(self.logits(self.code(h), self.bottleneck.labels(h)), x)

        if not self.bytes_per_image:
            with using(self.device), torch.no_grad():
                self.bytes_per_image = peak_bytes(one_pass) // 2
        return rows_per_batch(self.bytes_per_image)

    def batches(self, function: Callable[..., Result], *rows: Tensor) -> Iterator[Result]:
        """`function` of each batch of `rows`, which is moved to the model's device. No gradients are kept.

        The device's lock is held for one batch at a time, so `function` should move what it returns off the device.
        """
        size = self.max_batch if len(rows[0]) > 1 else 1
        for start in range(0, max(1, len(rows[0])), size):
            with using(self.device), torch.no_grad():
                result = function(*(each[start : start + size].to(self.device) for each in rows))
            yield result

    def in_batches(self, function: Callable[..., Tensor], *rows: Tensor) -> Tensor:
        """All that `batches` gives, as one tensor on the device of `rows`."""
        return torch.cat(list(self.batches(lambda *batch: function(*batch).to(rows[0].device), *rows)))

    def _repr_html_(self) -> str:
        try:
            rows, caption = self._preview()
        except AevizError as error:
            rows, caption = [], str(error)
        tiles = [tile(*images) for images in zip(*((255 * x.nan_to_num()).round().byte() for x in rows), strict=True)]
        shape, weights = "×".join(map(str, self.shape)), sum(weight.numel() for weight in self.parameters())
        facts = f"{self.recipe.label}; images of {shape}, {self.latents:,} latents, {weights:,} parameters"
        return summary(self.recipe.name, f"{facts}, on {self.device}", tiles, [caption, *self.notes])

    def _preview(self) -> tuple[list[Tensor], str]:
        """Rows of images, and their caption. Displaying a model never reads the user's files."""
        data = self.test_data or (data_of(self.recipe, "test") if self.recipe.data in NAMED else None)
        pixels = data.pixels if data and data.shape == self.shape else self.train_sample
        if pixels is not None:
            x = as_float(pixels[spread_rows(len(pixels), min(PREVIEWED, len(pixels)))])
            return [x, self.reconstruct(x)], "Images above their reconstructions."
        if self.variational:
            z = torch.randn(PREVIEWED, self.latents, generator=Generator().manual_seed(0))
            labels = torch.arange(PREVIEWED) % self.recipe.classes if self.recipe.classes else None
            return [self.decode(z, labels)], "Draws from the prior, decoded."
        units = torch.eye(min(PREVIEWED, self.latents), self.latents)
        return [self.decode(units)], "The first latents, each set to 1 alone and decoded."

    def _heads_of(self, x: Array) -> Tensor:
        return self.in_batches(lambda batch: self.heads(as_float(batch)), self._images(x))

    def _draw(self, rows: Tensor) -> Tensor:
        return self.in_batches(lambda batch: self.mean_image(self.run_decoder(batch)).clamp(0, 1), rows)

    def _with_classes(self, z: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        name, classes = self.recipe.name, self.recipe.classes
        if not classes:
            raise AevizError(f"{name} was not trained with labels, so it takes none.")
        if len(z) != len(labels) and 1 not in (len(z), len(labels)):
            raise AevizError(f"There are {len(z)} codes and {len(labels)} labels. Give one label, or one per code.")
        if not ((labels >= 0) & (labels < classes) & (labels == labels.long())).all():
            raise AevizError(f"The labels of {name} are whole numbers from 0 to {classes - 1}.")
        count = len(labels) if len(z) == 1 else len(z)
        return z.expand(count, -1), labels.long().expand(count)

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
        return x if x.dtype == torch.uint8 else x.float()  # before any move: MPS has no float64


def as_float(pixels: Tensor) -> Tensor:
    """Pixels as float32 in [0, 1]; uint8 is scaled."""
    return pixels.float().div_(255) if pixels.dtype == torch.uint8 else pixels.float()


def _tensor(values: Array | Sequence[int] | int) -> Tensor:
    return values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
