"""Two estimators of ∇_μ E_q f(z). Both are unbiased; they differ in spread. Each gives one estimate per row of ε."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.distributions import Normal

__all__ = ["reparameterized", "score_function"]

Objective = Callable[[Tensor], Tensor]  # z (S, D) -> f(z) (S,)


def score_function(f: Objective, q: Normal, epsilon: Tensor) -> Tensor:
    """f(z) ∇_μ log q(z), which is f(z) ε / σ (Williams, 1992). It needs only the values of f."""
    return (f(q.loc + q.scale * epsilon)[:, None] * epsilon / q.scale).detach()  # (S, D)


def reparameterized(f: Objective, q: Normal, epsilon: Tensor) -> Tensor:
    """∇_μ f(μ + σ ⊙ ε) (Kingma and Welling, 2013). It uses the slope of f."""
    z = (q.loc + q.scale * epsilon).detach().requires_grad_()
    with torch.enable_grad():
        return torch.autograd.grad(f(z).sum(), z)[0]  # (S, D)
