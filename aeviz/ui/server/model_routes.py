"""Routes that compute: reading uploads, and running models on the server's device. Libraries load on first use."""

import base64
import functools
import io
import math
import threading
from typing import TYPE_CHECKING, Annotated, Any

import anyio.to_thread
from pydantic import Field, TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.constants import MAP_POINTS, MOST_IMAGE_BYTES, MOST_ROWS
from aeviz.errors import AevizError
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.ui.server.access import Refused
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.http import binary, body, named_item, off_loop

if TYPE_CHECKING:
    import numpy as np

LARGEST_CODE = 1e6
Share = Annotated[float, Field(ge=0, le=1)]
CROP = TypeAdapter(tuple[Share, Share, Share, Share])

_projecting = threading.Lock()


async def _rows(request: Request, width: int, low: float, high: float) -> "np.ndarray":
    import numpy as np

    content = await body(request, 4 * width * MOST_ROWS)
    if not content or len(content) % (4 * width):
        raise AevizError(f"Send 1 to {MOST_ROWS} rows of {width} little-endian float32 values.")
    rows = np.frombuffer(content, "<f4").reshape(-1, width).copy()
    if not ((rows >= low) & (rows <= high)).all():
        raise AevizError(f"Every value must lie between {low:g} and {high:g}.")
    return rows


def _run(item: Item, method: str, rows: "np.ndarray") -> bytes:
    import torch

    model = item.model()
    with torch.no_grad():
        return getattr(model, method)(torch.from_numpy(rows).to(model.device)).float().cpu().numpy().tobytes()


async def encoder(request: Request) -> Response:
    """Images to the encoder's output, before the bottleneck."""
    item = named_item(request)
    images = (await _rows(request, math.prod(item.card.shape), 0, 1)).reshape(-1, *item.card.shape)
    return binary(await off_loop(lambda: _run(item, "heads", images)))


async def decoder(request: Request) -> Response:
    """Codes to the decoder's output, before the sigmoid."""
    item = named_item(request)
    codes = await _rows(request, bottleneck_of(item.card.recipe).decoder_width, -LARGEST_CODE, LARGEST_CODE)
    return binary(await off_loop(lambda: _run(item, "run_decoder", codes)))


@functools.lru_cache(maxsize=64)  # a room opens the page on the same digit
def _posterior(item: Item, image: bytes) -> bytes:
    import torch

    from aeviz.analysis.likelihood import log_likelihood_of, true_posterior

    x = torch.frombuffer(bytearray(image), dtype=torch.float32).view(item.card.shape)
    found = true_posterior(log_likelihood_of(item.model(), x))
    cells = torch.cat([found.centres, found.sides[:, None], found.log_density[:, None]], 1)
    return torch.cat([torch.tensor([found.log_evidence]), cells.flatten()]).numpy().tobytes()


async def posterior(request: Request) -> Response:
    """The true posterior of one image under a 2-latent VAE: log p(x), then z₁, z₂, side, log density for each cell."""
    item = named_item(request)
    if item.card.recipe.latents != 2:
        raise AevizError("The true posterior is integrated for 2 latents only.")
    image = (await _rows(request, math.prod(item.card.shape), 0, 1))[0].tobytes()
    return binary(await off_loop(lambda: _posterior(item, image)))


def _atlas(item: Item) -> dict[str, Any]:
    import safetensors.torch

    atlas = safetensors.torch.load(item.file(item.card.atlas_sha256) or b"")
    if "codes" not in atlas:
        raise AevizError(f"{item.name} has too many latents for its codes to be stored.")
    return atlas


@functools.lru_cache(maxsize=64)
def _projection(item: Item, method: str) -> bytes:
    from aeviz.analysis import projection

    codes = _atlas(item)["codes"][:MAP_POINTS].float()
    return (projection.tsne(codes) if method == "tsne" else projection.pca(codes)).float().numpy().tobytes()


async def projected(request: Request) -> Response:
    """The stored codes in two dimensions, computed once."""
    item, method = named_item(request), request.path_params["method"]
    if method not in ("pca", "tsne"):
        raise Refused(404, "The projections are pca and tsne.")

    def once() -> bytes:
        with _projecting:
            return _projection(item, method)

    return binary(await anyio.to_thread.run_sync(once))


async def read_upload(request: Request) -> Response:
    """An image file as uint8 pixels: a digit, or with `?model=` that model's input. Nothing is kept."""
    name = request.query_params.get("model")
    shape = None if name is None else named_item(request, name).card.shape
    content = await body(request, MOST_IMAGE_BYTES)

    def read() -> bytes:
        from aeviz.images.digit import read_digit
        from aeviz.images.opening import read_picture

        return (read_picture(content, shape) if shape else (255 * read_digit(content)).round().byte().numpy()).tobytes()

    return binary(await off_loop(read))


async def find(request: Request) -> Response:
    """The digit in a photo, with where it was found and any doubt. `?crop=left,top,right,bottom` says where to look."""
    try:
        crop = CROP.validate_python(request.query_params["crop"].split(",")) if "crop" in request.query_params else None
    except ValidationError:
        raise AevizError("A crop is left, top, right and bottom, each from 0 to 1.") from None
    content = await body(request, MOST_IMAGE_BYTES)

    def read() -> dict[str, Any]:
        from aeviz.images.digit import find_digit

        reading, preview = find_digit(content, crop), io.BytesIO()
        if reading.doubt:
            reading.preview.convert("RGB").save(preview, "JPEG")
        pixels = b"" if reading.pixels is None else (255 * reading.pixels).round().astype("uint8").tobytes()
        encoded = {
            "pixels": base64.b64encode(pixels).decode(),
            "preview": base64.b64encode(preview.getvalue()).decode(),
        }
        return {**encoded, "box": [float(share) for share in reading.box], "doubt": reading.doubt}

    return JSONResponse(await off_loop(read))


async def device(_: Request) -> Response:
    """The device on which the server trains and serves."""

    def describe() -> str:
        from aeviz.devices import describe_device, pick_device

        return describe_device(pick_device())

    return JSONResponse({"device": await off_loop(describe)})


HANDLERS = [
    ("GET", "/api/device", device),
    ("POST", "/api/find", find),
    ("POST", "/api/read", read_upload),
    ("POST", "/api/models/{model}/encoder", encoder),
    ("POST", "/api/models/{model}/decoder", decoder),
    ("POST", "/api/models/{model}/posterior", posterior),
    ("GET", "/api/models/{model}/projections/{method}", projected),
]
