"""What every request under /aeviz passes first."""

import asyncio
import contextlib
import socket
import weakref

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz.ui.server.access import is_host

AT_A_TIME = 2  # visitors' requests that start in one turn of the event loop


def _send_at_once(receive: Receive) -> None:
    """Streamlit's socket leaves Nagle's algorithm on, so on a kept connection every small answer would wait 40 ms.

    ASGI has no word for the socket. Under uvicorn, `receive` is a method of an object that holds the transport.
    """
    with contextlib.suppress(AttributeError, OSError):
        connection = receive.__self__.transport.get_extra_info("socket")  # type: ignore[attr-defined]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def doorway(app: ASGIApp) -> ASGIApp:
    """Let visitors in a few at a time. The turns of the loop then stay short, and the host is served in the next."""
    doors: weakref.WeakKeyDictionary[object, asyncio.Semaphore] = weakref.WeakKeyDictionary()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        _send_at_once(receive)
        if scope["type"] == "http" and not is_host(Request(scope)):
            async with doors.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(AT_A_TIME)):
                await asyncio.sleep(0)
        await app(scope, receive, send)

    return serve
