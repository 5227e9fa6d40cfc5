"""The training loop. It reports progress and never prints."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from aeviz.constants import MAP_POINTS
from aeviz.datasets import NAMED, Data, Dataset, data_of, training_data
from aeviz.datasets.base import Origin, spread_rows
from aeviz.devices import describe_device, pick_device, using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.own_networks import Networks
from aeviz.model.scalings import scaling_for
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import Recipe
from aeviz.training.capacity import require_room
from aeviz.training.losses import Loss, Terms, with_objective
from aeviz.training.snapshots import resume, write_snapshot
from aeviz.training.step import Trainer

__all__ = ["Progress", "TrainingDiverged", "train"]

REPORTS = 50
SECONDS_BETWEEN_SNAPSHOTS = 10.0


@dataclass(frozen=True)
class Progress:
    """Where a run stands. `model` is the live model: look, but do not change it."""

    step: int
    steps: int
    terms: dict[str, float]  # means per example since the last report, of all that the loss returns
    seconds: float
    model: Autoencoder


class TrainingDiverged(AevizError):
    """The loss stopped being finite. `model` has the last good weights."""

    def __init__(self, message: str, model: Autoencoder) -> None:
        super().__init__(message)
        self.model = model

    def __reduce__(self) -> tuple[type[AevizError], tuple[str]]:
        return AevizError, (str(self),)  # between processes only the message travels


def train(
    recipe: Recipe | str,
    *,
    data: Data | None = None,
    networks: Networks | None = None,
    objective: Loss | None = None,
    device: str | torch.device = "auto",
    on_progress: Callable[[Progress], object] | None = None,
    report_every: int | None = None,
    snapshot: str | os.PathLike[str] | None = None,
) -> Autoencoder:
    """Train a recipe, or a named one, on `data` or else on the training split of the recipe's data.

    `networks` replaces the recipe's encoder and decoder by yours, which are trained in place. `objective` replaces its
    loss by a function `(model, batch, done) -> {"loss": …}`. The model's recipe says what was really used.

    With `snapshot`, the run is written to that file as it goes and when it is interrupted, and a later call goes on
    from it to the same weights. If it cannot be written, there is a warning and training goes on.
    An exception raised by `on_progress` stops the run.
    """
    recipe = named_recipe(recipe) if isinstance(recipe, str) else recipe
    chosen = pick_device(device)
    if networks is None:
        require_room(recipe, chosen)
    data, test = training_data(recipe, data)
    recipe = _for_data(recipe if objective is None else with_objective(recipe, objective), data)
    if recipe.data not in NAMED and not (data.is_reloadable and data.origin and data.origin.split != "test"):
        # Rows from memory, or only some of a path's: the recipe must not name that path.
        has_path = os.path.exists(os.path.expanduser(recipe.data))
        test = test or (data_of(recipe, "test", kind=data.kind) if has_path else data)
        recipe = recipe.but(data="")
    if networks is None:
        require_room(recipe, chosen, data.shape, len(data))
    snapshot = Path(snapshot).expanduser() if snapshot else None
    with using(chosen):
        trainer = Trainer(recipe, data.values, chosen, data.labels, networks, objective, data.kind)
        if snapshot and os.path.exists(snapshot):
            resume(snapshot, trainer, data.fingerprint)
        model, good = trainer.model, trainer.state()
    model.test_data, model.train_sample = test, data.values[spread_rows(len(data), MAP_POINTS)].clone()
    model.provenance = {"device": describe_device(chosen), "fingerprint": data.fingerprint, "train_images": len(data)}
    model.provenance |= {"name": data.name, "credit": data.credit}
    every = report_every or min(math.ceil(recipe.steps / REPORTS), 200)
    started = time.monotonic() - (model.history[-1]["seconds"] if model.history else 0.0)
    written = time.monotonic()
    try:
        while trainer.steps_done < recipe.steps:
            batches = [trainer.step() for _ in range(min(every, recipe.steps - trainer.steps_done))]
            model.eval()
            with using(chosen):
                terms = _means(batches)
                if "loss" not in terms or not _fits_float16(model):
                    raise _diverged(trainer, good)
                good, seconds = trainer.state(), time.monotonic() - started
            model.history.append({"step": trainer.steps_done, "seconds": seconds, **terms})
            if snapshot and time.monotonic() - written > SECONDS_BETWEEN_SNAPSHOTS:
                write_snapshot(snapshot, trainer, good, data.fingerprint)
                written = time.monotonic()
            if on_progress:
                on_progress(Progress(trainer.steps_done, recipe.steps, terms, seconds, model))
    except KeyboardInterrupt:
        if snapshot:
            write_snapshot(snapshot, trainer, good, data.fingerprint)
        raise
    with using(chosen):
        trainer.fit_codes_to_prior()
    return model.eval()


def _for_data(recipe: Recipe, data: Dataset) -> Recipe:
    """The recipe, suited to these data and naming them and, if it is conditional, their number of classes."""
    recipe, examples = scaling_for(data.kind).suited(recipe), f"{data.kind.noun}s"
    if not len(data):
        raise AevizError(f"There are no {examples} to train on.")
    if recipe.classes:
        if data.labels is None:
            raise AevizError(f"{recipe.name} is trained with labels, and {data.name} has none.")
        if missing := int((data.labels < 0).sum()):
            raise AevizError(
                f"{recipe.name} is trained with labels, and {missing:,} {examples} of {data.name} have none."
            )
        recipe = recipe.but(classes=max(len(data.label_names), int(data.labels.max()) + 1))
    origin = data.origin or Origin("", "all")
    is_named = origin.source == os.path.abspath(os.path.expanduser(recipe.data))
    read_as = origin.options.model_dump() | {"split_seed": origin.seed, "kind": origin.options.kind}
    return recipe.but(data=recipe.data if is_named else origin.source, **read_as)


def _means(batches: list[Terms]) -> dict[str, float]:
    """The mean of each term over the batches that have it. One that is not finite is left out."""
    names = dict.fromkeys(name for batch in batches for name in batch)
    means = {name: float(torch.stack([each[name] for each in batches if name in each]).mean()) for name in names}
    return {name: mean for name, mean in means.items() if math.isfinite(mean)}


def _fits_float16(model: Autoencoder) -> bool:
    """Whether every weight fits float16, in which checkpoints are stored. NaN does not."""
    largest = torch.stack([weight.detach().abs().max() for weight in model.parameters()]).max()
    return bool(largest < torch.finfo(torch.float16).max)


def _diverged(trainer: Trainer, good: dict[str, Tensor]) -> TrainingDiverged:
    failed_at = trainer.steps_done
    trainer.restore(good)
    return TrainingDiverged(
        f"Training diverged: the loss or the weights overflowed to NaN or infinity by step {failed_at}. The learning "
        f"rate of {trainer.recipe.learning_rate:g} is probably too high. The last good weights are from step "
        f"{trainer.steps_done}.",
        trainer.model,
    )
