"""Routes of the training page. A browser sends settings, never code."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.constants import MAX_RUN_BETA, MAX_RUN_LATENTS, MAX_RUN_STEPS, MAX_SEED
from aeviz.errors import AevizError
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import NoiseKind, Recipe, Strict, first_problem
from aeviz.store.cards import require_name
from aeviz.store.uploads import uploads
from aeviz.ui.server import data_routes
from aeviz.ui.server.access import Refused, require_corner
from aeviz.ui.server.data_routes import NAMED_DATA, reading_of, source_of, without_paths
from aeviz.ui.server.http import MAX_UPLOAD_BYTES, body
from aeviz.ui.server.jobs import QUEUE, Run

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

Beta = Annotated[float, Field(gt=0, le=MAX_RUN_BETA)]


class Order(Strict):
    """What the page lets a visitor choose."""

    recipe: str
    data: str = Field(max_length=4096)
    latents: int = Field(ge=1, le=MAX_RUN_LATENTS)
    beta: Beta
    noise: NoiseKind | None
    level: float = Field(ge=0, le=1)
    steps: int = Field(ge=1, le=MAX_RUN_STEPS)
    seed: int = Field(ge=0, le=MAX_SEED)
    name: str = Field("", max_length=80)
    other_beta: Beta | None = None  # for a second run, to compare with
    label_column: str = ""
    pixel_range: str = ""
    size: str = ""


async def options(request: Request) -> Response:
    """The recipes and data sets to choose from."""
    own = {upload.key: upload.name for upload in uploads(require_corner(request))}
    recipes = [
        {"name": name, "title": title, "recipe": recipe.model_dump(), "steps": min(recipe.steps, LONGEST_DEFAULT_RUN)}
        for name, title in OFFERED.items()
        for recipe in [named_recipe(name)]
    ]
    content = {
        "recipes": recipes,
        "data": {name: name for name in NAMED_DATA} | own,
        "mostUploadBytes": MAX_UPLOAD_BYTES,
    }
    return JSONResponse(content, headers={"Cache-Control": "no-store"})


def _recipes(order: Order, source: str) -> list[Recipe]:
    """One, or two that differ in β. A name that is made up tells them apart by what was chosen."""
    if order.recipe not in OFFERED:
        raise AevizError(f"Choose one of these recipes: {', '.join(OFFERED)}.")
    base = named_recipe(order.recipe)
    kind = {"gaussian": "vae", "plain": "ae", "sparse": "sparse", "topk": "ksparse"}[base.bottleneck]
    if order.other_beta is not None and (kind != "vae" or order.other_beta == order.beta):
        raise AevizError("A comparison needs a VAE and two different values of β.")
    stem = re.sub(r"\W+", "-", Path(source).name.partition(".")[0]).strip("-")[:30]
    name = "-".join(order.name.split()) or f"my-{stem}-{kind}-{order.latents}" + f"-seed{order.seed}" * (order.seed > 0)
    require_name(name)
    recipe = base.but(
        data=source,
        examples=Recipe().examples,
        mirror=False,
        latents=order.latents,
        k=base.k and min(base.k, order.latents),
        noise={order.noise: order.level} if order.noise else {},
        steps=order.steps,
        seed=order.seed,
        **reading_of(order.label_column, order.pixel_range, order.size).reading,
    )
    betas = [order.beta, *filter(None, [order.other_beta])] if kind in ("vae", "sparse") else [1]
    says_beta = len(betas) > 1 or (kind == "vae" and not order.name.strip() and order.beta != 1)
    return [recipe.but(beta=beta, name=name + f"-beta{beta:g}" * says_beta) for beta in betas]


def _described(request: Request, run: Run) -> dict[str, Any]:
    error, warning = run.news.get("error") if run.status == "failed" else None, run.news.get("warning")
    return run.news | {
        "id": run.id,
        "name": run.recipe.name,
        "latents": run.recipe.latents,
        "steps": run.recipe.steps,
        "status": run.status,
        "ahead": QUEUE.ahead_of(run),
        "pair": run.pair,
        "error": error and without_paths(request, error),
        "warning": warning and without_paths(request, warning),
    }


async def start(request: Request) -> Response:
    """Queue a run, or a pair of them, and describe the first."""
    corner = require_corner(request)
    try:
        order = Order.model_validate_json(await body(request, 2**14))
    except ValidationError as error:
        raise AevizError(f"Bad settings: {first_problem(error)}.") from None
    queued = QUEUE.add(corner, _recipes(order, source_of(request, order.data)), bool(order.name.strip()))
    return JSONResponse(_described(request, queued[0]))


async def runs(request: Request) -> Response:
    """This visitor's unfinished and latest runs, oldest first."""
    described = [_described(request, run) for run in QUEUE.runs_of(require_corner(request))]
    return JSONResponse(described, headers={"Cache-Control": "no-store"})


def _own_run(request: Request) -> Run:
    for run in QUEUE.runs_of(require_corner(request)):
        if run.id == request.path_params["id"]:
            return run
    raise Refused(404, "There is no such run.")


async def cancel(request: Request) -> Response:
    """Stop one of this visitor's runs."""
    QUEUE.cancel(run := _own_run(request))
    return JSONResponse(_described(request, run))


async def resume(request: Request) -> Response:
    """Go on with one of this visitor's interrupted runs."""
    QUEUE.resume(run := _own_run(request))
    return JSONResponse(_described(request, run))


HANDLERS = [
    ("GET", "/api/training", options),
    ("GET", "/api/runs", runs),
    ("POST", "/api/runs", start),
    ("POST", "/api/runs/{id}/cancel", cancel),
    ("POST", "/api/runs/{id}/resume", resume),
    *data_routes.HANDLERS,
]
