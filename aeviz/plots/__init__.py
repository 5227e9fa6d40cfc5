"""Plotly figures for notebooks, pages and reports. `aeviz.plots.paper` has Matplotlib, for print.

aeviz.plots.latent_map(aeviz.load("vae-2")).show()
"""

from aeviz.plots.codes import factor_heat_map, latent_map
from aeviz.plots.runs import learning_curves, rate_distortion, sweep_report

__all__ = ["factor_heat_map", "latent_map", "learning_curves", "rate_distortion", "sweep_report"]
