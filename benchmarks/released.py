"""The first release, taken from git, as a baseline."""

import atexit
import functools
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

RELEASE = "c591ef8"


@functools.cache
def released_tree() -> Path:
    """A temporary folder with the release's files. `python -m aeviz`, started in it, runs the release."""
    folder = Path(tempfile.mkdtemp(prefix=f"aeviz-{RELEASE}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder
