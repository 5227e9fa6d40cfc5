"""Images that are already in memory: arrays, pictures, data frames, and torch or Hugging Face data sets."""

import io
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, IterableDataset, Subset

from aeviz.datasets.base import UNLABELLED, Dataset
from aeviz.datasets.readers import limits, names, table, text
from aeviz.datasets.readers.columns import MIN_PACKED, SPLIT_TITLES, label_position, splits_in
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.pictures import SAMPLED, Decoded, decode_all
from aeviz.datasets.readers.pixels import fitted, gather
from aeviz.datasets.readers.shapes import MAX_BESIDE, note_size, require_first_axis
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError
from aeviz.images.opening import as_array
from aeviz.recipes.schema import Reading

BLOCK = 1024  # images
MAX_CLASSES = 2**15


def _is_picture(value: Any) -> bool:
    """A Pillow image, a file's content, or its path."""
    is_path = (isinstance(value, str) or hasattr(value, "suffix")) and names.FILE_NAME.fullmatch(str(value))
    return bool(is_path) or isinstance(value, Image.Image | bytes)


def _is_image(value: Any) -> bool:
    is_list = isinstance(value, list) and any(map(_is_picture, value[:1]))
    return _is_picture(value) or is_list or as_array(value).size >= MIN_PACKED


def _split_keys(item: Any) -> list[str]:
    return [key for key in item if SPLIT_TITLES.fullmatch(str(key))] if isinstance(item, Mapping) else []


def _keys(item: Mapping[Any, Any], task: Task) -> tuple[Any, Any]:
    """The key of the images, and that of their label or None."""
    label = label_position(["" if key == "x" else str(key) for key in item], task.label_column)
    label_key = None if label is None else list(item)[label]
    found = [key for key in item if key != label_key and _is_image(item[key])]
    found = [key for key in found if not names.is_annotation(str(key))] or found
    found = [key for key in found if _is_picture(item[key])] or found
    for wanted in (names.IMAGE_WORDS, names.IMAGE_WORDS - {"data"}):  # scikit-learn's `data` are its `images`, flat
        found = [key for key in found if names.has_word(str(key), wanted)] or found
    if len(found) != 1:
        raise AevizError(f'It is not clear which of the keys {listed(item, 8)} holds the images. Call it "image".')
    unused = [key for key in item if key not in (found[0], label_key, *_split_keys(item))]
    task.leave_out("neither images nor the label", unused)
    return found[0], label_key


def _pairs(items: Iterable[Any], task: Task) -> Iterator[tuple[Any, Any]]:
    """Each image and its label, from items or batches that are images, tuples or dicts."""
    keys = None
    for item in items:
        if isinstance(item, Mapping):
            keys = keys or _keys(item, task)
            item = item[keys[0]], item.get(keys[1])
        is_pair = isinstance(item, tuple) or (isinstance(item, list) and hasattr(item[0], "size"))
        image, label, *_ = (*item, None) if is_pair else (item, None)
        if image is not None and getattr(image, "ndim", 0) == 4:  # a batch
            yield from itertools.zip_longest(image, [] if label is None else label)
        else:
            yield image, label


def read_items(items: Callable[[], Iterable[Any]], count: int, task: Task) -> tuple[Decoded, np.ndarray]:
    """The pixels of about `count` items, and the label of each image. A damaged picture gives none."""
    labels = list[np.ndarray]()

    def images() -> Iterator[Any]:
        labels.clear()
        for image, label in _pairs(items(), task):
            labels.append(as_array(label if as_array(label).squeeze().ndim < 2 else None).squeeze())  # not a mask
            yield image

    def stacks() -> Iterator[np.ndarray]:
        for _, alike in itertools.groupby(map(as_array, images()), lambda image: image.shape):
            while block := list(itertools.islice(alike, BLOCK)):
                yield np.stack(block)

    def sources() -> Iterator[tuple[str, Any]]:
        return ((f"row {i}", image if _is_picture(image) else b"") for i, image in enumerate(images()))

    if _is_picture(next(images(), None)):
        pixels, counts = decode_all(sources, itertools.islice(sources(), SAMPLED), count, task)
        task.leave_out("damaged or not pictures", [f"row {i}" for i, pages in enumerate(counts) if not pages])
    else:
        pixels, counts = gather(stacks, task, count), [1] * len(labels)
    if len({label.shape for label in labels}) > 1:
        task.leave_out("they differ in length", ["the labels"])
        labels = [np.array(None)] * len(labels)
    return (pixels, counts), np.stack(labels).repeat(counts, 0)


def _with_labels(data: Dataset, labels: np.ndarray, source: Any, task: Task) -> Dataset:
    """Classes that are numbered from 0 keep their numbers, since a user's loss or model may rely on them."""
    while isinstance(source, Subset):
        source = source.dataset
    titles = getattr(source, "classes", getattr(source, "target_names", ()))  # torchvision's, or scikit-learn's
    if isinstance(features := getattr(source, "features", None), Mapping):  # Hugging Face's
        titles = getattr(features.get(_keys(next(iter(source)), task)[1]), "names", ())
    are_numbers = labels.dtype.kind in "iu" and labels.size == len(data) and task.options.label_column != "none"
    has_unlabelled = are_numbers and (len(titles) or (0 in labels and labels.max() > 1))  # −1, 0, 1 are classes
    if not are_numbers or labels.min() < (UNLABELLED if has_unlabelled else 0) or labels.max() >= MAX_CLASSES:
        return task.with_targets(data, labels, "the data")
    if missing := int((labels == UNLABELLED).sum()):
        task.note(f"−1 is read as no label. Images without one: {missing:,}.")
    titles = titles if len(titles) > labels.max() else range(int(labels.max()) + 1)
    return replace(data, labels=torch.tensor(labels.ravel().tolist()), label_names=tuple(map(str, titles)))


def _is_pair(data: Any) -> bool:
    """Whether it is (images, labels), rather than two images or two items."""
    is_two = isinstance(data, tuple | list) and len(data) == 2
    if not is_two or not all(isinstance(each, list) or getattr(each, "ndim", 0) for each in data):
        return False
    if isinstance(data, tuple):
        return len(data[0]) == len(data[1])
    image, label = (as_array(each.iloc[0] if hasattr(each, "iloc") else each[0]) for each in data)
    return label.ndim < 2 and (label.size < image.size or image.dtype.kind in "OU")


def _read(data: Any, task: Task) -> Marked:
    if hasattr(data, "to_pandas") and not hasattr(data, "features"):  # Arrow's or Polars', not Hugging Face's
        data = data.to_pandas()
    is_by_split = isinstance(data, Mapping) and {"train", "test"} <= {names.split_named(str(key)) for key in data}
    if is_by_split or (isinstance(data, tuple) and len(data) == 2 and all(map(_is_pair, data))):
        raise AevizError("These are several splits. Give the images of one, or a pair of its images and labels.")
    if isinstance(data, DataLoader):  # its rows in their own order, not shuffled, and with the last batch
        is_subset = not isinstance(data.dataset, IterableDataset) and not hasattr(data.sampler, "replacement")
        data = Subset(data.dataset, sorted(set(data.sampler))) if is_subset else data.dataset
    elif isinstance(data, Mapping) or _is_pair(data):
        images, labels = map(data.get, _keys(data, task)) if isinstance(data, Mapping) else data
        whole, _ = _read(images, task.but(label_column=None))
        columns = {key: as_array(data[key]) for key in _split_keys(data) if np.shape(data[key]) == (len(whole),)}
        splits = splits_in(columns, len(whole), None, task)
        return task.marked(whole if labels is None else _with_labels(whole, as_array(labels), data, task), splits)
    elif hasattr(data, "columns") and data.shape[1] <= MAX_BESIDE and any(map(_is_image, data.iloc[:1].values.flat)):
        data = data.to_dict("records")
    elif hasattr(data, "columns"):  # read by the same rules as a file of it
        titles = [title if text.number(title) is None else f"column {title}" for title in map(str, data.columns)]
        content = data.to_csv(header=titles, index=False)
        (whole, held_out), _ = table.read(task, [Entry("The data frame", content.encode(), io.BytesIO)], [])
        return replace(whole, files=[]), held_out
    elif getattr(data, "ndim", 0) > 1:
        require_first_axis(tuple(data.shape), task)
        pixels = gather(lambda: (as_array(data[i : i + BLOCK]) for i in range(0, len(data), BLOCK)), task, len(data))
        return Dataset(task.name, pixels), None
    data = list(data) if isinstance(data, Iterator) or hasattr(data, "iloc") else data
    if not isinstance(data, Iterable) and not (hasattr(data, "__getitem__") and hasattr(data, "__len__")):
        raise AevizError(f"A {type(data).__name__} is not data. Give a name, a path, an array or a torch data set.")
    rows = range(len(data) if hasattr(data, "__len__") else 0)
    items = (lambda: data) if isinstance(data, Iterable) else (lambda: (data[i] for i in rows))
    (pixels, counts), labels = read_items(items, len(rows), task)
    columns = {key: np.hstack([item.get(key) for item in items()]) for key in _split_keys(next(iter(items())))}
    splits = np.repeat(np.array(splits_in(columns, len(counts), None, task)), counts).tolist()
    return task.marked(_with_labels(Dataset(task.name, pixels), labels, data, task), splits)


def in_memory(data: Any, options: Reading) -> Marked:
    """All of these images, at their own size unless another is asked for."""
    task = Task("images in memory", options, is_in_memory=True)
    if not isinstance(data, Dataset):
        whole, held_out = _read(data, task)
        return task.finished(whole), held_out
    if not options.size or options.size == data.shape[1:]:
        return data, None
    shape = (data.shape[0], *options.size)
    limits.require_within(held=len(data) * math.prod(shape))
    note_size(task, {data.shape[1:]}, shape)
    pixels = torch.from_numpy(fitted(as_array(data.pixels), shape))
    origin = data.origin and replace(data.origin, options=data.origin.options.model_copy(update={"size": options.size}))
    result = replace(data, values=pixels, notes=(*data.notes, *task.notes), origin=origin)
    return result.loaded_from(origin) if origin and data.is_reloadable else result, None
