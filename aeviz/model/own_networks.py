"""A user's own encoder and decoder: what they are, found by running them once."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from aeviz.errors import AevizError, first_line
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe

Networks = tuple[nn.Module, nn.Module]  # encoder, decoder

# For an encoder with this many outputs: the bottlenecks that fit, the usual one first.
FITTING = {1: ("plain", "sparse", "topk"), 2: ("gaussian",), 3: ("conditional",)}


def try_network(role: str, network: Callable[[Tensor], Any], given: Tensor) -> Any:
    """Run a user's encoder or decoder, and say which failed if it does."""
    try:
        return network(given)
    except (RuntimeError, ValueError, TypeError, IndexError, AssertionError) as error:
        raise AevizError(f"The {role} fails on input of shape {tuple(given.shape)}: {first_line(error)}") from error


@torch.no_grad()
def inspect(networks: Networks, recipe: Recipe, shape: Shape) -> tuple[Recipe, tuple[int, ...]]:
    """The recipe, changed to say only what is true of these networks, and the shape of the decoder's input.

    The networks are left on the CPU, in float32 and in evaluation mode.
    """
    if not isinstance(networks, tuple | list) or [isinstance(each, nn.Module) for each in networks] != [True, True]:
        raise AevizError("networks is the pair (encoder, decoder), each a torch.nn.Module.")
    encoder, decoder = (network.to("cpu", torch.float32).eval() for network in networks)
    x = torch.full((2, *shape), 0.5)
    output = try_network("encoder", encoder, x)
    heads = list(output) if isinstance(output, tuple | list) else [output]
    readable = len(heads) in FITTING and all(isinstance(h, Tensor) and h.ndim > 1 and len(h) == len(x) for h in heads)
    if not readable or heads[0].shape != heads[:2][-1].shape:
        raise AevizError("The encoder must return z or the pair (mu, log_variance), with one row for each example.")
    fitting = FITTING[len(heads)]
    if recipe.bottleneck not in (*fitting, "plain", "gaussian") or (len(heads) == 3 and not recipe.classes):
        raise AevizError(f"An encoder with {len(heads)} outputs does not fit the {recipe.bottleneck} bottleneck.")
    z = heads[0] if len(heads) < 3 else torch.cat([heads[0].flatten(1), heads[2]], 1)
    drawn = try_network("decoder", decoder, z)
    if not isinstance(drawn, Tensor) or drawn.shape not in (x.shape, x.flatten(1).shape, x.squeeze(1).shape):
        found = f"shape {tuple(drawn.shape)}" if isinstance(drawn, Tensor) else f"a {type(drawn).__name__}"
        raise AevizError(f"The decoder returns {found}. It must return logits of shape {tuple(x.shape)}, or flat.")
    kind = recipe.bottleneck if recipe.bottleneck in fitting else fitting[0]
    latents = heads[0][0].numel()
    try:
        true = recipe.but(
            network="own", wrapping=None, hidden=(), tied=False, components=None, latents=latents, bottleneck=kind
        )
    except AevizError as error:
        raise AevizError(f"This encoder makes a {kind} bottleneck. {error}") from error
    return true, tuple(z.shape[1:])
