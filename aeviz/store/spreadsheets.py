"""CSV files that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from aeviz.files import write_file

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.7g}"
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value) else value


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write rows, the header first. Text that would run as a formula gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    write_file(path, text.getvalue().encode("utf-8-sig"))
