"""What a sweep leaves to read: a table, a picture for paper, and a page to explore."""

from collections.abc import Mapping
from pathlib import Path

from aeviz.files import write_file
from aeviz.plots import paper, sweep_report
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import read_card
from aeviz.store.spreadsheets import write_table

PLOTTED = ("mig", "negative_elbo", "kl", "mse")


def write_summary(recipes: list[Recipe], fields: list[str], out: Path, failures: Mapping[str, str]) -> list[Path]:
    """A table with a row for every run, a plot against the first field, and an offline page with all fields."""
    cards = {recipe.name: read_card(out / recipe.name) for recipe in recipes if recipe.name not in failures}
    figures = {name: {key: each.value for key, each in card.measures.items()} for name, card in cards.items()}
    measures = list(dict.fromkeys(key for each in figures.values() for key in each))
    rows = [
        [recipe.name, *(getattr(recipe, field) for field in fields)]
        + [figures.get(recipe.name, {}).get(key, "") for key in measures]
        + [failures.get(recipe.name, "")]
        for recipe in recipes
    ]
    write_table(out / "results.csv", [["run", *fields, *measures, "failure"], *rows])
    if not cards:
        return [out / "results.csv"]

    field = next((each for each in fields if each != "seed"), fields[0])
    stops = list(dict.fromkeys(str(getattr(recipe, field)) for recipe in recipes))
    plotted = [key for key in PLOTTED if key in measures]
    figure, panels = paper.panels(1, len(plotted), 3.6, 3.2)
    for axes, key in zip(panels, plotted, strict=True):
        have = [name for name in cards if key in figures[name]]
        at = [stops.index(str(getattr(cards[name].recipe, field))) for name in have]
        axes.plot(at, [figures[name][key] for name in have], "o", color=paper.FIRST, alpha=0.7)
        axes.set_xticks(range(len(stops)), [stop.removesuffix(".0")[-20:] for stop in stops], parse_math=False)
        axes.set(xlabel=field, title=key, xlim=(-0.5, len(stops) - 0.5))
    paper.write_plot(figure, out / "results.png")
    write_file(out / "results.html", sweep_report(cards, fields).to_html(config={"displaylogo": False}).encode())
    return [out / "results.csv", out / "results.png", out / "results.html"]
