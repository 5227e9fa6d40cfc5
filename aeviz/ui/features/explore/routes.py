"""Routes of the Explore page. While a file is being made they answer 202, with the progress."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

import safetensors.numpy
from starlette.responses import Response

from aeviz.errors import AevizError
from aeviz.store.dataset_encodings import CODES, FILE_NAMES, RANKINGS, TSNE
from aeviz.store.uploads import uploads
from aeviz.ui.features.explore import columns, encodings, maps
from aeviz.ui.features.explore.encodings import Encoding, open_encoding, stored_encoding
from aeviz.ui.features.explore.examples import Examples, is_built_in, read_upload, thumbnail_shape
from aeviz.ui.features.explore.screening import Screening
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.uploads.data_routes import receive_upload
from aeviz.ui.server.http import Handler, get, post
from aeviz.ui.server.responses import Gzipped, binary_response, json_response
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit

MAX_THUMBNAILS = 256  # in one request


async def _explorable(visit: Visit, name: str | None = None) -> ModelEntry:
    entry = await find_entry(visit, name)
    if not (visit.is_host or entry.is_in(visit.user_dir) or is_built_in(entry.original or entry)):
        raise Refused(403, f"Only its owner can explore the {entry.card.kind.noun}s of {entry.name}.")
    return entry.original or entry


def _upload(visit: Visit, parameter: str = "data") -> str:
    """The path of the one among her own uploads that the query names, if it names any."""
    if not (key := visit.query_params.get(parameter)):
        return ""
    for each in uploads(visit.require_user_dir()):
        if each.key == key:
            return str(each.path.resolve())
    raise Refused(404, "There is no such upload.")


async def _opened(visit: Visit, entry: ModelEntry, upload: str = "") -> Encoding:
    encoding = stored_encoding(entry, upload) or visit.server.cache.get(("encoding", entry, upload))
    reopen = functools.partial(open_encoding, entry, upload)
    return encoding or await visit.run(reopen, Where.LONG_THREAD, ("reopen", entry, upload))


async def _encoding(visit: Visit) -> Encoding:
    """The one that the page has opened, which `?key=` names: of the model's own examples, or of the upload `?data=`."""
    encoding = await _opened(visit, await _explorable(visit), _upload(visit))
    if visit.query_params.get("key", encoding.files.key) != encoding.files.key:
        raise encodings.outdated(encoding.entry)
    return encoding


async def _examples(visit: Visit, encoding: Encoding) -> Examples:
    key = encoding.examples_key
    return visit.server.cache.get(key) or await visit.run(encoding.examples, Where.LONG_THREAD, key)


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
    """What a model's encoding holds. Asking for it looks at the examples afresh, and encodes them if they are new."""
    entry, upload = await _explorable(visit), _upload(visit)
    work = functools.partial(open_encoding, entry, upload)
    encoding = stored_encoding(entry, upload) or await visit.poll(
        ("open", entry, upload), work, Where.LONG_THREAD, "Reading the data"
    )
    encoding.files.touch()
    return json_response(encoding.about() | {"reports": visit.is_host and entry.live is not None and not upload})


async def codes(visit: Visit) -> Response:
    """Each point's code, label, factors, error, KL and brightness."""
    return _file_response(visit, await _encoding(visit), CODES)


async def file_names(visit: Visit) -> Response:
    """Where each point's example came from."""
    return _file_response(visit, await _encoding(visit), FILE_NAMES)


async def tsne_map(visit: Visit) -> Response:
    encoding = await _encoding(visit)
    write = functools.partial(maps.write_tsne_map, encoding.files)
    return await _made_file(visit, encoding, TSNE, write, Where.LONG_PROCESS, "t-SNE")


async def comparison(visit: Visit) -> Response:
    """How the neighbours differ under another model of the same examples."""
    encoding, other = await _encoding(visit), await _opened(visit, await _explorable(visit, visit.path_params["other"]))
    if other.about()["images"] != encoding.about()["images"]:
        raise AevizError(f"{encoding.entry.name} and {other.entry.name} are not shown on the same data.")
    write = functools.partial(maps.write_comparison, encoding.files, other.files)
    name = other.files.comparison_name
    return await _made_file(visit, encoding, name, write, Where.LONG_PROCESS, "Comparing neighbours")


async def rankings(visit: Visit) -> Response:
    """The points that rank highest by each score of the audit."""
    encoding = await _encoding(visit)
    write = functools.partial(encodings.write_rankings, encoding)
    return await _made_file(visit, encoding, RANKINGS, write, Where.LONG_THREAD, "Ranking")


def _of_columns(make: Callable[..., bytes]) -> Handler:
    """A handler for a file of the user's columns. The numbers in its address are passed to `make`."""

    async def handler(visit: Visit) -> Response:
        encoding, name = await _encoding(visit), visit.url.path.rpartition("/")[2]
        numbers = [value for value in visit.path_params.values() if isinstance(value, int)]
        if encoding.about()["columns"]:
            await _examples(visit, encoding)
        key = ("columns", encoding.files.key, make, *numbers)
        found = await visit.cached(key, lambda: Gzipped.of(make(encoding, *numbers), name), Where.THREAD)
        return found.response(visit)

    return handler


def _points(visit: Visit, most: int) -> list[int]:
    asked = visit.query_params.get("points", "")
    if not re.fullmatch(rf"[0-9]{{1,9}}(,[0-9]{{1,9}}){{0,{most - 1}}}", asked):
        raise AevizError(f"Ask for 1 to {most} points, by their numbers.")
    return [int(point) for point in asked.split(",")]


async def _contents(visit: Visit, most: int, is_whole: bool) -> Response:
    points, encoding = _points(visit, most), await _encoding(visit)
    examples = await _examples(visit, encoding)
    shape = examples.data.shape if is_whole else thumbnail_shape(examples.data.shape)
    return binary_response(
        await visit.run(lambda: examples.content(encoding.rows_of(points), shape), Where.QUICK_THREAD)
    )


async def thumbnails(visit: Visit) -> Response:
    """The examples of `?points=`. Large images are reduced."""
    return await _contents(visit, MAX_THUMBNAILS, is_whole=False)


async def example(visit: Visit) -> Response:
    """The example of one point, as the model takes it."""
    return await _contents(visit, 1, is_whole=True)


async def _screening(visit: Visit) -> Screening:
    """The body says which points are normal, and `?new=` which upload is scored in place of the model's own."""
    own, upload = await _encoding(visit), _upload(visit, "new")
    scored = await _opened(visit, own.entry, upload) if upload else own
    return Screening.from_bits(own, await visit.read(encodings.MAX_POINTS // 8 + 1), scored)


async def scores(visit: Visit) -> Response:
    """Each point's score, and the thresholds."""
    screening = await _screening(visit)
    found = visit.server.cache.get(screening.key)
    return binary_response(
        found or await visit.poll(screening.key, screening.scores_file, Where.LONG_THREAD, "Screening")
    )


async def reasons(visit: Visit) -> Response:
    """Where one point's score comes from."""
    points, screening = _points(visit, 1), await _screening(visit)
    return binary_response(safetensors.numpy.save(await visit.run(lambda: screening.reasons(points), Where.THREAD)))


async def list_uploads(visit: Visit) -> Response:
    """The names of her uploads, by key."""
    return json_response({each.key: each.name for each in uploads(visit.user_dir)} if visit.user_dir else {})


async def keep_upload(visit: Visit) -> Response:
    """Keep the body among her uploads, if the model can read it."""
    entry = await _explorable(visit)

    async def check(path: Path) -> None:
        await visit.run(lambda: read_upload(entry, path), Where.LONG_THREAD)

    return json_response({"data": (await receive_upload(visit, check))[0]})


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
        examples, rows = await _examples(visit, encoding), encoding.rows_of(memoryview(content).cast("I").tolist())
        rows = rows if examples.order is None else examples.order[rows].tolist()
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
    get("/explore/{model}/image.bin", example),
    get("/explore/{model}/columns/{number:int}.bin", _of_columns(columns.values_file)),
    get("/explore/{model}/columns/{number:int}.json", _of_columns(columns.names_file)),
    get("/explore/{model}/metadata/{block:int}.json", _of_columns(columns.metadata_file)),
    get("/explore/{model}/associations.json", _of_columns(columns.associations_file)),
    get("/explore/{model}/uploads", list_uploads),
    post("/explore/{model}/uploads", keep_upload),
    post("/explore/{model}/screening.bin", scores),
    post("/explore/{model}/reasons.bin", reasons),
    post("/explore/{model}/selection", selection),
]
