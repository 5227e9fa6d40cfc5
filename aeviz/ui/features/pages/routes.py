"""Routes for the static pages, their code and their small files, and for the links that lead to them."""

import functools
import hashlib
import io
import time
from pathlib import Path

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.features.pages import assets
from aeviz.ui.lecture.course import Course
from aeviz.ui.lecture.formulas import formulas_file
from aeviz.ui.lecture.slides import WIDGETS
from aeviz.ui.lecture.static_page import BUNDLE, bundle, light_page
from aeviz.ui.server.access import COOKIE_SECONDS
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import IMMUTABLE, REVALIDATE, Gzipped
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit

SECONDS_BETWEEN_LISTINGS = 5  # of the widgets' and pages' files, which someone may be editing
MAX_QR_BYTES = 2900  # the largest QR code holds a little more


class WidgetFiles:
    """The widgets' files, under a folder name that changes with any of them, so that old modules never mix with new."""

    def __init__(self, _: Server) -> None:
        self._listed_at = -float("inf")

    def refreshed(self) -> "WidgetFiles":
        if time.monotonic() - self._listed_at > SECONDS_BETWEEN_LISTINGS:
            self.paths = {path.relative_to(WIDGETS).as_posix(): path for path in sorted(WIDGETS.rglob("*.*"))}
            times = [(path, path.stat().st_mtime_ns) for path in self.paths.values()]
            self.folder = f"widgets-{hashlib.sha256(repr(times).encode()).hexdigest()[:10]}"
            self._listed_at = time.monotonic()
        return self


def _package_file(visit: Visit, path: Path) -> Gzipped:
    key = ("package file", path, path.stat().st_mtime_ns)
    return visit.server.cache.get_or_make(key, lambda: Gzipped.of(path.read_bytes(), path.name))


def _bundle(server: Server) -> Gzipped:
    folder = server.state(WidgetFiles).refreshed().folder
    return server.cache.get_or_make(("bundle", folder), lambda: Gzipped.of(bundle(), BUNDLE))


def _formulas(course: Course, page: str) -> Gzipped:
    return Gzipped.of(formulas_file(course.formulas(page)), "formulas.json")


def prepare_first_page(server: Server) -> None:
    """Make its slowest files before a room asks for them. Typesetting holds the GIL for half a second."""
    course = server.course()
    _bundle(server)
    server.cache.put(("formulas", course.first), _formulas(course, course.first))


async def widget(visit: Visit) -> Response:
    """A file of the widgets. Under the folder name of their present version a browser may keep it for good."""
    files, name = visit.server.state(WidgetFiles).refreshed(), visit.path_params["path"]
    if name not in files.paths:
        raise Refused(404, "There is no such file.")
    found = _bundle(visit.server) if name == BUNDLE else _package_file(visit, files.paths[name])
    is_current = files.folder == f"widgets-{visit.path_params.get('version')}"
    return found.response(visit, IMMUTABLE if is_current else REVALIDATE)


async def page(visit: Visit) -> Response:
    """A page without Streamlit."""
    name, whole = visit.path_params.get("page", "index"), visit.server.course(SECONDS_BETWEEN_LISTINGS)
    widgets = visit.server.state(WidgetFiles).refreshed().folder

    def make() -> Gzipped:
        course = whole.without_scripts() if visit.settings.is_private else whole
        slide = course.slides.get(course.first if name == "index" else name)
        if slide is None or not slide.scenes:
            raise Refused(404, "There is no such page.")
        return Gzipped.of(light_page(course.page_data(slide), widgets), "page.html")

    return visit.server.cache.get_or_make(("page", name, widgets), make).response(visit)


async def scene_page(visit: Visit) -> Response:
    """The one scene of `?name=`, for `kit.scene`."""
    course, widgets = visit.server.course(), visit.server.state(WidgetFiles).refreshed().folder
    data = course.page_data(course.scene_slide(visit.query_params.get("name", "")))
    return Gzipped.of(light_page(data, widgets), "page.html").response(visit)


async def formulas(visit: Visit) -> Response:
    """A page's formulas, typeset."""
    course, name = visit.server.course(SECONDS_BETWEEN_LISTINGS), visit.path_params["page"]
    if name not in course.slides | course.scripts:
        raise Refused(404, "There is no such page.")
    found = await visit.cached(("formulas", name), lambda: _formulas(course, name), Where.QUICK_THREAD)
    return found.response(visit)


async def digits(visit: Visit) -> Response:
    """Test digits for the digit input."""
    found = visit.server.cache.get_or_make(("digits",), lambda: Gzipped.of(assets.digits_file(), "digits.bin"))
    return found.response(visit, "max-age=86400")


async def stage(visit: Visit) -> Response:
    """A generated data set's factors, and how it is drawn."""
    name = visit.path_params["name"]

    def make() -> Gzipped:
        return Gzipped.of(assets.stage_file(name), "stage.json")

    try:
        return (await visit.cached(("stage", name), make, Where.QUICK_THREAD)).response(visit)
    except KeyError:
        raise Refused(404, "There is no such data set.") from None


async def study(visit: Visit) -> Response:
    """A shipped study."""
    for path in paths.STUDIES.glob("*"):
        if path.name == visit.path_params["name"]:
            return _package_file(visit, path).response(visit)
    raise Refused(404, "There is no such study.")


def _qr_code(link: bytes) -> bytes:
    import segno

    drawn = io.BytesIO()
    segno.make_qr(link, error="l").save(drawn, "svg", light="white", omitsize=True)
    return drawn.getvalue()


async def qr(visit: Visit) -> Response:
    """The posted link as a QR code, in SVG."""
    link = await visit.read(2**16)
    if not 0 < len(link) <= MAX_QR_BYTES:
        raise AevizError("This link is too long for a QR code. Copy it, or share a simpler drawing.")
    return Response(await visit.run(functools.partial(_qr_code, link), Where.QUICK_THREAD), media_type="image/svg+xml")


async def host(visit: Visit) -> Response:
    """The link that makes a browser the host's. It redirects at once, so that the secret is never on the projector."""
    key, wanted = visit.server.host_key, visit.query_params.get("page", "")
    if not (key.is_secret(visit.query_params.get("secret", "")) or visit.is_host):
        message = "This is not the host's link. Use the one in the terminal: it changes when aeviz is started again."
        return PlainTextResponse(message, 403)
    response = RedirectResponse(f"../{wanted if wanted in visit.server.course().slides else ''}", 303)
    response.headers["Cache-Control"] = "no-store"
    is_secure = visit.url.scheme == "https"
    response.set_cookie(key.cookie_name, key.cookie_value, COOKIE_SECONDS, httponly=True, secure=is_secure)
    return response


ROUTES = [
    get("/widgets-{version}/{path:path}", widget),
    get("/widgets/{path:path}", widget),
    get("/", page),
    get("/_scene.html", scene_page),
    get("/{page}.html", page),
    get("/formulas/{page}.json", formulas),
    get("/digits.bin", digits),
    get("/stages/{name}.json", stage),
    get("/studies/{name}", study),
    post("/api/qr", qr),
    get("/host", host),
]
