"""Kaggle-style CSV: one square grey image per row, with or without a header and a label column."""

import csv
import io
import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from aeviz.datasets.base import Dataset, class_labels
from aeviz.datasets.readers.entries import Entry, split_named
from aeviz.datasets.readers.pixels import PixelCollector
from aeviz.errors import AevizError

DELIMITERS = "\t;|,"
LABEL_NAMES = {"label", "labels", "class", "target", "digit", "y", "category"}
ID_NAMES = {"", "id", "index", "imageid", "unnamed: 0"}
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # a spreadsheet's #N/A or #DIV/0! is a cell
PIXEL_NAME = re.compile(r"pixel[ _.]?(\d+)|(\d+)x(\d+)")
LONGEST_LINE = 2**22
ROWS_PER_BLOCK = 2000

Line = tuple[int, str]  # its number in the file, and its text


@dataclass(frozen=True)
class Layout:
    """Which columns hold what."""

    delimiter: str
    width: int
    pixels: list[int]
    label: int | None


def _cells(text: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _is_square(count: int) -> bool:
    return count >= 4 and math.isqrt(count) ** 2 == count


def _lines(file: io.TextIOWrapper) -> Iterator[Line]:
    """The lines that hold something, without the empty cells that spreadsheets leave at their end."""
    for number, text in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
        if len(text) == LONGEST_LINE:
            raise AevizError(f"Line {number} is too long: the limit is {LONGEST_LINE:,} characters.")
        text = text.rstrip(DELIMITERS + " \r\n")
        if text.strip(DELIMITERS + ' "') and not COMMENT.match(text):
            yield number, text


def _label_column(rows: list[list[str]], first: int, last: int) -> int:
    """Of an unnamed first and last column, the label: the one with words, else the one that looks like classes."""
    columns = {end: [_number(row[end]) for row in rows if len(row) > last] for end in (first, last)}
    for end, values in columns.items():
        if None in values:
            return end

    def jump(end: int, inner: int) -> float:
        """A pixel resembles the pixel beside it, and a label does not."""
        pairs = [(_number(row[end]) or 0, _number(row[inner]) or 0) for row in rows if len(row) > last]
        return sum(abs(a - b) for a, b in pairs) / max(sum(a + b for a, b in pairs), 1e-9)

    jumps = jump(first, first + 1), jump(last, last - 1)
    if jumps[0] >= jumps[1] or (max(value or 0 for value in columns[last]) > 99 and jumps[0]):
        return first
    if jumps[1] > 2 * jumps[0]:
        return last
    raise AevizError("The label could be the first column or the last. Add a header row that names it `label`.")


def _layout(opening: list[Line]) -> tuple[Layout, int]:
    """The layout that the opening lines show, and how many of them come before the first image."""
    middle = opening[len(opening) // 2][1]
    delimiter = next((mark for mark in DELIMITERS if middle.count(mark) >= 3), ",")
    rows = [_cells(text, delimiter) for _, text in opening]
    width = len(rows[len(rows) // 2])
    start = next((i for i, row in enumerate(rows) if len(row) > max(3, width / 2)), 0)  # after any titles
    top, width = [cell.lower() for cell in rows[start]], len(rows[start])
    numbers = [_number(cell) for cell in top]
    counts_up = all(a is not None and b == a + 1 for a, b in itertools.pairwise(numbers[2:-1])) and width > 8
    has_header = counts_up or numbers.count(None) > width / 2
    body = rows[start + has_header :]
    if not body:
        raise AevizError("It has a header but no rows of pixels.")
    label = next((i for i, name in enumerate(top) if name in LABEL_NAMES), None) if has_header else None
    pixels = [i for i in range(width) if i != label and not (has_header and top[i] in ID_NAMES)]
    named = {i: match for i in pixels if has_header and (match := PIXEL_NAME.fullmatch(top[i]))}
    if _is_square(len(named)):  # then their numbers give their order, and a single other column is the label
        rest = [i for i in pixels if i not in named]
        label = rest[0] if label is None and len(rest) == 1 else label
        pixels = sorted(named, key=lambda i: [int(number or 0) for number in named[i].groups()])
    if label is None and not _is_square(len(pixels)) and _is_square(len(pixels) - 1):
        label = _label_column(body, pixels[0], pixels[-1])
        pixels.remove(label)
    if not _is_square(len(pixels)):
        raise AevizError(
            f"Line {opening[start][0]} has {width} columns. A row must be a square image, such as 784 pixels, "
            "with at most a label and an id beside it."
        )
    return Layout(delimiter, width, pixels, label), start + has_header


def _fault(block: list[Line], layout: Layout) -> AevizError:
    for number, text in block:
        cells = _cells(text, layout.delimiter)
        if len(cells) != layout.width:
            return AevizError(f"Line {number} has {len(cells)} values where the others have {layout.width}.")
        for column in layout.pixels:
            if _number(cells[column]) is None:
                return AevizError(f"Line {number}, column {column + 1}: {cells[column][:20]!r} is not a pixel value.")
    return AevizError(f"Lines {block[0][0]} to {block[-1][0]} cannot be read as numbers.")


def _add_rows(entry: Entry, collector: PixelCollector) -> list[str]:
    """Add one file's images and return their labels, if it has any."""
    labels: list[str] = []

    def keep_label(cell: str) -> int:
        number = _number(cell)
        labels.append(str(int(number)) if number is not None and number.is_integer() else cell.strip())
        return 0

    with entry.open() as binary:
        lines = _lines(io.TextIOWrapper(binary, encoding="utf-8-sig"))
        opening = list(itertools.islice(lines, 200))
        if not opening:
            raise AevizError("It is empty.")
        layout, skip = _layout(opening)
        others = set(range(layout.width)) - set(layout.pixels)
        converters: dict[int | str, Callable[[str], int]] = {
            column: keep_label if column == layout.label else len for column in others
        }
        lines = itertools.chain(opening[skip:], lines)
        while block := list(itertools.islice(lines, ROWS_PER_BLOCK)):
            texts = [text for _, text in block]
            if layout.delimiter != "," or '"' in texts[0]:  # only then can a comma be a decimal mark
                decimal = r"(?<=\d),(?=\d)" if layout.delimiter != "," else r'(?<="\d),(?=\d+")'
                texts = [re.sub(decimal, ".", text) if "," in text else text for text in texts]
            try:
                values = np.loadtxt(texts, np.float32, None, layout.delimiter, converters, ndmin=2, quotechar='"')
            except ValueError:
                raise _fault(block, layout) from None
            if values.shape[1] != layout.width:
                raise _fault(block, layout)
            collector.add(values[:, layout.pixels])
    return labels


def read(name: str, tables: list[Entry]) -> tuple[Dataset, torch.Tensor | None]:
    """All images of one table, or of a train and a test table with a mask of the latter's."""
    if len(tables) > 1:
        named = {split: [each for each in tables if split_named(each.name) == split] for split in ("train", "test")}
        if len(named["train"]) != 1:
            raise AevizError(f"It has several tables: {', '.join(each.name for each in tables[:8])}. Give one of them.")
        tables = named["train"] + named["test"][:1]
    collector, labels, ends = PixelCollector(), [], []
    try:
        for table in tables:
            labels += _add_rows(table, collector)
            ends.append(len(collector))
    except (UnicodeDecodeError, csv.Error):
        raise AevizError("It is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'.") from None
    pixels = collector.pixels()
    if len(labels) == ends[0] < len(pixels):  # a competition's test table has no labels, so the first serves alone
        pixels = pixels[: ends[0]]
    index, label_names = class_labels(labels) if len(labels) == len(pixels) else (None, ())
    return Dataset(name, pixels, index, label_names=label_names), torch.arange(len(pixels)) >= ends[0]
