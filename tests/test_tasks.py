"""The task runner, the cache, and the order in which requests start."""

import asyncio
import concurrent.futures
import contextlib
import functools
import os
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from aeviz.processes import report_progress
from aeviz.ui.server import priority_middleware, tasks
from aeviz.ui.server.cache import Cache
from aeviz.ui.server.tasks import Busy, Cancelled, Priority, TaskRunner, Where
from tests.support import wait_until


@pytest.fixture
def runner():
    with contextlib.closing(TaskRunner()) as made:
        yield made


def forever():
    while True:
        report_progress(fraction=0.5)
        time.sleep(0.01)


def test_visitors_share_a_task_and_a_thread_and_the_host_passes_them(runner):
    go, done, threads = threading.Event(), [], threading.active_count()
    submit = functools.partial(runner.submit, where=Where.THREAD, priority=Priority.VISITOR)
    [first] = {submit("one", lambda: go.wait(60) and done.append(1)) for _ in range(50)}
    wait_until(lambda: first.is_started)
    waiting = [submit(number, functools.partial(abs, -number)) for number in range(tasks.MAX_WAITING)]
    assert threading.active_count() <= threads + 1
    with pytest.raises(Busy):
        submit(None, int)
    assert submit(7, int, priority=Priority.HOST).future.result(60) == 7  # a visitor's task, which she also needs
    assert not first.future.done()
    go.set()
    assert [task.future.result(60) for task in waiting] == list(range(tasks.MAX_WAITING))
    assert done == [1]


def test_work_on_a_thread_reports_progress_and_stops_when_cancelled(runner):
    task = runner.submit("long", forever, Where.LONG_THREAD, Priority.HOST)
    assert wait_until(lambda: task.progress) == {"fraction": 0.5}
    runner.cancel(task)
    assert isinstance(task.future.exception(60), Cancelled)
    assert runner.submit("long", int, Where.LONG_THREAD, Priority.HOST).future.result(60) == 0


def test_short_work_keeps_its_processes_and_long_work_ends_its_own(runner):
    def process(where, priority=Priority.VISITOR):
        return runner.submit(None, os.getpid, where, priority).future.result(60)

    [kept] = {process(Where.PROCESS) for _ in range(5)}
    assert process(Where.PROCESS, Priority.HOST) == os.getpid()
    assert not psutil.pid_exists(process(Where.LONG_PROCESS))
    task = runner.submit(None, functools.partial(time.sleep, 600), Where.LONG_PROCESS, Priority.HOST)
    wait_until(lambda: task.worker)
    runner.cancel(task)
    assert isinstance(task.future.exception(60), Cancelled)
    assert psutil.pid_exists(kept)
    runner.close()
    assert not psutil.pid_exists(kept)


def test_a_task_that_no_page_asks_for_goes_on_until_another_needs_its_place(runner):
    poll = functools.partial(runner.poll, where=Where.LONG_THREAD, priority=Priority.VISITOR)
    left, wanted = poll("left", forever), poll("wanted", forever)
    wait_until(lambda: left.progress and wanted.progress)
    left.polled_at -= 2 * tasks.SECONDS_TO_ABANDON
    assert poll("wanted", forever) is wanted
    assert not left.is_cancelled
    assert poll("new", lambda: 3).future.result(60) == 3
    assert (left.is_cancelled, wanted.is_cancelled) == (True, False)


def test_the_cache_is_bounded_in_bytes_and_drops_what_was_used_longest_ago():
    cache = Cache(100_000)
    for key in "abc":
        cache.put(key, bytes(30_000))
    cache.get("a")
    cache.put("d", bytes(30_000))
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]
    cache.put("larger than all", bytes(200_000))
    assert [key for key in [*"abcd", "larger than all"] if cache.get(key)] == ["larger than all"]


def test_threads_that_want_one_value_make_it_once():
    cache, made = Cache(100_000), []

    def make():
        made.append(time.sleep(0.05))
        return "value"

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert set(pool.map(cache.get_or_make, "kkkk", [make] * 4)) == {"value"}
    assert len(made) == 1


def test_the_hosts_request_starts_before_those_of_a_crowd(monkeypatch):
    monkeypatch.setattr(priority_middleware, "Visit", lambda scope: SimpleNamespace(is_host=scope["who"] == "host"))
    served = []

    async def app(scope, receive, send):
        served.append(scope["who"])

    async def arrive():
        ordered = priority_middleware.PriorityMiddleware(app)
        await asyncio.gather(*(ordered({"type": "http", "who": who}, None, None) for who in [*range(50), "host"]))

    with concurrent.futures.ThreadPoolExecutor(1) as pool:  # Playwright's event loop may be running in this thread
        pool.submit(asyncio.run, arrive()).result()
    assert served == ["host", *range(50)]
