"""The files of a folder, a ZIP or a tar archive behind one interface. No name in an archive ever becomes a path."""

import bz2
import contextlib
import gzip
import lzma
import os
import re
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from aeviz.datasets.readers import limits
from aeviz.errors import AevizError

UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
LITTER = re.compile(r"(^|/)(\.|__MACOSX/)")
ZIP64_END = b"PK\x06\x06"  # the record that counts the files of any ZIP with more than 65,535


@dataclass(slots=True, eq=False)
class Entry:
    """One file: its path inside the folder or archive, and how to open it."""

    path: str
    size: int  # as stored; 0 where asking would cost a call to the system
    opener: Callable[[Any], IO[bytes]]
    handle: Any

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def packing(self) -> str:
        """A final .gz or the like, or nothing."""
        ending = self.path[self.path.rfind(".") :].lower()
        return ending if ending in UNPACKERS else ".gz" * (ending == ".tgz")

    @property
    def suffix(self) -> str:
        """In lower case, looking through its packing."""
        name = self.name.lower().removesuffix(self.packing)
        return name[name.rfind(".") :] if "." in name else ""

    @property
    def is_litter(self) -> bool:
        """Hidden files, and what macOS adds to archives."""
        return LITTER.search(self.path) is not None

    def stored(self) -> IO[bytes]:
        """The file as it is stored."""
        return self.opener(self.handle)

    def unpacking(self, stored: IO[bytes]) -> IO[bytes]:
        return UNPACKERS[self.packing](stored) if self.packing else stored

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.stored() as file:
            yield self.unpacking(file)

    def stored_size(self) -> int:
        return self.size or (os.path.getsize(self.handle) if isinstance(self.handle, str) else 0)


def _open_bytes(path: str) -> IO[bytes]:
    return open(path, "rb")


def file_entry(path: Path, shown: str | None = None) -> Entry:
    """A file on its own."""
    return Entry(shown or path.name, 0, _open_bytes, str(path))


def _in_order(entries: Iterator[Entry]) -> list[Entry]:
    found = []
    for entry in entries:
        found.append(entry)
        limits.require_countable(len(found))
    return sorted(found, key=lambda entry: entry.path.replace("/", "\0"))  # folder by folder


def folder_entries(folder: Path) -> list[Entry]:
    """Every file below a folder, in order. Linked folders are followed, once each."""
    seen = {os.path.realpath(folder)}

    def walk(here: str, inside: str) -> Iterator[Entry]:
        below = []
        with os.scandir(here) as found:
            for each in found:
                if each.is_file():
                    yield Entry(inside + each.name, 0, _open_bytes, each.path)
                elif each.is_dir():
                    below.append((each.name, each.path))
        below = [(name, path) for name, path in sorted(below) if os.path.realpath(path) not in seen]
        seen.update(os.path.realpath(path) for _, path in below)
        for name, path in below:
            with contextlib.suppress(PermissionError):  # such as lost+found
                yield from walk(path, f"{inside}{name}/")

    return _in_order(walk(str(folder), ""))


def _inner_path(name: str) -> str:
    if "\\" in name or name.startswith(("/", "./")) or "//" in name:
        return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
    return name


def _zip_entries(file: IO[bytes], prefix: str) -> list[Entry]:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2**17))
    _, found, record = file.read().rpartition(ZIP64_END)
    if found and record[52:56] == b"PK\x06\x07":  # its locator follows it
        limits.require_countable(struct.unpack_from("<Q", record, 28)[0])
    archive = zipfile.ZipFile(file)
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    limits.require_unpackable(sum(member.file_size for member in members))
    if any(member.flag_bits & 1 for member in members):
        raise AevizError("The ZIP has a password. Unpack it and give the folder.")
    opener = archive.open
    return _in_order(Entry(prefix + _inner_path(each.filename), each.file_size, opener, each) for each in members)


def _tar_entries(file: IO[bytes], prefix: str) -> list[Entry]:
    archive = tarfile.TarFile(fileobj=file)
    opener: Any = archive.extractfile
    return _in_order(
        Entry(prefix + _inner_path(each.name), each.size, opener, each) for each in archive if each.isreg()
    )


def archive_entries(entry: Entry, stack: contextlib.ExitStack, prefix: str = "") -> list[Entry]:
    """Every file in a ZIP or tar archive, in order, readable until `stack` closes.

    A ZIP on disk is read in place. A compressed stream cannot be read out of order, so it is unpacked to one
    temporary file first.
    """
    file = stack.enter_context(entry.open())
    if entry.packing or not isinstance(entry.handle, str):
        packed, file = file, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while block := packed.read(2**22):
            limits.require_unpackable(file.tell() + len(block))
            file.write(block)
        file.seek(0)
    return (_tar_entries if entry.suffix in (".tar", ".tgz") else _zip_entries)(file, prefix)
