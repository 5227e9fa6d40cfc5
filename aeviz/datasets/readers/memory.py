"""Images that are already in memory: an array, a tensor or a torch data set."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from aeviz.datasets.base import Dataset, class_labels
from aeviz.datasets.readers.pixels import PixelCollector
from aeviz.errors import AevizError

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


def in_memory(data: Any) -> Dataset:
    """All of these images, at their own size. Pixels are whole numbers in 0..255, or any numbers in 0..1."""
    if isinstance(data, Dataset):
        return data
    collector, labels = PixelCollector(reduces=False), list[object]()
    if isinstance(data, np.ndarray | torch.Tensor) and data.ndim:
        for start in range(0, len(data), BLOCK):
            collector.add(_array(data[start : start + BLOCK]), len(data))
    elif isinstance(data, torch.utils.data.Dataset) or (hasattr(data, "__getitem__") and hasattr(data, "__len__")):
        items = _items(data)
        while block := list(itertools.islice(items, BLOCK)):
            if len({image.shape for image, _ in block}) > 1:
                raise AevizError("The images of the data set differ in shape. Resize them in its transform.")
            collector.add(np.stack([image for image, _ in block]))
            labels += [label for _, label in block]
    else:
        raise AevizError(f"A {type(data).__name__} is not data. Give a name, a path, an array or a torch data set.")
    whole = Dataset(NAME, collector.pixels())
    if not labels or None in labels:
        return whole
    if all(type(label) is int and 0 <= label < 2**14 for label in labels):  # a loss gets the numbers that it was given
        index = torch.tensor(labels)
        names = getattr(data, "classes", ())
        names = names if len(names) > index.max() else range(int(index.max()) + 1)
        return replace(whole, labels=index, label_names=tuple(map(str, names)))
    index, names = class_labels(labels)
    return replace(whole, labels=index, label_names=names)
