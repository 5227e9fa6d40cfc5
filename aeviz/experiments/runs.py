"""A whole run: read the data, train with snapshots, save."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

import torch

from aeviz import paths
from aeviz.datasets import Dataset, splits_of
from aeviz.devices import pick_device
from aeviz.files import require_free
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder
from aeviz.store.checkpoints import save
from aeviz.training import Progress, TrainingDiverged, train
from aeviz.training.capacity import require_room


def check_run(recipe: Recipe, out: Path | None, device: str) -> torch.device:
    """Refuse, before any data are read, a run that could not be saved or does not fit. Return its device."""
    require_free(out or free_folder(recipe.name))
    require_room(recipe, chosen := pick_device(device))
    return chosen


def _forget(snapshot: Path) -> None:
    with contextlib.suppress(OSError):
        snapshot.unlink()


def train_and_save(
    recipe: Recipe,
    out: Path | None = None,
    *,
    splits: tuple[Dataset, Dataset] | None = None,
    device: str = "auto",
    on_progress: Callable[[Progress], object] | None = None,
) -> Path:
    """Train a recipe and return the folder it is saved in. An interrupted run of the same recipe is resumed."""
    chosen = check_run(recipe, out, device)
    data, test = splits or splits_of(recipe)
    identity = hashlib.sha256(f"{recipe.model_dump_json()} {data.fingerprint} {chosen.type}".encode()).hexdigest()
    snapshot = paths.home() / "interrupted" / f"{identity[:16]}.safetensors"
    try:
        model = train(recipe, data=data, device=chosen, on_progress=on_progress, snapshot=snapshot)
    except TrainingDiverged as error:
        _forget(snapshot)
        if not error.model.history:
            raise
        error.model.recipe = recipe.but(name=f"{recipe.name[:80]}-diverged")
        is_visitors = out is not None and out.is_relative_to(paths.home() / "visitors")  # it stays among that one's
        kept = save(
            error.model, free_folder(error.model.recipe.name, out.parent if out and is_visitors else None), test=test
        )
        raise TrainingDiverged(f"{error} They are in {kept}.", error.model) from None
    folder = save(model, out, test=test)
    _forget(snapshot)
    return folder
