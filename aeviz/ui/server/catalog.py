"""The models that the app serves, described for the browser. Listing them needs no torch."""

import functools
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.store.cards import ATLAS, CARD, WEIGHTS, Card, is_listed, model_folders, read_card, read_checked
from aeviz.ui.server.summaries import limits, summary_of

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.model.autoencoder import Autoencoder

MOST_BROWSER_PARAMETERS = 4_000_000

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Item:
    """A model in the catalog: a folder, or a live model with its atlas."""

    name: str
    card: Card
    folder: Path | None = None
    live: "tuple[Autoencoder, bytes] | None" = None

    @property
    def is_shipped(self) -> bool:
        return self.folder is not None and self.folder.parent == paths.SHIPPED

    @property
    def in_browser(self) -> bool:
        """Whether the browser runs it. Any other model is run by the server, on its device."""
        small = self.card.parameters <= MOST_BROWSER_PARAMETERS
        return self.folder is not None and self.card.recipe.network == "dense" and small

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """Its line in the catalog. A saved model whose networks are the user's code is listed, but cannot be run."""
        runs = self.live is not None or self.card.recipe.network != "own"
        return summary_of(self.name, self.card, shipped=self.is_shipped, in_browser=self.in_browser, runs=runs)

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

    def samples(self, count: int) -> "Tensor":
        """Draws from a VAE's prior, decoded. For a model with no prior, stored test images rebuilt."""
        import safetensors.torch
        import torch

        model = self.model()
        if model.variational:
            z = torch.randn(count, model.latents, generator=torch.Generator().manual_seed(0))
            return model.decode(z, torch.arange(count) % model.recipe.classes if model.can("classify") else None)
        atlas = safetensors.torch.load(self.file(self.card.atlas_sha256) or b"")
        if "examples" in atlas:
            return model.reconstruct(atlas["examples"][:count])
        return model.decode(atlas.get("codes", torch.eye(count, model.latents))[:count])


featured: list[Item] = []  # what `aeviz.show` was given; pages open on it


@functools.lru_cache(maxsize=8)
def _loaded(item: Item) -> "Autoencoder":
    from aeviz.store.checkpoints import load

    assert item.folder
    return load(item.folder)


@functools.lru_cache(maxsize=1024)
def _item(folder: Path, _version: int) -> Item:
    return Item(folder.name, read_card(folder), folder)


def described(models: Iterable[Item], server: dict[str, Any] | None) -> dict[str, Any]:
    """The content of catalog.json."""
    names = [item.name for item in featured] if server else []
    return {"models": [item.summary for item in models], "featured": names, "limits": limits(), "server": server}


def items(corner: Path | None = None) -> dict[str, Item]:
    """The models by name: the featured, the shipped, the host's, then those in a visitor's own corner."""
    own = sorted(card.parent for card in corner.glob(f"models/*/{CARD}") if is_listed(card.parent)) if corner else []
    found = {item.name: item for item in featured}
    for folder in [*model_folders().values(), *own]:
        try:
            found.setdefault(folder.name, _item(folder, (folder / CARD).stat().st_mtime_ns))
        except (AevizError, OSError):
            continue  # one damaged folder must not close the app; `aeviz list` names it
    return found
