import functools
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from aeviz.errors import AevizError, Ambiguous
from aeviz.processes import Interrupted, ProcessPool, progress_listener, report_progress


def count_to(last):
    for number in range(1, last + 1):
        print("noise on standard output")
        report_progress(number=number)
    return "counted"


def refuse():
    raise Ambiguous("Give size=.")


def save_when_interrupted(path):
    try:
        while True:
            report_progress(started=True)
            time.sleep(0.01)
    finally:
        Path(path).write_text("saved")


@pytest.fixture
def pool():
    with ProcessPool(2) as made:
        yield made
    progress_listener.set(None)


def test_calls_run_in_a_few_processes_that_stay(pool):
    processes = {future.result() for future in [pool.submit(os.getpid) for _ in range(8)]}
    assert len(processes) <= 2
    assert os.getpid() not in processes
    pool.shutdown()
    assert not any(map(psutil.pid_exists, processes))


def test_progress_arrives_in_order_whatever_the_call_prints(pool):
    heard = []
    progress_listener.set(heard.append)
    with pool.worker() as worker:
        assert worker.call(functools.partial(count_to, 3)) == "counted"
    assert heard == [{"number": 1}, {"number": 2}, {"number": 3}]


def test_errors_keep_their_kind_and_a_dead_worker_is_replaced(pool):
    with pytest.raises(Ambiguous, match="Give size"):
        pool.submit(refuse).result()
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        pool.submit(divmod, 1, 0).result()
    with pytest.raises(AevizError, match=r"stopped unexpectedly \(status 9\)"):
        pool.submit(os._exit, 9).result()
    assert pool.submit(abs, -1).result() == 1


def test_an_interrupted_call_can_save_its_state(pool, tmp_path):
    with pool.worker(long_call=True) as worker, pytest.raises(Interrupted):
        progress_listener.set(lambda _: worker.interrupt())
        worker.call(functools.partial(save_when_interrupted, tmp_path / "state"))
    assert (tmp_path / "state").read_text() == "saved"


def test_a_worker_ends_with_its_parent_and_does_not_run_its_script_again(tmp_path):
    script = (
        "import os, aeviz.processes as p; print(p.ProcessPool().submit(os.getpid).result(), flush=True); os._exit(0)"
    )
    (tmp_path / "mine.py").write_text(script)
    printed = subprocess.run([sys.executable, tmp_path / "mine.py"], capture_output=True, text=True, timeout=60)
    assert printed.stdout.strip().isdecimal()  # `run` returned, so the worker has let go of standard error too
    assert printed.stderr == ""
