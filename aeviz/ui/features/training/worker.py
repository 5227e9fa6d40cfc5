"""One run of the Train page. It runs in a worker process, and imports torch only there."""

import warnings
from pathlib import Path

from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder, model_id
from aeviz.ui.features.uploads.previews import read_splits
from aeviz.ui.server.settings import Settings

LIVE_MAP_POINTS = 600  # test images whose codes the page shows while it trains


def train_run(recipe: Recipe, user_dir: Path, settings: Settings, resume: bool) -> dict[str, str]:
    """Train and save, reporting the loss and a flat map of some test codes. Return what identifies the model."""
    import torch

    from aeviz.analysis.projection import pca
    from aeviz.datasets.base import fair_rows
    from aeviz.experiments.runs import check_run, train_and_save
    from aeviz.training import Progress, TrainingDiverged
    from aeviz.training.snapshots import SnapshotWarning

    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # one core is left for the server
    warnings.simplefilter("ignore")
    warnings.simplefilter("always", SnapshotWarning)
    warnings.showwarning = lambda message, *_, **__: report_progress(warning=str(message))

    check_run(recipe, free_folder(recipe.name, user_dir / "models"), settings.device)
    splits = read_splits(recipe)
    mapped = splits[1][fair_rows(splits[1], LIVE_MAP_POINTS)]
    report_progress(labels=None if mapped.labels is None else mapped.labels.tolist(), labelNames=mapped.label_names)
    previous = torch.zeros(len(mapped), 2)

    def report(progress: Progress) -> None:
        nonlocal previous
        flat = progress.model.encode(mapped.pixels)
        if recipe.latents != 2:
            flat = pca(flat)
            flat *= torch.where((flat * previous).sum(0) < 0, -1, 1)  # a principal axis has no sign; keep it steady
        previous = flat
        losses = [[row["step"], row["loss"]] for row in progress.model.history]
        report_progress(step=progress.step, losses=losses, codes=flat.double().round(decimals=3).flatten().tolist())

    out = free_folder(recipe.name, user_dir / "models")
    try:
        folder = train_and_save(
            recipe, out, splits=splits, device=settings.device, on_progress=report, home=settings.home, resume=resume
        )
    except TrainingDiverged as error:
        raise AevizError(str(error)) from None  # without its model, which is not to be pickled
    return {"model": folder.name, "modelId": model_id(folder)}
