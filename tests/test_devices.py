"""What aeviz does about GPUs that misbehave. Stand-ins play their parts."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from streamlit.testing.v1 import AppTest

import aeviz
from aeviz import devices
from benchmarks import gpu
from tests.support import ROOT

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device\nCompile with `TORCH_USE_CUDA_DSA`"


@pytest.fixture
def machine(monkeypatch):
    """Makes PyTorch report these GPUs. On them, a sum gives `error` or else is done on the CPU."""

    def pretend(cuda=0, mps=False, error=None, ones=torch.ones):
        def on_gpu(*size, device=None, **options):
            if error and device is not None and torch.device(device).type != "cpu":
                raise RuntimeError(error)
            return ones(*size, **options)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch, "ones", on_gpu)

    monkeypatch.delenv("AEVIZ_DEVICE", raising=False)
    devices._fault_of.cache_clear()
    yield pretend
    devices._fault_of.cache_clear()


@pytest.mark.parametrize(("cuda", "mps", "picked"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")])
def test_the_device_is_cuda_then_mps_then_cpu(cuda, mps, picked, machine, monkeypatch):
    machine(cuda, mps)
    assert devices.pick_device().type == picked
    monkeypatch.setenv("AEVIZ_DEVICE", "cpu")
    assert devices.choose_device()[:2] == (torch.device("cpu"), "AEVIZ_DEVICE names it")
    with pytest.raises(aeviz.AevizError, match="no cuda:3"):
        devices.pick_device("cuda:3")


def test_a_card_without_kernels_gives_way_to_the_cpu_with_a_notice(machine):
    machine(cuda=1, error=NO_KERNELS)
    with pytest.warns(UserWarning, match="no kernel image is available for execution on the device. The CPU is used"):
        assert aeviz.load("vae-2").device.type == "cpu"
    with pytest.raises(aeviz.AevizError, match="no kernel image"):
        devices.pick_device("cuda")


@pytest.mark.parametrize(("kind", "most"), [("mps", 1), ("cpu", 2), ("cuda", 2)])
def test_only_mps_admits_one_thread_at_a_time(kind, most):
    device, inside, counts, both = torch.device(kind), [], [], threading.Barrier(most, timeout=60)

    def work(_):
        with devices.using(device), devices.using(device):
            inside.append(1)
            both.wait()
            time.sleep(0.05)
            counts.append(len(inside))
            both.wait()
            inside.pop()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(work, range(4)))
    assert counts == [most] * 4


@pytest.mark.slow
def test_a_python_page_runs_its_models_under_the_devices_lock(tmp_path, monkeypatch):
    (course := tmp_path / "course.toml").write_text('[[page]]\nname = "models"')
    monkeypatch.setenv("AEVIZ_COURSE", str(course))
    monkeypatch.setitem(devices.LOCKS, devices.pick_device().type, lock := threading.RLock())
    held, run = [], aeviz.Autoencoder.run_decoder
    monkeypatch.setattr(aeviz.Autoencoder, "run_decoder", lambda *given: held.append(lock._is_owned()) or run(*given))
    assert not AppTest.from_file(ROOT / "aeviz/ui/hosts/streamlit/shell.py", default_timeout=120).run().exception
    assert held
    assert all(held)


@pytest.mark.slow
def test_the_gpu_tests_pass_on_a_device_that_is_as_strict_as_one():
    command, environment = [sys.executable, "-m", "pytest", "tests/gpu", "--tb=short"], {"AEVIZ_DEVICE": "standin"}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_make_gpu_says_when_there_is_none(machine, capsys):
    machine()
    assert gpu.main() == 0
    assert "No GPU, so nothing was run" in capsys.readouterr().out
    machine(cuda=1, error=NO_KERNELS)
    assert gpu.main() == 1
    assert "no kernel image" in capsys.readouterr().out
