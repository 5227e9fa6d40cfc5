"""The Streamlit component that shows a slide. Dragging stays in the browser; only a change of page comes back."""

import json

import streamlit as st

from aeviz.ui.server.routes import BASE
from aeviz.ui.slides import LECTURE, Slide, page_data, script_of, slide_of

LOADER = f"""
export default function (component) {{
  import(location.origin + "{BASE}/widgets/shell/streamlit.js").then((module) => module.mount(component));
}}
"""


def streamlit_page(name: str) -> st.Page:
    """A page of the lecture, for `st.navigation`."""
    return st.Page(script_of(name), title=slide_of(name).menu, url_path=name, default=name == LECTURE[0])


def present(slide: Slide) -> None:
    """Show a slide, and follow its links."""
    component = st.components.v2.component("aeviz_slide", js=LOADER)  # registering needs a running app
    data = json.dumps(page_data(slide)).encode()  # for a dict, Streamlit would first import pandas
    result = component(key=f"slide-{slide.page}", data=data, on_go_change=lambda: None)
    if result.get("go") in LECTURE:
        st.switch_page(streamlit_page(result["go"]))
