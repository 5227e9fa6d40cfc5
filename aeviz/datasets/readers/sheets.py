"""A table with titled columns, from a text file, a Parquet file or a data frame. Columns are made on demand."""

import collections
import contextlib
import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from aeviz.datasets.readers import cells, limits, names, text
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.task import Task
from aeviz.datasets.readers.text import Line, Rows
from aeviz.errors import AevizError

CELLS_PER_BLOCK, MIN_BLOCK_ROWS = 2**20, 256
FIGURES = re.compile(r"[-+−(]?[$€£¥₹]?[.,]?\d[-+\d.,'/:%€eE\s)]*|[-+]?inf", re.IGNORECASE)
FIRST_YEAR = 1900
ROW_PLACE = "row {} (counted from 0)".format


@dataclass(frozen=True)
class Sheet:
    """Titles, and a way to get each one's column."""

    titles: list[str]  # each once
    count: int  # of rows
    column: Callable[[str], pd.Series]
    place: Callable[[int], str] = ROW_PLACE  # of a row, for a message
    decimal: str | None = "."  # the table's decimal mark, or None if nothing in it tells
    index: list[str] = field(default_factory=list)  # the titles of what was a data frame's index


def of_frame(frame: pd.DataFrame) -> Sheet:
    """Its index is a column too, unless it just counts the rows."""
    counts_rows = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts_rows else [name or "index" for name in frame.index.names]
    titles, width = names.distinct_titles([*frame.columns, *levels]), frame.shape[1]
    places = {title: i for i, title in enumerate(titles)}

    def column(title: str) -> pd.Series:
        i = places[title]
        return pd.Series((frame.iloc[:, i] if i < width else frame.index.get_level_values(i - width)).array, copy=False)

    worded = frame.iloc[: text.OPENING_ROWS].select_dtypes(exclude="number").to_numpy(object).flat
    decimal = cells.decimal_mark(cell for cell in worded if isinstance(cell, str)) or "."
    return Sheet(titles[width:] + titles[:width], len(frame), column, decimal=decimal, index=titles[width:])


def of_parquet(entry: Entry, stack: contextlib.ExitStack) -> Sheet:
    """It can be read until `stack` closes."""
    stored = pyarrow.parquet.ParquetFile(stack.enter_context(entry.open()))
    about, schema = stored.metadata, stored.schema_arrow
    limits.require_within(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    limits.require_within(numbers=about.num_rows * len(schema))
    titles = [title.replace("__index_level_0__", "index") for title in schema.names]
    fields = dict(zip(names.distinct_titles(titles), schema.names, strict=True))
    index = [title for title in fields if fields[title] in (schema.pandas_metadata or {}).get("index_columns", [])]

    def column(title: str) -> pd.Series:
        return stored.read([fields[title]], use_threads=False).column(0).to_pandas().rename(None)

    return Sheet(list(fields), about.num_rows, column, index=index)


def _records(entry: Entry, delimiter: str, on_position: Callable[[int], object] | None = None) -> Iterator[Line]:
    """The text of each row that holds something. A quoted cell may span lines."""
    lines = text.all_lines(entry, on_position)

    def kept(parts: list[str]) -> Iterator[str]:
        yield parts[0]
        for _, line in lines:
            parts.append(line)
            yield line

    for number, line in lines:
        if '"' in line and line.count('"') % 2 and not text.COMMENT.match(line):
            try:
                next(csv.reader(kept(parts := [line]), delimiter=delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                raise AevizError(f"Line {number} opens a quotation mark that is never closed.") from None
            line = "".join(parts)
        if text.holds_something(line):
            yield number, line.strip(" \n\x1a")


def _is_axis(row: Sequence[str]) -> bool:
    """Whether these cells are evenly spaced numbers, as pandas' titles, years and wavelengths are."""
    numbers = [value for value in map(text.number, row) if value is not None]
    if len(numbers) < 3 or not (len(numbers) > 8 or numbers[0] == 0 or numbers[0] >= FIRST_YEAR):
        return False
    steps = np.diff(numbers)
    return bool(steps[0]) and np.allclose(steps, np.median(steps), rtol=0.2, atol=0)


def _header_place(rows: Rows, width: int, task: Task) -> tuple[int | None, int]:
    """Which of a table's first rows is its header, if any, and which is the first of its body."""
    full = [i for i, row in enumerate(rows) if len(row) >= min(width, max(2, width - 1))]
    top = next((i for i in full if sum(map(bool, rows[i])) > width / 2), full[0])
    below = [row for row in rows[top + 1 :] if len(row) == width] or [rows[top]]
    filled = [[cell for cell in column if cell not in cells.BLANK] for column in zip(*below, strict=True)]
    numeric = [
        i for i, each in enumerate(filled) if sum(map(bool, map(FIGURES.fullmatch, each))) >= max(len(each), 1) / 2
    ]

    def over_numbers(row: list[str]) -> list[str]:
        row = [""] * (width - len(row)) + row
        return [row[i] for i in numeric if row[i].lower() not in cells.NO_NUMBER]

    def is_words(i: int) -> bool:
        return bool(found := over_numbers(rows[i])) and not any(map(FIGURES.fullmatch, found))

    if head := list(itertools.takewhile(is_words, range(top, len(rows)))):  # perhaps with groups above, or units below
        return max(head, key=lambda i: (len(rows[i]), len(set(rows[i]) - {""}))), head[-1] + 1
    first = over_numbers(rows[top])
    is_header = not numeric or not all(map(FIGURES.fullmatch, first))
    is_header |= _is_axis(first) and not _is_axis(over_numbers(below[0]))
    is_header |= bool(task.known and task.known.columns and set(task.known.columns) <= set(rows[top]))
    return (top, top + 1) if is_header else (None, top)


@dataclass(frozen=True)
class Head:
    """What the first lines of a text table show."""

    delimiter: str
    titles: list[str]  # numbers from 0, if it has no header
    rows: Rows  # the first of its body
    header: str  # as it is written
    above: list[int]  # the numbers of the other lines above the body
    start: int  # the number of the body's first line


def _is_remark(record: str, delimiter: str, width: int) -> bool:
    """A comment, or a line of one cell such as a footer. NumPy writes a header as a comment, with all its cells."""
    if record.startswith("#") and text.COMMENT.match(record):
        return len(text.cells([(0, record.lstrip("# "))], delimiter)[0]) != width
    return width > 1 and delimiter not in record and text.number(record) is None


def head_of(entry: Entry, task: Task) -> Head:
    """Find a text table's delimiter, its header and what stands above it."""
    opening, delimiter = text.opening(entry)
    if not opening:
        raise AevizError("It is empty.")
    width = text.usual_width(text.cells(opening, delimiter))
    found = list(itertools.takewhile(lambda line: line[0] <= opening[-1][0], _records(entry, delimiter)))
    lines = [(number, each) for number, each in found if not _is_remark(each, delimiter, width)]
    rows = text.cells(((n, each.lstrip("# ") if text.COMMENT.match(each) else each) for n, each in lines), delimiter)
    place, top = _header_place(rows, width, task)
    if top == len(rows):
        raise AevizError("It has a header but no rows.")
    header = list(map(str, range(width))) if place is None else rows[place]
    header = ["", *header] if len(header) == width - 1 and rows[top][-1] else header  # R names no column for row names
    number, written = (0, "") if place is None else lines[place]
    above = [n for n, each in found if n < lines[top][0] and n != number and not text.COMMENT.match(each)]
    titles = names.distinct_titles(header + [""] * (width - len(header)))
    return Head(delimiter, titles, rows[top:], written, above, lines[top][0])


def _strings(block: list[Line], head: Head) -> list[Any]:
    """The columns of these rows. Arrow splits those that are regular, and the standard library any others."""
    content, width = "\n".join(record for _, record in block), len(head.titles)
    if head.delimiter == " " and '"' not in content:
        content = re.sub(" +", " ", content)
    with contextlib.suppress(pa.ArrowInvalid):
        if '"' not in content or f'{head.delimiter} "' not in content:
            encoded = content.encode()
            table = pyarrow.csv.read_csv(
                pa.py_buffer(encoded),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(encoded) + 2, column_names=head.titles),
                pyarrow.csv.ParseOptions(delimiter=head.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(head.titles, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
            if len(table) == len(block):
                return [column.combine_chunks() for column in table.columns]
    needed = 1 + max(i for i, title in enumerate(head.titles) if not i or not title.startswith("Unnamed: "))
    rows = [text.cells([line], head.delimiter)[0] for line in block]
    for (number, _), row in zip(block, rows, strict=True):
        if len(row) < needed or any(row[width:]):
            raise AevizError(f"Line {number} has {len(row)} values where the table has {width} columns.")
    padded = ((row + [""] * width)[:width] for row in rows)
    return [pa.array(column, pa.string()) for column in zip(*padded, strict=True)]


def _body(entry: Entry, head: Head, task: Task, on_position: Callable[[int], object] | None) -> Iterator[Line]:
    """The rows, without remarks, the header where files were joined, and a last few that are titled as totals."""
    last, left_out = collections.deque[Line](), list[int]()
    for line in _records(entry, head.delimiter, on_position):
        if line[0] < head.start or line[1] == head.header:
            continue
        if _is_remark(line[1], head.delimiter, len(head.titles)):
            left_out.append(line[0])
            continue
        last.append(line)
        if len(last) > text.OPENING_ROWS:
            yield last.popleft()
    ends = collections.Counter(cell for row in text.cells(last, head.delimiter) for cell in row)
    while len(last) > 1:
        first = next(
            (cell for cell in text.cells([last[-1]], head.delimiter)[0] if text.number(cell or "0") is None), ""
        )
        if ends[first] > 1 or not (names.TOTAL.fullmatch(first) or first.lower() in names.STATISTICS):
            break
        left_out.append(last.pop()[0])
    task.leave_out(f"titles, remarks or totals of {entry.path}", [f"line {n}" for n in sorted(head.above + left_out)])
    yield from last


def _ends_in_sums(columns: Iterable[list[np.ndarray]]) -> bool:
    """Whether the last row is the sum of those above it, in two or more columns and in all that it fills."""
    sums = 0
    for parts in (parts for parts in columns if not np.isnan(parts[-1][-1])):
        if not np.isclose(2 * parts[-1][-1], sum(np.nansum(part, dtype=float) for part in parts), 1e-4, 0):
            return False
        sums += sum(map(np.count_nonzero, parts)) > 3
    return sums > 1


def of_text(
    entry: Entry,
    task: Task,
    on_position: Callable[[int], object] | None = None,
    values_among: Callable[[list[str], Task], set[str]] | None = None,
) -> Sheet:
    """Numbers are parsed block by block. A column in which words turn up late is read a second time, as text.

    The columns that `values_among` chooses are held as float32, in half the memory. All others keep every digit.
    """
    if entry.suffix == ".jsonl":
        header, *rows = text.rows(entry)
        return of_frame(pd.DataFrame({title: cells.typed([row[i] for row in rows]) for i, title in enumerate(header)}))
    head = head_of(entry, task)
    decimal = cells.decimal_mark(itertools.chain(*head.rows)) or ("." if head.delimiter == "," else None)

    def blocks() -> Iterator[tuple[list[int], dict[str, Any]]]:
        body, size = _body(entry, head, task, on_position), max(MIN_BLOCK_ROWS, CELLS_PER_BLOCK // len(head.titles))
        while block := list(itertools.islice(body, size)):
            yield [number for number, _ in block], dict(zip(head.titles, _strings(block, head), strict=True))

    numbers, texts = {title: list[np.ndarray]() for title in head.titles}, dict[str, list[Any]]()
    rounded = values_among(head.titles, task) if values_among else set()
    lines, late = list[np.ndarray](), list[str]()
    for block_lines, columns in blocks():
        for title in list(numbers):
            values = cells.plain_numbers(columns[title], decimal, title in rounded)
            if values is None or (not lines and cells.has_leading_zeros(columns[title][:1000])):
                del numbers[title]
                late.append(title) if lines else texts.update({title: []})
            else:
                numbers[title].append(values)
        for title, parts in texts.items():
            parts.append(columns[title])
        lines.append(np.array(block_lines))
        limits.require_within(numbers=sum(map(len, lines)) * len(head.titles))
    for _, columns in blocks() if late else ():
        for title in late:
            texts.setdefault(title, []).append(columns[title])
    line_numbers = np.concatenate(lines)
    count = len(line_numbers) - _ends_in_sums(numbers.values())
    task.leave_out(f"the sums of {entry.path}", [f"line {number}" for number in line_numbers[count:]])

    def column(title: str) -> pd.Series:
        if title in texts:
            return cells.text_series(pa.chunked_array(texts[title])[:count])
        return cells.number_series(np.concatenate(numbers[title])[:count])

    def is_padding(title: str) -> bool:
        is_untitled = title.startswith("Unnamed: ") if head.header else title == head.titles[-1]
        return is_untitled and bool(column(title).isna().all())

    titles = [title for title in head.titles if not is_padding(title)]
    return Sheet(titles, count, column, lambda row: f"line {line_numbers[row]}", decimal)


def stacked(sheets: dict[str, Sheet]) -> Sheet:
    """The rows of several files in turn, under the titles of the first. A column that a file lacks is missing there."""
    first, *others = sheets.values()
    ends = np.cumsum([0, *(sheet.count for sheet in sheets.values())])

    def column(title: str) -> pd.Series:
        parts = [s.column(title) if title in s.titles else pd.Series(np.nan, range(s.count)) for s in sheets.values()]
        return pd.concat(parts, ignore_index=True)

    def place(row: int) -> str:
        path, sheet = list(sheets.items())[i := int(np.searchsorted(ends, row, "right")) - 1]
        return f"{sheet.place(row - ends[i])} of {path}"

    return Sheet(first.titles, int(ends[-1]), column, place, first.decimal, first.index) if others else first
