"""Routes that encode and decode one square photo. Each takes `?model=`; libraries load on first use."""

import functools
import hashlib
import math
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.responses import Response

from aeviz.constants import SPATIAL_SIDE
from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import binary_response, json_response
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Visit

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.model.autoencoder import Autoencoder

MAX_QUICK_PARAMETERS = 5_000_000  # on a CPU, a larger model gets photos of half the side, and so a quarter of the work
MAX_VALUE = 1e6


class HubModel:
    """The model from Hugging Face that was opened last. They are too large to keep several."""

    def __init__(self, server: Server) -> None:
        self._server, self._lock = server, threading.Lock()
        self._opened: dict[str, Autoencoder] = {}

    def open(self, name: str, may_download: bool = False) -> "Autoencoder":
        from aeviz.devices import pick_device, using
        from aeviz.wrapping import hub
        from aeviz.wrapping.pretrained import load_pretrained

        def on_progress(fraction: float) -> None:
            report_progress(working="Downloading" if fraction < 1 else "Opening", fraction=fraction)

        with self._lock:
            if name not in self._opened:
                hub.require_libraries()
                if not (may_download or hub.is_downloaded(name.removeprefix("hf:"))):
                    raise AevizError(f"{name} is not on this machine. Download it with the button on this page.")
                self._opened = {}
                model, device = load_pretrained(name, on_progress), pick_device(self._server.settings.device)
                with using(device):
                    self._opened = {name: model.to(device)}
            return self._opened[name]


async def _model(visit: Visit) -> "Autoencoder":
    """A model of the catalog or, for the host, one from Hugging Face."""
    if (name := visit.query_params.get("model", "")).startswith("hf:"):
        visit.require_host()
        return await visit.run(functools.partial(visit.server.state(HubModel).open, name), Where.THREAD)
    if not (entry := await find_entry(visit, name)).card.cell:
        raise AevizError(f"{name} has no spatial code.")
    return await visit.run(entry.model, Where.THREAD)


def _side_for(model: "Autoencoder") -> int:
    is_slow = model.device.type == "cpu" and sum(each.numel() for each in model.parameters()) > MAX_QUICK_PARAMETERS
    return SPATIAL_SIDE // 2 if is_slow else SPATIAL_SIDE


async def _answer(visit: Visit, takes_code: bool, function: "Callable[[Autoencoder, Tensor], Tensor]") -> Response:
    """`function` of the photo or the code in the body. It is cached, since each scene starts by asking the same."""
    import torch

    model = await _model(visit)
    side = _side_for(model) // (model.cell if takes_code else 1)
    shape = (1, model.recipe.latents if takes_code else model.shape[0], side, side)
    if len(content := await visit.read(4 * math.prod(shape))) != 4 * math.prod(shape):
        raise AevizError(f"Send {' × '.join(map(str, shape[1:]))} little-endian float32 values.")
    given = torch.frombuffer(bytearray(content), dtype=torch.float32).view(shape)
    if not (given.abs() <= MAX_VALUE).all():
        raise AevizError(f"Every value must lie between {-MAX_VALUE:g} and {MAX_VALUE:g}.")
    key = ("photos", weakref.ref(model), visit.url.path, visit.url.query, hashlib.sha256(content).digest())
    return binary_response(await visit.cached(key, lambda: function(model, given).numpy().tobytes(), Where.LONG_THREAD))


async def about(visit: Visit) -> Response:
    """The sizes of the photos and codes that the other routes take."""
    model = await _model(visit)
    sizes = {"channels": model.recipe.latents, "colours": model.shape[0], "cell": model.cell}
    return json_response(sizes | {"side": _side_for(model)})


async def download(visit: Visit) -> Response:
    """Fetch a model from Hugging Face, and open it. Until then the answer is 202, with the progress."""
    visit.require_host()
    name, models = "hf:" + visit.query_params.get("model", "").removeprefix("hf:"), visit.server.state(HubModel)
    await visit.poll(("download", name), lambda: models.open(name, True).cell, Where.LONG_THREAD, "Fetching the model")
    return json_response(name)


async def encode(visit: Visit) -> Response:
    return await _answer(visit, False, lambda model, x: model.encode(x))


async def decode(visit: Visit) -> Response:
    return await _answer(visit, True, lambda model, z: model.decode(z))


async def slopes(visit: Visit) -> Response:
    """The gradient, at each pixel, of the sum of the channels of the cell `?place=`, counted row by row."""
    place = visit.query_params.get("place", "")

    def of(model: "Autoencoder", x: "Tensor") -> "Tensor":
        import torch

        from aeviz.devices import using

        cells = (x.shape[2] // model.cell) ** 2
        if not (place.isdecimal() and len(place) < 9 and int(place) < cells):
            raise AevizError(f"place is a cell from 0 to {cells - 1}.")
        with using(model.device), torch.enable_grad():
            x = x.to(model.device).requires_grad_()
            chosen = model.heads(x).view(-1, cells)[: model.recipe.latents, int(place)]
            return torch.autograd.grad(chosen.sum(), x)[0].cpu().contiguous()

    return await _answer(visit, False, of)


ROUTES = [
    get("/api/photos/about", about),
    post("/api/photos/download", download),
    post("/api/photos/encode", encode),
    post("/api/photos/decode", decode),
    post("/api/photos/slopes", slopes),
]
