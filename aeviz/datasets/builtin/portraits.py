"""Portraits of members of the US Congress. aeviz does not ship or download them; docs/models.md names the source."""

from dataclasses import replace

from aeviz import paths
from aeviz.datasets.base import Dataset, Split, split_by
from aeviz.datasets.readers.detect import read_path
from aeviz.errors import AevizError

CREDIT = (
    "Official portraits of members of the US Congress: Government Publishing Office, public domain, "
    "through the unitedstates/images project"
)


def load(split: Split) -> Dataset:
    """From `data/congress_64.npz` in the user's aeviz folder."""
    path = paths.home() / "data" / "congress_64.npz"
    if not path.exists():
        raise AevizError(f"The portraits are not shipped. Give aligned faces with --data PATH, or put them at {path}.")
    train, test = split_by(*read_path(path), 0)
    return replace(test if split == "test" else train, name="portraits", credit=CREDIT)
