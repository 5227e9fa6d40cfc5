"""The lab as notebooks, both from starter.md: the student's, and the instructor's in Otter Assign's format."""

import inspect
import json
import re
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.lab.tasks import TASKS, Task

Cell = dict[str, Any]

STARTER, INSTRUCTOR = Path("lab.ipynb"), Path("instructor", "lab.ipynb")
FENCE = re.compile(r"^```(.+?)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
OTTER_SETTINGS = """# ASSIGNMENT CONFIG
name: aeviz-lab
generate: true
export_cell: false
tests:
  ok_format: false"""
OTTER_TEST = """def test_{name}({name}):
    from aeviz import lab

    result = lab.check("{name}", {name})
    assert result.passed, result.message


test_{name}({name})  # IGNORE"""


def _cell(kind: str, source: str, *tags: str) -> Cell:
    cell: Cell = {"cell_type": kind, "metadata": {"tags": list(tags)} if tags else {}, "source": source.strip()}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _parts_of(task: Task) -> tuple[str, str, str]:
    """The solution's first line, its body, and the call that checks it."""
    signature, _, body = inspect.getsource(task.solution).partition("\n")
    return signature, body, f'lab.check("{task.name}", {task.name})'


def _for_student(task: Task) -> list[Cell]:
    signature, _, check = _parts_of(task)
    return [_cell("code", f"{signature}\n    ...  # your code\n\n\n{check}")]


def _for_instructor(task: Task) -> list[Cell]:
    """The check's own cell is not run in grading, where its pictures would only take time."""
    signature, body, check = _parts_of(task)
    return [
        _cell("raw", f"# BEGIN QUESTION\nname: {task.name}\npoints: 1"),
        _cell("raw", "# BEGIN SOLUTION"),
        _cell("code", f"{signature}\n    # BEGIN SOLUTION\n{body}    # END SOLUTION"),
        _cell("raw", "# END SOLUTION"),
        _cell("raw", "# BEGIN TESTS"),
        _cell("code", OTTER_TEST.format(name=task.name)),
        _cell("raw", "# END TESTS"),
        _cell("raw", "# END QUESTION"),
        _cell("code", check, "otter_ignore"),
    ]


def _notebook(cells: list[Cell], cells_of: Callable[[Task], list[Cell]]) -> bytes:
    text, *rest = FENCE.split(resources.files("aeviz.lab").joinpath("starter.md").read_text("utf-8"))
    cells = [*cells, _cell("markdown", text)]
    for kind, source, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        tags = ["otter_ignore"] if kind.endswith("ungraded") else []
        cells += cells_of(TASKS[source.strip()]) if kind == "task" else [_cell("code", source, *tags)]
        cells += [_cell("markdown", after)] if after.strip() else []
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    notebook = {"cells": numbered, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def write_notebooks(folder: Path) -> tuple[Path, Path]:
    """Write the student's notebook and the instructor's, and return their paths. Neither is ever written over."""
    paths = folder / STARTER, folder / INSTRUCTOR
    for path in paths:
        if path.exists():
            raise AevizError(f"{path} exists, and may hold someone's work. Choose another folder.")
    write_file(paths[0], _notebook([], _for_student))
    write_file(paths[1], _notebook([_cell("raw", OTTER_SETTINGS)], _for_instructor))
    return paths
