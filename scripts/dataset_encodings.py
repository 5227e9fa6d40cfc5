"""Make shipped encodings afresh: `python -m scripts.dataset_encodings [digits] [rankings] [vectors]`, by default all.

`digits` takes a few minutes. `rankings` is the part of it that changes with `aeviz audit`.
"""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

import safetensors.numpy

from aeviz import paths
from aeviz.files import write_file
from aeviz.store.dataset_encodings import (
    ABOUT,
    CODES,
    RANKINGS,
    SHIPPED_ENCODINGS,
    SHIPPED_FOLDER,
    SHIPPED_VECTOR_ENCODINGS,
    TSNE,
)
from aeviz.ui.features.explore import maps
from aeviz.ui.features.explore.encodings import Encoding, open_encoding, write_rankings
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.state import Server

CODE_STEP = 2**-7  # to which the codes are rounded, so that they fit into the package


def files_to_ship(encoding: Encoding, others: list[Encoding], is_whole: bool) -> dict[str, bytes]:
    """What takes long, and with `is_whole` the rest too."""
    columns = encoding.files.read_arrays(CODES)
    arrays = {each.files.comparison_name: maps.comparison(columns, each.files.read_arrays(CODES)) for each in others}
    arrays[TSNE] = maps.tsne_map(columns)
    files = {}
    if is_whole:
        halves = {name: columns[name].astype("float16") for name in columns.keys() & {"error", "kl", "brightness"}}
        arrays[CODES] = columns | halves | {"codes": (columns["codes"] / CODE_STEP).round() * CODE_STEP}
        write_rankings(encoding)
        files = {name: encoding.files.read(name) for name in (ABOUT, RANKINGS)}
    return files | {name: safetensors.numpy.save(each) for name, each in arrays.items()}


def ship(model: str, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write_file(paths.SHIPPED / model / SHIPPED_FOLDER / f"{name}.gz", gzip.compress(content, mtime=0))


def make(models: tuple[str, ...], server: Server) -> None:
    """For models of the same examples. The first is stored whole."""
    for name in models:
        shutil.rmtree(paths.SHIPPED / name / SHIPPED_FOLDER, ignore_errors=True)
    encodings = [open_encoding(server.state(Catalog).shipped[name]) for name in models]
    made = [
        files_to_ship(each, [other for other in encodings if other is not each], each is encodings[0])
        for each in encodings
    ]
    for model, files in zip(models, made, strict=True):
        ship(model, files)


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        server = Server(Settings(Path(home)))
        if "digits" in parts:
            make(SHIPPED_ENCODINGS, server)
        if "rankings" in parts:
            encoding = open_encoding(server.state(Catalog).shipped[SHIPPED_ENCODINGS[0]])
            encoding.files.path(RANKINGS).unlink()
            write_rankings(encoding)
            ship(SHIPPED_ENCODINGS[0], {RANKINGS: encoding.files.read(RANKINGS)})
        for name in SHIPPED_VECTOR_ENCODINGS if "vectors" in parts else ():
            make((name,), server)


if __name__ == "__main__":
    main(sys.argv[1:] or ["digits", "vectors"])
