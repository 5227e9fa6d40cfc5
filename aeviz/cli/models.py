"""`aeviz list`, `evaluate`, `codes`, `audit` and `screen`."""

import contextlib
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from aeviz import paths
from aeviz.analysis.measure import Measure
from aeviz.cli.data import read_for, read_part, read_splits
from aeviz.cli.options import Data, Device, LabelColumn, Model, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar, warn
from aeviz.errors import AevizError
from aeviz.files import readable, require_writable
from aeviz.recipes import RECIPES
from aeviz.store import library
from aeviz.store.cards import cards_in, find_model
from aeviz.store.overwriting import require_not_input
from aeviz.store.uploads import uploads

if TYPE_CHECKING:
    from aeviz.datasets import Dataset
    from aeviz.model.autoencoder import Autoencoder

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
            row = [folder.name, card.data.name, str(card.latents), card.recipe.label]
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
    print(f"{model} ({loaded.recipe.label}) on {len(test):,} test {test.kind.noun}s of {test.name}")
    report = evaluation.evaluate(loaded, test)
    if samples and likelihood.has_likelihood(loaded):
        with bar(total=min(images, len(test)), desc="log p(x)", unit=test.kind.noun, leave=False) as shown:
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
    split: Annotated[Literal["train", "test", "all"], typer.Option(help="Which examples to encode.")] = "test",
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("codes.csv"),
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Write the code of every example as CSV, with its label, true factors and file."""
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
    """Score each example against the others, as CSV: its error, how unusual it is, and the doubt about its label."""
    from aeviz.analysis import audit as auditing
    from aeviz.datasets.base import joined
    from aeviz.store.checkpoints import load
    from aeviz.store.scores import write_audit

    loaded, out, changes = load(model, device), out.expanduser(), data_changes(data, label_column, pixel_range, size)
    require_not_input(out, changes.get("data", loaded.recipe.data), loaded.recipe.data)
    train, test = read_for(loaded, changes, read_splits)
    with bar(total=len(train) + len(test), desc="Auditing", unit=loaded.kind.noun, delay=0.5, leave=False) as shown:
        found = auditing.audit(loaded, joined(train, test), shown.update)
    write_audit(out, found, train, test)
    print(f"Wrote {len(found.error):,} rows to {out}. Sort by error, outlier or doubt: higher is more suspect.")


def screen(
    model: Model,
    data: Annotated[str, typer.Option(metavar="PATH", help="The new data to score.")],
    normal: Annotated[
        str | None, typer.Option(metavar="PATH", help="Data known to be normal. By default the model's own.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE")] = Path("screen.csv"),
    false_alarms: Annotated[float, typer.Option(metavar="RATE", help="The fraction of normal data to flag.")] = 0.01,
    odd: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="A label that is odd, for ROC and precision. Repeatable.")
    ] = None,
    device: Device = "auto",
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
) -> None:
    """Score new data against normal data, as CSV: a score, a flag, its reasons, and your metadata."""
    from aeviz.analysis import screening
    from aeviz.analysis.screening.rates import require_rate
    from aeviz.store.checkpoints import load
    from aeviz.store.scores import write_findings

    require_rate(false_alarms)
    loaded, out = load(model, device), out.expanduser()
    if not (normal or loaded.recipe.data):
        raise AevizError(f"{model} was trained on data in memory, so give the normal data with --normal.")
    known, new = (data_changes(each, label_column, pixel_range, size) for each in (normal, data))
    require_not_input(out, new["data"], known.get("data", ""), loaded.recipe.data)
    require_writable(out)
    fitted = screening.screen(loaded, _read_normal(loaded, known), false_alarms)
    print(fitted, flush=True)
    rows = read_for(loaded, new, partial(read_part, split="all"))
    with bar(total=len(rows), desc="Screening", unit=loaded.kind.noun, delay=0.5, leave=False) as shown:
        found = fitted(rows, odd or None, on_progress=shown.update)
    write_findings(out, found)
    print(found, f"Wrote {len(rows):,} rows to {out}. Sort by score: higher is odder.", sep="\n")
    if not found.detection and len(rows.label_names) > 1:
        print("For ROC and precision, name the labels that are odd with --odd.")


def _read_normal(model: "Autoencoder", changes: dict[str, Any]) -> "Dataset":
    """The normal data, which need not have the new data's column of labels."""
    read = partial(read_part, split="all")
    if "label_column" in changes:
        with contextlib.suppress(AevizError):
            return read_for(model, changes, read)
    return read_for(model, {name: value for name, value in changes.items() if name != "label_column"}, read)
