"""Scores and quadrature run on the CPU: they need float64, which MPS lacks, or NumPy, and their input is small."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import torch
from torch import Generator, Tensor
from torch.distributions import Normal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _moved(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_moved(each) for each in value]
    if isinstance(value, Normal):
        return Normal(value.loc.cpu(), value.scale.cpu(), validate_args=False)
    if isinstance(value, Generator) and value.device.type != "cpu":
        return Generator().manual_seed(int(torch.randint(2**62, (), generator=value, device=value.device)))
    return value.cpu() if isinstance(value, Tensor) else value


def on_cpu(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a function take tensors, posteriors and generators of any device. A tensor returns to the first one's."""

    @functools.wraps(function)
    def moved(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        result = function(*map(_moved, arguments), **{name: _moved(value) for name, value in options.items()})
        given = next((value for value in (*arguments, *options.values()) if isinstance(value, Tensor)), None)
        return cast(Result, result.to(given.device)) if isinstance(result, Tensor) and given is not None else result

    return moved


def standard_normal(shape: tuple[int, ...], generator: Generator) -> Tensor:
    """Draws from N(0, I), on the generator's device."""
    return torch.randn(shape, generator=generator, device=generator.device)
