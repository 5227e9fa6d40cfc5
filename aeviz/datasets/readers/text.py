"""The lines and cells of a text table, as people and spreadsheets save it."""

import collections
import csv
import functools
import io
import itertools
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.entries import Entry
from aeviz.errors import AevizError

DELIMITERS = "\t;|,"
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # a spreadsheet's #N/A or #DIV/0! is a cell
LONGEST_LINE = 2**22
OPENING_LINES = 80

Line = tuple[int, str]  # its number in the file, and its text


def lines(entry: Entry, on_position: Callable[[int], object] | None = None) -> Iterator[Line]:
    """The lines that hold something. `on_position` hears now and then how many stored bytes have been read."""
    with entry.open() as binary:
        encoding = json.detect_encoding(binary.read(4))  # UTF-8, -16 or -32
    with entry.stored() as stored:
        file, unpacked, is_packed = io.TextIOWrapper(entry.unpacking(stored), encoding), 0, bool(entry.packing)
        try:
            for number, text in enumerate(iter(functools.partial(file.readline, LONGEST_LINE), ""), 1):
                if len(text) == LONGEST_LINE:
                    raise AevizError(f"Line {number} is too long: the limit is {LONGEST_LINE:,} characters.")
                if is_packed:
                    limits.require_unpackable(unpacked := unpacked + len(text))
                if on_position and not number % 1024:
                    on_position(stored.tell())
                if (text := text.rstrip(" \n\x1a")).lstrip(DELIMITERS + ' "'):
                    yield number, text
        except UnicodeError:
            raise AevizError(f"{entry.name} is not Unicode text. In a spreadsheet, save it as 'CSV UTF-8'.") from None


def cells(text: str, delimiter: str) -> list[str]:
    """The cells of a line, without the empty ones that spreadsheets leave at its end."""
    if delimiter == " ":
        return (
            text.split() if '"' not in text else next(csv.reader([text.strip()], delimiter=" ", skipinitialspace=True))
        )
    text = text.rstrip(delimiter + " ")
    found = (
        next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)) if '"' in text else text.split(delimiter)
    )
    return list(map(str.strip, found))


def number(cell: str) -> float | None:
    """What a cell is worth, with a point or a comma as its decimal mark."""
    try:
        return float(cell.replace(",", ".")) if "_" not in cell else None
    except ValueError:
        return None


def label(cell: str) -> str:
    """A cell as a class: 7, 7.0 and 7.000e+00 are one."""
    value = number(cell)
    return str(int(value)) if value is not None and value.is_integer() else cell.strip()


@dataclass(frozen=True)
class Opening:
    """The first rows of a table, after any titles and comments."""

    delimiter: str
    numbers: list[int]  # of their lines
    rows: list[list[str]]

    @property
    def width(self) -> int:
        return max(map(len, self.rows))


def opening(entry: Entry) -> Opening:
    """How a table starts. Its delimiter is the first that parts a line from its middle."""
    found = list(itertools.islice((line for line in lines(entry) if not COMMENT.match(line[1])), OPENING_LINES))
    if not found:
        raise AevizError("It is empty.")
    middle = re.sub(r'"[^"]*"', "q", found[len(found) // 2][1])
    marks = [mark for least in (3, 1) for mark in DELIMITERS if middle.count(mark) >= least]
    has_decimal_commas = marks[:1] == [","] and re.fullmatch(r"(\s*-?\d+(,\d+)?(\s+|$)){4,}", middle)
    delimiter = " " if has_decimal_commas or not marks else marks[0]
    rows = [cells(text, delimiter) for _, text in found]
    usual = collections.Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    start = next(i for i, row in enumerate(rows) if sum(map(bool, row)) > usual / 2 or len(row) == usual)
    return Opening(delimiter, [at for at, _ in found[start:]], rows[start:])
