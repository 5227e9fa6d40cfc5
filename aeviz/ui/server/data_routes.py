"""Routes for the data to train on: uploads and previews. A browser sends data files and options, never code."""

import functools
import os
import shutil
from pathlib import Path
from typing import Any

import anyio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading
from aeviz.store.library import removed
from aeviz.store.uploads import receiving, uploads
from aeviz.ui.server import processes
from aeviz.ui.server.access import Refused, is_host, require_corner
from aeviz.ui.server.http import MAX_UPLOAD_BYTES, body, chunks
from aeviz.ui.server.jobs import messages, start_worker
from aeviz.ui.server.lanes import APART, Lane

MAX_UPLOADS_EACH = 20
NAMED_DATA = ("mnist", "cats", "threes", "sprites")
SMALL_FILE = 4 * 2**20
LARGEST_SIDE = 256  # that a page may ask for; its preview is sent whole

_READING = Lane(1)
_shares: dict[Path, float] = {}  # how far each visitor's preview has got


def source_of(request: Request, data: str) -> str:
    """What the page calls a data set, as a name or path to load."""
    own = {upload.key: upload.path for upload in uploads(require_corner(request))}
    if data in NAMED_DATA:
        return data
    if data in own:
        return str(own[data].resolve())
    if not data.startswith("path:"):
        raise Refused(404, "There is no such data set.")
    if not is_host(request):
        raise Refused(403, "Only the host may name a path on the server. Upload the data instead.")
    path = os.path.expanduser(data.removeprefix("path:").strip().strip("\"'"))
    if not os.path.exists(path):
        raise AevizError(f"Nothing is at {path!r}.")
    return os.path.abspath(path)


def reading_of(label_column: str | None, pixel_range: str | None, size: str | None) -> Reading:
    """The reader's options, as they were typed on the page."""
    options = Reading.from_text(label_column, pixel_range, size)
    if options.size and max(options.size) > LARGEST_SIDE:
        raise AevizError(f"On this page the limit is {LARGEST_SIDE} pixels a side. For more, use aeviz train --size.")
    return options


def without_paths(request: Request, text: str) -> str:
    """A message that tells a visitor nothing of the server's folders."""
    return text if is_host(request) else text.replace(str(paths.home()), "…")


def _look_at(source: str, options: Reading, corner: Path | None = None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for found in messages(start_worker({"preview": {"data": source, **options.reading}})):
        if corner and "read" in found:
            _shares[corner] = found["read"]
    if corner:
        _shares.pop(corner, None)
    return found


_look_at_named = functools.cache(lambda name: _look_at(name, Reading()))


async def _preview(request: Request, source: str, options: Reading) -> dict[str, Any]:
    """A small file is read by a process that stays. Anything else gets its own, which tells how far it is."""
    if source in NAMED_DATA and not options.reading:
        return await _READING.run(request, lambda: _look_at_named(source), source)
    if os.path.isfile(source) and os.path.getsize(source) <= SMALL_FILE and not options.size:
        return await APART.run(request, functools.partial(processes.preview, {"data": source, **options.reading}))
    corner = require_corner(request)
    return await _READING.run(request, lambda: _look_at(source, options, corner))


async def preview(request: Request) -> Response:
    """What the data set named in the body holds, when it is read with the options in the query."""
    options = reading_of(*map(request.query_params.get, Reading.model_fields))
    found = await _preview(request, source_of(request, (await body(request, 4096)).decode(errors="replace")), options)
    if "error" in found:
        raise AevizError(without_paths(request, found["error"]))
    return JSONResponse(found)


async def progress(request: Request) -> Response:
    """The share of this visitor's preview that has been read, if one is being read."""
    return JSONResponse({"read": _shares.get(require_corner(request))}, headers={"Cache-Control": "no-store"})


def _make_room(corner: Path) -> None:
    """What a visitor has removed counts too, and gives way."""
    if (room := MAX_UPLOADS_EACH - len(uploads(corner))) < 1:
        raise Refused(429, f"A visitor may keep {MAX_UPLOADS_EACH} uploads. Remove one on the Models page.")
    for old in [each for each in removed(corner) if each.kind == "uploads"][room - 1 :]:
        shutil.rmtree(old.folder.parent, ignore_errors=True)


async def upload(request: Request) -> Response:
    """Keep the body as a data set, if it is one. One that needs an option is kept too, with no preview."""
    corner = require_corner(request)
    if not is_host(request):
        _make_room(corner)
    try:
        with receiving(request.query_params.get("name", ""), corner) as (path, key):
            async with await anyio.open_file(path, "wb") as file:
                async for chunk in chunks(request, MAX_UPLOAD_BYTES):
                    await file.write(chunk)
            found = await _preview(request, str(path.resolve()), Reading())
            if "error" in found and not found.get("ambiguous"):
                raise AevizError(without_paths(request, found["error"]))
            if not is_host(request):
                _make_room(corner)  # another may have arrived meanwhile
    except OSError as error:
        raise Refused(507, f"The upload could not be stored: {error.strerror}.") from error
    return JSONResponse({"data": key, "preview": None if "error" in found else found})


HANDLERS = [
    ("POST", "/api/data/preview", preview),
    ("GET", "/api/data/progress", progress),
    ("POST", "/api/data", upload),
]
