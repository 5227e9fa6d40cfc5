"""Runs that cannot end well do not start, and what was trained survives a failing disk."""

import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch

import aeviz
from aeviz import files, training
from aeviz.experiments.runs import train_and_save
from aeviz.training import capacity, snapshots
from aeviz.training.step import Trainer
from scripts import studies
from tests.commands import command
from tests.support import ROOT, TINY

WRITE = files._write
TRAIN = ("train", "vae-quick", "--set", "steps=20", "--set", "hidden=[8]")


@pytest.fixture
def splits(mnist):
    return mnist[:128], mnist[128:160]


def fill(monkeypatch, ending):
    """A disk that has no room for files whose path has this in it."""

    def failing(path, content):
        if ending in str(path):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        WRITE(path, content)

    monkeypatch.setattr(files, "_write", failing)


def test_the_target_is_checked_before_the_first_step(splits, tmp_path):
    (tmp_path / "afile").touch()
    with pytest.raises(aeviz.AevizError, match="afile is a file"):
        train_and_save(TINY, tmp_path / "afile" / "a" / "m", splits=splits, on_progress=pytest.fail)


def test_a_failed_snapshot_warns_and_training_goes_on(splits, monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_SNAPSHOTS", 0)
    fill(monkeypatch, "interrupted")
    with pytest.warns(UserWarning, match="No space.*Training goes on"):
        assert aeviz.load(train_and_save(TINY, splits=splits)).history[-1]["step"] == TINY.steps


@pytest.mark.parametrize("full", ["models", "home"])
def test_a_failed_save_says_where_the_model_is(full, splits, home, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(aeviz.AevizError, match="No space") as raised:
        train_and_save(TINY, splits=splits, on_progress=lambda _: fill(monkeypatch, f"{os.sep}{full}{os.sep}"))
    kept = re.search(r"kept in (.*)\.$", str(raised.value))[1]
    assert aeviz.load(kept).history[-1]["step"] == TINY.steps
    assert kept.startswith(str(home)) == (full == "models")


def test_what_a_killed_save_left_is_cleared_by_the_next(tiny, mnist, home):
    killed = "import os, pathlib, sys, aeviz.files as f; f.rename = lambda *_: os._exit(9); "
    subprocess.run(
        [sys.executable, "-c", killed + "f.write_folder(pathlib.Path(sys.argv[1]), {'a': b''})", home / "models/m"]
    )
    assert len(list((home / "models").iterdir())) == 1
    (alive := files.draft_of(home / "models" / "other")).mkdir()
    assert {aeviz.save(tiny, test=mnist[:50]), alive} == set((home / "models").iterdir())


@pytest.mark.parametrize("name", ["vae-20", "ae-2", "ksparse-25", "celeba-beta"])
def test_the_size_of_a_recipe_is_known_without_building_it(name):
    recipe = aeviz.named_recipe(name)
    built = sum(weight.numel() for weight in aeviz.Autoencoder(recipe, (3, 64, 64)).parameters())
    assert capacity.size_of(recipe, (3, 64, 64))[0] == pytest.approx(built, rel=0.02)


def test_a_batch_too_large_for_the_machine_is_refused(monkeypatch):
    monkeypatch.setattr(capacity, "free_memory", lambda _: 16 * 2**30)
    faces = aeviz.Dataset("faces", torch.zeros(1, 3, 64, 64, dtype=torch.uint8).expand(70_000, -1, -1, -1))
    with pytest.raises(aeviz.AevizError, match=r"16 GiB is free\. Make batch_size smaller"):
        aeviz.train(aeviz.named_recipe("celeba-beta").but(batch_size=65536), data=faces, device="cpu")


@pytest.fixture
def own(mnist, tmp_path):
    np.save(tmp_path / "own.npy", mnist.pixels[:60])
    return tmp_path / "own.npy"


def stop_at(step):
    def interrupt(progress):
        if progress.step == step:
            raise KeyboardInterrupt

    return interrupt


def test_a_run_on_a_full_disk_is_refused_before_it_starts(splits, own, monkeypatch):
    fill(monkeypatch, "")
    monkeypatch.setattr(Trainer, "step", lambda _: pytest.fail("it trained"))
    with pytest.raises(aeviz.AevizError, match=r"Cannot write.*No space"):
        train_and_save(TINY, splits=splits)
    assert "No space" in command(*TRAIN, "--data", own).stderr
    assert "No space" in command("sweep", "vae-quick", "seed=0", "--data", own, cwd=own.parent).stderr
    monkeypatch.setattr(sys, "argv", ["studies", "moving-map", "--out", str(own.parent / "map.json")])
    with pytest.raises(SystemExit, match="No space"):
        studies.main()


def test_a_disk_too_small_for_this_model_is_refused(splits, own, monkeypatch):
    def write(path, content):
        if len(content) > 2**21:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
        WRITE(path, content)

    monkeypatch.setattr(files, "_write", write)
    assert "Cannot write" in command(*TRAIN, "--set", "hidden=[1000]", "--data", own).stderr
    with pytest.raises(aeviz.AevizError, match="Cannot write"):
        train_and_save(TINY.but(hidden=(1000,)), splits=splits, on_progress=pytest.fail)


def test_when_every_disk_fills_during_a_run_the_terminal_is_asked_for_a_folder(own, tmp_path, monkeypatch):
    def answer(*_, **__):
        if len(answers) == 1:
            monkeypatch.setattr(files, "_write", WRITE)
        return str(answers.pop(0))

    answers = [tmp_path / "full", tmp_path / "freed"]
    monkeypatch.setattr(Trainer, "fit_codes_to_prior", lambda _: fill(monkeypatch, ""))
    monkeypatch.setattr("aeviz.cli.training.sys", mock.Mock(**{"stdin.isatty.return_value": True}))
    monkeypatch.setattr("typer.prompt", answer)
    command(*TRAIN, "--data", own, check=True)
    assert aeviz.load(tmp_path / "freed").history[-1]["step"] == 20


def test_a_protected_folder_is_tried_once(tmp_path, monkeypatch):
    """On Windows, `tempfile` takes this error for a name that is in use, and tries the next."""
    monkeypatch.setattr(files, "_write", write := mock.Mock(side_effect=PermissionError(13, "Access is denied")))
    with pytest.raises(aeviz.AevizError, match="Access is denied"):
        files.require_free(tmp_path / "a" / "model")
    assert write.call_count == 1
    assert not list(tmp_path.iterdir())


def test_a_rename_waits_for_a_scanner_to_let_go(tmp_path, monkeypatch):
    def replace(source, target, real=Path.replace):
        if len(waits) < 5:
            raise PermissionError(13, "The process cannot access the file because it is being used by another process")
        waits.clear()
        return real(source, target)

    monkeypatch.setattr(files, "time", mock.Mock(sleep=(waits := []).append))
    monkeypatch.setattr(Path, "replace", replace)
    files.write_file(tmp_path / "file", b"1")
    files.write_folder(tmp_path / "folder", {"inner": b"2"})
    assert [(tmp_path / name).read_bytes() for name in ("file", "folder/inner")] == [b"1", b"2"]


def test_a_snapshot_with_any_bytes_changed_is_refused(mnist, tmp_path):
    recipe, data, path = TINY.but(hidden=(4,), steps=4), mnist[:16], tmp_path / "snapshot"
    with pytest.raises(KeyboardInterrupt):
        aeviz.train(recipe, data=data, device="cpu", snapshot=path, on_progress=stop_at(2))
    sound, trainer = path.read_bytes(), Trainer(recipe, data.pixels, torch.device("cpu"))
    snapshots.resume(path, trainer, data.fingerprint)
    assert trainer.steps_done == 2
    places = [sound.index(b"sha256"), sound.index(b"sha256") + 20, *range(0, 3000, 47), *range(0, len(sound), 1999)]
    damaged = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in places]
    for content in [*damaged, sound[:9000] + bytes(4096) + sound[13096:], sound[:-1], b""]:
        path.write_bytes(content)
        with pytest.raises(aeviz.AevizError, match="is damaged"):
            snapshots.resume(path, trainer, data.fingerprint)


def test_a_snapshot_of_the_second_release_is_found_and_resumed(mnist, monkeypatch):
    monkeypatch.setattr("aeviz.training.step.has_fast_bfloat16", lambda device: False)  # as when it was written
    expected = json.loads((ROOT / "tests/released/snapshot-2.json").read_text())
    recipe, steps = aeviz.Recipe(**expected["recipe"]), []
    data = aeviz.Dataset("small", mnist.pixels[:96, :, ::4, ::4].contiguous())
    path = snapshots.snapshot_path(recipe, data.fingerprint, torch.device("cpu"))
    assert path.name == expected["name"]
    files.write_file(path, (ROOT / "tests/released/snapshot-2.safetensors").read_bytes())
    model = aeviz.train(recipe, data=data, device="cpu", snapshot=path, on_progress=lambda p: steps.append(p.step))
    assert steps[0] == 21
    assert torch.allclose(model.encode(data.pixels[:3]), torch.tensor(expected["codes"]), atol=0.02)


@pytest.mark.parametrize(("flags", "steps"), [([], 10), (["--restart"], 20)])
def test_the_command_says_that_it_resumes_or_else_restarts(flags, steps, own, monkeypatch):
    def step(trainer, real=Trainer.step):
        taken.append(trainer.steps_done)
        if len(taken) == 11:
            raise KeyboardInterrupt
        return real(trainer)

    taken = []
    monkeypatch.setattr(Trainer, "step", step)
    assert "Resuming" not in command(*TRAIN, "--data", own).stderr
    again = command(*TRAIN, "--data", own, *flags, check=True)
    assert len(taken) - 11 == steps
    assert ("Resuming the interrupted run" in again.stderr) == (not flags)


def test_a_sweep_never_writes_its_table_over_its_data(tmp_path):
    (tmp_path / "results.csv").write_text("1,2,3,4\n")
    refused = command("sweep", "vae-quick", "seed=0", "--data", tmp_path / "results.csv", "--out", tmp_path)
    assert "never writes over" in refused.stderr
    assert (tmp_path / "results.csv").read_text() == "1,2,3,4\n"


@pytest.mark.parametrize(("free", "kept_on"), [(2**30, "meta"), (12 * 2**20, "cpu")])
def test_data_that_would_crowd_a_small_gpu_stay_on_the_cpu(free, kept_on, mnist, monkeypatch):
    monkeypatch.setattr(capacity, "free_memory", lambda _: free)
    assert Trainer(TINY, mnist.pixels, torch.device("meta")).values.device.type == kept_on


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("MPS backend out of memory (MPS allocated: 8.0 GB)"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
@pytest.mark.parametrize("where", ["__init__", "_batch", "fit_codes_to_prior"])
def test_a_gpu_that_runs_out_of_memory_gives_a_message(error, where, mnist, monkeypatch):
    monkeypatch.setattr(Trainer, where, mock.Mock(side_effect=error))
    with pytest.raises(aeviz.AevizError, match=r"ran out of memory.*smaller batch_size"):
        aeviz.train(TINY.but(steps=1), data=mnist[:8])


def test_the_cpu_running_out_of_memory_gives_a_message(mnist):
    with pytest.raises(aeviz.AevizError, match="ran out of memory"):
        aeviz.train(TINY, data=mnist[:8], device="cpu", objective=lambda *_: torch.empty(2**60, dtype=torch.uint8))
