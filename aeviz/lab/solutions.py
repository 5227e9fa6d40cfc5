"""The right answers. The instructor's notebook holds each function's source, so each stands alone."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def reparameterize(mu: Tensor, log_var: Tensor) -> Tensor:
    return mu + (0.5 * log_var).exp() * torch.randn_like(mu)


def kl(mu: Tensor, log_var: Tensor) -> Tensor:
    return 0.5 * (mu.square() + log_var.exp() - 1 - log_var).sum(1)


def reconstruction(logits: Tensor, x: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, x, reduction="none").flatten(1).sum(1)


def vae_loss(logits: Tensor, x: Tensor, mu: Tensor, log_var: Tensor, beta: float) -> Tensor:
    return (reconstruction(logits, x) + beta * kl(mu, log_var)).mean()


def manifold_grid(n: int) -> Tensor:
    steps = torch.special.ndtri((torch.arange(n) + 0.5) / n)
    return torch.cartesian_prod(steps, steps)


def iwae_bound(log_w: Tensor) -> Tensor:
    return log_w.logsumexp(0) - math.log(len(log_w))


def top_k(h: Tensor, k: int) -> Tensor:
    values, places = h.topk(k, dim=1)
    return torch.zeros_like(h).scatter(1, places, values)


def sparsity_penalty(h: Tensor, rho: float) -> Tensor:
    rho_hat = h.mean(0)
    return (rho * (rho / rho_hat).log() + (1 - rho) * ((1 - rho) / (1 - rho_hat)).log()).sum()
