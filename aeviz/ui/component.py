"""The Streamlit component that shows a slide. Dragging stays in the browser; only a change of page comes back."""

import json
import re
from typing import Any

import streamlit as st

from aeviz.ui.server.routes import BASE
from aeviz.ui.slides import LECTURE, Slide, all_pages, page_data, script_of, slide_of

LOADER = """
export default function (component) {{
  import(location.origin + "{address}").then((module) => module.mount(component));
}}
"""


def mount(module: str, key: str, data: object, *values: str) -> Any:
    """Show the widget in `widgets/shell/MODULE.js`. The result holds the named values that it sends back."""
    loader = LOADER.format(address=f"{BASE}/widgets/shell/{module}.js")
    component = st.components.v2.component(f"aeviz_{module}", js=loader)  # registering needs a running app
    callbacks: dict[str, Any] = {f"on_{name}_change": lambda: None for name in values}
    return component(key=key, data=json.dumps(data).encode(), **callbacks)  # for a dict, Streamlit would import pandas


def streamlit_page(name: str) -> st.Page:
    """A page of the lecture, for `st.navigation`."""
    return st.Page(script_of(name), title=slide_of(name).menu, url_path=name, default=name == LECTURE[0])


def present(slide: Slide) -> None:
    """Show a slide, and follow its links. One with no scenes is only the frame around a Streamlit script."""
    result = mount("streamlit", f"slide-{re.sub('_+', '-', slide.page)}", page_data(slide), "go")
    if result.get("go") in all_pages():
        st.switch_page(streamlit_page(result["go"]))
