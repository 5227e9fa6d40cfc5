"""Figures of how runs went and what they reached."""

import math
from collections.abc import Mapping, Sequence

from plotly.graph_objects import Figure, Scatter
from plotly.subplots import make_subplots

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.plots.look import COLOURS, as_text, styled
from aeviz.store.cards import Card, find_model, read_card

Trained = Autoencoder | Card | str  # a model, its card, or its name or folder
REPORTED = ("mig", "factors_moved", "negative_elbo", "kl", "mse")
PANELS_ACROSS = 4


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


def rate_distortion(cards: Mapping[str, Card], marked: str | None = None) -> Figure:
    """Each VAE's KL against its distortion. They compare only if the data and the likelihood are the same."""
    points = {name: card for name, card in cards.items() if {"kl", "distortion"} <= set(card.measures)}
    dots = Scatter(
        x=[card.measures["kl"].value for card in points.values()],
        y=[card.measures["distortion"].value for card in points.values()],
        text=list(map(as_text, points)),
        hovertext=[as_text(f"{name}: {card.recipe.label}") for name, card in points.items()],
        hoverinfo="text+x+y",
        mode="markers+text",
        textposition="top right",
        cliponaxis=False,
        marker={
            "color": [COLOURS[1] if name == marked else COLOURS[0] for name in points],
            "size": [16 if name == marked else 10 for name in points],
        },
    )
    unit = next((card.measures["distortion"].unit for card in points.values()), "")
    return styled(Figure(dots), xaxis_title="rate: KL, nats per image", yaxis_title=f"distortion: {unit.split(',')[0]}")


def sweep_report(cards: Mapping[str, Card], fields: Sequence[str]) -> Figure:
    """A column for each varied field and a row for each main figure, with a dot for every run."""
    keys = [key for key in REPORTED if any(key in card.measures for card in cards.values())]
    figure = make_subplots(len(keys), len(fields), shared_yaxes=True)
    for row, key in enumerate(keys, 1):
        runs = {name: card for name, card in cards.items() if key in card.measures}
        for column, field in enumerate(fields, 1):
            dots = Scatter(
                x=[as_text(getattr(card.recipe, field)).removesuffix(".0") for card in runs.values()],
                y=[card.measures[key].value for card in runs.values()],
                hovertext=list(map(as_text, runs)),
                name=key,
                mode="markers",
                marker={"color": COLOURS[0], "size": 10, "opacity": 0.7},
            )
            figure.add_trace(dots, row, column).update_xaxes(title=field, type="category", row=row, col=column)
        figure.update_yaxes(title=key, row=row, col=1)
    return styled(figure, title=f"{len(cards)} runs", showlegend=False, height=100 + 260 * len(keys))
