"""The one autoencoder. Its recipe decides which of the lecture's models it is."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.distributions import Normal

from aeviz.datasets import NAMED, Data, Dataset, data_of, read_like
from aeviz.datasets.base import Part, spread_rows
from aeviz.devices import using
from aeviz.errors import AevizError
from aeviz.images.display import summary, tile
from aeviz.model.bottlenecks import Ability, bottleneck_of
from aeviz.model.inputs import Array, Ends, read_for_model
from aeviz.model.memory import peak_bytes, rows_per_batch
from aeviz.model.networks import build_networks
from aeviz.model.own_networks import Networks, inspect
from aeviz.model.scalings import scaling_for
from aeviz.recipes.kinds import IMAGES, Kind, Shape
from aeviz.recipes.schema import Recipe

Result = TypeVar("Result")
PREVIEWED = 12  # examples, in a notebook


class Autoencoder(nn.Module):
    """x → encoder → bottleneck → z → decoder → x̂.

    `encode`, `posterior`, `decode` and `reconstruct` check their input, work in batches without gradients, and answer
    on the device that the input was on. A loss uses the unchecked parts below them: `q`, `logits` and `distortion`.
    Examples are images in [0, 1], or vectors in their file's own units; `scaling` is all that tells the two apart.
    """

    def __init__(self, recipe: Recipe, shape: Shape, networks: Networks | None = None, kind: Kind = IMAGES) -> None:
        super().__init__()
        self.recipe, self.shape, self.bottleneck = recipe, shape, bottleneck_of(recipe)
        self.kind, self.scaling = kind, scaling_for(kind)(recipe, kind)
        self.network_shape = kind.network_shape(shape)
        if networks is None and recipe.network == "own":
            raise AevizError(f"The networks of {recipe.name} are your own code: pass networks=(encoder, decoder).")
        self.encoder, self.decoder = networks or build_networks(recipe, self.network_shape)
        self.decoder_shape: Shape = (self.bottleneck.decoder_width,)  # of a code, as the decoder takes it
        if recipe.likelihood == "gaussian":
            self.log_sigma = nn.Parameter(torch.full(shape, self.scaling.first_log_sigma))
        self.history: list[dict[str, float]] = []
        self.provenance: dict[str, Any] = {}
        self.test_data: Dataset | None = None  # set if the recipe cannot name the data
        self.train_sample: Tensor | None = None  # examples from all over the training set, for baselines
        self.pixel_range: Ends | None = recipe.pixel_range  # of data that come normalized
        self.notes: list[str] = []
        self.bytes_per_image = 0  # of one pass, once `max_batch` has measured it

    @classmethod
    def around(cls, networks: Networks, recipe: Recipe, shape: Shape, kind: Kind = IMAGES) -> "Autoencoder":
        """A model of your own encoder and decoder, not of copies. Its recipe is changed to be true of them."""
        recipe, decoder_shape = inspect(networks, recipe, kind.network_shape(shape))
        model = cls(recipe, shape, networks, kind)
        model.decoder_shape = decoder_shape
        return model.eval()

    @property
    def latents(self) -> int:
        """How many numbers one code has."""
        return self.bottleneck.latents

    @property
    def code_shape(self) -> Shape:
        """Of what `encode` gives for one example of `shape`: (latents,), or (channels, height, width)."""
        return (self.latents,)

    @property
    def variational(self) -> bool:
        return self.can("posterior")

    @property
    def device(self) -> torch.device:
        return next((weight.device for weight in self.parameters()), torch.device("cpu"))

    @property
    def cell(self) -> int:
        """How many pixels wide one cell of a spatial code is; 0 if the code is flat."""
        return 0

    def weights(self) -> dict[str, Tensor]:
        """What identifies it: its weights in float16, unless rounding could break a layer that aeviz does not know."""
        return {name: each if self.recipe.network == "own" else each.half() for name, each in self.state_dict().items()}

    def stored_weights(self) -> dict[str, Tensor]:
        """What a checkpoint holds, and `restore` takes."""
        return self.weights()

    def restore(self, stored: dict[str, Tensor]) -> None:
        self.load_state_dict(stored)

    def can(self, ability: Ability) -> bool:
        return ability in self.bottleneck.abilities

    def dataset(self, data: Data, split: Part = "all") -> Dataset:
        """Any data as this model takes them: its columns by name, or images at its size and read in its pixel range.

        `split` applies to a name or a path.
        """
        if self.kind.columns:
            return read_like(data, split, self.kind, self.recipe)
        return read_for_model(data, split, self.pixel_range, kind=self.kind, size=self.recipe.size)

    def encode(self, x: Data, k: int | None = None) -> Tensor:
        """Codes (N, D): the posterior mean for a VAE. `k` overrides how many units a k-sparse model keeps."""
        if k is not None and (self.recipe.k is None or k < 1):
            raise AevizError("k applies to k-sparse models only, and is at least 1.")
        return self.in_batches(lambda batch: self.code(self.heads(as_float(batch)), k), self._examples(x))

    def posterior(self, x: Data) -> Normal:
        """q(z | x), with `loc` and `scale` of shape (N, D)."""
        return self.bottleneck.posterior(self._heads_of(x))

    def classify(self, x: Data) -> Tensor:
        """The class (N,) of each example, for a model that was trained with labels."""
        return self.bottleneck.class_logits(self._heads_of(x)).argmax(1)

    def decode(self, z: Array, labels: Array | Sequence[int] | int | None = None) -> Tensor:
        """The mean of p(x | z): images (N, C, H, W) in [0, 1], or vectors (N, F) in the file's own units.

        A model that was trained with labels needs `labels`, the classes to draw. One code may go with many labels, and
        one label with many codes.
        """
        z = as_tensor(z).float()
        if z.ndim != 2 or z.shape[1] != self.latents:
            raise AevizError(f"{self.recipe.name} decodes codes of shape (N, {self.latents}), not {tuple(z.shape)}.")
        if not z.is_meta and not z.isfinite().all():
            raise AevizError("The codes contain NaN or infinity.")
        z, classes = (z, None) if labels is None else self._with_classes(z, as_tensor(labels).to(z.device).flatten())
        return self._draw(self.bottleneck.decoder_input(z, classes))

    def reconstruct(self, x: Data) -> Tensor:
        """decode(encode(x)); for a model that was trained with labels, as the class that it reads."""
        h = self._heads_of(x)
        return self._draw(self.bottleneck.decoder_input(self.code(h), self.bottleneck.labels(h)))

    def residuals(self, x: Data) -> Tensor:
        """x − x̂, shaped as the examples. Vectors' are in units of each column's scale, and 0 for a missing cell."""

        def of_batch(batch: Tensor) -> Tensor:
            return self.scaling.residuals(self.round_trip(as_float(batch))[1], as_float(batch))

        return self.in_batches(of_batch, self._examples(x))

    def round_trip(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The code of each example, without sampling, and the decoder's output for it."""
        h = self.heads(x)
        z = self.code(h)
        return z, self.logits(z, self.bottleneck.labels(h))

    def heads(self, x: Tensor) -> Tensor:
        """The encoder's outputs side by side, such as all μ and then all log σ²: (N, *shape) -> (N, outputs)."""
        h = self.encoder(self.scaling.inputs(x))
        return (h.flatten(1) if isinstance(h, Tensor) else torch.cat([part.flatten(1) for part in h], 1)).float()

    def q(self, x: Tensor) -> Normal:
        """q(z | x), with gradients."""
        return self.bottleneck.posterior(self.heads(x))

    def code(self, h: Tensor, k: int | None = None) -> Tensor:
        """The bottleneck, without sampling."""
        return self.bottleneck.code(h, k)

    def logits(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        """The decoder's output, with gradients: (N, D) -> (N, *network_shape)."""
        return self.run_decoder(self.bottleneck.decoder_input(z, labels))

    def run_decoder(self, rows: Tensor) -> Tensor:
        """`logits`, for rows that already hold all that the decoder takes."""
        output: Tensor = self.decoder(rows.reshape(len(rows), *self.decoder_shape))
        return output.reshape(len(rows), *self.network_shape).float()

    def distortion(self, output: Tensor, x: Tensor) -> Tensor:
        """−log p(x | z) in nats, or ‖x − x̂‖², for each example, from the decoder's output."""
        output = output.reshape(len(output), *self.network_shape)
        return self.scaling.distortion(self.recipe.likelihood, output, x, self._log_sigma(output))

    def sample(self, output: Tensor, generator: Generator) -> Tensor:
        """x ~ p(x | z), from the decoder's output."""
        return self.scaling.sample(self.recipe.likelihood, output, self._log_sigma(output), generator)

    @property
    def max_batch(self) -> int:
        """How many examples or codes it may be given at once, from the memory that one pass over two takes."""

        def one_pass() -> None:
            x = torch.full((2, *self.shape), 0.5, device=self.device)
            self.distortion(self.round_trip(x)[1], x)

        if not self.bytes_per_image:
            with using(self.device), torch.no_grad():
                self.bytes_per_image = peak_bytes(one_pass) // 2
        return rows_per_batch(self.bytes_per_image)

    def batches(self, function: Callable[..., Result], *rows: Tensor) -> Iterator[Result]:
        """`function` of each batch of `rows`, which is moved to the model's device. No gradients are kept.

        The device's lock is held for one batch at a time, so `function` should move what it returns off the device.
        """
        size, device = self.max_batch if len(rows[0]) > 1 else 1, self.device
        for start in range(0, max(1, len(rows[0])), size):
            with using(device), torch.no_grad():
                result = function(*(each[start : start + size].to(device) for each in rows))
            yield result

    def in_batches(self, function: Callable[..., Tensor], *rows: Tensor) -> Tensor:
        """All that `batches` gives, as one tensor on the device of `rows`."""
        return torch.cat(list(self.batches(lambda *batch: function(*batch).to(rows[0].device), *rows)))

    def _repr_html_(self) -> str:
        try:
            rows, caption = self._preview()
        except AevizError as error:
            rows, caption = [], str(error)
        tiles = [tile(*examples, kind=self.kind) for examples in zip(*map(self.scaling.stored, rows), strict=True)]
        shape, weights = "×".join(map(str, self.shape)), sum(weight.numel() for weight in self.parameters())
        facts = f"{self.recipe.label}; {self.kind.noun}s of {shape}, {self.latents:,} latents, {weights:,} parameters"
        return summary(self.recipe.name, f"{facts}, on {self.device}", tiles, [caption, *self.notes])

    def _preview(self) -> tuple[list[Tensor], str]:
        """Rows of examples, and their caption. Displaying a model never reads the user's files."""
        data = self.test_data or (data_of(self.recipe, "test") if self.recipe.data in NAMED else None)
        values = data.values if data and data.shape == self.shape else self.train_sample
        if values is not None:
            x = as_float(values[spread_rows(len(values), min(PREVIEWED, len(values)))])
            return [x, self.reconstruct(x)], f"{self.kind.noun.capitalize()}s above their reconstructions."
        if self.variational:
            z = torch.randn(PREVIEWED, self.latents, generator=Generator().manual_seed(0))
            labels = torch.arange(PREVIEWED) % self.recipe.classes if self.recipe.classes else None
            return [self.decode(z, labels)], "Draws from the prior, decoded."
        units = torch.eye(min(PREVIEWED, self.latents), self.latents)
        return [self.decode(units)], "The first latents, each set to 1 alone and decoded."

    def _log_sigma(self, output: Tensor) -> Tensor:
        if self.recipe.likelihood != "gaussian":
            return output.new_empty(0)
        return self.log_sigma.clamp(min=self.scaling.smallest_log_sigma)

    def _heads_of(self, x: Data) -> Tensor:
        return self.in_batches(lambda batch: self.heads(as_float(batch)), self._examples(x))

    def _draw(self, rows: Tensor) -> Tensor:
        return self.in_batches(lambda batch: self.scaling.examples(self.run_decoder(batch)), rows)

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

    def _examples(self, given: Data) -> Tensor:
        """What a user gave, checked, as uint8 pixels or as float32."""
        is_data_set = isinstance(given, Dataset | str | os.PathLike) or hasattr(given, "columns")
        x = self.dataset(given).values if is_data_set else as_tensor(given)
        noun = self.kind.noun
        if x.shape[1:] != self.shape:
            wanted = ", ".join(map(str, self.shape))
            hint = f" For one {noun}, pass x[None]." if x.shape == self.shape else ""
            raise AevizError(f"{self.recipe.name} takes {noun}s of shape (N, {wanted}), not {tuple(x.shape)}.{hint}")
        if x.dtype == torch.uint8 and not self.kind.columns:
            return x
        x = x.float()  # before any move: MPS has no float64
        if len(x) and not x.is_meta:
            self.scaling.check(x.detach())
        return x


def as_float(values: Tensor) -> Tensor:
    """A data set's values as examples in float32: pixels of uint8 are scaled to [0, 1]."""
    return values.float().div_(255) if values.dtype == torch.uint8 else values.float()


def as_tensor(values: object) -> Tensor:
    return values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
