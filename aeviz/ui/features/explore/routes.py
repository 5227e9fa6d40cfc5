"""Routes of the Explore page. While a file is being made they answer 202, with the progress."""

import functools
import re
from collections.abc import Callable

from starlette.responses import Response

from aeviz.errors import AevizError
from aeviz.store.dataset_encodings import CODES, FILE_NAMES, RANKINGS, TSNE
from aeviz.ui.features.explore import encodings, maps
from aeviz.ui.features.explore.encodings import Encoding, open_encoding, rows_on_map, stored_encoding
from aeviz.ui.features.explore.images import Images, is_built_in, thumbnail_shape
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import Gzipped, binary_response, json_response
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit

MAX_THUMBNAILS = 256  # in one request


async def _explorable(visit: Visit, name: str | None = None) -> ModelEntry:
    entry = await find_entry(visit, name)
    if not (visit.is_host or entry.is_in(visit.user_dir) or is_built_in(entry.original or entry)):
        raise Refused(403, f"Only its owner can explore the images of {entry.name}.")
    return entry.original or entry


async def _encoding(visit: Visit, name: str | None = None) -> Encoding:
    """The one that the page has opened, which `?key=` names."""
    entry = await _explorable(visit, name)
    encoding = stored_encoding(entry) or visit.server.cache.get(("encoding", entry))
    encoding = encoding or await visit.run(lambda: open_encoding(entry), Where.LONG_THREAD, ("reopen", entry))
    if name is None and visit.query_params.get("key", encoding.files.key) != encoding.files.key:
        raise encodings.outdated(entry)
    return encoding


async def _images(visit: Visit, encoding: Encoding) -> Images:
    key = encoding.images_key
    return visit.server.cache.get(key) or await visit.run(encoding.images, Where.LONG_THREAD, key)


def _file_response(visit: Visit, encoding: Encoding, name: str) -> Response:
    path = encoding.files.path(name)
    etag = f"{encoding.files.key}-{path.stat().st_mtime_ns}"
    found = visit.server.cache.get_or_make(
        ("encoding file", path, etag), lambda: Gzipped(path.read_bytes(), name, etag)
    )
    return found.response(visit)


async def _made_file(
    visit: Visit, encoding: Encoding, name: str, write: Callable[[], None], where: Where, doing: str
) -> Response:
    if not encoding.files.find(name):
        await visit.poll(("make", encoding.files.key, name), write, where, doing)
    return _file_response(visit, encoding, name)


async def about(visit: Visit) -> Response:
    """What a model's encoding holds. Asking for it looks at the images afresh, and encodes them if they are new."""
    entry = await _explorable(visit)
    work = functools.partial(open_encoding, entry)
    encoding = stored_encoding(entry) or await visit.poll(
        ("open", entry), work, Where.LONG_THREAD, "Reading the images"
    )
    encoding.files.touch()
    return json_response(encoding.about() | {"reports": visit.is_host and entry.live is not None})


async def codes(visit: Visit) -> Response:
    """Each point's code, label, factors, error, KL and brightness."""
    return _file_response(visit, await _encoding(visit), CODES)


async def file_names(visit: Visit) -> Response:
    """Where each point's image came from."""
    return _file_response(visit, await _encoding(visit), FILE_NAMES)


async def tsne_map(visit: Visit) -> Response:
    encoding = await _encoding(visit)
    write = functools.partial(maps.write_tsne_map, encoding.files)
    return await _made_file(visit, encoding, TSNE, write, Where.LONG_PROCESS, "t-SNE")


async def comparison(visit: Visit) -> Response:
    """How the neighbours differ under another model of the same images."""
    encoding, other = await _encoding(visit), await _encoding(visit, visit.path_params["other"])
    if other.about()["images"] != encoding.about()["images"]:
        raise AevizError(f"{encoding.entry.name} and {other.entry.name} are not shown on the same images.")
    write = functools.partial(maps.write_comparison, encoding.files, other.files)
    name = other.files.comparison_name
    return await _made_file(visit, encoding, name, write, Where.LONG_PROCESS, "Comparing neighbours")


async def rankings(visit: Visit) -> Response:
    """The points that rank highest by each score of the audit."""
    encoding = await _encoding(visit)
    write = functools.partial(encodings.write_rankings, encoding)
    return await _made_file(visit, encoding, RANKINGS, write, Where.LONG_THREAD, "Ranking the images")


def _rows(encoding: Encoding, images: Images, points: list[int]) -> list[int]:
    rows = rows_on_map(encoding.entry, len(images.data))
    if points and max(points) >= len(rows):
        raise AevizError(f"The map has {len(rows):,} points, counted from 0.")
    return rows[points].tolist()


async def _pictures(visit: Visit, most: int, is_whole: bool) -> Response:
    asked = visit.query_params.get("points", "")
    if not re.fullmatch(rf"[0-9]{{1,9}}(,[0-9]{{1,9}}){{0,{most - 1}}}", asked):
        raise AevizError(f"Ask for 1 to {most} points, by their numbers.")
    encoding, points = await _encoding(visit), [int(point) for point in asked.split(",")]
    images = await _images(visit, encoding)
    shape = images.data.shape if is_whole else thumbnail_shape(images.data.shape)
    return binary_response(
        await visit.run(lambda: images.pixels(_rows(encoding, images, points), shape), Where.QUICK_THREAD)
    )


async def thumbnails(visit: Visit) -> Response:
    """The images of `?points=`, reduced if they are large."""
    return await _pictures(visit, MAX_THUMBNAILS, is_whole=False)


async def image(visit: Visit) -> Response:
    """The image of one point, as the model takes it."""
    return await _pictures(visit, 1, is_whole=True)


async def selection(visit: Visit) -> Response:
    """Take note of the selected points, as little-endian 32-bit integers, for `view.selection`."""
    live = (await _explorable(visit)).live
    if live is None or not visit.is_host:
        raise Refused(403, "Only the host's selection on a model that is on show is kept.")
    content = await visit.read(4 * encodings.MAX_POINTS)
    if len(content) % 4:
        raise AevizError("Send the points as little-endian 32-bit integers.")
    rows = []
    if content:
        encoding = await _encoding(visit)
        images = await _images(visit, encoding)
        rows = _rows(encoding, images, memoryview(content).cast("I").tolist())
        rows = rows if images.order is None else images.order[rows].tolist()
    live.selection[:] = sorted(rows)
    return json_response({"selected": len(rows)})


ROUTES = [
    get("/explore/{model}/about.json", about),
    get("/explore/{model}/survey.bin", codes),
    get("/explore/{model}/files.json", file_names),
    get("/explore/{model}/embedding.bin", tsne_map),
    get("/explore/{model}/changes/{other}.bin", comparison),
    get("/explore/{model}/audit.bin", rankings),
    get("/explore/{model}/thumbnails.bin", thumbnails),
    get("/explore/{model}/image.bin", image),
    post("/explore/{model}/selection", selection),
]
