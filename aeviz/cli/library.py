"""`aeviz rename`, `remove`, `restore`, `download` and `import`: a user's own models and uploads."""

import contextlib
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from aeviz import paths
from aeviz.errors import AevizError, Ambiguous
from aeviz.files import write_file
from aeviz.store import library
from aeviz.store.cards import find_model
from aeviz.store.uploads import Upload, receiving, rename_upload, uploads

Name = Annotated[str, typer.Argument(help="One of your models or uploads, from `aeviz list`.")]


def rename(name: Name, new_name: str) -> None:
    """Give one of your models or uploads another name."""
    library.rename(name, new_name, paths.home())
    print(f"{name} is now {new_name}.")


def remove(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Remove one of your models or uploads. `aeviz restore` brings it back."""
    kind = "upload" if isinstance(library.find_own(name, paths.home()), Upload) else "model"
    try:
        agreed = yes or typer.confirm(f"Remove the {kind} {name}?")
    except typer.Abort:
        agreed = False
    if not agreed:
        raise AevizError("Nothing was removed. To remove without being asked, add --yes.")
    library.remove(name, paths.home())
    print(f"Removed {name}. For {library.DAYS_RESTORABLE} days this undoes it: aeviz restore {shlex.quote(name)}")


def restore(name: Annotated[str, typer.Argument(help="From `aeviz list --removed`.")]) -> None:
    """Undo `aeviz remove`."""
    print(f"Restored {library.restore(name, paths.home())}.")


def download(
    name: Annotated[str, typer.Argument(help="Any model, or one of your uploads.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default NAME.zip, or the upload's name.")] = None,
) -> None:
    """Write a model as one ZIP, which `aeviz import` takes, or a copy of an upload."""
    upload = next((each for each in uploads(paths.home()) if each.name == name), None)
    out = out or Path(upload.path.name if upload else f"{find_model(name).resolve().name}.zip")
    if out.exists():
        raise AevizError(f"{out} already exists and aeviz never overwrites it. Choose another with --out.")
    write_file(out, upload.path.read_bytes() if upload else library.model_archive(find_model(name)))
    print(f"Wrote {out}")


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
                rename_upload(Upload(name, copy), name, home)
            shutil.copyfile(path, copy)
    except OSError as error:
        raise AevizError(f"Could not import {path}: {error.strerror}.") from error
    print(f"Imported the data {next(each.name for each in uploads(home) if each.key == key)}.")
