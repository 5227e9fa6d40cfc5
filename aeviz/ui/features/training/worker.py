"""One run of the Train page. It runs in a worker process, and imports torch only there."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder, model_id
from aeviz.ui.features.uploads.previews import for_drawing, packed, read_splits
from aeviz.ui.server.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

LIVE_MAP_POINTS = 600  # test examples whose codes the page shows while it trains
REBUILT, REBUILT_SIDE = 8, 48  # those whose reconstructions it shows, and the most pixels a side of each


def _small(examples: "Tensor") -> "Tensor":
    """Large pictures shrink, since they are sent at every poll. Anything else stays as it is."""
    from torch.nn.functional import adaptive_avg_pool2d

    sides = examples.shape[2:]
    if (longest := max(sides, default=0)) <= REBUILT_SIDE:
        return examples
    height, width = (max(1, side * REBUILT_SIDE // longest) for side in sides)
    return adaptive_avg_pool2d(examples.float(), (height, width)).round().to(examples.dtype)


def train_run(recipe: Recipe, user_dir: Path, settings: Settings, resume: bool) -> dict[str, str]:
    """Train and save, reporting the loss, a flat map of test codes and some reconstructions. Return the model's ids."""
    import torch

    from aeviz.analysis.projection import pca
    from aeviz.datasets.base import fair_rows, spread_rows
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
    shown = mapped.values[spread_rows(len(mapped), min(REBUILT, len(mapped)))]
    previous = torch.zeros(len(mapped), 2)

    def report(progress: Progress) -> None:
        nonlocal previous
        model = progress.model
        flat = model.encode(mapped.values)
        if recipe.latents != 2:
            flat = pca(flat)
            flat *= torch.where((flat * previous).sum(0) < 0, -1, 1)  # a principal axis has no sign; keep it steady
        previous = flat
        losses = [[row["step"], row["loss"]] for row in model.history]
        codes = flat.double().round(decimals=3).flatten().tolist()
        rebuilt = packed(_small(model.scaling.stored(model.reconstruct(shown))))
        sample = for_drawing(_small(shown), model.kind) | {"rebuilt": rebuilt}
        report_progress(step=progress.step, losses=losses, codes=codes, sample=sample)

    out = free_folder(recipe.name, user_dir / "models")
    try:
        folder = train_and_save(
            recipe, out, splits=splits, device=settings.device, on_progress=report, home=settings.home, resume=resume
        )
    except TrainingDiverged as error:
        raise AevizError(str(error)) from None  # without its model, which is not to be pickled
    return {"model": folder.name, "modelId": model_id(folder)}
