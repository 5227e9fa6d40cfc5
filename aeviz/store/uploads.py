"""Data files that were handed to the app. Each has a folder of its own, so its path outlives any change of name."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from aeviz.errors import AevizError
from aeviz.files import draft_of, rename, write_file

NAME_FILE, LONGEST_NAME = ".name", 100


@dataclass(frozen=True)
class Upload:
    """One data file, and what its owner calls it."""

    name: str
    path: Path

    @property
    def key(self) -> str:
        """What pages and links call it."""
        return f"upload:{self.path.parent.name}"

    @classmethod
    def at(cls, folder: Path) -> "Upload | None":
        """The upload in a folder, if there is one."""
        if not (path := next(folder.glob("[!.]*"), None)):
            return None
        with contextlib.suppress(OSError, ValueError):
            return cls((folder / NAME_FILE).read_text("utf-8"), path)
        return cls(path.name, path)


def uploads(home: Path) -> list[Upload]:
    """The oldest first. Namesakes are numbered."""
    found = sorted(filter(None, map(Upload.at, home.glob("uploads/[!.]*"))), key=lambda each: each.path.stat().st_mtime)
    named: dict[str, Upload] = {}
    for upload in found:
        choices = [upload.name, *(f"{upload.name} ({number})" for number in range(2, len(found) + 1))]
        name = next(each for each in choices if each not in named)
        named[name] = replace(upload, name=name)
    return list(named.values())


def rename_upload(folder: Path, name: str, taken: Container[str] = ()) -> None:
    """Name the upload in a folder. Its file keeps its name, since cards have its path."""
    if not (name == name.strip() and 0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise AevizError(f"An upload's name is 1 to {LONGEST_NAME} characters on one line.")
    if name in taken:
        raise AevizError(f"The name {name} is taken. Choose another.")
    write_file(folder / NAME_FILE, name.encode())


@contextlib.contextmanager
def receiving(file_name: str, home: Path) -> Iterator[tuple[Path, str]]:
    """A path to write a new upload to, and its key. It joins the others only if the block ends without an error.

    Its file name is `file_name`, shortened and without any mark that could lead to another folder.
    """
    name = re.sub(r"[^\w.-]+", "-", file_name)[-60:].strip(".-") or "data"
    place = home / "uploads" / secrets.token_hex(8)
    draft = draft_of(place)
    try:
        draft.mkdir()
        yield draft / name, f"upload:{place.name}"
        rename(draft, place)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
