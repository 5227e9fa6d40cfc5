"""Installing on other machines, printing there, and `aeviz doctor`."""

import ast
import importlib.metadata
import io
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
import torch
from packaging.requirements import Requirement
from typer.testing import CliRunner

import aeviz
from aeviz import cli
from aeviz.cli import doctor, terminal
from scripts import platforms
from scripts.platforms import Machine
from tests.support import AEVIZ, ROOT
from tests.test_devices import NO_KERNELS, machine  # noqa: F401

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    ("python", "kind", "release", "said"),
    [
        ((3, 11), "linux-x86_64", (2, 28), None),
        ((3, 14), "macosx-arm64", (14, 0), None),
        ((3, 13), "win-amd64", (), None),
        ((3, 15), "linux-aarch64", (2, 41), "Python 3.11 to 3.14, and this is 3.15"),
        ((3, 9), "macosx-arm64", (15, 1), "Python 3.11 to 3.14, and this is 3.9"),
        ((3, 12), "macosx-x86_64", (15, 1), "Intel Macs"),
        ((3, 12), "macosx-arm64", (13, 6, 1), "macOS 14"),
        ((3, 12), "linux-x86_64", (), "glibc 2.28"),
        ((3, 12), "win32", (), "no build for win32"),
    ],
)
def test_a_machine_without_a_build_of_torch_is_told_what_it_needs(python, kind, release, said):
    found = platforms.obstacle(Machine(python, kind, release))
    assert found is None if said is None else said in found


@pytest.mark.skipif(not shutil.which("make") or os.name != "posix", reason="the Makefile is for Linux and macOS")
def test_make_says_so_before_it_installs_anything(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    stricter = (ROOT / "scripts" / "platforms.py").read_text("utf-8").replace("(3, 11), (3, 14)", "(3, 1), (3, 2)")
    (tmp_path / "scripts" / "platforms.py").write_text(stricter, "utf-8")
    made = subprocess.run(["make", "run", f"PYTHON={sys.executable}"], cwd=tmp_path, capture_output=True, text=True)
    assert made.returncode
    assert "need Python 3.1 to 3.2" in made.stderr
    assert not (tmp_path / ".venv").exists()


def test_make_and_uv_install_versions_that_the_package_allows():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    ranges = [each for each in map(Requirement, PROJECT["project"]["dependencies"]) if each.name in pins]
    assert len(ranges) > 15
    assert all(pins[each.name] in each.specifier for each in ranges)
    assert set(PROJECT["dependency-groups"]["tested"]) <= {"pip", *lines}
    pythons = PROJECT["tool"]["uv"]["dependency-groups"]["tested"]["requires-python"]
    assert pythons == f">=3.{platforms.OLDEST_PYTHON[1]},<3.{platforms.NEWEST_PYTHON[1] + 1}"


def test_no_file_imports_at_its_top_what_windows_lacks():
    posix_only = {"curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "termios", "tty", "uvloop"}
    found = []
    for path in (
        path for top in ("aeviz", "pages", "benchmarks", "scripts", "tests") for path in (ROOT / top).rglob("*.py")
    ):
        for node in ast.parse(path.read_bytes()).body:
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            found += [(path, name) for name in names if name.partition(".")[0] in posix_only]
    assert found == []


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    ("command", "said"), [("list", "beta = 45 -> 3"), ("evaluate vae-2 --samples 2 --images 2", "(beta = 1)")]
)
def test_greek_is_spelled_out_where_the_output_has_none(command, said, encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    assert said in subprocess.check_output([*AEVIZ, *command.split()], env=environment).decode(encoding)


@pytest.mark.parametrize(("seconds", "leave", "lines"), [(1e9, True, 2), (0, True, 11), (1e9, False, 0)])
def test_a_log_gets_a_few_lines_and_no_bars(seconds, leave, lines, capsys, monkeypatch):
    monkeypatch.setattr(terminal, "LOGGED_SECONDS", seconds)
    assert sum(terminal.bar(iterable=range(1000), desc="work", leave=leave)) == 499_500
    log = capsys.readouterr().err
    assert "\r" not in log
    assert log.count("\n") == lines
    assert log.count("work: ") == lines
    assert not leave or "1000/1000" in log.splitlines()[-1]


def test_progress_of_unknown_length_is_logged_too(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "LOGGED_SECONDS", 0)
    with terminal.bar(desc="work", leave=False) as shown:
        shown.update(7)
    assert "work: 7it" in capsys.readouterr().err


def test_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := type("Screen", (io.StringIO,), {"isatty": lambda _: True})())
    list(terminal.bar(iterable=range(3), ncols=60))
    assert "\r100%|" in screen.getvalue()


@pytest.fixture
def examine(machine, monkeypatch):  # noqa: F811
    """`aeviz doctor`, on a machine with no GPU until a test gives it one."""
    machine()
    monkeypatch.setattr(doctor, "_nvidia_cards", lambda: "")

    def examined(*flags):
        result = CliRunner().invoke(cli.app, ["doctor", *flags], catch_exceptions=False)
        return result.exit_code, " ".join(result.stdout.split())

    return examined


def test_the_doctor_gives_versions_and_the_reason_for_the_device(examine):
    status, said = examine()
    assert status == 0
    assert said.endswith("Nothing is amiss.")
    assert f"torch {importlib.metadata.version('torch')}" in said
    assert f"models {len(aeviz.list_models())} whole" in said
    assert "device CPU, since PyTorch finds no CUDA or MPS device" in said
    assert "device CPU, since it was asked for" in examine("--device", "cpu")[1]


def test_the_doctor_explains_a_card_that_is_not_used(examine, machine, monkeypatch):  # noqa: F811
    monkeypatch.setattr(doctor, "_nvidia_cards", lambda: "GeForce GTX 1060, 560.94")
    monkeypatch.setattr(torch.version, "cuda", None)
    status, said = examine()
    assert status == 1
    assert "cannot use the NVIDIA card (GeForce GTX 1060, 560.94). It is built with no CUDA" in said
    machine(cuda=1, error=NO_KERNELS)
    status, said = examine()
    assert status == 1
    assert "CPU, since the GPU fails" in said
    assert "no kernel image" in said
    assert "install.md" in said


def test_the_doctor_finds_every_fault_in_one_visit(examine, tiny, mnist, monkeypatch):
    (aeviz.save(tiny, test=mnist[:20]) / "weights.safetensors").write_bytes(b"")
    version = importlib.metadata.version
    monkeypatch.setattr(importlib.metadata, "version", lambda name: "3.7" if name == "anyio" else version(name))
    monkeypatch.setitem(sys.modules, "torch", None)
    status, said = examine()
    assert status == 1
    assert 'pip install "anyio>=' in said
    assert "aeviz remove tiny" in said
    assert "device: ModuleNotFoundError" in said


def test_the_doctor_finds_a_folder_that_cannot_be_written(examine, home):
    home.touch()
    status, said = examine()
    assert status == 1
    assert "Set AEVIZ_HOME" in said
