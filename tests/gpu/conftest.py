"""These tests run on the device that aeviz picks: a GPU under `make gpu`, the CPU in CI, or the stand-in by name."""

import os

import pytest
import torch

from aeviz.devices import pick_device
from tests.gpu import stand_in

IS_STAND_IN = os.environ.get("AEVIZ_DEVICE") == stand_in.NAME
if IS_STAND_IN:
    stand_in.install()

trains = pytest.mark.skipif(IS_STAND_IN, reason="the stand-in device has no random numbers of its own")
needs_device = pytest.mark.skipif(pick_device().type == "cpu", reason="it would compare the CPU with the CPU")


@pytest.fixture(scope="session")
def device():
    return pick_device()


@pytest.fixture
def agree(record_property):
    """Asserts that results lie this near the CPU's, as a fraction of their largest value, and notes how near."""

    def check(found, expected, fraction=2e-3):
        found, expected = (torch.as_tensor(each).detach().cpu().double() for each in (found, expected))
        assert found.shape == expected.shape
        difference = float((found - expected).abs().max() / expected.abs().max().clamp(min=1e-3))
        record_property("difference", difference)
        assert difference <= fraction

    return check
