"""Calls in worker processes, with progress reports.

`multiprocessing` is not used, because each of its workers would run the user's script again. A worker here imports only
what its call needs, and ends with the process that started it, however that ends.
"""

import contextlib
import functools
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from _thread import interrupt_main
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import IO, Any, ParamSpec, TypeVar

from aeviz import paths
from aeviz.errors import AevizError

P = ParamSpec("P")
T = TypeVar("T")
ProgressListener = Callable[[dict[str, Any]], None]

# For a worker that makes many short calls: one thread, and glibc keeps 32 MiB of freed memory, since getting it from
# the system again for each photo takes a fifth of the time to read one.
SHORT_CALLS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_TOP_PAD_": str(2**25)}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
INTERRUPTED = 130  # a worker's exit status after one of them
BROKEN_PIPE = (OSError, EOFError, ValueError, pickle.UnpicklingError)  # ValueError: the pipe was closed on this side

progress_listener: ContextVar[ProgressListener | None] = ContextVar("progress_listener", default=None)


class Interrupted(AevizError):
    """A worker was asked to stop, as by Ctrl-C."""


def report_progress(**progress: Any) -> None:
    """Tell whoever started the current call how far it is."""
    if listener := progress_listener.get():
        listener(progress)


def import_ahead(*modules: str) -> None:
    """A call that makes a worker import modules before they are needed."""
    for module in modules:
        importlib.import_module(module)


class Worker:
    """One process, which makes one call at a time."""

    def __init__(self, niceness: int, environment: dict[str, str]) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", f"from aeviz.processes import serve; serve({niceness})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=paths.PACKAGE.parent,  # so that a checkout that was never installed is found too
                env=os.environ | environment,
            )
        except OSError as error:
            raise AevizError(f"A worker process could not start: {error.strerror}.") from error
        assert self._process.stdin
        assert self._process.stdout
        self._calls, self._replies = self._process.stdin, self._process.stdout

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, work: Callable[[], T]) -> T:
        """The result of `work`, which is pickled. What it reports is reported here too."""
        with contextlib.suppress(*BROKEN_PIPE):  # the missing reply then says what happened
            _send(self._calls, work)
        while True:
            kind, value = self._next_reply()
            if kind == "result":
                return value
            if kind == "error":
                raise value
            report_progress(**value)

    def _next_reply(self) -> tuple[str, Any]:
        try:
            return pickle.load(self._replies)
        except BROKEN_PIPE:
            status = self._process.wait()
        if status in (INTERRUPTED, -signal.SIGINT, -signal.SIGTERM):
            raise Interrupted("The work was interrupted.")
        raise AevizError(f"The work stopped unexpectedly (status {status}), perhaps for lack of memory.")

    def interrupt(self) -> None:
        """Raise KeyboardInterrupt in its call, which may save its state. Unlike a signal, this works on Windows."""
        with contextlib.suppress(OSError):
            self._calls.close()

    def kill(self) -> None:
        """End it at once."""
        self._process.kill()
        self._process.wait()
        self.interrupt()


class ProcessPool(Executor):
    """Workers that start on demand. `submit` keeps up to `size` of them busy; `worker` lends one out."""

    def __init__(self, size: int = 1) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._idle: list[tuple[int, Worker]] = []  # with their niceness
        self._all: set[Worker] = set()
        self._lock = threading.Lock()

    def _take_idle(self, niceness: int) -> Worker | None:
        with self._lock:
            for entry in self._idle:
                if entry[0] == niceness and entry[1].is_alive:
                    self._idle.remove(entry)
                    return entry[1]
        return None

    @contextlib.contextmanager
    def worker(self, niceness: int = 0, *, long_call: bool = False) -> Iterator[Worker]:
        """A worker for one call. For a long call it is new, may use every core, and then ends to free its memory."""
        idle = None if long_call else self._take_idle(niceness)
        worker = idle or Worker(niceness, {} if long_call else SHORT_CALLS)
        self._all.add(worker)
        try:
            yield worker
        finally:
            if long_call or not worker.is_alive:
                worker.kill()
                self._all.discard(worker)
            else:
                with self._lock:
                    self._idle.append((niceness, worker))

    def _call(self, work: Callable[[], T]) -> T:
        with self.worker() as worker:
            return worker.call(work)

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(self._call, functools.partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End every worker, with any call that it is making."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._all):
            worker.kill()
        self._threads.shutdown(wait)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _read_calls(pipe: IO[bytes], calls: "queue.SimpleQueue[Callable[[], Any] | None]") -> None:
    """Pass calls to the main thread. When the pipe closes, interrupt it."""
    try:
        while True:
            calls.put(pickle.load(pipe))
    except BROKEN_PIPE:
        interrupt_main()
    finally:
        calls.put(None)


def _reply_to(work: Callable[[], Any]) -> tuple[str, Any]:
    try:
        return "result", work()
    except AevizError as error:
        return "error", error
    except Exception:
        return "error", RuntimeError(traceback.format_exc())


def _interrupt_once(*_: object) -> None:
    """Ctrl-C reaches the parent too, which then closes the pipe. That must not disturb a call that is saving."""
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)
    raise KeyboardInterrupt


def serve(niceness: int) -> None:
    """Be a worker: make each call that arrives on standard input, and reply on standard output."""
    calls_pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a library prints must not land among the replies

    def reply(kind: str, value: Any) -> None:
        with contextlib.suppress(OSError):  # the parent is gone, and `_read_calls` is about to notice
            _send(replies, (kind, value))

    try:
        for each in STOP_SIGNALS:
            signal.signal(each, _interrupt_once)
        if niceness:
            import psutil

            with contextlib.suppress(psutil.Error):  # the parent is nicer still
                psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))
        progress_listener.set(functools.partial(reply, "progress"))
        calls: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        threading.Thread(target=_read_calls, args=(calls_pipe, calls), daemon=True).start()
        while work := calls.get():
            reply(*_reply_to(work))
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    os._exit(1)
