"""A server on loopback, in a thread. Each view has a folder on it, whose name nobody can guess."""

import asyncio
import logging
import os
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from unittest import mock

import plotly.io
import uvicorn
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz.errors import AevizError
from aeviz.ui.server.catalog import Item

CLOSED = "This view is closed. Run its cell again."
SECONDS_TO_STOP = 1
THREAD = "aeviz views"

_servers: dict[int | None, "Server"] = {}  # by the port that was asked for
_measuring = ThreadPoolExecutor(1)

for _log in ("uvicorn.access", "uvicorn.error"):  # Streamlit turns them on, and they would print into any cell
    logging.getLogger(_log).addFilter(lambda record: record.threadName != THREAD or record.levelno >= logging.WARNING)


def _light_pages(items: list[Item]) -> ASGIApp:
    """Importing Streamlit sets Matplotlib's backend and Plotly's theme, which would spoil the notebook's own plots."""
    template = plotly.io.templates.default
    with mock.patch.dict(os.environ):
        from aeviz.ui.server.routes import standalone
    if plotly.io.templates.default != template:
        plotly.io.templates.default = template
    return standalone(items)


class _Folder:
    """A view's pages. Its models are measured when a page first needs them, so that `show` need not wait."""

    def __init__(self, measure: Callable[[], list[Item]]) -> None:
        self._items: list[Item] = []
        self._measure, self._app = measure, _light_pages(self._items)
        self._job: Future[None] | None = None

    async def app_for(self, path: str) -> ASGIApp:
        if path == "alive":
            return Response(status_code=204, headers={"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"})
        self._job = self._job or _measuring.submit(lambda: self._items.extend(self._measure()))
        if not (path.endswith(".html") or path.startswith("widgets")):
            try:
                await asyncio.shield(asyncio.wrap_future(self._job))
            except Exception as error:  # the user's own code may raise anything
                return JSONResponse({"error": f"The model cannot be measured. {error}"}, 500)
        return self._app


class Server:
    """It runs for as long as it has a folder."""

    def __init__(self, wanted: int | None) -> None:
        try:
            listening = socket.create_server(("127.0.0.1", wanted or 0))
        except (OSError, OverflowError) as error:
            raise AevizError(f"Port {wanted} is taken or not allowed. Choose another, or leave port= out.") from error
        self.port: int = listening.getsockname()[1]
        self._wanted, self._folders = wanted, dict[str, _Folder]()
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            timeout_graceful_shutdown=SECONDS_TO_STOP,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._run, args=[listening], name=THREAD, daemon=True)
        self._thread.start()

    def _run(self, listening: socket.socket) -> None:
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:  # notebooks often patch `asyncio.run`
            runner.run(self._uvicorn.serve([listening]))

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        name, _, path = scope["path"][1:].partition("/")
        app = await folder.app_for(path) if (folder := self._folders.get(name)) else PlainTextResponse(CLOSED, 404)
        await app({**scope, "root_path": f"/{name}"}, receive, send)

    def remove(self, name: str) -> None:
        """Forget a folder and its models."""
        if self._folders.pop(name, None) and not self._folders:
            del _servers[self._wanted]
            self._uvicorn.should_exit = True
            self._thread.join(3 * SECONDS_TO_STOP)


def serve(measure: Callable[[], list[Item]], port: int | None) -> tuple[Server, str]:
    """The server of a new folder, and the folder's name."""
    name, folder = secrets.token_hex(16), _Folder(measure)
    server = next((each for wanted, each in _servers.items() if port in (wanted, each.port)), None)
    if server is None:
        server = _servers[port] = Server(port)
    server._folders[name] = folder
    return server, name
