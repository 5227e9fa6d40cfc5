"""The app as Streamlit serves it: `st.App(SHELL, **PARTS)`, which `streamlit run` must find spelt out in app.py."""

from typing import Any

from aeviz.ui.server.routes import ROUTES
from aeviz.ui.server.routes import SHELL as SHELL
from aeviz.ui.server.welcome import welcome

PARTS: dict[str, Any] = {"routes": ROUTES, "lifespan": welcome}
