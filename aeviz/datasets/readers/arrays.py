"""NPY, NPZ (the published dSprites file among them) and IDX. Arrays are streamed, and pickles are refused."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.lib import format as npy

from aeviz.datasets.base import Dataset, Split
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import limits, names
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.label_files import labels_beside
from aeviz.datasets.readers.pixels import MIN_PIXELS, gather, row_shape
from aeviz.datasets.readers.task import Marked, Task, counted, each_image, listed
from aeviz.datasets.readers.tree import read_tree
from aeviz.errors import AevizError

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
DSPRITES_FACTORS = ("colour", "shape", "size", "rotation", "x", "y")
FACTOR_ARRAYS = ("latents_classes.npy", "factors.npy")
BLOCK_BYTES = 2**21


@dataclass(frozen=True)
class StoredArray:
    """An array of which only the header has been read."""

    entry: Entry
    shape: tuple[int, ...]
    dtype: np.dtype
    column_major: bool
    offset: int
    is_idx: bool = False

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def file(self) -> str:
        """Its own file, or the NPZ that it is in."""
        return self.entry.folder if self.entry.folder.lower().endswith(".npz") else self.path

    @property
    def titles(self) -> tuple[str, str]:
        """The name of its file, then its own name."""
        return self.file.rpartition("/")[2], self.entry.name

    @property
    def role(self) -> str | None:
        """Whether its own name, or else its file's, calls it images or labels."""
        is_unnamed = "arr" in names.words(self.entry.name) or self.entry.name == "data.npy"
        could_be_labels = len(self.shape) < 3 and math.prod(self.shape[1:]) < MIN_PIXELS
        for title in self.titles if is_unnamed else self.titles[1:]:
            if names.LABEL_WORDS.intersection(names.words(title)) and (could_be_labels or title == self.entry.name):
                return "labels"
            if names.IMAGE_WORDS.intersection(names.words(title)):
                return "images"
        return None

    @property
    def split(self) -> Split | None:
        return names.split_named(*self.path.split("/"))

    @property
    def key(self) -> tuple[object, ...]:
        """What images and their labels have in common."""
        marks = {word for word in names.words(self.path) if word in names.SPLIT_WORDS}
        return names.stem(self.path), marks

    def blocks(self) -> Iterator[np.ndarray]:
        """Runs of rows. A column-major array has no such runs and comes whole."""
        if self.dtype.hasobject:
            raise AevizError(f"{self.path} holds pickled objects, which aeviz never opens. Save a plain array.")
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        limits.require_unpackable(self.shape[0] * row_bytes)
        if not row_bytes * self.shape[0]:
            raise AevizError(f"{self.path} is empty.")
        rows = self.shape[0] if self.column_major else max(1, BLOCK_BYTES // row_bytes)
        with self.entry.open() as file:
            file.read(self.offset)
            for start in range(0, self.shape[0], rows):
                count = min(rows, self.shape[0] - start)
                content = file.read(count * row_bytes)
                if len(content) < count * row_bytes:
                    raise AevizError(f"{self.path} is cut off: it has fewer rows than its header says.")
                block = np.frombuffer(content, self.dtype)
                yield block.reshape((count, *self.shape[1:]), order="F" if self.column_major else "C")

    def whole(self) -> np.ndarray:
        return np.concatenate(list(self.blocks()))


def stored_array(entry: Entry) -> StoredArray | None:
    """The array in an NPY or IDX file, or None for any other file."""
    with entry.open() as file:
        head = file.read(4)
        if len(head) == 4 and head[:2] == b"\0\0" and head[2] in IDX_TYPES and 1 <= head[3] <= 4:
            shape = struct.unpack(f">{head[3]}I", file.read(4 * head[3]))
            return StoredArray(entry, shape, np.dtype(IDX_TYPES[head[2]]), False, file.tell(), is_idx=True)
        if head != npy.MAGIC_PREFIX[:4]:
            return None
        file.seek(0)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, column_major, dtype = read_header(file)
        return StoredArray(entry, shape, dtype, column_major, file.tell())


def images_among(arrays: list[StoredArray]) -> list[StoredArray]:
    """The arrays that could hold the images."""
    wide = [each for each in arrays if len(each.shape) > 1 and each.role != "labels"]
    wide = [each for each in wide if each.entry.name not in FACTOR_ARRAYS and math.prod(each.shape[1:]) >= 4]
    if named := [each for each in wide if each.role == "images"]:
        return [each for each in named if len(each.shape) > 2] or named
    stacks = [each for each in wide if len(each.shape) > 2]
    sizes = {math.prod(each.shape[1:]) for each in stacks}
    return [each for each in wide if not stacks or math.prod(each.shape[1:]) in sizes]


def _is_one_image(shape: tuple[int, ...]) -> bool:
    if len(shape) == 2:
        return shape[0] == shape[1] or not row_shape(shape[1])
    return len(shape) == 3 and shape[2] in (1, 3, 4)


def _labels_for(images: StoredArray, arrays: list[StoredArray], task: Task) -> StoredArray | None:
    beside = [each for each in arrays if each.shape and each is not images]
    fitting = [each for each in beside if each.shape[0] == images.shape[0] and each.split == images.split]
    if isinstance(wanted := task.options.label_column, str) and task.wants_labels:
        if chosen := [each for each in fitting if any(wanted in (title, title[:-4]) for title in each.titles)]:
            return chosen[0]
    elif wanted is None:
        named = [each for each in beside if each.role == "labels" and each.key == images.key]
        unnamed = [each for each in fitting if each.file == images.file and "arr" in names.words(each.entry.name)]
        loose = [each for each in fitting if each.role == "labels"]
        return next(iter(named + [each for each in unnamed if len(each.shape) == 1] + loose * (len(loose) == 1)), None)
    if task.wants_labels and images.split != "test":
        raise AevizError(f"No array of labels is called {wanted!r}. There are {listed(e.path for e in arrays)}.")
    return None


def _label_values(labels: StoredArray | None, images: StoredArray, task: Task) -> list[object]:
    if labels is None:
        return [None] * images.shape[0]
    if labels.shape[0] != images.shape[0]:
        raise AevizError(f"{labels.path} has {labels.shape[0]:,} labels for {images.shape[0]:,} images.")
    values = labels.whole().reshape(labels.shape[0], -1)
    if values.shape[1] == 1:
        return (values.astype(str) if values.dtype.kind == "S" else values)[:, 0].tolist()
    if values.dtype.kind in "buif" and (values.sum(1) == 1).all():  # one-hot rows are classes
        return values.argmax(1).tolist()
    task.note(f"{labels.path} has several values for each image, so it gives no classes.")
    return [None] * images.shape[0]


def _with_factors(data: Dataset, arrays: list[StoredArray], task: Task) -> Dataset:
    for array in arrays:
        if array.entry.name in FACTOR_ARRAYS:
            if len(array.shape) != 2 or array.shape[0] != len(data):
                raise AevizError(f"{array.path} has shape {array.shape}, not one row for each of the images.")
            factors = torch.from_numpy(array.whole().astype(np.float32))
            if not factors.isfinite().all():
                raise AevizError(f"Some values of {array.path} are NaN or infinite.")
            published = array.entry.name == "latents_classes.npy" and array.shape[1] == len(DSPRITES_FACTORS)
            titles = DSPRITES_FACTORS if published else tuple(f"factor {i + 1}" for i in range(array.shape[1]))
            if varying := [i for i, column in enumerate(factors.T) if column.min() < column.max()]:
                task.note(f"The true factors come from {array.path}.")
                return replace(data, factors=factors[:, varying], factor_names=tuple(titles[i] for i in varying))
    return data


def _read_one_each(task: Task, parts: list[StoredArray]) -> Marked:
    """Each file is one image, so its folders are read like those of pictures."""
    tree = read_tree({part.entry.folder for part in parts}, task)
    parts = [part for part in parts if part.entry.folder in tree.places]
    task.note(f"Each of {counted(len(parts), 'array')} is one image.")
    pixels = gather(lambda: (part.whole()[None] for part in parts), task, len(parts))
    data = Dataset(task.name, pixels, files=FileSources([part.path for part in parts], [1] * len(parts)))
    splits, classes = zip(*(tree.places[part.entry.folder] for part in parts), strict=True)
    return task.labelled(data, classes, "the folders"), torch.tensor([split == "test" for split in splits])


def _classes_of(parts: list[StoredArray], task: Task) -> list[str | None]:
    """For files such as `cat.npy` beside `dog.npy`, the class of each. The pieces of a whole have none."""
    if len({part.entry.folder for part in parts if part.file == part.path}) > 1:
        tree = read_tree({part.file.rpartition("/")[0] for part in parts}, Task(task.name))
        classes = [tree.places.get(part.file.rpartition("/")[0], (None, None))[1] for part in parts]
        if any(classes):
            return classes
    return [None if names.is_shard(part.titles[0]) else names.title(part.titles[0]) for part in parts]


def _place(part: StoredArray) -> int:
    """Training images come first, then validation, then test."""
    return 0 if part.split == "train" else 2 - names.is_validation(part.path)


def read(task: Task, arrays: list[StoredArray], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All images, and the files that were used."""
    parts = images_among(arrays)
    are_apart = len({part.file for part in parts}) == len(parts)
    if len(parts) > 2 and are_apart and all(_is_one_image(part.shape) for part in parts):
        return _read_one_each(task, parts), [part.entry for part in parts]
    if any(part.split == "train" for part in parts):
        parts = sorted((part for part in parts if part.split), key=_place)
    labels = [_labels_for(part, arrays, task) for part in parts]
    trained = [part for part in parts if part.split == parts[0].split]
    are_shards = all(names.is_shard(part.titles[0]) for part in trained)
    are_rivals = len({part.file for part in trained}) < len(trained) or (any(labels) and not are_shards)
    if not parts or (len(trained) > 1 and are_rivals):
        found = listed([f"{each.path} {each.shape}" for each in trained or arrays], 8)
        raise AevizError(f"It is not clear which array holds the images: {found}. Give that file, or name it `images`.")
    if len(shape := parts[0].shape) == 3 and shape[0] == shape[1] > 8 and not 4 < shape[2] < 4 * shape[0]:
        raise AevizError(
            f"{parts[0].path} has shape {shape}, which looks like one picture, or like images along the last axis. "
            "Save them along the first: (N, H, W)."
        )
    total = sum(part.shape[0] for part in parts)
    task.note(f"The {total:,} images come from {listed(part.path for part in parts)}.")

    def blocks() -> Iterator[np.ndarray]:
        done = 0
        for part in parts:
            if is_turned := part.is_idx and len(part.shape) == 3 and names.is_transposed(part.entry.name):
                task.note(names.TRANSPOSED)
            for block in part.blocks():
                yield block.swapaxes(1, 2) if is_turned else block
                task.report(done := done + len(block), total)

    counts = [part.shape[0] for part in parts]
    data = Dataset(task.name, gather(blocks, task, total), files=FileSources([part.path for part in parts], counts))
    label_files, lines = labels_beside([part.path for part in parts], counts, [] if any(labels) else texts)
    if any(labels):
        values = [value for each, part in zip(labels, parts, strict=True) for value in _label_values(each, part, task)]
        data = task.labelled(data, values, listed(each.path for each in labels if each))
    elif label_files:
        data = task.labelled(data, lines, listed(each.path for each in label_files))
    else:
        classes = _classes_of(parts, task) if len(trained) > 1 else []
        values = each_image(classes, counts) if len(set(classes)) > 1 else []
        data = task.labelled(data, values, "the names of the files")
    held_out = torch.arange(total) >= sum(part.shape[0] for part in trained)
    used = [*parts, *filter(None, labels), *(each for each in arrays if each.entry.name in FACTOR_ARRAYS)]
    marked = _with_factors(data, arrays, task), held_out if parts[0].split == "train" else None
    return marked, [*(each.entry for each in used), *label_files]
