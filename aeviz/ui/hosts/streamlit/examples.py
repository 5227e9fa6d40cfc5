"""Examples of any kind of data on a Streamlit page."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st
from plotly.graph_objects import Figure, Heatmap, Scatter

from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import KindName
from aeviz.ui.hosts.streamlit import kit

if TYPE_CHECKING:
    from torch import Tensor

MAX_CURVES = 8
MARGINS = {"l": 50, "r": 10, "t": 10, "b": 40}


def _pictures(x: "Tensor", kind: Kind) -> None:
    st.image(kit.picture(x, across=8), width="stretch", alt=f"{len(x)} images that the model has drawn")


def _rows(x: "Tensor", kind: Kind) -> None:
    columns = dict(zip(kind.columns, x.T.tolist(), strict=True))
    named = {name: [names[int(number)] for number in columns[name]] for name, names in kind.categories.items()}
    st.dataframe(columns | named, hide_index=True)


def _curves(x: "Tensor", kind: Kind) -> None:
    curves = [Scatter(y=signal, mode="lines", showlegend=False) for signal in x[:MAX_CURVES].tolist()]
    st.plotly_chart(Figure(curves, {"xaxis_title": "sample", "margin": MARGINS}))


def _cells(x: "Tensor", kind: Kind) -> None:
    cells = Heatmap(z=x.tolist(), colorscale="RdBu_r", zmid=0)
    st.plotly_chart(Figure(cells, {"xaxis_title": "entry", "yaxis_title": "vector", "margin": MARGINS}))


DRAWN_AS: dict[KindName, Callable[["Tensor", Kind], None]] = {
    "image": _pictures,
    "table": _rows,
    "signal": _curves,
    "vector": _cells,
}


def show_examples(x: "Tensor", kind: Kind) -> None:
    """Decoded examples as their kind's users know them: pictures, a table, curves or a heat map."""
    DRAWN_AS[kind.name](x, kind)
