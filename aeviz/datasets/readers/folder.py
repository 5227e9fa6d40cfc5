"""A file for each image. A table that lists them gives the classes and the split; otherwise their folders do."""

import collections
import itertools
import posixpath
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from aeviz.datasets.base import Dataset, Split, image_names
from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import Columns, assign, label_position
from aeviz.datasets.readers.entries import DAMAGE, Entry
from aeviz.datasets.readers.pictures import SAMPLED, Decoded, decode_all
from aeviz.datasets.readers.pixels import gather
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.datasets.readers.tree import Places, read_tree, without_annotations
from aeviz.errors import AevizError, Ambiguous
from aeviz.images.decoding import Source

MAX_FILE_BYTES = 2**30
CELEBA, CELEBA_CROP, CELEBA_WIDTH = "img_align_celeba", 148, 178

Decode = Callable[[list[Entry], Task], Decoded]


@dataclass(eq=False)
class Listing:
    """What a table that names picture files, such as `labels.csv`, says of them, by path."""

    entry: Entry
    columns: Columns
    labels: dict[str, str | None]  # empty unless it gives classes
    splits: dict[str, Split | None]  # of every picture that it names
    metadata: dict[str, Any]  # its other columns, with a row for each of those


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


def _listing(table: Entry, by_stem: dict[str, list[str]], task: Task) -> Listing | None:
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
    header = header or (["", "partition"] if names.has_word(table.name, {"partition"}) and width == 2 else [])
    wanted, choices = str(task.label_column).lower(), ("none", "first", "last", *map(str.lower, header))
    is_elsewhere = wanted not in choices and not wanted.lstrip("-").isdecimal()  # it is a column of another table
    asked = task.but(label_column=None) if is_elsewhere else task
    columns = assign(header + [""] * (width - len(header)), rows[top : top + text.OPENING_ROWS], asked, column)
    columns.explain(task)
    labels, row_of = collections.defaultdict(set), dict[str, list[str]]()
    for path, row in ((path, row) for path, row in zip(paths, rows, strict=True) if path):
        labels[path].add(columns.label_of(row))
        row_of[path] = row
    split_cells = ["" if columns.split is None else row[columns.split] for row in row_of.values()]
    splits = columns.splits_of(split_cells, names.split_named(table.name), task)
    missing = [row[column] for path, row in zip(paths[top:], rows[top:], strict=True) if not path]
    task.leave_out(f"named in {table.path} but not found, or found twice", missing)
    task.leave_out(f"{table.path} gives several", [f"the labels of {path}" for path in labels if len(labels[path]) > 1])
    single = {path: found.pop() if len(found) == 1 else None for path, found in labels.items()}
    source = f"{columns.called(*columns.labels)} of {table.path}"
    is_usable = not is_elsewhere and not names.has_word(table.name, {"submission", "partition", "predictions"})
    is_usable = is_usable and (columns.is_label_named or not names.has_word(table.name, {"split"}))
    has_classes = is_usable and task.are_classes(single.values(), source, columns.is_label_named)
    split_of, metadata = dict(zip(row_of, splits, strict=True)), columns.metadata(list(row_of.values()))
    return Listing(table, columns, single if has_classes else {}, split_of, metadata)


def read_listings(tables: list[Entry], pictures: list[Entry], task: Task) -> list[Listing]:
    """What those of these tables that name the pictures say. A column named as the label beats any other."""
    listings, by_stem = [], collections.defaultdict(list)
    for entry in pictures if tables else []:
        by_stem[_key(posixpath.splitext(entry.name)[0])].append(entry.path)
    for table in tables:
        try:
            listings.append(_listing(table, by_stem, task))
        except Ambiguous:
            raise
        except AevizError as error:  # it may be a README or a list of credits
            task.note(f"{table.path} is not read: {error}")
    found, seen = list(filter(None, listings)), dict[str, str | None]()
    named = [each for each in found if each.labels and each.columns.is_label_named]
    giving = named or [each for each in found if each.labels]
    if any(seen.setdefault(path, label) != label for each in giving for path, label in each.labels.items()):
        task.leave_out("they disagree", [f"the labels of {each.entry.path}" for each in giving])
        giving = []
    return [each if each in giving else replace(each, labels={}) for each in found]


def _source(entry: Entry) -> Source:
    try:
        with entry.open() as file:
            head = file.read(2**16)  # most end within it, and then no large buffer is asked for
            return entry.path, head + file.read(MAX_FILE_BYTES) if len(head) == 2**16 else head
    except DAMAGE:
        return entry.path, b""


def _decode(entries: list[Entry], task: Task, crop: float | None = None) -> Decoded:
    task.note(f"The images come from {len(entries):,} picture files; each page of a TIFF is one.")
    sample = map(_source, entries[:: len(entries) // SAMPLED + 1])
    pixels, counts = decode_all(lambda: map(_source, entries), sample, len(entries), task, crop)
    task.leave_out("damaged or not images", [entry.path for i, entry in enumerate(entries) if not counts[i]])
    return pixels, counts


def _labelled(data: Dataset, images: list[Entry], places: Places, listings: list[Listing], task: Task) -> Dataset:
    """A table of labels beats the folders, in each split of which it lists most pictures."""
    by_path, tabled = {path: label for each in listings for path, label in each.labels.items()}, set()
    for split in (None, "train", "test"):
        part = [entry for entry in images if places[entry.folder][0] == split]
        has_classes = task.label_column is None and any(places[entry.folder][1] for entry in part)
        if not has_classes or sum(entry.path in by_path for entry in part) > len(part) / 2:
            tabled.update(part)
    labels = [by_path.get(entry.path) if entry in tabled else places[entry.folder][1] for entry in images]
    sources = [f"{each.columns.called(*each.columns.labels)} of {each.entry.path}" for each in listings if each.labels]
    sources += [] if len(tabled) == len(set(images)) else ["the folders"]
    return task.labelled(data, labels, listed(sources if tabled else ["the folders"]))


def _metadata(images: list[Entry], listings: list[Listing]) -> dict[str, Any]:
    """The columns of all tables, by picture. Where two have one title, as `train.csv` and `test.csv` do, they merge."""
    columns, paths = dict[str, Any](), [entry.path for entry in images]
    for listing in listings:
        row_of = {path: row for row, path in enumerate(listing.splits)}
        rows = np.array([row_of.get(path, -1) for path in paths])
        for title, column in listing.metadata.items():
            found = column.reindex(rows).reset_index(drop=True)
            columns[title] = columns[title].combine_first(found) if title in columns else found
    return columns


def _splits(images: list[Entry], places: Places, listings: list[Listing], task: Task) -> list[Split | None]:
    """From a column, or else the folders, the names of lists such as `test.txt`, or the names of the files."""
    splits = [places[entry.folder][0] for entry in images]
    tables = [each for each in listings if each.columns.split is not None]
    if "test" not in splits and not tables:
        for split in ("train", "test"):  # in this order, since `trainval.txt` repeats `val.txt`
            tables += [each for each in listings if names.split_named(each.entry.name) == split]
    by_path = {path: split for table in tables for path, split in table.splits.items()}
    if "test" in by_path.values():
        task.note(f"The split comes from {listed(table.entry.path for table in tables)}.")
        return [by_path.get(entry.path, split or "train") for entry, split in zip(images, splits, strict=True)]
    are_named = not any(splits) and all(names.split_named(entry.name) for entry in images)
    return [names.split_named(entry.name) for entry in images] if are_named else splits


def read(task: Task, entries: list[Entry], tables: list[Entry], decode: Decode = _decode) -> tuple[Marked, list[Entry]]:
    """All images, and the files that were used or are already named as left out."""
    kept = without_annotations(entries, task)
    listings, places = read_listings(tables, kept, task), read_tree({entry.folder for entry in kept}, task)
    kept = [entry for entry in kept if entry.folder in places]
    pixels, counts = decode(kept, task)
    data = Dataset(task.name, pixels, files=image_names(zip((each.path for each in kept), counts, strict=True)))
    images = [entry for entry, count in zip(kept, counts, strict=True) for _ in range(count)]
    data = _labelled(data.with_metadata(_metadata(images, listings)), images, places, listings, task)
    return task.marked(data, _splits(images, places, listings, task)), [*entries, *(each.entry for each in listings)]


def read_arrays(
    task: Task, entries: list[Entry], tables: list[Entry], load: Callable[[Entry], np.ndarray]
) -> tuple[Marked, list[Entry]]:
    """The same for files that each hold one image as numbers."""
    task.note("Each file is one image.")

    def decode(files: list[Entry], task: Task) -> Decoded:
        return gather(lambda: (load(file)[None] for file in files), task, len(files)), [1] * len(files)

    return read(task, entries, tables, decode)


def read_celeba(task: Task, faces: list[Entry], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """The middle of each aligned face. Partition 2 is held out, and the validation partition is trained on."""
    task.note(f"This is CelebA, so the central {CELEBA_CROP} pixels of each face are kept, and partition 2 is tested.")
    partitions = [entry for entry in texts if entry.name.startswith("list_eval_partition.")]
    tables = [entry for entry in texts if entry not in partitions]
    sized = task.but(
        size=task.options.size or (64, 64), label_column="none" if task.label_column is None else task.label_column
    )
    (data, _), used = read(sized, faces, tables, lambda files, task: _decode(files, task, CELEBA_CROP / CELEBA_WIDTH))
    tested = {row[0].partition(".")[0] for entry in partitions for row in text.rows(entry) if row[1:2] == ["2"]}
    held_out = torch.tensor([file.rpartition("/")[2].partition(".")[0] in tested for file in data.files])
    return (replace(data, name="celeba", credit="CelebA (Liu et al., 2015)"), held_out), used + partitions
