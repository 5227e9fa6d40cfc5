"""Which columns of a table hold the images, the label and the split."""

import collections
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from aeviz.datasets.base import Split
from aeviz.datasets.readers import names
from aeviz.datasets.readers.shapes import MAX_BESIDE, row_shape, sized_row_shape
from aeviz.datasets.readers.task import Task, listed
from aeviz.datasets.readers.text import Rows, label, number
from aeviz.errors import AevizError, Ambiguous

LABEL_TITLES = ["label", "labels", "class", "target", "digit", "category", "finelabel", "emotion"]  # likeliest first
LABEL_TITLES += ["classname", "classid", "labelname", "labelid", "y"]
CODED_SPLIT_TITLES = re.compile(r".*(split|partition)|(sub)?set|is_?(train|test|val).*|train|test", re.IGNORECASE)
SPLIT_TITLES = re.compile(rf".*(usage|set|phase|stage|mode)|{CODED_SPLIT_TITLES.pattern}", re.IGNORECASE)
ID_TITLES = re.compile(r"|(image|img|row|sample)?[ _]?(id|idx|index)|unnamed.*|level_0|row|total|sum", re.IGNORECASE)
MEASURE_TITLES = re.compile(r".*(width|height|size|score|confidence|weight|sum|total|fold)", re.IGNORECASE)
YES, NO = {"1", "true", "True", "TRUE", "yes", "Yes"}, {"0", "false", "False", "FALSE", "no", "No"}
SPLIT_CODES = {*YES, *NO, "2", "3", None}
CLEAR_LEAD = 1.5  # times as many rows as any other code has, for a code to mark the training images
MIN_PACKED = 16  # numbers in one cell, for it to be an image
MAX_ONE_HOT = 200  # columns

Row = Sequence[str] | Mapping[int, str]
Sample = Callable[[], Rows]  # rows from all over a table, which may be sorted by class


@dataclass(frozen=True)
class Columns:
    """The layout of a table."""

    header: list[str]  # empty titles if it has none
    images: list[int]  # the pixels in order, or one column of whole images or of file names
    labels: list[int]  # one column, or one for each class
    split: int | None
    is_label_named: bool

    def called(self, *columns: int) -> str:
        titles = {0: "the first column", len(self.header) - 1: "the last column"}
        titles |= {i: f"the column {self.header[i]!r}" for i in columns if number(self.header[i] or "0") is None}
        return listed((titles.get(i, f"column {i + 1}") for i in columns), 8)

    def label_of(self, row: Row) -> str | None:
        if len(self.labels) == 1:
            return label(row[self.labels[0]])
        hot = [self.header[i] or str(place) for place, i in enumerate(self.labels) if label(row[i]) in YES]
        return hot[0] if len(hot) == 1 else None

    def splits_of(self, cells: list[str], whole: Split | None, task: Task) -> list[Split | None]:
        """From each row's cell in the column of the split. Without that column, all are in `whole`."""
        return splits_in({} if self.split is None else {self.header[self.split]: cells}, len(cells), whole, task)

    def explain(self, task: Task) -> None:
        if self.split is not None:
            task.note(f"The split comes from {self.called(self.split)}.")
        if unused := sorted(set(range(len(self.header))) - {*self.images, *self.labels, self.split}):
            advice = "" if self.labels else "; label_column= makes one the label"
            task.note(f"Metadata: {self.called(*unused)}{advice}.")

    def metadata(self, rows: Sequence[Row]) -> dict[str, Any]:
        """All columns of these rows but the images, by title, as numbers where they hold nothing else."""
        if not (others := sorted(set(range(len(self.header))).difference(self.images))):
            return {}
        from aeviz.datasets.readers.cells import typed  # pandas takes half a second to import

        titles = names.distinct_titles(self.header if any(self.header) else range(len(self.header)))
        return {titles[i]: typed([row[i] for row in rows]) for i in others if any(row[i] for row in rows)}


def label_position(header: list[str], wanted: str | int | None, usual: list[str] = LABEL_TITLES) -> int | None:
    """The column that `label_column` names, or else the one whose title is likeliest to mean the label."""
    if wanted is None:
        titles = [re.sub(r"[\W_]", "", title.lower()) for title in header]
        is_coordinate = "x" in titles and len(titles) > 2
        return next(
            (titles.index(name) for name in usual if name in titles and not (name == "y" and is_coordinate)), None
        )
    for titles, name in ((header, wanted), ([title.lower() for title in header], str(wanted).lower())):
        if isinstance(wanted, str) and name in titles:
            return titles.index(name)
    position, width = {"first": 0, "last": -1}.get(str(wanted), wanted), len(header)
    if re.fullmatch(r"-?\d+", str(position)) and -width <= int(position) < width:
        return int(position) % width
    choices = f"one of {listed(filter(None, header))}, " if any(header) else ""
    raise AevizError(f"There is no column {wanted!r}. label_column= is {choices}first, last, none or 0 to {width - 1}.")


def holds_splits(title: str, cells: Sequence[str]) -> bool:
    """Whether a column gives the split, though a tenth of its cells may be something else."""
    if sum(label(cell) in SPLIT_CODES for cell in cells) > 0.9 * len(cells):
        return bool(CODED_SPLIT_TITLES.fullmatch(title))
    if SPLIT_TITLES.fullmatch(title):
        return any(map(names.split_named, cells))
    return sum(cell.lower() in names.SPLIT_WORDS for cell in cells) > 0.9 * len(cells)


def splits_in(columns: Mapping[str, Iterable[Any]], count: int, whole: Split | None, task: Task) -> list[Split | None]:
    """Each row's split, if a column gives it: in words, as flags under a title such as `is_train`, or in codes."""
    texts = {title: ["" if cell is None else str(cell) for cell in columns[title]] for title in columns}
    title, cells = next((each for each in texts.items() if holds_splits(*each)), ("", []))
    if any(map(names.split_named, cells)):
        return list(map(names.split_named, cells))
    codes = [code if code in SPLIT_CODES else None for code in map(label, cells)]
    common = collections.Counter(filter(None, codes)).most_common()
    if flagged := names.split_named(title):
        training = YES if flagged == "train" else NO
    elif len(common) < 2:
        return [whole] * count
    elif common[0][1] >= CLEAR_LEAD * common[1][1]:
        training = {common[0][0]}
        task.note(f"Most of the column {title!r} is {common[0][0]}, so the other rows are the test images.")
    else:
        advice = "Write train and test there, or call it is_train, is_test or, if it is no split, fold"
        raise Ambiguous(f"The column {title!r} does not say which of its codes marks the training images. {advice}.")
    return [None if code is None else "train" if code in training else "test" for code in codes]


def unpacked(cell: str) -> list[str]:
    """The numbers of an image that is stored in one cell, or none if it holds something else."""
    values = re.sub(r"[][,]", " ", cell).split() if len(cell) > MIN_PACKED else []
    return values if len(values) >= MIN_PACKED and None not in map(number, values[:MIN_PACKED]) else []


def _is_identifier(rows: Rows, column: int) -> bool:
    """Whether it holds file names, or counts the rows."""
    cells = [row[column] for row in rows]
    if len(cells) > 10 and all(cell.isdecimal() for cell in cells):
        return all(int(a) < int(b) for a, b in itertools.pairwise(cells))
    return all(map(names.FILE_NAME.fullmatch, cells))


def _is_one_hot(rows: Rows, columns: list[int]) -> bool:
    others = ([label(row[i]) for i in columns if label(row[i]) not in NO] for row in rows)
    return len(columns) > 1 and all(len(cells) == 1 and cells[0] in YES for cells in others)


def numbered_columns(header: list[str], among: list[int]) -> list[int]:
    """The largest family of titles such as `pixel0` or `2x14` in the order of their numbers, or `r0`, `g0` and `b0`."""
    families = collections.defaultdict(list)
    for i in (i for i in among if re.search(r"\d", header[i])):
        families[re.sub(r"\d+", "#", header[i].lower())].append(i)
    for pattern, family in families.items():
        if pattern.count("#") == 1 or pattern == "#x#":  # of other pairs of numbers, either could be the row
            family.sort(key=lambda i: [int(digits) for digits in re.findall(r"\d+", header[i])])
    most = max(map(len, families.values()), default=0)
    largest = [families[pattern] for pattern in sorted(families, reverse=True) if len(families[pattern]) == most]
    return list(itertools.chain(*largest)) if len(largest) in (1, 3) else []


def _looks_like_classes(rows: Rows, column: int, neighbour: int) -> bool:
    """Whether it has whole, closely numbered and repeated values that vary, and do not follow the pixel beside them."""
    pairs = np.array([(number(row[column]), number(row[neighbour])) for row in rows], float)
    values, beside = pairs[np.isfinite(pairs).all(1)].T
    levels, counts = np.unique(values, return_counts=True)
    if (levels % 1).any() or not 1 < len(levels) <= max(10, len(values) / 2):
        return len(levels) == 1 and bool((values != beside).all())  # one class, rather than a blank corner
    follows = beside.std() > 0 and np.corrcoef(values, beside)[0, 1] > 0.5
    return bool(np.ptp(levels) <= 4 * len(levels) and counts.max() <= 0.8 * len(values) and not follows)


def _pixel_columns(header: list[str], rows: Rows, free: list[int], task: Task, sample: Sample) -> list[int]:
    """Those of the free columns that make an image: of the given size if any can, or else a square one."""
    size, packed = task.options.size, [i for i in free if unpacked(rows[0][i])]
    if len(packed := [i for i in packed if names.has_word(header[i], names.IMAGE_WORDS)] or packed) == 1:
        return packed
    if len(family := numbered_columns(header, free)) > len(free) / 2:
        free = family
    ends = free[:MAX_BESIDE] + free[-MAX_BESIDE:]
    words = {i for i in ends if sum(number(row[i]) is None for row in rows) > len(rows) / 2}
    counters = {i for i in ends if _is_identifier(rows, i)}
    numeric, plain = [i for i in free if i not in words], [i for i in free if i not in words and i not in counters]
    for shape_of in (sized_row_shape, row_shape):
        if fitting := [columns for columns in (numeric, plain) if shape_of(len(columns), size)]:
            return fitting[0]
        if shape_of(len(plain) - 1, size):
            spread = sample()
            is_first = _looks_like_classes(spread, plain[0], plain[1])
            if is_first == _looks_like_classes(spread, plain[-1], plain[-2]):
                doubt = "The label could be the first column or the last. Give label_column='first' or 'last'."
                raise Ambiguous(doubt + task.other_kinds)
            return plain[1:] if is_first else plain[:-1]
        for count in range(2, min(MAX_ONE_HOT, len(plain) // 2)):
            for pixels, rest in ((plain[:-count], plain[-count:]), (plain[count:], plain[:count])):
                if shape_of(len(pixels), size) and _is_one_hot(rows, rest):
                    return pixels
    wanted = f"an image of {size[0]}×{size[1]}" if size else "a square image. For another shape, give size=(H, W)"
    doubt = f"With or without a label and an id, the {len(numeric):,} numbers of a row are not {wanted}."
    raise Ambiguous(doubt + task.other_kinds)


def assign(header: list[str], rows: Rows, task: Task, images: int | Sample) -> Columns:
    """The layout of a table that starts with these rows. `images` is its column of file names, or else a `Sample`."""
    named = label_position(header, task.label_column)
    filled = [i for i in range(len(header)) if header[i] or any(row[i] for row in rows)]
    free = [i for i in range(filled[0], filled[-1] + 1) if i not in (images, named)]
    flags = [i for i in free if header[i].isalpha() and all(row[i] in YES | NO for row in rows)]
    others = [i for i in flags if not SPLIT_TITLES.fullmatch(header[i])]
    classes = [i for i in flags if others and names.split_named(header[i])]  # `train` beside `car` is one
    split = next((i for i in free if i not in classes and holds_splits(header[i], [row[i] for row in rows])), None)
    free = [i for i in free if i != split and not (any(header) and ID_TITLES.fullmatch(header[i]))]
    pixels = [images] if isinstance(images, int) else _pixel_columns(header, rows, free, task, images)
    others = [i for i in sorted(set(free) - set(pixels)) if not _is_identifier(rows, i)]
    if not _is_one_hot(rows, others):
        others = [i for i in others if not (SPLIT_TITLES.fullmatch(header[i]) or MEASURE_TITLES.fullmatch(header[i]))]
        others = others if len(others) == 1 else []
    labels = others if named is None else [named]
    return Columns(header, pixels, labels, split, named is not None or len(labels) > 1)
