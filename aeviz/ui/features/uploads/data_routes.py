"""Routes for the data to train on: uploads and previews. A browser sends data files and options, never code."""

import functools
import os
import shutil
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import anyio
from starlette.responses import Response

from aeviz.errors import AevizError, Ambiguous
from aeviz.recipes.schema import KindName, Reading, Recipe
from aeviz.store.library import removed
from aeviz.store.uploads import receiving, uploads
from aeviz.ui.features.uploads.previews import preview_of
from aeviz.ui.server.http import MAX_UPLOAD_BYTES, get, post
from aeviz.ui.server.responses import json_response
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit

T = TypeVar("T")

MAX_UPLOADS_EACH = 20
NAMED_DATA: dict[str, KindName] = {
    "mnist": "image",
    "cats": "image",
    "threes": "image",
    "sprites": "image",
    "tumours": "table",
    "heartbeats": "signal",
}
SMALL_FILE_BYTES = 4 * 2**20
MAX_SIDE = 256  # that a page may ask for; its preview is sent whole


def source_of(visit: Visit, data: str) -> str:
    """What the page calls a data set, as a name or path to load."""
    own = {upload.key: upload.path for upload in uploads(visit.require_user_dir())}
    if data in NAMED_DATA:
        return data
    if data in own:
        return str(own[data].resolve())
    if not data.startswith("path:"):
        raise Refused(404, "There is no such data set.")
    if not visit.is_host:
        raise Refused(403, "Only the host may name a path on the server. Upload the data instead.")
    path = os.path.expanduser(data.removeprefix("path:").strip().strip("\"'"))
    if not os.path.exists(path):
        raise AevizError(f"Nothing is at {path!r}.")
    return os.path.abspath(path)


def reading_of(typed: Mapping[str, Any]) -> Reading:
    """The reader's options, as they were typed on the page."""
    options = Reading.from_text(**{name: typed.get(name) for name in Reading.model_fields})
    if options.size and max(options.size) > MAX_SIDE:
        raise AevizError(f"On this page the limit is {MAX_SIDE} pixels a side. For more, use aeviz train --size.")
    return options


async def _preview(visit: Visit, source: str, options: Reading) -> dict[str, Any]:
    """A small file is read by a process that stays. Anything else gets its own, whose memory is freed afterwards."""
    work = functools.partial(preview_of, Recipe(data=source, **options.reading))
    if source in NAMED_DATA and not options.reading:
        return await visit.cached(("named preview", source), work, Where.LONG_PROCESS)
    if os.path.isfile(source) and os.path.getsize(source) <= SMALL_FILE_BYTES and not options.size:
        return await visit.run(work, Where.PROCESS)
    return await visit.run(work, Where.LONG_PROCESS, ("preview", visit.user_dir, source, repr(options)))


async def preview(visit: Visit) -> Response:
    """What the data set named in the body holds, when it is read with the options in the query."""
    options = reading_of(visit.query_params)
    source = source_of(visit, (await visit.read(4096)).decode(errors="replace"))
    return json_response(await _preview(visit, source, options))


async def progress(visit: Visit) -> Response:
    """The fraction of this visitor's latest preview that has been read, if one is being read."""
    tasks = visit.server.tasks.starting_with("preview", visit.require_user_dir())
    return json_response({"read": tasks[-1].progress.get("read") if tasks else None})


def _require_room(user_dir: Path) -> None:
    """What a visitor has removed counts too, and is deleted for good to make room."""
    if (room := MAX_UPLOADS_EACH - len(uploads(user_dir))) < 1:
        raise Refused(429, f"A visitor may keep {MAX_UPLOADS_EACH} uploads. Remove one on the Models page.")
    for old in [each for each in removed(user_dir) if each.kind == "uploads"][room - 1 :]:
        shutil.rmtree(old.folder.parent, ignore_errors=True)


async def receive_upload(visit: Visit, check: Callable[[Path], Awaitable[T]]) -> tuple[str, T]:
    """Keep the body among the visitor's uploads, unless `check` raises. Return its key, and what `check` gave."""
    user_dir = visit.require_user_dir()
    if not visit.is_host:
        _require_room(user_dir)
    try:
        with receiving(visit.query_params.get("name", ""), user_dir) as (path, key):
            async with await anyio.open_file(path, "wb") as file:
                async for chunk in visit.chunks(MAX_UPLOAD_BYTES):
                    await file.write(chunk)
            found = await check(path.resolve())
            if not visit.is_host:
                _require_room(user_dir)  # another may have arrived meanwhile
    except OSError as error:
        raise Refused(507, f"The upload could not be stored: {error.strerror}.") from error
    return key, found


async def upload(visit: Visit) -> Response:
    """Keep the body as a data set, if it is one. One that needs an option is kept too, with no preview."""

    async def previewed(path: Path) -> dict[str, Any] | None:
        try:
            return await _preview(visit, str(path), Reading())
        except Ambiguous:
            return None

    key, found = await receive_upload(visit, previewed)
    return json_response({"data": key, "preview": found})


ROUTES = [post("/api/data/preview", preview), get("/api/data/progress", progress), post("/api/data", upload)]
