"""`aeviz rename`, `remove`, `restore`, `download` and `import`: a user's own models and uploads."""

import contextlib
import os
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from aeviz import paths
from aeviz.cli.options import Pictures
from aeviz.cli.terminal import warn
from aeviz.errors import AevizError, Ambiguous
from aeviz.files import write_file
from aeviz.store import library
from aeviz.store.cards import find_model, folders_in, read_card
from aeviz.store.public import is_private, public_name, what_goes_out
from aeviz.store.uploads import receiving, rename_upload, uploads

Name = Annotated[str, typer.Argument(help="From `aeviz list`. If both kinds have it, model:NAME or upload:NAME.")]


def rename(name: Name, new_name: str) -> None:
    """Give one of your models or uploads another name."""
    found = library.find_own(name, paths.home())
    library.rename(found.key, new_name, paths.home())
    print(f"{found.name} is now {new_name}.")


def remove(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Remove one of your models or uploads. `aeviz restore` brings it back."""
    home = paths.home()
    found = library.find_own(name, home)
    key = found.key  # its name may pass to another while the question waits
    warn(library.removal_warning(found, home))
    with contextlib.suppress(typer.Abort):
        yes = yes or typer.confirm(f"Remove the {found.noun} {found.name}?")
    if not yes:
        raise AevizError("Nothing was removed. To remove without being asked, add --yes.")
    library.remove(key, home)
    has_namesake = sum(each.name == found.name for each in library.removed(home)) > 1
    undo = shlex.quote(key if has_namesake else name)
    print(f"Removed {found.name}. For {library.DAYS_RESTORABLE} days this undoes it: aeviz restore {undo}")


def restore(name: Annotated[str, typer.Argument(help="From `aeviz list --removed`.")]) -> None:
    """Undo `aeviz remove`."""
    print(f"Restored {library.restore(name, paths.home())}.")


def download(
    name: Name,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default NAME.zip, or the upload's name.")] = None,
    pictures: Pictures = False,
) -> None:
    """Write any model as one ZIP, which `aeviz import` takes, or a copy of an upload."""
    shipped = [library.Entry(folder.name, "models", folder) for folder in folders_in(paths.SHIPPED)]
    found = library.pick(name, shipped + library.entries(paths.home()))
    folder = found.folder if found else find_model(name)
    if upload := next((each for each in uploads(paths.home()) if each.path.parent == folder), None):
        out, content, note = out or Path(upload.path.name), upload.path.read_bytes(), "It is a copy of your upload."
    else:
        card, content = read_card(folder), library.model_archive(folder, pictures)
        out, note = out or Path(f"{public_name(folder.resolve().name, card)}.zip"), what_goes_out(card, pictures)
        note += " To include your pictures, add --with-pictures." if is_private(card) and not pictures else ""
        if damage := library.damage_of(folder):
            warn(f"{damage} The download has no names.")
    if os.path.lexists(out):
        raise AevizError(f"{out} already exists and aeviz never overwrites it. Choose another with --out.")
    write_file(out, content)
    print(f"Wrote {out}. {note}")


def import_(
    path: Annotated[Path, typer.Argument(help="A model's ZIP or folder, or a file of data for the Train page.")],
    name: Annotated[str | None, typer.Option(help="By default the one that it has.")] = None,
) -> None:
    """Copy a model, or a file of data, into your library."""
    home = paths.home()
    if library.holds_model(path):
        print(f"Imported the model {library.import_model(path, home, name)}.")
        return
    if not path.is_file():
        raise AevizError(f"{path} is neither a model's folder nor a file.")

    from aeviz.datasets import load_dataset

    with contextlib.suppress(Ambiguous):  # the Train page has the options that settle it
        load_dataset(path, "all")
    try:
        with receiving(path.name, home) as (copy, key):
            if name:
                rename_upload(copy.parent, name, [each.name for each in library.entries(home)])
            shutil.copyfile(path, copy)
    except OSError as error:
        raise AevizError(f"Could not import {path}: {error.strerror}.") from error
    print(f"Imported the data {next(each.name for each in uploads(home) if each.key == key)}.")
