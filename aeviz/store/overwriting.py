"""The check that keeps a command from writing over what it reads. It imports no torch."""

import itertools
import os
import re
from pathlib import Path

from aeviz.errors import AevizError
from aeviz.store.cards import CARD, MODEL_FILES

LABEL_FILE = re.compile(r"(^|[-_. ])(y|labels?|targets?|lbls)[-_. ]|^list_", re.IGNORECASE)  # read beside the data


def _inode(path: Path) -> tuple[int, int] | None:
    """What all paths and links to one file have in common; None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def require_not_input(out: Path, *inputs: str | os.PathLike[str]) -> None:
    """Refuse to write `out` if it is one of the inputs, an existing file in one, its labels, or a saved model's file.

    Links are followed. An input that is no path, such as the name of a built-in data set, is passed over.
    """
    target = Path(os.path.realpath(out))
    for path in (out, target):
        if path.name.lower() in MODEL_FILES and os.path.isfile(path.with_name(CARD)):
            raise AevizError(f"{out} is part of a saved model, and aeviz never writes over that. Choose another file.")
    if not os.path.isfile(target):
        return
    target_and_folders = set(map(_inode, [target, *target.parents])) - {None}
    for source in (Path(each).expanduser() for each in inputs if each):
        beside = source.parent.glob("*") if os.path.exists(source) else []
        read = itertools.chain(
            [source], source.rglob("*"), (each for each in beside if LABEL_FILE.search(each.name) and each.is_file())
        )
        if any(_inode(path) in target_and_folders for path in read):
            raise AevizError(f"{out} holds the data, and aeviz never writes over its input. Choose another file.")
