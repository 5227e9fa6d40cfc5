"""`aeviz list`, `evaluate`, `codes` and `audit`."""

import time
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from tqdm import tqdm

from aeviz import paths
from aeviz.analysis.measure import Measure
from aeviz.cli.data import read_for, read_part, read_splits
from aeviz.cli.options import Data, Device, LabelColumn, Model, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar, warn
from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.recipes import RECIPES
from aeviz.store import library
from aeviz.store.cards import cards_in, find_model
from aeviz.store.overwriting import require_not_input
from aeviz.store.spreadsheets import write_table
from aeviz.store.uploads import uploads

HEADLINES = ("mig", "negative_elbo", "mse")
MAX_SAMPLES = 1_000_000


def print_table(rows: list[list[str]]) -> None:
    """Columns, aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_measures(measures: dict[str, Measure], warnings: Iterable[str]) -> None:
    """Each figure with its unit, then any warnings."""
    print_table([[name, f"{measure.value:.5g}", measure.unit] for name, measure in measures.items()])
    for warning in warnings:
        warn(warning)


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def list_(
    recipes: Annotated[bool, typer.Option("--recipes", help="List the recipes instead.")] = False,
    removed: Annotated[bool, typer.Option("--removed", help="List what `aeviz restore` can bring back.")] = False,
) -> None:
    """List the shipped models, your own, and your uploads."""
    if removed:
        rows = [[each.name, each.noun, _day(each.when)] for each in library.removed(paths.home())]
        print_table([["name", "kind", "removed"], *rows])
        return
    if recipes:
        rows = [[name, each.data, str(each.latents), each.label, f"{each.steps:,}"] for name, each in RECIPES.items()]
        print_table([["recipe", "data", "latents", "kind", "steps"], *rows])
        return
    rows = []
    own = [each.folder for each in library.entries(paths.home()) if each.kind == "models" and each.name.isprintable()]
    cards = cards_in(paths.SHIPPED) | cards_in(paths.user_models())
    for folder in dict.fromkeys([*cards, *own]):
        if damage := library.damage_of(folder):
            warn(f"{folder.name}: {damage}")
        if card := cards.get(folder):
            figure = next((f"{key} {card.measures[key].value:.4g}" for key in HEADLINES if key in card.measures), "")
            saved = _day(folder.stat().st_mtime) if folder in own else ""
            row = [folder.name, card.data.name, str(card.recipe.latents), card.recipe.label]
            rows.append([*row, "damaged" if damage else figure, saved])
    print_table([["model", "data", "latents", "kind", "on test data", "saved"], *rows])
    if files := [(each.name, each.path.stat()) for each in uploads(paths.home())]:
        print()
        rows = [[name, readable(status.st_size), _day(status.st_mtime)] for name, status in files]
        print_table([["upload", "size", "saved"], *rows])


def evaluate(
    model: Model,
    data: Data = None,
    samples: Annotated[int, typer.Option(min=0, help="Importance samples per image for log p(x); 0 skips it.")] = 500,
    images: Annotated[int, typer.Option(min=1, help="How many images log p(x) is estimated for.")] = 1000,
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Measure a model on the test split of its data."""
    folder = find_model(model)
    if samples > MAX_SAMPLES:
        raise AevizError(f"--samples is {samples:,}; the limit is {MAX_SAMPLES:,} for each image.")

    from aeviz.analysis import evaluation, likelihood
    from aeviz.store.checkpoints import load

    loaded = load(folder, device)
    test = read_for(loaded, data_changes(data, label_column, pixel_range, size), partial(read_part, split="test"))
    print(f"{model} ({loaded.recipe.label}) on {len(test):,} test images of {test.name}")
    report = evaluation.evaluate(loaded, test)
    if samples and likelihood.has_likelihood(loaded):
        with bar(total=min(images, len(test)), desc="log p(x)", unit="image", leave=False) as shown:
            evaluation.add_log_likelihood(report, loaded, test, samples, images, shown.update)
    print_measures(report.measures, report.warnings)
    if "kl_per_latent" in report.profiles:
        print("KL per latent, in nats: " + " ".join(f"{kl:.2f}" for kl in report.profiles["kl_per_latent"]))
    if "spearman_per_factor" in report.profiles:
        best = report.profiles["latent_per_factor"], report.profiles["spearman_per_factor"]
        for factor, latent, strength in zip(test.factor_names, *best, strict=True):
            print(f"{factor}: closest to z{latent + 1:g}, |Spearman| {strength:.3f}")


def codes(
    model: Model,
    data: Data = None,
    split: Annotated[Literal["train", "test", "all"], typer.Option(help="Which images to encode.")] = "test",
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("codes.csv"),
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Write the code of every image as CSV, with its label, true factors and file."""
    from aeviz.store.checkpoints import load
    from aeviz.store.codes import export_codes

    loaded = load(model, device)
    images = read_for(loaded, data_changes(data, label_column, pixel_range, size), partial(read_part, split=split))
    export_codes(loaded, out, images)
    print(f"Wrote {len(images):,} codes to {out}")


def audit(
    model: Model,
    data: Data = None,
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("audit.csv"),
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Score every image as CSV: its error, how unusual it is, and the doubt about its label. Higher is more suspect."""
    from aeviz.analysis import audit as auditing
    from aeviz.datasets.base import joined
    from aeviz.store.checkpoints import load

    loaded, out, changes = load(model, device), out.expanduser(), data_changes(data, label_column, pixel_range, size)
    require_not_input(out, changes.get("data", loaded.recipe.data), loaded.recipe.data)
    train, test = read_for(loaded, changes, read_splits)
    with tqdm(total=len(train) + len(test), desc="Auditing", unit="image", delay=0.5, leave=False, disable=None) as bar:
        found = auditing.audit(loaded, joined(train, test), bar.update)
    rows: list[Sequence[object]] = [("file", "split", "label", "error", "outlier", "doubt")]
    scores = zip(found.error.tolist(), found.outlier.tolist(), found.doubt.tolist(), strict=True)
    for split, images in (("train", train), ("test", test)):
        files = images.files or [f"{images.name}/{split}[{row}]" for row in range(len(images))]  # built-in data
        for file, label, (error, outlier, doubt) in zip(files, images.label_texts(), scores, strict=False):
            rows.append((file, split, label, error, outlier, doubt if label else ""))
    write_table(out, rows)
    print(f"Wrote {len(found.error):,} rows to {out}. Sort by error, outlier or doubt: higher is more suspect.")
