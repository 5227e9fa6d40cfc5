"""Loss terms. All are summed over pixels or latents and left per image, so that β is the lecture's β."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.distributions import Normal

from aeviz.recipes.schema import Activation

__all__ = ["kl_per_latent"]

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)

# sigmoid(gain · u) is a unit's firing rate, from its input u. For sigmoid that is the activation itself and for tanh
# it is (tanh u + 1) / 2. For the others it is a smooth step at 0, which still has a gradient when the unit is silent.
FIRING_GAIN: dict[Activation, float] = {"sigmoid": 1.0, "tanh": 2.0, "relu": 4.0, "leaky_relu": 4.0, "silu": 4.0}


class _BernoulliNLL(torch.autograd.Function):
    """Σ softplus(l) − l x, with the gradient σ(l) − x: half as many passes over the pixels as PyTorch's loss makes."""

    generate_vmap_rule = True

    @staticmethod
    def forward(logits: Tensor, x: Tensor) -> Tensor:
        return F.softplus(logits).addcmul(logits, x, value=-1).sum(-1)  # (N, P) -> (N,)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None]:
        (logits, x), gradient = ctx.saved_tensors, gradient[:, None]
        return (logits.sigmoid() - x).mul_(gradient), -logits * gradient if ctx.needs_input_grad[1] else None


def bernoulli_nll(logits: Tensor, x: Tensor) -> Tensor:
    """−log p(x | z) for Bernoulli pixels, in nats. Taken from logits, so it stays finite when they saturate."""
    return _BernoulliNLL.apply(logits.flatten(1), x.expand_as(logits).flatten(1))


def gaussian_nll(mean: Tensor, log_sigma: Tensor, x: Tensor) -> Tensor:
    """−log N(x; mean, σ²), in nats. A density can exceed 1, so this can be negative."""
    return (0.5 * ((x - mean) * (-log_sigma).exp()).square() + log_sigma + LOG_ROOT_TWO_PI).flatten(1).sum(-1)


def kl_per_latent(q: Normal) -> Tensor:
    """KL(q(zⱼ | x) ‖ N(0, 1)) = ½ (μ² + σ² − 1) − log σ."""
    mu, sigma = q.loc, q.scale
    return 0.5 * (mu.square() + sigma.square() - 1) - sigma.log()  # (N, D)


def rate(q: Normal) -> Tensor:
    """KL(q(z | x) ‖ N(0, I)): what the code of each image costs, in nats."""
    return kl_per_latent(q).sum(-1)  # (N, D) -> (N,)


def log_prior(z: Tensor) -> Tensor:
    """log N(z; 0, I)."""
    return (-0.5 * z.square() - LOG_ROOT_TWO_PI).sum(-1)  # (..., D) -> (...)


def sparsity_penalty(u: Tensor, rho: float, activation: Activation = "sigmoid") -> Tensor:
    """Σⱼ KL(ρ ‖ ρ̂ⱼ) for one layer, where ρ̂ⱼ is unit j's mean firing rate over the batch.

    `u` (N, units) is the input of the activation. Working in logs keeps the value finite and the gradient alive for
    a unit that is always off or always on.
    """
    logits = FIRING_GAIN[activation] * u.float().flatten(1)
    log_rho_hat = F.logsigmoid(logits).logsumexp(0) - math.log(len(u))
    log_rest = F.logsigmoid(-logits).logsumexp(0) - math.log(len(u))
    kl = rho * (math.log(rho) - log_rho_hat) + (1 - rho) * (math.log1p(-rho) - log_rest)
    return torch.clamp(kl, min=0).sum()
