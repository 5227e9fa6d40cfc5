"""The files of a folder or a ZIP behind one interface. A ZIP is read in place and never unpacked to disk."""

import contextlib
import functools
import gzip
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from aeviz.datasets.base import Split
from aeviz.datasets.readers import limits
from aeviz.errors import AevizError

SPLIT_WORDS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    **dict.fromkeys(["test", "testing", "t10k", "val", "valid", "validation"], "test"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One file: its path inside the folder or archive, and how to open it."""

    parts: tuple[str, ...]
    opener: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        """In lower case, looking through a final .gz."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

    @property
    def is_litter(self) -> bool:
        """Hidden files, and what macOS adds to archives."""
        return any(part.startswith(".") or part == "__MACOSX" for part in self.parts)

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener() as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if self.name.lower().endswith(".gz") else file


def split_named(name: str) -> Split | None:
    """The split that a name such as `x_test`, `mnist_train.csv` or `t10k-images` speaks of."""
    return next((SPLIT_WORDS[word] for word in re.split(r"[^a-z0-9]+", name.lower()) if word in SPLIT_WORDS), None)


def _open_bytes(path: str | Path) -> IO[bytes]:
    return open(path, "rb")


def file_entry(path: Path) -> Entry:
    """A file on its own."""
    return Entry((path.name,), functools.partial(_open_bytes, path))


def _counted(entries: Iterator[Entry]) -> list[Entry]:
    found = []
    for entry in entries:
        found.append(entry)
        if len(found) > limits.MOST_FILES:
            raise AevizError(f"It has too many files; the limit is {limits.MOST_FILES:,}.")
    return sorted(found, key=lambda entry: entry.parts)


def folder_entries(folder: Path) -> list[Entry]:
    """Every file below a folder, in order. Linked folders are followed, once each."""

    def walk() -> Iterator[Entry]:
        seen = {os.path.realpath(folder)}
        for here, below, names in os.walk(folder, followlinks=True):
            below[:] = [name for name in sorted(below) if os.path.realpath(os.path.join(here, name)) not in seen]
            seen.update(os.path.realpath(os.path.join(here, name)) for name in below)
            inside = Path(here).relative_to(folder).parts
            for name in names:
                if os.path.isfile(path := os.path.join(here, name)):
                    yield Entry((*inside, name), functools.partial(_open_bytes, path))

    return _counted(walk())


def zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    """Every file in an archive, in order."""
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    limits.require_unpackable(sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise AevizError("The ZIP has a password. Unpack it and give the folder.")

    def entry(member: zipfile.ZipInfo) -> Entry:
        parts = tuple(part for part in re.split(r"[/\\]", member.filename) if part not in ("", "."))
        return Entry(parts or ("",), functools.partial(archive.open, member))

    return _counted(map(entry, members))
