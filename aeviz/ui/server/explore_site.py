"""Surveys that are made ahead: those that ship, and those of the static site.

`python -m aeviz.ui.server.explore_site` makes the shipped ones afresh, in a few minutes.
"""

import gzip
import json
import shutil
import time
import zlib
from typing import TYPE_CHECKING

from aeviz.files import write_file
from aeviz.store.surveys import SHIPPED_SURVEYS, SurveyFiles, read_tensors
from aeviz.ui.server import catalog, explore_surveys
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.explore_images import Images, Working, images_of
from aeviz.ui.server.explore_surveys import changes_name, files_of, surveyed

if TYPE_CHECKING:
    import numpy as np

BLOCK, BLOCKS = 64, "explore-images"  # images in one file of the static site, and the folder of those files
CODE_STEP = 2**-7  # to which shipped codes are rounded, so that they fit into the package


def _images(item: Item) -> Images:
    while True:
        try:
            return images_of(item)
        except Working:
            time.sleep(0.05)


def _whole(item: Item) -> SurveyFiles:
    while not (files := surveyed(item)):
        _images(item)
        explore_surveys.next_turn(item)()
    return files


def _in_strips(points: "np.ndarray") -> "np.ndarray":
    """An order of the points in which every `BLOCK` of them lie close together."""
    import numpy as np

    per_strip = BLOCK * max(1, round((len(points) / BLOCK) ** 0.5))
    return np.lexsort((points[:, 1], points[:, 0].argsort(kind="stable").argsort() // per_strip))


def _blocks(item: Item, files: SurveyFiles) -> dict[str, bytes]:
    order, pixels = _in_strips(read_tensors(files.path("embedding.bin"))["points"]), _images(item).data.pixels.numpy()
    blocks = {f"{n}.bin": pixels[order[n * BLOCK : (n + 1) * BLOCK]] for n in range(-(-len(order) // BLOCK))}
    blocks["places.bin"] = order.argsort().astype("<i4")
    return {f"{BLOCKS}/{name}": zlib.compress(values.tobytes()) for name, values in blocks.items()}


def site_files(item: Item) -> dict[str, bytes]:
    """What Explore needs of a model in the static site, by address. A user's images are never published."""
    if not item.is_shipped or item.name not in SHIPPED_SURVEYS:
        return {}
    shipped, files = catalog.items(), _whole(item)
    if not files.find("audit.bin"):
        files.write("audit.bin", explore_surveys.rankings(item, _images(item)))
    parts = {name: name for name in ("survey.bin", "embedding.bin", "audit.bin")}
    for other in set(SHIPPED_SURVEYS) - {item.name}:
        parts[f"changes/{other}.bin"] = changes_name(_whole(shipped[other]))
    made = {address: gzip.decompress(files.read(name)) for address, name in parts.items()}
    about = explore_surveys.about(item, files) | {"blocks": {"folder": BLOCKS, "size": BLOCK}}
    made["about.json"] = json.dumps(about).encode()
    first = shipped[SHIPPED_SURVEYS[0]]
    return {f"explore/{item.name}/{name}": content for name, content in made.items()} | _blocks(first, _whole(first))


def ship() -> None:
    """Write the surveys that are part of the package."""
    import safetensors.numpy

    from aeviz.ui.server.explore_worker import changes, embedding

    items = [catalog.items()[name] for name in SHIPPED_SURVEYS]
    for old in filter(None, map(files_of, items)):
        for folder in filter(None, (old.shipped, old.folder)):
            shutil.rmtree(folder, ignore_errors=True)
    surveys = [(files, read_tensors(files.path("survey.bin"))) for files in map(_whole, items)]
    for item, (files, survey) in zip(items, surveys, strict=True):
        tensors = {changes_name(other): changes(survey, theirs) for other, theirs in surveys if other != files}
        tensors["embedding.bin"] = embedding(survey)
        made = {}
        if item is items[0]:
            halves = {name: survey[name].astype("float16") for name in ("error", "kl", "brightness")}
            tensors["survey.bin"] = survey | halves | {"codes": (survey["codes"] / CODE_STEP).round() * CODE_STEP}
            made["about.json"] = gzip.decompress(files.read("about.json"))
            made["audit.bin"] = explore_surveys.rankings(item, _images(item))
        assert files.shipped
        for name, content in (made | {name: safetensors.numpy.save(each) for name, each in tensors.items()}).items():
            write_file(files.shipped / f"{name}.gz", gzip.compress(content, mtime=0))


if __name__ == "__main__":
    ship()
