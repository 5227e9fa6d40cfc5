"""Files of many images each, as the pieces of one data set: their split, and the labels that lie outside them."""

import posixpath
from typing import Any

from aeviz.datasets.base import Dataset
from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import label_position
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.task import Task, listed
from aeviz.datasets.readers.tree import read_tree
from aeviz.errors import AevizError


def by_split(files: list[Any]) -> tuple[list[Any], list[Any]]:
    """Those to train on and those to test on, validation first. Beside a training file, one of no split is neither."""
    train, test = ([each for each in files if names.split_named(each.path) == split] for split in ("train", "test"))
    train = train or [each for each in files if each not in test]
    test.sort(key=lambda each: not names.has_word(each.path, names.VALIDATION_WORDS))
    return (train, test) if train else (test, [])


def _labels_in(entry: Entry, count: int) -> list[str | None]:
    """The labels of `count` images: alone on their lines, after rising row numbers, or in a column named the label."""
    rows = [row if row[-1] else row[:-1] for row in text.rows(entry) if not names.TOTAL.fullmatch(row[0])]
    titles, rows = rows[:-count], rows[-count:]
    header = titles[-1] if titles else []
    column = label_position(header, None)
    has_header = len(titles) == 1 and (header[-1] == "0" or text.number(header[-1]) is None)
    if len(rows) != count or (titles and column is None and not has_header):
        return []
    if len(header) < 2 and all(len(row) == 1 or text.number(row[0]) is None for row in rows):
        return [text.label(" ".join(row)) for row in rows]  # "ankle boot" is one label
    column = column if column is not None and len(header) > 1 else 1
    ids = [text.number(row[0]) or 0 for row in rows if column]  # in another order, they would label the wrong images
    is_clear = ids == sorted(set(ids)) and max(map(len, rows)) <= max(2, len(header))
    return [text.label("".join(row[column : column + 1])) for row in rows] if is_clear else []


def described(data: Dataset, task: Task, entries: list[Entry]) -> Dataset:
    """With the columns of these tables as metadata, if they have headers and in all a row for each example."""
    from aeviz.datasets.readers import sheets  # pandas takes half a second to import

    try:
        found = {entry.path: sheets.of_text(entry, Task(task.name)) for entry in entries}
    except AevizError:  # a plain list of labels need not be a table
        return data
    if (sheet := sheets.stacked(found)).count != len(data) or not (
        titles := [t for t in sheet.titles if not t.isdecimal()]
    ):
        return data
    task.note(f"Metadata, from {listed(found)}: {listed(titles, 40)}.")
    return data.with_metadata({title: sheet.column(title) for title in titles})


def labelled(data: Dataset, task: Task, counts: dict[str, int], texts: list[Entry]) -> tuple[Dataset, list[Entry]]:
    """Labels from such files as `y_train.csv`, which are returned too; or else from `cat.npy` beside `dog.npy`."""
    labels, used = list[str | None](), list[Entry]()
    for path, count in counts.items():
        near = [each for each in texts if names.has_word(each.name, names.LABEL_WORDS) and each not in used]
        near = [each for each in near if names.split_named(each.path) == names.split_named(path)]
        near = [each for each in near if names.pair_key(each.path) == names.pair_key(path)] or near
        found = {entry: values for entry in near if (values := _labels_in(entry, count))}
        labels += next(iter(found.values())) if len(found) == 1 else [None] * count
        used += found if len(found) == 1 else []
    if used:
        data = task.labelled(data, labels, listed(entry.path for entry in used))
        return (described(data, task, used) if len(used) == len(counts) else data), used
    files = [path.partition(".npz/")[0] for path in counts]
    places = read_tree(set(map(posixpath.dirname, files)), Task(task.name))
    classes = [places.get(posixpath.dirname(file), (None, None))[1] for file in files]
    if not any(classes):
        classes = [None if names.is_shard(name) else names.title(name) for name in map(posixpath.basename, files)]
    trained = {name for name, path in zip(classes, counts, strict=True) if names.split_named(path) != "test"}
    labels = [name for name, count in zip(classes, counts.values(), strict=True) for _ in range(count)]
    return task.labelled(data, labels if len(trained) > 1 else [], "the names of the files", is_named=False), []
