"""Routes for the names that a user gives to a model's latents, and the directions that she keeps."""

from starlette.responses import Response

from aeviz.files import write_file
from aeviz.store.names import MAX_NAMES_BYTES, load_names, names_files, parse_names
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import json_response
from aeviz.ui.server.visit import Refused, Visit


async def names(visit: Visit) -> Response:
    """Her own names for a model, or else those that came with it."""
    entry = await find_entry(visit)
    entry = entry.original or entry
    found = load_names(entry.card, visit.user_dir, entry.folder)
    return json_response({"names": found.model_dump(mode="json"), "isKept": visit.user_dir is not None})


async def keep_names(visit: Visit) -> Response:
    """Replace her names for a model."""
    entry = await find_entry(visit)
    entry = entry.original or entry
    if visit.user_dir is None:
        raise Refused(403, "The host keeps no files for visitors.")
    given = parse_names(await visit.read(MAX_NAMES_BYTES), entry.card.recipe.latents)
    write_file(names_files(entry.card, visit.user_dir, entry.folder)[0], given.model_dump_json().encode())
    return await names(visit)


ROUTES = [get("/api/models/{model}/names", names), post("/api/models/{model}/names", keep_names)]
