"""Plotly figures for notebooks, pages and reports. `aeviz.plots.paper` has Matplotlib, for print.

aeviz.plots.latent_map(aeviz.load("vae-2")).show()
"""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

from plotly.graph_objects import Figure, Heatmap, Scatter, Scattergl
from plotly.subplots import make_subplots

from aeviz.analysis import disentanglement, projection
from aeviz.constants import SCORED_POINTS
from aeviz.datasets import Data
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.store.cards import Card, find_model, read_card
from aeviz.store.checkpoints import held_out

__all__ = ["factor_heat_map", "latent_map", "learning_curves", "rate_distortion", "sweep_report"]

COLOURS = ("#4a42d8", "#bf4a0a", "#0b7a6b", "#d22d3c", "#8146c8", "#8c564b", "#cf3f9f", "#5a6072", "#8a8a00", "#0096a8")
MAX_NAMED_CLASSES = 30
REPORTED = ("mig", "factors_moved", "negative_elbo", "kl", "mse")
PANELS_ACROSS = 4

Trained = Autoencoder | Card | str  # a model, its card, or its name or folder


def _as_text(words: object) -> str:
    """A user's words for Plotly, which would otherwise read tags in them, and LaTeX between dollar signs."""
    return html.escape(str(words), quote=False).replace("$", "&#36;")


def _styled(figure: Figure, **layout: Any) -> Figure:
    """The figure with aeviz's colours and narrow margins."""
    return figure.update_layout({"colorway": COLOURS, "margin": {"l": 60, "r": 20, "t": 50, "b": 50}}, **layout)


def latent_map(model: Autoencoder, data: Data | None = None, latents: tuple[int, int] | None = None) -> Figure:
    """The codes of up to 10,000 images, by default the test images, coloured by class.

    `latents` are two columns of `model.encode`. Without them, a code longer than 2 is seen along its principal axes.
    """
    images = held_out(model, data)
    images = images[spread_rows(len(images), SCORED_POINTS)]
    codes = model.encode(images.pixels)
    latents = latents or ((0, 1) if model.latents == 2 else None)
    if latents and (len(latents) != 2 or not all(0 <= latent < model.latents for latent in latents)):
        raise AevizError(f"Choose two latents from 0 to {model.latents - 1}, not {latents}.")
    x, y = (codes[:, list(latents)] if latents else projection.pca(codes)).T.numpy()
    across, up = [f"z{latent + 1}" for latent in latents] if latents else ["PC 1", "PC 2"]
    figure, dots = Figure(), {"mode": "markers", "marker": {"size": 4, "opacity": 0.7}}
    if images.labels is None or len(images.labels.unique()) > MAX_NAMED_CLASSES:
        figure.add_trace(Scattergl(x=x, y=y, name="codes", **dots))
    else:
        for label in images.labels.unique().tolist():
            name, rows = images.label_names[label] if images.label_names else label, (images.labels == label).numpy()
            name = "unlabelled" if label < 0 else name
            figure.add_trace(Scattergl(x=x[rows], y=y[rows], name=_as_text(name), **dots))
    title = _as_text(f"Codes of {model.recipe.name}")
    return _styled(figure, title=title, xaxis_title=across, yaxis={"title": up, "scaleanchor": "x"})


def factor_heat_map(model: Autoencoder, data: Data | None = None) -> Figure:
    """I(zⱼ; vₖ) / H(vₖ): the mutual information of each latent and each true factor, over the factor's entropy."""
    images = held_out(model, data)
    images = images[spread_rows(len(images), SCORED_POINTS)]
    if images.factors is None:
        raise AevizError(f"{images.name} has no true factors. cats, threes and sprites have them.")
    information = disentanglement.information(model.encode(images.pixels), images.factors)
    cells = Heatmap(
        z=information.numpy(),
        x=[f"z{latent + 1}" for latent in range(model.latents)],
        y=[_as_text(name) for name in images.factor_names] or None,
        zmin=0,
        zmax=1,
        colorscale=["#ffffff", COLOURS[0]],
        texttemplate="%{z:.2f}",
    )
    title = _as_text(f"What each latent of {model.recipe.name} tells of each factor")
    return _styled(Figure(cells), title=title, yaxis_autorange="reversed")


def learning_curves(*models: Trained | list[Trained]) -> Figure:
    """A panel for each term of the loss, against the step, with a line for each model."""
    flat = [each for given in models for each in (given if isinstance(given, list) else [given])]
    runs = [each if isinstance(each, Autoencoder | Card) else read_card(find_model(each)) for each in flat]
    names = dict.fromkeys(name for run in runs for row in run.history for name in row)
    terms = [name for name in names if name not in ("step", "seconds")]
    if not terms:
        raise AevizError("There is no history to draw: aeviz did not train this.")
    across = min(len(terms), PANELS_ACROSS)
    figure = make_subplots(math.ceil(len(terms) / across), across, subplot_titles=list(map(_as_text, terms)))
    for i, term in enumerate(terms):
        for n, run in enumerate(runs):
            rows = [row for row in run.history if term in row]
            line = Scatter(x=[row["step"] for row in rows], y=[row[term] for row in rows], mode="lines")
            line.update(name=_as_text(run.recipe.name), line_color=COLOURS[n % len(COLOURS)], legendgroup=n)
            figure.add_trace(line.update(showlegend=i == 0 and len(runs) > 1), i // across + 1, i % across + 1)
    return _styled(figure.update_xaxes(title="step"), height=60 + 260 * math.ceil(len(terms) / across))


def rate_distortion(cards: Mapping[str, Card], marked: str | None = None) -> Figure:
    """Each VAE's KL against its distortion. They compare only if the data and the likelihood are the same."""
    points = {name: card for name, card in cards.items() if {"kl", "distortion"} <= set(card.measures)}
    dots = Scatter(
        x=[card.measures["kl"].value for card in points.values()],
        y=[card.measures["distortion"].value for card in points.values()],
        text=list(map(_as_text, points)),
        hovertext=[_as_text(f"{name}: {card.recipe.label}") for name, card in points.items()],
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
    return _styled(
        Figure(dots), xaxis_title="rate: KL, nats per image", yaxis_title=f"distortion: {unit.split(',')[0]}"
    )


def sweep_report(cards: Mapping[str, Card], fields: Sequence[str]) -> Figure:
    """A column for each varied field and a row for each main figure, with a dot for every run."""
    keys = [key for key in REPORTED if any(key in card.measures for card in cards.values())]
    figure = make_subplots(len(keys), len(fields), shared_yaxes=True)
    for row, key in enumerate(keys, 1):
        runs = {name: card for name, card in cards.items() if key in card.measures}
        for column, field in enumerate(fields, 1):
            dots = Scatter(
                x=[_as_text(getattr(card.recipe, field)).removesuffix(".0") for card in runs.values()],
                y=[card.measures[key].value for card in runs.values()],
                hovertext=list(map(_as_text, runs)),
                name=key,
                mode="markers",
                marker={"color": COLOURS[0], "size": 10, "opacity": 0.7},
            )
            figure.add_trace(dots, row, column).update_xaxes(title=field, type="category", row=row, col=column)
        figure.update_yaxes(title=key, row=row, col=1)
    return _styled(figure, title=f"{len(cards)} runs", showlegend=False, height=100 + 260 * len(keys))
