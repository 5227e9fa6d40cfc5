"""What a sweep leaves to read: a table, a picture for paper, and a page to explore."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from matplotlib.figure import Figure
from torch import Tensor

from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.experiments.page import Html, page, picture, scrolling, table, tag
from aeviz.files import write_file
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.plots import examples, paper
from aeviz.plots.runs import REPORTED, groups_of, rate_distortion, setting_text, sweep_report
from aeviz.plots.style import COLOURS
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import ATLAS, Card, read_card
from aeviz.store.checkpoints import held_out, load
from aeviz.store.spreadsheets import write_table

SUMMARY_FILES = ("results.csv", "results.png", "results.html")
REBUILT, RUNS_PER_PICTURE = 5, 8  # examples
HOLDS = f"The page shows {REBUILT} examples of the data."


def _for_paper(cards: Mapping[str, Card], fields: list[str], keys: list[str]) -> Figure:
    """Each main figure against the first field and, for VAEs, distortion against rate. A colour is a group of runs."""
    field = next((each for each in fields if each != "seed"), fields[0])
    values = list(dict.fromkeys(setting_text(card, field) for card in cards.values()))
    pairs = [(field, key) for key in keys] + ([("kl", "distortion")] if "kl" in keys else [])
    figure, panels = paper.panels(1, len(pairs), 3.6, 3.2)
    groups = groups_of(cards, [each for each in fields if each != field])
    for axes, (across, up) in zip(panels, pairs, strict=True):
        for number, (group, names) in enumerate(groups.items()):
            runs = [cards[name] for name in names if up in cards[name].measures]
            y = [run.measures[up].value for run in runs]
            if across == field:
                aside = 0.3 * ((number + 0.5) / len(groups) - 0.5)
                x = [values.index(setting_text(run, field)) + aside for run in runs]
            else:
                x = [run.measures[across].value for run in runs]
                for run, place in zip(runs, zip(x, y, strict=True), strict=True):
                    axes.annotate(f"  {setting_text(run, field)}", place, size=8, parse_math=False)
            axes.plot(x, y, "o", color=COLOURS[number % len(COLOURS)], label=paper.as_text(group))
        axes.set(xlabel=across, title=up)
        if across == field:
            axes.set_xticks(range(len(values)), [value[-20:] for value in values], parse_math=False)
            axes.set_xlim(-0.5, len(values) - 0.5)
    if len(groups) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _test_examples(folder: Path, model: Autoencoder) -> Tensor | None:
    """Those that are stored with the model, or else some of its data, unless those have gone."""
    stored = safetensors.torch.load_file(folder / ATLAS).get("examples")
    try:
        values = held_out(model, None).values if stored is None else stored
    except AevizError:
        return None
    return as_float(values[spread_rows(len(values), REBUILT)])


def _reconstructions(cards: Mapping[str, Card], fields: list[str], out: Path) -> list[Html]:
    """For each data set, some test examples beside what each run makes of them."""
    by_data: dict[object, list[str]] = {}
    for name, card in cards.items():
        by_data.setdefault((card.data.fingerprint, card.kind.name), []).append(name)
    pictures = []
    for names in by_data.values():
        first = load(out / names[0], "cpu")
        if (x := _test_examples(out / names[0], first)) is None:
            pictures.append(tag("p", f"The data of {names[0]} can no longer be read."))
            continue
        for start in range(0, len(names), RUNS_PER_PICTURE):
            some = names[start : start + RUNS_PER_PICTURE]
            lines = torch.stack([x, *(load(out / name, "cpu").reconstruct(x) for name in some)], 1)
            settings = ["\n".join(f"{field} {setting_text(cards[name], field)}" for field in fields) for name in some]
            grid = examples.grid(lines, first.kind, columns=["test data", *settings])
            pictures.append(scrolling(f"Reconstructions by {some[0]}", picture(grid, "A column for each run")))
    return pictures


def _page(cards: Mapping[str, Card], fields: list[str], keys: list[str], out: Path) -> bytes:
    charts = {"Rate against distortion": rate_distortion(cards, fields=fields)} if "kl" in keys else {}
    charts["Figures by setting"] = sweep_report(cards, fields)
    parts = []
    for title, chart in charts.items():
        drawn = chart.to_html(
            include_plotlyjs=False, full_html=False, config={"displaylogo": False, "showSendToCloud": False}
        )
        parts += [tag("h2", title), Html(drawn)]
    rows = [
        [name, *(f"{card.measures[key].value:.4g}" if key in card.measures else "" for key in keys)]
        for name, card in cards.items()
    ]
    return page(
        f"{len(cards)} runs",
        tag("p", f"Each run is a folder beside this file, which any command takes as its model. {HOLDS}"),
        *parts,
        tag("h2", "Reconstructions"),
        *_reconstructions(cards, fields, out),
        tag("h2", "Runs"),
        table("Runs", ["Run", *keys], rows),
    )


def write_summary(recipes: list[Recipe], fields: list[str], out: Path, failures: Mapping[str, str]) -> list[Path]:
    """A table with a row for every run, a plot against the first field, and an offline page with all fields."""
    csv_file, plot_file, page_file = (out / name for name in SUMMARY_FILES)
    cards = {recipe.name: read_card(out / recipe.name) for recipe in recipes if recipe.name not in failures}
    figures = {name: {key: each.value for key, each in card.measures.items()} for name, card in cards.items()}
    measures = list(dict.fromkeys(key for each in figures.values() for key in each))
    rows = [
        [recipe.name, *(getattr(recipe, field) for field in fields)]
        + [figures.get(recipe.name, {}).get(key, "") for key in measures]
        + [failures.get(recipe.name, "")]
        for recipe in recipes
    ]
    write_table(csv_file, [["run", *fields, *measures, "failure"], *rows])
    if not cards:
        return [csv_file]
    keys = [key for key in REPORTED if key in measures]
    paper.write_plot(_for_paper(cards, fields, keys), plot_file)
    write_file(page_file, _page(cards, fields, keys, out))
    return [csv_file, plot_file, page_file]
