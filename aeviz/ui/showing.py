"""`aeviz.show`: the app on a model of one's own."""

import hashlib
from typing import TYPE_CHECKING, Any

from aeviz.ui.launch import launch
from aeviz.ui.server import catalog

if TYPE_CHECKING:
    from aeviz.datasets import Data
    from aeviz.model.autoencoder import Autoencoder


def show(model: "Autoencoder", data: "Data | None" = None, **options: Any) -> None:
    """Open the app on a model, wrapped or trained, and serve it until Ctrl-C.

    `data` gives the examples, maps and figures; by default it is the test split of the model's data. `options` are
    those of `aeviz app`: port, room, allow_training, browser.
    """
    from aeviz.store.checkpoints import describe, held_out

    card, atlas = describe(model, held_out(model, data), hashlib.sha256(model.recipe.name.encode()).digest())
    for warning in card.warnings:
        print(f"Warning: {warning}")
    catalog.featured.append(catalog.Item(model.recipe.name, card, live=(model, atlas)))
    launch(**options)
