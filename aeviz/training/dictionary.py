"""The parts of the loss `dictionary`: a one-layer k-sparse autoencoder, with work only for the units that fire.

Of a step's five large products, only the encoder's forward one stays dense. The others cost k / latents as much.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Generator, Tensor, nn

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.networks import Centre

WHITENING_RIDGE = 0.3  # of the mean variance: weaker directions are not amplified much further
SILENT_FOR = 300  # a unit is dead once it has missed so many of the firings that an average one has had
REVIVE_EVERY, REVIVE_UNTIL = 16, 0.7  # steps, and a fraction of the run


def parts_of(model: Autoencoder) -> tuple[Tensor, nn.Linear, nn.Linear]:
    """The mean that the encoder subtracts, its one layer, and the decoder's."""
    recipe = model.recipe
    if recipe.k is None or recipe.network != "dense" or recipe.hidden or recipe.tied:
        raise AevizError("The objective dictionary needs the topk bottleneck, no hidden layer and untied weights.")
    (mean,) = (layer.mean for layer in model.encoder.children() if isinstance(layer, Centre))
    encoder, decoder = (layer for layer in model.modules() if isinstance(layer, nn.Linear))
    return mean, encoder, decoder


class _StrongestUnits(torch.autograd.Function):
    """top_k(x Wᵀ + b) as values and indices, each (N, k). Only the rows of W that fired get a gradient."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, k: int) -> tuple[Tensor, Tensor]:
        values, units = F.linear(x, weight, bias).topk(k, sorted=False)
        ctx.save_for_backward(x, units)
        ctx.latents = len(weight)
        return values.float(), units

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[None, Tensor, Tensor, None]:
        x, units = ctx.saved_tensors
        by_unit, order = units.flatten().sort(stable=True)
        starts = torch.searchsorted(by_unit, torch.arange(ctx.latents, device=x.device))
        rows, weights = order // units.shape[1], gradient.flatten()[order]
        of_weight, of_bias = (
            F.embedding_bag(rows, inputs, starts, mode="sum", per_sample_weights=weights)
            for inputs in (x, torch.ones_like(x[:, :1]))
        )
        return None, of_weight, of_bias[:, 0], None


def strongest_units(encoder: nn.Linear, x: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The k largest outputs of the layer for each row, and their indices."""
    return _StrongestUnits.apply(x, encoder.weight, encoder.bias, min(k, encoder.out_features))


def decode_sparsely(decoder: nn.Linear, values: Tensor, units: Tensor) -> Tensor:
    """The layer's output for codes that are 0 but for these `values` at these `units`."""
    return F.embedding_bag(units, decoder.weight.T.contiguous(), mode="sum", per_sample_weights=values) + decoder.bias


@torch.no_grad()
def start_from_examples(model: Autoencoder, sample: Tensor) -> None:
    """Point each unit at one example, whitened so that the units differ. From a random start, most would never fire."""
    mean, encoder, decoder = parts_of(model)
    x, generator = (sample - mean).flatten(1), Generator().manual_seed(model.recipe.seed)
    covariance = (x.T @ x / len(x)).double()  # in float32, eigh can fail to converge on a low rank
    variances, axes = (each.float() for each in torch.linalg.eigh(covariance))
    whitening = axes * (variances.clamp(min=0) + WHITENING_RIDGE * variances.mean() + 1e-12).rsqrt() @ axes.T
    chosen = x[torch.randperm(max(len(x), model.latents), generator=generator)[: model.latents] % len(x)]
    jitter = 0.1 * F.normalize(torch.randn(chosen.shape, generator=generator))  # parts examples that are alike
    directions = F.normalize(F.normalize(chosen @ whitening) + jitter)
    encoder.weight.copy_(directions)
    decoder.weight.copy_(directions.T)
    rebuilt = decode_sparsely(decoder, *strongest_units(encoder, x, model.recipe.k or 1)) - decoder.bias
    gain = ((rebuilt * x).sum() / rebuilt.square().sum()).nan_to_num(1).clamp(min=1e-4)  # by least squares
    encoder.weight.mul_(gain.sqrt())
    decoder.weight.mul_(gain.sqrt())


@torch.no_grad()
def revive(model: Autoencoder, x: Tensor, k: int, is_dead: Tensor) -> Tensor:
    """Give each dead unit one of the rows that are rebuilt worst, to fire for and to draw half of what it lacks.

    It returns which units were revived: at most one for each row. Nothing here waits for the device.
    """
    mean, encoder, decoder = parts_of(model)
    missed = x + mean.flatten() - decode_sparsely(decoder, *strongest_units(encoder, x, k))
    turn = is_dead.cumsum(0) - 1
    is_revived = is_dead & (turn < len(x))
    rows = missed.square().sum(1).argsort(descending=True)[turn.clamp(0, len(x) - 1)]
    aimed = F.normalize(F.normalize(x) + F.normalize(missed)) * encoder.weight.norm(dim=1).mean()
    drawn = 0.5 * missed / (aimed * x).sum(1, keepdim=True).clamp(min=1)
    encoder.weight.copy_(torch.where(is_revived[:, None], aimed[rows], encoder.weight))
    encoder.bias.masked_fill_(is_revived, 0)
    decoder.weight.copy_(torch.where(is_revived, drawn[rows].T, decoder.weight))
    torch.clear_autocast_cache()  # it holds the old weights
    return is_revived
