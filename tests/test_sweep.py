import contextlib
import csv
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import distributed
import numpy as np
import psutil
import pytest
import torch
from PIL import Image

import aeviz
from aeviz.experiments.sweeps import devices_for, grid_recipes, run_sweep
from tests.commands import command
from tests.conftest import needs_signals
from tests.support import AEVIZ, TINY, free_port, wait_until


@pytest.fixture
def sweep(mnist, tmp_path):
    np.save(tmp_path / "own.npy", mnist.pixels[:200])
    return ["sweep", "vae-quick", "--data", str(tmp_path / "own.npy"), "--out", str(tmp_path / "out")]


def workers_of(pid=None):
    alive = [each for each in psutil.Process(pid).children() if each.status() != psutil.STATUS_ZOMBIE]
    return [each for each in alive if "aeviz.processes" in str(each.cmdline())]


def results(tmp_path):
    return list(csv.DictReader((tmp_path / "out" / "results.csv").read_text("utf-8-sig").splitlines()))


def test_names_are_distinct_and_safe():
    recipes = grid_recipes(TINY, {"beta": [1, 1.0, 4], "data": ["a/b", "a_b"]})
    assert len({recipe.name for recipe in recipes}) == len(recipes) == 4
    assert recipes[1].name == "tiny-beta=1-data=a_b"


@pytest.mark.parametrize(
    ("jobs", "device", "places"),
    [
        (None, "cpu", ["cpu"] * 16),
        (None, "cuda", ["cuda:0", "cuda:1"]),
        (3, "cuda", ["cuda:0", "cuda:1", "cuda:0"]),
        (None, "cuda:1", ["cuda:1"]),
        (None, "mps", ["mps"]),
    ],
)
def test_a_sweep_has_a_run_for_each_core_or_card(jobs, device, places, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 16)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert devices_for(jobs, torch.device(device)) == places


@pytest.mark.slow
def test_a_scheduler_without_aeviz_is_named(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    without = "import sys; sys.modules['aeviz'] = None; from dask.__main__ import main; main()"
    options = ["--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-c", without, "scheduler", *options], cwd=tmp_path) as scheduler:
        try:
            distributed.Client(address, timeout=120).close()
            with pytest.raises(aeviz.AevizError, match=r"scheduler .* needs aeviz"):
                list(run_sweep([TINY], tmp_path / "out", scheduler=address))
        finally:
            scheduler.kill()


@pytest.mark.slow
def test_a_sweep_survives_a_failure_and_skips_what_is_finished(sweep, tmp_path):
    first = command(*sweep, "--set", "steps=20", "learning_rate=0.01,1000000", "seed=0,1")
    assert first.returncode == 1
    assert "2 of 4 runs failed" in first.stderr
    assert [bool(row["mse"]) for row in results(tmp_path)] == [True, True, False, False]
    assert "diverged" in results(tmp_path)[2]["failure"]
    assert Image.open(tmp_path / "out" / "results.png").width > 500
    written = {card: card.stat().st_mtime_ns for card in (tmp_path / "out").glob("*/card.json")}
    assert command(*sweep, "--set", "steps=20", "learning_rate=0.01", "seed=0,1").returncode == 0
    assert len(written) == 2
    assert all(card.stat().st_mtime_ns == time for card, time in written.items())
    assert "other settings" in command(*sweep, "learning_rate=0.01", "seed=0").stderr


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("blow", ["SIGTERM", "SIGKILL"])
def test_the_workers_end_with_the_sweep(blow, sweep):
    with subprocess.Popen([*AEVIZ, *sweep, "--set", "steps=1000000", "--jobs", "1", "seed=0,1"]) as process:
        workers = wait_until(lambda: workers_of(process.pid))
        wait_until(lambda: workers[0].cpu_times().user > 1)
        process.send_signal(signal.Signals[blow])
    wait_until(lambda: not workers[0].is_running() or workers[0].status() == psutil.STATUS_ZOMBIE, 60)


@pytest.mark.slow
def test_a_run_whose_process_is_killed_takes_no_other_with_it(sweep, tmp_path):
    outcomes = run_sweep(grid_recipes(TINY.but(data=sweep[3]), {"steps": [10**6, 2]}), tmp_path / "out", jobs=1)
    others = set(workers_of())
    with ThreadPoolExecutor(1) as thread:
        reasons = thread.submit(lambda: [reason for _, reason in outcomes])
        wait_until(lambda: set(workers_of()) - others).pop().kill()
    assert "perhaps for lack of memory" in reasons.result()[0]
    assert reasons.result()[1] is None


@pytest.mark.slow
def test_a_run_finds_paths_that_are_relative_to_the_sweep(sweep, tmp_path):
    command("sweep", "vae-quick", "--set", "steps=2", "data=own.npy", "--out", "out", cwd=tmp_path, check=True)
    assert results(tmp_path)[0]["mse"]


@pytest.mark.slow
def test_a_cluster_finishes_with_a_worker_killed_midway(sweep, tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    with contextlib.ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        dask, quiet = [sys.executable, "-m", "dask"], ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start(*dask, "scheduler", "--host", address, *quiet, cwd=tmp_path)
        workers = {}
        for name in "ab":
            (tmp_path / name).mkdir()
            options = ["--name", name, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *quiet]
            environment = os.environ | {"AEVIZ_HOME": str(tmp_path / name), "OMP_NUM_THREADS": "1"}
            workers[name] = start(*dask, "worker", address, *options, cwd=tmp_path / name, env=environment)
        client = stack.enter_context(distributed.Client(address, timeout=120))
        client.wait_for_workers(2, timeout=120)
        sweeping = start(*AEVIZ, *sweep, "--set", "steps=40", "--scheduler", address, "beta=1,4", "seed=0,1")

        def training():
            names = {key: worker["name"] for key, worker in client.scheduler_info()["workers"].items()}
            return [names[key] for key, tasks in client.processing().items() if any("train" in str(t) for t in tasks)]

        victim = wait_until(training)[0]
        (tmp_path / "own.npy").unlink()  # whoever takes the work over cannot read the data from the disk
        workers[victim].kill()
        assert sweeping.wait(300) == 0
    assert [row["failure"] for row in results(tmp_path)] == [""] * 4
    assert aeviz.load(tmp_path / "out" / "vae-quick-beta=4-seed=1").history[-1]["step"] == 40
