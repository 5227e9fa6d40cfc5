"""Running a student's function on one case."""

import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from aeviz.errors import first_line
from aeviz.lab.tasks import Task

Function = Callable[..., Any]


class Wrong(Exception):
    """The message names the mistake."""


class Failed(Wrong):
    """It gave no result that could be compared."""


class Ran(NamedTuple):
    result: Tensor
    inputs: dict[str, Tensor]  # those that training differentiates by


def _what_it_raised(error: BaseException, function: Function) -> str:
    if isinstance(error, NotImplementedError):
        return "your function is not written yet"
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file and frame.line]
    raised = f"your function raised {type(error).__name__}: {first_line(error)}".rstrip(".: ")
    if "requires grad" in str(error):
        return f"{raised}. Training needs gradients, so stay with PyTorch's tensors"
    return f"{raised}, in `{lines[-1]}`" if lines else raised


def run(task: Task, function: Function, arguments: tuple[Any, ...]) -> Ran:
    """Its result as a tensor. It is given copies of the arguments, and may not change them."""
    named = dict(zip(task.parameters, arguments, strict=True))
    tensors = {name: value for name, value in named.items() if isinstance(value, Tensor)}
    inputs = {name: value.clone().requires_grad_() for name, value in tensors.items() if name != "x"}
    given = named | {name: value.clone() for name, value in (tensors | inputs).items()}
    try:
        result = function(*given.values())
    except (Exception, SystemExit) as error:
        raise Failed(_what_it_raised(error, function)) from error
    if result is None or result is Ellipsis:
        raise Failed("your function returns nothing: it is not written yet, or lacks its `return`")
    for name, value in tensors.items():
        if not torch.equal(given[name], value):
            raise Wrong(f"your function changes `{name}` in place, and its caller still needs that")
    try:
        is_tensors = isinstance(result, list) and all(isinstance(each, Tensor) for each in result)
        tensor = torch.stack(result) if is_tensors else result
        tensor = tensor if isinstance(tensor, Tensor) else torch.from_numpy(np.array(result, float))
    except (TypeError, ValueError, RuntimeError):
        raise Failed(f"your function returns a {type(result).__name__}. It should return {task.returns}") from None
    return Ran(tensor.to("cpu", torch.float64), inputs)


def require_shape(task: Task, found: Tensor, wanted: torch.Size, first_argument: object) -> None:
    """Refuse another shape, and say which axis it probably has or lacks."""
    if found.shape == wanted:
        return
    given, hint = getattr(first_argument, "shape", ()), ""
    batch = "the batch"
    other = next(name for name in task.axes if name != batch)
    if len(given) == 2 and found.shape == given:
        hint = f"You have not yet reduced over {other}"
    elif len(given) == 2 and found.ndim == 1 and len(found) in given:
        kept = task.axes[given.index(len(found))]
        hint = f"You reduce over {batch} and keep {kept}" if kept != batch else f"You have not yet reduced over {batch}"
    elif found.ndim == 0:
        hint = "You reduce over every axis, the batch too"
    elif found.numel() == wanted.numel():
        hint = "The numbers may be right, but their axes are not"
    shapes = f"your result has shape {tuple(found.shape)}, where {task.returns} has {tuple(wanted)}"
    raise Failed(f"{shapes}. {hint}" if hint else shapes)
