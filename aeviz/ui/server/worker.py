"""The process that does one job for the app, so that the server stays fluid. It answers in lines of JSON."""

import base64
import json
import os
import sys
from pathlib import Path
from typing import Any

import torch

from aeviz.analysis.projection import pca
from aeviz.datasets import load_splits
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.experiments.runs import train_and_save
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import free_folder
from aeviz.training import Progress

PREVIEW_IMAGES, MAP_POINTS = 24, 600


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)  # raises, and so ends the job, once the server is gone


def preview(source: str) -> None:
    """Describe a data set, with some of its images."""
    data, test = load_splits(source)
    pixels = data.pixels[spread_rows(len(data), PREVIEW_IMAGES)].contiguous().numpy()
    _say(
        train=len(data),
        test=len(test),
        shape=data.shape,
        classes=len(data.label_names),
        skipped=data.skipped,
        pixels=base64.b64encode(pixels.tobytes()).decode(),
    )


def train(recipe: Recipe, models: Path) -> None:
    """Train and save, reporting the loss and a flat map of some test codes."""
    splits = load_splits(recipe.data)
    mapped = splits[1][spread_rows(len(splits[1]), MAP_POINTS)]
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
        os.nice(10)
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # one core is left for the server
    try:
        if "preview" in job:
            preview(job["preview"])
        else:
            train(Recipe(**job["recipe"]), Path(job["models"]))
    except AevizError as error:
        _say(error=str(error))


if __name__ == "__main__":
    main()
