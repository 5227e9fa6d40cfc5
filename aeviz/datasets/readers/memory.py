"""Data that are already in memory: arrays, pictures, data frames, and torch or Hugging Face data sets."""

import io
import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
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
from aeviz.datasets.readers.shapes import note_size, require_first_axis
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError
from aeviz.images.opening import as_array
from aeviz.recipes.kinds import Kind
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


def _is_described(value: Any, images: Any) -> bool:
    """Whether it is one cell beside an item's image, or a cell for each image of a batch or of a whole data set."""
    shape = () if isinstance(value, str | dict) else as_array(value).shape if not _is_picture(value) else None
    return not isinstance(value, dict) and (shape == () or (hasattr(images, "__len__") and shape == (len(images),)))


def _metadata(items: Iterable[Any], counts: list[int], task: Task) -> dict[str, Any]:
    """The cells that dicts hold beside their images, if each holds them."""
    if not isinstance(first := next(iter(items)), Mapping):
        return {}
    images, label = _keys(first, task)
    keys = [key for key in first if key != images and _is_described(first[key], first[images])]
    if set(keys) <= {label}:  # which is not worth decoding every picture again
        return {}
    rows = [[as_array(item.get(key)) for key in keys] for item in items]
    columns = {str(key): np.hstack(cells) for key, cells in zip(keys, zip(*rows, strict=True), strict=True)}
    return {title: cells.repeat(counts) for title, cells in columns.items() if cells.shape == (len(counts),)}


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
    task.leave_out(
        "neither images nor the label", [key for key in unused if not _is_described(item[key], item[found[0]])]
    )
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
        return len({each.shape[0] if hasattr(each, "shape") else len(each) for each in data}) == 1
    image, label = (as_array(each.iloc[0] if hasattr(each, "iloc") else each[0]) for each in data)
    return label.ndim < 2 and (label.size < image.size or image.dtype.kind in "OU")


@dataclass
class Items:
    """The items of a list or a data set, as often as they are asked for."""

    data: Any

    def __post_init__(self) -> None:
        if not isinstance(data := self.data, Iterable) and not (
            hasattr(data, "__getitem__") and hasattr(data, "__len__")
        ):
            raise AevizError(f"A {type(data).__name__} is not data. Give a name, a path, an array or a torch data set.")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data) if isinstance(self.data, Iterable) else (self.data[i] for i in range(len(self.data)))


def _read_images(data: Any, task: Task) -> Marked:
    items = Items(data)
    (pixels, counts), labels = read_items(lambda: items, len(data) if hasattr(data, "__len__") else 0, task)
    metadata = _metadata(items, counts, task)
    task.note_metadata(metadata)
    splits = splits_in({key: metadata[key] for key in _split_keys(metadata)}, len(pixels), None, task)
    return task.marked(_with_labels(Dataset(task.name, pixels).with_metadata(metadata), labels, data, task), splits)


def _read_vectors(data: Any, task: Task) -> Marked:
    from aeviz.datasets.readers import containers

    if hasattr(data, "shape") and not hasattr(data, "iloc"):
        return containers.from_array(data, task)
    (whole, held_out), labels = containers.from_items(Items(data), task)
    return whole if labels is None else _with_labels(whole, labels, data, task), held_out


def _read_frame(data: Any, task: Task) -> Marked | None:
    """What has titled columns: as a table, with an image in a cell, or with a pixel in each. None for anything else."""
    if isinstance(data, np.ndarray) and data.dtype.kind in "buif":
        return None
    from aeviz.datasets.readers import containers  # pandas takes half a second to import

    if (frame := containers.as_frame(data, task)) is None:
        return None
    first = frame.iloc[:1].to_numpy(object).ravel().tolist()
    has_files = any(_is_picture(cell) and os.path.exists(cell) for cell in first if isinstance(cell, str | os.PathLike))
    if (task := task if has_files else containers.decided(frame, task)).wants_vectors:
        return containers.from_frame(frame, task)
    if any(map(_is_image, first)):
        return _read_images(frame.to_dict("records"), task)
    titles = [title if text.number(title) is None else f"column {title}" for title in map(str, frame.columns)]
    content = frame.to_csv(header=titles, index=False)  # read by the same rules as a file of it
    (whole, held_out), _ = table.read(task, [Entry("The data frame", content.encode(), io.BytesIO)], [])
    return replace(whole, files=[]), held_out


def _values_and_labels(data: Mapping[Any, Any], task: Task) -> tuple[Any, Any]:
    """Those of a dict. The `feature_names` of scikit-learn's are the titles of its `data`."""
    if "data" not in data or "feature_names" not in data or ("images" in data and not task.wants_vectors):
        values, labels = map(data.get, _keys(data, task))
        return values, labels
    import pandas as pd

    return pd.DataFrame(data["data"], columns=data["feature_names"], copy=False), data.get("target")


def _read(data: Any, task: Task) -> Marked:
    if hasattr(data, "to_pandas") and not hasattr(data, "features"):  # Arrow's or Polars', not Hugging Face's
        data = data.to_pandas()
    is_by_split = isinstance(data, Mapping) and {"train", "test"} <= {names.split_named(str(key)) for key in data}
    if is_by_split or (isinstance(data, tuple) and len(data) == 2 and all(map(_is_pair, data))):
        raise AevizError("These are several splits. Give the images of one, or a pair of its images and labels.")
    if not isinstance(data, torch.Tensor | torch.utils.data.Dataset) and (marked := _read_frame(data, task)):
        return marked
    if isinstance(data, DataLoader):  # its rows in their own order, not shuffled, and with the last batch
        is_subset = not isinstance(data.dataset, IterableDataset) and not hasattr(data.sampler, "replacement")
        data = Subset(data.dataset, sorted(set(data.sampler))) if is_subset else data.dataset
    elif isinstance(data, Mapping) or _is_pair(data):
        images, labels = _values_and_labels(data, task) if isinstance(data, Mapping) else data
        whole, _ = _read(images, task.but(label_column=None if labels is None else "none"))
        if isinstance(data, Mapping):
            beside = {
                str(key): each for key, each in data.items() if each is not images and not str(key).endswith("names")
            }
            cells = {key: as_array(each) for key, each in beside.items() if _is_described(each, whole)}
            whole = whole.with_metadata(cells := {key: each for key, each in cells.items() if each.ndim})
            task.note_metadata([key for key in cells if data.get(key) is not labels])
        columns = {key: as_array(data[key]) for key in _split_keys(data) if np.shape(data[key]) == (len(whole),)}
        splits = splits_in(columns, len(whole), None, task)
        return task.marked(whole if labels is None else _with_labels(whole, as_array(labels), data, task), splits)
    if task.wants_vectors:
        return _read_vectors(data, task)
    if getattr(data, "ndim", 0) > 1:
        require_first_axis(tuple(data.shape), task)
        pixels = gather(lambda: (as_array(data[i : i + BLOCK]) for i in range(0, len(data), BLOCK)), task, len(data))
        return Dataset(task.name, pixels), None
    return _read_images(list(data) if isinstance(data, Iterator) or hasattr(data, "iloc") else data, task)


def _as_kind(data: Dataset, task: Task) -> Dataset:
    """A data set as the kind that is asked for, which for vectors may be another than its own."""
    name, known = task.kind or data.kind.name, task.known
    if (name == "image") == bool(data.columns) or (data.categories and name != "table" and not known):
        raise AevizError(f"{data.name} holds {data.kind.noun}s, and cannot be read as kind={name!r}.")
    if known and (known.columns, known.categories) != (data.columns, data.categories):
        from aeviz.datasets.readers.vectors import as_known

        return as_known(data, task)
    return data if name == data.kind.name else replace(data, kind=data.kind.model_copy(update={"name": name}))


def in_memory(data: Any, options: Reading, known: Kind | None = None) -> Marked:
    """All of these examples. Images keep their own size unless another is asked for."""
    task = Task("data in memory", options, is_in_memory=True, known=known)
    if not isinstance(data, Dataset):
        whole, held_out = _read(data, task)
        return task.finished(replace(whole, name=f"{whole.kind.noun}s in memory")), held_out
    data = _as_kind(data, task)
    if not options.size or options.size == data.shape[1:]:
        return data, None
    shape = (data.shape[0], *options.size)
    limits.require_within(held=len(data) * math.prod(shape))
    note_size(task, {data.shape[1:]}, shape)
    pixels = torch.from_numpy(fitted(as_array(data.pixels), shape))
    origin = data.origin and replace(data.origin, options=data.origin.options.model_copy(update={"size": options.size}))
    result = replace(data, values=pixels, notes=(*data.notes, *task.notes), origin=origin)
    return result.loaded_from(origin) if origin and data.is_reloadable else result, None
