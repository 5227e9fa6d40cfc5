"""See what an autoencoder has learned.

    model = aeviz.load("vae-20")
    model.reconstruct(aeviz.read_digit("photo.jpg")[None])

Each name is imported on first use, so that the app's first picture does not wait for torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aeviz.cards import list_models
    from aeviz.checkpoints import load, save
    from aeviz.codes import export_codes
    from aeviz.datasets import Dataset, load_dataset
    from aeviz.errors import AevizError
    from aeviz.images.digit import read_digit
    from aeviz.model import Autoencoder
    from aeviz.recipe import Recipe
    from aeviz.recipes import named_recipe
    from aeviz.training import train
    from aeviz.ui.launch import show
    from aeviz.wrapping import check, wrap

__version__ = "0.1.0"
__all__ = [
    "AevizError",
    "Autoencoder",
    "Dataset",
    "Recipe",
    "check",
    "export_codes",
    "list_models",
    "load",
    "load_dataset",
    "named_recipe",
    "read_digit",
    "save",
    "show",
    "train",
    "wrap",
]

_MODULES = {
    "AevizError": "errors",
    "Autoencoder": "model",
    "Dataset": "datasets",
    "Recipe": "recipe",
    "check": "wrapping",
    "export_codes": "codes",
    "list_models": "cards",
    "load": "checkpoints",
    "load_dataset": "datasets",
    "named_recipe": "recipes",
    "read_digit": "images.digit",
    "save": "checkpoints",
    "show": "ui.launch",
    "train": "training",
    "wrap": "wrapping",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'aeviz' has no attribute {name!r}")
    return getattr(importlib.import_module(f"aeviz.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
