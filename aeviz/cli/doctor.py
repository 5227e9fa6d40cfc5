"""`aeviz doctor`: what is installed, which device is used and why, and what to do about anything amiss."""

import importlib.metadata
import platform
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import typer

from aeviz import __version__, paths
from aeviz.cli.models import print_table
from aeviz.cli.options import Device
from aeviz.errors import AevizError, first_line
from aeviz.files import readable, require_writable
from aeviz.store.cards import model_folders
from aeviz.store.library import damage_of

LITTLE_SPACE = 200 * 2**20
REINSTALL = "`pip install -r requirements.txt -e .` in a clone installs the tested versions."
OTHER_TORCH = "Install the PyTorch for this card and driver: see docs/install.md."


class Finding(NamedTuple):
    subject: str
    state: str
    advice: str | None = None  # given only if something is amiss


def _system() -> Iterator[Finding]:
    yield Finding("aeviz", f"{__version__}, in {paths.PACKAGE}")
    yield Finding("Python", f"{platform.python_version()}, {sys.executable}")
    yield Finding("system", platform.platform())


def _packages() -> Iterator[Finding]:
    from packaging.requirements import Requirement

    for needed in map(Requirement, importlib.metadata.requires("aeviz") or []):
        is_optional = needed.marker is not None and not needed.marker.evaluate({"extra": ""})
        try:
            found = importlib.metadata.version(needed.name)
        except importlib.metadata.PackageNotFoundError:
            found = None
        if found and needed.specifier.contains(found, prereleases=True):
            yield Finding(needed.name, found)
        elif is_optional and not found:
            yield Finding(needed.name, "not installed; optional")
        else:
            advice = f'Run `pip install "{needed.name}{needed.specifier}"`.'
            yield Finding(needed.name, found or "not installed", advice)


def _nvidia_cards() -> str:
    """As the driver names them, which it does whether or not PyTorch can use them."""
    try:
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        return "; ".join(subprocess.check_output(query, text=True, timeout=30).strip().splitlines())
    except (OSError, subprocess.SubprocessError):
        return ""


def _device(wanted: str) -> Iterator[Finding]:
    import torch

    from aeviz import devices

    build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "no CUDA"
    yield Finding("PyTorch", f"built with {build}; {torch.get_num_threads()} threads on the CPU")
    with warnings.catch_warnings(record=True) as said:  # such as that the driver is too old
        warnings.simplefilter("always")
        choice = devices.choose_device(wanted)
    advice = choice.fault and f"{choice.fault} {OTHER_TORCH}"
    if not choice.fault and not torch.cuda.is_available() and (cards := _nvidia_cards()):
        cause = first_line(said[0].message) if said else f"It is built with {build}"
        advice = f"PyTorch cannot use the NVIDIA card ({cards}). {cause}. {OTHER_TORCH}"
    yield Finding("device", f"{devices.describe_device(choice.device)}, since {choice.reason}", advice)
    yield Finding("training in", "bfloat16 and float32" if devices.has_fast_bfloat16(choice.device) else "float32")


def _models() -> Iterator[Finding]:
    folders = model_folders()
    damaged = {name: damage for name, folder in folders.items() if (damage := damage_of(folder))}
    for name, damage in damaged.items():
        cure = "Install aeviz again." if folders[name].parent == paths.SHIPPED else f"`aeviz remove {name}` removes it."
        yield Finding(name, "damaged", f"{first_line(damage)}. {cure}")
    whole = len(folders) - len(damaged)
    shipped = any(folder.parent == paths.SHIPPED for folder in folders.values())
    yield Finding("models", f"{whole} whole", None if shipped else f"{paths.SHIPPED} has none. Install aeviz again.")


def _home() -> Iterator[Finding]:
    home, cure = paths.home(), "Set AEVIZ_HOME to another folder."
    try:
        require_writable(home / "models")
    except AevizError as error:
        raise AevizError(f"{error} {cure}") from error
    home.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(home).free
    advice = f"The disk is full. {cure}" if free < LITTLE_SPACE else None
    yield Finding("your files", f"{home}, {readable(free)} free", advice)


def _app() -> Iterator[Finding]:
    importlib.import_module("aeviz.ui.hosts.streamlit.launch")
    yield Finding("app", "its server can be imported")


def doctor(device: Device = "auto") -> None:
    """Print versions, the device and why it was chosen, and what to do about anything amiss."""
    checks = {
        "system": _system(),
        "packages": _packages(),
        "device": _device(device),
        "models": _models(),
        "your files": _home(),
        "app": _app(),
    }
    findings: list[Finding] = []
    for subject, check in checks.items():
        try:
            findings += check
        except AevizError as error:
            findings.append(Finding(subject, "fails", str(error)))
        except Exception as error:  # a broken installation can raise anything
            findings.append(Finding(subject, "fails", f"{type(error).__name__}: {first_line(error)}. {REINSTALL}"))
    print_table([[finding.subject, finding.state] for finding in findings])
    amiss = [f"- {finding.subject}: {finding.advice}" for finding in findings if finding.advice]
    print("\n" + "\n".join(["To put right:", *amiss] if amiss else ["Nothing is amiss."]))
    raise typer.Exit(bool(amiss))
