"""Routes for the list of models and their files. None needs torch; in the static site they are plain files."""

import json
import secrets
import time

from starlette.responses import Response

from aeviz.errors import AevizError
from aeviz.store.library import is_shared, set_shared
from aeviz.ui.features.models.catalog import catalog_json, find_entry, visible
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.access import COOKIE_SECONDS
from aeviz.ui.server.addresses import room_address
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import IMMUTABLE, Gzipped, json_response
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import VISITOR_COOKIE, Refused, Visit

SECONDS_TO_KEEP_ADDRESS = 10  # a laptop may join another network


def _room_address(visit: Visit) -> str | None:
    key = ("room address", time.monotonic() // SECONDS_TO_KEEP_ADDRESS)
    return visit.server.cache.get_or_make(key, lambda: room_address(visit.settings))


async def catalog(visit: Visit) -> Response:
    """The models that this visit can open, and what else it may do."""
    entries = tuple((await visible(visit)).values())
    hosts = {entry.name: entry.folder for entry in entries if entry.folder and entry.is_in(visit.settings.home)}
    rights = {
        "mayTrain": visit.may_train,
        "isHost": visit.is_host,
        "roomAddress": _room_address(visit) if visit.settings.in_room else None,
        "inRoom": visit.settings.in_room,
        "private": [name for name, folder in hosts.items() if not is_shared(folder)],
    }

    def make() -> Gzipped:
        content = json.dumps(catalog_json(visit.server, entries, rights), separators=(",", ":"))
        return Gzipped.of(content.encode(), "catalog.json")

    response = visit.server.cache.get_or_make(("catalog", entries, repr(rights)), make).response(visit)
    if visit.may_train and visit.user_dir is None:
        response.set_cookie(VISITOR_COOKIE, secrets.token_hex(16), COOKIE_SECONDS, httponly=True, samesite="strict")
    return response


async def profiles(visit: Visit) -> Response:
    """A card's figures per latent or per noise level."""
    return json_response((await find_entry(visit)).card.profiles)


def _first_whole(sha256: str, holders: list[ModelEntry]) -> Gzipped:
    for entry in holders:
        try:
            return Gzipped.of(entry.browser_file(sha256))
        except AevizError:  # another model may have a whole copy
            continue
    raise AevizError(f"A file of {holders[-1].name} is damaged or missing. Import or train the model again.")


async def file(visit: Visit) -> Response:
    """Weights or preview codes by their hash, which a browser may therefore keep for good."""
    sha256, entries = visit.path_params["sha256"], (await visible(visit)).values()
    holders = [entry for entry in entries if sha256 in (entry.summary["weights"], entry.summary["atlas"])]
    if not holders:
        raise Refused(404, "There is no such file.")
    found = await visit.cached(("model file", sha256), lambda: _first_whole(sha256, holders), Where.QUICK_THREAD)
    return found.response(visit, IMMUTABLE)


async def share(visit: Visit) -> Response:
    """Let visitors open one of the host's models if the body is `true`, and else no longer."""
    visit.require_host()
    entry, shared = await find_entry(visit), await visit.read(16) == b"true"
    if not (folder := entry.folder) or not entry.is_in(visit.user_dir):
        raise AevizError(f"{entry.name} is not one of your saved models.")
    await visit.run(lambda: set_shared(folder, shared), Where.THREAD)
    return json_response(shared)


ROUTES = [
    get("/catalog.json", catalog),
    get("/profiles/{model}.json", profiles),
    get("/files/{sha256}", file),
    post("/api/models/{model}/shared", share),
]
