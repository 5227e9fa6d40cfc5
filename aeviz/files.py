"""Atomic writes: to a hidden draft beside the target, which is then renamed."""

import contextlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from aeviz.errors import AevizError

DRAFT = re.compile(r"\..*\.(?:(\d+)-)?[0-9a-f]{8}\.tmp", re.DOTALL)
SECONDS_TO_ABANDON = 3600
RENAME_WAITS = (0.01, 0.1, 0.4, 0.5, 1, 2, 2, 4)  # seconds


class FolderNotWritten(AevizError):
    """`files` holds what was to be written, so that the caller can try elsewhere."""

    files: Mapping[str, bytes]


def readable(size: float, digits: int = 3) -> str:
    """A number of bytes in the unit that suits it."""
    units = ["bytes", "KiB", "MiB", "GiB", "TiB"]
    power = next((i for i in range(len(units)) if size < 1024 ** (i + 1)), len(units) - 1)
    value = size / 1024**power
    return f"{float(f'{value:.{digits}g}') if value < 100 else round(value):,g} {units[power]}"


def past_limit(size: float, limit: float) -> str:
    """A size beside the limit that it passes, told apart even where they round alike."""
    if readable(size) == readable(limit):
        return f"{readable(size - limit)} too much; the limit is {readable(limit)}"
    return f"{readable(size)}; the limit is {readable(limit)}"


def discard(path: Path) -> None:
    """Delete a file or a folder, if it is there and can be deleted."""
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()


def draft_of(path: Path) -> Path:
    """A hidden name beside `path` to write under. Drafts that killed processes left there are deleted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(OSError):
        for old in path.parent.glob(".*.tmp"):
            if match := DRAFT.fullmatch(old.name):
                is_orphan = match[1] and not psutil.pid_exists(int(match[1]))
                if is_orphan or time.time() - old.lstat().st_mtime > SECONDS_TO_ABANDON:
                    discard(old)
    return path.with_name(f".{path.name[:50]}.{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp")


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def rename(source: Path, target: Path) -> Path:
    """`Path.replace`, retried for ten seconds: Windows refuses it while a virus scanner or indexer has a file open."""
    for seconds in RENAME_WAITS:
        with contextlib.suppress(PermissionError):
            return source.replace(target)
        time.sleep(seconds)
    return source.replace(target)


@contextlib.contextmanager
def _drafting(path: Path, failure: str) -> Iterator[Path]:
    """A draft beside `path`, which is deleted unless the block renames it. An OSError becomes a plain message."""
    try:
        draft = draft_of(path)
        try:
            yield draft
        finally:
            discard(draft)
    except OSError as error:
        raise AevizError(f"{failure}: {error.strerror}.") from error


def write_file(path: Path, content: bytes) -> None:
    """Create or replace a file. A reader sees the old content or the new, never a part."""
    with _drafting(path, f"Could not write {path}") as draft:
        _write(draft, content)
        rename(draft, path)


def require_writable(path: Path, size: int = 2**20) -> None:
    """Refuse a path where `size` bytes cannot be written, by trying it. Nothing is left behind.

    `tempfile` is avoided, since on Windows it retries for ever in a folder that may not be written.
    """
    above = next((each for each in Path(os.path.realpath(path)).parents if os.path.lexists(each)), path)
    if os.path.isfile(above):
        raise AevizError(f"Cannot write {path}: {above} is a file, not a folder.")
    with _drafting(above / "trial", f"Cannot write {path}") as draft:
        _write(draft, os.urandom(size))  # zeros would take no room on a disk that compresses


def require_free(folder: Path, size: int = 2**20) -> None:
    """Refuse a destination that already holds something, or that has no room for `size` bytes."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise AevizError(f"{folder} already exists and aeviz never overwrites it. Choose another name.")
    except OSError as error:
        raise AevizError(f"Cannot write {folder}: {error.strerror}.") from error
    require_writable(folder, size)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Create a folder with all of these files or not at all. An existing one is never overwritten."""
    try:
        require_free(folder, 0)
        with _drafting(target := folder.resolve(), f"Could not write {folder}") as draft:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                _write(draft / name, content)
            if target.is_dir():
                target.rmdir()  # fails unless it is still empty
            rename(draft, target)
    except AevizError as error:
        failure = FolderNotWritten(str(error))
        failure.files = files
        raise failure from error.__cause__
