"""Make the shipped encodings of MNIST afresh, in a few minutes: `python -m scripts.dataset_encodings`."""

import gzip
import shutil
import tempfile
from pathlib import Path

import safetensors.numpy

from aeviz import paths
from aeviz.files import write_file
from aeviz.store.dataset_encodings import ABOUT, CODES, RANKINGS, SHIPPED_ENCODINGS, SHIPPED_FOLDER, TSNE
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
        halves = {name: columns[name].astype("float16") for name in ("error", "kl", "brightness")}
        arrays[CODES] = columns | halves | {"codes": (columns["codes"] / CODE_STEP).round() * CODE_STEP}
        write_rankings(encoding)
        files = {name: encoding.files.read(name) for name in (ABOUT, RANKINGS)}
    return files | {name: safetensors.numpy.save(each) for name, each in arrays.items()}


def main() -> None:
    for name in SHIPPED_ENCODINGS:
        shutil.rmtree(paths.SHIPPED / name / SHIPPED_FOLDER, ignore_errors=True)
    with tempfile.TemporaryDirectory() as home:
        shipped = Server(Settings(Path(home))).state(Catalog).shipped
        encodings = [open_encoding(shipped[name]) for name in SHIPPED_ENCODINGS]
        made = [
            files_to_ship(each, [other for other in encodings if other is not each], each is encodings[0])
            for each in encodings
        ]
    for model, files in zip(SHIPPED_ENCODINGS, made, strict=True):
        for name, content in files.items():
            write_file(paths.SHIPPED / model / SHIPPED_FOLDER / f"{name}.gz", gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
