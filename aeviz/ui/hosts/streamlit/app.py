"""The app as Streamlit serves it: `st.App(SHELL, **app_parts())`, which `streamlit run` must find in app.py."""

import functools
from pathlib import Path
from typing import Any

from aeviz.ui.hosts.streamlit import front_page
from aeviz.ui.hosts.streamlit.lifespan import lifespan
from aeviz.ui.hosts.streamlit.running import AppRoute, UnderBasePath
from aeviz.ui.server.app import App

SHELL = Path(__file__).with_name("shell.py")


def app_parts(app: App | None = None, first_page: str = "") -> dict[str, Any]:
    """The routes and the lifespan. Without `app`, one is made from the environment when the server starts."""
    return {
        "routes": [UnderBasePath(route) for route in (AppRoute(), *front_page.ROUTES)],
        "lifespan": functools.partial(lifespan, app=app, first_page=first_page),
    }
