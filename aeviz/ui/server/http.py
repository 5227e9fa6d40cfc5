"""What all routes share: capped bodies, plain errors, and finding the model that a request names."""

import contextlib
import functools
from collections.abc import AsyncIterator, Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.ui.server import catalog
from aeviz.ui.server.access import Refused, require_same_site
from aeviz.ui.server.access import visible as visible

Handler = Callable[[Request], Awaitable[Response]]

MAX_UPLOAD_BYTES = 512 * 2**20


def checked(handler: Handler) -> Handler:
    """Answer a user's mistake with `{"error": one line}` and a 4xx status, and a full queue with 503."""

    @functools.wraps(handler)
    async def respond(request: Request) -> Response:
        try:
            if request.method != "GET":
                require_same_site(request)
            return await handler(request)
        except AevizError as error:
            status = error.status if isinstance(error, Refused) else 400
            if status != 413:
                await _drain(request)
            return JSONResponse({"error": str(error)}, status, {"Retry-After": "2"} if status == 503 else None)
        except ClientDisconnect:
            return Response(status_code=400)

    return respond


async def _drain(request: Request) -> None:
    """A client that is still sending would see a reset connection, and not the message."""
    with contextlib.suppress(RuntimeError, Refused, ClientDisconnect):  # the first: it has all been read
        async for _ in chunks(request, MAX_UPLOAD_BYTES):
            pass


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


def named_item(request: Request, name: str | None = None) -> catalog.Item:
    """The model in the route. Only a name on this visitor's list finds one; a path never does."""
    item = visible(request).get(request.path_params["model"] if name is None else name)
    if item is None:
        raise Refused(404, "There is no such model.")
    return item


def binary(content: bytes, cache: str = "no-store") -> Response:
    """Bytes that gzip would only slow down; naming an encoding makes the middleware pass them by."""
    headers = {"Cache-Control": cache, "Content-Encoding": "identity"}
    return Response(content, media_type="application/octet-stream", headers=headers)
