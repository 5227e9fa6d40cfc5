"""The check that keeps a command from writing over what it reads."""

import os
from pathlib import Path

from aeviz.errors import AevizError
from aeviz.store.cards import CARD, MODEL_FILES


def require_not_input(out: Path, *inputs: str | os.PathLike[str]) -> None:
    """Refuse to write `out` if it is an input, an existing file in one or read with one, or a saved model's file.

    Links are followed. An input that is no path, such as the name of a built-in data set, is passed over.
    """
    target = Path(os.path.realpath(out))
    for path in (out, target):
        if path.name.lower() in MODEL_FILES and os.path.isfile(path.with_name(CARD)):
            raise AevizError(f"{out} is part of a saved model, and aeviz never writes over that. Choose another file.")
    if not os.path.isfile(target):
        return
    from aeviz.datasets.readers.detect import files_read  # which imports torch

    target_and_folders = [path.stat() for path in (target, *target.parents)]
    for source in filter(os.path.exists, map(os.path.expanduser, inputs)):
        read = [os.stat(source), *files_read(Path(source)).values()]
        if any(os.path.samestat(each, written) for each in read for written in target_and_folders):
            raise AevizError(f"{out} holds the data, and aeviz never writes over its input. Choose another file.")
