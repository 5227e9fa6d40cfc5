"""Your own encoder and decoder as an `Autoencoder`, and a check that says in words what is wrong with them."""

import copy
from collections.abc import Callable
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.distributions import Independent, Normal

from aeviz.analysis import disentanglement
from aeviz.datasets import Data, as_dataset
from aeviz.datasets.base import spread_rows
from aeviz.devices import pick_device
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.layers import Shape
from aeviz.recipes.schema import Recipe

Network = Callable[..., Any]
Spread = Literal["log_variance", "sigma"]
Output = Literal["pixels", "logits"]


def _code_parts(output: Any, spread: Spread) -> list[Tensor]:
    """[z], or [μ, log σ²]."""
    output = output.base_dist if isinstance(output, Independent) else output
    if isinstance(output, Normal):
        return [output.loc, 2 * output.scale.log()]
    parts = list(output) if isinstance(output, tuple | list) else [output]
    if len(parts) not in (1, 2) or not all(isinstance(part, Tensor) for part in parts):
        raise AevizError(
            f"The encoder returns a {type(output).__name__} that aeviz cannot read. Return the code z, "
            "the pair (mu, log_variance), or a torch.distributions.Normal."
        )
    return [parts[0], 2 * parts[1].log()] if len(parts) == 2 and spread == "sigma" else parts


class _Encoder(nn.Module):
    def __init__(self, network: Network, flat: bool, spread: Spread) -> None:
        super().__init__()
        self.network, self.flat, self.spread = network, flat, spread

    def parts(self, x: Tensor) -> list[Tensor]:
        return _code_parts(self.network(x.flatten(1) if self.flat else x), self.spread)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([part.flatten(1) for part in self.parts(x)], 1)


class _Decoder(nn.Module):
    def __init__(self, network: Network, code_shape: torch.Size, shape: Shape, output: Output) -> None:
        super().__init__()
        self.network, self.code_shape, self.shape, self.output = network, code_shape, shape, output

    def forward(self, z: Tensor) -> Tensor:
        drawn = self.network(z.reshape(-1, *self.code_shape)).reshape(-1, *self.shape)
        return drawn if self.output == "logits" else drawn.logit(1e-7)


def _fit_encoder(network: Network, x: Tensor, spread: Spread) -> tuple[_Encoder, list[Tensor]]:
    """The encoder, fed images or else flat rows, and what it gives for `x`."""
    faults = []
    for flat in (False, True):
        encoder = _Encoder(network, flat, spread)
        try:
            parts = encoder.parts(x)
        except (RuntimeError, ValueError, TypeError, IndexError) as error:
            faults.append(str(error).strip().partition("\n")[0])
            continue
        shapes = [tuple(part.shape) for part in parts]
        if len(set(shapes)) > 1 or len(shapes[0]) < 2 or shapes[0][0] != len(x):
            raise AevizError(
                f"For {len(x)} images the encoder returns shape {' and '.join(map(str, shapes))}. "
                f"It should return one code per image: ({len(x)}, latents)."
            )
        if not all(part.isfinite().all() for part in parts):
            raise AevizError(
                "The encoder returns NaN or infinity. Training probably diverged: lower the learning rate."
            )
        return encoder, parts
    raise AevizError(
        f"The encoder fails on images of shape {tuple(x.shape)} ({faults[0]}) "
        f"and on rows of shape {tuple(x.flatten(1).shape)} ({faults[1]})."
    )


def _fit_decoder(network: Network, z: Tensor, x: Tensor, output: Output) -> None:
    try:
        drawn = network(z)
    except (RuntimeError, ValueError, TypeError, IndexError) as error:
        raise AevizError(
            f"The encoder gives codes of shape {tuple(z.shape)}, but the decoder fails on them "
            f"({str(error).strip().splitlines()[0]}). If the encoder joins mu and log_variance, return them as a pair."
        ) from error
    if not isinstance(drawn, Tensor):
        raise AevizError(f"The decoder returns a {type(drawn).__name__}. It should return one tensor of images.")
    if drawn.shape not in (x.shape, x.flatten(1).shape, x.squeeze(1).shape):
        raise AevizError(f"The decoder returns shape {tuple(drawn.shape)}, but the images have shape {tuple(x.shape)}.")
    if not drawn.isfinite().all():
        raise AevizError("The decoder returns NaN or infinity. Training probably diverged: lower the learning rate.")
    if output == "pixels" and (drawn.min() < -1e-4 or drawn.max() > 1 + 1e-4):
        raise AevizError(
            f"The decoder's output runs from {float(drawn.min()):.3g} to {float(drawn.max()):.3g}, but pixels lie in "
            '0..1. If these are logits, pass output="logits". Otherwise end it with a sigmoid or a clamp.'
        )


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
) -> Autoencoder:
    """Copies of your networks as an `Autoencoder`, on the GPU if there is one. Yours are left as they are.

    The encoder takes images in [0, 1], as (N, C, H, W) or flat, and returns z, a Normal, or the pair (μ, `spread`).
    The decoder returns `output`, in either shape. Each may be a module or a module's method, such as `vae.encode`.
    """
    if spread not in ("log_variance", "sigma") or output not in ("pixels", "logits"):
        raise AevizError('spread is "log_variance" or "sigma", and output is "pixels" or "logits".')
    test = as_dataset(data, "test")
    encoder, decoder = copy.deepcopy((encoder, decoder))
    owners = [getattr(network, "__self__", network) for network in (encoder, decoder)]
    modules = nn.ModuleList(owner for owner in owners if isinstance(owner, nn.Module))
    if len(modules) < 2:
        raise AevizError("The encoder and the decoder must each be a torch.nn.Module, or a method of one.")
    chosen = pick_device(device)
    modules.to(chosen, torch.float32).eval()
    x = test[spread_rows(len(test), 64)].images.to(chosen)
    front, parts = _fit_encoder(encoder, x, spread)
    _fit_decoder(decoder, parts[0], x, output)
    recipe = Recipe(
        name=name,
        data=test.origin.source if test.origin else "",
        network="custom",
        hidden=(),
        latents=parts[0][0].numel(),
        bottleneck="gaussian" if len(parts) == 2 else "plain",
        likelihood="bernoulli" if len(parts) == 2 else "squared",
    )
    model = Autoencoder(recipe, test.shape, (front, _Decoder(decoder, parts[0].shape[1:], test.shape, output)))
    model.owners = modules  # so that the weights behind a bound method are counted and moved too
    model.test_data = test
    return model.eval()


def check(encoder: Network, decoder: Network, data: Data = "mnist", **options: Any) -> list[str]:
    """What is wrong with a model, in sentences; an empty list if nothing is. It takes the arguments of `wrap`."""
    test = as_dataset(data, "test")
    try:
        model = wrap(encoder, decoder, test, **options)
    except AevizError as error:
        return [str(error)]
    x = test[spread_rows(len(test), 1000)].images
    z = model.encode(x)
    drawn, findings = model.decode(z), []
    used = int((disentanglement.active(z) if model.variational else z.std(0, False) > 1e-6).sum())
    if not used:
        advice = "Lower β, and sum the loss over pixels." if model.variational else "Look for dead ReLUs."
        findings.append(f"All {model.latents} latents have collapsed: every image gets the same code. {advice}")
    elif used < model.latents:
        findings.append(f"{model.latents - used} of the {model.latents} latents have collapsed and carry nothing.")
    if used and drawn.std(0, False).max() < 1e-3:
        findings.append("The decoder ignores the code: it draws the same image for every input.")
    if drawn.min() > 0.49 and drawn.max() < 0.74 and x.min() < 0.1:
        findings.append("The output stays between 0.5 and 0.73, which is what a sigmoid applied twice gives.")
    missed, blind = float((drawn - x).square().mean()), float((x - x.mean(0)).square().mean())
    if missed > 0.95 * blind:
        findings.append(
            f"It reconstructs no better than the mean image does (pixel error {missed:.3f} against {blind:.3f}). "
            "Is it trained, and on pixels in 0..1?"
        )
    if model.variational and model.posterior(x).scale.min() >= 1 and used:
        findings.append('No posterior is narrower than the prior. If the encoder returns σ, pass spread="sigma".')
    return findings
