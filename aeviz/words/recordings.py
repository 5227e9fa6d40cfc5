"""The file beside a dictionary that holds its passages. docs/words.md describes it. It imports no torch."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from aeviz import paths
from aeviz.errors import AevizError

FORMAT = 1
RECORDING = "words.json.gz"
SHIPPED_RECORDING = paths.SHIPPED / RECORDING

Recording = dict[str, Any]


def packed(recording: Recording, level: int = 9) -> bytes:
    """The content of its file."""
    return gzip.compress(json.dumps(recording, separators=(",", ":")).encode(), level, mtime=0)


def read_recording(path: Path) -> Recording:
    """The recording in a file, if it is whole and of a format that this aeviz reads."""
    try:
        recording = json.loads(gzip.decompress(path.read_bytes()))
        is_newer = recording["format"] > FORMAT
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise AevizError(f"The model's {RECORDING} is damaged or cannot be read. Run `aeviz words` again.") from error
    if is_newer:
        raise AevizError(f"The model's {RECORDING} was made by a newer aeviz. Upgrade aeviz.")
    return recording
