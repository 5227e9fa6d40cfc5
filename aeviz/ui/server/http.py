"""What all routes share: capped bodies, plain errors, and finding the model that a request names."""

import functools
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import anyio
import anyio.to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.ui.server import catalog
from aeviz.ui.server.access import Refused, corner, require_same_site

Handler = Callable[[Request], Awaitable[Response]]

SMALL_BODY = 2**16

_heavy = anyio.CapacityLimiter(2)  # a room full of uploads must not take every core, or all the memory


def checked(handler: Handler) -> Handler:
    """Answer a user's mistake with `{"error": one line}` and a 4xx status."""

    @functools.wraps(handler)
    async def respond(request: Request) -> Response:
        try:
            if request.method != "GET":
                require_same_site(request)
            return await handler(request)
        except AevizError as error:
            return JSONResponse({"error": str(error)}, error.status if isinstance(error, Refused) else 400)
        except ClientDisconnect:
            return Response(status_code=400)

    return respond


def closing(app: ASGIApp) -> ASGIApp:
    """Close the connection after each answer.

    Streamlit's socket leaves Nagle's algorithm on, so on a kept connection every small answer would wait 40 ms.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            await send(message)

        # An upload is spared: closing on a body that was refused unread would lose the message that says why.
        is_small = int(Headers(scope=scope).get("content-length", 0)) <= SMALL_BODY
        await app(scope, receive, marked if is_small else send)

    return serve


async def chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body, piece by piece. It is refused from its declared length, or as soon as it passes `limit` bytes."""
    too_large = Refused(413, f"That is too large: the limit is {readable(limit)}.")
    declared, seen = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    async for chunk in request.stream():
        seen += len(chunk)
        if seen > limit:
            raise too_large
        yield chunk


async def body(request: Request, limit: int) -> bytes:
    """The whole body, of at most `limit` bytes."""
    return b"".join([chunk async for chunk in chunks(request, limit)])


async def off_loop(work: Callable[[], Any]) -> Any:
    """Run slow work on a thread, so that other visitors are answered meanwhile."""
    return await anyio.to_thread.run_sync(work, limiter=_heavy)


def named_item(request: Request, name: str | None = None) -> catalog.Item:
    """The model in the route. Only a name on this visitor's shelf finds one; a path never does."""
    item = catalog.items(corner(request)).get(request.path_params["model"] if name is None else name)
    if item is None:
        raise Refused(404, "There is no such model.")
    return item


def binary(content: bytes, cache: str = "no-store") -> Response:
    """Bytes that gzip would only slow down; naming an encoding makes the middleware pass them by."""
    headers = {"Cache-Control": cache, "Content-Encoding": "identity"}
    return Response(content, media_type="application/octet-stream", headers=headers)
