"""The HTTP routes. Those outside `api/` are plain files in the static site; they need no torch, but for the stages."""

import io
import mimetypes
import secrets

import anyio.to_thread
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.formulas import formulas_file
from aeviz.ui.server import access, assets, catalog, model_routes, training_routes
from aeviz.ui.server.http import binary, body, checked, closing, named_item, off_loop
from aeviz.ui.slides import all_pages, slide_of

BASE = "/aeviz"
SHELL = paths.PACKAGE / "ui" / "shell.py"
LONGEST_QR_LINK = 2900  # bytes; the largest QR code holds a little more

mimetypes.add_type("text/javascript", ".js")  # some Windows registries say text/plain, which browsers will not run


class FreshFiles(StaticFiles):
    """Files that browsers check before reuse, so that an upgrade never mixes old modules with new."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


async def listing(request: Request) -> Response:
    """The models this visitor can open, and what the visitor may do."""
    addresses = access.room_addresses() if st.get_option("server.address") in ("0.0.0.0", "::") else []
    server = {
        "mayTrain": access.may_train(request),
        "isHost": access.is_host(request),
        "roomAddress": addresses[0] if addresses else None,
        "inRoom": access.in_room(),
    }
    content = catalog.described(catalog.items(access.corner(request)).values(), server)
    response = JSONResponse(content, headers={"Cache-Control": "no-store"})
    if access.may_train(request) and access.corner(request) is None:
        response.set_cookie(access.COOKIE, secrets.token_hex(16), 30 * 86400, httponly=True, samesite="strict")
    return response


async def profiles(request: Request) -> Response:
    """A card's figures per latent or per noise level."""
    return JSONResponse(named_item(request).card.profiles, headers={"Cache-Control": "no-store"})


async def file(request: Request) -> Response:
    """Weights or an atlas by content hash, which a browser may therefore keep for good."""
    fault: AevizError = access.Refused(404, "There is no such file.")
    for item in catalog.items(access.corner(request)).values():
        try:
            if content := item.file(request.path_params["sha256"]):
                return binary(content, "private, max-age=31536000, immutable")
        except AevizError:  # another model may have a whole copy
            fault = AevizError(f"A file of {item.name} is damaged or missing. Import or train the model again.")
    raise fault


async def digits(_: Request) -> Response:
    """Test digits for the digit input."""
    return binary(assets.digits_file(), "max-age=86400")


async def stage(request: Request) -> Response:
    """A generated data set's factors, and how it is drawn."""
    try:
        content = await off_loop(lambda: assets.stage_file(request.path_params["name"]))
    except KeyError:
        raise access.Refused(404, "There is no such data set.") from None
    return Response(content, media_type="application/json")


async def formulas(request: Request) -> Response:
    """A page's formulas, typeset."""
    if (page := request.path_params["page"]) not in all_pages():
        raise access.Refused(404, "There is no such page.")
    content = await anyio.to_thread.run_sync(formulas_file, slide_of(page).formulas)
    return Response(content, media_type="application/json")


async def qr(request: Request) -> Response:
    """The posted link as a QR code, in SVG."""
    import segno

    link = await body(request, 2**16)
    if not 0 < len(link) <= LONGEST_QR_LINK:
        raise AevizError("This link is too long for a QR code. Copy it, or share a simpler drawing.")
    drawn = io.BytesIO()
    await off_loop(lambda: segno.make_qr(link, error="l").save(drawn, kind="svg", light="white", omitsize=True))
    return Response(drawn.getvalue(), media_type="image/svg+xml")


_HANDLERS = [
    ("GET", "/catalog.json", listing),
    ("GET", "/profiles/{model}.json", profiles),
    ("GET", "/files/{sha256}", file),
    ("GET", "/digits.bin", digits),
    ("GET", "/stages/{name}.json", stage),
    ("GET", "/formulas/{page}.json", formulas),
    ("POST", "/api/qr", qr),
    *model_routes.HANDLERS,
    *training_routes.HANDLERS,
]
ROUTES = [
    Mount(
        BASE,
        routes=[
            *(Route(path, checked(handler), methods=[method]) for method, path, handler in _HANDLERS),
            Mount("/widgets", FreshFiles(directory=assets.WIDGETS)),
            Mount("/studies", FreshFiles(directory=paths.STUDIES, check_dir=False)),
        ],
        middleware=[Middleware(closing)],
    )
]
