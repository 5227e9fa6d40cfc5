"""CSV files that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from aeviz.files import write_file

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
OTHER_DELIMITERS = re.compile(r"[;\t|]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return Decimal(f"{value:.7g}")  # still a number, so it is not quoted
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value) else value


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write rows, the header first. Text that would run as a formula gets an apostrophe.

    Text is quoted if it has any mark at which a spreadsheet, in some country, would start a new cell.
    """
    text = io.StringIO()
    plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        has_marks = any(isinstance(value, str) and OTHER_DELIMITERS.search(value) for value in row)
        (quoting if has_marks else plain).writerow(map(_cell, row))
    write_file(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))
