"""Writes that are whole or absent: to a sibling first, then a rename."""

import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from aeviz.errors import AevizError


def _sibling(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_file(path: Path, content: bytes) -> None:
    """Create or replace a file. A reader sees the old content or the new, never a part."""
    try:
        draft = _sibling(path)
        try:
            _write(draft, content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AevizError(f"Could not write {path}: {error.strerror}.") from error


def require_free(folder: Path) -> None:
    """Refuse a destination that already holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AevizError(f"{folder} already exists and aeviz never overwrites it. Choose another name or delete it.")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Create a folder with all of these files or not at all. An existing one is never overwritten."""
    folder = folder.resolve()
    require_free(folder)
    try:
        draft = _sibling(folder)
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
