"""See what an autoencoder has learned.

    model = aeviz.load("vae-20")
    model.reconstruct(aeviz.read_digit("photo.jpg")[None])

Each name is imported on first use, so that the app's first picture does not wait for torch.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aeviz.analysis.audit import audit
    from aeviz.analysis.screening import screen
    from aeviz.datasets import Dataset, load_dataset
    from aeviz.errors import AevizError
    from aeviz.experiments.report import report
    from aeviz.images.digit import read_digit
    from aeviz.model.autoencoder import Autoencoder
    from aeviz.recipes import named_recipe
    from aeviz.recipes.schema import Recipe
    from aeviz.store.cards import list_models
    from aeviz.store.checkpoints import load, save
    from aeviz.store.codes import export_codes
    from aeviz.training import train
    from aeviz.ui.showing import show
    from aeviz.wrapping import check, wrap

__version__ = "0.1.0"
__all__ = [
    "AevizError",
    "Autoencoder",
    "Dataset",
    "Recipe",
    "audit",
    "check",
    "export_codes",
    "list_models",
    "load",
    "load_dataset",
    "named_recipe",
    "read_digit",
    "report",
    "save",
    "screen",
    "show",
    "train",
    "wrap",
]

_MODULES = {
    "AevizError": "errors",
    "Autoencoder": "model.autoencoder",
    "Dataset": "datasets",
    "Recipe": "recipes",
    "audit": "analysis.audit",
    "check": "wrapping",
    "export_codes": "store.codes",
    "list_models": "store.cards",
    "load": "store.checkpoints",
    "load_dataset": "datasets",
    "named_recipe": "recipes",
    "read_digit": "images.digit",
    "report": "experiments.report",
    "save": "store.checkpoints",
    "screen": "analysis.screening",
    "show": "ui.showing",
    "train": "training",
    "wrap": "wrapping",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(importlib.import_module(f"aeviz.{_MODULES[name]}"), name)
    if not name.startswith("_") and name.isidentifier() and importlib.util.find_spec(f"aeviz.{name}"):
        return importlib.import_module(f"aeviz.{name}")
    raise AttributeError(f"module 'aeviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
