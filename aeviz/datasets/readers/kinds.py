"""Which kind of data a table holds, from its titles and its first rows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.columns import MIN_PACKED, numbered_columns, unpacked
from aeviz.datasets.readers.shapes import row_shape
from aeviz.datasets.readers.task import Task, are_bytes
from aeviz.images.opening import as_array
from aeviz.recipes.schema import KindName

PIXEL_WORDS = {"pixel", "pixels", "pix", "px", "pxl"}
LIST_WORDS: dict[KindName, set[str]] = {  # in the title of a column that has a list in each cell
    "vector": {"embedding", "embeddings", "emb", "vector", "vectors", "vec"},
    "signal": {"signal", "signals", "waveform", "window", "spectrum"},
    "image": {"image", "images", "img", "imgs", *PIXEL_WORDS},
}
MIN_UNSAID_PIXELS = 256  # columns such as V1 to V784; fewer whole numbers are likelier counts, or a questionnaire
MIN_PICTURE_BYTES = 40  # shorter ones are keys


def are_unnamed(titles: Sequence[str]) -> bool:
    """Whether most titles just count the columns, as pandas' and a headerless file's do."""
    numbers = [int(title) for title in titles if title.isdecimal()]
    return len(numbers) > len(titles) / 2 and min(numbers) <= 1 and max(numbers) <= len(titles)


def list_in(cell: Any) -> np.ndarray:
    """The numbers of a cell that holds many, as a list, an array or text. Any other cell gives none."""
    if isinstance(cell, str):
        return np.array(list(map(text.number, unpacked(cell))), float)
    values = as_array(cell) if isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) > 0 else np.empty(0)
    values = np.array(values.tolist()) if values.dtype.kind == "O" else values
    return values if values.dtype.kind in "buif" else np.empty(0)


def _is_picture(cell: Any) -> bool:
    content = cell.get("bytes") if isinstance(cell, dict) else cell  # as Hugging Face stores one
    return isinstance(cell, Image.Image) or (isinstance(content, bytes) and len(content) >= MIN_PICTURE_BYTES)


def _kind(titles: Sequence[str], rows: Sequence[Sequence[Any]]) -> KindName | None:
    if any(_is_picture(cell) for row in rows for cell in row):
        return "image"
    if packed := [title for title, cell in zip(titles, rows[0], strict=False) if list_in(cell).size >= MIN_PACKED]:
        return next((kind for kind, words in LIST_WORDS.items() if any(names.has_word(t, words) for t in packed)), None)
    if are_unnamed(titles):
        return None
    if len(family := numbered_columns(list(titles), list(range(len(titles))))) <= len(titles) / 2:
        return "table"
    if names.has_word(titles[family[0]], PIXEL_WORDS) or re.fullmatch(r"\d+x\d+", titles[family[0]]):
        return "image"
    if len(family) < MIN_UNSAID_PIXELS or not row_shape(len(family)):
        return "table"
    values = [[text.number(str(row[i])) for i in family] for row in rows if len(row) >= len(titles)]
    return None if are_bytes(np.array(values, float)) else "table"


def decided(titles: Sequence[str], rows: Sequence[Sequence[Any]], task: Task) -> Task:
    """The task with its kind. Unnamed rows leave it open: they are images if they are bytes, and else refused."""
    return task if task.kind else task.but(kind=_kind(titles, rows))
