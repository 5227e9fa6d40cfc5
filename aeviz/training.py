"""The training loop. It reports progress and never prints."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from aeviz.datasets import Dataset, load_dataset
from aeviz.devices import describe_device, pick_device
from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.model import Autoencoder
from aeviz.recipe import Recipe
from aeviz.recipes import named_recipe
from aeviz.trainer import Trainer

REPORTS = 50
SECONDS_BETWEEN_SNAPSHOTS = 10.0


@dataclass(frozen=True)
class Progress:
    """Where a run stands. `model` is the live model: look, but do not change it."""

    step: int
    steps: int
    terms: dict[str, float]  # means per image since the last report: loss, distortion, and rate, beta or sparsity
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
    data: Dataset | None = None,
    device: str | torch.device = "auto",
    on_progress: Callable[[Progress], object] | None = None,
    report_every: int | None = None,
    snapshot: Path | None = None,
) -> Autoencoder:
    """Train a recipe, or a named one, on `data` or else on the training split of the recipe's data.

    With `snapshot`, the run is written to that file as it goes and when it is interrupted, and a later call goes on
    from it to the same weights. An exception raised by `on_progress` stops the run.
    """
    recipe = named_recipe(recipe) if isinstance(recipe, str) else recipe
    chosen = pick_device(device)
    data = load_dataset(recipe.data) if data is None else data
    if not len(data):
        raise AevizError("There are no images to train on.")
    trainer = Trainer(recipe, data.pixels, chosen)
    model = trainer.model
    if snapshot and snapshot.exists():
        _resume(trainer, snapshot)
    every = report_every or min(math.ceil(recipe.steps / REPORTS), 200)
    started = time.monotonic() - (model.history[-1]["seconds"] if model.history else 0.0)
    good, written = trainer.state(), time.monotonic()
    try:
        while trainer.steps_done < recipe.steps:
            batches = [trainer.step() for _ in range(min(every, recipe.steps - trainer.steps_done))]
            terms = {name: float(torch.stack([batch[name] for batch in batches]).mean()) for name in batches[0]}
            if not (math.isfinite(terms["loss"]) and _storable(model)):
                raise _diverged(trainer, good)
            good, seconds = trainer.state(), time.monotonic() - started
            model.history.append({"step": trainer.steps_done, "seconds": seconds, **terms})
            if snapshot and time.monotonic() - written > SECONDS_BETWEEN_SNAPSHOTS:
                _write_snapshot(snapshot, good, model)
                written = time.monotonic()
            if on_progress:
                on_progress(Progress(trainer.steps_done, recipe.steps, terms, seconds, model))
    except KeyboardInterrupt:
        if snapshot:
            _write_snapshot(snapshot, good, model)
        raise
    trainer.fit_codes_to_prior()
    model.provenance = {"device": describe_device(chosen), "fingerprint": data.fingerprint, "train_images": len(data)}
    return model.eval()


def _storable(model: Autoencoder) -> bool:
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


def _write_snapshot(path: Path, state: dict[str, Tensor], model: Autoencoder) -> None:
    history = [row for row in model.history if row["step"] <= int(state["steps"])]
    about = {"recipe": model.recipe.model_dump_json(), "history": json.dumps(history)}
    write_file(path, safetensors.torch.save(state, about))


def _resume(trainer: Trainer, path: Path) -> None:
    try:
        with safetensors.safe_open(path, "pt") as file:
            about = file.metadata()
        if about["recipe"] != trainer.recipe.model_dump_json():
            raise AevizError(f"{path} belongs to a run of another recipe. Delete it to start again.")
        trainer.restore(safetensors.torch.load(path.read_bytes()))
        trainer.model.history = json.loads(about["history"])
    except (safetensors.SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise AevizError(f"The interrupted run in {path} cannot be resumed. Delete it to start again.") from error
