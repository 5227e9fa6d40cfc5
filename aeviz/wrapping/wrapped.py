"""`wrap`: a model as it was written, behind the interface of aeviz's own."""

import math
import warnings
from typing import Any, get_args

import torch
from torch import Tensor

from aeviz.datasets import Data, Dataset, as_dataset
from aeviz.datasets.base import spread_rows
from aeviz.devices import pick_device
from aeviz.errors import AevizError, Ambiguous
from aeviz.model.autoencoder import Array, Autoencoder, as_float
from aeviz.recipes.schema import Recipe
from aeviz.wrapping import advice
from aeviz.wrapping.copies import Copies, Network
from aeviz.wrapping.halves import UNIT, Conventions, Decoder, Encoder, Ends, Output, fit
from aeviz.wrapping.outputs import Spread

MAX_LATENTS = 16384
PROBED_PIXELS = 2**19
OVERSHOOT, STRAY_SHARE = 0.25, 0.02  # more pixels than this, further out than that, are on another scale


class Clamped(UserWarning):
    """A decoder draws a little past its range."""


class Wrapped(Autoencoder):
    """A user's model. `notes` says what was done to its input and output; `clamping` is the one that is a flaw."""

    encoder: Encoder
    decoder: Decoder

    def __init__(self, recipe: Recipe, test: Dataset, halves: tuple[Encoder, Decoder]) -> None:
        super().__init__(recipe, test.shape, halves)
        self.owners = self.encoder.copies.modules  # so that the weights behind a function are counted and moved too
        self.test_data = test
        self.notes: list[str] = []
        self.clamping: str | None = None

    def reconstruct(self, x: Array) -> Tensor:
        """decode(encode(x)), at the size of `x`."""
        return _resized(super().reconstruct(x), tuple(x.shape[2:]))

    def _images(self, images: Array) -> Tensor:
        """With `size=`, images of another size are resized, as its data were."""
        if self.recipe.size and len(images.shape) == 4 and tuple(images.shape[2:]) != self.shape[1:]:
            images = _resized(as_float(torch.as_tensor(images)), self.shape[1:])
        return super()._images(images)


def _resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    return x if x.shape[2:] == size else torch.nn.functional.interpolate(x, size, mode="bilinear", antialias=True)


def probe_images(test: Dataset, most: int = 64) -> Tensor:
    """Some images from all over the data; fewer if they are large."""
    return test[spread_rows(len(test), min(most, max(4, most * PROBED_PIXELS // 64 // math.prod(test.shape))))].images


def _test_images(data: Data, pixel_range: Ends | None, **options: Any) -> Dataset:
    """Data that were prepared for the model, in no usual range, are in the model's."""
    try:
        test = as_dataset(data, "test", **options)
    except Ambiguous:
        if pixel_range is None:
            raise
        test = as_dataset(data, "test", pixel_range=pixel_range, **options)
    if not len(test):
        raise AevizError("There are no images to try the model on.")
    return test


def _checked_range(name: str, ends: Ends) -> Ends:
    try:
        black, white = (torch.as_tensor(end, dtype=torch.float32) for end in ends)
        if {black.numel(), white.numel()} <= {1, 3} and (white - black).abs().log().isfinite().all():
            return ends[0], ends[1]
    except (TypeError, ValueError, RuntimeError):
        pass
    raise AevizError(f"{name} is the pair of values for black and white, such as (-1, 1), not {ends!r}.")


def _fitted(copies: Copies, conventions: Conventions, x: Tensor) -> tuple[Encoder, Decoder, list[Tensor]]:
    try:
        encoder, decoder, parts = fit(copies, conventions, x)
    except AevizError as error:
        if (side := advice.working_size(copies, conventions, x)) is None or x.shape[2:] == (side, side):
            raise
        here = f"{x.shape[2]}×{x.shape[3]}"
        raise AevizError(
            f"It takes images of {side}×{side}, and these are {here}. Pass size=({side}, {side})."
        ) from error
    if parts[0].isfinite().all() and parts[-1].isnan().any() and conventions.spread in ("sigma", "variance"):
        raise AevizError(f'The {conventions.spread} is negative in places. Pass spread="log_variance" or "log_sigma".')
    for half, values in (("encoder", torch.stack(parts)), ("decoder", decoder.raw(parts[0]))):
        if not values.isfinite().all():
            raise AevizError(
                f"The {half} returns NaN or infinity. Training probably diverged: lower the learning rate."
            )
    if parts[0][0].numel() > MAX_LATENTS:
        raise AevizError(
            f"A code has {parts[0][0].numel():,} values; the limit is {MAX_LATENTS:,}. Give a smaller size=."
        )
    return encoder, decoder, parts


def _clamping(encoder: Encoder, decoder: Decoder, z: Tensor, x: Tensor, is_given: bool) -> str | None:
    """A note if the decoder passes its range. One that is far outside a range that nobody gave is refused."""
    raw = decoder.raw(z)
    beyond = (decoder.pixels(raw) - 0.5).abs() - 0.5
    runs = f"The decoder's output runs from {float(raw.min()):.3g} to {float(raw.max()):.3g}"
    if not is_given and (beyond > OVERSHOOT).float().mean() > STRAY_SHARE:
        error, arguments = advice.best_ranges(encoder, decoder, x)
        fix = 'If these are logits, pass output="logits". Otherwise pass its range, such as pixel_range=(-1, 1).'
        if error < advice.blind_error(x):
            fix = arguments and f"Pass {arguments}, with which it reconstructs the images."
        if fix:
            raise AevizError(f"{runs}, but pixels lie in 0..1. {fix}")
    return f"{runs}, past its range, and is clamped. Clamp it in the decoder." if beyond.max() > 1e-4 else None


@torch.no_grad()
def wrap(
    encoder: Network,
    decoder: Network,
    data: Data = "mnist",
    *,
    name: str = "my-model",
    spread: Spread = "log_variance",
    output: Output = "pixels",
    device: str | torch.device = "auto",
    pixel_range: Ends | None = None,
    output_range: Ends | None = None,
    size: tuple[int, int] | int | None = None,
    label_column: str | int | None = None,
) -> Wrapped:
    """Copies of your networks as an `Autoencoder`, on the GPU if there is one. Yours are left as they are.

    Each may be any callable. The encoder returns z, a distribution, (μ, `spread`) with or without a draw z, or a dict
    or object with such fields. The decoder returns `output`, alone or in the same ways. `pixel_range` is black and
    white as the model takes and draws them; `output_range` is for one that draws in another range. `size` is the
    height and width that it takes, to which the data are resized.
    """
    if spread not in get_args(Spread) or output not in get_args(Output):
        raise AevizError(f'spread is one of {", ".join(get_args(Spread))}, and output is "pixels" or "logits".')
    if not callable(encoder) or not callable(decoder):
        raise AevizError("The encoder and the decoder must each be callable: a module, a method or a function.")
    taken = _checked_range("pixel_range", UNIT if pixel_range is None else pixel_range)
    drawn = taken if output_range is None else _checked_range("output_range", output_range)
    test = _test_images(data, pixel_range, size=size, label_column=label_column)
    chosen = pick_device(device)
    copies = Copies(encoder, decoder, chosen if device != "auto" or Copies.are_movable(encoder, decoder) else None)
    x = probe_images(test).to(next((each.device for each in copies.modules.parameters()), "cpu"))
    with copies.watching():
        front, back, parts = _fitted(copies, Conventions(spread, output, taken, drawn), x)
    is_vae = len(parts) == 2
    recipe = Recipe(
        name=name,
        data=test.origin.source if test.origin else "",
        split_seed=test.origin.seed if test.origin else 0,
        network="custom",
        hidden=(),
        latents=parts[0][0].numel(),
        bottleneck="gaussian" if is_vae else "plain",
        likelihood="bernoulli" if is_vae else "squared",
        **((test.origin.options.reading if test.origin else {}) | ({"size": size} if size else {})),
    )
    model = Wrapped(recipe, test, (front, back))
    model.clamping = _clamping(front, back, parts[0], x, is_given=pixel_range is not None or output_range is not None)
    if front.channels:
        model.notes.append("The model takes colour, so each grey image is fed as three equal channels.")
    if any(list(module.parameters()) for module in copies.borrowed):
        model.notes.append("Some of its weights could not be copied, so it follows any change that you make to them.")
    if model.clamping:
        model.notes.append(model.clamping)
        warnings.warn(model.clamping, Clamped, stacklevel=3)
    return model.eval()
