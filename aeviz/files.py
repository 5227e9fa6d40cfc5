"""Writes that are whole or absent: to a sibling first, then a rename."""

import contextlib
import os
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Mapping
from pathlib import Path

import psutil

from aeviz.errors import AevizError

DRAFT = re.compile(r"\..*\.(?:(\d+)-)?[0-9a-f]{8}\.tmp", re.DOTALL)
SECONDS_TO_ABANDON = 3600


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


def clear_drafts(folder: Path) -> None:
    """Delete what killed processes left half written in a folder."""
    with contextlib.suppress(OSError):
        for path in folder.glob(".*.tmp"):
            if match := DRAFT.fullmatch(path.name):
                is_orphan = match[1] and not psutil.pid_exists(int(match[1]))
                if is_orphan or time.time() - path.lstat().st_mtime > SECONDS_TO_ABANDON:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def draft_of(path: Path) -> Path:
    """A hidden name beside `path` to write under. If this process is killed, a later write there clears it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent)
    return path.with_name(f".{path.name[:50]}.{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp")


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_file(path: Path, content: bytes) -> None:
    """Create or replace a file. A reader sees the old content or the new, never a part."""
    try:
        draft = draft_of(path)
        try:
            _write(draft, content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AevizError(f"Could not write {path}: {error.strerror}.") from error


def require_free(folder: Path) -> None:
    """Refuse a destination that already holds something, or that could not be written. Nothing is created."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise AevizError(f"{folder} already exists and aeviz never overwrites it. Choose another name.")
        above = next(each for each in folder.resolve().parents if os.path.lexists(each))
        if not above.is_dir():
            raise AevizError(f"Cannot write {folder}: {above} is a file, not a folder.")
        tempfile.TemporaryFile(dir=above).close()
    except OSError as error:
        raise AevizError(f"Cannot write {folder}: {error.strerror}.") from error


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Create a folder with all of these files or not at all. An existing one is never overwritten."""
    require_free(folder)
    folder = folder.resolve()
    try:
        draft = draft_of(folder)
        try:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                _write(draft / name, content)
            if folder.is_dir():
                folder.rmdir()  # fails unless it is still empty
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise AevizError(f"Could not write {folder}: {error.strerror}.") from error
