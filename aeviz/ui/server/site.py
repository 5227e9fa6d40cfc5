"""The app as Streamlit serves it: `st.App(SHELL, **PARTS)`, which `streamlit run` must find spelt out in app.py."""

from typing import Any

import streamlit as st
from starlette.routing import BaseRoute, Match
from starlette.types import Receive, Scope, Send

from aeviz.ui.server import front_page
from aeviz.ui.server.routes import ROUTES
from aeviz.ui.server.routes import SHELL as SHELL
from aeviz.ui.server.welcome import welcome


class UnderBasePath(BaseRoute):
    """A route under `server.baseUrlPath`. Streamlit moves only its own there, and the option is set after import."""

    def __init__(self, route: BaseRoute) -> None:
        self.route = route

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        root = scope.get("root_path", "") + f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        if not scope["path"].startswith(f"{root}/"):
            return Match.NONE, {}
        return self.route.matches({**scope, "root_path": root})

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.route.handle(scope, receive, send)


PARTS: dict[str, Any] = {"routes": [*map(UnderBasePath, [*ROUTES, *front_page.ROUTES])], "lifespan": welcome}
