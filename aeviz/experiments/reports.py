"""What a sweep leaves to read: a table, a picture for paper, and a page to explore."""

from collections.abc import Mapping
from pathlib import Path

from aeviz.files import write_file
from aeviz.plots import paper, sweep_report
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import read_card
from aeviz.store.spreadsheets import write_table

PLOTTED = ("mig", "negative_elbo", "kl", "mse")
SUMMARY_FILES = ("results.csv", "results.png", "results.html")


def write_summary(recipes: list[Recipe], fields: list[str], out: Path, failures: Mapping[str, str]) -> list[Path]:
    """A table with a row for every run, a plot against the first field, and an offline page with all fields."""
    table, plot, page = (out / name for name in SUMMARY_FILES)
    cards = {recipe.name: read_card(out / recipe.name) for recipe in recipes if recipe.name not in failures}
    figures = {name: {key: each.value for key, each in card.measures.items()} for name, card in cards.items()}
    measures = list(dict.fromkeys(key for each in figures.values() for key in each))
    rows = [
        [recipe.name, *(getattr(recipe, field) for field in fields)]
        + [figures.get(recipe.name, {}).get(key, "") for key in measures]
        + [failures.get(recipe.name, "")]
        for recipe in recipes
    ]
    write_table(table, [["run", *fields, *measures, "failure"], *rows])
    if not cards:
        return [table]

    field = next((each for each in fields if each != "seed"), fields[0])
    values = list(dict.fromkeys(str(getattr(recipe, field)) for recipe in recipes))
    plotted = [key for key in PLOTTED if key in measures]
    figure, panels = paper.panels(1, len(plotted), 3.6, 3.2)
    for axes, key in zip(panels, plotted, strict=True):
        have = [name for name in cards if key in figures[name]]
        at = [values.index(str(getattr(cards[name].recipe, field))) for name in have]
        axes.plot(at, [figures[name][key] for name in have], "o", color=paper.FIRST, alpha=0.7)
        axes.set_xticks(range(len(values)), [value.removesuffix(".0")[-20:] for value in values], parse_math=False)
        axes.set(xlabel=field, title=key, xlim=(-0.5, len(values) - 0.5))
    paper.write_plot(figure, plot)
    write_file(page, sweep_report(cards, fields).to_html(config={"displaylogo": False}).encode())
    return [table, plot, page]
