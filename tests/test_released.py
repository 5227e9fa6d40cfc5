"""Whatever release c591ef8 offered or stored still works. The files in `released/` were made with that commit."""

import json
import shutil

import pytest
import torch

import aeviz
from aeviz.experiments.runs import train_and_save
from aeviz.store.cards import find_model, read_card
from tests.support import ROOT

RELEASED = ROOT / "tests" / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.fixture
def small(mnist):
    return aeviz.Dataset("small", mnist.pixels[:96, :, ::4, ::4].contiguous())


def test_shipped_names_keep_their_weights():
    for name, sha256 in json.loads((RELEASED / "weights.json").read_text()).items():
        assert read_card(find_model(name)).weights_sha256 == sha256


def test_a_checkpoint_opens_whole(small):
    model, card = aeviz.load(RELEASED / "checkpoint"), read_card(RELEASED / "checkpoint")
    assert torch.allclose(model.encode(small.pixels[:3]), torch.tensor(EXPECTED["codes"]), atol=1e-4)
    assert json.loads(card.model_dump_json()) == json.loads((RELEASED / "checkpoint" / "card.json").read_text())


def test_a_snapshot_is_found_and_resumed(small, home, monkeypatch):
    monkeypatch.setattr("aeviz.training.step.has_fast_bfloat16", lambda device: False)  # as when it was written
    (home / "interrupted").mkdir(parents=True)
    shutil.copy(RELEASED / "snapshot.safetensors", home / "interrupted" / f"{EXPECTED['snapshot_name']}.safetensors")
    recipe, steps = read_card(RELEASED / "checkpoint").recipe, []
    folder = train_and_save(
        recipe, splits=(small, small[:20]), device="cpu", on_progress=lambda p: steps.append(p.step)
    )
    assert steps[0] == 21
    assert torch.allclose(aeviz.load(folder).encode(small.pixels[:3]), torch.tensor(EXPECTED["codes"]), atol=0.02)
