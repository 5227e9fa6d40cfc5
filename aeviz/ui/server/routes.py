"""The HTTP routes. Those outside `api/` are plain files in the static site; they need no torch, but for the stages."""

import collections
import functools
import io
import json
import secrets
import time
import weakref

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.features.classroom import routes as class_routes
from aeviz.ui.server import (
    access,
    addresses,
    assets,
    catalog,
    explore_routes,
    model_routes,
    page_routes,
    training_routes,
    upload_routes,
)
from aeviz.ui.server.caching import FOR_GOOD, Packed, packed_file
from aeviz.ui.server.doorway import doorway
from aeviz.ui.server.http import body, checked, named_item, visible
from aeviz.ui.server.lanes import QUICK
from aeviz.ui.server.shown_course import current

BASE = "/aeviz"
SHELL = paths.PACKAGE / "ui" / "hosts" / "streamlit" / "shell.py"
LONGEST_QR_LINK = 2900  # bytes; the largest QR code holds a little more
MAX_FILES_KEPT = 24

_files: collections.OrderedDict[str, Packed] = collections.OrderedDict()
_room_address = functools.lru_cache(maxsize=1)(lambda _when: addresses.room_address())


@functools.lru_cache(maxsize=16)
def _listing(models: "tuple[weakref.ref[catalog.Item], ...]", about: str) -> Packed:
    """A room's visitors all get the same one. It keeps no model alive."""
    content = catalog.described(filter(None, (model() for model in models)), current(), **json.loads(about))
    return Packed.of(json.dumps(content, separators=(",", ":")).encode(), "catalog.json")


async def listing(request: Request) -> Response:
    """The models this visitor can open, and what the visitor may do."""
    in_room, models = access.in_room() and access.SHOWN not in request.scope, visible(request).values()
    server = {
        "mayTrain": access.may_train(request),
        "isHost": access.is_host(request),
        "roomAddress": _room_address(time.monotonic() // 10) if in_room else None,
        "inRoom": in_room,
        "private": [item.name for item in models if item.is_hosts and not item.shared],
    }
    about = json.dumps({"server": server, "shown": [item.name for item in access.featured(request)]})
    response = _listing(tuple(map(weakref.ref, models)), about).response(request)
    if access.may_train(request) and access.corner(request) is None:
        response.set_cookie(access.COOKIE, secrets.token_hex(16), 30 * 86400, httponly=True, samesite="strict")
    return response


async def profiles(request: Request) -> Response:
    """A card's figures per latent or per noise level."""
    return JSONResponse(named_item(request).card.profiles, headers={"Cache-Control": "no-store"})


def _packed(sha256: str, holders: list[catalog.Item]) -> Packed:
    for item in holders:
        try:
            return Packed.of(item.file(sha256) or b"")
        except AevizError:  # another model may have a whole copy
            continue
    raise AevizError(f"A file of {holders[-1].name} is damaged or missing. Import or train the model again.")


async def file(request: Request) -> Response:
    """Weights or an atlas by content hash, which a browser may therefore keep for good."""
    sha256 = request.path_params["sha256"]
    holders = [item for item in visible(request).values() if sha256 in (item.summary["weights"], item.summary["atlas"])]
    if not holders:
        raise access.Refused(404, "There is no such file.")
    packed = _files.pop(sha256, None) or await QUICK.run(request, lambda: _packed(sha256, holders), sha256)
    _files[sha256] = packed
    if len(_files) > MAX_FILES_KEPT:
        _files.popitem(last=False)
    return packed.response(request, FOR_GOOD)


_digits = functools.cache(lambda: Packed.of(assets.digits_file(), "digits.bin"))
_stage = functools.cache(lambda name: Packed.of(assets.stage_file(name), "stage.json"))


async def digits(request: Request) -> Response:
    """Test digits for the digit input."""
    return _digits().response(request, "max-age=86400")


async def stage(request: Request) -> Response:
    """A generated data set's factors, and how it is drawn."""
    name = request.path_params["name"]
    try:
        return (await QUICK.run(request, lambda: _stage(name), ("stage", name))).response(request)
    except KeyError:
        raise access.Refused(404, "There is no such data set.") from None


async def study(request: Request) -> Response:
    """A shipped study."""
    for path in paths.STUDIES.glob("*"):
        if path.name == request.path_params["name"]:
            return packed_file(path, path.stat().st_mtime_ns).response(request)
    raise access.Refused(404, "There is no such study.")


async def qr(request: Request) -> Response:
    """The posted link as a QR code, in SVG."""
    import segno

    link = await body(request, 2**16)
    if not 0 < len(link) <= LONGEST_QR_LINK:
        raise AevizError("This link is too long for a QR code. Copy it, or share a simpler drawing.")
    drawn = io.BytesIO()
    await QUICK.run(request, lambda: segno.make_qr(link, error="l").save(drawn, "svg", light="white", omitsize=True))
    return Response(drawn.getvalue(), media_type="image/svg+xml")


_HANDLERS = [
    *page_routes.HANDLERS,
    ("GET", "/catalog.json", listing),
    ("GET", "/profiles/{model}.json", profiles),
    ("GET", "/files/{sha256}", file),
    ("GET", "/digits.bin", digits),
    ("GET", "/stages/{name}.json", stage),
    ("GET", "/studies/{name}", study),
    ("POST", "/api/qr", qr),
    *model_routes.HANDLERS,
    *class_routes.HANDLERS,
    *upload_routes.HANDLERS,
    *explore_routes.HANDLERS,
    *training_routes.HANDLERS,
]
_ROUTES = [Route(path, checked(handler), methods=[method]) for method, path, handler in _HANDLERS]
ROUTES = [Mount(BASE, routes=_ROUTES, middleware=[Middleware(doorway)])]


def standalone(shown: list[catalog.Item]) -> ASGIApp:
    """The light pages and the routes with no Streamlit, on these models. Whoever reaches it is the host."""
    app = doorway(Router(_ROUTES))

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, access.SHOWN: shown}, receive, send)

    return serve
