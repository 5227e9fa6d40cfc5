"""Routes of the Explore page. Those under `explore/` answer 202, with the progress, until their file is made."""

import asyncio
import contextlib
import functools
import re
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.store.names import MAX_NAMES_BYTES, NAMES, Names, parse_names, read_names
from aeviz.store.surveys import SurveyFiles
from aeviz.ui.server import access, explore_surveys
from aeviz.ui.server.caching import ASK_FIRST, Packed
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.explore_images import Images, Working, images_of, is_built_in, pixels_of, thumbnail_shape
from aeviz.ui.server.explore_jobs import COMPARISONS, EMBEDDINGS
from aeviz.ui.server.explore_site import site_files as site_files
from aeviz.ui.server.explore_surveys import MAX_POINTS, changes_name, rows_of, surveyed
from aeviz.ui.server.http import Handler, binary, body, named_item
from aeviz.ui.server.lanes import QUICK, SLOW

MAX_THUMBNAILS = 256  # in one request
SECONDS_BEFORE_PROGRESS = 0.5
NEVER_KEPT = {"Cache-Control": "no-store"}

_audits: dict[str, float | AevizError] = {}  # by survey: how far one is, or the error that has yet to be told


def _is_owner(request: Request, item: Item) -> bool:
    if access.is_host(request):
        return not item.is_shipped
    corner = access.corner(request)
    return corner is not None and item.folder is not None and item.folder.parent == corner / "models"


def _explorable(request: Request, name: str | None = None) -> Item:
    item = named_item(request, name)
    if not (is_built_in(item) or _is_owner(request, item)):
        raise access.Refused(403, f"Only its owner can explore the images of {item.name}.")
    return item


def _with_survey(request: Request) -> tuple[Item, SurveyFiles]:
    item = _explorable(request)
    if (files := surveyed(item)) is None or request.query_params.get("key", files.key) != files.key:
        raise access.Refused(409, f"{item.name} or its images have changed. Reload the page.")
    return item, files


async def _with_images(request: Request) -> tuple[Item, Images]:
    """It waits for them to be read, and holds no thread meanwhile."""
    while True:
        with contextlib.suppress(Working):
            item, _ = _with_survey(request)
            return item, images_of(item)
        await asyncio.sleep(0.05)


def _in_time(handler: Handler) -> Handler:
    @functools.wraps(handler)
    async def respond(request: Request) -> Response:
        try:
            return await handler(request)
        except Working as working:
            return JSONResponse(working.progress, 202, NEVER_KEPT)

    return respond


@functools.lru_cache(maxsize=4)  # a room opens the same few
def _packed(path: Path, version: int) -> Packed:
    kind = "application/json" if path.name.endswith(".json.gz") else "application/octet-stream"
    return Packed(path.read_bytes(), kind, f'W/"{path.parent.name}-{version}"')


def _sent(request: Request, path: Path) -> Response:
    return _packed(path, path.stat().st_mtime_ns).response(request, ASK_FIRST)


async def about(request: Request) -> Response:
    """What a model's survey holds. Asking for it makes the survey."""
    item = _explorable(request)
    if not surveyed(item) and (working := await SLOW.run(request, explore_surveys.next_turn(item), ("survey", item))):
        raise working
    item, files = _with_survey(request)
    files.touch()
    reports = item.live is not None and _is_owner(request, item)
    return JSONResponse(explore_surveys.about(item, files) | {"reports": reports}, headers=NEVER_KEPT)


async def survey(request: Request) -> Response:
    """Each point's code, label, factors, error, KL and brightness."""
    return _sent(request, _with_survey(request)[1].path("survey.bin"))


async def file_names(request: Request) -> Response:
    """Where each point's image came from."""
    return _sent(request, _with_survey(request)[1].path("files.json"))


async def embedding(request: Request) -> Response:
    """The t-SNE map."""
    _, files = _with_survey(request)
    name = "embedding.bin"
    return _sent(request, files.find(name) or EMBEDDINGS.ask("t-SNE", "embedding", name, files))


async def changes(request: Request) -> Response:
    """How the neighbours differ under another model of the same images."""
    (item, files), other = _with_survey(request), _explorable(request, request.path_params["other"])
    theirs = surveyed(other)
    if not theirs or explore_surveys.about(other, theirs)["images"] != explore_surveys.about(item, files)["images"]:
        raise AevizError(f"{item.name} and {other.name} are not shown on the same images.")
    name = changes_name(theirs)
    return _sent(request, files.find(name) or COMPARISONS.ask("Comparing neighbours", "changes", name, files, theirs))


async def audit(request: Request) -> Response:
    """The points that rank highest by each score of the audit."""
    item, files = _with_survey(request)
    if isinstance(fault := _audits.get(files.key), AevizError):
        del _audits[files.key]
        raise fault
    if not files.find("audit.bin"):
        images = images_of(item)

        def work() -> None:
            try:
                if not files.find("audit.bin"):
                    progress = functools.partial(_audits.__setitem__, files.key)
                    files.write("audit.bin", explore_surveys.rankings(item, images, progress))
                _audits.pop(files.key, None)
            except Exception as error:  # a user's networks may raise anything, and nobody may be waiting just then
                _audits[files.key] = AevizError(f"The images could not be ranked. {error}")

        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(SLOW.run(request, work, ("audit", files.key)), SECONDS_BEFORE_PROGRESS)
    if path := files.find("audit.bin"):
        return _sent(request, path)
    share = _audits.get(files.key)
    raise Working("Ranking the images", share if isinstance(share, float) and share < 1 else None)


async def _pictures(request: Request, most: int, is_whole: bool) -> Response:
    asked = request.query_params.get("points", "")
    if not re.fullmatch(rf"[0-9]{{1,9}}(,[0-9]{{1,9}}){{0,{most - 1}}}", asked):
        raise AevizError(f"Ask for 1 to {most} points, by their numbers.")
    item, images = await _with_images(request)
    shape = item.card.shape if is_whole else thumbnail_shape(item.card.shape)

    def work() -> bytes:
        return pixels_of(images, _rows(item, images, [int(point) for point in asked.split(",")]), shape)

    return binary(await QUICK.run(request, work))


def _rows(item: Item, images: Images, points: list[int]) -> list[int]:
    rows = rows_of(len(images.data), item.card.recipe.latents)
    if points and max(points) >= len(rows):
        raise AevizError(f"The map has {len(rows):,} points, counted from 0.")
    return rows[points].tolist()


async def thumbnails(request: Request) -> Response:
    """The images of `?points=`, reduced if they are large."""
    return await _pictures(request, MAX_THUMBNAILS, is_whole=False)


async def image(request: Request) -> Response:
    """The image of one point, as the model takes it."""
    return await _pictures(request, 1, is_whole=True)


async def selection(request: Request) -> Response:
    """Take note of the selected points, as little-endian 32-bit integers, for `view.selection`."""
    item = _explorable(request)
    if item.live is None or not _is_owner(request, item):
        raise access.Refused(403, "Only the host's selection on a model that is on show is kept.")
    content = await body(request, 4 * MAX_POINTS)
    if len(content) % 4:
        raise AevizError("Send the points as little-endian 32-bit integers.")
    item, images = await _with_images(request)
    rows = _rows(item, images, memoryview(content).cast("I").tolist())
    item.selection[:] = sorted(rows if images.order is None else images.order[rows].tolist())
    return JSONResponse({"selected": len(item.selection)})


def _names_file(request: Request, item: Item) -> Path | None:
    """Where this visitor's names go: beside a model of her own, and for any other in her own folder."""
    if item.folder and _is_owner(request, item):
        return item.folder / NAMES
    corner = access.corner(request)
    return corner and corner / "names" / f"{item.card.atlas_sha256}.json"


async def names(request: Request) -> Response:
    """The visitor's names for a model's latents and directions, or else those that came with it."""
    item = named_item(request)
    own = _names_file(request, item)
    places = filter(None, [own, item.folder and item.folder / NAMES])
    found = next(filter(None, (read_names(place, item.card.recipe.latents) for place in places)), Names())
    return JSONResponse({"names": found.model_dump(mode="json"), "isKept": own is not None}, headers=NEVER_KEPT)


async def keep_names(request: Request) -> Response:
    """Replace the visitor's names for a model."""
    item = named_item(request)
    if (own := _names_file(request, item)) is None:
        raise access.Refused(403, "The host keeps no files for visitors.")
    write_file(
        own, parse_names(await body(request, MAX_NAMES_BYTES), item.card.recipe.latents).model_dump_json().encode()
    )
    return await names(request)


_FILES: dict[str, Handler] = {
    "about.json": about,
    "survey.bin": survey,
    "files.json": file_names,
    "embedding.bin": embedding,
    "changes/{other}.bin": changes,
    "audit.bin": audit,
    "thumbnails.bin": thumbnails,
    "image.bin": image,
}
HANDLERS: list[tuple[str, str, Handler]] = [
    *(("GET", f"/explore/{{model}}/{name}", _in_time(handler)) for name, handler in _FILES.items()),
    ("POST", "/explore/{model}/selection", selection),
    ("GET", "/api/models/{model}/names", names),
    ("POST", "/api/models/{model}/names", keep_names),
]
