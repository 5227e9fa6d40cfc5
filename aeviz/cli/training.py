"""`aeviz train` and `sweep`."""

import contextlib
import json
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm

from aeviz import paths
from aeviz.cli.data import read_splits
from aeviz.cli.models import print_measures
from aeviz.cli.options import Data, Device, Kind, LabelColumn, PixelRange, Size, data_changes
from aeviz.cli.terminal import bar
from aeviz.errors import AevizError
from aeviz.files import FolderNotWritten, require_free, write_folder
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import read_card
from aeviz.store.library import require_unused
from aeviz.store.overwriting import require_not_input

if TYPE_CHECKING:
    from aeviz.training import Progress

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A name from `aeviz list --recipes`.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Change a recipe field, such as beta=4.")
]
Restart = Annotated[bool, typer.Option("--restart", help="Discard what an interrupted run left, and start again.")]


def parse_value(text: str) -> Any:
    """JSON where it is that (4, true, [64, 64], null), and otherwise the text itself."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def split_setting(setting: str) -> tuple[str, str]:
    """The field and the text of FIELD=VALUE."""
    field, equals, text = setting.partition("=")
    if not equals:
        raise AevizError(f"Write a setting as FIELD=VALUE, such as beta=4, not {setting!r}.")
    return field.strip().replace("-", "_"), text.strip()


def recipe_from(name: str, changes: dict[str, Any], settings: list[str] | None) -> Recipe:
    """A named recipe with its `data_changes` and the command line's settings."""
    examples = {"examples": Recipe().examples} if "data" in changes else {}
    settled = {field: parse_value(text) for field, text in map(split_setting, settings or [])}
    return named_recipe(name).but(**(examples | changes | settled))


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[["Progress"], None]]:
    """An `on_progress` that draws a bar on standard error."""
    with contextlib.ExitStack() as stack:
        bars: list[tqdm] = []

        def show(progress: "Progress") -> None:
            name, terms = progress.model.recipe.name, {term: f"{value:.4g}" for term, value in progress.terms.items()}
            if not bars:  # only now is it known at which step a resumed run starts
                started = bar(total=progress.steps, initial=progress.step, desc=name, postfix=terms, unit="step")
                bars.append(stack.enter_context(started))
            bars[-1].set_postfix(terms, refresh=False)
            bars[-1].update(progress.step - bars[-1].n)

        yield show


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """Treat a request to end like Ctrl-C, and say how to go on."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted. Run the same command to go on.", err=True)
        raise typer.Exit(130) from None


def _write_elsewhere(failure: FolderNotWritten) -> Path:
    """Ask at the terminal for another folder, until the model is saved."""
    while sys.stdin.isatty():
        answer = typer.prompt(f"{failure} The model is still in memory. Name a new folder for it", err=True)
        try:
            write_folder(folder := Path(answer).expanduser(), failure.files)
            return folder
        except FolderNotWritten as again:
            failure = again
    raise failure


def train(
    name: RecipeName,
    data: Data = None,
    seed: Annotated[int | None, typer.Option(help="Replaces the recipe's seed.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The new model's folder.")] = None,
    settings: Settings = None,
    device: Device = "auto",
    kind: Kind = None,
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
    model_name: Annotated[str | None, typer.Option("--name", help="The new model's name.")] = None,
    restart: Restart = False,
) -> None:
    """Train a recipe and save the model. The same command resumes an interrupted run."""
    recipe = recipe_from(name, data_changes(data, label_column, pixel_range, size, kind), settings)
    recipe = recipe if seed is None else recipe.but(seed=seed)
    if model_name is not None:
        recipe = recipe.but(name=model_name)
    if out is not None:
        require_free(out)
    elif model_name is not None:
        require_unused(model_name, paths.home())

    from aeviz.experiments.runs import check_run, train_and_save

    check_run(recipe, out, device)
    splits = read_splits(recipe)
    try:
        with resumable(), progress_bar() as show:
            folder = train_and_save(
                recipe, out, splits=splits, device=device, on_progress=show, resume=not restart, announce=True
            )
    except FolderNotWritten as failure:
        folder = _write_elsewhere(failure)
    card = read_card(folder)
    print_measures(card.measures, card.warnings)
    print(f"Trained on {card.device}. Saved in {folder}")


def sweep(
    name: RecipeName,
    grid: Annotated[list[str], typer.Argument(metavar="FIELD=A,B,C...", help="Such as beta=1,4,16 seed=0,1,2.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the models, the table and the plot.")] = Path("sweep"),
    data: Data = None,
    settings: Settings = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Local processes; by default one per core or GPU.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler.")] = None,
    device: Device = "auto",
    kind: Kind = None,
    label_column: LabelColumn = None,
    pixel_range: PixelRange = None,
    size: Size = None,
    restart: Restart = False,
) -> None:
    """Train every combination of the given values, skipping those that are finished."""
    axes = {}
    for field, text in map(split_setting, grid):
        values = parse_value(f"[{text}]")
        axes[field] = values if isinstance(values, list) else [parse_value(part.strip()) for part in text.split(",")]
    recipe = recipe_from(name, data_changes(data, label_column, pixel_range, size, kind), settings)

    from aeviz.experiments.sweep_report import HOLDS, SUMMARY_FILES, write_summary
    from aeviz.experiments.sweeps import grid_recipes, run_sweep

    recipes = grid_recipes(recipe, axes)
    for file in SUMMARY_FILES:
        require_not_input(out / file, name, *{each.data for each in recipes})
    if data is not None and all((each.data, each.reading) == (recipe.data, recipe.reading) for each in recipes):
        read_splits(recipe)  # so that the notes, or a refusal, come once and before any run
    failures = {}
    with resumable(), contextlib.closing(run_sweep(recipes, out, jobs, scheduler, device, restart)) as outcomes:
        for run, failure in bar(iterable=outcomes, total=len(recipes), unit="run"):
            if failure:
                failures[run] = failure
                tqdm.write(f"{run} failed: {failure}")
    written = write_summary(recipes, list(axes), out, failures)
    print(f"Wrote {' and '.join(map(str, written))}.", HOLDS if len(written) > 1 else "")
    if failures:
        raise AevizError(f"{len(failures)} of {len(recipes)} runs failed. The same command tries those again.")
