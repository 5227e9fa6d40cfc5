"""Routes that run models on the server's device. Libraries load on first use."""

import functools
import math
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.constants import MAX_ROWS
from aeviz.errors import AevizError
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.ui.server import projections
from aeviz.ui.server.access import Refused, require_host
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.http import binary, body, named_item
from aeviz.ui.server.lanes import APART, LONGEST_QUEUE, QUICK, SLOW, Lane

if TYPE_CHECKING:
    import numpy as np

LARGEST_CODE = 1e6
MAX_QUICK_ROWS, SHORT_QUEUE = 2, 6


async def _rows(request: Request, width: int, low: float, high: float) -> "np.ndarray":
    import numpy as np

    content = await body(request, 4 * width * MAX_ROWS)
    if not content or len(content) % (4 * width):
        raise AevizError(f"Send 1 to {MAX_ROWS} rows of {width} little-endian float32 values.")
    rows = np.frombuffer(content, "<f4").reshape(-1, width).copy()
    if not ((rows >= low) & (rows <= high)).all():
        raise AevizError(f"Every value must lie between {low:g} and {high:g}.")
    return rows


def _run(item: Item, method: str, rows: "np.ndarray") -> bytes:
    import torch

    from aeviz.devices import using

    model = item.model()
    with using(model.device), torch.no_grad():
        return getattr(model, method)(torch.from_numpy(rows).to(model.device)).float().cpu().numpy().tobytes()


def _lane(rows: "np.ndarray") -> Lane:
    """The picture that follows a slider never waits behind anyone's grid."""
    return QUICK if len(rows) <= MAX_QUICK_ROWS else SLOW


async def encoder(request: Request) -> Response:
    """Images to the encoder's output, before the bottleneck."""
    item = named_item(request)
    images = (await _rows(request, math.prod(item.card.shape), 0, 1)).reshape(-1, *item.card.shape)
    return binary(await _lane(images).run(request, lambda: _run(item, "heads", images)))


async def decoder(request: Request) -> Response:
    """Codes to the decoder's output, before the sigmoid."""
    item = named_item(request)
    codes = await _rows(request, bottleneck_of(item.card.recipe).decoder_width, -LARGEST_CODE, LARGEST_CODE)
    return binary(await _lane(codes).run(request, lambda: _run(item, "run_decoder", codes)))


@functools.lru_cache(maxsize=64)  # a room opens the page on the same digit
def _posterior(item: Item, image: bytes) -> bytes:
    import torch

    from aeviz.analysis.likelihood import log_likelihood_of, true_posterior
    from aeviz.devices import using

    model, x = item.model(), torch.frombuffer(bytearray(image), dtype=torch.float32).view(item.card.shape)
    with using(model.device):
        found = true_posterior(log_likelihood_of(model, x))
    cells = torch.cat([found.centres, found.sides[:, None], found.log_density[:, None]], 1)
    return torch.cat([torch.tensor([found.log_evidence]), cells.flatten()]).numpy().tobytes()


async def posterior(request: Request) -> Response:
    """The true posterior of one image under a 2-latent VAE: log p(x), then z₁, z₂, side, log density for each cell.

    With `?soon` the browser can integrate it too, and is told "busy" rather than kept waiting.
    """
    item = named_item(request)
    if item.card.recipe.latents != 2:
        raise AevizError("The true posterior is integrated for 2 latents only.")
    image = (await _rows(request, math.prod(item.card.shape), 0, 1))[0].tobytes()
    longest = SHORT_QUEUE if "soon" in request.query_params else LONGEST_QUEUE
    return binary(await SLOW.run(request, lambda: _posterior(item, image), (item, image), longest))


_projections: dict[tuple[str, str], bytes] = {}  # 16 kB each


async def projected(request: Request) -> Response:
    """The stored codes in two dimensions, computed once."""
    item, method = named_item(request), request.path_params["method"]
    if method not in projections.METHODS:
        raise Refused(404, "The projections are pca and tsne.")
    key, stored = (item.card.atlas_sha256, method), projections.stored_at(item.card.atlas_sha256)
    if method == "tsne" and stored.exists():
        return binary(stored.read_bytes())
    if key not in _projections:
        work = functools.partial(projections.projected, item.file(item.card.atlas_sha256) or b"", method)
        _projections[key] = await (APART if method == "tsne" else SLOW).run(request, work, key)
    return binary(_projections[key])


async def share(request: Request) -> Response:
    """Let visitors open one of the host's models if the body is `true`, and else no longer."""
    require_host(request)
    if not (item := named_item(request)).is_hosts:
        raise AevizError(f"{item.name} is not one of your saved models.")
    item.share(await body(request, 16) == b"true")
    return JSONResponse(item.shared)


async def device(request: Request) -> Response:
    """The device on which the server trains and serves."""

    def describe() -> str:
        from aeviz.devices import describe_device, pick_device

        return describe_device(pick_device())

    return JSONResponse({"device": await SLOW.run(request, describe, "device")})


HANDLERS = [
    ("GET", "/api/device", device),
    ("POST", "/api/models/{model}/shared", share),
    ("POST", "/api/models/{model}/encoder", encoder),
    ("POST", "/api/models/{model}/decoder", decoder),
    ("POST", "/api/models/{model}/posterior", posterior),
    ("GET", "/api/models/{model}/projections/{method}", projected),
]
