"""A language model and its dictionary give on the device what they give on the CPU."""

import pytest
import torch

import aeviz
from aeviz.words.language_model import LanguageModel
from aeviz.words.probe import Probe
from tests.commands import command
from tests.gpu.conftest import needs_device, trains
from tests.language import tiny_dictionary

pytestmark = [pytest.mark.slow, needs_device]


@pytest.fixture
def made(tmp_path_factory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("AEVIZ_DEVICE", "cpu")
        return tiny_dictionary(tmp_path_factory.getbasetemp())


def test_reading_splicing_and_steering(made, device, agree):
    here, there = (
        Probe(LanguageModel.load(str(made.model), None, each), aeviz.load(made.folder, each), 1e9)
        for each in (torch.device("cpu"), device)
    )
    tokens = torch.tensor([here.tokens("The captain admired the ladder")])
    x = here.model.activations(tokens)
    agree(there.model.activations(tokens), x)
    agree(there.model.loss(tokens, x), here.model.loss(tokens, x))
    agree(there.directions(torch.arange(4)), here.directions(torch.arange(4)))
    agree(*(each.model.promoted(x[0], torch.arange(50), 1) for each in (there, here)))
    assert len(there.steer(tokens[0].tolist(), [(1, 2.0)], 0)) == 2


@trains
def test_the_command(made, device):
    assert f"Trained on {device.type.upper()}" in command("words", made.model, made.text, check=True).stdout
