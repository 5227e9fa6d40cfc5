"""Import paths and names that a release offered, and where each is now. This is the only place that knows them."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each former module, those that hold its names now. All are relative to `aeviz`.
MOVED = {
    "analysis.atlas": ("store.atlases",),
    "bottlenecks": ("model.bottlenecks",),
    "cards": ("store.cards",),
    "checkpoints": ("store.checkpoints",),
    "codes": ("store.codes",),
    "datasets.frey": ("datasets.builtin.frey",),
    "datasets.limits": ("datasets.readers.limits",),
    "datasets.mnist": ("datasets.builtin.mnist",),
    "datasets.portraits": ("datasets.builtin.portraits",),
    "datasets.sprites": ("datasets.builtin.sprites",),
    "datasets.stage": ("datasets.stamped",),
    "datasets.threes": ("datasets.builtin.threes",),
    "figures": ("experiments.figures",),
    "model": ("model.autoencoder",),
    "networks": ("model.networks",),
    "noise": ("model.noise",),
    "objectives": ("model.terms",),
    "optimizer": ("training.optimizer",),
    "plots": ("plots.paper",),
    "recipe": ("recipes.schema",),
    "runs": ("experiments.runs",),
    "studies": ("experiments.studies",),
    "sweep": ("experiments.sweeps", "experiments.reports"),
    "tables": ("store.spreadsheets",),
    "trainer": ("training.step", "training.schedules", "training.losses"),
    "ui.routes": ("ui.server.routes",),  # which a user's copy of app.py imports
}
RENAMED = {("networks", "Fire"): "Activate"}


def _homes(module: str) -> list[ModuleType]:
    return [importlib.import_module(f"aeviz.{home}") for home in MOVED[module.removeprefix("aeviz.")]]


def _find(module: str, name: str) -> tuple[ModuleType, str]:
    now = RENAMED.get((module.removeprefix("aeviz."), name), name)
    for home in _homes(module):
        if hasattr(home, now):
            return home, now
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Former(ModuleType):
    """A module that is gone. Reading or setting one of its names goes to the name's new home."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return dir(self)
        return super().__getattribute__(name) if name.startswith("__") else getattr(*_find(self.__name__, name))

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            super().__setattr__(name, value)
        else:
            setattr(*_find(self.__name__, name), value)

    def __dir__(self) -> list[str]:
        former = [name for module, name in RENAMED if f"aeviz.{module}" == self.__name__]
        return [*former, *(name for home in _homes(self.__name__) for name in dir(home) if not name.startswith("_"))]


class _Importer:
    """Asked last, so only for a module that no longer has a file."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_former = name.startswith("aeviz.") and name.removeprefix("aeviz.") in MOVED
        return ModuleSpec(name, self) if is_former else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Former(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def keep_former_modules() -> None:
    """Let `import aeviz.cards` and the like go on working."""
    sys.meta_path.append(_Importer())


def names_once_in(package: str) -> Callable[[str], Any]:
    """A `__getattr__` for a package that used to be one module."""

    def former(name: str) -> Any:
        if name.startswith("_") or importlib.util.find_spec(f"{package}.{name}"):  # a module of it, to be imported
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(*_find(package, name))

    return former
