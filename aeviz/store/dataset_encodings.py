"""Where a model's encoding of a whole data set is kept: some are shipped, and the others cached. It imports no torch.

An encoding is a folder of files in gzip, as which they also travel. docs/formats.md lists them.
"""

import contextlib
import gzip
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy

from aeviz.errors import AevizError
from aeviz.files import write_file

SHIPPED_ENCODINGS = ("vae-20", "vae-5")  # the first is stored whole; of the other, what takes long
SHIPPED_VECTOR_ENCODINGS = ("tumours-vae", "heartbeats-beta")  # stored whole
SHIPPED_FOLDER, CACHE_FOLDER = "survey", "cache/surveys"  # within a shipped model's folder; within the user's
ABOUT, CODES, FILE_NAMES, TSNE, RANKINGS = "about.json", "survey.bin", "files.json", "embedding.bin", "audit.bin"
MAX_RANKED = 1000  # examples in a ranking
METADATA_BLOCK = 64  # points whose metadata travel in one file
FALSE_ALARM_RATES = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)  # that a screening has thresholds for
MAX_CACHED_BYTES = 2**30


@dataclass(frozen=True)
class EncodingFiles:
    """The files of one model on one set of examples."""

    key: str
    home: Path
    shipped: Path | None = None

    @property
    def folder(self) -> Path:
        return self.home / CACHE_FOLDER / self.key

    @property
    def comparison_name(self) -> str:
        """The file, among another encoding's, that compares its neighbours with those of this one."""
        return f"changes-{self.key}.bin"

    def find(self, name: str) -> Path | None:
        """The file, if it has been made."""
        paths = [folder / f"{name}.gz" for folder in (self.shipped, self.folder) if folder]
        return next(filter(Path.is_file, paths), None)

    def path(self, name: str) -> Path:
        """A file that should be there."""
        if not (path := self.find(name)):
            raise AevizError("This model's codes are no longer in the cache. Reload the page.")
        return path

    def read(self, name: str) -> bytes:
        return gzip.decompress(self.path(name).read_bytes())

    def read_arrays(self, name: str) -> dict[str, Any]:
        return safetensors.numpy.load(self.read(name))

    def write(self, name: str, content: bytes) -> None:
        """Cache a file. The encodings that were opened longest ago make room."""
        write_file(self.folder / f"{name}.gz", gzip.compress(content, 1, mtime=0))
        with contextlib.suppress(OSError):  # another process may be doing the same
            held = 0
            for folder in sorted(self.folder.parent.iterdir(), key=os.path.getmtime, reverse=True):
                held += sum(path.stat().st_size for path in folder.iterdir())
                if held > MAX_CACHED_BYTES and folder != self.folder:
                    shutil.rmtree(folder)

    def write_arrays(self, name: str, arrays: dict[str, Any]) -> None:
        self.write(name, safetensors.numpy.save(arrays))

    def touch(self) -> None:
        """Note that it is in use."""
        with contextlib.suppress(OSError):
            os.utime(self.folder)
