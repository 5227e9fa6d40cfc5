"""A user's own data: list what is at a path, decide which of it is the data set, and hand that to its reader."""

import contextlib
import csv
import hashlib
import itertools
import lzma
import math
import os
import struct
import tarfile
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

from aeviz.datasets.builtin import frey
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import arrays, celeba, folder, limits, names, table, text
from aeviz.datasets.readers.columns import FILE_NAME
from aeviz.datasets.readers.entries import ARCHIVE_SUFFIXES, Entry, archive_entries, file_entry, folder_entries
from aeviz.datasets.readers.inventory import (
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    Inventory,
    is_picture,
    is_pixel_table,
    take_stock,
)
from aeviz.datasets.readers.listing import read_listing
from aeviz.datasets.readers.memory import in_memory
from aeviz.datasets.readers.pixels import MIN_PIXELS
from aeviz.datasets.readers.task import Marked, OnProgress, Task, listed
from aeviz.errors import AevizError, Ambiguous
from aeviz.recipes.schema import Reading

KINDS = "a folder, ZIP or tar archive of images, NPZ, NPY, IDX, Parquet, or a table of pixels"
DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, csv.Error, struct.error)
UNPACKING = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, tarfile.TarError)


def _outnumbers(found: Inventory, pictures: int) -> str | None:
    """The kind of file that holds many images each, unless the pictures are the data and it only describes them."""
    stacks = arrays.images_among(found.arrays)
    large = [array for array in stacks if math.prod(array.shape[1:]) >= MIN_PIXELS]
    if stacks and ((not pictures and (large or not found.tables)) or sum(a.shape[0] for a in large) > 2 * pictures):
        return "arrays"
    rows = itertools.chain.from_iterable(map(text.lines, found.tables))
    if any(itertools.islice(rows, 2 * pictures + bool(pictures), None)):
        return "tables"
    return "parquets" if found.parquets and pictures < 100 else None


def _read_pictures(task: Task, found: Inventory) -> tuple[Marked, list[Entry]]:
    if not (faces := celeba.faces_among(task.name, found.pictures)):
        listing = read_listing(found.texts + found.tables, found.pictures, task)
        return folder.read(task, found.pictures, listing), [*found.pictures, *(listing.entries if listing else [])]
    partition = next((entry for entry in found.texts if entry.name in celeba.PARTITIONS), None)
    is_asked = task.options.label_column is not None and task.wants_labels
    listing = read_listing(found.texts, faces, task) if is_asked else None
    if is_asked and not listing:
        raise AevizError(f"No list beside the faces has a column {task.options.label_column!r}.")
    used = [*faces, *filter(None, [partition]), *(listing.entries if listing else [])]
    return celeba.read(task, faces, partition, listing), used


def _read_entries(task: Task, entries: list[Entry], stack: contextlib.ExitStack, unpacks: bool = True) -> Marked:
    found = take_stock(entries, task, stack)
    kind = _outnumbers(found, len(found.pictures))
    if not kind and len(found.pictures) < 2 and found.archives and unpacks:  # Kaggle's train.zip beside its test.zip
        inner = [each for entry in found.archives for each in archive_entries(entry, stack, f"{entry.path}/")]
        limits.require_countable(len(inner))
        limits.require_unpackable(sum(entry.size for entry in inner))
        return _read_entries(task, [each for each in entries if each not in found.archives] + inner, stack, False)
    narrow = [entry for entry in found.texts if entry.suffix in TABLE_SUFFIXES]
    if kind == "parquets":
        from aeviz.datasets.readers import parquet

        (data, held_out), used = parquet.read(task, found.parquets)
    elif kind == "arrays" or (not kind and found.arrays and not found.pictures):
        (data, held_out), used = arrays.read(task, found.arrays, found.texts)
    elif kind == "tables" or (narrow and not found.pictures):
        (data, held_out), used = table.read(task, found.tables or narrow, found.texts)
    elif found.pictures:
        (data, held_out), used = _read_pictures(task, found)
    else:
        raise AevizError(f"None of its {len(entries):,} files is an image, an array or a table of pixels.")
    read = set(used)
    unused = [entry.path for entry in [*found.pictures, *found.beside_pictures()] if entry not in read]
    if unused:
        task.note(f"Left out, as no part of the data set: {listed(unused)}.")
    return replace(data, skipped=data.skipped + (0 if kind else len(unused) + found.litter)), held_out


def _labels_beside(path: Path) -> list[Entry]:
    """For `train-imgs.npz`, such a file as `train-labels.npz`."""

    def key(name: str) -> tuple[object, ...]:
        return names.stem(name), [word for word in names.words(name) if word in names.SPLIT_WORDS]

    if not names.IMAGE_WORDS.intersection(names.words(path.name)):
        return []
    beside = (each for each in path.parent.iterdir() if names.LABEL_WORDS.intersection(names.words(each.name)))
    found = [file_entry(each) for each in sorted(beside) if each != path and key(each.name) == key(path.name)]
    return [each for each in found if Path(each.handle).is_file()][:1]


def _lists_pictures(entry: Entry) -> bool:
    row = text.opening(entry).rows[-1]
    return not is_pixel_table(entry) and len(row) < 16 and any(map(FILE_NAME.fullmatch, row))


def _read_list(task: Task, path: Path) -> Marked:
    """A table that names picture files, which lie in its folder or below."""
    entry = file_entry(path)
    pictures = [each for each in folder_entries(path.parent) if FILE_NAME.fullmatch(each.name) and not each.is_litter]
    if not (listing := read_listing([entry], pictures, task)):
        raise AevizError("It names picture files, but they are not in its folder. Put it beside them.")
    return folder.read(task, [picture for picture in pictures if picture.path in listing.named], listing)


def _read_file(task: Task, path: Path, stack: contextlib.ExitStack) -> Marked:
    entry = file_entry(path)
    if entry.suffix == ".mat":
        with entry.open() as file:
            faces, held_out = frey.read_whole(file)
        task.note(f"These are the Frey faces: video frames, of which every {frey.EVERY}th block is held out.")
        faces = in_memory(replace(faces, files=FileSources([path.name], [len(faces)])), task.options)
        task.notes += faces.notes
        return faces, held_out
    if entry.suffix in (".npz", ".parquet") or arrays.stored_array(entry):
        alone = file_entry(path, path.name.lstrip("."))
        return _read_entries(task, [alone, *_labels_beside(path)], stack)
    if entry.suffix in TEXT_SUFFIXES or is_pixel_table(entry):
        if _lists_pictures(entry):
            return _read_list(task, path)
        return table.read(task, [entry], [each for each in _labels_beside(path) if each.suffix in TEXT_SUFFIXES])[0]
    if entry.suffix in ARCHIVE_SUFFIXES or zipfile.is_zipfile(path):
        beside = celeba.lists_beside(path) if task.name == celeba.FOLDER else []
        return _read_entries(task, archive_entries(entry, stack) + beside, stack)
    if is_picture(entry):
        return folder.read(task, [entry], None)
    raise AevizError(f"This is not a data set. Give {KINDS}.")


def stamp(path: Path) -> str:
    """A hash of the name, size and time of each file that reading `path` looks at."""
    digest = hashlib.sha256()
    with contextlib.suppress(AevizError, *DAMAGE, *UNPACKING):  # reading it then says what is wrong
        entries = folder_entries(path) if path.is_dir() else [file_entry(path), *_labels_beside(path)]
        if path.is_file() and entries[0].suffix in TEXT_SUFFIXES and _lists_pictures(entries[0]):
            entries = folder_entries(path.parent)
        for entry in entries + (celeba.lists_beside(path) if path.stem == celeba.FOLDER else []):
            if not entry.is_litter:
                status = os.stat(entry.handle)
                digest.update(ascii((entry.path, status.st_size, status.st_mtime_ns, status.st_ino)).encode())
    return digest.hexdigest()


def read_path(path: Path, options: Reading | None = None, on_progress: OnProgress | None = None) -> Marked:
    """All images at `path`, with the reader's notes, and a mask of those that come marked as test images."""
    name = path.resolve().name if path.is_dir() else path.name.removesuffix(file_entry(path).packing).rsplit(".", 1)[0]
    task = Task(name, options or Reading(), on_progress)
    try:
        with contextlib.ExitStack() as stack:
            if path.is_dir():
                beside = celeba.lists_beside(path) if name == celeba.FOLDER else []
                data, held_out = _read_entries(task, folder_entries(path) + beside, stack)
            else:
                data, held_out = _read_file(task, path, stack)
    except AevizError as error:
        raise (Ambiguous if isinstance(error, Ambiguous) else AevizError)(f"{path.name or path}: {error}") from error
    except (*DAMAGE, *UNPACKING) as error:
        raise AevizError(f"{path.name or path}: It is damaged, cut off or unreadable ({error}).") from error
    task.report(1, 1)
    return replace(data, notes=tuple(task.notes)), held_out
