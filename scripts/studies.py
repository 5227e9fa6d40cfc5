"""Repeat a stored study, a result that takes many runs: `python -m scripts.studies NAME [--out FILE]`."""

import argparse
import base64
import functools
import io
import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from aeviz.analysis import changes, disentanglement, projection
from aeviz.analysis.evaluation import bound_terms, evaluate
from aeviz.constants import SCORED_POINTS, SWEEP
from aeviz.datasets import Dataset, load_dataset, load_splits
from aeviz.errors import AevizError
from aeviz.files import require_writable, write_file
from aeviz.model.autoencoder import Autoencoder
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import Recipe
from aeviz.store.overwriting import require_not_input
from aeviz.training import Progress, train

Result = dict[str, Any]
OnProgress = Callable[[Progress], object]

SEEDS = range(7)
CURVE_IMAGES, MOMENTS = 5000, 20
ON_MNIST = Recipe(binarize=True, hidden=(400,), optimizer="adam", steps=8000, batch_size=128, learning_rate=1e-3)
ON_FREY = Recipe(
    data="frey", likelihood="gaussian", hidden=(200,), optimizer="adam", steps=5000, batch_size=100, learning_rate=2e-3
)
CURVES = {"mnist": (ON_MNIST, (3, 5, 10, 20, 200)), "frey": (ON_FREY, (2, 5, 10, 20))}  # with the numbers of latents
MAPPED = Recipe(name="map", binarize=True, latents=2, hidden=(160, 160, 160), steps=3000, learning_rate=4e-3)


def seed_scores(model: Autoencoder, data: Dataset, test: Dataset) -> Result:
    """One run's row in a study of seeds. `train_mig` is the MIG on training images."""
    seen = data[:SCORED_POINTS]
    assert seen.factors is not None
    model.half().float()  # the rounding that a checkpoint gets
    scores = {name: each.value for name, each in evaluate(model, test).measures.items()}
    train_mig = disentanglement.mig(model.encode(seen.pixels), seen.factors)
    return {"model": model.recipe.name, "seed": model.recipe.seed, "train_mig": train_mig, **scores}


def seeds(pair: str, on_progress: OnProgress, kinds: tuple[str, ...] = ("vae", "beta")) -> Result:
    """The test scores of every seed of the recipes that are compared on one data set."""
    data, test = load_splits(pair)
    recipes = [named_recipe(f"{pair}-{kind}").but(seed=seed) for kind in kinds for seed in SEEDS]
    return {"runs": [seed_scores(train(each, data=data, on_progress=on_progress), data, test) for each in recipes]}


def _recorded(
    recipe: Recipe,
    data: Dataset,
    every: int,
    measure: Callable[[Autoencoder], Result],
    on_progress: OnProgress,
    spaced: Callable[[float, float, int], np.ndarray] = np.geomspace,
) -> list[Result]:
    """What `measure` gives at about 20 moments of a run, by default evenly spaced on a log scale."""
    steps = set((spaced(1, recipe.steps / every, MOMENTS + 3).round() * every).astype(int).tolist())
    moments = []

    def record(progress: Progress) -> None:
        if progress.step in steps:
            moments.append({"images_seen": progress.step * recipe.batch_size, **measure(progress.model)})
        on_progress(progress)

    train(recipe, data=data, on_progress=record, report_every=every)
    return moments


def _webp(images: torch.Tensor) -> str:
    """Images (rows, columns, 3, H, W) as one sheet, in base64."""
    sheet, file = (255 * images).round().byte().permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1), io.BytesIO()
    Image.fromarray(sheet.numpy()).save(file, "WEBP", quality=92, method=6)
    return base64.b64encode(file.getvalue()).decode()


def falling_beta(on_progress: OnProgress) -> Result:
    """The run that made cats-beta: each latent's KL, the factors that it changes, and its traversal, as β falls."""
    recipe = named_recipe("cats-beta")
    data, test = load_splits(recipe.data)
    test = test[:2000]
    assert test.factors is not None
    middle = (test.factors - 0.5).norm(dim=1).argmin()

    def measure(model: Autoencoder) -> Result:
        codes = model.encode(test.pixels)
        rows = codes[middle].repeat(model.latents, 5, 1)
        for latent, column in enumerate(codes.T):
            rows[latent, :, latent] = column.quantile(torch.linspace(*SWEEP, 5))
        return {
            "beta": model.history[-1]["beta"],
            "kl": bound_terms(model, test.pixels)[1].tolist(),
            "changes": changes.factor_changes(model, test).mean(1).tolist(),
            "sheet": _webp(model.decode(rows.flatten(0, 1)).unflatten(0, rows.shape[:2])),
        }

    moments = _recorded(recipe, data, 20, measure, on_progress, np.linspace)
    return {"recipe": recipe.model_dump(), "factors": test.factor_names, "moments": moments}


def curves(source: str, on_progress: OnProgress) -> Result:
    """The lower bound during training, for AEVB and wake-sleep with the same network (Kingma and Welling, figure 2)."""
    base, sizes = CURVES[source]
    data, test = load_splits(source)

    def measure(model: Autoencoder) -> Result:
        on_train, on_test = (bound_terms(model, part.pixels[:CURVE_IMAGES]) for part in (data, test))
        return {
            "train": -on_train[0] - float(on_train[1].sum()),
            "test": -on_test[0] - float(on_test[1].sum()),
            "active": int(disentanglement.active(model.encode(test.pixels[:CURVE_IMAGES])).sum()),
        }

    runs = []
    for latents, method in itertools.product(sizes, ("aevb", "wake-sleep")):
        recipe = base.but(name=f"{method}-{latents}", latents=latents, method=method)
        moments = _recorded(recipe, data, 50, measure, on_progress)
        runs.append({"latents": latents, "method": method, "moments": moments})
    return {"recipe": base.model_dump(), "runs": runs}


def moving_map(on_progress: OnProgress) -> Result:
    """The codes of 1,000 test digits while a 2-latent VAE learns."""
    data, test = load_splits("mnist")
    test = test[:1000]
    assert test.labels is not None

    def measure(model: Autoencoder) -> Result:
        distortion, kl = bound_terms(model, test.pixels)
        return {"test": -distortion - float(kl.sum()), "codes": model.encode(test.pixels).flatten().tolist()}

    moments = _recorded(MAPPED, data, 15, measure, on_progress)
    return {"recipe": MAPPED.model_dump(), "labels": test.labels.tolist(), "moments": moments}


def neighbours_within(rows: torch.Tensor, centres: int = 600) -> list[list[float]]:
    """Pairs of a distance and the mean number of other rows within it of a row, from half a neighbour to sixteen."""
    distances = torch.cdist(rows[:centres], rows).sort(1).values[:, 1:].flatten().sort().values
    return [[float(distances[round(count * centres)]), count] for count in np.geomspace(0.5, 16, 11).tolist()]


def dimensions(_: OnProgress) -> Result:
    """How many dimensions the moved and rotated 3s have: by nearest neighbours, and by PCA."""
    rows = load_dataset("threes-100")[:6000].images.flatten(1)
    noise = torch.rand(1000, rows.shape[1], generator=torch.Generator().manual_seed(0))
    return {
        "images": len(rows),
        "intrinsic": projection.intrinsic_dimension(rows, 5),
        "neighbours": neighbours_within(rows),
        "intrinsic_of_noise": projection.intrinsic_dimension(noise, 5),
        "explained": projection.explained_variance(rows[:2000])[:150].tolist(),
    }


STUDIES: dict[str, Callable[[OnProgress], Result]] = {
    "cats-seeds": functools.partial(seeds, "cats", kinds=("vae", "beta", "tc")),
    "cats-run": falling_beta,
    "threes-seeds": functools.partial(seeds, "threes"),
    "sprites-seeds": functools.partial(seeds, "sprites"),
    "mnist-curves": functools.partial(curves, "mnist"),
    "frey-curves": functools.partial(curves, "frey"),
    "moving-map": moving_map,
    "dimensions": dimensions,
}


def run_study(name: str, out: Path, on_progress: OnProgress) -> None:
    """Run a study and write it, rounded to keep the file small."""
    require_not_input(out)
    require_writable(out)

    def rounded(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return value if key == "recipe" else {key: rounded(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [rounded(item) for item in value]
        return round(value, 5 if abs(value) < 0.1 else 3) if isinstance(value, float) else value

    write_file(out, json.dumps(rounded(STUDIES[name](on_progress)), separators=(",", ":")).encode() + b"\n")


def _print_progress(progress: Progress) -> None:
    end = "\n" if progress.step == progress.steps else ""
    print(f"\r{progress.model.recipe.name}: step {progress.step:,} of {progress.steps:,}", end=end, file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.studies", description="Repeat a stored study.")
    parser.add_argument("name", choices=STUDIES)
    parser.add_argument("--out", type=Path, metavar="FILE", help="by default NAME.json")
    given = parser.parse_args()
    out = given.out or Path(f"{given.name}.json")
    try:
        run_study(given.name, out, _print_progress)
    except AevizError as error:
        sys.exit(str(error))
    print(f"Wrote {out}")


if __name__ == "__main__":
    main()
