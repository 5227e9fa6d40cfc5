"""The files of a folder, a ZIP or a tar archive behind one interface. No name in an archive ever becomes a path."""

import bz2
import contextlib
import csv
import gzip
import lzma
import os
import re
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from aeviz.datasets.readers import limits
from aeviz.errors import AevizError
from aeviz.files import require_writable

UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, tarfile.TarError)
DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, csv.Error, struct.error, *UNPACKING_ERRORS)
HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/|@eaDir/|lost\+found/|System Volume Information/|\$RECYCLE.BIN/)")
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
ZIP64_END = b"PK\x06\x06"  # the record that counts the files of any ZIP with more than 65,535
ENCRYPTED = 1  # a ZIP member's flag


@dataclass(slots=True, eq=False)
class Entry:
    """One file: its path inside the folder or archive. `opener(handle)` gives it as it is stored."""

    path: str
    handle: Any
    opener: Callable[[Any], IO[bytes]] = lambda path: open(path, "rb")  # noqa: SIM115
    size: int = 0  # 0 where asking would cost a call to the system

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
        return ending if ending in UNPACKERS else ""

    @property
    def suffix(self) -> str:
        """In lower case, looking through its packing."""
        return ".tar" if self.packing == ".tgz" else os.path.splitext(self.name.lower().removesuffix(self.packing))[1]

    def unpacking(self, stored: IO[bytes]) -> IO[bytes]:
        return UNPACKERS[self.packing](stored) if self.packing else stored

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener(self.handle) as file:
            yield self.unpacking(file)

    def stored_size(self) -> int:
        return os.path.getsize(self.handle) if isinstance(self.handle, str) else self.size


def _in_order(entries: Iterator[Entry]) -> list[Entry]:
    found = []
    for entry in entries:
        found += [] if HIDDEN.search(entry.path) else [entry]
        limits.require_within(files=len(found))
    return sorted(found, key=lambda entry: entry.path.replace("/", "\0"))  # folder by folder


def folder_entries(folder: os.PathLike[str]) -> list[Entry]:
    """Every file below a folder that is not hidden, in order. Linked folders are followed, once each."""
    seen = {os.path.realpath(folder)}

    def walk(here: str, inside: str) -> Iterator[Entry]:
        found = list(os.scandir(here))
        yield from (Entry(inside + each.name, each.path) for each in found if each.is_file())
        below = sorted((each.name, each.path) for each in found if each.is_dir() and not HIDDEN.match(each.name + "/"))
        below = [(name, path) for name, path in below if os.path.realpath(path) not in seen]
        seen.update(os.path.realpath(path) for _, path in below)
        for name, path in below:
            yield from walk(path, f"{inside}{name}/")

    return _in_order(walk(str(folder), ""))


def _inner_path(name: str) -> str:
    with contextlib.suppress(UnicodeError):
        name = name.encode("cp437").decode()  # macOS and Linux write UTF-8 into a ZIP without setting its flag
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", "."))


def _zip_entries(file: IO[bytes], prefix: str) -> list[Entry]:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 2**17))
    _, found, record = file.read().rpartition(ZIP64_END)
    if found and record[52:56] == b"PK\x06\x07":  # its locator follows it
        limits.require_within(files=struct.unpack_from("<Q", record, 28)[0])
    archive = zipfile.ZipFile(file)
    members, opener = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))], archive.open
    limits.require_within(unpacked=sum(member.file_size for member in members))
    if any(member.flag_bits & ENCRYPTED or member.compress_type not in ZIP_METHODS for member in members):
        raise AevizError("The ZIP has a password, or a compression such as Deflate64. Unpack it first.")
    return _in_order(Entry(prefix + _inner_path(each.filename), each, opener, each.file_size) for each in members)


def archive_entries(entry: Entry, stack: contextlib.ExitStack, prefix: str = "") -> list[Entry]:
    """Every file in a ZIP or tar archive, in order, readable until `stack` closes."""
    file = stack.enter_context(entry.open())
    if entry.packing or not isinstance(entry.handle, str):  # a compressed stream cannot be read out of order
        require_writable(Path(tempfile.gettempdir(), "aeviz"), 0)  # or on Windows the next line may retry for ever
        packed, file = file, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while block := packed.read(2**22):
            limits.require_within(unpacked=file.tell() + len(block))
            file.write(block)
        file.seek(0)
    if entry.suffix != ".tar":
        return _zip_entries(file, prefix)
    archive: Any = tarfile.TarFile(fileobj=file)
    members = (each for each in archive if each.isreg())
    return _in_order(Entry(prefix + _inner_path(each.name), each, archive.extractfile, each.size) for each in members)
