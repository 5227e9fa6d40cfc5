"""A whole run: read the data, train with snapshots, save."""

import sys
from collections.abc import Callable
from pathlib import Path

import torch

from aeviz import paths
from aeviz.datasets import Dataset, splits_of
from aeviz.devices import pick_device
from aeviz.files import discard, require_free
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder
from aeviz.store.checkpoints import save
from aeviz.training import Progress, TrainingDiverged, train
from aeviz.training.capacity import require_room, size_of
from aeviz.training.snapshots import snapshot_path


def check_run(recipe: Recipe, out: Path | None, device: str) -> torch.device:
    """Refuse, before any data are read, a run that could not be saved or does not fit. Return its device."""
    require_free(out or free_folder(recipe.name))
    require_room(recipe, chosen := pick_device(device))
    return chosen


def train_and_save(
    recipe: Recipe,
    out: Path | None = None,
    *,
    splits: tuple[Dataset, Dataset] | None = None,
    device: str = "auto",
    on_progress: Callable[[Progress], object] | None = None,
    home: Path | None = None,
    resume: bool = True,
    announce: bool = False,
) -> Path:
    """Train a recipe and return the folder it is saved in. With `resume`, an interrupted run of it goes on.

    `home` is the user's folder, for snapshots and for the last good weights of a run that diverges.
    The commands `announce` on standard error that a run is resumed.
    """
    home = home or paths.home()
    chosen = check_run(recipe, out, device)
    data, test = splits or splits_of(recipe)
    require_free(out or free_folder(recipe.name), 2 * size_of(recipe, data.shape)[0])  # the weights, in float16
    snapshot = snapshot_path(recipe, data.fingerprint, chosen, home)
    if not resume:
        discard(snapshot)
    elif announce and snapshot.is_file():
        print(f"Resuming the interrupted run of {recipe.name}. Add --restart to start it again.", file=sys.stderr)
    try:
        model = train(recipe, data=data, device=chosen, on_progress=on_progress, snapshot=snapshot)
    except TrainingDiverged as error:
        discard(snapshot)
        if not error.model.history:
            raise
        error.model.recipe = recipe.but(name=f"{recipe.name[:80]}-diverged")
        models = out.parent if out and out.is_relative_to(home / "visitors") else home / "models"
        kept = save(error.model, free_folder(error.model.recipe.name, models), test=test)
        raise TrainingDiverged(f"{error} They are in {kept}.", error.model) from None
    folder = save(model, out, test=test)
    discard(snapshot)
    return folder
