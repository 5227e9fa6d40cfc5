"""Tables that name picture files, such as `labels.csv` beside a folder of images."""

import collections
import itertools
import posixpath
from dataclasses import dataclass, field

from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import ID_NAMES, Rows, chosen_column, named_label, split_column
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.task import Task, counted, listed
from aeviz.errors import AevizError


@dataclass
class Listing:
    """What such tables say of the pictures, by path."""

    entries: list[Entry] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # of the labels, for a sentence
    labels: dict[str, str] = field(default_factory=dict)
    tested: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)


class Finder:
    """Finds the picture that a cell names: by its path, the end of its path, or its name without the ending."""

    def __init__(self, pictures: list[Entry]) -> None:
        self.paths = collections.defaultdict(list)
        for entry in pictures:
            self.paths[posixpath.splitext(entry.name)[0]].append(entry.path)

    def __call__(self, cell: str, table: Entry) -> str | None:
        parts = cell.replace("\\", "/").split("/")
        found = self.paths.get(posixpath.splitext(parts[-1])[0]) or self.paths.get(parts[-1], [])
        for depth in range(1, len(parts) + 1):
            ending = "/" + "/".join(parts[-depth:])
            found = [path for path in found if f"/{path}".endswith(ending)] or found
        split = names.split_named(*table.path.split("/"))
        if split:  # row 7 of train.csv is not test/7.png
            found = [path for path in found if names.split_named(*path.split("/")[:-1]) in (None, split)]
        found = [path for path in found if path.startswith(table.folder + "/")] or found
        return found[0] if len(found) == 1 else None


def _file_column(rows: Rows, table: Entry, find: Finder) -> int | None:
    """The column in which most rows name a picture, each another one."""
    named = [{find(row[i], table) for row in rows if i < len(row)} - {None} for i in range(max(map(len, rows)))]
    best = max(range(len(named)), key=lambda i: len(named[i]))
    return best if len(named[best]) > min(len(rows) - 1, len(find.paths)) / 2 else None


def _read_one(listing: Listing, table: Entry, find: Finder, task: Task) -> None:
    start = text.opening(table)
    if (column := _file_column(start.rows, table, find)) is None:
        return

    def is_title(row: list[str]) -> bool:
        return len(row) <= column or not (find(row[column], table) or "." in row[column] or row[column].isdecimal())

    titles = list(itertools.takewhile(is_title, start.rows))
    top = next((row for row in titles if named_label(tuple(row), list(range(len(row)))) is not None), start.rows[0])
    width = start.width
    header = ("",) * (width - len(top) if not column else 0) + tuple(top) if titles else ()  # as in CelebA's lists
    split = split_column(header, start.rows[len(titles) :])
    others = [i for i in range(len(header) or width) if i not in (column, split)]
    others = [i for i in others if not header or header[i].lower() not in ID_NAMES]
    label = named_label(header, others)
    if (wanted := task.options.label_column) is not None and task.wants_labels:
        if isinstance(wanted, int) or wanted in ("first", "last") or wanted.lower() in map(str.lower, header):
            label = chosen_column(wanted, header, width)
        else:
            return
    elif label is None and len(others) == 1:
        values = [text.number(row[others[0]]) or 0 for row in start.rows if len(row) > others[0]]
        label = None if any(value % 1 > 0 for value in values) else others[0]  # fractions are measures, not classes
    elif label is None and others:
        choices = listed(header[i] if header else i for i in others)
        task.note(f"{table.path} names the pictures, but no label; label_column= can be {choices}.")
    listing.entries.append(table)
    whole, missing = names.split_named(table.name), []
    gives_labels = label is not None and not {"submission", "partition"}.intersection(names.words(table.name))
    for number, line in text.lines(table):
        row = [*text.cells(line, start.delimiter), *[""] * width]
        if number < start.numbers[len(titles)] or text.COMMENT.match(line):
            continue
        if (path := find(row[column], table)) is None:
            missing.append(row[column])
            continue
        listing.named.add(path)
        if label is not None and gives_labels:
            listing.labels.setdefault(path, text.label(row[label]))
        if (whole if split is None else names.split_named(row[split])) == "test":
            listing.tested.add(path)
    if label is not None and gives_labels:
        listing.sources.append(
            f"{f'the column {header[label]!r}' if header else f'column {label + 1}'} of {table.path}"
        )
    if missing:
        task.note(f"{table.path} names {counted(len(missing), 'picture')} that cannot be found: {listed(missing)}.")


def read_listing(tables: list[Entry], pictures: list[Entry], task: Task) -> Listing | None:
    """What those of these tables that name the pictures say, if any does."""
    if not tables or not pictures:
        return None
    listing, find = Listing(), Finder(pictures)
    for table in tables:
        try:
            _read_one(listing, table, find, task)
        except AevizError as error:
            if table.suffix != ".txt" and table.stored_size():  # which is more often a README than a table
                task.note(f"{table.path} is not read: {error}")
    return listing if listing.entries else None
