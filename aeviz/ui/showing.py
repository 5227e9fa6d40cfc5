"""`aeviz.show`: the app on models of one's own."""

import inspect
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from aeviz.datasets import Data, Dataset
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.store.checkpoints import describe, held_out, load
from aeviz.ui.features.models.entry import LiveModel

if TYPE_CHECKING:
    from aeviz.ui.hosts.notebook.view import View

Model = Autoencoder | str | os.PathLike[str]


@dataclass(frozen=True)
class EndedView:
    """What `show` returns in a script, after Ctrl-C. The lines that follow it in a notebook then work as they are."""

    selection: list[int]

    def close(self) -> None:
        """It is closed already."""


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


def measured(
    models: list[Autoencoder], data: Data | None, selection: list[int], tests: Sequence[Dataset] = ()
) -> list[LiveModel]:
    """The models as the catalog takes them, measured on `tests` or else on `data`. A second of one name is `NAME-2`."""
    found: dict[str, LiveModel] = {}
    for model, test in zip(models, tests or [held_out(each, data) for each in models], strict=True):
        name, number = model.recipe.name, 1
        while name in found:
            number += 1
            name = f"{model.recipe.name}-{number}"
        shown_on = data if data is None or isinstance(data, str | os.PathLike) else test
        card, preview_codes = describe(model, test)
        found[name] = LiveModel(name, card, model, preview_codes, shown_on, selection)
    return list(found.values())


def _in_a_notebook() -> bool:
    """IPython in a terminal has no kernel."""
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def show(model: Model | Sequence[Model], data: Data | None = None, **options: Any) -> "View | EndedView":
    """Open Explore, and the other pages, on a model or a list of them: wrapped, trained, or saved under a name.

    `data` are the examples on show, by default all of the model's own. In a script it serves the app until Ctrl-C, and
    `options` are those of `aeviz app`. In a notebook it displays the view and returns at once; `options` are then
    height, port, device and browser. In both, `page` names another page to open on, and the result has `selection`.
    """
    models = _models(model)
    selection: list[int] = []
    tests = [held_out(each, data) for each in models]
    for each, test in zip(models, tests, strict=True):
        each.encode(test.values[:1])  # so that data which it cannot take are refused now
    if models[0].cell:  # a spatial code is no point on a map
        options.setdefault("page", "photos")
    if _in_a_notebook():
        from aeviz.ui.hosts.notebook.view import open_view

        return open_view(models, lambda copies: measured(copies, data, selection, tests), selection, **options)

    from aeviz.ui.hosts.streamlit.launch import launch

    options.pop("height", None)  # so that a notebook also runs as a script
    for name in options.keys() - (inspect.signature(launch).parameters.keys() - {"shown"}):
        raise AevizError(f"aeviz.show takes no {name}=. In a script it takes page, and the options of `aeviz app`.")
    shown = measured(models, data, selection, tests)
    for live in shown:
        for warning in live.card.warnings:
            print(f"Warning: {live.name}: {warning}")
    launch(**options, shown=shown)
    return EndedView(selection)
