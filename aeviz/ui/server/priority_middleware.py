"""Middleware that starts the host's requests before those of a crowd."""

import asyncio
import contextlib
import socket
import time

from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz.ui.server.visit import Visit

HEAD_START = 0.01  # seconds after a request of the host's in which no other starts, since her task needs the GIL


def _disable_nagle(receive: Receive) -> None:
    """Without uvloop, as on Windows, Nagle's algorithm stays on, and small answers on a kept connection wait 40 ms.

    ASGI gives no access to the socket. Under uvicorn, `receive` is a method of an object that holds the transport.
    """
    if not isinstance(asyncio.get_running_loop(), asyncio.BaseEventLoop):  # uvloop's is none
        return
    with contextlib.suppress(AttributeError, OSError):
        connection = receive.__self__.transport.get_extra_info("socket")  # type: ignore[attr-defined]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class PriorityMiddleware:
    """One visitor's request starts in each turn of the event loop. Turns stay short, and the host gets the next."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turn, self._visitors_wait_until = app, asyncio.Lock(), 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _disable_nagle(receive)
        if scope["type"] == "http" and not Visit(scope).is_host:
            async with self._turn:
                await asyncio.sleep(max(0, self._visitors_wait_until - time.monotonic()))
        else:
            self._visitors_wait_until = time.monotonic() + HEAD_START
        await self._app(scope, receive, send)
