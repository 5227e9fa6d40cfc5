"""Fetching an autoencoder of `diffusers` from Hugging Face: its settings and safetensors, never code or a pickle."""

import contextlib
import importlib.util
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from aeviz.errors import AevizError, first_line

CONFIG, WEIGHTS = "config.json", "diffusion_pytorch_model.safetensors"
IN_PIPELINES = "vae"  # the folder of a whole pipeline's autoencoder
OnProgress = Callable[[float], object]


def require_libraries() -> None:
    if importlib.util.find_spec("diffusers") is None:
        raise AevizError("Models from Hugging Face need the extra `photos`. Run `pip install diffusers`.")


def autoencoder_class(folder: Path) -> Any:
    """The class that a model's settings name, if it is one of the autoencoders that `diffusers` itself has."""
    from diffusers.models import autoencoders

    try:
        name = json.loads((folder / CONFIG).read_bytes()).get("_class_name")
    except (OSError, ValueError, AttributeError) as error:
        raise AevizError(f"Cannot read {folder / CONFIG}: {first_line(error)}") from error
    if not isinstance(found := vars(autoencoders).get(str(name)), type):
        what = f"a {name}" if name else "no model of diffusers"
        raise AevizError(f"This is {what}, and not an autoencoder that the installed diffusers knows.")
    return found


def _reporting_bar(on_progress: OnProgress) -> Any:
    """A class of progress bar that also gives `on_progress` the fraction that has arrived."""
    from tqdm.auto import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        arrived = 0.0

        def update(self, n: float | None = 1) -> bool | None:
            self.arrived += n or 0
            on_progress(min(1.0, self.arrived / self.total) if self.total else 0.0)
            return super().update(n)

    return Bar


def _fetch(repository: str, file: str, on_progress: OnProgress | None = None) -> Path | None:
    """A file in Hugging Face's cache, downloaded if it is not there yet; None if the repository lacks it."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    if cached := try_to_load_from_cache(repository, file):  # it also remembers which files do not exist
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(repository, file, tqdm_class=on_progress and _reporting_bar(on_progress)))
    except errors.RemoteEntryNotFoundError:
        return None


@contextlib.contextmanager
def _explained(repository: str) -> Iterator[None]:
    from huggingface_hub import constants, errors

    try:
        yield
    except errors.HFValidationError as error:
        raise AevizError(f"{repository!r} is no folder, nor a name such as stabilityai/sd-vae-ft-mse.") from error
    except errors.GatedRepoError as error:
        raise AevizError(f"{repository} is gated. Accept its terms on Hugging Face, and run: hf auth login") from error
    except errors.RepositoryNotFoundError as error:
        raise AevizError(f"Hugging Face has no model {repository}, or none that you may read.") from error
    except errors.LocalEntryNotFoundError as error:
        raise AevizError(
            f"{repository} is not downloaded yet, and Hugging Face cannot be reached or refuses it. Its {CONFIG} and "
            f"{WEIGHTS} are needed in {constants.HF_HUB_CACHE}. Go online once, or put both in a folder and load "
            "hf:FOLDER."
        ) from error
    except (OSError, errors.HTTPError) as error:  # type: ignore[attr-defined]
        raise AevizError(f"Could not download {repository}: {first_line(error)}") from error


def model_folder(name: str, on_progress: OnProgress | None = None) -> Path:
    """The folder with the files of OWNER/MODEL, of OWNER/MODEL/FOLDER, or of a folder on this machine."""
    require_libraries()
    is_local = bool(name) and os.path.isdir(local := Path(name).expanduser())
    repository, inside = (name, []) if is_local else ("/".join(name.split("/")[:2]), name.split("/")[2:])

    def find(*parts: str, on_progress: OnProgress | None = None) -> Path | None:
        if is_local:
            return path if (path := local.joinpath(*parts)).is_file() else None
        return _fetch(repository, "/".join(parts), on_progress)

    with _explained(repository):
        for place in (inside, [*inside, IN_PIPELINES]):
            if config := find(*place, CONFIG):
                autoencoder_class(config.parent)  # before gigabytes of something else are fetched
                if weights := find(*place, WEIGHTS, on_progress=on_progress):
                    return weights.parent
                raise AevizError(f"{name} has no {WEIGHTS}. aeviz reads only safetensors: a pickle can run code.")
    raise AevizError(f"{name} holds no autoencoder of diffusers: it has no {CONFIG}, and none in {IN_PIPELINES}/.")


def is_downloaded(name: str) -> bool:
    """Whether loading this model needs no network."""
    if importlib.util.find_spec("diffusers") is None:
        return False
    if os.path.isdir(os.path.expanduser(name)):
        return True
    from huggingface_hub import try_to_load_from_cache

    repository, inside = "/".join(name.split("/")[:2]), name.split("/")[2:]
    files = ("/".join([*place, WEIGHTS]) for place in (inside, [*inside, IN_PIPELINES]))
    return any(isinstance(try_to_load_from_cache(repository, file), str) for file in files)
