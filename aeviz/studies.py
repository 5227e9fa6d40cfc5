"""Results that take many runs, stored as JSON so that no page waits for them. `aeviz study NAME` repeats one."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from aeviz.analysis import disentanglement, projection
from aeviz.analysis.atlas import SCORED_POINTS
from aeviz.analysis.evaluation import bound_terms, evaluate
from aeviz.datasets import Dataset, load_dataset, load_splits
from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.model import Autoencoder
from aeviz.recipe import Recipe
from aeviz.recipes import named_recipe
from aeviz.training import Progress, train

Result = dict[str, Any]
OnProgress = Callable[[Progress], object]

SEEDS = range(7)
CURVE_IMAGES, MOMENTS = 5000, 20
CURVES = {
    "mnist": (
        Recipe(binarize=True, hidden=(400,), optimizer="adam", steps=8000, batch_size=128, learning_rate=1e-3),
        (3, 5, 10, 20, 200),
    ),
    "frey": (
        Recipe(
            data="frey",
            likelihood="gaussian",
            hidden=(200,),
            optimizer="adam",
            steps=5000,
            batch_size=100,
            learning_rate=2e-3,
        ),
        (2, 5, 10, 20),
    ),
}
MAPPED = Recipe(name="map", binarize=True, latents=2, hidden=(160, 160, 160), steps=3000, learning_rate=4e-3)


def seeds(pair: str, on_progress: OnProgress) -> Result:
    """The test scores of every seed of a pair. `train_mig`, on training images, is what picks the shipped seeds."""
    data, test = load_splits(pair)
    seen, runs = data[:SCORED_POINTS], []
    assert seen.factors is not None
    for name in (f"{pair}-vae", f"{pair}-beta"):
        for seed in SEEDS:
            model = train(named_recipe(name).but(seed=seed), data=data, on_progress=on_progress)
            model.half().float()  # the rounding that a checkpoint gets
            scores = {name: measure.value for name, measure in evaluate(model, test).measures.items()}
            train_mig = disentanglement.mig(model.encode(seen.pixels), seen.factors)
            runs.append({"model": name, "seed": seed, "train_mig": train_mig, **scores})
    return {"runs": runs}


def _watched(
    recipe: Recipe, data: Dataset, every: int, look: Callable[[Autoencoder], Result], on_progress: OnProgress
) -> list[Result]:
    """What `look` sees at about 20 moments of a run, evenly spaced on a log scale."""
    steps = set((np.geomspace(1, recipe.steps / every, MOMENTS + 3).round() * every).astype(int).tolist())
    moments = []

    def watch(progress: Progress) -> None:
        if progress.step in steps:
            moments.append({"images_seen": progress.step * recipe.batch_size, **look(progress.model)})
        on_progress(progress)

    train(recipe, data=data, on_progress=watch, report_every=every)
    return moments


def curves(source: str, on_progress: OnProgress) -> Result:
    """The lower bound during training, for AEVB and wake-sleep with the same network (Kingma and Welling, figure 2)."""
    base, sizes = CURVES[source]
    data, test = load_splits(source)

    def look(model: Autoencoder) -> Result:
        on_train, on_test = (bound_terms(model, part.pixels[:CURVE_IMAGES]) for part in (data, test))
        return {
            "train": -on_train[0] - float(on_train[1].sum()),
            "test": -on_test[0] - float(on_test[1].sum()),
            "active": int(disentanglement.active(model.encode(test.pixels[:CURVE_IMAGES])).sum()),
        }

    runs = []
    for latents in sizes:
        for method in ("aevb", "wake-sleep"):
            recipe = base.but(name=f"{method}-{latents}", latents=latents, method=method)
            runs.append(
                {"latents": latents, "method": method, "moments": _watched(recipe, data, 50, look, on_progress)}
            )
    return {"recipe": base.model_dump(), "runs": runs}


def moving_map(on_progress: OnProgress) -> Result:
    """The codes of 1,000 test digits while a 2-latent VAE learns."""
    data, test = load_splits("mnist")
    test = test[:1000]
    assert test.labels is not None

    def look(model: Autoencoder) -> Result:
        distortion, kl = bound_terms(model, test.pixels)
        return {"test": -distortion - float(kl.sum()), "codes": model.encode(test.pixels).flatten().tolist()}

    moments = _watched(MAPPED, data, 15, look, on_progress)
    return {"recipe": MAPPED.model_dump(), "labels": test.labels.tolist(), "moments": moments}


def dimensions(_: OnProgress) -> Result:
    """How many dimensions the moved and rotated 3s have: by nearest neighbours, and by PCA."""
    rows = load_dataset("threes-100")[:6000].images.flatten(1)
    noise = torch.rand(1000, rows.shape[1], generator=torch.Generator().manual_seed(0))
    return {
        "images": len(rows),
        "intrinsic": projection.intrinsic_dimension(rows, 5),
        "intrinsic_of_noise": projection.intrinsic_dimension(noise, 5),
        "explained": projection.explained_variance(rows[:2000])[:150].tolist(),
    }


STUDIES: dict[str, Callable[[OnProgress], Result]] = {
    "threes-seeds": functools.partial(seeds, "threes"),
    "sprites-seeds": functools.partial(seeds, "sprites"),
    "mnist-curves": functools.partial(curves, "mnist"),
    "frey-curves": functools.partial(curves, "frey"),
    "moving-map": moving_map,
    "dimensions": dimensions,
}


def run_study(name: str, out: Path, on_progress: OnProgress) -> None:
    """Run a study and write it, rounded to keep the file small."""
    if name not in STUDIES:
        raise AevizError(f"No study is called {name!r}. Choose from {', '.join(STUDIES)}.")

    def rounded(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return value if key == "recipe" else {key: rounded(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [rounded(item) for item in value]
        return round(value, 5 if abs(value) < 0.1 else 3) if isinstance(value, float) else value

    write_file(out, json.dumps(rounded(STUDIES[name](on_progress)), separators=(",", ":")).encode() + b"\n")
