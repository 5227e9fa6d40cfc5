"""A user's own data: works out which kind a path holds and hands it to that reader."""

import struct
import zipfile
import zlib
from pathlib import Path

import torch

from aeviz.datasets.base import Dataset, Splits, split_by
from aeviz.datasets.builtin import frey
from aeviz.datasets.readers import arrays, celeba, folder, table
from aeviz.datasets.readers.entries import Entry, file_entry, folder_entries, zip_entries
from aeviz.errors import AevizError

TABLE_SUFFIXES = (".csv", ".tsv")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".heic", ".avif")
KINDS = "a folder or ZIP of images, NPZ, NPY, IDX, or a CSV of pixels"

Marked = tuple[Dataset, torch.Tensor | None]  # all images, and a mask of those that came as the test split


def _read_entries(name: str, entries: list[Entry]) -> Marked:
    if celeba.faces_among(name, entries):
        return celeba.read(name, entries)
    files = [entry for entry in entries if not entry.is_litter]
    if any(entry.name == "[Content_Types].xml" or entry.name == "mimetype" for entry in files):
        raise AevizError("This is a workbook or a document. Save the sheet as 'CSV UTF-8'.")
    if sum(entry.suffix in PICTURE_SUFFIXES for entry in files) < 2:
        # Downloads often hold each IDX file twice, once gzipped.
        once = {entry.name.removesuffix(".gz"): entry for entry in reversed(files)}
        if found := [array for entry in once.values() if (array := arrays.stored_array(entry))]:
            return arrays.read(name, found)
        if tables := [entry for entry in files if entry.suffix in TABLE_SUFFIXES]:
            return table.read(name, tables)
    return folder.read(name, entries)


def _read_file(name: str, path: Path) -> Marked:
    entry = file_entry(path)
    if array := arrays.stored_array(entry):
        beside = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
        labels = arrays.stored_array(file_entry(beside)) if beside != path and beside.is_file() else None
        return arrays.read(name, [array, labels] if labels else [array])
    if entry.suffix in (*TABLE_SUFFIXES, ".txt"):
        return table.read(name, [entry])
    if entry.suffix in (".zip", ".npz") or zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return _read_entries(name, zip_entries(archive))
    raise AevizError(f"This is not a data set. Give {KINDS}.")


def read_splits(path: Path, seed: int) -> Splits:
    """The training and test splits of whatever is at `path`."""
    name = path.resolve().name if path.is_dir() else path.name.removesuffix(".gz").rsplit(".", 1)[0]
    try:
        if path.suffix.lower() == ".mat":
            with path.open("rb") as file:
                return frey.read(file)
        whole, held_out = _read_entries(name, folder_entries(path)) if path.is_dir() else _read_file(name, path)
        return split_by(whole, held_out, seed)
    except AevizError as error:
        raise AevizError(f"{path.name or path}: {error}") from error
    except (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error, struct.error) as error:
        raise AevizError(f"{path.name or path}: It is damaged, cut off or unreadable ({error}).") from error
