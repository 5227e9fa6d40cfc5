"""All of a server's background work, with progress, cancelling and priority.

A request that waits for a task holds no thread. The host has threads of her own, and so waits for no visitor. Work
reports its progress with `aeviz.processes.report_progress`, whether it runs on a thread or in a process.
"""

import atexit
import concurrent.futures
import enum
import queue
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from aeviz.errors import AevizError
from aeviz.processes import Interrupted, ProcessPool, Worker, progress_listener

T = TypeVar("T")

MAX_WAITING = 400  # visitors' tasks in one queue
SECONDS_TO_ABANDON = 5  # after a page last polled a task
SECONDS_TO_STOP = 10  # for a run to write its snapshot


class Where(enum.Enum):
    """Where a task runs. Each has its own queues, so that short work never waits behind long work."""

    QUICK_THREAD = enum.auto()  # milliseconds, as for the one picture that follows a slider
    THREAD = enum.auto()  # up to about a second, with one of the server's models
    LONG_THREAD = enum.auto()  # minutes, with one of the server's models
    PROCESS = enum.auto()  # seconds that would hold the GIL. The host's run on a thread, which needs no start-up
    LONG_PROCESS = enum.auto()  # minutes, in a new process
    TRAINING = enum.auto()  # likewise, one at a time; when the server stops it is interrupted, not killed


class Priority(enum.Enum):
    """The value is the niceness of a long task's process."""

    HOST = 5
    VISITOR = 15


class AtOnce(NamedTuple):
    """How many tasks run at once."""

    host: int
    visitors: int


AT_ONCE = {
    Where.QUICK_THREAD: AtOnce(2, 1),
    Where.THREAD: AtOnce(2, 1),
    Where.LONG_THREAD: AtOnce(2, 2),
    Where.PROCESS: AtOnce(2, 2),
    Where.LONG_PROCESS: AtOnce(3, 3),  # Two models asks for two maps and their comparison
    Where.TRAINING: AtOnce(1, 1),
}
SHORT_PROCESS_NICENESS = 19


class Busy(AevizError):
    """A queue is full. The page waits a moment and asks again."""

    def __init__(self) -> None:
        super().__init__("The server is busy with other visitors. Try again in a moment.")


class Cancelled(Interrupted):
    """The result of a task that was cancelled."""

    def __init__(self) -> None:
        super().__init__("The work was cancelled.")


@dataclass(eq=False)
class Task(Generic[T]):
    """One piece of work. For a process, `work` is pickled."""

    key: Hashable
    work: Callable[[], T]
    where: Where
    priority: Priority
    on_start: "Callable[[Task[T]], None] | None" = None  # it may still replace `work`
    future: "concurrent.futures.Future[T]" = field(default_factory=concurrent.futures.Future)
    progress: dict[str, Any] = field(default_factory=dict)  # the latest of everything that it has reported
    polled_at: float | None = None  # if it is wanted only for as long as a page asks for it
    is_started: bool = False
    is_cancelled: bool = False
    worker: Worker | None = None

    @property
    def is_abandoned(self) -> bool:
        return self.polled_at is not None and time.monotonic() - self.polled_at > SECONDS_TO_ABANDON

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def note_progress(self, progress: dict[str, Any]) -> None:
        self.stop_if_cancelled()
        self.progress = self.progress | progress


class WorkQueue:
    """Tasks in order, and the threads that take them. Those are daemons, so that no run keeps Python from ending."""

    def __init__(self, threads: int, run: Callable[[Task[Any]], None]) -> None:
        self.waiting: queue.SimpleQueue[Task[Any] | None] = queue.SimpleQueue()
        self.threads = [threading.Thread(target=self._work, args=[run], daemon=True) for _ in range(threads)]
        for thread in self.threads:
            thread.start()

    def _work(self, run: Callable[[Task[Any]], None]) -> None:
        while task := self.waiting.get():
            run(task)
            del task  # or its result would stay in memory until the next one comes

    def stop(self) -> None:
        for _ in self.threads:
            self.waiting.put(None)


class TaskRunner:
    """Threads and processes start when they are first needed."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, Task[Any]] = {}
        self._queues: dict[tuple[Where, Priority], WorkQueue] = {}
        self._processes = ProcessPool()
        self._lock = threading.RLock()
        self._is_closed = False
        atexit.register(self.close)

    def submit(
        self,
        key: Hashable,
        work: Callable[[], T],
        where: Where,
        priority: Priority,
        on_start: Callable[[Task[T]], None] | None = None,
        max_waiting: int = MAX_WAITING,
    ) -> Task[T]:
        """Queue `work`, or join the unfinished task of this key. A key of None is never shared."""
        with self._lock:
            if self._is_closed:
                raise Interrupted("The server has stopped.")
            task, waiting = self._tasks.get(key), self._queue(where, priority).waiting
            if task is None:
                if priority is Priority.VISITOR and waiting.qsize() >= max_waiting:
                    raise Busy
                task = Task(object() if key is None else key, work, where, priority, on_start)
                task.future.set_running_or_notify_cancel()  # so that one who stops waiting cancels it for no other
                self._tasks[task.key] = task
                waiting.put(task)
            elif priority is Priority.HOST and task.priority is Priority.VISITOR and not task.is_started:
                task.priority = priority
                waiting.put(task)  # it is in both queues now, and runs from whichever reaches it first
            return task

    def poll(self, key: Hashable, work: Callable[[], T], where: Where, priority: Priority) -> Task[T]:
        """`submit`, for a page that asks again and again. Its result is kept until `forget`.

        Once no page asks any more, the task goes on only until another needs its place.
        """
        with self._lock:
            for each in list(self._tasks.values()):
                if each.is_abandoned and each.future.done():
                    self.forget(each)
            task = self.submit(key, work, where, priority)
            task.polled_at = time.monotonic()
            rivals = [each for each in self._tasks.values() if (each.where, each.priority) == (where, task.priority)]
            if len(rivals) > len(self._queue(where, task.priority).threads) and not task.is_started:
                for each in rivals:
                    if each.is_abandoned:
                        self.cancel(each)
            return task

    def starting_with(self, *start: Hashable) -> list[Task[Any]]:
        """The unfinished tasks whose keys start so, oldest first."""
        with self._lock:
            return [task for key, task in self._tasks.items() if isinstance(key, tuple) and key[: len(start)] == start]

    def forget(self, task: Task[Any]) -> None:
        """Let its key start a new task."""
        with self._lock:
            if self._tasks.get(task.key) is task:
                del self._tasks[task.key]

    def cancel(self, task: Task[Any]) -> None:
        """A process is killed, and work on a thread stops when it next reports its progress."""
        with self._lock:
            task.is_cancelled = True
            self.forget(task)
            if worker := task.worker:
                worker.kill()

    def close(self) -> None:
        """Stop all work. A training run gets a moment to write its snapshot."""
        atexit.unregister(self.close)
        with self._lock:
            self._is_closed = True
            for task in list(self._tasks.values()):
                if task.where is Where.TRAINING and (worker := task.worker):
                    worker.interrupt()
                else:
                    self.cancel(task)
            queues, self._queues = list(self._queues.values()), {}
        for each in queues:
            each.stop()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for each in queues:
            for thread in each.threads:
                thread.join(max(0, deadline - time.monotonic()))
        self._processes.shutdown()

    def _queue(self, where: Where, priority: Priority) -> WorkQueue:
        if (where, priority) not in self._queues:
            threads = AT_ONCE[where].host if priority is Priority.HOST else AT_ONCE[where].visitors
            self._queues[where, priority] = WorkQueue(threads, self._run)
        return self._queues[where, priority]

    def _run(self, task: Task[Any]) -> None:
        with self._lock:
            if task.is_started:
                return
            task.is_started = True
        token = progress_listener.set(task.note_progress)
        try:
            result = self._result_of(task)
        except BaseException as error:  # a user's own networks may raise anything, and the thread must go on
            task.future.set_exception(Cancelled() if task.is_cancelled else error)
        else:
            task.future.set_result(result)
        finally:
            progress_listener.reset(token)

    def _result_of(self, task: Task[T]) -> T:
        try:
            task.stop_if_cancelled()
            if task.on_start:
                task.on_start(task)
            is_long = task.where in (Where.LONG_PROCESS, Where.TRAINING)
            if not is_long and (task.where, task.priority) != (Where.PROCESS, Priority.VISITOR):
                return task.work()
            niceness = task.priority.value if is_long else SHORT_PROCESS_NICENESS
            with self._processes.worker(niceness, long_call=is_long) as task.worker:
                task.stop_if_cancelled()  # while the process started
                return task.worker.call(task.work)
        finally:
            task.worker = None
            if task.polled_at is None:
                self.forget(task)
