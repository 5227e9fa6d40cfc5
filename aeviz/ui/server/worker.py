"""The process that does one job for the app, so that the server stays fluid. It answers in lines of JSON."""

import base64
import functools
import json
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

import torch

from aeviz.analysis.projection import pca
from aeviz.datasets import Splits, splits_of
from aeviz.datasets.base import fair_rows, spread_rows
from aeviz.errors import AevizError, Ambiguous
from aeviz.experiments.runs import check_run, train_and_save
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder
from aeviz.training import Progress
from aeviz.training.snapshots import SnapshotWarning

PREVIEW_IMAGES, MAP_POINTS = 24, 600


def _say(**message: Any) -> None:
    try:
        print(json.dumps(message), flush=True)
    except BrokenPipeError:  # the server is gone: stop as for Ctrl-C, with a snapshot
        raise KeyboardInterrupt from None


def _read(recipe: Recipe) -> Splits:
    say_once = functools.lru_cache(maxsize=1)(lambda percent: _say(read=percent / 100))
    return splits_of(recipe, lambda share: say_once(int(100 * share)))


def _previewed(splits: Splits) -> dict[str, Any]:
    data, test = splits
    pixels = data.pixels[spread_rows(len(data), PREVIEW_IMAGES)].contiguous().numpy()
    counts = {"train": len(data), "test": len(test), "classes": len(data.label_names), "skipped": data.skipped}
    return counts | {"shape": data.shape, "notes": data.notes, "pixels": base64.b64encode(pixels.tobytes()).decode()}


def _told(error: AevizError) -> dict[str, Any]:
    return {"error": str(error), "ambiguous": isinstance(error, Ambiguous)}


def preview(recipe: dict[str, Any]) -> dict[str, Any]:
    """Describe a recipe's data, with some of the images, in a process that is already there."""
    try:
        return _previewed(splits_of(Recipe(**recipe)))
    except AevizError as error:
        return _told(error)


def train(recipe: Recipe, models: Path) -> None:
    """Train and save, reporting the loss and a flat map of some test codes."""
    check_run(recipe, free_folder(recipe.name, models), "auto")
    splits = _read(recipe)
    mapped = splits[1][fair_rows(splits[1], MAP_POINTS)]
    _say(labels=None if mapped.labels is None else mapped.labels.tolist(), labelNames=mapped.label_names)
    previous = torch.zeros(len(mapped), 2)

    def report(progress: Progress) -> None:
        nonlocal previous
        codes = progress.model.encode(mapped.pixels)
        flat = codes if recipe.latents == 2 else pca(codes)
        if recipe.latents != 2:
            flat *= torch.where((flat * previous).sum(0) < 0, -1, 1)  # a principal axis has no sign; keep it steady
        previous = flat
        losses = [[row["step"], row["loss"]] for row in progress.model.history]
        _say(step=progress.step, losses=losses, codes=flat.double().round(decimals=3).flatten().tolist())

    folder = train_and_save(recipe, free_folder(recipe.name, models), splits=splits, on_progress=report)
    _say(model=folder.name)


def main() -> None:
    """Do the job on standard input."""
    job = json.load(sys.stdin)
    if hasattr(os, "nice"):
        os.nice(5 if job.get("host") else 15)
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # one core is left for the server
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.showwarning = lambda message, kind, *_: _say(warning=str(message)) if kind is SnapshotWarning else None
    try:
        try:
            if "preview" in job:
                _say(**_previewed(_read(Recipe(**job["preview"]))))
            else:
                train(Recipe(**job["recipe"]), Path(job["models"]))
        except AevizError as error:
            _say(**_told(error))
    except KeyboardInterrupt:
        os._exit(130)  # at once, since flushing to a server that is gone would only raise again


if __name__ == "__main__":
    main()
