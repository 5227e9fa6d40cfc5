"""The lines and cells of a text table. The standard library finds its encoding and splits its rows."""

import collections
import csv
import functools
import io
import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.entries import Entry
from aeviz.errors import AevizError

DELIMITERS = "\t;,| "  # where a line has several, the first of these parts its cells
COMMENT = re.compile(r"#+( +[^\d ]|$|\w+[ :])")  # but `# 0 0 7` is a picture of that sign
MISSING = {"", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "<NA>", "NULL", "null"}
LONGEST_LINE = 2**22
OPENING_ROWS = 50

Line = tuple[int, str]  # its number in the file, and its text
Rows = list[list[str]]

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))  # a cell may hold a whole image


def all_lines(entry: Entry, on_position: Callable[[int], object] | None = None) -> Iterator[Line]:
    """Every line, with its end. `on_position` hears how many stored bytes have been read."""
    with entry.open() as binary:
        encoding = json.detect_encoding(binary.read(4))  # UTF-8, -16 or -32
    with entry.opener(entry.handle) as stored:
        file, unpacked, is_packed = io.TextIOWrapper(entry.unpacking(stored), encoding), 0, bool(entry.packing)
        try:
            for number, text in enumerate(iter(functools.partial(file.readline, LONGEST_LINE), ""), 1):
                if len(text) == LONGEST_LINE:
                    raise AevizError(f"Line {number} is too long: the limit is {LONGEST_LINE:,} characters.")
                if is_packed:
                    limits.require_within(unpacked := unpacked + len(text))
                if on_position and not number % 1024:
                    on_position(stored.tell())
                yield number, text
        except UnicodeError:
            raise AevizError(f"{entry.name} is not Unicode text. In a spreadsheet, save it as 'CSV UTF-8'.") from None


def holds_something(line: str) -> bool:
    """Whether it has more than empty cells."""
    return bool(line.lstrip(DELIMITERS + '"\n\x1a'))


def lines(entry: Entry, on_position: Callable[[int], object] | None = None) -> Iterator[Line]:
    """The lines that hold something but a comment."""
    for number, text in all_lines(entry, on_position):
        if holds_something(text) and not COMMENT.match(text):
            yield number, text.strip(" \n\x1a")


def cells(found: Iterable[Line], delimiter: str) -> Rows:
    """The rows of these lines. A quoted cell may span several."""
    reader = csv.reader((text for _, text in found), delimiter=delimiter, skipinitialspace=True)
    return [list(map(str.strip, row)) for row in reader]


def usual_width(rows: Rows) -> int:
    """The commonest number of cells in a row, or of several the lowest row's."""
    return collections.Counter(map(len, reversed(rows))).most_common(1)[0][0] if rows else 0


def opening(entry: Entry) -> tuple[list[Line], str]:
    """The first lines of a table, and its delimiter: that which parts most of them into equally many cells."""
    found = list(itertools.islice(lines(entry), OPENING_ROWS))

    def regularity(delimiter: str) -> float:
        split = cells(found, delimiter) if any(delimiter in text for _, text in found) else []
        split = split[:-1] if len(found) == OPENING_ROWS else split  # the last may end inside a quoted cell
        width = usual_width(split)
        return sum(len(row) == width for row in split) / len(split) if width > 1 else 0

    counts = {mark: regularity(mark) for mark in DELIMITERS.strip(" ")}
    return found, max(counts, key=counts.__getitem__) if any(counts.values()) else " " if regularity(" ") else ","


def rows(entry: Entry, most: int | None = None) -> Rows:
    """The rows of a table, or about the first `most`. JSON Lines get a header of their keys."""
    found = itertools.islice(lines(entry), most)
    if entry.suffix != ".jsonl":
        return cells(found, opening(entry)[1])
    records = []
    for line, text in found:
        try:
            records.append({key: str(value).strip() for key, value in json.loads(text).items() if value is not None})
        except (ValueError, AttributeError):
            raise AevizError(f"Line {line} of {entry.name} is not a JSON object.") from None
    keys = list({key: None for record in records for key in record})
    return [keys, *([record.get(key, "") for key in keys] for record in records)]


def number(cell: str) -> float | None:
    """The finite number in a cell, with a point or a comma as its decimal mark."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None


@functools.lru_cache(maxsize=4096)  # which also makes equal labels one string
def label(cell: str) -> str | None:
    """A cell as a class: 7, 7.0 and 7.000e+00 are one."""
    if (value := number(cell)) is None or (cell.isdecimal() and cell.isascii()):  # 007 stays, as a folder would
        return None if cell in MISSING else cell
    return str(int(value) if value.is_integer() else value)
