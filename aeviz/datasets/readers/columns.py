"""Which columns of a table hold the pixels, the label and the split."""

import collections
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aeviz.datasets.readers import names
from aeviz.datasets.readers.pixels import row_shape
from aeviz.datasets.readers.task import Task, listed
from aeviz.datasets.readers.text import Opening, number
from aeviz.errors import AevizError, Ambiguous

ID_NAMES = {"", "id", "index", "imageid", "image_id", "unnamed: 0"}
FILE_NAME = re.compile(r".+\.(png|jpe?g|webp|gif|bmp|tiff?|p[gp]m|heic|avif|npy|dcm)", re.IGNORECASE)
MIN_PACKED = 16  # numbers in one cell, for it to be an image

Rows = list[list[str]]


@dataclass(frozen=True)
class Columns:
    """The layout of a table."""

    delimiter: str
    header: tuple[str, ...]  # empty if it has none
    first_line: int  # the number of the first line of pixels
    width: int
    pixels: list[int]  # in the order of the image; a single column holds each whole image, with spaces
    label: int | None
    split: int | None

    def called(self, column: int) -> str:
        """A column, for a sentence."""
        if self.header and self.header[column] and number(self.header[column]) is None:
            return f"the column {self.header[column]!r}"
        return {0: "the first column", self.width - 1: "the last column"}.get(column, f"column {column + 1}")


def chosen_column(wanted: str | int, header: tuple[str, ...], width: int) -> int:
    """The position of the column that `label_column` names."""
    for titles, name in ((header, wanted), ([title.lower() for title in header], str(wanted).lower())):
        if isinstance(wanted, str) and name in titles:
            return titles.index(str(name))
    position = {"first": 0, "last": -1}.get(str(wanted), wanted)
    if re.fullmatch(r"-?\d+", str(position)) and -width <= int(position) < width:
        return int(position) % width
    known = f"one of {listed(header)}, " if header else ""
    raise AevizError(f"There is no column {wanted!r}. label_column= is {known}first, last, none or 0 to {width - 1}.")


def named_label(header: tuple[str, ...], among: list[int]) -> int | None:
    """The column whose name is likeliest to mean the label."""
    titles = {header[i].lower(): i for i in reversed(among)} if header else {}
    return next((titles[name] for name in names.LABEL_COLUMNS if name in titles), None)


def split_column(header: tuple[str, ...], rows: Rows) -> int | None:
    """A column such as `split` or `Usage` whose cells name splits."""
    found = (i for i, title in enumerate(header) if title.lower() in names.SPLIT_COLUMNS)
    return next((i for i in found if all(names.split_named(*row[i : i + 1]) for row in rows)), None)


def _has_header(rows: Rows) -> bool:
    numbers = [number(cell) for cell in rows[0]]
    if len(numbers) > 8 and all(a is not None and b == a + 1 for a, b in itertools.pairwise(numbers[2:-2])):
        # As pandas numbers them. Only a row of pixels that is a perfect ramp looks the same.
        return numbers[2] in (0, 1, 2, 3)
    return numbers.count(None) > len(numbers) / 2 and not any(map(_is_packed, rows[0]))


def _is_packed(cell: str) -> bool:
    values = cell.strip("[]").replace(",", " ").split()
    return len(values) >= MIN_PACKED and None not in map(number, values[:MIN_PACKED])


def holds_pixels(start: Opening, fewest: int) -> bool:
    """Whether a row has at least this many numbers, so that the table could be one of images."""
    row = start.rows[len(start.rows) // 2]
    return sum(number(cell) is not None for cell in row) >= fewest or any(map(_is_packed, row))


def _named_pixels(header: tuple[str, ...], among: list[int]) -> list[int]:
    """The largest family of numbered names, such as `pixel0`, `p_3` or `2x14`, in the order of their numbers."""
    families = collections.defaultdict(list)
    for i in among:
        if re.search(r"\d", header[i]):
            families[re.sub(r"\d+", "#", header[i].lower())].append(i)
    pattern, family = max(families.items(), key=lambda item: len(item[1]), default=("", []))
    if pattern.count("#") > 1 and pattern != "#x#":  # which number is the row is then anyone's guess
        return family
    return sorted(family, key=lambda i: [int(digits) for digits in re.findall(r"\d+", header[i])])


def _is_identifier(rows: Rows, column: int) -> bool:
    """Whether it holds file names, or counts the rows."""
    found = [row[column] for row in rows if len(row) > column]
    counts = len(found) > 10 and all(cell.isdecimal() for cell in found)
    counts = counts and all(int(a) < int(b) for a, b in itertools.pairwise(found))
    return bool(found) and (counts or all(FILE_NAME.fullmatch(cell) for cell in found))


def _as_label(rows: Rows, column: int, neighbours: list[int]) -> int:
    """How much a column behaves like a label rather than a corner pixel, from 0 to 3."""
    cells = [row[column] if column < len(row) else "" for row in rows]
    if any(value is None or value != value for value in map(number, cells)):
        return 3  # words or gaps
    own, *beside = (
        np.array([number(row[i]) or 0 if i < len(row) else 0 for row in rows]) for i in (column, *neighbours)
    )
    if (own != own.round()).any():
        return 0
    values, counts = np.unique(own, return_counts=True)
    if len(values) == 1:
        return int(all(np.median(each) != own[0] for each in beside))  # one class, or a blank corner
    follows = any(each.std() and np.corrcoef(own, each)[0, 1] > 0.5 for each in beside)
    is_sparse = counts.max() > 0.9 * len(own) and any(each.std() for each in beside)
    is_scattered = len(values) > 3 and values[-1] - values[0] > 4 * len(values)  # classes are numbered closely
    return 0 if follows or is_scattered else 1 if is_sparse else 2


def _unnamed_label(rows: Rows, among: list[int], side: int) -> int:
    """Of the first and the last column, the one that is the label."""
    first = _as_label(rows, among[0], among[1 : side + 1 : max(side - 1, 1)])
    last = _as_label(rows, among[-1], among[-2 : -side - 2 : -max(side - 1, 1)])
    if first == last:
        raise Ambiguous("The label could be the first column or the last. Give label_column='first' or 'last'.")
    return among[0] if first > last else among[-1]


def _width(start: Opening, has_header: bool) -> int:
    """Rows can lack their last cell, where it is an empty label. A lone longer row is a fault."""
    if has_header:
        return len(start.rows[0])
    counts = collections.Counter(map(len, start.rows))
    usual = counts.most_common(1)[0][0]
    return usual + 1 if counts[usual + 1] > 1 and row_shape(usual) else usual


def decide(start: Opening, sample: Callable[[], Rows], task: Task) -> Columns:
    """The layout of a table. `sample` gives rows from all over it, and is called only if names do not settle it."""
    has_header, size = _has_header(start.rows), task.options.size
    header, body = tuple(start.rows[0]) * has_header, start.rows[has_header:]
    if not body:
        raise AevizError("It has a header but no rows of pixels.")
    if header and all(len(row) == len(header) + 1 for row in body) and _is_identifier(body, 0):
        header = ("", *header)  # R names no column for its row names
    width, wanted = len(header) or _width(start, has_header), task.options.label_column
    split = split_column(header, body)
    rest = [i for i in range(width) if i != split]
    is_chosen = wanted is not None and task.wants_labels
    label = chosen_column(wanted, header, width) if wanted is not None and is_chosen else named_label(header, rest)
    rest = [i for i in rest if i != label and not (header and header[i].lower() in ID_NAMES)]
    packed = [i for i in rest if _is_packed("".join(body[0][i : i + 1]))]
    if len(packed) == 1 or (header and row_shape(len(_named_pixels(header, rest)), size)):
        pixels = packed if len(packed) == 1 else _named_pixels(header, rest)
        others = [i for i in sorted(set(rest) - set(pixels)) if not _is_identifier(body, i)]
        label = others[0] if label is None and len(others) == 1 else label
    else:
        pixels = rest
        for end in (0, 1, -1, -2) if len(rest) > 4 else ():
            if not row_shape(len(pixels), size) and _is_identifier(body, rest[end]):
                pixels = [i for i in pixels if i != rest[end]]
        if not row_shape(len(pixels), size) and (shape := row_shape(len(pixels) - 1, size)):
            odd = _unnamed_label(sample(), pixels, shape[2])
            pixels, label = [i for i in pixels if i != odd], odd if label is None else label
        if not row_shape(len(pixels), size):
            raise Ambiguous(
                f"Line {start.numbers[0]} has {width} columns. A row must be a square image, such as 784 pixels, with "
                "at most a label and an id beside it. For another shape, give size=(height, width)."
            )
    return Columns(start.delimiter, header, start.numbers[has_header], width, pixels, label, split)
