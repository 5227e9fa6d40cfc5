"""Routes for the light pages and their code."""

import functools
import hashlib
import time
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from aeviz.ui.lecture.formulas import formulas_file
from aeviz.ui.lecture.static_page import BUNDLE, bundle, light_page
from aeviz.ui.server import access, assets
from aeviz.ui.server.caching import ASK_FIRST, FOR_GOOD, Packed, packed_file
from aeviz.ui.server.lanes import QUICK
from aeviz.ui.server.shown_course import current

SECONDS_BETWEEN_LOOKS = 5  # at the widgets and the pages, which someone may be editing


def _now() -> float:
    return time.monotonic() // SECONDS_BETWEEN_LOOKS


@functools.lru_cache(maxsize=1)
def _widgets(_when: float) -> tuple[str, dict[str, tuple[Path, int]]]:
    """A folder name that changes with any of the files, so that old modules never mix with new; and the files."""
    files = {
        path.relative_to(assets.WIDGETS).as_posix(): (path, path.stat().st_mtime_ns)
        for path in sorted(assets.WIDGETS.rglob("*.*"))
    }
    return f"widgets-{hashlib.sha256(repr(files).encode()).hexdigest()[:10]}", files


_bundle = functools.lru_cache(maxsize=1)(lambda _folder: Packed.of(bundle(), BUNDLE))


async def widget(request: Request) -> Response:
    """A file of the widgets. Under the folder name of their present version a browser may keep it for good."""
    folder, files = _widgets(_now())
    if (found := files.get(request.path_params["path"])) is None:
        raise access.Refused(404, "There is no such file.")
    is_current = folder == f"widgets-{request.path_params.get('version')}"
    packed = _bundle(folder) if request.path_params["path"] == BUNDLE else packed_file(*found)
    return packed.response(request, FOR_GOOD if is_current else ASK_FIRST)


@functools.lru_cache(maxsize=128)
def _page(name: str, is_alone: bool, when: float) -> Packed:
    lecture = current()
    lecture = lecture.without_scripts() if is_alone else lecture
    page = lecture.first if name == "index" else name
    if page not in lecture.slides or not lecture.slides[page].scenes:
        raise access.Refused(404, "There is no such page.")
    return Packed.of(light_page(lecture.page_data(page), _widgets(when)[0]), "page.html")


async def page(request: Request) -> Response:
    """A page without Streamlit."""
    return _page(request.path_params.get("page", "index"), access.SHOWN in request.scope, _now()).response(request)


_formulas: dict[tuple[str, ...], Packed] = {}


@functools.lru_cache(maxsize=128)
def _latex(name: str, _when: float) -> tuple[str, ...]:
    if not (latex := current().formulas(name)) and name not in current().slides:
        raise access.Refused(404, "There is no such page.")
    return tuple(latex)


async def formulas(request: Request) -> Response:
    """A page's formulas, typeset."""
    latex = _latex(request.path_params["page"], _now())
    if latex not in _formulas:
        _formulas[latex] = await QUICK.run(request, lambda: Packed.of(formulas_file(list(latex)), "a.json"), latex)
    return _formulas[latex].response(request)


async def host(request: Request) -> Response:
    """The link that makes a browser the host's. It leads on at once, so that the secret is never on the projector."""
    if not access.is_secret(request.query_params.get("secret", "")):
        message = "This is not the host's link. Use the one in the terminal: it changes when aeviz is started again."
        return Response(message, 403, media_type="text/plain")
    wanted = request.query_params.get("page", "")
    response = RedirectResponse(f"../{wanted if wanted in current().slides else ''}", 303)
    response.headers["Cache-Control"] = "no-store"
    response.set_cookie(*access.host_cookie(), 30 * 86400, httponly=True, secure=request.url.scheme == "https")
    return response


HANDLERS = [
    ("GET", "/widgets-{version}/{path:path}", widget),
    ("GET", "/widgets/{path:path}", widget),
    ("GET", "/", page),
    ("GET", "/{page}.html", page),
    ("GET", "/formulas/{page}.json", formulas),
    ("GET", "/host", host),
]
