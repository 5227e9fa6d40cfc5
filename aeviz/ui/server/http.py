"""Routes: a handler takes a `Visit`, and a mistake that it raises is answered with `{"error": one line}`."""

import contextlib
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from aeviz.errors import AevizError
from aeviz.ui.server.responses import json_response
from aeviz.ui.server.tasks import Busy
from aeviz.ui.server.visit import Pending, Refused, Visit

Handler = Callable[[Visit], Awaitable[Response]]

MAX_UPLOAD_BYTES = 512 * 2**20


def get(path: str, handler: Handler) -> Route:
    return _route("GET", path, handler)


def post(path: str, handler: Handler) -> Route:
    return _route("POST", path, handler)


def _route(method: str, path: str, handler: Handler) -> Route:
    async def respond(request: Request) -> Response:
        visit = Visit(request.scope, request.receive)
        try:
            if method != "GET":
                _require_same_site(visit)
            return await handler(visit)
        except Pending as pending:
            return json_response(pending.progress, 202)
        except AevizError as error:
            return await _error_response(visit, error)
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(path, respond, methods=[method])


async def _error_response(visit: Visit, error: AevizError) -> Response:
    response = json_response({"error": visit.without_paths(str(error))}, 400)
    if isinstance(error, Refused):
        response.status_code = error.status
    if isinstance(error, Busy):
        response.status_code, response.headers["Retry-After"] = 503, "2"
    if response.status_code != 413:
        # A client that is still sending would see a reset connection, and not the message.
        with contextlib.suppress(RuntimeError, Refused, ClientDisconnect):  # RuntimeError: it has all been read
            async for _ in visit.chunks(MAX_UPLOAD_BYTES):
                pass
    return response


def _require_same_site(request: Request) -> None:
    """Refuse a request that another web site made a browser send.

    Over plain HTTP a browser does not say so itself, and a proxy may have rewritten Host. But only a page of this site
    can add a header of its own, since no other is granted CORS.
    """
    headers = request.headers
    is_ours = headers.get("sec-fetch-site") == "same-origin" or "x-aeviz" in headers
    if "origin" in headers and not is_ours and headers["origin"].partition("://")[2] != headers.get("host"):
        raise Refused(403, "Requests from other sites are refused.")
