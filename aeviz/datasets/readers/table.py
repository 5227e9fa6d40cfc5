"""Text tables with one image in each row, as Kaggle and the UCI repository publish them."""

import collections
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from aeviz.datasets.base import Dataset, Split, image_names
from aeviz.datasets.readers import folder, names, pieces, text
from aeviz.datasets.readers.columns import Columns, assign, unpacked
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.pixels import gather
from aeviz.datasets.readers.shapes import FAMOUS_ROWS, Size, row_shape, sized_row_shape
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.datasets.readers.text import Line
from aeviz.errors import AevizError

CELLS_PER_BLOCK = 2**20
SAMPLED_ROWS = 200

Parsed = tuple[np.ndarray, list[dict[int, str]]]  # the pixels of some rows, and each row's other cells


@dataclass
class Table:
    """One file, and what its last reading found beside the pixels."""

    entry: Entry
    delimiter: str
    columns: Columns
    top: list[Line]  # its titles and its header
    rows: list[dict[int, str]] = field(default_factory=list)


def _is_header(row: list[str]) -> bool:
    numbers = [text.number(cell) for cell in row]
    if len(row) > 8 and all(a is not None and b == a + 1 for a, b in itertools.pairwise(numbers[2:-2])):
        return numbers[2] in (0, 1, 2, 3)  # as pandas numbers them; only a perfect ramp of pixels looks the same
    return (numbers.count(None) > len(row) / 2 or row[0].lower() in ("label", "id")) and not any(map(unpacked, row))


def _table(entry: Entry, task: Task, like: Columns | None = None) -> Table:
    """The layout of a table. A further one of the data set has its label where the first, `like`, has it."""
    lines, delimiter = text.opening(entry)
    rows = [text.cells([line], delimiter)[0] for line in lines]
    width = text.usual_width(rows)
    top = next((i for i, row in enumerate(rows) if sum(map(bool, row)) > width / 2), 0)
    task.leave_out(f"titles of {entry.path}", [f"line {number}" for number, _ in lines[:top]])
    header = rows[top] if rows and _is_header(rows[top]) else []
    top += 1 if header else 0
    rows = [row for row in rows[top:] if len(row) == width and row != header and not names.TOTAL.fullmatch(row[0])]
    if not rows:
        raise AevizError("It is empty, or has a header but no rows of pixels.")
    middle = [cell for row in rows for cell in row[width // 4 : width - width // 4] if text.number(cell) is not None]
    task.require_bytes(np.array(list(map(text.number, middle)) if width > 4 else []))  # before any doubt about labels
    header = ["", *header] if len(header) == width - 1 and rows[0][-1] else header  # R names no column for row names
    header = (header + [""] * width)[:width]
    if like and len(like.labels) == 1:
        title = like.header[like.labels[0]]
        position = like.labels[0] if header == like.header else None
        task = task.but(label_column=title if title and title in header else position)

    def sample() -> text.Rows:
        step = sum(1 for _ in text.lines(entry)) // SAMPLED_ROWS | 1  # odd, since classes may take turns
        spread = text.cells(itertools.islice(text.lines(entry), top, None, step), delimiter)
        return [row for row in spread if len(row) == width]

    return Table(entry, delimiter, assign(header, rows, task, sample), lines[:top])


def _evened(line: str, delimiter: str, width: int) -> str:
    """Arrow wants single spaces between cells, and the empty last cells that spreadsheets add or drop."""
    line = " ".join(line.split()) if delimiter == " " else line
    filled = line.rstrip(delimiter)
    return line if '"' in line else filled + delimiter * (width - 1 - filled.count(delimiter))


def _with_arrow(lines: list[str], delimiter: str, width: int, pixels: list[int]) -> Parsed:
    import pyarrow as pa
    from pyarrow import csv

    content = "\n".join(_evened(line, delimiter, width) for line in lines)
    has_commas = re.search(r'"-?\d+,\d+"', content) if delimiter == "," else "," in content and "." not in content
    titles = [str(column) for column in range(width)]
    kinds = dict.fromkeys(titles, pa.string()) | {titles[column]: pa.float32() for column in pixels}
    table = csv.read_csv(
        pa.py_buffer(content.encode()),
        csv.ReadOptions(column_names=titles, block_size=max(2**20, 8 * max(map(len, lines)))),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(column_types=kinds, null_values=[], decimal_point="," if has_commas else "."),
        pa.system_memory_pool(),
    )
    values = np.concatenate([each.to_tensor(row_major=False).to_numpy() for each in table.select(pixels).to_batches()])
    if len(values) != len(lines) or not np.isfinite(values).all():
        raise ValueError
    others = {i: table[i].to_pylist() for i in set(range(width)).difference(pixels)}
    return values, [{i: cells[row].strip(' "') for i, cells in others.items()} for row in range(len(lines))]


def _parsed(block: list[Line], table: Table) -> Parsed:
    pixels, width = table.columns.images, len(table.columns.header)
    try:
        if len(pixels) > 1:
            return _with_arrow([line for _, line in block], table.delimiter, width, pixels)
        rows = [dict(zip(range(width), text.cells([line], table.delimiter)[0], strict=True)) for line in block]
        images = [unpacked(row.pop(pixels[0])) for row in rows]
        return _with_arrow(list(map(" ".join, images)), " ", len(images[0]), list(range(len(images[0]))))[0], rows
    except (ValueError, IndexError):
        for (number, _), row in zip(block, text.cells(block, table.delimiter), strict=False):
            if len(row) != width:
                raise AevizError(f"Line {number} has {len(row)} values where the others have {width}.") from None
            for column, cell in ((i, cell) for i in pixels for cell in unpacked(row[i]) or [row[i]]):
                if text.number(cell) is None:
                    raise AevizError(f"Line {number}, column {column + 1}: {cell[:20]!r} is no pixel value.") from None
    raise AevizError(f"Lines {block[0][0]} to {block[-1][0]} are not rows of equally many numbers.")


def _blocks(table: Table, task: Task, done: int, size: int) -> Iterator[np.ndarray]:
    """The pixels, without the header where files were joined, and without totals: by name, or as the sum above."""
    columns, left_out, total, table.rows = table.columns, list[int](), 0.0, []
    body = itertools.islice(text.lines(table.entry, lambda at: task.report(done + at, size)), len(table.top), None)
    lines = (line for line in body if not table.top or line[1] != table.top[-1][1])
    block_rows = max(1, CELLS_PER_BLOCK // (len(columns.header) if len(columns.images) > 1 else 4096))
    while block := list(itertools.islice(lines, block_rows)):
        try:
            values, rows = _parsed(block, table)
        except AevizError as error:
            raise AevizError(f"{table.entry.path}: {error}") from None
        last = [
            cell for row in rows[-len(names.STATISTICS) :] for cell in row.values() if cell.lower() in names.STATISTICS
        ]
        cells = collections.Counter(cell for row in rows for cell in row.values())
        summaries = {cell for cell in cells if names.TOTAL.fullmatch(cell) or (cell in last and cells[cell] == 1)}
        kept = [i for i, row in enumerate(rows) if summaries.isdisjoint(row.values())]
        total = total + values[kept].sum(0, dtype=float)
        is_sum = kept and np.any(total) and np.allclose(2 * values[kept[-1]], total, rtol=1e-3)
        if is_sum and len(table.rows) + len(kept) > 2:
            kept.pop()
        left_out += sorted({number for number, _ in block} - {block[i][0] for i in kept})
        table.rows += (rows[i] for i in kept)
        if names.is_transposed(table.entry.name) and (shape := row_shape(values.shape[1])) and shape[0] == 1:
            task.note(names.TRANSPOSED)
            values = values.reshape(-1, *shape[1:]).swapaxes(1, 2)
        yield values[kept]
    task.leave_out(f"totals of {table.entry.path}", [f"line {number}" for number in left_out])


def _are_one_each(entries: list[Entry], size: Size) -> bool:
    """Whether they are numbered matrices of one shape, rather than pieces of a table or a table for each class."""
    files, words = [entry.name for entry in entries], {*names.PIECE_WORDS, *names.SPLIT_WORDS}
    if len(files) < 2 or not all(names.is_numbered(name) and not names.has_word(name, words) for name in files):
        return False
    row, lengths = next(iter(text.rows(entries[0], 1)), [""]), {sum(1 for _ in text.lines(each)) for each in entries}
    are_rows = any(width in FAMOUS_ROWS or sized_row_shape(width, size) for width in (len(row), len(row) - 1))
    return len(lengths) == 1 and not are_rows and not _is_header(row)


def _matrix(entry: Entry) -> np.ndarray:
    return np.array([[text.number(cell) for cell in row] for row in text.rows(entry)], float)


def read(task: Task, entries: list[Entry], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All images, and the files that were used. `texts` may hold the labels."""
    if _are_one_each(entries, task.options.size):
        return folder.read_arrays(task, entries, [each for each in texts if each not in entries], _matrix)
    train, test = pieces.by_split(entries)
    test = [entry for entry in test if not names.has_word(entry.path, names.VALIDATION_WORDS)] or test
    first = _table(train[0], task)
    if (columns := first.columns).labels and len(train) > 1 and not all(names.is_shard(each.name) for each in train):
        raise AevizError(f"It has several tables: {listed([each.path for each in train], 8)}. Give one of them.")
    tables = [first, *(_table(entry, task, columns) for entry in train[1:] + test)]
    if columns.labels:  # a competition keeps the labels of its test table to itself
        task.leave_out("it has no labels", [table.entry.path for table in tables if not table.columns.labels])
        tables = [table for table in tables if table.columns.labels]
    task.note(f"The images are the rows of {listed(table.entry.path for table in tables)}.")
    ends = [0, *itertools.accumulate(table.entry.stored_size() for table in tables)]
    pixels = gather(lambda: (x for i, each in enumerate(tables) for x in _blocks(each, task, ends[i], ends[-1])), task)
    columns.explain(task)
    counts, splits = {table.entry.path: len(table.rows) for table in tables}, list[Split | None]()
    for table in tables:
        cells = ["" if table.columns.split is None else row[table.columns.split] for row in table.rows]
        splits += table.columns.splits_of(cells, "test" if table.entry in test else "train", task)
    data = Dataset(task.name, pixels, files=image_names(counts.items()))
    data = data.with_metadata(*(table.columns.metadata(table.rows) for table in tables))
    labels = [table.columns.label_of(row) for table in tables for row in table.rows]
    data = task.labelled(data, labels, columns.called(*columns.labels), columns.is_label_named)
    data, label_files = pieces.labelled(data, task, counts, texts) if data.labels is None else (data, [])
    return task.marked(data, splits), [*(table.entry for table in tables), *label_files]
