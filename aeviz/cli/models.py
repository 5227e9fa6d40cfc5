"""`aeviz list`, `evaluate` and `codes`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from aeviz.analysis.measure import Measure
from aeviz.cli.options import Data, Device
from aeviz.errors import AevizError
from aeviz.recipes import RECIPES
from aeviz.store.cards import find_model, model_folders, read_card

HEADLINES = ("mig", "negative_elbo", "mse")


def print_table(rows: list[list[str]]) -> None:
    """Columns, aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_measures(measures: dict[str, Measure], warnings: Iterable[str]) -> None:
    """Each figure with its unit, then any warnings."""
    print_table([[name, f"{measure.value:.5g}", measure.unit] for name, measure in measures.items()])
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)


def list_(recipes: Annotated[bool, typer.Option("--recipes", help="List the recipes instead.")] = False) -> None:
    """List the shipped models and your own."""
    if recipes:
        rows = [[name, each.data, str(each.latents), each.label, f"{each.steps:,}"] for name, each in RECIPES.items()]
        print_table([["recipe", "data", "latents", "kind", "steps"], *rows])
        return
    rows = []
    for name, folder in model_folders().items():
        try:
            card = read_card(folder)
        except AevizError as error:
            typer.echo(f"Warning: {error}", err=True)
            continue
        figure = next((f"{key} {card.measures[key].value:.4g}" for key in HEADLINES if key in card.measures), "")
        rows.append([name, card.data.name, str(card.recipe.latents), card.recipe.label, figure])
    print_table([["model", "data", "latents", "kind", "on test data"], *rows])


def evaluate(
    model: Annotated[str, typer.Argument(help="A name from `aeviz list`, or a model's folder.")],
    data: Data = None,
    samples: Annotated[int, typer.Option(min=0, help="Importance samples per image for log p(x); 0 skips it.")] = 500,
    images: Annotated[int, typer.Option(min=1, help="How many images log p(x) is estimated for.")] = 1000,
    device: Device = "auto",
) -> None:
    """Measure a model on the test split of its data."""
    folder = find_model(model)

    from tqdm import tqdm

    from aeviz.analysis import evaluation, likelihood
    from aeviz.datasets import load_dataset
    from aeviz.store.checkpoints import load

    loaded = load(folder, device)
    test = load_dataset(loaded.recipe.data if data is None else data, "test")
    print(f"{model} ({loaded.recipe.label}) on {len(test):,} test images of {test.name}")
    report = evaluation.evaluate(loaded, test)
    if samples and likelihood.has_likelihood(loaded):
        with tqdm(total=min(images, len(test)), desc="log p(x)", unit="image", leave=False) as bar:
            evaluation.add_log_likelihood(report, loaded, test, samples, images, bar.update)
    print_measures(report.measures, report.warnings)
    if "kl_per_latent" in report.profiles:
        print("KL per latent, in nats: " + " ".join(f"{kl:.2f}" for kl in report.profiles["kl_per_latent"]))
    if "spearman_per_factor" in report.profiles:
        best = report.profiles["latent_per_factor"], report.profiles["spearman_per_factor"]
        for factor, latent, strength in zip(test.factor_names, *best, strict=True):
            print(f"{factor}: closest to z{latent + 1:g}, |Spearman| {strength:.3f}")


def codes(
    model: Annotated[str, typer.Argument(help="A name from `aeviz list`, or a model's folder.")],
    data: Data = None,
    split: Annotated[Literal["train", "test"], typer.Option(help="Which images to encode.")] = "test",
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("codes.csv"),
    device: Device = "auto",
) -> None:
    """Write the code of every image as CSV, with its label and true factors."""
    from aeviz.datasets import load_dataset
    from aeviz.store.checkpoints import load
    from aeviz.store.codes import export_codes

    loaded = load(model, device)
    images = load_dataset(loaded.recipe.data if data is None else data, split)
    export_codes(loaded, out, images)
    print(f"Wrote {len(images):,} codes to {out}")
