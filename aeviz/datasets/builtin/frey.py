"""Frey faces: 1,965 video frames of one face, 28 high and 20 wide."""

import hashlib
import http.client
from pathlib import Path

from aeviz import paths
from aeviz.datasets.base import Dataset, Split, split_by
from aeviz.datasets.readers import frey_file
from aeviz.errors import AevizError
from aeviz.files import write_file

URL = "https://cs.nyu.edu/~roweis/data/frey_rawface.mat"
SHA256 = "265a83a23adb081755cd3de375509828e690324d1d60f076b8ecebc840d59c64"
MAX_BYTES = 4 * 2**20


def fetch(path: Path, url: str, sha256: str) -> None:
    """Download to `path`, which is written only if the checksum holds."""
    import urllib.request

    advice = f"Get frey_rawface.mat another way and pass it with --data, or put it at {path}."
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(MAX_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise AevizError(f"Could not download {url}: {error}. {advice}") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise AevizError(f"{url} sent something else than the data: the checksum differs. {advice}")
    write_file(path, content)


def load(split: Split) -> Dataset:
    """From the user's aeviz folder, where the file is downloaded on first use."""
    path = paths.home() / "data" / "frey_rawface.mat"
    if not path.exists():
        fetch(path, URL, SHA256)
    with path.open("rb") as file:
        train, test = split_by(*frey_file.read(file), 0)
    return test if split == "test" else train
