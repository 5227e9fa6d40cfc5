"""Routes that read an uploaded picture. Nothing is kept."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.constants import MAX_IMAGE_BYTES
from aeviz.errors import AevizError
from aeviz.images import answers
from aeviz.ui.server.access import is_host
from aeviz.ui.server.http import binary, chunks, named_item
from aeviz.ui.server.lanes import APART, busy

T = TypeVar("T")
Share = Annotated[float, Field(ge=0, le=1)]

CROP = TypeAdapter(tuple[Share, Share, Share, Share])
MAX_BYTES_WAITING = 2 * MAX_IMAGE_BYTES  # of all visitors' pictures

_waiting: dict[int, int] = {}


async def _read(request: Request, work: Callable[..., T], *arguments: Any) -> T:
    """`work` on the body. It counts against what may wait from its first byte on."""
    content, counts = bytearray(), not is_host(request)
    try:
        async for chunk in chunks(request, MAX_IMAGE_BYTES):
            content += chunk
            _waiting[id(request)] = len(content)
            if counts and sum(_waiting.values()) > MAX_BYTES_WAITING:
                raise busy()
        return await APART.run(request, functools.partial(work, content, *arguments))
    finally:
        _waiting.pop(id(request), None)


async def read(request: Request) -> Response:
    """An image file as uint8 pixels: a digit, or with `?model=` that model's input."""
    name = request.query_params.get("model")
    return binary(await _read(request, answers.pixels, None if name is None else named_item(request, name).card.shape))


async def find(request: Request) -> Response:
    """The digit in a photo, with where it was found and any doubt. `?crop=left,top,right,bottom` says where to look."""
    try:
        crop = CROP.validate_python(request.query_params["crop"].split(",")) if "crop" in request.query_params else None
    except ValidationError:
        raise AevizError("A crop is left, top, right and bottom, each from 0 to 1.") from None
    return JSONResponse(await _read(request, answers.found, crop))


HANDLERS = [("POST", "/api/find", find), ("POST", "/api/read", read)]
