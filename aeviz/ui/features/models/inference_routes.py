"""Routes that run models on the server's device. Libraries load on first use."""

import functools
import hashlib
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.responses import Response

from aeviz.constants import MAX_ROWS
from aeviz.errors import AevizError
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.ui.features.models import projections
from aeviz.ui.features.models.catalog import find_entry
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import binary_response, json_response
from aeviz.ui.server.tasks import MAX_WAITING, Where
from aeviz.ui.server.visit import Refused, Visit

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

    from aeviz.model.autoencoder import Autoencoder

MAX_CODE = 1e6
MAX_QUICK_ROWS = 2  # so that the picture that follows a slider never waits behind anyone's grid
MAX_WAITING_IF_SOON = 5


async def _read_rows(visit: Visit, width: int) -> "np.ndarray":
    import numpy as np

    content = await visit.read(4 * width * MAX_ROWS)
    if not content or len(content) % (4 * width):
        raise AevizError(f"Send 1 to {MAX_ROWS} rows of {width} little-endian float32 values.")
    return np.frombuffer(content, "<f4").reshape(-1, width).copy()


async def _read_examples(visit: Visit, entry: ModelEntry) -> "np.ndarray":
    return (await _read_rows(visit, math.prod(entry.card.shape))).reshape(-1, *entry.card.shape)


def _checked(model: "Autoencoder", examples: "np.ndarray") -> "Tensor":
    import torch

    model.scaling.check(x := torch.from_numpy(examples))
    return x


def _as_bytes(model: "Autoencoder", function: Callable[["Tensor"], "Tensor"], rows: "Tensor") -> bytes:
    return b"".join(model.batches(lambda batch: function(batch).cpu().numpy().tobytes(), rows))


async def _run_model(visit: Visit, rows: int, work: Callable[[], bytes]) -> Response:
    return binary_response(await visit.run(work, Where.QUICK_THREAD if rows <= MAX_QUICK_ROWS else Where.THREAD))


async def encoder(visit: Visit) -> Response:
    """Examples to the encoder's output, before the bottleneck. Vectors are in the file's units, with NaN if missing."""
    entry = await find_entry(visit)
    examples = await _read_examples(visit, entry)

    def work() -> bytes:
        model = entry.model()
        return _as_bytes(model, model.heads, _checked(model, examples))

    return await _run_model(visit, len(examples), work)


async def decoder(visit: Visit) -> Response:
    """Codes to the decoder's output, before the sigmoid or the scaling."""
    entry = await find_entry(visit)
    codes = await _read_rows(visit, bottleneck_of(entry.card.recipe).decoder_width)
    if not (abs(codes) <= MAX_CODE).all():
        raise AevizError(f"Every value must lie between {-MAX_CODE:g} and {MAX_CODE:g}.")

    def work() -> bytes:
        import torch

        model = entry.model()
        return _as_bytes(model, model.run_decoder, torch.from_numpy(codes))

    return await _run_model(visit, len(codes), work)


def _posterior(entry: ModelEntry, image: "np.ndarray") -> bytes:
    import torch

    from aeviz.analysis.likelihood import log_likelihood_of, true_posterior
    from aeviz.devices import using

    model = entry.model()
    with using(model.device):
        found = true_posterior(log_likelihood_of(model, _checked(model, image[None])[0]))
    cells = torch.cat([found.centres, found.sides[:, None], found.log_density[:, None]], 1)
    return torch.cat([torch.tensor([found.log_evidence]), cells.flatten()]).numpy().tobytes()


async def posterior(visit: Visit) -> Response:
    """The true posterior of one image under a 2-latent VAE: log p(x), then z₁, z₂, side, log density for each cell.

    With `?soon` the browser can integrate it too, and is told "busy" rather than kept waiting.
    """
    entry = await find_entry(visit)
    if entry.card.recipe.latents != 2:
        raise AevizError("The true posterior is integrated for 2 latents only.")
    image = (await _read_examples(visit, entry))[0]
    key = ("posterior", entry, hashlib.sha256(image.tobytes()).digest())  # a room opens the page on the same digit
    max_waiting = MAX_WAITING_IF_SOON if "soon" in visit.query_params else MAX_WAITING
    return binary_response(await visit.cached(key, lambda: _posterior(entry, image), Where.THREAD, max_waiting))


async def projection(visit: Visit) -> Response:
    """The preview codes in two dimensions, computed once."""
    entry, method = await find_entry(visit), visit.path_params["method"]
    if method not in projections.METHODS:
        raise Refused(404, "The projections are pca and tsne.")
    if method == "tsne" and (stored := projections.shipped_tsne(entry.card)).exists():
        return binary_response(stored.read_bytes())
    work = functools.partial(projections.projected, entry.preview_codes(), method)
    where = Where.PROCESS if method == "tsne" else Where.THREAD
    return binary_response(await visit.cached(("projection", entry.card.atlas_sha256, method), work, where))


async def device(visit: Visit) -> Response:
    """The device on which the server trains and serves."""

    def describe() -> str:
        from aeviz.devices import describe_device, pick_device

        return describe_device(pick_device(visit.settings.device))

    return json_response({"device": await visit.cached(("device",), describe, Where.THREAD)})


ROUTES = [
    get("/api/device", device),
    post("/api/models/{model}/encoder", encoder),
    post("/api/models/{model}/decoder", decoder),
    post("/api/models/{model}/posterior", posterior),
    get("/api/models/{model}/projections/{method}", projection),
]
