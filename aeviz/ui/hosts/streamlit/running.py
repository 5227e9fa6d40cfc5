"""The app that Streamlit is serving. A process has one Streamlit runtime, and its scripts take no arguments."""

import gc
import threading
from urllib.parse import urlencode

import streamlit as st
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Match
from starlette.types import Receive, Scope, Send

from aeviz.ui.server.addresses import EVERY_NETWORK, is_loopback
from aeviz.ui.server.app import App, create_app
from aeviz.ui.server.settings import BASE_PATH, Settings
from aeviz.ui.server.visit import SERVER, Visit

_running: list[App] = []
_starting = threading.Lock()


def streamlit_settings() -> Settings:
    """For `streamlit run`, from the environment and from Streamlit's options, which are known only once it serves."""
    listening_on = st.get_option("server.address") or "0.0.0.0"
    return Settings.from_environment(listening_on=listening_on, in_room=not is_loopback(listening_on))


def url_on(address: str) -> str:
    """The app's URL on a machine, with no slash at its end."""
    if "://" in address:
        return address.rstrip("/")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    machine = f"[{address}]" if ":" in address else address
    prefix = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{machine}:{st.get_option('server.port')}/{prefix}".rstrip("/")


def host_link(app: App, page: str = "") -> str:
    """It is never on `localhost`, for which Windows tries IPv6 first."""
    address = app.settings.listening_on
    if "://" in (app.settings.address or ""):
        address = str(app.settings.address)
    elif address in (*EVERY_NETWORK, "localhost"):
        address = "127.0.0.1"
    query = {"secret": app.host_key.secret} | ({"page": page} if page else {})
    return f"{url_on(address)}{BASE_PATH}/host?{urlencode(query)}"


def set_running(app: App | None) -> None:
    _running[:] = [app] if app else []


def running_app() -> App:
    """In a user's own script, where `app.py` has started none, it is made now and added to Streamlit's routes."""
    with _starting:
        if not _running:
            set_running(create_app(streamlit_settings()))
            for each in gc.get_referrers(Starlette):  # Streamlit gives a plain script no handle on its server
                if type(each) is Starlette:
                    each.router.routes.insert(0, UnderBasePath(AppRoute()))
            print(f"To open your own models there, first follow {host_link(_running[0])}", flush=True)
        return _running[0]


def current_visit() -> Visit:
    """The request with which this script's visitor opened the page."""
    headers = [(name.lower().encode(), value.encode()) for name, value in st.context.headers.items()]
    return Visit({"type": "http", "path": "/", "headers": headers, SERVER: running_app()})


class AppRoute(BaseRoute):
    """Hands everything under `BASE_PATH` to the running app."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_ours = scope["type"] == "http" and scope["path"].startswith(f"{scope['root_path']}{BASE_PATH}/")
        return (Match.FULL, {"root_path": scope["root_path"]}) if is_ours else (Match.NONE, {})

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await running_app()(scope, receive, send)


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
