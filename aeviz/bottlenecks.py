"""What turns the encoder's output into a code."""

import torch
from torch import Generator, Tensor
from torch.distributions import Normal

LOG_VARIANCE_RANGE = (-20.0, 10.0)  # far outside anything trained, and exp() of it is finite


def top_k(h: Tensor, k: int) -> Tensor:
    """Keep the k largest units of each code and zero the rest (Makhzani and Frey, 2013)."""
    kept = h.topk(min(k, h.shape[-1]), sorted=False)
    return torch.zeros_like(h).scatter(-1, kept.indices, kept.values)


def diagonal_gaussian(h: Tensor) -> Normal:
    """q(z | x) from (N, 2D) outputs: D means, then D log variances."""
    mu, log_variance = h.chunk(2, dim=-1)
    # Argument validation would wait for the GPU at every step.
    return Normal(mu, (0.5 * log_variance.clamp(*LOG_VARIANCE_RANGE)).exp(), validate_args=False)


def reparameterize(q: Normal, generator: Generator) -> Tensor:
    """z = μ + σ ⊙ ε with ε ~ N(0, I): a sample that gradients can pass through (Kingma and Welling, 2013)."""
    return q.loc + q.scale * torch.randn(q.loc.shape, generator=generator, device=q.loc.device)
