"""A model's card, which is its metadata, and the list of models on this machine. It imports no torch."""

import contextlib
import hashlib
import json
import math
import os
import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import (
    NonNegativeInt,
    PositiveInt,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from aeviz import paths
from aeviz.analysis.measure import Measure
from aeviz.errors import AevizError
from aeviz.recipes.kinds import IMAGES, Kind
from aeviz.recipes.schema import FORMAT_3_FIELDS, LATER_FIELDS, NAME_PATTERN, Recipe, Strict, first_problem

FORMAT = 3  # the newest that is read. A card is written in the oldest format that can hold it
CARD, WEIGHTS, ATLAS = "card.json", "weights.safetensors", "atlas.safetensors"
NAMES = "names.json"
MODEL_FILES = (CARD, WEIGHTS, ATLAS, NAMES)


class DataNote(Strict):
    """What a model was trained on."""

    name: str
    credit: str
    fingerprint: str | None  # of the training pixels; for a wrapped model, of its data's training split
    train_images: int | None
    test_images: int
    label_names: tuple[str, ...]
    factor_names: tuple[str, ...]
    held_out: bool = True  # False if the figures are of the training images, since none were held out

    @model_serializer(mode="wrap")
    def _as_in_format_1(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if name != "held_out" or not value}


class Card(Strict):
    """Everything about a model but its weights. docs/formats.md describes each field."""

    format: int = 1
    recipe: Recipe
    shape: tuple[PositiveInt, ...]
    kind: Kind = IMAGES
    cell: NonNegativeInt = 0  # pixels along the side of one cell of a spatial code
    parameters: int
    data: DataNote
    measures: dict[str, Measure]
    profiles: dict[str, list[float]]
    warnings: tuple[str, ...]
    history: list[dict[str, float]]
    versions: dict[str, str]
    device: str
    weights_sha256: str
    atlas_sha256: str

    @model_validator(mode="after")
    def _shape_fits_kind(self) -> Self:
        if self.shape != (len(self.kind.columns),) if self.kind.columns else len(self.shape) != 3:
            raise ValueError(f"shape: it is not that of one {self.kind.noun}")
        return self

    @model_serializer(mode="wrap")
    def _without_unused_later_fields(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        is_used = {"kind": self.kind != IMAGES, "cell": self.cell > 0}
        return {name: value for name, value in dump(self).items() if is_used.get(name, True)}

    @property
    def latents(self) -> int:
        """How many numbers the code of one example of `shape` has."""
        return self.recipe.latents * math.prod(math.ceil(side / self.cell) for side in self.shape[1:] if self.cell)


def oldest_format(recipe: Recipe, data: DataNote, kind: Kind) -> int:
    """The first format that can hold these, so that a release which cannot read the card says to upgrade."""
    if kind != IMAGES or recipe.network == "spatial" or set(recipe.model_dump()) & set(FORMAT_3_FIELDS):
        return 3
    is_newer = recipe.network == "own" or set(recipe.model_dump()) & set(LATER_FIELDS) or not data.held_out
    return 2 if is_newer else 1


def read_card(folder: Path) -> Card:
    """The card in a model's folder."""
    path = folder / CARD
    try:
        fields = json.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format", 1) not in range(1, FORMAT + 1):
            raise AevizError(f"it has format {fields['format']} and this aeviz reads up to {FORMAT}. Upgrade aeviz")
        recipe = fields.get("recipe") if isinstance(fields, dict) else None
        if isinstance(recipe, dict) and (unknown := recipe.keys() - Recipe.model_fields.keys()):
            raise AevizError(f"its recipe has {min(unknown)!r}, which this aeviz does not know. Upgrade aeviz")
        return Card.model_validate(fields)
    except OSError as error:
        raise AevizError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        raise AevizError(f"{path} is damaged: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise AevizError(f"{path} is damaged: it is not JSON.") from error
    except AevizError as error:
        raise AevizError(f"Cannot use {path}: {str(error).rstrip('.')}.") from error


def read_checked(path: Path, sha256: str) -> bytes:
    """A file of a model, if it is the one that the card describes."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise AevizError(f"Cannot read {path}: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise AevizError(f"{path} is damaged: its checksum is not the one on its card.")
    return content


def checked_files(folder: Path) -> dict[str, bytes]:
    """A model's card, weights and preview file, if they are whole."""
    card = read_card(folder)
    hashes = {WEIGHTS: card.weights_sha256, ATLAS: card.atlas_sha256}
    return {CARD: (folder / CARD).read_bytes()} | {name: read_checked(folder / name, hashes[name]) for name in hashes}


def model_id(folder: Path) -> str:
    """What a saved model is, whatever it is called. Renaming, removing and restoring keep it; a copy has another.

    Some disks reuse inodes and round times, so the weights count too. On one without inodes the name stands in.
    """
    parts: list[object] = [folder.stat().st_ino or folder.name]
    with contextlib.suppress(OSError, AevizError):
        parts += [(folder / WEIGHTS).stat().st_mtime_ns, read_card(folder).weights_sha256]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def folders_in(root: Path) -> list[Path]:
    """The models in a folder, with vae-2 before vae-10. A name that is hidden or not printable is left out."""

    def natural(folder: Path) -> list[str]:
        return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", folder.name)]

    return sorted((card.parent for card in root.glob(f"[!.]*/{CARD}") if card.parent.name.isprintable()), key=natural)


def cards_in(root: Path) -> dict[Path, Card]:
    """The cards of the models in a folder that can be read."""
    cards = {}
    for folder in folders_in(root):
        with contextlib.suppress(AevizError):
            cards[folder] = read_card(folder)
    return cards


def _was_named_first(own: Path, shipped: Path) -> bool:
    """Whether a user's model is older than the shipped one, as the formats of their cards tell."""
    with contextlib.suppress(AevizError):
        return read_card(own).format < read_card(shipped).format
    return False


def names_of(shipped: Iterable[Path], own: Iterable[Path]) -> dict[str, Path]:
    """Models by name, the shipped ones first. Of two namesakes the older keeps the name, and neither is hidden."""
    names = {folder.name: folder for folder in shipped}
    for folder in own:
        name = folder.name
        if name in names and _was_named_first(folder, names[name]):
            names[f"{name} (shipped)"] = names.pop(name)
        names[f"{name} (yours)" if name in names else name] = folder
    return names


def model_folders() -> dict[str, Path]:
    """Every model on this machine, by name."""
    return names_of(folders_in(paths.SHIPPED), folders_in(paths.user_models()))


def list_models() -> list[str]:
    """The names that `aeviz.load` takes."""
    return list(model_folders())


def find_model(model: str | os.PathLike[str]) -> Path:
    """The folder of a model given by name or by path."""
    if isinstance(model, str) and model in (folders := model_folders()):
        return folders[model]
    folder = Path(model).expanduser()
    if os.path.isfile(folder / CARD):
        return folder
    raise AevizError(f"No model is called {str(model)!r}, and no folder there has a {CARD}. `aeviz list` shows them.")


def require_name(name: str) -> None:
    """Refuse what cannot name a model."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise AevizError(f"{name!r} cannot name a model. Use up to 100 letters, digits, dots and dashes.")


def free_folder(name: str, root: Path | None = None, reserved: Container[str] = ()) -> Path:
    """A place in `root`, by default the user's models, for `name`, numbered if that name is taken or reserved."""
    require_name(name)
    root, candidate, number = root or paths.user_models(), name, 1
    while candidate in reserved or any(os.path.lexists(folder / candidate) for folder in (paths.SHIPPED, root)):
        number += 1
        candidate = f"{name[:90]}-run{number}"
    return root / candidate
