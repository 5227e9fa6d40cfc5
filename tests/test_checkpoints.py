import errno
import json
import os

import numpy as np
import pytest
import safetensors.torch
import torch

import aeviz
from aeviz.analysis.evaluation import evaluate
from aeviz.store.cards import FORMAT, read_card
from tests.support import TINY


@pytest.fixture
def saved(tiny, mnist):
    return aeviz.save(tiny, test=mnist[:100])


def edit_card(folder, **changes):
    (folder / "card.json").write_text(json.dumps(json.loads((folder / "card.json").read_text()) | changes))


def test_the_card_measures_the_float16_that_is_stored(saved, mnist, home):
    assert saved == home / "models" / "tiny"
    assert "tiny" in aeviz.list_models()
    assert {value.dtype for value in safetensors.torch.load_file(saved / "weights.safetensors").values()} == {
        torch.half
    }
    card = read_card(saved)
    assert card.measures == evaluate(aeviz.load("tiny", "cpu"), mnist[:100]).measures
    assert card.data.fingerprint == mnist[:512].fingerprint
    assert card.history[-1]["step"] == 60


def test_the_stored_pca_is_fitted_on_training_images(mnist):
    model = aeviz.train(TINY.but(latents=32, steps=2), data=mnist[:81])
    preview = safetensors.torch.load_file(aeviz.save(model, test=mnist[81:90]) / "atlas.safetensors")
    mean, axes, x = preview["pca"][0].float(), preview["pca"][1:].float(), preview["examples"].flatten(1) / 255
    assert torch.allclose(mean, mnist[:81].images.mean(0).flatten(), atol=1e-3)
    assert ((x - mean) @ axes.T @ axes + mean - x).square().mean() > 0.01


def test_a_saved_model_is_never_overwritten(saved, tiny, mnist):
    assert aeviz.save(tiny, test=mnist[:100]).name == "tiny-run2"
    with pytest.raises(aeviz.AevizError, match="never overwrites"):
        aeviz.save(tiny, saved, test=mnist[:100])


def test_a_full_disk_leaves_nothing_behind(saved, tiny, mnist, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(aeviz.AevizError, match="No space"):
        aeviz.save(tiny, test=mnist[:100])
    assert list(saved.parent.iterdir()) == [saved]
    assert aeviz.load("tiny").latents == 4


def test_numpy_scalars_are_saved(mnist):
    model = aeviz.train(TINY.but(beta=np.float32(2), seed=np.int64(3), steps=2), data=mnist[:64])
    model.history.append({"step": np.int64(3), "loss": np.float32(1)})
    folder = aeviz.save(model, test=mnist[:50])
    assert aeviz.load(folder, "cpu").recipe.beta == 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"), "checksum"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "Cannot read"),
        (lambda folder: (folder / "card.json").write_text("{"), "not JSON"),
        (lambda folder: edit_card(folder, format=FORMAT + 1), "Upgrade"),
        (lambda folder: edit_card(folder, recipe={"dropout": 0.1}), "'dropout'.*Upgrade"),
        (lambda folder: edit_card(folder, shape=[1, 8, 8]), "do not fit"),
    ],
)
def test_damage_is_named(saved, damage, cause):
    damage(saved)
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.load(saved)


def test_a_checkpoint_holds_no_device(saved, mnist):
    """The meta device stands in for a GPU: every tensor follows the device asked for, and none is stored with one."""
    moved = aeviz.load(saved, "meta")
    assert all(value.is_meta for value in moved.state_dict().values())
    assert moved.reconstruct(mnist[:2].images.to("meta")).is_meta
    assert aeviz.load(saved, "cpu").device.type == "cpu"
