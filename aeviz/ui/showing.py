"""`aeviz.show`: the app on models of one's own."""

import hashlib
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from aeviz.datasets import Data, Dataset, as_dataset
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.store.checkpoints import describe, held_out, load
from aeviz.ui.server import catalog

if TYPE_CHECKING:
    from aeviz.ui.hosts.notebook.view import View

Model = Autoencoder | str | os.PathLike[str]


def _models(given: Model | Sequence[Model]) -> list[Autoencoder]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if not listed:
        raise AevizError("The list of models to show is empty.")
    models = []
    for each in listed:
        model = load(each) if isinstance(each, str | os.PathLike) else each
        if not isinstance(model, Autoencoder):
            raise AevizError(f"A {type(each).__name__} cannot be shown as it is. Give it to aeviz.wrap first.")
        models.append(model)
    return models


def _test_images(model: Autoencoder, data: Data | None) -> Dataset:
    """Those that the pages start from. Images that the model cannot take are refused here."""
    test = held_out(model, data)
    model.encode(test.pixels[:1])
    return test


def _items(
    models: list[Autoencoder], tests: list[Dataset], data: Data | None, selection: list[int]
) -> list[catalog.Item]:
    """The models, measured. A second of one name is `NAME-2`."""
    items: dict[str, catalog.Item] = {}
    for model, test in zip(models, tests, strict=True):
        names = (model.recipe.name + (f"-{count}" if count > 1 else "") for count in range(1, len(models) + 1))
        name = next(name for name in names if name not in items)
        card, atlas = describe(model, test, hashlib.sha256(name.encode()).digest())
        items[name] = catalog.Item(name, card, live=(model, atlas), data=data, selection=selection)
    return list(items.values())


def _in_a_notebook() -> bool:
    """IPython in a terminal has no kernel."""
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def show(model: Model | Sequence[Model], data: Data | None = None, **options: Any) -> "View | None":
    """Open Explore, and the other pages, on a model or a list of them: wrapped, trained, or saved under a name.

    `data` are the images on show, by default all of the model's own. In a script it serves the app until Ctrl-C, and
    `options` are those of `aeviz app`. In a notebook it displays a `View` and returns it at once; `options` are then
    height, port, device and browser. In both, `page` names another page to open on.
    """
    models, selection = _models(model), list[int]()
    if data is not None and not isinstance(data, str | os.PathLike):
        data = as_dataset(data, "all")
    tests, options = [_test_images(each, data) for each in models], {"page": "explore"} | options
    if _in_a_notebook():
        from aeviz.ui.hosts.notebook.view import open_view

        return open_view(models, lambda copies: _items(copies, tests, data, selection), selection, **options)

    from aeviz.ui.launch import launch

    options.pop("height", None)  # so that a notebook also runs as a script
    catalog.featured[:] = _items(models, tests, data, selection)
    for item in catalog.featured:
        for warning in item.card.warnings:
            print(f"Warning: {item.name}: {warning}")
    launch(**options)
    return None
