"""Plotly figures that set training runs side by side."""

import math
from collections.abc import Mapping, Sequence

from plotly.graph_objects import Figure, Scatter
from plotly.subplots import make_subplots

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.plots.style import COLOURS, as_text, styled
from aeviz.store.cards import Card, find_model, read_card

REPORTED = ("mig", "factors_moved", "negative_elbo", "kl", "mse")
PANELS_ACROSS = 4
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star", "x")  # with ten colours, 70 marks

Trained = Autoencoder | Card | str  # a model, its card, or its name or folder


def setting_text(card: Card, field: str) -> str:
    return str(getattr(card.recipe, field)).removesuffix(".0")


def groups_of(cards: Mapping[str, Card], fields: Sequence[str]) -> dict[str, list[str]]:
    """The names of the runs that agree in these fields, under words such as `latents = 4, seed = 0`."""
    groups: dict[str, list[str]] = {}
    for name, card in cards.items():
        groups.setdefault(", ".join(f"{field} = {setting_text(card, field)}" for field in fields), []).append(name)
    return groups


def _marker(number: int) -> dict[str, object]:
    return {"color": COLOURS[number % len(COLOURS)], "symbol": SYMBOLS[number % len(SYMBOLS)], "size": 11}


def learning_curves(*models: Trained | list[Trained]) -> Figure:
    """A panel for each term of the loss, against the step, with a line for each model."""
    flat = [each for given in models for each in (given if isinstance(given, list) else [given])]
    runs = [each if isinstance(each, Autoencoder | Card) else read_card(find_model(each)) for each in flat]
    names = dict.fromkeys(name for run in runs for row in run.history for name in row)
    terms = [name for name in names if name not in ("step", "seconds")]
    if not terms:
        raise AevizError("There is no history to draw: aeviz did not train this.")
    across = min(len(terms), PANELS_ACROSS)
    figure = make_subplots(math.ceil(len(terms) / across), across, subplot_titles=list(map(as_text, terms)))
    for i, term in enumerate(terms):
        for n, run in enumerate(runs):
            rows = [row for row in run.history if term in row]
            line = Scatter(x=[row["step"] for row in rows], y=[row[term] for row in rows], mode="lines")
            line.update(name=as_text(run.recipe.name), line_color=COLOURS[n % len(COLOURS)], legendgroup=n)
            figure.add_trace(line.update(showlegend=i == 0 and len(runs) > 1), i // across + 1, i % across + 1)
    return styled(figure.update_xaxes(title="step"), height=60 + 260 * math.ceil(len(terms) / across))


def rate_distortion(cards: Mapping[str, Card], marked: str | None = None, fields: Sequence[str] = ()) -> Figure:
    """Each VAE's KL against its distortion. They compare only if the data and the likelihood are the same.

    With the `fields` that a sweep varied, a line joins the runs that differ only in the first.
    """
    points = {name: card for name, card in cards.items() if {"kl", "distortion"} <= set(card.measures)}
    figure = Figure()
    for number, (group, names) in enumerate(groups_of(points, fields[1:]).items()):
        runs = [points[name] for name in names]
        words = [f"{fields[0]} = {setting_text(run, fields[0])}" for run in runs] if fields else names
        marker = _marker(number)
        if marked:
            marker["color"] = [COLOURS[1] if name == marked else COLOURS[0] for name in names]
            marker["size"] = [16 if name == marked else 10 for name in names]
        dots = Scatter(
            x=[run.measures["kl"].value for run in runs],
            y=[run.measures["distortion"].value for run in runs],
            name=as_text(group),
            text=list(map(as_text, words)),
            hovertext=[as_text(f"{name}: {points[name].recipe.label}") for name in names],
            hoverinfo="text+x+y",
            mode="lines+markers+text" if fields else "markers+text",
            textposition="top right",
            cliponaxis=False,
            marker=marker,
        )
        figure.add_trace(dots)
    unit = next((card.measures["distortion"].unit for card in points.values()), "")
    noun = next((card.kind.noun for card in points.values()), "example")
    return styled(figure, xaxis_title=f"rate: KL, nats per {noun}", yaxis_title=f"distortion: {unit.split(',')[0]}")


def sweep_report(cards: Mapping[str, Card], fields: Sequence[str]) -> Figure:
    """A column for each varied field and a row for each main figure. Each run has a mark of its own throughout."""
    keys = [key for key in REPORTED if any(key in card.measures for card in cards.values())]
    figure = make_subplots(len(keys), len(fields), shared_yaxes=True)
    for number, (settings, [name, *_]) in enumerate(groups_of(cards, fields).items()):
        card = cards[name]
        places = [(key, field) for key in keys if key in card.measures for field in fields]
        for key, field in places:
            dot = Scatter(
                x=[as_text(setting_text(card, field))],
                y=[card.measures[key].value],
                name=as_text(settings),
                legendgroup=number,
                showlegend=(key, field) == places[0],
                mode="markers",
                marker=_marker(number),
            )
            figure.add_trace(dot, keys.index(key) + 1, fields.index(field) + 1)
    for column, field in enumerate(fields, 1):
        figure.update_xaxes(title=field, type="category", col=column)
    for row, key in enumerate(keys, 1):
        figure.update_yaxes(title=key, row=row, col=1)
    return styled(figure, height=100 + 260 * len(keys))
