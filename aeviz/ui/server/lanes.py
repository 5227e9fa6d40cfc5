"""Work that would hold up the event loop. Whoever waits for it holds no thread, and the host waits for no visitor."""

import asyncio
import functools
import importlib
import os
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.requests import Request

from aeviz.ui.server import access

T = TypeVar("T")

LONGEST_QUEUE = 400  # visitors' jobs in one lane
PROCESSES, IDLE_SECONDS = 2, 4 * 3600


def busy() -> access.Refused:
    """The answer on which a page waits a moment and asks again."""
    return access.Refused(503, "The server is busy with other visitors. Try again in a moment.")


def _load(module: str) -> None:
    importlib.import_module(module)


class Lane:
    """A queue for visitors with a few threads, and a thread or two that are the host's alone."""

    def __init__(self, threads: int, visitors_run: Callable[[Callable[[], Any]], Any] = lambda work: work()) -> None:
        self._pools = {False: ThreadPoolExecutor(threads), True: ThreadPoolExecutor(2)}
        self._threads, self._visitors_run = threads, visitors_run
        self._jobs: dict[tuple[bool, Hashable], Future[Any]] = {}
        self._lock = threading.Lock()  # each notebook view has an event loop of its own

    def prepare(self, module: str) -> None:
        """Import a module where visitors' work will run, so that the first of a room does not wait for that."""
        for _ in range(self._threads):
            self._pools[False].submit(self._visitors_run, functools.partial(_load, module))

    async def run(
        self, request: Request, work: Callable[[], T], key: Hashable = None, longest: int = LONGEST_QUEUE
    ) -> T:
        """The result of `work`. Visitors who ask for one `key` at the same time share one job."""
        is_host = access.is_host(request)
        place = is_host, object() if key is None else key
        with self._lock:
            if (job := self._jobs.get(place)) is None:
                if not is_host and len(self._jobs) >= longest:
                    raise busy()
                task = work if is_host else functools.partial(self._visitors_run, work)
                job = self._jobs[place] = self._pools[is_host].submit(task)
                job.add_done_callback(lambda _: self._jobs.pop(place))
        return await asyncio.shield(asyncio.wrap_future(job))


def _serve(server: int) -> None:
    """Make this process give way to the server, and end with it."""
    import psutil

    def end_with_it() -> None:
        psutil.Process(server).wait()
        os._exit(0)

    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
    threading.Thread(target=end_with_it, daemon=True).start()


def _in_a_process(work: Callable[[], T]) -> T:
    """Unlike multiprocessing's, loky's processes do not run the user's script again when they start."""
    from joblib.externals.loky import BrokenProcessPool, get_reusable_executor  # type: ignore[import-untyped]

    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    pool = get_reusable_executor(
        PROCESSES, timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),), env=one_thread
    )
    try:
        return pool.submit(work).result()
    except BrokenProcessPool:
        raise access.Refused(500, "The work stopped unexpectedly, perhaps for lack of memory.") from None


QUICK = Lane(1)  # one picture
SLOW = Lane(1)  # anything more that needs a model
APART = Lane(PROCESSES, _in_a_process)  # work that would keep Python's lock from the server, such as reading a photo
