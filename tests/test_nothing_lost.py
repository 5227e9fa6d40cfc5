"""Runs that cannot end well do not start, and what was trained survives a failing disk."""

import errno
import os
import re
import subprocess
import sys

import pytest
import torch

import aeviz
from aeviz import files, training
from aeviz.experiments.runs import train_and_save
from aeviz.training import capacity
from tests.support import TINY


@pytest.fixture
def splits(mnist):
    return mnist[:128], mnist[128:160]


def fill(monkeypatch, ending):
    """A disk that has no room for files whose path has this in it."""
    write = files._write

    def failing(path, content):
        if ending in str(path):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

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
    fill(monkeypatch, f"{os.sep}{full}{os.sep}")
    with pytest.raises(aeviz.AevizError, match="No space") as raised:
        train_and_save(TINY, splits=splits)
    kept = re.search(r"kept in (.*)\.$", str(raised.value))[1]
    assert aeviz.load(kept).history[-1]["step"] == TINY.steps
    assert kept.startswith(str(home)) == (full == "models")


def test_what_a_killed_save_left_is_cleared_by_the_next(tiny, mnist, home):
    killed = "import os, pathlib, sys, aeviz.files as f; f.os.fsync = lambda _: os._exit(9); "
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
