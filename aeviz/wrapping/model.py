"""The model that `wrap` returns, what a checkpoint holds of it, and how it is put together again."""

import contextlib
import math

import torch
from torch import Tensor

from aeviz.datasets import Data
from aeviz.devices import pick_device, using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.inputs import Array
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe
from aeviz.wrapping.adapters import UNIT, Decoder, Encoder, fitted_copies
from aeviz.wrapping.copies import Network, uncompiled
from aeviz.wrapping.diffusers_models import with_conventions
from aeviz.wrapping.parent import UpToDecoder, find_parent

ROUNDING = 0.03  # of an answer's size: what another device or precision may change
CODE, PICTURE = "answer.code", "answer.picture"


class Wrapped(Autoencoder):
    """A user's model. `notes` says what was done to its input and output; `clamping` is the one that is a flaw."""

    encoder: Encoder
    decoder: Decoder

    def __init__(self, recipe: Recipe, shape: Shape, networks: tuple[Encoder, Decoder]) -> None:
        super().__init__(recipe, shape, networks)
        self.owners = self.encoder.copies.modules  # so that the weights behind a function are counted and moved too
        self.clamping: str | None = None

    @classmethod
    @torch.no_grad()
    def again(
        cls, networks: tuple[Network, Network], recipe: Recipe, shape: Shape, device: str | torch.device
    ) -> "Wrapped":
        """Copies of networks of any weights, run as the recipe of a wrapped model says."""
        if not isinstance(networks, tuple | list) or [callable(each) for each in networks] != [True, True]:
            raise AevizError("networks is the pair (encoder, decoder), as they were given to aeviz.wrap.")
        assert recipe.wrapping
        encoder, decoder = map(uncompiled, networks)
        encoder, decoder = with_conventions(encoder, decoder) or (encoder, decoder)
        if recipe.wrapping.through_parent:
            if (parent := find_parent(encoder, decoder)) is None:
                raise AevizError(f"The networks of {recipe.name} are parts of one module. Pass those, and keep it.")
            encoder = whole = UpToDecoder(parent, encoder, decoder)
            decoder = whole.decoder
        with using(pick_device(device)):
            model = cls(recipe, shape, fitted_copies(encoder, decoder, recipe.wrapping, _pattern(shape), device))
        if recipe.wrapping.pixel_range != UNIT:
            model.pixel_range = recipe.wrapping.pixel_range
        return model

    @property
    def device(self) -> torch.device:
        return self.encoder.copies.device

    def weights(self) -> dict[str, Tensor]:
        """Its parameters by position. Without any, its recipe identifies it."""
        weights = {str(i): weight.detach() for i, weight in enumerate(self.encoder.copies.weights())}
        return weights or {self.recipe.model_dump_json(): torch.zeros(1)}

    def stored_weights(self) -> dict[str, Tensor]:
        """With them goes what it answers to a fixed pattern, by which `restore` knows the same code again."""
        first, second = self._answers(), self._answers()
        return self._tensors() | {name: first[name] for name in first if _is_close(first[name], second[name])}

    @torch.no_grad()
    def restore(self, stored: dict[str, Tensor]) -> None:
        tensors = self._tensors()
        shapes = {name: each.shape for name, each in stored.items() if name not in (CODE, PICTURE)}
        if shapes != {name: each.shape for name, each in tensors.items()}:
            raise RuntimeError("other tensors")
        for name, tensor in tensors.items():
            tensor.copy_(stored[name])
        with contextlib.suppress(AevizError):  # a code of another length
            answers = self._answers(stored.get(CODE))
            if all(_is_close(answers[name], stored[name]) for name in answers.keys() & stored.keys()):
                return
        raise AevizError(
            f"With the saved weights, these networks do not compute what {self.recipe.name} did. Pass the same code "
            "that was given to aeviz.wrap. Numbers that are in no module's state_dict were not saved."
        )

    def reconstruct(self, x: Data) -> Tensor:
        """decode(encode(x)), at the size of `x`."""
        drawn = super().reconstruct(x)
        return _resized(drawn, tuple(x.shape[2:])) if isinstance(x, Array) else drawn

    def _tensors(self) -> dict[str, Tensor]:
        copies = self.encoder.copies
        groups = {"weight": copies.weights(), "buffer": copies.buffers()}
        return {f"{group}.{i}": each.detach() for group, found in groups.items() for i, each in enumerate(found)}

    def _answers(self, code: Tensor | None = None) -> dict[str, Tensor]:
        z = self.encode(_pattern(self.shape))
        return {CODE: z, PICTURE: self.decode(z if code is None else code)}

    def _examples(self, given: Data) -> Tensor:
        """With `size=`, images of another size are resized, as its data were."""
        if self.recipe.size and isinstance(given, Array) and given.ndim == 4 and given.shape[2:] != self.shape[1:]:
            given = _resized(as_float(torch.as_tensor(given)), self.shape[1:])
        return super()._examples(given)


def _pattern(shape: Shape) -> Tensor:
    """Two pictures of stripes, which are the same on every machine and hold nothing of the user's data."""
    return (0.5 + 0.5 * (0.37 * torch.arange(2 * math.prod(shape), dtype=torch.float64)).sin()).float().view(2, *shape)


def _is_close(a: Tensor, b: Tensor) -> bool:
    return a.shape == b.shape and bool((a - b).norm() <= ROUNDING * b.norm() + 1e-6)


def _resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    return x if x.shape[2:] == size else torch.nn.functional.interpolate(x, size, mode="bilinear", antialias=True)
