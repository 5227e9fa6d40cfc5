"""A server on loopback, in a thread. Each view is an app on it, in a folder whose name nobody can guess."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable
from typing import ClassVar

import uvicorn
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz.errors import AevizError
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.features.models.entry import LiveModel
from aeviz.ui.server.addresses import is_port_free
from aeviz.ui.server.app import App
from aeviz.ui.server.tasks import Priority, Task, Where

CLOSED = "This view is closed. Run its cell again."
SECONDS_TO_STOP = 1
THREAD = "aeviz views"

for _log in ("uvicorn.access", "uvicorn.error"):  # if Streamlit has turned them on, they would print into any cell
    logging.getLogger(_log).addFilter(lambda record: record.threadName != THREAD or record.levelno >= logging.WARNING)


class _Folder:
    """A view's app. Its models are measured when a page first needs them, so that `show` need not wait."""

    def __init__(self, app: App, measure: Callable[[], list[LiveModel]]) -> None:
        self.app, self._measure = app, measure
        self._measuring: Task[None] | None = None

    async def answerer(self, path: str) -> ASGIApp:
        if path == "alive":
            return Response(status_code=204, headers={"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"})
        self._measuring = self._measuring or self.app.tasks.submit(None, self._show, Where.LONG_THREAD, Priority.HOST)
        if not (path.endswith(".html") or path.startswith("widgets")):
            try:
                await asyncio.wrap_future(self._measuring.future)
            except Exception as error:  # the user's own code may raise anything
                return JSONResponse({"error": f"The model cannot be measured. {error}"}, 500)
        return self.app

    def _show(self) -> None:
        self.app.state(Catalog).show(self._measure())


class ViewServer:
    """It runs for as long as it has a view. The views of a kernel share one, so that a tunnel needs one port."""

    _by_wanted_port: ClassVar[dict[int | None, "ViewServer"]] = {}

    @classmethod
    def on(cls, port: int | None) -> "ViewServer":
        """The one on this port, started if need be. None means any port."""
        for wanted, server in cls._by_wanted_port.items():
            if port in (wanted, server.port):
                return server
        return cls._by_wanted_port.setdefault(port, cls(port))

    def __init__(self, wanted: int | None) -> None:
        if wanted and not is_port_free(wanted):
            raise AevizError(f"Port {wanted} is taken or not allowed. Choose another, or leave port= out.")
        listening = socket.create_server(("127.0.0.1", wanted or 0))
        self.port: int = listening.getsockname()[1]
        self._wanted = wanted
        self._folders: dict[str, _Folder] = {}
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

    def add(self, app: App, measure: Callable[[], list[LiveModel]]) -> None:
        """Serve an app under its base path, on the models that `measure` gives."""
        self._folders[app.settings.base_path] = _Folder(app, measure)

    def remove(self, base_path: str) -> None:
        """Close an app, and let go of its models."""
        if folder := self._folders.pop(base_path, None):
            folder.app.close()
        if folder and not self._folders:
            del self._by_wanted_port[self._wanted]
            self._uvicorn.should_exit = True
            self._thread.join(3 * SECONDS_TO_STOP)

    def _run(self, listening: socket.socket) -> None:
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:  # notebooks often patch `asyncio.run`
            runner.run(self._uvicorn.serve([listening]))

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        name, _, path = scope["path"][1:].partition("/")
        answerer: ASGIApp
        if folder := self._folders.get(f"/{name}"):
            answerer = await folder.answerer(path)
        else:
            answerer = (
                PlainTextResponse(CLOSED, 404) if path.endswith(".html") else JSONResponse({"error": CLOSED}, 404)
            )
        await answerer(scope, receive, send)
