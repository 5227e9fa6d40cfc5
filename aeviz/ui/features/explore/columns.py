"""The user's columns, as the files that the page fetches when it needs them. Their values stay off the disk.

The metadata come first, and then a table's own inputs. Each goes by its number in that order.
"""

import json
from typing import Any

import numpy as np

from aeviz.analysis.metadata import MAX_COMPARED, Column, associations, numbered
from aeviz.analysis.neighbours import sample
from aeviz.errors import AevizError
from aeviz.store.dataset_encodings import CODES, METADATA_BLOCK
from aeviz.ui.features.explore.encodings import Encoding
from aeviz.ui.features.explore.examples import Examples

MAX_CLASS_LINES = 12  # a label with more classes than this gets no line for each


def _column(examples: Examples, number: int, rows: np.ndarray) -> Column:
    if number < len(examples.metadata):
        return examples.metadata[number][rows]
    data, place = examples.data, number - len(examples.metadata)
    name, values = data.columns[place], data.values[:, place].cpu().numpy()[rows]
    return Column(name, "category" if name in data.categories else "number", values, data.categories.get(name, ()))


def _on_map(encoding: Encoding, number: int) -> Column:
    if number >= len(encoding.about()["columns"]):
        raise AevizError("There is no such column.")
    return _column(encoding.examples(), number, encoding.rows())


def values_file(encoding: Encoding, number: int) -> bytes:
    """A column's value at each point: metadata as float64, and an input as float32."""
    return _on_map(encoding, number).values.tobytes()


def names_file(encoding: Encoding, number: int) -> bytes:
    """The texts that a column's values number."""
    return json.dumps(list(_on_map(encoding, number).names)).encode()


def metadata_file(encoding: Encoding, block: int) -> bytes:
    """For each point of a block, all its metadata as text."""
    rows = encoding.rows()[block * METADATA_BLOCK : (block + 1) * METADATA_BLOCK]
    return json.dumps([*zip(*(column[rows].texts() for column in encoding.examples().metadata), strict=True)]).encode()


def _stored_columns(about: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[Column, str]:
    """Those that the encoding holds, each with the page's key for it."""
    words, keys = about["words"], {}
    if "labels" in arrays:
        label = numbered(words.get("label", "label"), arrays["labels"], words["labels"])
        keys[label] = "label"
        for number, name in enumerate(words["labels"] if 2 < len(words["labels"]) <= MAX_CLASS_LINES else []):
            is_it = np.where(np.isnan(label.values), np.nan, label.values == number)
            keys[Column(f"{label.name} is {name}", "number", is_it)] = "label"
    for k, name in enumerate(words["factors"]):
        keys[Column(name, "number", arrays["factors"][:, k])] = f"factor {k}"
    if "brightness" in arrays:
        keys[Column("brightness", "number", arrays["brightness"])] = "brightness"
    return keys


def associations_file(encoding: Encoding) -> bytes:
    """Every column against every latent, and the names that this suggests. An input's name is the last choice."""
    about, arrays = encoding.about(), encoding.files.read_arrays(CODES)
    points = sample(about["count"], MAX_COMPARED)
    others = {column[points]: key for column, key in _stored_columns(about, arrays).items()}
    inputs: dict[Column, str] = {}
    if about["columns"]:  # or else the examples need not be read
        examples, rows = encoding.examples(), encoding.rows()[points]
        for number, described in enumerate(about["columns"]):
            among = inputs if described["role"] == "input" else others
            among[_column(examples, number, rows)] = f"column {number}"
    lines, suggestions = [], dict[int, str]()
    for keys in (others, inputs):
        found = associations(arrays["codes"][points], list(keys))
        suggestions = found.suggestions | suggestions
        for column, strengths in zip(found.columns, found.strengths.round(3).tolist(), strict=True):
            lines.append({"key": keys[column], "name": column.name, "type": column.type, "strengths": strengths})
    return json.dumps({"lines": lines, "suggestions": suggestions}).encode()
