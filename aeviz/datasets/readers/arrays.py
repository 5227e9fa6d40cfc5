"""NPY, NPZ (the published dSprites file among them) and IDX. Arrays are streamed, and pickles are refused."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.lib import format as npy

from aeviz.datasets.base import Dataset, class_labels
from aeviz.datasets.readers import limits
from aeviz.datasets.readers.entries import Entry, split_named
from aeviz.datasets.readers.pixels import PixelCollector
from aeviz.errors import AevizError

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
IMAGE_WORDS = {"x", "images", "image", "imgs", "img", "pixels", "data"}
LABEL_WORDS = {"y", "labels", "label", "targets", "target"}
DSPRITES_FACTORS = ("colour", "shape", "size", "rotation", "x", "y")
BLOCK_BYTES = 2**23


@dataclass(frozen=True)
class StoredArray:
    """An array of which only the header has been read."""

    entry: Entry
    shape: tuple[int, ...]
    dtype: np.dtype
    column_major: bool
    offset: int

    @property
    def words(self) -> set[str]:
        return set(re.split(r"[^a-z0-9]+", self.entry.name.lower()))

    def blocks(self) -> Iterator[np.ndarray]:
        """Runs of rows. A column-major array has no such runs and comes whole."""
        if self.dtype.hasobject:
            raise AevizError(f"{self.entry.name} holds pickled objects, which aeviz never opens. Save a plain array.")
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        limits.require_unpackable(self.shape[0] * row_bytes)
        if not row_bytes * self.shape[0]:
            raise AevizError(f"{self.entry.name} is empty.")
        rows = self.shape[0] if self.column_major else max(1, BLOCK_BYTES // row_bytes)
        with self.entry.open() as file:
            file.read(self.offset)
            for start in range(0, self.shape[0], rows):
                count = min(rows, self.shape[0] - start)
                content = file.read(count * row_bytes)
                if len(content) < count * row_bytes:
                    raise AevizError(f"{self.entry.name} is cut off: it has fewer rows than its header says.")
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
            return StoredArray(entry, shape, np.dtype(IDX_TYPES[head[2]]), False, file.tell())
        if head != npy.MAGIC_PREFIX[:4]:
            return None
        file.seek(0)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, column_major, dtype = read_header(file)
        return StoredArray(entry, shape, dtype, column_major, file.tell())


def _images_among(arrays: list[StoredArray]) -> list[StoredArray]:
    """The array of images, or one for each split."""
    wide = [array for array in arrays if len(array.shape) >= 2 and not array.words & LABEL_WORDS]
    found = (
        [array for array in wide if array.words & IMAGE_WORDS]
        or [array for array in wide if len(array.shape) > 2]
        or wide
    )
    splits = [split_named(array.entry.name) for array in found]
    if len(found) == 1 or (None not in splits and splits.count("train") == 1):
        return sorted(found, key=lambda array: split_named(array.entry.name) != "train")
    listed = ", ".join(f"{array.entry.name} {array.shape}" for array in (found or arrays)[:8])
    raise AevizError(f"It is not clear which array holds the images: {listed}. Name that one `images`.")


def _labels_for(images: StoredArray, arrays: list[StoredArray]) -> list[object] | None:
    def is_for(array: StoredArray) -> bool:
        return array.words - LABEL_WORDS - {"idx1"} == images.words - IMAGE_WORDS - {"idx3"}

    named = [array for array in arrays if array.shape and array.words & LABEL_WORDS and is_for(array)]
    unnamed = [array for array in arrays if array.shape == images.shape[:1] and "arr" in array.words]
    if not named + unnamed:
        return None
    array = (named + unnamed)[0]
    if array.shape[0] != images.shape[0]:
        raise AevizError(f"{array.entry.name} has {array.shape[0]} labels for {images.shape[0]} images.")
    values = array.whole().reshape(array.shape[0], -1)
    if values.shape[1] > 1:  # one-hot rows are classes; several labels per image are not
        return values.argmax(1).tolist() if values.dtype.kind in "buif" and (values.sum(1) == 1).all() else None
    return list((values.astype(str) if values.dtype.kind == "S" else values)[:, 0].tolist())


def _with_factors(data: Dataset, arrays: list[StoredArray]) -> Dataset:
    for array in arrays:
        if array.entry.name in ("latents_classes.npy", "factors.npy"):
            if len(array.shape) != 2 or array.shape[0] != len(data):
                raise AevizError(f"{array.entry.name} has shape {array.shape}, not one row for each of the images.")
            factors = torch.from_numpy(array.whole().astype(np.float32))
            if not factors.isfinite().all():
                raise AevizError(f"Some values of {array.entry.name} are NaN or infinite.")
            published = array.entry.name == "latents_classes.npy" and array.shape[1] == len(DSPRITES_FACTORS)
            names = DSPRITES_FACTORS if published else tuple(f"factor {i + 1}" for i in range(array.shape[1]))
            varying = [i for i, column in enumerate(factors.T) if column.min() < column.max()]
            if varying:
                return replace(data, factors=factors[:, varying], factor_names=tuple(names[i] for i in varying))
    return data


def read(name: str, arrays: list[StoredArray]) -> tuple[Dataset, torch.Tensor]:
    """All images, and a mask of those that came marked as held out."""
    parts, collector = _images_among(arrays), PixelCollector()
    for part in parts:
        for block in part.blocks():
            collector.add(block, sum(each.shape[0] for each in parts))
    data = Dataset(name, collector.pixels())
    labels = [_labels_for(part, arrays) for part in parts]
    if None not in labels:
        index, label_names = class_labels([label for part in labels for label in part or []])
        data = replace(data, labels=index, label_names=label_names)
    return _with_factors(data, arrays), torch.arange(len(data)) >= parts[0].shape[0]
