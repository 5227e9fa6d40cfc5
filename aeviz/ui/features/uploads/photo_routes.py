"""Routes that read an uploaded picture. Nothing is kept."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError
from starlette.responses import Response

from aeviz.constants import MAX_IMAGE_BYTES
from aeviz.errors import AevizError
from aeviz.images import answers
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.server.http import post
from aeviz.ui.server.responses import binary_response, json_response
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import Busy, Where
from aeviz.ui.server.visit import Visit

T = TypeVar("T")
Fraction = Annotated[float, Field(ge=0, le=1)]

CROP = TypeAdapter(tuple[Fraction, Fraction, Fraction, Fraction])
MAX_BYTES_WAITING = 2 * MAX_IMAGE_BYTES  # of all visitors' pictures


def _bytes_waiting(_: Server) -> dict[int, int]:
    """By request."""
    return {}


async def _read(visit: Visit, work: Callable[..., T], *arguments: Any) -> T:
    """`work` on the body, which counts against `MAX_BYTES_WAITING` from its first byte on."""
    content, waiting = bytearray(), visit.server.state(_bytes_waiting)
    try:
        async for chunk in visit.chunks(MAX_IMAGE_BYTES):
            content += chunk
            waiting[id(visit)] = len(content)
            if not visit.is_host and sum(waiting.values()) > MAX_BYTES_WAITING:
                raise Busy
        return await visit.run(functools.partial(work, content, *arguments), Where.PROCESS)
    finally:
        waiting.pop(id(visit), None)


async def read(visit: Visit) -> Response:
    """An image file as uint8 pixels: a digit, or with `?model=` that model's input."""
    name = visit.query_params.get("model")
    card = None if name is None else (await find_entry(visit, name)).card
    if card and card.kind.columns:
        raise AevizError(f"This model takes {card.kind.noun}s, not pictures.")
    return binary_response(await _read(visit, answers.pixels, card and card.shape))


async def find(visit: Visit) -> Response:
    """The digit in a photo, with where it was found and any doubt. `?crop=left,top,right,bottom` says where to look."""
    try:
        crop = CROP.validate_python(visit.query_params["crop"].split(",")) if "crop" in visit.query_params else None
    except ValidationError:
        raise AevizError("A crop is left, top, right and bottom, each from 0 to 1.") from None
    return json_response(await _read(visit, answers.found, crop))


ROUTES = [post("/api/find", find), post("/api/read", read)]
