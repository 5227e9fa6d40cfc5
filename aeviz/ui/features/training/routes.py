"""Routes of the training page. A browser sends settings, never code."""

import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field
from starlette.responses import Response

from aeviz.constants import MAX_MAPPED_LATENTS, MAX_RUN_BETA, MAX_RUN_LATENTS, MAX_RUN_STEPS, MAX_SEED
from aeviz.errors import AevizError
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import KindName, NoiseKind, Recipe, Strict
from aeviz.store.cards import require_name
from aeviz.store.uploads import uploads
from aeviz.ui.features.training.runs import Run, Runs
from aeviz.ui.features.uploads.data_routes import NAMED_DATA, reading_of, source_of
from aeviz.ui.server.http import MAX_UPLOAD_BYTES, get, post
from aeviz.ui.server.responses import json_response
from aeviz.ui.server.visit import Refused, Visit


class Offer(NamedTuple):
    """A recipe on the page."""

    title: str
    kinds: tuple[KindName, ...] = ("image",)  # of data. The first recipe that suits a kind is its default


OFFERED = {
    "vae-quick": Offer("VAE, quick"),
    "table": Offer("VAE for a table", ("table",)),
    "signal": Offer("VAE for signals or vectors", ("signal", "vector")),
    "digits-beta": Offer("β-VAE"),
    "ae-32": Offer("Plain autoencoder", ("image", "table", "signal", "vector")),
    "dae": Offer("Denoising autoencoder"),
    "sparse": Offer("Sparse autoencoder"),
    "ksparse-25": Offer("k-sparse autoencoder", ("image", "vector")),
    "celeba-beta": Offer("Convolutional β-VAE"),
}
MAX_DEFAULT_STEPS = 2000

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
    kind: str = ""
    label_column: str = ""
    pixel_range: str = ""
    size: str = ""


async def options(visit: Visit) -> Response:
    """The recipes and data sets to choose from."""
    own = {upload.key: upload.name for upload in uploads(visit.require_user_dir())}
    recipes = [
        {"name": name, **offer._asdict(), "recipe": recipe.model_dump(), "steps": min(recipe.steps, MAX_DEFAULT_STEPS)}
        for name, offer in OFFERED.items()
        for recipe in [named_recipe(name)]
    ]
    content = {
        "recipes": recipes,
        "data": {name: name for name in NAMED_DATA} | own,
        "kinds": NAMED_DATA,
        "mostUploadBytes": MAX_UPLOAD_BYTES,
    }
    return json_response(content)


def _recipes(order: Order, source: str) -> list[Recipe]:
    """One, or two that differ in β. A name that is made up tells them apart by what was chosen."""
    if order.recipe not in OFFERED:
        raise AevizError(f"Choose one of these recipes: {', '.join(OFFERED)}.")
    base = named_recipe(order.recipe)
    family = {"gaussian": "vae", "plain": "ae", "sparse": "sparse", "topk": "ksparse"}[base.bottleneck]
    if order.other_beta is not None and (family != "vae" or order.other_beta == order.beta):
        raise AevizError("A comparison needs a VAE and two different values of β.")
    if order.other_beta is not None and order.latents > MAX_MAPPED_LATENTS:
        raise AevizError(f"Compare shows models of up to {MAX_MAPPED_LATENTS} latents. Take fewer, or train one alone.")
    stem = re.sub(r"\W+", "-", Path(source).name.partition(".")[0]).strip("-")[:30]
    made_up = f"my-{stem}-{family}-{order.latents}" + (f"-seed{order.seed}" if order.seed else "")
    name = "-".join(order.name.split()) or made_up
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
        **reading_of(order.model_dump()).reading,
    )
    betas = [order.beta, *filter(None, [order.other_beta])] if family in ("vae", "sparse") else [1]
    says_beta = len(betas) > 1 or (family == "vae" and not order.name.strip() and order.beta != 1)
    return [recipe.but(beta=beta, name=f"{name}-beta{beta:g}" if says_beta else name) for beta in betas]


def _described(visit: Visit, run: Run) -> dict[str, Any]:
    progress = task.progress if (task := run.task) else run.outcome
    error = progress.get("error") if run.status == "failed" else None
    warning = progress.get("warning")
    return progress | {
        "id": run.id,
        "name": run.recipe.name,
        "latents": run.recipe.latents,
        "steps": run.recipe.steps,
        "status": run.status,
        "model": run.model_name(),
        "ahead": visit.server.state(Runs).ahead_of(run),
        "pair": run.pair,
        "error": error and visit.without_paths(error),
        "warning": warning and visit.without_paths(warning),
    }


async def start(visit: Visit) -> Response:
    """Queue a run, or a pair of them, and describe the first."""
    user_dir, order = visit.require_user_dir(), await visit.read_json(Order, "settings")
    recipes = _recipes(order, source_of(visit, order.data))
    queued = visit.server.state(Runs).add(user_dir, recipes, is_named=bool(order.name.strip()))
    return json_response(_described(visit, queued[0]))


async def runs(visit: Visit) -> Response:
    """This visitor's unfinished and latest runs, oldest first."""
    return json_response([_described(visit, run) for run in visit.server.state(Runs).of(visit.require_user_dir())])


def _own_run(visit: Visit) -> Run:
    for run in visit.server.state(Runs).of(visit.require_user_dir()):
        if run.id == visit.path_params["id"]:
            return run
    raise Refused(404, "There is no such run.")


async def cancel(visit: Visit) -> Response:
    """Stop one of this visitor's runs."""
    run = _own_run(visit)
    visit.server.state(Runs).cancel(run)
    return json_response(_described(visit, run))


async def resume(visit: Visit) -> Response:
    """Go on with one of this visitor's interrupted or cancelled runs."""
    run = _own_run(visit)
    visit.server.state(Runs).resume(run)
    return json_response(_described(visit, run))


ROUTES = [
    get("/api/training", options),
    get("/api/runs", runs),
    post("/api/runs", start),
    post("/api/runs/{id}/cancel", cancel),
    post("/api/runs/{id}/resume", resume),
]
