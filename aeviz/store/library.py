"""A user's own models and uploads: renaming, removing and restoring them, and moving them between machines.

`home` is the folder that holds them: the user's aeviz folder or, in a room, a visitor's.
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

from aeviz import files, paths
from aeviz.errors import AevizError
from aeviz.store import cards
from aeviz.store.cards import CARD, MODEL_FILES, NAMES, WEIGHTS, free_folder, model_id, read_card
from aeviz.store.names import read_names
from aeviz.store.public import public_files, public_folder, public_name
from aeviz.store.uploads import Upload, rename_upload, uploads

DAYS_RESTORABLE = 30
MAX_MODEL_BYTES = 2**30


@dataclass(frozen=True)
class Entry:
    """A model or an upload in a library."""

    name: str
    kind: str  # "models" or "uploads"
    folder: Path
    when: float = 0.0  # it was removed, if it was

    @property
    def noun(self) -> str:
        return self.kind.removesuffix("s")

    @property
    def key(self) -> str:
        """What it is, whatever it is called. It stands wherever a function here takes a name."""
        return f"{self.noun}:{model_id(self.folder) if self.kind == 'models' else self.folder.name}"


@contextlib.contextmanager
def _changing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AevizError(f"Could not {what}: {error.strerror}.") from error


def entries(home: Path) -> list[Entry]:
    """Every model, damaged or not, and every upload."""
    models = [Entry(path.name, "models", path) for path in sorted(home.glob("models/[!.]*")) if path.is_dir()]
    return models + [Entry(each.name, "uploads", each.path.parent) for each in uploads(home)]


def pick(name: str, among: list[Entry]) -> Entry | None:
    """The first with this key, `model:NAME`, `upload:NAME` or name. A name that both kinds have is refused."""
    if exact := [each for each in among if name in (each.key, f"{each.noun}:{each.name}")]:
        return exact[0]
    found = [each for each in among if each.name == name]
    if len({each.kind for each in found}) > 1:
        raise AevizError(f"A model and an upload are both called {name}. Say model:{name} or upload:{name}.")
    return found[0] if found else None


def find_own(name: str, home: Path) -> Entry:
    """One's own model or upload, as `pick` finds it."""
    if found := pick(name, entries(home)):
        return found
    if name in os.listdir(paths.SHIPPED):
        raise AevizError(f"{name} is shipped with aeviz, so it cannot be removed or renamed.")
    raise AevizError(f"No model or upload of yours is called {name!r}. `aeviz list` shows them.")


def require_unused(name: str, home: Path) -> None:
    """Refuse a name that a new model cannot have."""
    if free_folder(name, home / "models").name != name or name in (each.name for each in uploads(home)):
        raise AevizError(f"The name {name} is taken. Choose another.")


def damage_of(folder: Path, with_names: bool = True) -> str:
    """What is wrong with a model's files, or an empty text. It names no path, so a visitor may read it."""
    try:
        cards.checked_files(folder)
        if with_names:
            read_names(folder / NAMES, read_card(folder).recipe.latents)
    except AevizError as error:
        return str(error).replace(f"{folder}{os.sep}", "")
    return ""


def removal_warning(entry: Entry, home: Path) -> str:
    """Which models would lose their images with this upload, or an empty text."""
    saved = cards.cards_in(home / "models") if entry.kind == "uploads" else {}
    users = [folder.name for folder, card in saved.items() if Path(card.recipe.data).parent.name == entry.folder.name]
    return f"Without {entry.name}, these models cannot be explored or evaluated: {', '.join(users)}." if users else ""


def _share_marks(folder: Path) -> list[Path]:
    """The model's own mark, and one that a release made for its weights, unless this copy of them came later."""
    marks = folder.parent.parent / "shared"
    with contextlib.suppress(OSError, AevizError):
        by_weights = marks / read_card(folder).weights_sha256
        if os.path.getmtime(by_weights) >= os.path.getmtime(folder / WEIGHTS):
            return [marks / model_id(folder), by_weights]
    return [marks / model_id(folder)]


def is_shared(folder: Path) -> bool:
    """Whether the host lets visitors open this model of hers."""
    return any(mark.exists() for mark in _share_marks(folder))


def set_shared(folder: Path, shared: bool) -> None:
    """Let visitors open the `public_folder` of this model, which is made now, or no longer."""
    for mark in _share_marks(folder):
        mark.unlink(missing_ok=True)
    if shared:
        public_folder(folder)
        files.write_file(_share_marks(folder)[0], b"")


def _rename_card(folder: Path) -> None:
    """Set the recipe's name on a card to its folder's name. A damaged card stays as it is."""
    with contextlib.suppress(AevizError):
        read_card(folder)
        fields = json.loads((folder / CARD).read_bytes())
        fields["recipe"]["name"] = folder.name
        files.write_file(folder / CARD, json.dumps(fields).encode() + b"\n")


def rename(name: str, new_name: str, home: Path) -> None:
    """Give a model or an upload another name."""
    found = find_own(name, home)
    if new_name == found.name:
        return
    if found.kind == "uploads":
        rename_upload(found.folder, new_name, [each.name for each in entries(home)])
        return
    require_unused(new_name, home)
    with _changing(f"rename {found.name}"):
        _rename_card(files.rename(found.folder, found.folder.with_name(new_name)))


def removed(home: Path) -> list[Entry]:
    """What can be restored, the latest first. What was removed too long ago is deleted."""
    found = []
    for folder in home.glob("removed/*/*/[!.]*"):
        when = int(folder.parent.name) / 1e9 if folder.parent.name.isdecimal() else time.time()
        if time.time() - when > DAYS_RESTORABLE * 86400:
            shutil.rmtree(folder.parent, ignore_errors=True)
        elif (kind := folder.parent.parent.name) == "models":
            found.append(Entry(folder.name, kind, folder, when))
        elif upload := Upload.at(folder):
            found.append(Entry(upload.name, kind, folder, when))
    return sorted(found, key=lambda each: -each.when)


def remove(name: str, home: Path) -> None:
    """Put a model or an upload aside, where `restore` finds it."""
    found = find_own(name, home)
    if found.kind == "uploads":
        rename_upload(found.folder, found.name)  # store its name, in case it is only numbered for a namesake
    aside = home / "removed" / found.kind / str(time.time_ns())
    with _changing(f"remove {found.name}"):
        aside.mkdir(parents=True)
        files.rename(found.folder, aside / found.folder.name)
    removed(home)


def restore(name: str, home: Path) -> str:
    """Bring back the latest of this name to be removed, and return its name: numbered, if that is taken now."""
    if not (found := pick(name, removed(home))):
        raise AevizError(f"Nothing called {name!r} can be restored. `aeviz list --removed` shows what can.")
    place = home / found.kind / found.folder.name
    with _changing(f"restore {found.name}"):
        place = free_folder(found.name, place.parent) if place.exists() else place
        place.parent.mkdir(exist_ok=True)
        files.rename(found.folder, place)
        shutil.rmtree(found.folder.parent, ignore_errors=True)
    if place.name != found.folder.name:
        _rename_card(place)
    return next(each.name for each in entries(home) if each.folder == place)


def model_archive(folder: Path, pictures: bool = False) -> bytes:
    """A model's `public_files` as one ZIP, which `import_model` takes. Unpacked, it is a model's folder."""
    content, inside = io.BytesIO(), public_name(folder.resolve().name, read_card(folder))
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in public_files(folder, pictures).items():
            archive.writestr(f"{inside}/{name}", file)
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
            if len(found := _cards_in(archive)) != 1:
                held = f"{len(found)} models" if found else "no model"
                raise AevizError(f"This ZIP holds {held}. Give one that Download, or `aeviz download`, wrote.")
            folder, inside = found[0].removesuffix(CARD), archive.namelist()
            members = {name: archive.getinfo(folder + name) for name in MODEL_FILES if folder + name in inside}
            if (size := sum(member.file_size for member in members.values())) > MAX_MODEL_BYTES:
                raise AevizError(f"The model unpacks to {files.past_limit(size, MAX_MODEL_BYTES)}.")
            return {name: archive.read(member) for name, member in members.items()}
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise AevizError("This is not a whole model's ZIP. Download it again.") from error


def import_model(source: Path | IO[bytes], home: Path, name: str | None = None) -> str:
    """Copy a model's folder or ZIP into the library, if it is whole, and return its name there."""
    if name:
        require_unused(name, home)
    with _changing("import the model"):
        if isinstance(source, Path) and source.is_dir():
            contents = {each: (source / each).read_bytes() for each in MODEL_FILES if (source / each).exists()}
        else:
            contents = _unpacked(source)
        trial = files.draft_of(home / "models" / "import")
        try:
            files.write_folder(trial, contents)
            if damage := damage_of(trial):
                raise AevizError(f"This is not a whole model. {damage}")
            place = files.rename(trial, free_folder(name or read_card(trial).recipe.name, trial.parent))
        finally:
            shutil.rmtree(trial, ignore_errors=True)
    _rename_card(place)
    return place.name
