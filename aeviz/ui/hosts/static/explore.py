"""Explore in the static site: the shipped encodings, and their examples in files of a few each."""

import json
import math
import zlib
from typing import Any

import numpy as np
import safetensors.numpy

from aeviz.store.dataset_encodings import (
    CODES,
    METADATA_BLOCK,
    RANKINGS,
    SHIPPED_ENCODINGS,
    SHIPPED_VECTOR_ENCODINGS,
    TSNE,
)
from aeviz.ui.features.explore import columns
from aeviz.ui.features.explore.encodings import Encoding, open_encoding, write_rankings
from aeviz.ui.features.explore.screening import Screening
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.lecture.slides import Scene

BLOCK, BLOCKS = 64, "explore-images"  # examples in one file, and the folder of those files
MAX_EXPLAINED = 160  # the oddest examples of a screening, whose reasons are stored


def _in_strips(points: np.ndarray) -> np.ndarray:
    """An order of the points in which every `BLOCK` of them lie close together."""
    per_strip = BLOCK * max(1, round((len(points) / BLOCK) ** 0.5))
    return np.lexsort((points[:, 1], points[:, 0].argsort(kind="stable").argsort() // per_strip))


def _blocks(encoding: Encoding, folder: str) -> dict[str, bytes]:
    order, values = _in_strips(encoding.files.read_arrays(TSNE)["points"]), encoding.examples().data.values.numpy()
    blocks = {f"{n}.bin": values[order[n * BLOCK : (n + 1) * BLOCK]] for n in range(math.ceil(len(order) / BLOCK))}
    blocks["places.bin"] = order.argsort().astype("<i4")
    return {f"{folder}/{name}": zlib.compress(block.tobytes()) for name, block in blocks.items()}


def _answers(encoding: Encoding, blocks: str) -> dict[str, bytes]:
    """What the routes would answer of one encoding, by file."""
    if not encoding.files.find(RANKINGS):
        write_rankings(encoding)
    about: dict[str, Any] = encoding.about() | {"blocks": {"folder": blocks, "size": BLOCK}}
    files = {name: encoding.files.read(name) for name in (CODES, TSNE, RANKINGS)}
    files |= {"about.json": json.dumps(about).encode(), "associations.json": columns.associations_file(encoding)}
    for number, column in enumerate(about["columns"]):
        files[f"columns/{number}.bin"] = columns.values_file(encoding, number)
        if column["type"] == "text":
            files[f"columns/{number}.json"] = columns.names_file(encoding, number)
    if any(column["role"] == "metadata" for column in about["columns"]):
        for block in range(math.ceil(about["count"] / METADATA_BLOCK)):
            files[f"metadata/{block}.json"] = columns.metadata_file(encoding, block)
    return files


def _screenings(encoding: Encoding) -> dict[str, bytes]:
    """One with all examples as normal, and one for each label."""
    arrays, files = encoding.files.read_arrays(CODES), {}
    normals = {"all": np.arange(len(arrays["codes"]))}
    for label in range(len(encoding.about()["words"]["labels"])):
        normals[str(label)] = np.flatnonzero(arrays["labels"] == label)
    for name, normal in normals.items():
        screening = Screening(encoding, normal, encoding)
        scores = screening.scores()
        oddest = np.argsort(-scores["scores"], kind="stable")[:MAX_EXPLAINED].astype(np.int32)
        found = scores | screening.reasons(oddest.tolist()) | {"explained": oddest}
        files[f"screenings/{name}.bin"] = safetensors.numpy.save(found)
    return files


def can_explore(scene: Scene, entries: list[ModelEntry]) -> bool:
    """Whether a scene of Explore has any of these models in the static site."""
    return any(entry.is_shipped and entry.name in scene.given.get("stored", ()) for entry in entries)


def explore_files(entries: list[ModelEntry]) -> dict[str, bytes]:
    """What Explore needs of these models, by address. A user's examples and metadata are never published."""
    site: dict[str, bytes] = {}
    for entry in entries:
        if not (entry.is_shipped and entry.name in (*SHIPPED_ENCODINGS, *SHIPPED_VECTOR_ENCODINGS)):
            continue
        names = SHIPPED_ENCODINGS if entry.name in SHIPPED_ENCODINGS else (entry.name,)  # of the same examples
        shipped = {name: open_encoding(entry.server.state(Catalog).shipped[name]) for name in names}
        encoding, blocks = shipped[entry.name], f"{BLOCKS}/{entry.card.recipe.data}"
        if f"{blocks}/places.bin" not in site:
            site |= _blocks(shipped[names[0]], blocks)
        files = _answers(encoding, blocks) | (_screenings(encoding) if entry.name in SHIPPED_VECTOR_ENCODINGS else {})
        for name in shipped.keys() - {entry.name}:
            files[f"changes/{name}.bin"] = encoding.files.read(shipped[name].files.comparison_name)
        site |= {f"explore/{entry.name}/{name}": content for name, content in files.items()}
    return site
