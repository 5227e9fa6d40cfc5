"""Picture files. Their folders, or a table that lists them, give the classes and the split."""

import zipfile
import zlib
from collections.abc import Iterator

import numpy as np
import torch

from aeviz.datasets.base import Dataset
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.listing import Listing
from aeviz.datasets.readers.pictures import decode_all
from aeviz.datasets.readers.task import Marked, Task, counted, each_image, listed
from aeviz.datasets.readers.tree import read_tree
from aeviz.errors import AevizError
from aeviz.images.decoding import Source

MAX_FILE_BYTES = 2**30


def _source(entry: Entry) -> Source:
    try:
        with entry.stored() as stored:
            file = entry.unpacking(stored)
            head = file.read(2**16)  # most end within it, and then no large buffer is asked for
            return entry.path, head + file.read(MAX_FILE_BYTES) if len(head) == 2**16 else head
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
        return entry.path, b""


def decode_files(entries: list[Entry], task: Task, crop: float | None = None) -> tuple[Dataset, list[int]]:
    """The pictures in these files, and how many each gave. Damaged ones are named and left out."""

    def sources(step: int) -> Iterator[Source]:
        return (_source(entry) for entry in entries[::step])

    at = len(task.notes)
    pixels, counts = decode_all(sources, len(entries), task, crop)
    damaged = [entry.path for entry, count in zip(entries, counts, strict=True) if not count]
    files = counted(len(entries) - len(damaged), "picture file")
    pages = " Each page of a TIFF is an image." if max(counts) > 1 else ""
    task.notes.insert(at, f"The {len(pixels):,} images come from {files}.{pages}")
    if damaged:
        task.note(f"Left out, as damaged or not images: {listed(damaged)}.")
    places = FileSources([entry.path for entry in entries], counts)
    return Dataset(task.name, pixels, skipped=len(damaged), files=places), counts


def read(task: Task, entries: list[Entry], listing: Listing | None) -> Marked:
    """All pictures, and a mask of those that are marked as test images."""
    tree = read_tree({entry.folder for entry in entries}, task)
    entries = [entry for entry in entries if entry.folder in tree.places]
    is_asked = task.options.label_column is not None and task.wants_labels
    if is_asked and not listing:
        raise AevizError("label_column= needs a table beside the pictures that has their file names in a column.")
    data, counts = decode_files(entries, task)
    if listing and listing.labels and (is_asked or not tree.has_classes):
        labels, source = [listing.labels.get(entry.path) for entry in entries], listed(listing.sources)
    else:
        labels, source = [tree.places[entry.folder][1] for entry in entries], "the folders"
    if listing and listing.tested and not tree.has_split:
        task.note(f"The split comes from {listed(entry.path for entry in listing.entries)}.")
        tested = [entry.path in listing.tested for entry in entries]
    else:
        tested = [tree.places[entry.folder][0] == "test" for entry in entries]
    return task.labelled(data, each_image(labels, counts), source), torch.from_numpy(np.repeat(tested, counts))
