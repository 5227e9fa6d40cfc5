"""Judging `reparameterize`. A right answer may use the generator in any way, so its noise is judged by statistics."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.lab.running import Function, Wrong, require_shape, run
from aeviz.lab.tasks import Task

# Each limit is at least five standard errors, at these numbers of draws.
DRAWS, LATENTS = 2000, 20
MEAN_LIMIT, SPREAD_LIMIT, CORRELATION_LIMIT = 0.13, 0.09, 0.14  # of one latent, or one pair
POOLED_SPREAD_LIMIT, CDF_LIMIT, LARGEST_AT_LEAST = 0.02, 0.014, 3.3  # of all the noise

SPREADS: dict[str, Callable[[Tensor], Tensor]] = {
    "you scale the noise by the variance σ², not by σ": torch.exp,
    "you scale the noise by log_var itself, which is a logarithm": torch.abs,
    "you scale the noise by log σ, which is a logarithm": lambda log_var: log_var.abs() / 2,
    "you halve the variance, where it is its logarithm that is halved": lambda log_var: log_var.exp() / 2,
    "you take the square root of σ, which is a root already": lambda log_var: (log_var / 4).exp(),
    "you scale the noise by σ⁴": lambda log_var: (2 * log_var).exp(),
    "you divide the noise by σ": lambda log_var: (-log_var / 2).exp(),
    "your σ is a softplus of log_var, which is another parameterization": F.softplus,
    "your noise ignores log_var": torch.ones_like,
    "your noise is uniform, not Gaussian": lambda log_var: (log_var / 2).exp() / math.sqrt(12),
}


def drawn(task: Task, function: Function, mu: Tensor, log_var: Tensor, seed: int | None = None) -> Tensor:
    if seed is not None:
        torch.manual_seed(seed)
    z = run(task, function, (mu, log_var)).result.detach()
    require_shape(task, z, mu.shape, None)
    return z


def _require_moments(z: Tensor, mu: Tensor, log_var: Tensor) -> None:
    sigma = (log_var / 2).exp()
    if not ((z.std(0) / sigma - 1).abs() < SPREAD_LIMIT).all():
        fitting = (name for name, of in SPREADS.items() if ((z.std(0) / of(log_var) - 1).abs() < SPREAD_LIMIT).all())
        raise Wrong(next(fitting, "your samples do not spread by σ, where log_var is log σ²"))
    means = {"": mu, "you scale μ by σ as well as the noise": mu * sigma, "your samples ignore μ": 0 * mu}
    fitting = (name for name, mean in means.items() if ((z.mean(0) - mean).abs() < MEAN_LIMIT * sigma).all())
    if mistake := next(fitting, "your samples are not centred on μ"):
        raise Wrong(mistake)


def _require_standard_normal(epsilon: Tensor) -> None:
    if (epsilon.T.corrcoef() - torch.eye(LATENTS)).abs().max() > CORRELATION_LIMIT:
        raise Wrong("the latents of one example share their noise, where each needs its own")
    values = epsilon.flatten().sort().values
    if abs(values.std() - 1) > POOLED_SPREAD_LIMIT:
        raise Wrong(f"your noise has a standard deviation of {values.std():.2f}, not 1")
    if (torch.special.ndtr(values) - torch.linspace(0, 1, len(values))).abs().max() > CDF_LIMIT:
        raise Wrong("your noise is not a standard Gaussian")
    if len(epsilon.round(decimals=3).unique(dim=0)) < DRAWS:
        raise Wrong("some examples share their noise, where each needs its own")
    if values.abs().max() < LARGEST_AT_LEAST:
        raise Wrong("your noise is clipped, so it lacks a Gaussian's tails")


def require_gaussian(task: Task, function: Function) -> None:
    """Refuse an answer whose draws are not fresh, independent, and from 𝒩(μ, σ²)."""
    mu, log_var = torch.linspace(-3, 2, LATENTS), torch.linspace(-3.1, 2.5, LATENTS)
    batch = mu.repeat(DRAWS, 1), log_var.repeat(DRAWS, 1)
    z, again = drawn(task, function, *batch, seed=1), drawn(task, function, *batch)
    if not z.isfinite().all():
        raise Wrong("your samples hold NaN or infinity: log_var is a logarithm, and is often negative")
    if z.std(0).max() < 1e-4:
        is_fixed = torch.equal(z, again)
        raise Wrong("you add no noise" if is_fixed else "all examples share one noise, where each needs its own")
    if torch.equal(z, again):
        raise Wrong("every call draws the same noise: do not seed or store it")
    if not torch.equal(z, drawn(task, function, *batch, seed=1)):
        raise Wrong("your noise is not from torch's global generator, so torch.manual_seed cannot repeat a run")
    _require_moments(z, mu, log_var)
    _require_standard_normal((z - mu) / (log_var / 2).exp())


def with_her_noise(task: Task, function: Function, seed: int) -> Function:
    """The right answer, given the ε that `function` draws after this seed."""

    def solution(mu: Tensor, log_var: Tensor) -> Tensor:
        epsilon = drawn(task, function, torch.zeros_like(mu), torch.zeros_like(mu), seed)
        return mu + (log_var / 2).exp() * epsilon

    return solution
