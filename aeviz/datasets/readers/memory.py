"""Images that are already in memory: an array, a tensor or a torch data set."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from aeviz.datasets.base import UNLABELLED, Dataset
from aeviz.datasets.readers import limits
from aeviz.datasets.readers.pixels import fitted, gather, note_size
from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading

NAME = "images in memory"
BLOCK = 1024  # images


def _array(values: Any) -> np.ndarray:
    if isinstance(values, torch.Tensor):
        return (values.float() if values.is_floating_point() else values).numpy(force=True)
    return np.asarray(values)


def _items(data: Any) -> Iterator[tuple[np.ndarray, object]]:
    """Each image of a torch data set, with its label if it has one that is a single value."""
    is_stream = isinstance(data, torch.utils.data.IterableDataset)
    for item in data if is_stream else (data[i] for i in range(len(data))):
        if isinstance(item, Mapping):
            if "image" not in item:
                raise AevizError(f'An item of the data set has the keys {list(item)}. Call the image "image".')
            item = item["image"], item.get("label")
        image, label, *_ = (*item, None) if isinstance(item, tuple | list) else (item, None)
        yield _array(image), _array(label).item() if _array(label).size == 1 else None


def _resized(data: Dataset, task: Task) -> Dataset:
    if not task.options.size or task.options.size == data.shape[1:]:
        return data
    shape = (data.shape[0], *task.options.size)
    limits.require_holdable(len(data) * math.prod(shape))
    note_size(task, data.shape[1:], shape)
    origin = data.origin and replace(data.origin, options=data.origin.options.model_copy(update={"size": shape[1:]}))
    pixels = torch.from_numpy(fitted(data.pixels.numpy(force=True), shape))
    resized = replace(data, pixels=pixels, notes=(*data.notes, *task.notes), origin=origin)
    return resized.loaded_from(origin) if origin and data.is_reloadable else resized


def in_memory(data: Any, options: Reading) -> Dataset:
    """All of these images, at their own size unless another is asked for."""
    task, labels = Task(NAME, options), list[object]()
    if isinstance(data, Dataset):
        return _resized(data, task)

    def slices() -> Iterator[np.ndarray]:
        return (_array(data[start : start + BLOCK]) for start in range(0, len(data), BLOCK))

    def stacks() -> Iterator[np.ndarray]:
        labels.clear()
        for _, alike in itertools.groupby(_items(data), lambda item: item[0].shape):
            while block := list(itertools.islice(alike, BLOCK)):
                labels.extend(label for _, label in block)
                yield np.stack([image for image, _ in block])

    if isinstance(data, np.ndarray | torch.Tensor) and data.ndim:
        whole = Dataset(NAME, gather(slices, task, len(data), reduces=False))
    elif isinstance(data, torch.utils.data.Dataset) or (hasattr(data, "__getitem__") and hasattr(data, "__len__")):
        whole = Dataset(NAME, gather(stacks, task, reduces=False))
    else:
        raise AevizError(f"A {type(data).__name__} is not data. Give a name, a path, an array or a torch data set.")
    are_numbers = all(type(label) is int and UNLABELLED <= label < 2**14 for label in labels)
    if labels and are_numbers and task.wants_labels:  # a loss gets the numbers that it was given
        index = torch.tensor(labels)
        names = getattr(data, "classes", ())
        names = names if len(names) > index.max() else range(int(index.max()) + 1)
        whole = replace(whole, labels=index, label_names=tuple(map(str, names)))
    else:
        whole = task.labelled(whole, labels, "the items of the data set")
    return replace(whole, notes=tuple(task.notes))
