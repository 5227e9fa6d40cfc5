"""Plotly figures of a model's codes."""

from plotly.graph_objects import Figure, Heatmap, Scattergl

from aeviz.analysis import disentanglement, projection
from aeviz.constants import SCORED_POINTS
from aeviz.datasets import Data
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.plots.style import COLOURS, as_text, styled
from aeviz.store.checkpoints import held_out

MAX_NAMED_CLASSES = 30


def latent_map(model: Autoencoder, data: Data | None = None, latents: tuple[int, int] | None = None) -> Figure:
    """The codes of up to 10,000 images, by default the test images, coloured by class.

    `latents` are two columns of `model.encode`. Without them, a code longer than 2 is seen along its principal axes.
    """
    images = held_out(model, data)
    images = images[spread_rows(len(images), SCORED_POINTS)]
    codes = model.encode(images.values).flatten(1)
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
            figure.add_trace(Scattergl(x=x[rows], y=y[rows], name=as_text(name), **dots))
    title = as_text(f"Codes of {model.recipe.name}")
    return styled(figure, title=title, xaxis_title=across, yaxis={"title": up, "scaleanchor": "x"})


def factor_heat_map(model: Autoencoder, data: Data | None = None) -> Figure:
    """I(zⱼ; vₖ) / H(vₖ): the mutual information of each latent and each true factor, over the factor's entropy."""
    images = held_out(model, data)
    images = images[spread_rows(len(images), SCORED_POINTS)]
    if images.factors is None:
        raise AevizError(f"{images.name} has no true factors. cats, threes and sprites have them.")
    information = disentanglement.information(model.encode(images.values).flatten(1), images.factors)
    cells = Heatmap(
        z=information.numpy(),
        x=[f"z{latent + 1}" for latent in range(model.latents)],
        y=[as_text(name) for name in images.factor_names] or None,
        zmin=0,
        zmax=1,
        colorscale=["#ffffff", COLOURS[0]],
        texttemplate="%{z:.2f}",
    )
    title = as_text(f"What each latent of {model.recipe.name} tells of each factor")
    return styled(Figure(cells), title=title, yaxis_autorange="reversed")
