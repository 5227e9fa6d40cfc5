"""Tables, signals and vectors that are in memory: data frames, arrays, records, and torch data sets."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from aeviz.datasets.readers import kinds, sheets, text, vectors
from aeviz.datasets.readers.task import Marked, Task
from aeviz.errors import AevizError
from aeviz.images.opening import as_array

MAX_COPIED = 2**24  # values; a larger float32 array is used in place


def _is_cell(value: Any) -> bool:
    return value is None or pd.api.types.is_scalar(value)


def _is_column(values: Any) -> bool:
    is_sequence = isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) == 1
    return is_sequence and all(map(_is_cell, itertools.islice(values, 1)))


def as_frame(data: Any, task: Task) -> pd.DataFrame | None:
    """Anything that has titled columns: a frame, a structured array, a dict of columns, records, or one record."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series) and all(map(_is_cell, data.iloc[:1])) and task.known and task.known.columns:
        is_one_row = len(task.known.columns) > 1
        return pd.DataFrame([data.to_dict()]) if is_one_row else data.to_frame()
    if isinstance(data, np.ndarray) and (data.dtype.names or (data.ndim == 2 and data.dtype.kind in "OU")):
        return pd.DataFrame(data).infer_objects()
    if isinstance(data, Mapping) and data:
        if all(map(_is_column, data.values())) and len(set(map(len, data.values()))) == 1:
            return pd.DataFrame({key: list(each) if hasattr(each, "iloc") else each for key, each in data.items()})
        return pd.DataFrame([data]) if all(map(_is_cell, data.values())) else None
    is_listed = isinstance(data, list) or hasattr(data, "features")  # the latter is Hugging Face's
    if is_listed and len(data) and isinstance(first := data[0], Mapping):
        has_images = not task.wants_vectors and not all(map(_is_cell, first.values()))
        return None if has_images else data.to_pandas() if hasattr(data, "to_pandas") else pd.DataFrame(list(data))
    return None


def decided(frame: pd.DataFrame, task: Task) -> Task:
    """The task, with the kind that a frame's titles and first rows show."""
    if task.kind:
        return task
    if frame.empty:
        raise AevizError("The table has no rows, or no columns.")
    return kinds.decided(list(map(str, frame.columns)), frame.iloc[: text.OPENING_ROWS].to_numpy(object).tolist(), task)


def from_frame(frame: pd.DataFrame, task: Task) -> Marked:
    """Its rows as the task's kind."""
    return vectors.from_sheet(sheets.of_frame(frame), task)


def from_array(data: Any, task: Task) -> Marked:
    """The rows of an array, a tensor or a sparse matrix."""
    is_sparse = hasattr(data, "toarray")
    is_large = not is_sparse and data.ndim == 2 and math.prod(data.shape) > MAX_COPIED
    if is_large and task.label_column is None and str(data.dtype).endswith("float32") and as_array(data).flags.carray:
        return vectors.sharing(as_array(data), task), None
    rows = data.tocsr() if is_sparse else data
    parts = (rows[start : start + vectors.BLOCK] for start in range(0, data.shape[0], vectors.BLOCK))
    blocks = (part.toarray() if is_sparse else as_array(part) for part in parts)
    return vectors.from_blocks(blocks, tuple(data.shape), task), None


def from_items(items: Iterable[Any], task: Task) -> tuple[Marked, np.ndarray | None]:
    """The rows of a list or a torch data set, and their labels if each comes as a pair."""
    rows, labels = [], []
    for item in items:
        is_paired = isinstance(item, tuple | list) and len(item) and as_array(item[0]).ndim
        rows.append(item[0] if is_paired else item)
        labels += [as_array(item[1])] if is_paired and len(item) > 1 else []
    if rows and all(isinstance(row, Mapping) for row in rows):
        return from_frame(pd.DataFrame(rows), task), None
    arrays = list(map(as_array, rows))
    if len(shapes := {each.shape for each in arrays}) != 1:
        raise AevizError(f"The rows differ in shape: {min(shapes)} and {max(shapes)}." if shapes else "It has no rows.")
    are_numbers = all(each.dtype.kind in "buif" for each in arrays) or not arrays[0].ndim
    marked = from_array(np.stack(arrays), task) if are_numbers else from_frame(pd.DataFrame(rows), task)
    return marked, np.stack(labels) if len(labels) == len(rows) else None
