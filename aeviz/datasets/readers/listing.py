"""Tables that name picture files, such as `labels.csv` or `metadata.jsonl` beside a folder of images."""

import collections
import itertools
import posixpath
import unicodedata
from dataclasses import dataclass, replace

from aeviz.datasets.base import Split
from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import Columns, assign, label_position
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError


@dataclass(eq=False)
class Listing:
    """What one such table says of the pictures, by path."""

    entry: Entry
    columns: Columns
    labels: dict[str, str | None]  # empty unless it gives classes
    splits: dict[str, Split | None]  # of every picture that it names


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()  # file systems differ in both


def _picture_named(cell: str, table: Entry, by_stem: dict[str, list[str]]) -> str | None:
    """The one picture that a cell names: by its path, the end of its path, or its name without the ending."""
    parts = cell.replace("\\", "/").split("/")
    found = by_stem.get(_key(posixpath.splitext(parts[-1])[0] if names.FILE_NAME.fullmatch(cell) else parts[-1]), [])
    for depth in range(1, len(parts) + 1):
        found = [path for path in found if f"/{'/'.join(parts[-depth:])}." in f"/{path}."] or found
    if len(parts) == 1 and (split := names.split_named(table.path)):  # row 7 of train.csv is not test/7.png
        found = [path for path in found if names.split_named(posixpath.dirname(path)) in (None, split)]
    found = [path for path in found if path.startswith(table.folder + "/")] or found
    return found[0] if len(found) == 1 else None


def _read_one(table: Entry, by_stem: dict[str, list[str]], task: Task) -> Listing | None:
    start, scores = text.rows(table, text.OPENING_ROWS), {}
    for i, cells in enumerate(itertools.zip_longest(*start, fillvalue="")):
        count = len({_picture_named(cell, table, by_stem) for cell in cells} - {None})
        if count > min(len(set(cells)) if names.FILE_NAME.fullmatch(cells[-1]) else len(start) - 1, len(by_stem)) / 2:
            scores[i] = any(map(names.FILE_NAME.fullmatch, cells)), bool(cells[0]), count  # rather than row numbers
    if not scores:
        return None
    column, width = max(scores, key=lambda i: scores[i]), max(map(len, start))
    rows = [row + [""] * (width - len(row)) for row in text.rows(table)]
    paths = [_picture_named(row[column], table, by_stem) for row in rows]
    top = next(i for i, row in enumerate(rows) if paths[i] or names.FILE_NAME.fullmatch(row[column]))
    header = max(start[:top], key=lambda row: (label_position(row, None) is not None, sum(map(bool, row))), default=[])
    header = ["", *header] if len(header) == width - 1 and rows[top][-1] else header  # as CelebA and R write it
    wanted, choices = str(task.label_column).lower(), ("none", "first", "last", *map(str.lower, header))
    is_elsewhere = wanted not in choices and not wanted.lstrip("-").isdecimal()  # it is a column of another table
    asked = task.but(label_column=None) if is_elsewhere else task
    columns = assign(header + [""] * (width - len(header)), rows[top : top + text.OPENING_ROWS], asked, column)
    columns.explain(task)
    labels, splits = collections.defaultdict(set), {}
    for path, row in ((path, row) for path, row in zip(paths, rows, strict=True) if path):
        labels[path].add(columns.label_of(row))
        splits[path] = names.split_named(table.name) if columns.split is None else columns.split_of(row)
    missing = [row[column] for path, row in zip(paths[top:], rows[top:], strict=True) if not path]
    task.leave_out(f"named in {table.path} but not found, or found twice", missing)
    task.leave_out(f"{table.path} gives several", [f"the labels of {path}" for path in labels if len(labels[path]) > 1])
    single = {path: found.pop() if len(found) == 1 else None for path, found in labels.items()}
    source = f"{columns.called(*columns.labels)} of {table.path}"
    is_usable = not is_elsewhere and not names.has_word(table.name, {"submission", "partition", "predictions"})
    is_usable = is_usable and (columns.is_label_named or not names.has_word(table.name, {"split"}))
    has_classes = is_usable and task.are_classes(single.values(), source, columns.is_label_named)
    return Listing(table, columns, single if has_classes else {}, splits)


def read_listings(tables: list[Entry], pictures: list[Entry], task: Task) -> list[Listing]:
    """What those of these tables that name the pictures say. A column named as the label beats any other."""
    listings, by_stem = [], collections.defaultdict(list)
    for entry in pictures if tables else []:
        by_stem[_key(posixpath.splitext(entry.name)[0])].append(entry.path)
    for table in tables:
        try:
            listings.append(_read_one(table, by_stem, task))
        except AevizError as error:  # it may be a README or a list of credits
            task.note(f"{table.path} is not read: {error}")
    found, seen = list(filter(None, listings)), dict[str, str | None]()
    named = [each for each in found if each.labels and each.columns.is_label_named]
    giving = named or [each for each in found if each.labels]
    if any(seen.setdefault(path, label) != label for each in giving for path, label in each.labels.items()):
        task.leave_out("they disagree", [f"the labels of {each.entry.path}" for each in giving])
        giving = []
    return [each if each in giving else replace(each, labels={}) for each in found]
