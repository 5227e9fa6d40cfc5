"""What each task asks, and the inputs on which an answer is tried."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from aeviz.lab import mistakes, solutions
from aeviz.lab.mistakes import Mistakes

MNIST, OTHER_SIZE = (1, 28, 28), (3, 5, 4)


@dataclass(frozen=True)
class Case:
    arguments: tuple[Any, ...]
    when: str = ""  # what is special about it
    is_optional: bool = False  # an answer may raise on it, but may not give a wrong result


@dataclass(frozen=True)
class Task:
    solution: Callable[..., Tensor]
    returns: str
    # Lists of cases. An answer must pass one list, so that it may take images flat or not. Its first case is ordinary.
    cases: Callable[[], list[list[Case]]]
    mistakes: Mistakes = field(default_factory=dict)
    axes: tuple[str, ...] = ("the batch", "the latents")  # of the first argument

    @property
    def name(self) -> str:
        return self.solution.__name__

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)


def _code(count: int, latents: int, reach: float = 1.0) -> tuple[Tensor, Tensor]:
    """μ and log σ²."""
    return reach * torch.randn(count, latents), torch.empty(count, latents).uniform_(-2 * reach, reach)


def _codes() -> list[list[Case]]:
    cases = [Case(_code(5, 3)), Case(_code(4, 4), "with as many examples as latents")]
    cases += [Case(_code(1, 6), "with one example"), Case(_code(7, 1), "with one latent")]
    cases += [Case(_code(70, 20, 4.0), "with large means, and variances far from 1")]
    return [[*cases, Case(_code(3, 2, 0.0), "when q is the prior")]]


def _images(count: int, shape: tuple[int, ...], is_flat: bool, sure: float = 0) -> tuple[Tensor, Tensor]:
    """Logits, and binary pixels. With `sure`, the logits are so large and right, as a trained decoder's are."""
    x = (torch.rand(count, *shape) < 0.3).float()
    logits = torch.empty_like(x).uniform_(-4, 4)
    logits = torch.where(torch.rand_like(x) < 0.5, sure * (2 * x - 1), logits) if sure else logits
    return (logits.flatten(1), x.flatten(1)) if is_flat else (logits, x)


def _pixel_cases(is_flat: bool) -> list[Case]:
    return [
        Case(_images(5, MNIST, is_flat)),
        Case(_images(28, MNIST, is_flat), "with a batch of 28"),
        Case(_images(1, MNIST, is_flat), "with one example"),
        Case(_images(3, OTHER_SIZE, is_flat), "with images of another size", is_optional=True),
        Case(_images(3, MNIST, is_flat, 40), "with logits of ±40, as a trained decoder gives"),
    ]


def _loss_cases(is_flat: bool) -> list[Case]:
    """The KL is made about as large as the other term, so that neither hides a mistake in the other."""
    return [
        Case((*case.arguments, *_code(len(case.arguments[0]), latents, 2.5), beta), case.when, case.is_optional)
        for case, latents, beta in zip(_pixel_cases(is_flat), (20, 28, 3, 5, 2), (7.0, 0.5, 1.0, 2.0, 0.0), strict=True)
    ]


def _weights() -> list[list[Case]]:
    def near(level: float | Tensor, k: int, count: int) -> tuple[Tensor]:
        return (level + 2 * torch.randn(k, count),)

    cases = [Case(near(-5, 6, 4)), Case(near(-5, 5, 5), "with as many samples as examples")]
    cases += [Case(near(-5, 1, 3), "with one sample"), Case(near(-5, 50, 1), "with one example")]
    levels = torch.tensor([-130.0, -400.0, 150.0])
    return [[*cases, Case(near(levels, 8, 3), "with log weights in the hundreds, as real images have")]]


def _units() -> list[list[Case]]:
    cases = [Case((torch.randn(9, 7) - 0.3, 3)), Case((torch.randn(5, 5), 2), "with as many examples as units")]
    cases += [Case((-0.1 - torch.rand(4, 8), 3), "when all units are negative")]
    cases += [Case((1000 * torch.randn(1, 300), 25), "with one example"), Case((torch.randn(6, 4), 1), "with k = 1")]
    return [[*cases, Case((torch.randn(3, 4), 4), "when k is all units", is_optional=True)]]


def _rates() -> list[list[Case]]:
    def firing(count: int, units: int) -> Tensor:
        return (0.1 + 0.85 * torch.rand(count, units)) * torch.linspace(0.08, 1, units)

    cases = [Case((firing(6, 9), 0.05)), Case((firing(5, 5), 0.3), "with as many examples as units")]
    binary = torch.cat([torch.zeros(1, 4), torch.ones(1, 4), torch.rand(6, 4).round()])
    cases += [Case((firing(1, 4), 0.1), "with one example"), Case((binary, 0.02), "with activations of 0 and 1")]
    return [[*cases, Case((torch.full((4, 3), 0.2), 0.2), "when every unit fires at the rate ρ")]]


def _grid_sizes() -> list[list[Case]]:
    return [[Case((4,)), *(Case((n,), f"with n = {n}") for n in (2, 7, 10, 40)), Case((1,), "with n = 1", True)]]


_ALL = [
    Task(solutions.reparameterize, "z, shaped as mu", _codes),
    Task(solutions.kl, "one number for each example", _codes, mistakes.KL),
    Task(
        solutions.reconstruction,
        "one number for each image",
        lambda: [_pixel_cases(is_flat=True), _pixel_cases(is_flat=False)],
        mistakes.RECONSTRUCTION,
        ("the batch", "the pixels"),
    ),
    Task(
        solutions.vae_loss,
        "a single number",
        lambda: [_loss_cases(is_flat=True), _loss_cases(is_flat=False)],
        mistakes.VAE_LOSS,
        ("the batch", "the pixels"),
    ),
    Task(solutions.manifold_grid, "a row of two for each of the n² codes", _grid_sizes, mistakes.MANIFOLD_GRID),
    Task(
        solutions.iwae_bound, "one number for each example", _weights, mistakes.IWAE_BOUND, ("the samples", "the batch")
    ),
    Task(solutions.top_k, "h, in its own shape", _units, mistakes.TOP_K, ("the batch", "the units")),
    Task(solutions.sparsity_penalty, "a single number", _rates, mistakes.SPARSITY_PENALTY, ("the batch", "the units")),
]
TASKS = {task.name: task for task in _ALL}
