"""What a folder or archive holds, by kind. Only headers and first lines are read."""

import contextlib
from dataclasses import dataclass, field

from aeviz.datasets.readers import text
from aeviz.datasets.readers.arrays import StoredArray, stored_array
from aeviz.datasets.readers.columns import holds_pixels
from aeviz.datasets.readers.entries import ARCHIVE_SUFFIXES, Entry, archive_entries
from aeviz.datasets.readers.pixels import MIN_PIXELS
from aeviz.datasets.readers.task import Task, listed
from aeviz.errors import AevizError
from aeviz.images.opening import NotAnImage, header_of

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".heic", ".avif"}
TABLE_SUFFIXES = {".csv", ".tsv"}
TEXT_SUFFIXES = {*TABLE_SUFFIXES, ".txt", ".data", ".dat", ".tra", ".tes", ".train", ".test", ".amat"}
MAX_TEXTS = 200  # more are annotations, one for each picture


@dataclass
class Inventory:
    """The files, sorted by what they could be."""

    pictures: list[Entry] = field(default_factory=list)
    arrays: list[StoredArray] = field(default_factory=list)
    tables: list[Entry] = field(default_factory=list)  # wide enough for pixels
    texts: list[Entry] = field(default_factory=list)  # narrow ones, such as lists of labels
    parquets: list[Entry] = field(default_factory=list)
    archives: list[Entry] = field(default_factory=list)
    others: list[Entry] = field(default_factory=list)
    litter: int = 0

    def beside_pictures(self) -> list[Entry]:
        arrays = [array.entry for array in self.arrays]
        return [*arrays, *self.tables, *self.texts, *self.parquets, *self.archives, *self.others]


def is_picture(entry: Entry) -> bool:
    """By its content."""
    try:
        with entry.open() as file, header_of(file):
            return True
    except NotAnImage:
        return False
    except AevizError:
        return entry.suffix in PICTURE_SUFFIXES


def is_pixel_table(entry: Entry) -> bool:
    """By its first lines."""
    try:
        return holds_pixels(text.opening(entry), MIN_PIXELS)
    except AevizError:
        return entry.suffix in TABLE_SUFFIXES and entry.stored_size() > 2**16  # too large to pass over in silence


def _without_twins(entries: list[Entry], task: Task) -> list[Entry]:
    """Downloads often hold a file twice: packed, and unpacked beside it or into a folder of its own name."""

    def plain_path(entry: Entry) -> str:
        name, folder = (each.replace(".idx", "-idx") for each in (entry.name.removesuffix(entry.packing), entry.folder))
        above, _, last = folder.rpartition("/")
        return f"{above if last in (name, name.removesuffix('.csv')) else folder}/{name}"

    doubtful = [entry for entry in entries if not entry.path.endswith((".png", ".jpg"))]
    once = {plain_path(entry): entry for entry in sorted(doubtful, key=lambda entry: not entry.packing)}
    if twins := set(doubtful) - set(once.values()):
        task.note(f"Left out, as second copies of other files: {listed(sorted(entry.path for entry in twins))}.")
    return [entry for entry in entries if entry not in twins] if twins else entries


def take_stock(entries: list[Entry], task: Task, stack: contextlib.ExitStack) -> Inventory:
    """Sort the files. An NPZ counts as the arrays in it."""
    found, texts = Inventory(), list[Entry]()
    files = [entry for entry in entries if not entry.is_litter]
    found.litter = len(entries) - len(files)
    for entry in _without_twins(files, task):
        suffix = entry.suffix
        if suffix in PICTURE_SUFFIXES:
            found.pictures.append(entry)
        elif entry.name in ("[Content_Types].xml", "mimetype"):
            raise AevizError("This is a workbook or a document. Save the sheet as 'CSV UTF-8'.")
        elif suffix in TEXT_SUFFIXES:
            texts.append(entry)
        elif suffix == ".npz":
            found.arrays += filter(None, map(stored_array, archive_entries(entry, stack, f"{entry.path}/")))
        elif suffix == ".parquet":
            found.parquets.append(entry)
        elif suffix in ARCHIVE_SUFFIXES:
            found.archives.append(entry)
        elif array := stored_array(entry):
            found.arrays.append(array)
        else:
            (found.pictures if is_picture(entry) else found.others).append(entry)
    for entry in texts:
        if len(texts) > MAX_TEXTS and entry.suffix not in TABLE_SUFFIXES:
            found.others.append(entry)
        else:
            (found.tables if is_pixel_table(entry) else found.texts).append(entry)
    return found
