"""NPY, NPZ (dSprites among them), IDX and the Frey faces. Arrays are streamed, and pickles are refused."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.lib import format as npy

from aeviz.datasets.base import Dataset, image_names
from aeviz.datasets.readers import folder, limits, names, pieces
from aeviz.datasets.readers.columns import SPLIT_TITLES, splits_in
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.pixels import gather
from aeviz.datasets.readers.shapes import FAMOUS_ROWS, MIN_PIXELS, Size, require_first_axis, row_shape, sized_row_shape
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError, Ambiguous

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
FACTOR_ARRAYS = {"latents_classes.npy": ("colour", "shape", "size", "rotation", "x", "y"), "factors.npy": ()}
TITLE_ARRAYS = ("columns", "feature_names")
VALUE_WORDS = {"x", "data", "values", "features", "embeddings", "vectors", "signals"}
METADATA_WORDS = {"meta", "metadata", "info"}
BLOCK_BYTES = 2**21
FREY_BLOCK, FREY_EVERY = 25, 8  # neighbouring frames are near copies, so every eighth block of 25 is held out whole


@dataclass(frozen=True)
class StoredArray:
    """An array of which only the header has been read."""

    entry: Entry
    path: str
    file: str  # its own path, or that of the NPZ that it is in
    shape: tuple[int, ...]
    column_major: bool
    dtype: np.dtype
    offset: int

    @property
    def name(self) -> str:
        """Its own name, or that of its NPZ if `np.savez` made one up."""
        is_unnamed = self.entry.name.startswith(("arr_", "data.npy"))
        return self.file.rpartition("/")[2] if is_unnamed else self.entry.name

    @property
    def is_labels(self) -> bool:
        is_narrow = len(self.shape) < 3 and math.prod(self.shape[1:]) < MIN_PIXELS
        is_named = names.has_word(self.name, names.LABEL_WORDS) and (is_narrow or self.name == self.entry.name)
        return is_named or (is_narrow and self.entry.name in ("arr_1.npy", "arr_3.npy"))

    def blocks(self) -> Iterator[np.ndarray]:
        """Runs of rows. A column-major array has no such runs and comes whole."""
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        limits.require_within(unpacked=self.shape[0] * row_bytes)
        if self.dtype.hasobject or not row_bytes * self.shape[0]:
            raise AevizError(f"{self.path} is empty, or holds pickled objects, which aeviz never opens.")
        rows = self.shape[0] if self.column_major else max(1, BLOCK_BYTES // row_bytes)
        with self.entry.open() as file:
            file.read(self.offset)
            for start in range(0, self.shape[0], rows):
                shape = min(rows, self.shape[0] - start), *self.shape[1:]
                if len(content := file.read(shape[0] * row_bytes)) < shape[0] * row_bytes:
                    raise AevizError(f"{self.path} is cut off: it has fewer rows than its header says.")
                yield np.frombuffer(content, self.dtype).reshape(shape, order="F" if self.column_major else "C")

    def whole(self) -> np.ndarray:
        return np.concatenate(list(self.blocks()))


def stored_array(entry: Entry) -> StoredArray | None:
    """The array in an NPY or IDX file, or None for any other file."""
    source = entry.folder if entry.folder.lower().endswith(".npz") else entry.path
    with entry.open() as file:
        head = file.read(4)
        if len(head) == 4 and head[:2] == b"\0\0" and head[2] in IDX_TYPES and 1 <= head[3] <= 4:
            shape = struct.unpack(f">{head[3]}I", file.read(4 * head[3]))
            return StoredArray(entry, entry.path, source, shape, False, np.dtype(IDX_TYPES[head[2]]), file.tell())
        if head != npy.MAGIC_PREFIX[:4]:
            return None
        file.seek(0)
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, column_major, dtype = read_header(file)
        return StoredArray(entry, entry.path, source, shape or (1,), column_major, dtype, file.tell())


def images_among(arrays: list[StoredArray]) -> list[StoredArray]:
    """The arrays that could hold the images."""
    wide = [each for each in arrays if math.prod(each.shape[1:]) >= 4 and each.entry.name not in FACTOR_ARRAYS]
    wide = [each for each in wide if not each.is_labels]
    lengths = {each.shape[0] for each in wide if not names.is_annotation(each.name)}
    wide = [each for each in wide if not (names.is_annotation(each.name) and each.shape[0] in lengths)]
    if named := [each for each in wide if names.has_word(each.name, names.IMAGE_WORDS)]:
        return [each for each in named if len(each.shape) > 2] or named
    sizes = {math.prod(each.shape[1:]) for each in wide if len(each.shape) > 2}  # rows of other lengths are features
    return [each for each in wide if not sizes or math.prod(each.shape[1:]) in sizes or names.is_numbered(each.name)]


def _are_one_each(parts: list[StoredArray], arrays: list[StoredArray], size: Size) -> bool:
    """One file is one image, unless its shape, a name such as `x_train` or `part-3`, or its labels say otherwise."""
    shapes, files = {part.shape for part in parts}, [part.file.rpartition("/")[2] for part in parts]
    if len({part.file for part in parts}) < max(2, len(parts)):
        return False
    are_numbered, matrices = all(map(names.is_numbered, files)), [shape for shape in shapes if len(shape) == 2]
    words = names.PIECE_WORDS if are_numbered else set(names.SPLIT_WORDS)
    label_counts = {each.shape[0] for each in arrays if each.is_labels and len(each.shape) == 1} - {1}
    are_pieces = all(names.has_word(file, words) for file in files) or {shape[0] for shape in shapes} <= label_counts
    are_stacks = any(len(shape) > 3 or min(shape[0], shape[2]) > 4 for shape in shapes if len(shape) > 2)
    if are_pieces or are_stacks or any(w in FAMOUS_ROWS or sized_row_shape(w, size) for _, w in matrices):
        return shapes == {size}
    if not matrices or any(h == w or not row_shape(w) or (size and size[1] == w) for h, w in matrices):
        return True
    if are_numbered == (len(shapes) == 1):  # `7.npy` like all others, or `cat.npy` of another length than `dog.npy`
        return are_numbered
    advice = f"Give size={matrices[0]} for the first, or size={(row_shape(matrices[0][1]) or ())[1:]} for the second"
    raise Ambiguous(f"Each array could be one image, or have a flat image in each row. {advice}.")


def _labels_for(images: StoredArray, arrays: list[StoredArray], task: Task) -> StoredArray | None:
    """The array that `label_column` names, the one that is named like the images, or the only one that fits them."""
    split, wanted = names.split_named(images.path), task.options.label_column
    fitting = [each for each in arrays if each.shape[0] == images.shape[0] and names.split_named(each.path) == split]
    if wanted is not None:
        return next((each for each in fitting if wanted in (each.name, each.name[:-4])), None)
    named = [each for each in arrays if each.is_labels and names.pair_key(each.path) == names.pair_key(images.path)]
    loose = [each for each in fitting if each.is_labels]
    return named[0] if named else loose[0] if len(loose) == 1 else None


def _vectors_among(arrays: list[StoredArray]) -> list[StoredArray]:
    """The arrays that could hold a table, signals or vectors."""
    found = [each for each in arrays if len(each.shape) > 1 and each.entry.name not in FACTOR_ARRAYS]
    found = [each for each in found if not each.is_labels] or found
    return [each for each in found if names.has_word(each.name, VALUE_WORDS)] or found


def _as_columns(task: Task, arrays: list[StoredArray]) -> Marked:
    """A table from a structured array, or from an NPZ file with an array for each column."""
    import pandas as pd

    from aeviz.datasets.readers import sheets, vectors

    columns = {each.name[:-4]: each.whole() for each in arrays}
    frame = pd.DataFrame(arrays[0].whole() if arrays[0].dtype.names else columns)
    data, held_out = vectors.from_sheet(sheets.of_frame(frame), task.but(kind=task.kind or "table"))
    return replace(data, files=image_names([(arrays[0].file, len(data))])), held_out


def _are_columns(arrays: list[StoredArray]) -> bool:
    is_one_file = len({(each.file, each.shape) for each in arrays}) == 1 and len(arrays[0].shape) == 1
    return is_one_file and (len(arrays) > 1 or bool(arrays[0].dtype.names))


def _vectors(task: Task, parts: list[StoredArray], arrays: list[StoredArray]) -> Dataset:
    """Their columns have the titles of an array such as `feature_names`, if there is one."""
    import pandas as pd

    from aeviz.datasets.readers import sheets, vectors

    if len(shapes := {part.shape[1:] for part in parts}) > 1:
        raise AevizError(
            f"The rows of {listed(part.path for part in parts)} differ in length: {listed(sorted(shapes))}."
        )
    blocks = (block for part in parts for block in part.blocks())
    if titles := [each for each in arrays if each.name[:-4] in TITLE_ARRAYS and each.shape == parts[0].shape[1:]]:
        frame = pd.DataFrame(np.concatenate(list(blocks)), columns=titles[0].whole().astype(str), copy=False)
        return vectors.from_sheet(sheets.of_frame(frame), task)[0]
    return vectors.from_blocks(blocks, (sum(part.shape[0] for part in parts), *parts[0].shape[1:]), task)


def read(task: Task, arrays: list[StoredArray], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All examples, and the files that were used."""
    if task.kind != "image" and _are_columns(arrays):
        return _as_columns(task, arrays), [each.entry for each in arrays]
    naming = [each.entry for each in arrays if each.name[:-4] in TITLE_ARRAYS]
    task = task.but(kind="table") if naming and not task.kind and all(len(a.shape) < 3 for a in arrays) else task
    parts = (_vectors_among(arrays) or arrays[:1]) if task.wants_vectors else images_among(arrays)
    if not task.wants_vectors and _are_one_each(parts, arrays, task.options.size):
        by_file = {replace(part.entry, path=part.file): part for part in parts}
        marked, used = folder.read_arrays(task, list(by_file), texts, lambda file: by_file[file].whole())
        return marked, [*used, *(part.entry for part in parts)]
    train, test = pieces.by_split(parts)
    labels = {part: _labels_for(part, arrays, task) for part in train + test}
    are_shards = all(names.is_shard(part.file.rpartition("/")[2]) for part in train) or len(train) == 1
    if not train or len({part.file for part in train}) < len(train) or (any(labels.values()) and not are_shards):
        found = listed([f"{each.path} {each.shape}" for each in train or arrays], 8)
        if not train and not task.kind:
            raise Ambiguous(f"None of its arrays holds images: {found}.{task.other_kinds}")
        raise AevizError(f"It is not clear which array holds the data: {found}. Give that file, or name it `x`.")
    counts = {part.path: part.shape[0] for part in labels}
    total, used = sum(counts.values()), [each.entry for each in [*labels, *labels.values()] if each]
    task.note(f"The {total:,} {'rows' if task.wants_vectors else 'images'} come from {listed(counts)}.")

    def blocks() -> Iterator[np.ndarray]:
        done = 0
        for part in labels:
            if is_turned := len(part.shape) == 3 and part.entry.suffix != ".npy" and names.is_transposed(part.name):
                task.note(names.TRANSPOSED)
            for block in part.blocks():
                yield block.swapaxes(1, 2) if is_turned else block
                task.report(done := done + len(block), total)

    given = [each for each in labels.values() if each]
    if task.wants_vectors:
        data, used = _vectors(task.but(label_column="none") if given else task, list(labels), arrays), used + naming
    else:
        require_first_axis(train[0].shape, task)
        data = Dataset(task.name, gather(blocks, task, total))
    data = replace(data, files=image_names(counts.items()))
    if given:
        rows = [np.full((part.shape[0], 1), None) if not each else each.whole() for part, each in labels.items()]
        if list(map(len, rows)) != list(counts.values()):
            raise AevizError(f"The labels in {listed(each.path for each in given)} are not as many as their rows.")
        rows = [each.reshape(len(each), -1) for each in rows]
        if len(given) < len(labels):  # None can stand only beside single values, such as the hot place of a row
            rows = [x.argmax(1)[:, None] if x.shape[1] > 1 and (x.sum(1) == 1).all() else x for x in rows]
        data = task.with_targets(data, np.concatenate(rows), listed(each.path for each in given))
    elif data.labels is None:
        data, label_files = pieces.labelled(data, task, counts, texts)
        used += label_files
    if len(notes := [each for each in texts if each not in used and names.has_word(each.name, METADATA_WORDS)]) == 1:
        data = pieces.described(data, task, notes)
        used += notes if data.metadata is not None else []
    beside = [each for each in arrays if each.shape == (total,) and each.file == train[0].file and each.dtype != object]
    task.note_metadata([each.name[:-4] for each in beside if each.entry not in used])
    data = data.with_metadata({each.entry.name[:-4]: each.whole() for each in beside})
    used += [each.entry for each in beside]
    for array in (each for each in arrays if each.entry.name in FACTOR_ARRAYS):
        titles, count = FACTOR_ARRAYS[array.entry.name], math.prod(array.shape[1:])
        titles = titles if len(titles) == count else tuple(f"factor {i + 1}" for i in range(count))
        data, used = task.with_targets(data, array.whole(), array.path, titles), [*used, array.entry]
    columns = [each for each in arrays if each.shape == (total,) and SPLIT_TITLES.fullmatch(each.name[:-4])]
    splits = splits_in({each.name[:-4]: each.whole().astype(str) for each in columns}, total, None, task)
    if any(splits):
        return task.marked(data, splits), [*used, *(each.entry for each in columns)]
    return (data, torch.arange(total) >= sum(part.shape[0] for part in train)), used


def read_frey(task: Task, entry: Entry) -> Marked:
    """The faces of a MATLAB file whose variable `ff` has one in each column."""
    from scipy.io import loadmat

    try:
        with entry.open() as file:
            faces = loadmat(file, variable_names=["ff"]).get("ff")
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise AevizError(f"This MATLAB file cannot be read: {error}.") from error
    if faces is None or faces.ndim != 2 or len(faces) != 560 or faces.dtype != np.uint8:
        raise AevizError("A .mat file must hold the Frey faces: a uint8 variable `ff` with 560 rows.")
    task.note(f"These are the Frey faces: video frames, of which every {FREY_EVERY}th block is held out.")
    pixels = gather(lambda: iter([faces.T.reshape(-1, 28, 20)]), task)
    data = Dataset("frey", pixels, credit="Frey faces: Brendan Frey", files=image_names([(entry.path, len(pixels))]))
    return data, torch.arange(len(data)) // FREY_BLOCK % FREY_EVERY == FREY_EVERY // 2
