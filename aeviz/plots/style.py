"""The colours of all figures, and the style of Plotly's."""

import html
from typing import Any

from plotly.graph_objects import Figure

COLOURS = ("#4a42d8", "#bf4a0a", "#0b7a6b", "#d22d3c", "#8146c8", "#8c564b", "#cf3f9f", "#5a6072", "#8a8a00", "#0096a8")


def as_text(words: object) -> str:
    """A user's words for Plotly, which would otherwise read tags in them, and LaTeX between dollar signs."""
    return html.escape(str(words), quote=False).replace("$", "&#36;")


def styled(figure: Figure, **layout: Any) -> Figure:
    """The figure with aeviz's colours and narrow margins."""
    return figure.update_layout({"colorway": COLOURS, "margin": {"l": 60, "r": 20, "t": 50, "b": 50}}, **layout)
