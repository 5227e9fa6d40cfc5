"""Explore in the static site: the shipped encodings, and the digits in files of a few each."""

import json
import math
import zlib

import numpy as np

from aeviz.store.dataset_encodings import CODES, RANKINGS, SHIPPED_ENCODINGS, TSNE
from aeviz.ui.features.explore.encodings import Encoding, open_encoding, write_rankings
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.features.models.entry import ModelEntry

BLOCK, BLOCKS = 64, "explore-images"  # images in one file, and the folder of those files


def _in_strips(points: np.ndarray) -> np.ndarray:
    """An order of the points in which every `BLOCK` of them lie close together."""
    per_strip = BLOCK * max(1, round((len(points) / BLOCK) ** 0.5))
    return np.lexsort((points[:, 1], points[:, 0].argsort(kind="stable").argsort() // per_strip))


def _blocks(encoding: Encoding) -> dict[str, bytes]:
    order, pixels = _in_strips(encoding.files.read_arrays(TSNE)["points"]), encoding.images().data.pixels.numpy()
    blocks = {f"{n}.bin": pixels[order[n * BLOCK : (n + 1) * BLOCK]] for n in range(math.ceil(len(order) / BLOCK))}
    blocks["places.bin"] = order.argsort().astype("<i4")
    return {f"{BLOCKS}/{name}": zlib.compress(values.tobytes()) for name, values in blocks.items()}


def explore_files(entries: list[ModelEntry]) -> dict[str, bytes]:
    """What Explore needs of these models, by address. A user's images are never published."""
    chosen = [entry for entry in entries if entry.is_shipped and entry.name in SHIPPED_ENCODINGS]
    if not chosen:
        return {}
    shipped = {name: open_encoding(chosen[0].server.state(Catalog).shipped[name]) for name in SHIPPED_ENCODINGS}
    site = _blocks(shipped[SHIPPED_ENCODINGS[0]])
    for entry in chosen:
        encoding, folder = shipped[entry.name], f"explore/{entry.name}"
        if not encoding.files.find(RANKINGS):
            write_rankings(encoding)
        site |= {f"{folder}/{name}": encoding.files.read(name) for name in (CODES, TSNE, RANKINGS)}
        for name in shipped.keys() - {entry.name}:
            site[f"{folder}/changes/{name}.bin"] = encoding.files.read(shipped[name].files.comparison_name)
        about = encoding.about() | {"blocks": {"folder": BLOCKS, "size": BLOCK}}
        site[f"{folder}/about.json"] = json.dumps(about).encode()
    return site
