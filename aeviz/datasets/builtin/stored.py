"""The named data sets that are read from a file: in the package, or in the user's aeviz folder."""

import hashlib
import http.client
import urllib.request
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from aeviz import paths
from aeviz.datasets.base import Dataset, Split, split_by
from aeviz.datasets.readers.detect import read_path
from aeviz.errors import AevizError
from aeviz.files import write_file

MNIST_CREDIT = "MNIST: Yann LeCun, Corinna Cortes and Christopher Burges, CC BY-SA 3.0"
PORTRAITS_CREDIT = (
    "Official portraits of members of the US Congress: Government Publishing Office, public domain, "
    "through the unitedstates/images project"
)
FREY_URL = "https://cs.nyu.edu/~roweis/data/frey_rawface.mat"
FREY_SHA256 = "265a83a23adb081755cd3de375509828e690324d1d60f076b8ecebc840d59c64"
MAX_DOWNLOAD_BYTES = 4 * 2**20


def mnist(split: Split) -> Dataset:
    """The original 60,000 training or 10,000 test digits."""
    with np.load(paths.MNIST) as file:
        pixels, labels = torch.from_numpy(file[f"{split}_images"]), torch.from_numpy(file[f"{split}_labels"])
    return Dataset("mnist", pixels[:, None], labels.long(), label_names=tuple("0123456789"), credit=MNIST_CREDIT)


def _split_of(path: Path, split: Split) -> Dataset:
    train, test = split_by(*read_path(path), 0)
    return test if split == "test" else train


def frey(split: Split) -> Dataset:
    """1,965 video frames of one face, 28 high and 20 wide. They are downloaded on first use."""
    if not (path := paths.home() / "data" / "frey_rawface.mat").exists():
        advice = f"Get frey_rawface.mat another way and pass it with --data, or put it at {path}."
        try:
            with urllib.request.urlopen(FREY_URL, timeout=30) as response:
                content = response.read(MAX_DOWNLOAD_BYTES)
        except (OSError, http.client.HTTPException) as error:
            raise AevizError(f"Could not download {FREY_URL}: {error}. {advice}") from error
        if hashlib.sha256(content).hexdigest() != FREY_SHA256:
            raise AevizError(f"{FREY_URL} sent something else than the data: the checksum differs. {advice}")
        write_file(path, content)
    return _split_of(path, split)


def portraits(split: Split) -> Dataset:
    """Members of the US Congress. aeviz does not ship or download them; docs/models.md names the source."""
    if not (path := paths.home() / "data" / "congress_64.npz").exists():
        raise AevizError(f"The portraits are not shipped. Give aligned faces with --data PATH, or put them at {path}.")
    return replace(_split_of(path, split), name="portraits", credit=PORTRAITS_CREDIT)
