"""Where a model's survey of every image is kept: some are shipped, and the others cached. It imports no torch.

A survey is a folder of files in gzip, as which they also travel. docs/formats.md lists them.
"""

import contextlib
import gzip
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import write_file

SHIPPED_SURVEYS = ("vae-20", "vae-5")  # the first is stored whole; of the other, what takes long
SHIPPED_FOLDER = "survey"  # within a shipped model's
MAX_RANKED = 1000  # images in a ranking
MAX_CACHED_BYTES = 2**30


def _cache() -> Path:
    return paths.home() / "cache" / "surveys"


@dataclass(frozen=True)
class SurveyFiles:
    """The files of one model on one set of images."""

    key: str
    shipped: Path | None = None

    @property
    def folder(self) -> Path:
        return _cache() / self.key

    def find(self, name: str) -> Path | None:
        """The file, if it has been made."""
        folders = [self.shipped, self.folder]
        return next((path for each in folders if each and (path := each / f"{name}.gz").is_file()), None)

    def path(self, name: str) -> Path:
        """A file that should be there."""
        if not (path := self.find(name)):
            raise AevizError("This model's survey is no longer in the cache. Reload the page.")
        return path

    def read(self, name: str) -> bytes:
        """A file, in gzip."""
        return self.path(name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        """Cache a file. The surveys that were opened longest ago make room."""
        write_file(self.folder / f"{name}.gz", gzip.compress(content, 1, mtime=0))
        with contextlib.suppress(OSError):  # another process may be doing the same
            held = 0
            for folder in sorted(_cache().iterdir(), key=os.path.getmtime, reverse=True):
                held += sum(path.stat().st_size for path in folder.iterdir())
                if held > MAX_CACHED_BYTES and folder != self.folder:
                    shutil.rmtree(folder)

    def touch(self) -> None:
        """Note that it is in use."""
        with contextlib.suppress(OSError):
            os.utime(self.folder)


def read_tensors(path: Path) -> dict[str, Any]:
    """The NumPy arrays in one of a survey's files."""
    import safetensors.numpy

    return safetensors.numpy.load(gzip.decompress(path.read_bytes()))
