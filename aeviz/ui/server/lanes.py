"""Work that would hold up the event loop. Whoever waits for it holds no thread, and the host waits for no visitor."""

import asyncio
import functools
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.requests import Request

from aeviz.ui.server import access, processes

T = TypeVar("T")

LONGEST_QUEUE = 400  # visitors' jobs in one lane


def busy() -> access.Refused:
    """The answer on which a page waits a moment and asks again."""
    return access.Refused(503, "The server is busy with other visitors. Try again in a moment.")


class Lane:
    """A queue for visitors with a few threads, and a thread or two that are the host's alone."""

    def __init__(self, threads: int, visitors_run: Callable[[Callable[[], Any]], Any] = lambda work: work()) -> None:
        self._pools = {False: ThreadPoolExecutor(threads), True: ThreadPoolExecutor(2)}
        self._threads, self._visitors_run = threads, visitors_run
        self._jobs: dict[tuple[bool, Hashable], Future[Any]] = {}
        self._lock = threading.Lock()  # each notebook view has an event loop of its own

    def prepare(self, work: Callable[[], object]) -> None:
        """Import libraries where visitors' work will run, so that the first of a room does not wait for that."""
        for _ in range(self._threads):
            self._pools[False].submit(self._visitors_run, work)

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


QUICK = Lane(1)  # one picture
SLOW = Lane(1)  # anything more that needs a model
APART = Lane(processes.COUNT, processes.in_a_process)  # reading uploads, and t-SNE
