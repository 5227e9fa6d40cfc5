"""Plotly figures for notebooks and pages, and Matplotlib ones that are saved for print.

aeviz.plots.latent_map(aeviz.load("vae-2")).show()
"""

from aeviz.plots.codes import factor_heat_map, latent_map
from aeviz.plots.overview import save_map, save_traversals
from aeviz.plots.runs import learning_curves, rate_distortion, sweep_report

__all__ = [
    "factor_heat_map",
    "latent_map",
    "learning_curves",
    "rate_distortion",
    "save_map",
    "save_traversals",
    "sweep_report",
]
