"""An interrupted run, in one file from which it goes on to the same weights."""

import hashlib
import json
import warnings
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.recipes.schema import Reading, Recipe
from aeviz.training.step import MEMORY, Trainer

BLANK = "0" * 64  # the file's SHA-256 is taken with this in its own place


class SnapshotWarning(UserWarning):
    """A snapshot could not be written."""


def snapshot_path(recipe: Recipe, fingerprint: str, device: torch.device, home: Path | None = None) -> Path:
    """Where the commands and the app keep the snapshot of this run."""
    identity = hashlib.sha256(f"{recipe.model_dump_json()} {fingerprint} {device.type}".encode()).hexdigest()
    return (home or paths.home()) / "interrupted" / f"{identity[:16]}.safetensors"


def write_snapshot(path: Path, trainer: Trainer, state: dict[str, torch.Tensor], fingerprint: str) -> None:
    """Store an earlier `trainer.state()`. A failure only warns, since a full disk must not end a run."""
    history = [row for row in trainer.model.history if row["step"] <= int(state["steps"])]
    about = {"recipe": trainer.recipe.model_dump_json(), "history": json.dumps(history), "fingerprint": fingerprint}
    content = safetensors.torch.save(state, about | {"sha256": BLANK})
    try:
        write_file(path, _with_checksum(content, BLANK, hashlib.sha256(content).hexdigest()))
    except AevizError as error:
        message = f"{error} Training goes on, but an interruption would lose its latest steps."
        warnings.warn(message, SnapshotWarning, stacklevel=3)


def _with_checksum(content: bytes, old: str, new: str) -> bytes:
    return content.replace(f'"sha256":"{old}"'.encode(), f'"sha256":"{new}"'.encode(), 1)


def resume(path: Path, trainer: Trainer, fingerprint: str) -> None:
    """Put the trainer where the stored run stopped."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            about, content = file.metadata(), path.read_bytes()
        if set(about) - {"recipe", "history", "fingerprint"}:  # the first two releases stored no checksum
            blanked = _with_checksum(content, about["sha256"], BLANK)
            if hashlib.sha256(blanked).hexdigest() != about["sha256"]:
                raise ValueError("The checksum differs.")
        # Fields that the snapshot lacks take their defaults. The data may have moved, so it is their pixels that count.
        where = {name: getattr(trainer.recipe, name) for name in ("data", "split_seed", *Reading.model_fields)}
        if Recipe(**json.loads(about["recipe"])).but(**where) != trainer.recipe:
            raise AevizError(f"{path} belongs to a run of another recipe. Delete it to start again.")
        if about.get("fingerprint", fingerprint) != fingerprint:
            raise AevizError(f"{path} belongs to a run on other data. Delete it to start again.")
        state = safetensors.torch.load(content)
        if "log_beta" in state:  # where the first release kept the multiplier
            state[MEMORY + "log_beta"] = state.pop("log_beta")
        trainer.restore(state)
        trainer.model.history = json.loads(about["history"])
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AevizError(f"The snapshot {path} is damaged and cannot be resumed. Delete it to start again.") from error
