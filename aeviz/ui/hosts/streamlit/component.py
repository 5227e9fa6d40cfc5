"""The Streamlit component that shows a slide. Dragging stays in the browser; only a change of page comes back."""

import json
import re
from typing import Any

import streamlit as st

from aeviz.ui.hosts.streamlit.running import running_app
from aeviz.ui.lecture.course import Course
from aeviz.ui.lecture.scripts import script_of
from aeviz.ui.lecture.slides import Slide
from aeviz.ui.server.settings import BASE_PATH

# A page is directly under the app's address, whatever prefix that has.
LOADER = """
export default function (component) {{
  import(new URL(".{address}", location.href).href).then((module) => module.mount(component));
}}
"""


def mount(module: str, key: str, data: object, *values: str) -> Any:
    """Show the widget in `widgets/hosts/MODULE.js`. The result holds the named values that it sends back."""
    running_app()  # in a user's own script, this adds the routes that serve it
    loader = LOADER.format(address=f"{BASE_PATH}/widgets/hosts/{module}.js")
    component = st.components.v2.component(f"aeviz_{module}", js=loader)  # registering needs a running app
    callbacks: dict[str, Any] = {f"on_{name}_change": lambda: None for name in values}
    return component(key=key, data=json.dumps(data).encode(), **callbacks)  # for a dict, Streamlit would import pandas


def streamlit_page(course: Course, name: str) -> st.Page:
    """A page of a course, for `st.navigation`. One that has scenes is shown with no need to run its script again."""
    slide = course.slides[name]
    page = (lambda: present(slide)) if slide.scenes else script_of(slide.source)
    return st.Page(page, title=slide.menu, url_path=name, default=name == course.first)


def present(slide: Slide) -> None:
    """Show a page of the course, and follow its links. One with no scenes is only the frame around a script."""
    course = running_app().course(max_age=1)  # the shell has just looked at pages/
    result = mount("streamlit", f"slide-{re.sub('_+', '-', slide.page)}", course.page_data(slide.page), "go")
    if result.get("go") in course.slides:
        st.switch_page(streamlit_page(course, result["go"]))
