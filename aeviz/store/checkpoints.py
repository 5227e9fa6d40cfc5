"""Saving and loading: safetensors beside a JSON card. Nothing is ever unpickled."""

import contextlib
import copy
import hashlib
import os
import platform
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from aeviz import __version__, paths
from aeviz.analysis.evaluation import evaluate
from aeviz.datasets import Data, Dataset, data_of, load_dataset
from aeviz.devices import describe_device, pick_device
from aeviz.errors import AevizError
from aeviz.files import write_folder
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.own_networks import Networks
from aeviz.model.spatial import new_model
from aeviz.store.cards import (
    ATLAS,
    CARD,
    WEIGHTS,
    Card,
    DataNote,
    find_model,
    free_folder,
    oldest_format,
    read_card,
    read_checked,
)
from aeviz.store.preview_codes import make_preview_codes
from aeviz.wrapping import Wrapped
from aeviz.wrapping.pretrained import load_pretrained


def held_out(model: Autoencoder, test: Data | None) -> Dataset:
    """The data to measure a model on: `test`, or else the test split of its own."""
    if test is None:
        return model.test_data or data_of(model.recipe, "test", kind=model.kind)
    if not len(images := model.dataset(test, "test")):
        raise AevizError(f"There are no test {model.kind.noun}s to measure the model on.")
    return images


def _training_fingerprint(test: Dataset) -> str:
    """The fingerprint of the training split that goes with these images. Models that share it can be compared."""
    if (origin := test.origin) and origin.split == "test":
        with contextlib.suppress(AevizError):  # the files may be gone
            return load_dataset(origin.source, "train", seed=origin.seed, **origin.options.reading).fingerprint
    return test.fingerprint


def _weights_file(weights: Mapping[str, Tensor]) -> bytes:
    return safetensors.torch.save({name: each.to("cpu", copy=True).contiguous() for name, each in weights.items()})


def describe(model: Autoencoder, test: Dataset, weights: bytes | None = None) -> tuple[Card, bytes]:
    """Measure a model on held-out data, and return its card and its file of preview codes."""
    report = evaluate(model, test)
    preview = safetensors.torch.save(make_preview_codes(model, test))
    known, parameters = model.provenance, list[Tensor](model.parameters())
    if isinstance(model, Wrapped):
        known, parameters = {"fingerprint": _training_fingerprint(test)}, model.encoder.copies.weights()
        report.warnings += filter(None, [model.clamping])
    data = DataNote(
        name=known.get("name", test.name),
        credit=known.get("credit", test.credit),
        fingerprint=known.get("fingerprint"),
        train_images=known.get("train_images"),
        test_images=len(test),
        label_names=test.label_names,
        factor_names=test.factor_names,
        held_out=known.get("train_images") != len(test) or known["fingerprint"] != test.fingerprint,
    )
    card = Card(
        format=oldest_format(model.recipe, data, model.kind),
        recipe=model.recipe,
        shape=model.shape,
        kind=model.kind,
        cell=model.cell,
        parameters=sum(weight.numel() for weight in parameters),
        data=data,
        measures=report.measures,
        profiles={name: [float(f"{value:.5g}") for value in values] for name, values in report.profiles.items()},
        warnings=tuple(report.warnings),
        history=[{name: float(f"{value:.6g}") for name, value in row.items()} for row in model.history],
        versions={"aeviz": __version__, "torch": str(torch.__version__), "python": platform.python_version()},
        device=model.provenance.get("device", describe_device(model.device)),
        weights_sha256=hashlib.sha256(weights or _weights_file(model.weights())).hexdigest(),
        atlas_sha256=hashlib.sha256(preview).hexdigest(),
    )
    return card, preview


def pack(model: Autoencoder, test: Dataset) -> dict[str, bytes]:
    """The files of a checkpoint. The figures are those of the rounded weights that are stored."""
    weights, stored = _weights_file(model.stored_weights()), model.eval()
    if model.recipe.network != "own":
        stored = copy.deepcopy(model, {id(model.test_data): model.test_data})
        stored.restore(safetensors.torch.load(weights))
    if not all(value.isfinite().all() for value in stored.parameters()):
        raise AevizError("The weights contain NaN or values too large for float16, so the model cannot be saved.")
    card, preview = describe(stored, test, weights)
    return {WEIGHTS: weights, ATLAS: preview, CARD: card.model_dump_json().encode() + b"\n"}


def _rescue(files: Mapping[str, bytes], name: str) -> Path | None:
    """Write a model to the user's aeviz folder or else among the system's temporary files, and return where."""
    with contextlib.suppress(AevizError):
        write_folder(kept := free_folder(name, paths.home() / "rescued"), files)
        return kept
    with contextlib.suppress(AevizError, OSError):
        write_folder(kept := Path(tempfile.gettempdir(), f"aeviz-{name}-{uuid.uuid4().hex[:8]}"), files)
        return kept
    return None


def write_checkpoint(files: Mapping[str, bytes], name: str, folder: Path | None) -> Path:
    """Write a packed model to `folder`, or among the user's models. If that fails, the error says where it is kept."""
    try:
        destination = folder or free_folder(name)
        write_folder(destination, files)
    except AevizError as error:
        if kept := _rescue(files, name):
            raise AevizError(f"{error} The model is kept in {kept}.") from error
        raise
    return destination


def save(model: Autoencoder, folder: str | os.PathLike[str] | None = None, *, test: Data | None = None) -> Path:
    """Write a checkpoint and return its folder: by default a new one among the user's models.

    It is measured on `test`, or else on the test split of the data that it was trained on. Data from memory have
    none: the training images are then measured, and the card says so. A saved model is never overwritten. If the
    folder cannot be written, the error says where the model was kept instead.
    """
    files = pack(model, held_out(model, test))
    return write_checkpoint(files, model.recipe.name, None if folder is None else Path(folder).expanduser())


def load(
    model: str | os.PathLike[str], device: str | torch.device = "auto", *, networks: Networks | None = None
) -> Autoencoder:
    """A model by name, from its folder, or "hf:OWNER/MODEL", in float32, on CUDA, else MPS, else the CPU.

    One that has your own `networks` needs them again as they were given to `train` or `wrap`, with any weights.
    """
    if isinstance(model, str) and model.startswith("hf:") and networks is None:
        return load_pretrained(model).to(pick_device(device))
    folder = find_model(model)
    card = read_card(folder)
    if networks is not None and card.recipe.network != "own":
        raise AevizError(f"{folder.name} has aeviz's own networks. Load it without networks=.")
    if networks is None:
        loaded = new_model(card.recipe, card.shape, card.kind)
    elif card.recipe.wrapping:
        loaded = Wrapped.again(networks, card.recipe, card.shape, device)
    else:
        loaded = Autoencoder.around(networks, card.recipe, card.shape, card.kind)
    try:
        loaded.restore(safetensors.torch.load(read_checked(folder / WEIGHTS, card.weights_sha256)))
    except (RuntimeError, safetensors.SafetensorError) as error:
        wanted = "these networks" if networks else "the recipe on its card"
        raise AevizError(f"The weights in {folder} do not fit {wanted}.") from error
    loaded.history = list(card.history)
    training_data = card.data.model_dump(include={"name", "credit", "fingerprint", "train_images"})
    loaded.provenance = {"device": card.device} | training_data
    return (loaded if card.recipe.wrapping else loaded.to(pick_device(device))).eval()
