"""Many runs: a grid of recipes, on local processes or a Dask cluster, with a table and a plot of the results."""

import functools
import hashlib
import importlib.util
import itertools
import math
import os
import re
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import torch

from aeviz.datasets import Splits, splits_of
from aeviz.devices import pick_device
from aeviz.errors import AevizError
from aeviz.experiments.runs import train_and_save
from aeviz.files import require_free
from aeviz.processes import Worker
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import CARD, read_card
from aeviz.store.checkpoints import pack, write_checkpoint
from aeviz.training import train

Outcome = tuple[str, str | None]  # a run's name, and why it failed

MAX_RUNS = 10_000
SECONDS_TO_CONNECT = 10


def grid_recipes(recipe: Recipe, axes: Mapping[str, Sequence[Any]]) -> list[Recipe]:
    """One recipe for each combination of values, named after them."""
    if "name" in axes or not all(axes.values()):
        raise AevizError("Give each field of the grid at least one value. The name is made from the others.")
    if (count := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise AevizError(f"That grid has {count:,} runs; the limit is {MAX_RUNS:,}.")
    recipes = {}
    for values in itertools.product(*axes.values()):
        varied = recipe.but(**dict(zip(axes, values, strict=True)))
        shown = [getattr(varied, field) for field in axes]
        words = [f"{field}={str(value).removesuffix('.0')}" for field, value in zip(axes, shown, strict=True)]
        wanted = "-".join([recipe.name, *words])
        name = re.sub(r"[^\w.=-]+", "_", wanted).strip("_")[:90]
        name += "" if name == wanted else f"-{hashlib.sha256(wanted.encode()).hexdigest()[:6]}"
        recipes[name] = varied.but(name=name)
    return list(recipes.values())


def _reason(error: BaseException) -> str:
    return str(error) if isinstance(error, AevizError) else f"{type(error).__name__}: {error}"


def _train_here(recipe: Recipe, out: Path, cwd: Path, threads: int, device: str, restart: bool) -> None:
    """One run, in a worker process. Its paths may be relative to the sweep's `cwd`."""
    os.chdir(cwd)
    torch.set_num_threads(threads)
    try:
        train_and_save(recipe, out, device=device, resume=not restart, announce=True)
    except Exception as error:  # it would reach the table of results as a whole traceback
        raise AevizError(_reason(error)) from None


def devices_for(jobs: int | None, device: torch.device) -> list[str]:
    """A device for each run that goes on at once: by default one run for each core or, on GPUs, for each card."""
    if device == torch.device("cuda"):
        cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    else:
        cards = [str(device)] * (torch.get_num_threads() if device.type == "cpu" else 1)
    return list(itertools.islice(itertools.cycle(cards), jobs or len(cards)))


def _on_processes(recipes: list[Recipe], out: Path, jobs: int | None, device: str, restart: bool) -> Iterator[Outcome]:
    """Each run has a process to itself, so that one that dies takes no other with it."""
    waiting, free = list(recipes), devices_for(jobs, pick_device(device))[: len(recipes)]
    threads = max(1, torch.get_num_threads() // len(free))
    running: dict[Future[None], tuple[str, str, Worker]] = {}  # a run's name, device and process
    with ThreadPoolExecutor(len(free)) as callers:
        try:
            while waiting or running:
                while waiting and free:
                    recipe, place, worker = waiting.pop(0), free.pop(0), Worker(niceness=0, environment={})
                    run = functools.partial(_train_here, recipe, out / recipe.name, Path.cwd(), threads, place, restart)
                    running[callers.submit(worker.call, run)] = recipe.name, place, worker
                name, place, worker = running.pop(ended := next(as_completed(running)))
                worker.kill()
                free.append(place)
                yield name, str(ended.exception()) if ended.exception() else None
        finally:
            for _, _, worker in running.values():
                worker.kill()


def _train_there(recipe: Recipe, splits: Splits, device: str) -> dict[str, bytes]:
    return pack(train(recipe, data=splits[0], device=device), splits[1])


def _data_key(recipe: Recipe) -> tuple[object, ...]:
    return recipe.data, recipe.split_seed, *recipe.reading.items()


def _on_cluster(recipes: list[Recipe], out: Path, scheduler: str, device: str) -> Iterator[Outcome]:
    """The data go out, and the checkpoints come back, through the scheduler: workers need no shared disk."""
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise AevizError("A cluster needs Dask. Run `pip install 'dask[distributed]'`.") from error
    try:
        client = distributed.Client(scheduler, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise AevizError(f"No Dask scheduler answers at {scheduler}.") from error
    with client, warnings.catch_warnings():
        if not client.run_on_scheduler(importlib.util.find_spec, "aeviz"):  # it unpickles the tasks that it hands on
            raise AevizError(f"The Dask scheduler at {scheduler} needs aeviz installed, as the workers do.")
        # As a task the data outlive any worker, which scattered data would not.
        warnings.filterwarnings("ignore", "Sending large graph")
        sources = {_data_key(recipe): recipe for recipe in recipes}
        data = {key: client.submit(tuple, list(splits_of(recipe)), pure=False) for key, recipe in sources.items()}
        names = {
            client.submit(_train_there, one, data[_data_key(one)], device, pure=False): one.name for one in recipes
        }
        for future in distributed.as_completed(names):
            try:
                write_checkpoint(future.result(), names[future], out / names[future])
            except Exception as error:  # whatever a worker raised, or its death
                yield names[future], _reason(error)
            else:
                yield names[future], None


def run_sweep(
    recipes: list[Recipe],
    out: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    restart: bool = False,
) -> Generator[Outcome, None, None]:
    """Train each recipe into `out / name`, and yield each run as it ends. Finished ones are not trained again."""
    waiting = []
    for recipe in recipes:
        if not os.path.exists(out / recipe.name / CARD):
            require_free(out / recipe.name)
            waiting.append(recipe)
        elif read_card(out / recipe.name).recipe.but(classes=recipe.classes) != recipe:  # the data decide the classes
            raise AevizError(f"{out / recipe.name} was trained with other settings. Choose another --out.")
    yield from ((recipe.name, None) for recipe in recipes if recipe not in waiting)
    if waiting and scheduler:
        yield from _on_cluster(waiting, out, scheduler, device)
    elif waiting:
        yield from _on_processes(waiting, out, jobs, device, restart)
