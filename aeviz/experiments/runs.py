"""A whole run: read the data, train with snapshots, save."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from aeviz import paths
from aeviz.datasets import Dataset, load_splits
from aeviz.devices import pick_device
from aeviz.files import require_free
from aeviz.recipes.schema import Recipe
from aeviz.store.checkpoints import save
from aeviz.training import Progress, TrainingDiverged, train


def train_and_save(
    recipe: Recipe,
    out: Path | None = None,
    *,
    splits: tuple[Dataset, Dataset] | None = None,
    device: str = "auto",
    on_progress: Callable[[Progress], object] | None = None,
) -> Path:
    """Train a recipe and return the folder it is saved in. An interrupted run of the same recipe is resumed."""
    if out is not None:
        require_free(out)
    chosen = pick_device(device)
    data, test = splits or load_splits(recipe.data)
    identity = hashlib.sha256(f"{recipe.model_dump_json()} {data.fingerprint} {chosen.type}".encode()).hexdigest()
    snapshot = paths.home() / "interrupted" / f"{identity[:16]}.safetensors"
    try:
        model = train(recipe, data=data, device=chosen, on_progress=on_progress, snapshot=snapshot)
    except TrainingDiverged as error:
        snapshot.unlink(missing_ok=True)
        if not error.model.history:
            raise
        error.model.recipe = recipe.but(name=f"{recipe.name[:80]}-diverged")
        raise TrainingDiverged(f"{error} They are in {save(error.model, test=test)}.", error.model) from None
    folder = save(model, out, test=test)
    snapshot.unlink(missing_ok=True)
    return folder
