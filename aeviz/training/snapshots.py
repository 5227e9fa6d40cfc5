"""An interrupted run, in one file from which it goes on to the same weights."""

import json
import warnings
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.recipes.schema import Reading, Recipe
from aeviz.training.step import MEMORY, Trainer


class SnapshotWarning(UserWarning):
    """A snapshot could not be written."""


def write_snapshot(path: Path, trainer: Trainer, state: dict[str, Tensor], fingerprint: str) -> None:
    """Store an earlier `trainer.state()`, of a run on the data with this fingerprint."""
    history = [row for row in trainer.model.history if row["step"] <= int(state["steps"])]
    about = {"recipe": trainer.recipe.model_dump_json(), "history": json.dumps(history), "fingerprint": fingerprint}
    write_file(path, safetensors.torch.save(state, about))


def keep_snapshot(path: Path, trainer: Trainer, state: dict[str, Tensor], fingerprint: str) -> None:
    """`write_snapshot`, with a warning in place of an error: a full disk must not end a run."""
    try:
        write_snapshot(path, trainer, state, fingerprint)
    except AevizError as error:
        warnings.warn(
            f"{error} Training goes on, but an interruption would lose its latest steps.", SnapshotWarning, stacklevel=3
        )


def resume(path: Path, trainer: Trainer, fingerprint: str) -> None:
    """Put the trainer where the stored run stopped."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            about = file.metadata()
        # Fields that the snapshot lacks take their defaults. The data may have moved, so it is their pixels that count.
        where = {name: getattr(trainer.recipe, name) for name in ("data", "split_seed", *Reading.model_fields)}
        if Recipe(**json.loads(about["recipe"])).but(**where) != trainer.recipe:
            raise AevizError(f"{path} belongs to a run of another recipe. Delete it to start again.")
        if about.get("fingerprint", fingerprint) != fingerprint:
            raise AevizError(f"{path} belongs to a run on other data. Delete it to start again.")
        state = safetensors.torch.load(path.read_bytes())
        if "log_beta" in state:  # where the first release kept the multiplier
            state[MEMORY + "log_beta"] = state.pop("log_beta")
        trainer.restore(state)
        trainer.model.history = json.loads(about["history"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AevizError(f"The interrupted run in {path} cannot be resumed. Delete it to start again.") from error
