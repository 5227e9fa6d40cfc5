"""What every request under /aeviz passes first."""

import asyncio
import contextlib
import socket
import time
import weakref

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz.ui.server.access import is_host

HEAD_START = 0.01  # seconds after a request of the host's in which no other starts: her thread needs Python's lock


def _send_at_once(receive: Receive) -> None:
    """Without uvloop, as on Windows, Nagle's algorithm stays on, and small answers on a kept connection wait 40 ms.

    ASGI has no word for the socket. Under uvicorn, `receive` is a method of an object that holds the transport.
    """
    with contextlib.suppress(AttributeError, OSError):
        connection = receive.__self__.transport.get_extra_info("socket")  # type: ignore[attr-defined]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def doorway(app: ASGIApp) -> ASGIApp:
    """Let visitors in one at a time. The turns of the loop then stay short, and the host is served in the next."""
    doors: weakref.WeakKeyDictionary[object, asyncio.Lock] = weakref.WeakKeyDictionary()
    opens = 0.0

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal opens
        _send_at_once(receive)
        if scope["type"] == "http" and not is_host(Request(scope)):
            async with doors.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
                await asyncio.sleep(max(0, opens - time.monotonic()))
        else:
            opens = time.monotonic() + HEAD_START
        await app(scope, receive, send)

    return serve
