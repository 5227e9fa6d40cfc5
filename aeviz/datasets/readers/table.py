"""Text tables with one image in each row, as Kaggle and the UCI repository publish them."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from aeviz.datasets.base import Dataset
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import Columns, Rows, decide
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.label_files import labels_beside
from aeviz.datasets.readers.pixels import gather, row_shape
from aeviz.datasets.readers.task import Marked, Task, counted, each_image, listed
from aeviz.datasets.readers.text import Line
from aeviz.errors import AevizError

CELLS_PER_BLOCK = 2**20
SAMPLED_ROWS = 150  # at least; fewer than twice as many

Parsed = tuple[np.ndarray, dict[int, list[str]]]  # the pixels of some rows, and the cells of each other column


@dataclass
class Table:
    """One file, and what its last reading found beside the pixels."""

    entry: Entry
    columns: Columns
    labels: list[str | None] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)
    count: int = 0


def _sample(entry: Entry, start: text.Opening) -> Rows:
    """Rows from all over a table, which may be sorted by class."""
    kept, step = list[str](), 1
    body = (line for at, line in text.lines(entry) if at > start.numbers[0] and not text.COMMENT.match(line))
    for i, line in enumerate(body):
        if not i % step:
            kept.append(line)
            if len(kept) == 2 * SAMPLED_ROWS:
                kept, step = kept[::2], 2 * step
    rows = [text.cells(line, start.delimiter) for line in kept]
    return [row for row in rows if len(row) > start.width / 2] or start.rows


def _fault(block: list[Line], columns: Columns) -> AevizError:
    for number, line in block:
        cells = text.cells(line, columns.delimiter)
        if not max(columns.pixels) < len(cells) <= columns.width:
            return AevizError(f"Line {number} has {len(cells)} values where the others have {columns.width}.")
        for column in columns.pixels:
            for cell in _unpacked(cells[column]) if len(columns.pixels) == 1 else [cells[column]]:
                if text.number(cell) is None:
                    return AevizError(f"Line {number}, column {column + 1}: {cell[:20]!r} is not a pixel value.")
    return AevizError(f"Lines {block[0][0]} to {block[-1][0]} cannot be read as rows of equally many numbers.")


def _unpacked(cell: str) -> list[str]:
    return cell.strip("[]").replace(",", " ").split()


def _as_bytes(lines: list[str], delimiter: str, width: int, pixels: list[int]) -> Parsed:
    """The pixels and the other columns, if the pixels are plain whole numbers to 255: NumPy is quickest at those."""
    others: dict[int, list[str]] = {column: [] for column in set(range(width)).difference(pixels)}
    keep: dict[int | str, Callable[[str], int]] = {
        column: lambda cell, kept=kept: kept.append(cell) or 0  # type: ignore[misc]
        for column, kept in others.items()
    }
    values = np.loadtxt(lines, np.uint8, None, delimiter, keep, ndmin=2, quotechar='"')
    if values.shape != (len(lines), width):
        raise ValueError
    return values[:, pixels[0] : pixels[-1] + 1] if _is_run(pixels) else values[:, pixels], others


def _is_run(pixels: list[int]) -> bool:
    return pixels == list(range(pixels[0], pixels[-1] + 1))


def _as_floats(lines: list[str], delimiter: str, width: int, pixels: list[int]) -> Parsed:
    """The same for any numbers, which Arrow parses several times sooner than NumPy."""
    import pyarrow as pa
    from pyarrow import csv

    content, titles = "\n".join(lines), [str(column) for column in range(width)]
    kinds = dict.fromkeys(titles, pa.string()) | {str(column): pa.float32() for column in pixels}
    if '"' in content:  # Arrow sees a quote only right after a delimiter
        content = re.sub(re.escape(delimiter) + ' +"', delimiter + '"', content)

    def parsed(mark: str) -> pa.Table:
        return csv.read_csv(
            pa.py_buffer(content.encode()),
            csv.ReadOptions(column_names=titles, block_size=max(2**20, 8 * max(map(len, lines)))),
            csv.ParseOptions(delimiter=delimiter),
            csv.ConvertOptions(column_types=kinds, null_values=[], decimal_point=mark),
            pa.system_memory_pool(),
        )

    try:
        table = parsed(".")
    except pa.ArrowInvalid:
        table = parsed(",")
    if table.num_rows != len(lines):
        raise ValueError
    values = [batch.to_tensor(row_major=False).to_numpy() for batch in table.select(pixels).to_batches()]
    return np.concatenate(values), {i: table[i].to_pylist() for i in set(range(width)).difference(pixels)}


def _numbers(lines: list[str], delimiter: str, width: int, pixels: list[int]) -> Parsed:
    with contextlib.suppress(ValueError):
        return _as_bytes(lines, delimiter, width, pixels)
    return _as_floats(lines, delimiter, width, pixels)


def _tidy(line: str, columns: Columns) -> str:
    """A line with single spaces, or with as many cells as the table has columns: empty ones at its end come and go."""
    delimiter = columns.delimiter
    if delimiter == " ":
        return " ".join(line.split())
    if not line.endswith(delimiter) and columns.width - 1 in columns.pixels[-1:]:
        return line
    line = line.rstrip(delimiter + " ")
    found = line.count(delimiter) + 1 if '"' not in line else len(text.cells(line, delimiter))
    return line + delimiter * (columns.width - found)


def _parsed(block: list[Line], columns: Columns) -> Parsed:
    try:
        if len(columns.pixels) > 1:
            lines = [_tidy(line, columns) for _, line in block]
            return _numbers(lines, columns.delimiter, columns.width, columns.pixels)
        rows = [(*text.cells(line, columns.delimiter), *[""] * columns.width) for _, line in block]
        images = [_unpacked(row[columns.pixels[0]]) for row in rows]
        values, _ = _numbers([" ".join(each) for each in images], " ", len(images[0]), list(range(len(images[0]))))
        return values, {i: [row[i] for row in rows] for i in range(columns.width)}
    except (ValueError, IndexError):
        raise _fault(block, columns) from None


def _body(table: Table, task: Task, on_position: Callable[[int], object]) -> Iterator[Line]:
    """The lines of pixels. Comments, and the header again where files were joined, are counted and passed by."""
    columns, passed = table.columns, []
    title = next((cell for cell in columns.header[2:] if text.number(cell) is None), None)
    for number, line in text.lines(table.entry, on_position):
        if number >= columns.first_line:
            is_header = title and title in line[:200] and tuple(text.cells(line, columns.delimiter)) == columns.header
            if is_header or (line[0] == "#" and text.COMMENT.match(line)):
                passed.append(number)
            else:
                yield number, line
    if passed:
        task.note(
            f"Left out of {table.entry.path}, as comments or headers: {counted(len(passed), 'line')}, {listed(passed)}."
        )


def _blocks(tables: list[Table], task: Task) -> Iterator[np.ndarray]:
    total, before = sum(table.entry.stored_size() for table in tables), 0
    as_label = functools.lru_cache(maxsize=4096)(text.label)  # which also makes equal labels one string
    for table in tables:
        columns, table.labels, table.splits, table.count = table.columns, [], [], 0
        lines = _body(table, task, lambda position, before=before: task.report(before + position, total))  # type: ignore[misc]
        rows = max(1, CELLS_PER_BLOCK // (columns.width if len(columns.pixels) > 1 else 4096))
        while block := list(itertools.islice(lines, rows)):
            try:
                values, others = _parsed(block, columns)
            except AevizError as error:
                raise AevizError(f"{table.entry.path}: {error}" if len(tables) > 1 else str(error)) from None
            table.count += len(values)
            table.labels += [] if columns.label is None else map(as_label, others[columns.label])
            table.splits += [] if columns.split is None else map(as_label, others[columns.split])
            if names.is_transposed(table.entry.name) and (shape := row_shape(values.shape[1])) and shape[0] == 1:
                task.note(names.TRANSPOSED)
                values = values.reshape(-1, *shape[1:]).swapaxes(1, 2)
            yield values
        before += table.entry.stored_size()


def _chosen(entries: list[Entry]) -> list[Entry]:
    """The tables that make one data set, those to train on first."""
    splits = {entry: names.split_named(*entry.path.split("/")) for entry in entries}
    train, test = ([entry for entry in entries if splits[entry] == kind] for kind in ("train", "test"))
    final = [entry for entry in test if not names.is_validation(entry.path)]
    return (train or entries) + (final or test if train else [])


def _table(entry: Entry, task: Task) -> Table:
    start = text.opening(entry)
    return Table(entry, decide(start, lambda: _sample(entry, start), task))


def _like(first: Table, entry: Entry, task: Task) -> Table:
    """Another table of the data set. If it is as wide as the first and has no names, its label is in the same place."""
    start, columns = text.opening(entry), first.columns
    wanted = columns.label if start.width == columns.width and not columns.header else None
    if columns.header and columns.label is not None and columns.header[columns.label] in start.rows[0]:
        wanted = start.rows[0].index(columns.header[columns.label])
    return _table(entry, Task(task.name, task.options.model_copy(update={"label_column": wanted})))


def read(task: Task, entries: list[Entry], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All images, and the tables that were used."""
    entries = _chosen(entries)
    first = _table(entries[0], task)
    trained = [entry for entry in entries if names.split_named(*entry.path.split("/")) != "test"] or entries
    are_classes = len(trained) > 1 and not all(names.is_shard(entry.name) for entry in trained)
    if are_classes and first.columns.label is not None:
        raise AevizError(f"It has several tables: {listed([each.path for each in trained], 8)}. Give one of them.")
    tables = [first, *(_like(first, entry, task) for entry in entries[1:])]
    if first.columns.label is not None:  # a competition keeps the labels of its test table to itself
        for table in [table for table in tables if table.columns.label is None]:
            task.note(f"{table.entry.path} has no labels, so it cannot serve as the test split.")
            tables.remove(table)
    at, columns = len(task.notes), first.columns
    pixels = gather(lambda: _blocks(tables, task), task)
    paths, counts = [table.entry.path for table in tables], [table.count for table in tables]
    task.notes.insert(at, f"The {len(pixels):,} images are the rows of {listed(paths)}.")
    unused = sorted(set(range(columns.width)) - {*columns.pixels, columns.label, columns.split})
    if unused:
        advice = "; label_column= makes one the label" if columns.label is None else ""
        task.note(f"Left out, as neither pixels nor the label: {listed(map(columns.called, unused))}{advice}.")
    data = Dataset(task.name, pixels, files=FileSources(paths, counts))
    label_files, lines = labels_beside(paths, counts, texts if columns.label is None else [])
    if columns.label is not None:
        labels = [label for table in tables for label in table.labels] if len(tables) > 1 else first.labels
        data = task.labelled(data, labels, columns.called(columns.label))
    elif label_files:
        data = task.labelled(data, lines, listed(each.path for each in label_files))
    else:
        titles = [names.title(table.entry.name) for table in tables]
        data = task.labelled(data, each_image(titles, counts) if are_classes else None, "the names of the files")
    if columns.split is not None and len(tables) == 1:
        task.note(f"The split comes from {columns.called(columns.split)}.")
        tested = torch.tensor([names.split_named(cell) == "test" for cell in first.splits])
    else:
        marks = [names.split_named(*path.split("/")) == "test" for path in paths]
        tested = torch.from_numpy(np.repeat(marks, counts))
    return (data, tested), [*(table.entry for table in tables), *label_files]
