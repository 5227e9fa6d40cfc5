"""`wrap`: a model as it was written, behind the interface of aeviz's own."""

import contextlib
import math
import os
import warnings
from typing import Literal, cast, get_args

import torch
from torch import Tensor

from aeviz.constants import MAX_LATENTS
from aeviz.datasets import Data, Dataset
from aeviz.datasets.base import spread_rows
from aeviz.devices import pick_device, using
from aeviz.errors import AevizError
from aeviz.model.inputs import Ends, read_for_model
from aeviz.recipes.schema import Level, Output, Recipe, Spread, Wrapping
from aeviz.wrapping import meaning
from aeviz.wrapping.adapters import UNIT, Decoder, Encoder, fitted_copies
from aeviz.wrapping.copies import Network, uncompiled
from aeviz.wrapping.diffusers_models import PIXEL_RANGE, is_from_diffusers, with_conventions
from aeviz.wrapping.model import Wrapped
from aeviz.wrapping.parent import UpToDecoder, find_parent

PROBED_PIXELS = 2**19
OVERSHOOT, STRAY_FRACTION = 0.25, 0.02  # more pixels than this, further out than that, are on another scale
DIVERGED = "returns NaN or infinity. Training probably diverged: lower the learning rate."


class Clamped(UserWarning):
    """A decoder draws a little past its range."""


def probe_images(test: Dataset, most: int = 64) -> Tensor:
    """Some images from all over the data; fewer if they are large."""
    return test[spread_rows(len(test), min(most, max(4, most * PROBED_PIXELS // 64 // math.prod(test.shape))))].images


def _checked_range(name: str, ends: Ends) -> tuple[Level, Level]:
    try:
        black, white = (torch.as_tensor(end, dtype=torch.float64).squeeze() for end in ends)
        if {black.numel(), white.numel()} <= {1, 3} and (white - black).abs().log().isfinite().all():
            return cast(Level, black.tolist()), cast(Level, white.tolist())
    except (TypeError, ValueError, RuntimeError):
        pass
    raise AevizError(f"{name} is the pair of values for black and white, such as (-1, 1), not {ends!r}.")


def _as_the_model_runs(
    encoder: Network, decoder: Network, conventions: Wrapping, x: Tensor, device: str | torch.device
) -> tuple[Encoder, Decoder]:
    """The two networks, with any step that their parent takes between them."""
    front, back = fitted_copies(encoder, decoder, conventions, x, device)
    meaning.refuse_kept_state(front, back, x.to(front.copies.device))
    meaning.learn_spread_from_draw(front, x.to(front.copies.device))
    whole = None
    if conventions.code is None and (parent := find_parent(encoder, decoder)) is not None:
        with contextlib.suppress(Exception):  # it may be scripted, or hold what cannot be copied
            whole = UpToDecoder(parent, encoder, decoder)
    if whole and meaning.has_step_between(whole, front, x):
        return fitted_copies(whole, whole.decoder, conventions.but(through_parent=True), x, device)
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
    if beyond.max() <= 1e-4 or any(map(is_from_diffusers, model.owners.modules())):  # whose pipelines clamp too
        return None
    return f"{runs}, past its range, and is clamped. Clamp it in the decoder."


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
    if scaled := with_conventions(uncompiled(encoder), uncompiled(decoder)):
        (encoder, decoder), pixel_range = scaled, PIXEL_RANGE if pixel_range is None else pixel_range
    taken = _checked_range("pixel_range", UNIT if pixel_range is None else pixel_range)
    drawn = taken if output_range is None else _checked_range("output_range", output_range)
    kind = None if hasattr(data, "columns") else "image"  # flat rows under no names are what such a model takes
    test = read_for_model(data, "test", pixel_range, size=size, label_column=label_column, kind=kind)
    if test.kind.columns:
        raise AevizError(f"wrap takes models of images. For {test.kind.noun}s, pass networks= to aeviz.train.")
    if not len(test):
        raise AevizError("There are no images to try the model on.")
    x = probe_images(test).cpu()
    conventions = Wrapping(spread=spread, output=output, pixel_range=taken, output_range=drawn).but(code=code)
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
        network="own",
        wrapping=front.conventions.model_dump(),
        hidden=(),
        latents=latents,
        bottleneck="plain" if first.spread is None else "gaussian",
        likelihood=likelihood,
        **((origin.options.reading if origin else {}) | ({"size": size} if size else {})),
    )
    model = Wrapped(recipe, test.shape, (front, back))
    model.test_data, model.pixel_range = test, pixel_range
    is_unnamed_pair = first.spread is not None and not first.kind
    _check_codes(model, probe_images(test, 1000).cpu() if is_unnamed_pair else x, is_unnamed_pair)
    model.clamping = _clamping(model, x, is_given=pixel_range is not None or output_range is not None)
    if front.conventions.on_sphere or front.conventions.through_parent:
        model.notes.append("The model changes the code between its encoder and its decoder, so encode does too.")
    if front.channels:
        model.notes.append("The model takes colour, so each grey image is fed as three equal channels.")
    if any(list(module.parameters()) for module in front.copies.borrowed):
        model.notes.append("Some of its weights could not be copied, so it follows any change that you make to them.")
    if model.clamping:
        model.notes.append(model.clamping)
        warnings.warn(model.clamping, Clamped, stacklevel=3)
    return model.eval()
