"""The models that the app serves, described for the browser. Listing them needs no torch."""

import functools
import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeviz.errors import AevizError
from aeviz.store.cards import ATLAS, CARD, WEIGHTS, Card, model_folders, read_card, read_checked

if TYPE_CHECKING:
    from aeviz.model.autoencoder import Autoencoder

MOST_BROWSER_PARAMETERS = 4_000_000
LADDER_FIELDS = {"name", "seed", "examples", "beta", "beta_start", "delta", "rho", "k"}

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Item:
    """A model on the shelf: a folder, or a live model with its atlas."""

    name: str
    card: Card
    folder: Path | None = None
    live: "tuple[Autoencoder, bytes] | None" = None

    @property
    def in_browser(self) -> bool:
        """Whether the browser runs it. Any other model is run by the server, on its device."""
        small = self.card.parameters <= MOST_BROWSER_PARAMETERS
        return self.folder is not None and self.card.recipe.network == "dense" and small

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """Its line in the catalog. It names no path of the server."""
        card = self.card
        rest = card.recipe.model_dump_json(exclude=LADDER_FIELDS) + str(card.data.fingerprint or self.name)
        return {
            "name": self.name,
            "label": card.recipe.label,
            "recipe": card.recipe.model_dump(exclude={"data"}),
            "shape": card.shape,
            "data": card.data.model_dump(),
            "dataKey": f"{card.data.fingerprint or self.name:.100} {card.data.name} {card.data.test_images}",
            "measures": {name: measure.value for name, measure in card.measures.items()},
            "warnings": card.warnings,
            "ladder": hashlib.sha256(rest.encode()).hexdigest()[:8],  # shared by models that differ in β, ρ or k only
            "weights": card.weights_sha256 if self.in_browser else None,
            "atlas": card.atlas_sha256,
        }

    def file(self, sha256: str) -> bytes | None:
        """Its atlas, or the weights that the browser runs, if one of them has this hash."""
        if sha256 not in (self.summary["weights"], self.summary["atlas"]):
            return None
        if self.live:
            return self.live[1]
        assert self.folder
        return read_checked(self.folder / (ATLAS if sha256 == self.card.atlas_sha256 else WEIGHTS), sha256)

    def model(self) -> "Autoencoder":
        """The model on the server's device. Requests share it and never change it."""
        if self.live:
            return self.live[0]
        with _loading:
            return _loaded(self)


featured: list[Item] = []  # what `aeviz.show` was given; pages open on it


@functools.lru_cache(maxsize=8)
def _loaded(item: Item) -> "Autoencoder":
    from aeviz.store.checkpoints import load

    assert item.folder
    return load(item.folder)


@functools.lru_cache(maxsize=1024)
def _item(folder: Path, _version: int) -> Item:
    return Item(folder.name, read_card(folder), folder)


def items(corner: Path | None = None) -> dict[str, Item]:
    """The models by name: the featured, the shipped, the host's, then those in a visitor's own corner."""
    own = sorted(card.parent for card in corner.glob(f"models/[!.]*/{CARD}")) if corner else []
    found = {item.name: item for item in featured}
    for folder in [*model_folders().values(), *own]:
        try:
            found.setdefault(folder.name, _item(folder, (folder / CARD).stat().st_mtime_ns))
        except (AevizError, OSError):
            continue  # one damaged folder must not close the app; `aeviz list` names it
    return found
