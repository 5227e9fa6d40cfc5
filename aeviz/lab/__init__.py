"""Homework: a student's own functions, checked by their values and gradients.

result = lab.check("kl", my_kl)
result.passed, result.message
"""

import base64
import contextlib
import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import torch

from aeviz.errors import first_line
from aeviz.lab.judging import judge
from aeviz.lab.running import Failed, Function, Wrong
from aeviz.lab.tasks import TASKS

__all__ = ["TASKS", "Result", "check"]


@contextlib.contextmanager
def _apart_from_her_session() -> Iterator[None]:
    """With gradients on and tensors on the CPU. Her random numbers go on afterwards as if nothing had been drawn."""
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    with torch.random.fork_rng(gpus), torch.inference_mode(False), torch.enable_grad(), torch.device("cpu"):
        yield


@dataclass(frozen=True, repr=False)
class Result:
    """True if the answer passed. In a notebook, a wrong answer also shows the picture that it leads to."""

    task: str
    passed: bool
    message: str
    wrong_answer: Function | None = field(default=None, compare=False)  # if it runs well enough to draw with

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{'Passed' if self.passed else 'Not yet'}, {self.task}: {self.message}"

    @cached_property
    def _picture(self) -> str:
        if self.wrong_answer is None:
            return ""
        from aeviz.lab.pictures import PICTURES, picture
        from aeviz.plots.paper import drawn_as

        try:
            with _apart_from_her_session():
                png = base64.b64encode(drawn_as(picture(TASKS[self.task], self.wrong_answer), "png")).decode()
        except Exception as error:  # her function may raise anything
            return f"<p>There is no picture, since your function fails on real data: {html.escape(str(error))}</p>"
        caption = html.escape(PICTURES[self.task].caption)
        return f'<p>{caption}</p><img src="data:image/png;base64,{png}" alt="{caption}" style="max-width:100%">'

    def _repr_html_(self) -> str:
        colour, verdict = ("#22751a", "✓ Passed") if self.passed else ("#c62433", "✗ Not yet")
        words = f"<b>{verdict}, {html.escape(self.task)}.</b> {html.escape(self.message)}"
        return f'<div style="border-left:4px solid {colour};padding-left:12px"><p>{words}</p>{self._picture}</div>'


def check(task: str, function: Function) -> Result:
    """Whether `function` is a right answer to a task and, if not, which mistake it makes. It never raises."""
    if not isinstance(task, str) or task not in TASKS:
        return Result(str(task), False, f"There is no such task. Choose from {', '.join(TASKS)}.")
    if not callable(function):
        return Result(task, False, f'Pass the function itself, without calling it: lab.check("{task}", {task}).')
    try:
        with _apart_from_her_session():
            judge(TASKS[task], function)
    except Wrong as wrong:
        message = str(wrong)
        return Result(
            task, False, f"{message[0].upper()}{message[1:]}.", None if isinstance(wrong, Failed) else function
        )
    except Exception as error:  # from a result that is no ordinary tensor
        return Result(task, False, f"Your result cannot be compared: {first_line(error)}")
    return Result(task, True, "Your codes are right." if task == "manifold_grid" else "Values and gradients are right.")
