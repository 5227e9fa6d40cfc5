"""`wrap`: a model as it was written, behind the interface of aeviz's own."""

import contextlib
import math
import os
import warnings
from typing import Literal, get_args

import torch
from torch import Tensor, nn

from aeviz.datasets import Data, Dataset
from aeviz.datasets.base import spread_rows
from aeviz.devices import pick_device, using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.inputs import Array, Ends, read_for_model
from aeviz.recipes.schema import Recipe
from aeviz.wrapping import meaning
from aeviz.wrapping.adapters import UNIT, Conventions, Decoder, Encoder, Output, fit, working_size
from aeviz.wrapping.copies import Copies, Network, owner_of, uncompiled
from aeviz.wrapping.outputs import Spread
from aeviz.wrapping.parent import UpToDecoder, find_parent

MAX_LATENTS = 16384
PROBED_PIXELS = 2**19
OVERSHOOT, STRAY_FRACTION = 0.25, 0.02  # more pixels than this, further out than that, are on another scale
DIVERGED = "returns NaN or infinity. Training probably diverged: lower the learning rate."


class Clamped(UserWarning):
    """A decoder draws a little past its range."""


class Wrapped(Autoencoder):
    """A user's model. `notes` says what was done to its input and output; `clamping` is the one that is a flaw."""

    encoder: Encoder
    decoder: Decoder

    def __init__(self, recipe: Recipe, test: Dataset, networks: tuple[Encoder, Decoder]) -> None:
        super().__init__(recipe, test.shape, networks)
        self.owners = self.encoder.copies.modules  # so that the weights behind a function are counted and moved too
        self.test_data = test
        self.clamping: str | None = None

    @property
    def device(self) -> torch.device:
        return self.encoder.copies.device

    def reconstruct(self, x: Array) -> Tensor:
        """decode(encode(x)), at the size of `x`."""
        return _resized(super().reconstruct(x), tuple(x.shape[2:]))

    def _examples(self, images: Array) -> Tensor:
        """With `size=`, images of another size are resized, as its data were."""
        if self.recipe.size and len(images.shape) == 4 and tuple(images.shape[2:]) != self.shape[1:]:
            images = _resized(as_float(torch.as_tensor(images)), self.shape[1:])
        return super()._examples(images)


def _resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    return x if x.shape[2:] == size else torch.nn.functional.interpolate(x, size, mode="bilinear", antialias=True)


def probe_images(test: Dataset, most: int = 64) -> Tensor:
    """Some images from all over the data; fewer if they are large."""
    return test[spread_rows(len(test), min(most, max(4, most * PROBED_PIXELS // 64 // math.prod(test.shape))))].images


def _checked_range(name: str, ends: Ends) -> Ends:
    try:
        black, white = (torch.as_tensor(end, dtype=torch.float32) for end in ends)
        if {black.numel(), white.numel()} <= {1, 3} and (white - black).abs().log().isfinite().all():
            return ends[0], ends[1]
    except (TypeError, ValueError, RuntimeError):
        pass
    raise AevizError(f"{name} is the pair of values for black and white, such as (-1, 1), not {ends!r}.")


def _fitted(
    encoder: Network, decoder: Network, conventions: Conventions, x: Tensor, device: str | torch.device
) -> tuple[Encoder, Decoder]:
    """Copies that work: on `device` or, if none was asked for and they fail there, where the originals are."""
    # A function may use tensors that would stay behind.
    is_movable = device != "auto" or all(isinstance(owner_of(each), nn.Module) for each in (encoder, decoder))
    failure = None
    for target in [pick_device(device), None] if is_movable else [None]:
        copies = Copies(encoder, decoder, target)
        try:
            with copies.watching():
                fitted = fit(copies, conventions, x.to(copies.device))
        except AevizError as error:
            failure = error
            continue
        if failure and device != "auto":
            raise AevizError(f"The model works as it is, but not in float32 on {device}. Leave out device=.")
        return fitted
    assert failure
    with copies.watching():
        side = working_size(copies, conventions, x.to(copies.device))
    if side is None or x.shape[2:] == (side, side):
        raise failure
    here = f"{x.shape[2]}×{x.shape[3]}"
    raise AevizError(f"It takes images of {side}×{side}, and these are {here}. Pass size=({side}, {side}).")


def _as_the_model_runs(
    encoder: Network, decoder: Network, conventions: Conventions, x: Tensor, device: str | torch.device
) -> tuple[Encoder, Decoder]:
    """The two networks, with any step that their parent takes between them."""
    front, back = _fitted(encoder, decoder, conventions, x, device)
    meaning.refuse_kept_state(front, back, x.to(front.copies.device))
    meaning.learn_spread_from_draw(front, x.to(front.copies.device))
    whole = None
    if conventions.code is None and (parent := find_parent(encoder, decoder)) is not None:
        with contextlib.suppress(Exception):  # it may be scripted, or hold what cannot be copied
            whole = UpToDecoder(parent, encoder, decoder)
    if whole and meaning.has_step_between(whole, front, x):
        return _fitted(whole, whole.decoder, conventions, x, device)
    return front, back


def _check_codes(model: Wrapped, x: Tensor, is_unnamed_pair: bool) -> None:
    """Refuse codes that are not finite, and ask about those that may mean something else."""
    h, spread = model.in_batches(model.heads, x), model.encoder.conventions.spread
    z, log_variance = h[:, : model.latents], h[:, model.latents :]
    if z.isfinite().all() and log_variance.isnan().any() and spread != "log_variance":
        raise AevizError('The spread is negative in places. Pass spread="log_variance" or "log_sigma".')
    if not (z.isfinite().all() and (log_variance < math.inf).all()):
        raise AevizError(f"The encoder {DIVERGED}")
    if is_unnamed_pair and not spread:
        meaning.question_pair(model, x, z, log_variance)


def _clamping(model: Wrapped, x: Tensor, is_given: bool) -> str | None:
    """A note if the decoder passes its range. One that is far outside a range that nobody gave is refused."""
    raw = model.in_batches(model.decoder.raw, model.encode(x))
    if not raw.isfinite().all():
        raise AevizError(f"The decoder {DIVERGED}")
    beyond = (model.decoder.pixels(raw) - 0.5).abs() - 0.5
    runs = f"The decoder's output runs from {float(raw.min()):.3g} to {float(raw.max()):.3g}"
    if not is_given and (beyond > OVERSHOOT).float().mean() > STRAY_FRACTION:
        error, arguments = meaning.best_ranges(model, model.encoder, model.decoder, x)
        fix = 'If these are logits, pass output="logits". Otherwise pass its range, such as pixel_range=(-1, 1).'
        if error < x.var(0, False).mean():  # the error of the mean image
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
    spread: Spread | None = None,
    code: int | str | None = None,
    likelihood: Literal["bernoulli", "squared"] = "squared",
    output: Output = "pixels",
    device: str | torch.device = "auto",
    pixel_range: Ends | None = None,
    output_range: Ends | None = None,
    size: tuple[int, int] | int | None = None,
    label_column: str | int | None = None,
) -> Wrapped:
    """Copies of your networks as an `Autoencoder`, on the GPU if they work there. Yours are left as they are.

    Each may be any callable. The encoder returns z, a distribution, (μ, `spread`) with or without a draw z, or a dict
    or object with such fields; `code` picks one by name or position. The decoder returns `output`, alone or in the
    same ways. `pixel_range` is black and white as the model takes and draws them; `output_range` is for one that draws
    in another range. `size` is the height and width that it takes. Only a Bernoulli `likelihood` gives it bounds.
    """
    if spread not in (None, *get_args(Spread)) or output not in get_args(Output):
        raise AevizError(f'spread is one of {", ".join(get_args(Spread))}, and output is "pixels" or "logits".')
    if likelihood not in ("bernoulli", "squared"):
        raise AevizError('likelihood is "bernoulli", or "squared" for a model of any other, which has no bounds.')
    if not callable(encoder) or not callable(decoder):
        raise AevizError("The encoder and the decoder must each be callable: a module, a method or a function.")
    taken = _checked_range("pixel_range", UNIT if pixel_range is None else pixel_range)
    drawn = taken if output_range is None else _checked_range("output_range", output_range)
    test = read_for_model(data, "test", pixel_range, size=size, label_column=label_column)
    if not len(test):
        raise AevizError("There are no images to try the model on.")
    x, conventions = probe_images(test).cpu(), Conventions(spread, code, output, taken, drawn)
    with using(pick_device(device)):
        front, back = _as_the_model_runs(uncompiled(encoder), uncompiled(decoder), conventions, x[:2], device)
        first = front.read(front.raw(x[:2].to(front.copies.device)))
    if (latents := first.z[0].numel()) > MAX_LATENTS:
        raise AevizError(f"A code has {latents:,} values; the limit is {MAX_LATENTS:,}. Give a smaller size=.")
    origin = test.origin  # which may hold other rows than those given
    is_whole = origin and (isinstance(data, str | os.PathLike) or (test.is_reloadable and origin.split == "all"))
    recipe = Recipe(
        name=name,
        data=origin.source if origin and is_whole else "",
        split_seed=origin.seed if origin else 0,
        network="custom",
        hidden=(),
        latents=latents,
        bottleneck="plain" if first.spread is None else "gaussian",
        likelihood=likelihood,
        **((origin.options.reading if origin else {}) | ({"size": size} if size else {})),
    )
    model = Wrapped(recipe, test, (front, back))
    model.pixel_range = pixel_range
    is_unnamed_pair = first.spread is not None and not first.kind
    _check_codes(model, probe_images(test, 1000).cpu() if is_unnamed_pair else x, is_unnamed_pair)
    model.clamping = _clamping(model, x, is_given=pixel_range is not None or output_range is not None)
    if front.on_sphere or isinstance(front.copies.encoder, UpToDecoder):
        model.notes.append("The model changes the code between its encoder and its decoder, so encode does too.")
    if front.channels:
        model.notes.append("The model takes colour, so each grey image is fed as three equal channels.")
    if any(list(module.parameters()) for module in front.copies.borrowed):
        model.notes.append("Some of its weights could not be copied, so it follows any change that you make to them.")
    if model.clamping:
        model.notes.append(model.clamping)
        warnings.warn(model.clamping, Clamped, stacklevel=3)
    return model.eval()
