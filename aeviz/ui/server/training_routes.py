"""Routes of the training page. A browser sends settings and data files, never code."""

import functools
import os
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from pydantic import Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import NoiseKind, Recipe, Strict, first_problem
from aeviz.ui.server.access import Refused, is_host, require_corner
from aeviz.ui.server.http import body, chunks
from aeviz.ui.server.jobs import QUEUE, Run, messages, start_worker

MOST_UPLOAD_BYTES = 512 * 2**20
MOST_UPLOADS_EACH = 20
NAMED_DATA = ("mnist", "threes", "sprites")
OFFERED = {
    "vae-quick": "VAE, quick",
    "digits-beta": "β-VAE",
    "ae-32": "Plain autoencoder",
    "dae": "Denoising autoencoder",
    "sparse": "Sparse autoencoder",
    "ksparse-25": "k-sparse autoencoder",
    "celeba-beta": "Convolutional β-VAE",
}
LONGEST_DEFAULT_RUN = 2000

_previewing = anyio.CapacityLimiter(1)


class Order(Strict):
    """What the page lets a visitor choose."""

    recipe: str
    data: str = Field(max_length=4096)
    latents: int = Field(ge=1, le=1000)
    beta: float = Field(gt=0, le=1000)
    noise: NoiseKind | None
    level: float = Field(ge=0, le=1)
    steps: int = Field(ge=1, le=20_000)
    seed: int = Field(ge=0, lt=2**32)


def _uploads(corner: Path) -> dict[str, Path]:
    return {f"upload:{path.parent.name}": path for path in sorted(corner.glob("uploads/[!.]*/*"), key=os.path.getmtime)}


def _source(request: Request, data: str) -> str:
    """What the page calls a data set, as a name or path to load."""
    uploads = _uploads(require_corner(request))
    if data in NAMED_DATA:
        return data
    if data in uploads:
        return str(uploads[data].resolve())
    if not data.startswith("path:"):
        raise Refused(404, "There is no such data set.")
    if not is_host(request):
        raise Refused(403, "Only the host may name a path on the server. Upload the data instead.")
    path = os.path.expanduser(data.removeprefix("path:").strip().strip("\"'"))
    if not os.path.exists(path):
        raise AevizError(f"Nothing is at {path!r}.")
    return os.path.abspath(path)


def _without_paths(request: Request, text: str) -> str:
    return text if is_host(request) else text.replace(str(paths.home()), "…")


def _look_at(source: str) -> dict[str, Any]:
    return list(messages(start_worker({"preview": source})))[-1]


_look_at_named = functools.cache(_look_at)


async def _preview(request: Request, source: str) -> dict[str, Any]:
    look = _look_at_named if source in NAMED_DATA else _look_at
    found = await anyio.to_thread.run_sync(look, source, limiter=_previewing)
    if "error" in found:
        raise AevizError(_without_paths(request, found["error"]))
    return found


async def options(request: Request) -> Response:
    """The recipes and data sets to choose from."""
    uploads = {key: path.name for key, path in _uploads(require_corner(request)).items()}
    recipes = [
        {"name": name, "title": title, "recipe": recipe.model_dump(), "steps": min(recipe.steps, LONGEST_DEFAULT_RUN)}
        for name, title in OFFERED.items()
        for recipe in [named_recipe(name)]
    ]
    data = {name: name for name in NAMED_DATA} | uploads
    return JSONResponse({"recipes": recipes, "data": data, "mostUploadBytes": MOST_UPLOAD_BYTES})


async def preview(request: Request) -> Response:
    """What the data set named in the body holds."""
    return JSONResponse(await _preview(request, _source(request, (await body(request, 4096)).decode(errors="replace"))))


async def upload(request: Request) -> Response:
    """Keep the body as a data set, if it is one. The name given only lends its letters and its ending."""
    corner, key = require_corner(request), secrets.token_hex(8)
    if not is_host(request) and len(_uploads(corner)) >= MOST_UPLOADS_EACH:
        raise Refused(429, f"A visitor may keep {MOST_UPLOADS_EACH} uploads.")
    name = re.sub(r"[^\w.-]+", "-", request.query_params.get("name", ""))[-60:].strip(".-") or "data"
    draft = corner / "uploads" / f".{key}"
    try:
        draft.mkdir(parents=True)
        async with await anyio.open_file(draft / name, "wb") as file:
            async for chunk in chunks(request, MOST_UPLOAD_BYTES):
                await file.write(chunk)
        found = await _preview(request, str((draft / name).resolve()))
        draft.rename(draft.with_name(key))
    except OSError as error:
        raise Refused(507, f"The upload could not be stored: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return JSONResponse({"data": f"upload:{key}", "preview": found})


def _recipe(order: Order, source: str) -> Recipe:
    if order.recipe not in OFFERED:
        raise AevizError(f"Choose one of these recipes: {', '.join(OFFERED)}.")
    base = named_recipe(order.recipe)
    kind = {"gaussian": "vae", "plain": "ae", "sparse": "sparse", "topk": "ksparse"}[base.bottleneck]
    stem = re.sub(r"\W+", "-", Path(source).name.partition(".")[0]).strip("-")[:30]
    return base.but(
        name=f"my-{stem}-{kind}-{order.latents}",
        data=source,
        examples=Recipe().examples,
        mirror=False,
        latents=order.latents,
        beta=order.beta if base.bottleneck in ("gaussian", "sparse") else 1,
        k=base.k and min(base.k, order.latents),
        noise={order.noise: order.level} if order.noise else {},
        steps=order.steps,
        seed=order.seed,
    )


def _described(request: Request, run: Run) -> dict[str, Any]:
    error = run.news.get("error") if run.status == "failed" else None
    return run.news | {
        "id": run.id,
        "name": run.recipe.name,
        "latents": run.recipe.latents,
        "steps": run.recipe.steps,
        "status": run.status,
        "ahead": QUEUE.ahead_of(run),
        "error": error and _without_paths(request, error),
    }


def _own_runs(request: Request) -> list[Run]:
    corner = require_corner(request)
    return [run for run in QUEUE.runs if run.corner == corner]


async def start(request: Request) -> Response:
    """Queue a run."""
    corner = require_corner(request)
    try:
        order = Order.model_validate_json(await body(request, 2**14))
    except ValidationError as error:
        raise AevizError(f"Bad settings: {first_problem(error)}.") from None
    return JSONResponse(_described(request, QUEUE.add(corner, _recipe(order, _source(request, order.data)))))


async def runs(request: Request) -> Response:
    """This visitor's latest runs, oldest first."""
    described = [_described(request, run) for run in _own_runs(request)[-5:]]
    return JSONResponse(described, headers={"Cache-Control": "no-store"})


async def cancel(request: Request) -> Response:
    """Stop one of this visitor's runs."""
    for run in _own_runs(request):
        if run.id == request.path_params["id"]:
            QUEUE.cancel(run)
            return JSONResponse(_described(request, run))
    raise Refused(404, "There is no such run.")


HANDLERS = [
    ("GET", "/api/training", options),
    ("POST", "/api/data/preview", preview),
    ("POST", "/api/data", upload),
    ("GET", "/api/runs", runs),
    ("POST", "/api/runs", start),
    ("POST", "/api/runs/{id}/cancel", cancel),
]
