"""The lecture's figures, drawn from the shipped models and studies."""

import functools
import json
from collections.abc import Callable
from typing import Any

import torch
from matplotlib.figure import Figure

from aeviz import paths
from aeviz.analysis.manifold import manifold, prior_codes
from aeviz.analysis.traversal import traverse
from aeviz.datasets import STAGES
from aeviz.plots import paper
from aeviz.store.cards import find_model, read_card
from aeviz.store.checkpoints import load


def _study(name: str) -> Any:
    return json.loads((paths.STUDIES / f"{name}.json").read_bytes())


def threes() -> Figure:
    """One 3, moved and rotated, above its reconstructions from three latents."""
    stage, model = STAGES["threes-100"](), load("threes-100")
    x = stage.draw(stage.spread(torch.rand(8, 3, generator=torch.Generator().manual_seed(3))))
    figure, (axes,) = paper.panels(1, 1, 10, 3)
    title = "10,000 pixels with 3 causes, and the same rebuilt from 3 latents"
    paper.show_tiles(axes, torch.stack([x, model.reconstruct(x)]), title)
    return figure


def ksparse_filters() -> Figure:
    """The first filters of each k-sparse autoencoder, each scaled to its own largest weight."""
    figure, panels = paper.panels(4, 1, 10, 1.95)
    for axes, k in zip(panels, (70, 40, 25, 10), strict=True):
        model = load(f"ksparse-{k}", "cpu")
        with torch.no_grad():
            filters = model.decoder(torch.eye(model.latents)[:54]) - model.decoder(torch.zeros(1, model.latents))
        greys = 0.5 + 0.5 * filters / filters.abs().amax((1, 2, 3), keepdim=True)
        paper.show_tiles(axes, greys.unflatten(0, (3, 18)), f"k = {k}")
    return figure


def lower_bound() -> Figure:
    """AEVB against wake-sleep, for each number of latents."""
    figure, panels = paper.panels(2, 5, 2.5, 2.7)
    for row, (source, name) in enumerate([("mnist", "MNIST"), ("frey", "Frey faces")]):
        runs = _study(f"{source}-curves")["runs"]
        sizes = sorted({run["latents"] for run in runs})
        for run in runs:
            axes = panels[5 * row + sizes.index(run["latents"])]
            method, colour = ("AEVB", paper.FIRST) if run["method"] == "aevb" else ("Wake-sleep", paper.SECOND)
            seen = [moment["images_seen"] for moment in run["moments"]]
            for split, style in (("test", "-"), ("train", "--")):
                bound = [moment[split] for moment in run["moments"]]
                axes.semilogx(seen, bound, style, color=colour, label=f"{method}, {split}")
            axes.set(title=f"{name}, {run['latents']} latents", xlabel="training images seen")
            axes.sharey(panels[5 * row])
        panels[5 * row].set_ylabel("ELBO, nats per image")
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    return figure


def manifold_of(name: str, count: int) -> Figure:
    """Equal steps on the unit square, through the inverse Gaussian CDF, decoded."""
    model = load(name)
    figure, (axes,) = paper.panels(1, 1, 6 * model.shape[2] / model.shape[1], 6.3)
    paper.show_tiles(axes, manifold(model, count), f"The manifold of {name}")
    return figure


def samples() -> Figure:
    """Draws from the prior, decoded, for 2, 5, 10 and 20 latents."""
    figure, panels = paper.panels(1, 4, 3, 3.3)
    for axes, latents in zip(panels, (2, 5, 10, 20), strict=True):
        z = prior_codes(100, latents, torch.Generator().manual_seed(0))
        paper.show_tiles(axes, load(f"vae-{latents}").decode(z).unflatten(0, (10, 10)), f"{latents} latents")
    return figure


def face_traversals() -> Figure:
    """The latents of portraits-beta that have a reading, each from −2.5 to 2.5."""
    model = load("portraits-beta")
    readings = _study("readings")[read_card(find_model("portraits-beta")).weights_sha256]
    figure, (axes,) = paper.panels(1, 1, 8.5, 0.92 * len(readings) + 0.4)
    rows = traverse(model, torch.zeros(model.latents), [int(latent) for latent in readings])
    paper.show_tiles(axes, rows, "portraits-beta; the names are a reading of the pictures")
    axes.set_yticks([(i + 0.5) * (model.shape[1] + 1) for i in range(len(readings))], list(readings.values()))
    axes.tick_params(length=0)
    return figure


FIGURES: dict[str, Callable[[], Figure]] = {
    "threes": threes,
    "ksparse-filters": ksparse_filters,
    "lower-bound": lower_bound,
    "manifold-mnist": functools.partial(manifold_of, "vae-2", 20),
    "manifold-frey": functools.partial(manifold_of, "frey-2", 10),
    "samples": samples,
    "face-traversals": face_traversals,
}
