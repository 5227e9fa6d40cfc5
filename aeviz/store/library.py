"""A user's own models and uploads: renaming, removing and restoring them, and moving them between machines.

`home` is the folder that holds them: the user's aeviz folder or, in a room, a visitor's. It imports no torch.
"""

import contextlib
import io
import json
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import draft_of, past_limit, write_file, write_folder
from aeviz.store.cards import ATLAS, CARD, WEIGHTS, free_folder, read_card, read_checked, require_name
from aeviz.store.names import NAMES, read_names
from aeviz.store.uploads import Upload, rename_upload, uploads

DAYS_RESTORABLE = 30
MAX_MODEL_BYTES = 2**30
FILES = (CARD, WEIGHTS, ATLAS)


@dataclass(frozen=True)
class Removed:
    """A model or an upload that can still be restored."""

    name: str
    kind: str  # "models" or "uploads"
    when: float
    folder: Path


@contextlib.contextmanager
def _changing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AevizError(f"Could not {what}: {error.strerror}.") from error


def own_models(home: Path) -> dict[str, Path]:
    """Every folder among the models, damaged or not."""
    return {path.name: path for path in sorted((home / "models").glob("[!.]*")) if path.is_dir()}


def find_own(name: str, home: Path) -> Path | Upload:
    """The folder of one's own model of this name, or else the upload."""
    if found := own_models(home).get(name) or next((each for each in uploads(home) if each.name == name), None):
        return found
    if name in os.listdir(paths.SHIPPED):
        raise AevizError(f"{name} is shipped with aeviz, so it cannot be removed or renamed.")
    raise AevizError(f"No model or upload of yours is called {name!r}. `aeviz list` shows them.")


def require_unused(name: str, home: Path) -> None:
    """Refuse a name that a new model cannot have."""
    require_name(name)
    if free_folder(name, home / "models").name != name or name in (each.name for each in uploads(home)):
        raise AevizError(f"The name {name} is taken. Choose another.")


def _name_card(folder: Path) -> None:
    """Make the recipe on a card say its folder's name. A damaged card stays as it is."""
    with contextlib.suppress(AevizError):
        read_card(folder)
        fields = json.loads((folder / CARD).read_bytes())
        fields["recipe"]["name"] = folder.name
        write_file(folder / CARD, json.dumps(fields).encode() + b"\n")


def rename(name: str, new_name: str, home: Path) -> None:
    """Give a model or an upload another name."""
    found = find_own(name, home)
    if new_name == name:
        return
    if isinstance(found, Upload):
        if new_name in own_models(home):
            raise AevizError(f"The name {new_name} is taken. Choose another.")
        rename_upload(found, new_name, home)
        return
    require_unused(new_name, home)
    with _changing(f"rename {name}"):
        _name_card(found.rename(found.with_name(new_name)))


def removed(home: Path) -> list[Removed]:
    """What can be restored, the latest first. What was removed too long ago is deleted."""
    found = []
    for folder in home.glob("removed/*/*/[!.]*"):
        when = int(folder.parent.name) / 1e9 if folder.parent.name.isdecimal() else time.time()
        if time.time() - when > DAYS_RESTORABLE * 86400:
            shutil.rmtree(folder.parent, ignore_errors=True)
        elif (kind := folder.parent.parent.name) == "models":
            found.append(Removed(folder.name, kind, when, folder))
        elif upload := Upload.at(folder):
            found.append(Removed(upload.name, kind, when, folder))
    return sorted(found, key=lambda each: -each.when)


def remove(name: str, home: Path) -> None:
    """Put a model or an upload aside, where `restore` finds it."""
    found = find_own(name, home)
    if isinstance(found, Upload):
        rename_upload(found, name, home)  # it may have had a number only for as long as its namesake was there
    folder = found.path.parent if isinstance(found, Upload) else found
    aside = home / "removed" / folder.parent.name / str(time.time_ns())
    with _changing(f"remove {name}"):
        aside.mkdir(parents=True)
        folder.rename(aside / folder.name)
    removed(home)


def restore(name: str, home: Path) -> str:
    """Bring back the latest of this name to be removed, and return its name: numbered, if that is taken now."""
    if not (found := next((each for each in removed(home) if each.name == name), None)):
        raise AevizError(f"Nothing called {name!r} can be restored. `aeviz list --removed` shows what can.")
    place = home / found.kind / found.folder.name
    with _changing(f"restore {name}"):
        place = free_folder(name, place.parent) if place.exists() else place
        place.parent.mkdir(exist_ok=True)
        found.folder.rename(place)
        shutil.rmtree(found.folder.parent, ignore_errors=True)
    if found.kind == "uploads":
        return next(each.name for each in uploads(home) if each.path.parent == place)
    if place.name != name:
        _name_card(place)
    return place.name


def _checked_files(folder: Path) -> dict[str, bytes]:
    card = read_card(folder)
    weights, atlas = (
        read_checked(folder / WEIGHTS, card.weights_sha256),
        read_checked(folder / ATLAS, card.atlas_sha256),
    )
    files = {CARD: (folder / CARD).read_bytes(), WEIGHTS: weights, ATLAS: atlas}
    with contextlib.suppress(AevizError):  # damaged names must not hold the model back
        if read_names(folder / NAMES, card.recipe.latents):
            files[NAMES] = (folder / NAMES).read_bytes()
    return files


def model_archive(folder: Path) -> bytes:
    """A model as one ZIP, which `import_model` takes. Unpacked, it is the model's folder."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in _checked_files(folder).items():
            archive.writestr(f"{folder.resolve().name}/{name}", file)
    return content.getvalue()


def _cards_in(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.rpartition("/")[2] == CARD]


def holds_model(path: Path) -> bool:
    """Whether it is a model's folder, or a ZIP with a card in it."""
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return bool(_cards_in(archive))
    return os.path.isfile(path / CARD)


def _unpacked(source: Path | IO[bytes]) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(source) as archive:
            if len(cards := _cards_in(archive)) != 1:
                raise AevizError(f"A model's ZIP has one {CARD}, and this has {len(cards)}.")
            folder = cards[0].removesuffix(CARD)
            wanted = [*FILES, NAMES] if folder + NAMES in archive.namelist() else FILES
            members = {name: archive.getinfo(folder + name) for name in wanted}
            if (size := sum(member.file_size for member in members.values())) > MAX_MODEL_BYTES:
                raise AevizError(f"The model unpacks to {past_limit(size, MAX_MODEL_BYTES)}.")
            return {name: archive.read(member) for name, member in members.items()}
    except (KeyError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise AevizError(f"This is not a whole model: a ZIP of {', '.join(FILES)}. Download it again.") from error


def import_model(source: Path | IO[bytes], home: Path, name: str | None = None) -> str:
    """Copy a model's folder or ZIP into the library, if it is whole, and return its name there."""
    if name:
        require_unused(name, home)
    files = _checked_files(source) if isinstance(source, Path) and source.is_dir() else _unpacked(source)
    with _changing("import the model"):
        trial = draft_of(home / "models" / "import")
    try:
        write_folder(trial, files)
        _checked_files(trial)
        with _changing("import the model"):
            place = trial.rename(free_folder(name or read_card(trial).recipe.name, trial.parent))
    except AevizError as error:
        raise AevizError(str(error).replace(f"{trial}{os.sep}", "its ")) from error
    finally:
        shutil.rmtree(trial, ignore_errors=True)
    _name_card(place)
    return place.name
