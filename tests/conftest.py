import os

import pytest
import torch
from hypothesis import settings

import aeviz
from tests.support import TINY

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has a core, and so has what it starts
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)

needs_signals = pytest.mark.skipif(os.name != "posix", reason="Windows cannot send a process these signals")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real per-user folder."""
    monkeypatch.setenv("AEVIZ_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def mnist():
    return aeviz.load_dataset("mnist", "test")


@pytest.fixture(scope="session")
def cats():
    return aeviz.load_dataset("cats", "test")


@pytest.fixture(scope="session")
def tiny(mnist):
    return aeviz.train(TINY, data=mnist[:512], device="cpu")


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)
