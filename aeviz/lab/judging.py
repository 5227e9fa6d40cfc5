"""Comparing an answer's values and gradients with the right ones, and naming what differs."""

import contextlib
import math

import torch
from torch import Tensor

from aeviz.lab import noise
from aeviz.lab.running import Failed, Function, Ran, Wrong, require_shape, run
from aeviz.lab.tasks import Case, Task

RELATIVE, ABSOLUTE = 2e-4, 2e-4  # room for float32, and for a small constant inside a logarithm
GRADIENT_RELATIVE = 2e-3
SEED = 0


def _in_order(task: Task, result: Tensor) -> Tensor:
    """A grid's codes, which may come in any order, column by column. Any other result as it is."""
    if task.name != "manifold_grid":
        return result
    columns = result[result[:, 0].argsort()].view(math.isqrt(len(result)), -1, 2)
    return columns.take_along_dim(columns[..., 1:].argsort(1), 1).flatten(0, 1)


def _agree(task: Task, found: Tensor, wanted: Tensor) -> bool:
    found, wanted = (_in_order(task, each.detach().double()) for each in (found, wanted))
    return torch.allclose(found, wanted, RELATIVE, ABSOLUTE, equal_nan=True)


def _known_mistake(task: Task, case: Case, found: Tensor) -> str | None:
    for name, mistake in task.mistakes.items():
        with contextlib.suppress(RuntimeError, ZeroDivisionError):  # a mistake may not even run on this case
            made = mistake(*case.arguments)
            if made.shape == found.shape and not made.isnan().any() and _agree(task, found, made):
                return name
    return None


def _difference(found: Tensor, wanted: Tensor) -> str:
    """What can be said of a mistake that has no name."""
    if not found.isfinite().all():
        return "your result holds NaN or infinity: a logarithm met 0 or less, or an exponential left float32's range"
    ratios, offsets = (found / wanted).flatten(), (found - wanted).flatten()
    if len(ratios) > 1 and torch.allclose(ratios, ratios[0], 1e-3):
        return f"your result is {ratios[0]:.3g} times the right one"
    if len(offsets) > 1 and torch.allclose(offsets, offsets[0], 1e-3):
        return f"your result is too {'large' if offsets[0] > 0 else 'small'} by a constant, {abs(offsets[0]):.3g}"
    worst = offsets.abs().argmax()
    return f"you get {found.flatten()[worst]:.5g} where {wanted.flatten()[worst]:.5g} is right"


def _require_gradients(found: Ran, wanted: Ran) -> None:
    if not found.inputs:
        return
    direction = 0.5 + torch.rand_like(wanted.result)
    right = torch.autograd.grad(wanted.result, list(wanted.inputs.values()), direction)
    hers: tuple[Tensor | None, ...] = (None,) * len(right)
    if found.result.requires_grad:
        try:
            hers = torch.autograd.grad(found.result, list(found.inputs.values()), direction, allow_unused=True)
        except RuntimeError:
            raise Wrong("your values are right, but backward() fails: an in-place step overwrites a tensor") from None
    for name, gradient, expected in zip(found.inputs, hers, right, strict=True):
        gradient = torch.zeros_like(expected) if gradient is None else gradient
        absolute = GRADIENT_RELATIVE * float(expected.abs().mean()) + 1e-5
        if torch.allclose(gradient, expected, GRADIENT_RELATIVE, absolute):
            continue
        if not gradient.any():
            cause = "A draw, detach(), item() or NumPy on the way cuts it"
            raise Wrong(
                f"your values are right, but no gradient reaches `{name}`, so nothing would be learned. {cause}"
            )
        how = "is wrong: a part of the path is cut or rerouted" if gradient.isfinite().all() else "is NaN or infinite"
        raise Wrong(f"your values are right, but the gradient for `{name}` {how}")


def _try(task: Task, function: Function, solution: Function, case: Case) -> None:
    wanted = run(task, solution, case.arguments)
    torch.manual_seed(SEED)
    found = run(task, function, case.arguments)
    require_shape(task, found.result, wanted.result.shape, case.arguments[0])
    if not _agree(task, found.result, wanted.result):
        in_order = (_in_order(task, each.result.detach()) for each in (found, wanted))
        raise Wrong(_known_mistake(task, case, found.result) or _difference(*in_order))
    _require_gradients(found, wanted)


def _first_mistake(task: Task, function: Function, solution: Function, cases: list[Case]) -> tuple[int, Wrong | None]:
    """How far it gets: two points for each case passed, and one for a result of the right shape."""
    for number, case in enumerate(cases):
        try:
            _try(task, function, solution, case)
        except Wrong as wrong:
            if not (case.is_optional and isinstance(wrong, Failed)):
                message = f"{case.when}, {wrong}" if case.when else str(wrong)
                return 2 * number + (0 if isinstance(wrong, Failed) else 1), type(wrong)(message)
    return 2 * len(cases), None


def judge(task: Task, function: Function) -> None:
    """Raise `Wrong` unless the function is a right answer. It uses torch's global generator."""
    torch.manual_seed(SEED)
    layouts, solution = task.cases(), task.solution
    if task.name == "reparameterize":
        noise.require_gaussian(task, function)
        solution = noise.with_her_noise(task, function, SEED)
    _, wrong = max((_first_mistake(task, function, solution, cases) for cases in layouts), key=lambda tried: tried[0])
    if wrong:
        raise wrong
