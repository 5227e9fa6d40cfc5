"""A file for each image. A table that lists them gives the classes and the split; otherwise their folders do."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from aeviz.datasets.base import Dataset, Split
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.listing import Listing, read_listings
from aeviz.datasets.readers.pictures import SAMPLED, Decoded, decode_all
from aeviz.datasets.readers.pixels import gather
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.datasets.readers.tree import Places, read_tree, without_annotations
from aeviz.images.decoding import Source

MAX_FILE_BYTES = 2**30
CELEBA, CELEBA_CROP, CELEBA_WIDTH = "img_align_celeba", 148, 178

Decode = Callable[[list[Entry], Task], Decoded]


def _source(entry: Entry) -> Source:
    try:
        with entry.open() as file:
            head = file.read(2**16)  # most end within it, and then no large buffer is asked for
            return entry.path, head + file.read(MAX_FILE_BYTES) if len(head) == 2**16 else head
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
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
    data = Dataset(task.name, pixels, files=FileSources([entry.path for entry in kept], counts))
    images = [entry for entry, count in zip(kept, counts, strict=True) for _ in range(count)]
    data = _labelled(data, images, places, listings, task)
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
    sized, tables = task.but(size=task.options.size or (64, 64)), [] if task.label_column is None else texts
    (data, _), used = read(sized, faces, tables, lambda files, task: _decode(files, task, CELEBA_CROP / CELEBA_WIDTH))
    partitions = [entry for entry in texts if entry.name.startswith("list_eval_partition.")]
    tested = {row[0].partition(".")[0] for entry in partitions for row in text.rows(entry) if row[1:2] == ["2"]}
    held_out = torch.tensor([file.rpartition("/")[2].partition(".")[0] in tested for file in data.files])
    return (replace(data, name="celeba", credit="CelebA (Liu et al., 2015)"), held_out), used + partitions
