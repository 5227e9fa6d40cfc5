"""One model as the app serves it. Describing it needs no torch."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeviz import paths
from aeviz.model.layers import layers_of, multiplications
from aeviz.store.cards import ATLAS, WEIGHTS, Card, read_checked
from aeviz.store.public import public_name
from aeviz.ui.features.models.summaries import summary_of
from aeviz.ui.server.state import Server

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Data
    from aeviz.model.autoencoder import Autoencoder

MAX_BROWSER_PARAMETERS = 4_000_000
MAX_BROWSER_MULTIPLICATIONS = 40_000_000  # in one half, for one example
MAX_BROWSER_SPATIAL_PARAMETERS = 600_000  # each of which is used at every cell of a photo


@dataclass(frozen=True, eq=False)
class LiveModel:
    """A model in memory that `aeviz.show` was given."""

    name: str
    card: Card
    model: "Autoencoder"
    preview_codes: bytes
    data: "Data | None"  # the images that it is shown on, if not its own
    selection: list[int]  # the rows of those that are selected on the map; all models of one `show` share the list


@dataclass(frozen=True)
class ModelEntry:
    """A saved model's folder, or a live model. Two entries of the same model are equal, so one can be a cache's key."""

    server: Server = field(compare=False)
    name: str
    card: Card = field(compare=False)
    folder: Path | None = None
    version: int = 0  # when the folder's card was written
    live: LiveModel | None = None
    original: "ModelEntry | None" = None  # the host's, if this is the form of it that visitors get

    @property
    def is_shipped(self) -> bool:
        return self.folder is not None and self.folder.parent == paths.SHIPPED

    def is_in(self, user_dir: Path | None) -> bool:
        """Whether it is one of this user's saved models."""
        return user_dir is not None and self.folder is not None and self.folder.parent == user_dir / "models"

    @property
    def in_browser(self) -> bool:
        """Whether the browser runs it. Any other model is run by the server, on its device."""
        card = self.card
        if self.folder is None or card.recipe.network == "own":
            return False
        if card.cell:
            return card.parameters <= MAX_BROWSER_SPATIAL_PARAMETERS
        work = max(map(multiplications, layers_of(card.recipe, card.kind.network_shape(card.shape))))
        return card.parameters <= MAX_BROWSER_PARAMETERS and work <= MAX_BROWSER_MULTIPLICATIONS

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """Its line in the catalog. A saved model whose networks are the user's code is listed, but cannot be run."""
        runs = self.live is not None or self.card.recipe.network != "own"
        summary = summary_of(self.name, self.card, shipped=self.is_shipped, in_browser=self.in_browser, runs=runs)
        return summary | {"publicName": self.name if self.is_shipped else public_name(self.name, self.card)}

    def preview_codes(self) -> bytes:
        """The file of test codes and examples that pages draw from."""
        if self.live:
            return self.live.preview_codes
        assert self.folder
        return read_checked(self.folder / ATLAS, self.card.atlas_sha256)

    def browser_file(self, sha256: str) -> bytes:
        """Its weights or its preview codes, by the hash that its summary gives."""
        if self.folder and sha256 == self.card.weights_sha256:
            return read_checked(self.folder / WEIGHTS, sha256)
        return self.preview_codes()

    def model(self) -> "Autoencoder":
        """The model on the server's device. Requests share it and never change it."""
        if self.live:
            return self.live.model
        return self.server.cache.get_or_make(("model", self), self._load, lambda _: 4 * self.card.parameters)

    def _load(self) -> "Autoencoder":
        from aeviz.devices import pick_device, using
        from aeviz.store.checkpoints import load

        assert self.folder
        device = pick_device(self.server.settings.device)
        with using(device):
            return load(self.folder, device)

    def samples(self, count: int) -> "Tensor":
        """Draws from a VAE's prior, decoded. For a model with no prior, stored test examples rebuilt."""
        import safetensors.torch
        import torch

        model = self.model()
        if model.variational:
            z = torch.randn(count, model.latents, generator=torch.Generator().manual_seed(0))
            return model.decode(z, torch.arange(count) % model.recipe.classes if model.can("classify") else None)
        stored = safetensors.torch.load(self.preview_codes())
        if "examples" in stored:
            return model.reconstruct(stored["examples"][:count])
        return model.decode(stored.get("codes", torch.eye(count, model.latents))[:count])
