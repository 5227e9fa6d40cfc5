"""A user's own data: list what is at a path, decide which of it is the data set, and hand that to its reader."""

import collections
import contextlib
import csv
import itertools
import math
import os
import zipfile
from pathlib import Path

from aeviz.datasets.readers import arrays, folder, limits, names, parquet, table, text
from aeviz.datasets.readers.columns import MIN_PACKED, unpacked
from aeviz.datasets.readers.entries import DAMAGE, Entry, archive_entries, folder_entries
from aeviz.datasets.readers.shapes import MIN_PIXELS
from aeviz.datasets.readers.task import Marked, OnProgress, Task
from aeviz.errors import AevizError, Ambiguous
from aeviz.images.opening import header_of
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import Reading

KINDS = {
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff"], "picture"),
    **dict.fromkeys([".pgm", ".ppm", ".pbm", ".heic", ".avif"], "picture"),
    **dict.fromkeys([".csv", ".tsv", ".txt", ".data", ".dat", ".tra", ".tes", ".train", ".test", ".amat"], "text"),
    ".jsonl": "text",
    ".parquet": "parquet",
    ".npz": "npz",
    ".npy": "array",
    ".zip": "archive",
    ".tar": "archive",
}
MAX_TEXTS = 200  # more are annotations, one for each picture
MAX_PREVIEWS = 100  # pictures beside Parquet files; more are the data
DESCRIBING_WORDS = {*names.LABEL_WORDS, "submission", "readme", "license"}

Read = tuple[Marked, list[Entry]]  # the data, and the files that were used


def _kind(entry: Entry) -> str:
    """By its ending, or else by its first bytes."""
    if entry.name in ("[Content_Types].xml", "mimetype"):
        raise AevizError("This is a workbook or a document. Save the sheet as 'CSV UTF-8'.")
    if entry.suffix in KINDS or arrays.stored_array(entry):
        return KINDS.get(entry.suffix, "array")
    with contextlib.suppress(AevizError), entry.open() as file, header_of(file):
        return "picture"
    return "other"


def _typical_row(entry: Entry) -> list[str]:
    """A row below any titles and header."""
    with contextlib.suppress(AevizError, csv.Error):  # whoever reads it says what is wrong
        return next(reversed(text.rows(entry, 8)), [])
    return []


def _holds_pixels(entry: Entry) -> bool:
    row = _typical_row(entry) if entry.suffix != ".jsonl" else []
    return sum(text.number(cell) is not None for cell in row) >= MIN_PIXELS or any(map(unpacked, row))


def _lists_pictures(entry: Entry) -> bool:
    return KINDS.get(entry.suffix) == "text" and any(map(names.FILE_NAME.fullmatch, _typical_row(entry)))


def _without_copies(entries: list[Entry], task: Task) -> list[Entry]:
    """Downloads often hold a file twice: packed, and unpacked beside it or into a folder of its own name."""

    def plain_path(entry: Entry) -> str:
        name, parent = (each.replace(".idx", "-idx") for each in (entry.name.removesuffix(entry.packing), entry.folder))
        above, _, last = parent.rpartition("/")
        return f"{above if last in (name, name.removesuffix('.csv')) else parent}/{name}"

    doubtful = [entry for entry in entries if not entry.path.endswith((".png", ".jpg"))]
    once = {plain_path(entry): entry for entry in sorted(doubtful, key=lambda entry: not entry.packing)}
    copies = set(doubtful) - set(once.values())
    task.leave_out("second copies of other files", sorted(entry.path for entry in copies))
    return [entry for entry in entries if entry not in copies]


def _read_tables(task: Task, tables: list[Entry], texts: list[Entry]) -> tuple[Task, Read | None]:
    """The task with the kind that the largest of these files shows, and what they hold unless that is images."""
    if task.kind == "image" or not tables:
        return task, None
    from aeviz.datasets.readers import tabular  # pandas takes half a second to import

    task = tabular.decided(max(tables, key=Entry.stored_size), task)
    return task, tabular.read(task, tables, texts) if task.wants_vectors else None


def _tables_among(found: dict[str, list[Entry]], task: Task) -> list[Entry]:
    """The files that would be a table's. Beside arrays they only describe those, and unasked beside pictures too."""
    files, pictures = found["parquet"] + found["text"], found["picture"]
    if found["array"] or (not task.wants_vectors and (found["archive"] or pictures[1:])):
        return []
    tables = [each for each in files if each.suffix != ".txt"] or [e for e in files if task.kind or _holds_pixels(e)]
    return [each for each in tables if not names.has_word(each.name, DESCRIBING_WORDS)] or tables


def _read_entries(task: Task, entries: list[Entry], stack: contextlib.ExitStack, unpacks: bool = True) -> Marked:
    """Sort the files by format, have them read, and name those that were of no use."""
    found = collections.defaultdict[str, list[Entry]](list)
    for entry in _without_copies(entries, task):
        if (kind := _kind(entry)) == "npz":
            found["array"] += archive_entries(entry, stack, f"{entry.path}/")
        else:
            found[kind].append(entry)
    task, read = _read_tables(task, _tables_among(found, task), found["text"])
    if read is None:
        read = _read_found(task, found, unpacks)
    if read is None and found["archive"] and unpacks:  # Kaggle's train.zip beside its test.zip
        inner = [each for entry in found["archive"] for each in archive_entries(entry, stack, f"{entry.path}/")]
        limits.require_within(unpacked=sum(entry.size for entry in inner), files=len(inner))
        return _read_entries(task, [each for each in entries if each not in found["archive"]] + inner, stack, False)
    if read is None:
        wanted = "an array or a table" if task.wants_vectors else "an image, an array or a table"
        raise AevizError(f"None of its {len(entries):,} files is {wanted}.")
    unused = {entry.path for entry in itertools.chain(*found.values())}.difference(entry.path for entry in read[1])
    task.leave_out("no part of the data set", sorted(unused))
    return read[0]


def _read_found(task: Task, found: dict[str, list[Entry]], unpacks: bool) -> Read | None:
    """Arrays or tables are the data, rather than notes on the pictures, if they have over twice as many images."""
    as_text = {entry: parquet.as_text(entry) for entry in found["parquet"]}
    nested, plain = (
        [each for each in as_text if not as_text[each]],
        found["text"] + list(filter(None, as_text.values())),
    )
    pictures, stored = found["picture"], list(filter(None, map(arrays.stored_array, found["array"])))
    texts = [each for each in plain if len(plain) <= MAX_TEXTS or each.suffix != ".txt"]
    if task.wants_vectors:
        return arrays.read(task, stored, texts) if stored else None
    tables = list(filter(_holds_pixels, texts))
    narrow = [each for each in texts if each not in tables]
    in_arrays = sum(each.shape[0] for each in arrays.images_among(stored) if math.prod(each.shape[1:]) >= MIN_PIXELS)
    if in_arrays > 2 * len(pictures) or (stored and not pictures and not tables):
        return arrays.read(task, stored, narrow)
    if any(itertools.islice(itertools.chain(*map(text.lines, tables)), 2 * len(pictures) + 1, None)):
        task, read = _read_tables(task, tables if len(pictures) > 1 or stored else [], narrow)
        return read or table.read(task, tables, narrow)
    if nested and len(pictures) < MAX_PREVIEWS:
        return parquet.read(task, nested)
    if found["archive"] and len(pictures) < 2 and unpacks:
        return None
    if faces := [each for each in pictures if f"/{folder.CELEBA}/" in f"/{task.name}/{each.path}"]:
        return folder.read_celeba(task, faces, texts)
    if pictures:
        return folder.read(task, pictures, texts)
    tables = [entry for entry in texts if entry.suffix in (".csv", ".tsv", ".parquet")]
    return table.read(task, tables, texts) if tables else None


def _beside(path: Path) -> list[Entry]:
    """Files outside `path` that belong to it: `train-labels.npz` for `train-imgs.npz`, and CelebA's lists."""
    path, found = Path(os.path.abspath(path)), list[Path]()
    if path.name.partition(".")[0] == folder.CELEBA:
        above = path.parent.parent if path.parent.name in (folder.CELEBA, "Img") else path.parent  # Kaggle nests it
        found = [*above.glob("list_*"), *above.glob("Eval/list_*"), *above.glob("Anno/list_*")]
    elif path.is_file() and names.has_word(path.name, names.IMAGE_WORDS):
        labels = [each for each in path.parent.iterdir() if names.has_word(each.name, names.LABEL_WORDS)]
        found = [each for each in labels if each != path and names.pair_key(each.name) == names.pair_key(path.name)]
    return [Entry(each.name, str(each)) for each in sorted(found) if each.is_file()]


def _pictures_in(path: Path) -> list[Entry]:
    return [entry for entry in folder_entries(path) if KINDS.get(entry.suffix) == "picture"]


def _read_file(task: Task, path: Path, stack: contextlib.ExitStack) -> Marked:
    entry = Entry(path.name, str(path))
    if entry.suffix == ".mat":
        return arrays.read_frey(task, entry)
    if (kind := _kind(entry)) == "archive" or (kind == "other" and zipfile.is_zipfile(path)):
        return _read_entries(task, archive_entries(entry, stack) + _beside(path), stack)
    if not task.wants_vectors and _lists_pictures(entry) and not _holds_pixels(entry):
        pictures = _pictures_in(path.parent)
        if listings := folder.read_listings([entry], pictures, task):
            return folder.read(task, [each for each in pictures if each.path in listings[0].splits], [entry])[0]
        if len(_typical_row(entry)) < MIN_PACKED:
            advice = f"Put it beside them.{task.other_kinds}"
            raise AevizError(f"It names picture files, but they are not in its folder. {advice}")
    if kind == "text" or (kind == "other" and (task.wants_vectors or _holds_pixels(entry))):
        texts = [each for each in _beside(path) if _kind(each) == "text"]
        task, read = _read_tables(task, [entry], texts)
        return (read or table.read(task, [entry], texts))[0]
    if kind == "other":
        raise AevizError("This is not a data set. Give a folder, ZIP or tar archive, NPZ, NPY, IDX, Parquet or CSV.")
    return _read_entries(task, [entry, *([] if kind == "picture" else _beside(path))], stack)


def files_read(path: Path) -> dict[str, os.stat_result]:
    """The status of each file that reading `path` looks at: in it, beside it, or among the pictures that it lists."""
    try:
        entries = folder_entries(path) if path.is_dir() else [Entry(path.name, str(path))]
        entries += _pictures_in(path.parent) if path.is_file() and _lists_pictures(entries[0]) else []
        return {entry.path: os.stat(entry.handle) for entry in entries + _beside(path)}
    except (AevizError, *DAMAGE):  # reading it then says what is wrong
        return {}


def read_path(
    path: Path, options: Reading | None = None, on_progress: OnProgress | None = None, known: Kind | None = None
) -> Marked:
    """All examples at `path`, with the reader's notes, and a mask of those that come marked as the test split."""
    stem = path.name.removesuffix(Entry(path.name, None).packing).rsplit(".", 1)[0]
    task = Task(path.resolve().name if path.is_dir() else stem, options or Reading(), on_progress, known=known)
    try:
        with contextlib.ExitStack() as stack:
            if path.is_dir():
                data, held_out = _read_entries(task, folder_entries(path) + _beside(path), stack)
            else:
                data, held_out = _read_file(task, path, stack)
        task.report(1, 1)
        return task.finished(data), held_out
    except AevizError as error:
        message = f"{path.name or path}: {str(error).removeprefix(f'{path.name}: ')}"
        raise (Ambiguous if isinstance(error, Ambiguous) else AevizError)(message) from error
    except DAMAGE as error:
        raise AevizError(f"{path.name or path}: It is damaged, cut off or unreadable ({error}).") from error
