"""`check`: what is wrong with a model, each finding with its fix."""

import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from aeviz.analysis import disentanglement
from aeviz.constants import MIN_DIAGNOSED
from aeviz.datasets import Data
from aeviz.errors import AevizError, first_line
from aeviz.wrapping.copies import Network
from aeviz.wrapping.meaning import best_ranges
from aeviz.wrapping.model import Wrapped
from aeviz.wrapping.wrapped import Clamped, probe_images, wrap

FAR_BETTER = 0.8  # of the present pixel error
ROUNDING = 0.02  # of the spread of the values: what another batch size may change in half precision
NO_SAMPLE = {"encoder": "the pair (mu, log_variance) in place of a sampled z", "decoder": "the mean, not a sample"}


def _repeatable(model: Wrapped, x: Tensor) -> Iterator[str]:
    """The pages ask for one image at a time, and expect the same answer each time."""
    z = model.encode(x)
    for role, run, given, result in (("encoder", model.encode, x, z), ("decoder", model.decode, z, model.decode(z))):
        if not torch.allclose(result, run(given), atol=1e-4):
            yield (
                f"The {role} answers differently when it is given the same input twice. Return {NO_SAMPLE[role]}, and "
                "give any F.dropout `training=self.training`."
            )
            continue
        try:
            alone = run(given[:1])
        except Exception as error:  # the user's code may raise anything
            yield (
                f"The {role} fails on a batch of one ({first_line(error)}). Take the batch size "
                "from the input, as in x.view(len(x), -1), and give squeeze() a dimension."
            )
            continue
        if (alone - result[:1]).abs().max() > ROUNDING * result.std() + 1e-6:
            yield (
                f"The {role}'s answer for an image depends on the others in its batch. Give BatchNorm running "
                "statistics, and take no mean or softmax over the first dimension."
            )


def _used(model: Wrapped, z: Tensor, drawn: Tensor) -> Iterator[str]:
    used = int((disentanglement.active(z) if model.variational else z.std(0, False) > 1e-6).sum())
    fix = "Lower β, and sum the loss over pixels." if model.variational else "Look for dead ReLUs, or use LeakyReLU."
    if not used:
        yield f"All {model.latents} latents have collapsed: every image gets the same code. {fix}"
    elif used < model.latents:
        yield f"{model.latents - used} of the {model.latents} latents have collapsed and carry nothing. {fix}"
    if used and drawn.std(0, False).max() < 1e-3:
        yield "The decoder ignores the code: it draws the same image for every input. Check that it is trained."


def _reconstructs(model: Wrapped, x: Tensor, drawn: Tensor) -> Iterator[str]:
    missed, baseline = float((drawn - x).square().mean()), float(x.var(0, False).mean())  # of the mean image
    some = x[:: max(1, len(x) // 64)]
    error, arguments = best_ranges(model, model.encoder, model.decoder, some)
    present = float((model.reconstruct(some) - some).square().mean())
    if arguments and error < min(FAR_BETTER * present, float(some.var(0, False).mean())):
        yield f"Its pixel error falls from {present:.3g} to {error:.3g} on another scale. Pass {arguments}."
    elif drawn.min() > 0.4999 and drawn.max() < 0.74 and x.min() < 0.1:
        yield "The output stays between 0.5 and 0.73, which is what a sigmoid applied twice gives. Remove one."
    elif len(x) >= MIN_DIAGNOSED and missed > 0.95 * baseline:
        yield (
            f"It reconstructs no better than the mean image does (pixel error {missed:.3f} against {baseline:.3f}). "
            "Is it trained, and on these data? Load its weights before you wrap it."
        )


@torch.no_grad()
def check(encoder: Network, decoder: Network, data: Data = "mnist", **options: Any) -> list[str]:
    """What is wrong with a model, in sentences; an empty list if nothing is. It takes the arguments of `wrap`."""
    try:
        with warnings.catch_warnings(action="ignore", category=Clamped):
            model = wrap(encoder, decoder, data, **options)
    except AevizError as error:
        return [str(error)]
    assert model.test_data
    findings = list(_repeatable(model, probe_images(model.test_data)))
    if any("batch of one" in finding for finding in findings):  # then no other batch size can be counted on
        return findings
    x = probe_images(model.test_data, 1000).cpu()
    z = model.encode(x)
    drawn = model.decode(z)
    findings += _reconstructs(model, x, drawn)
    if len(x) >= MIN_DIAGNOSED:
        findings += _used(model, z, drawn)
    return [*findings, model.clamping] if model.clamping else findings
