"""Long work on a survey, in a process at low priority. It goes on until a job that is still wanted needs its turn."""

import atexit
import contextlib
import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from typing import NoReturn

import psutil

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.store.surveys import SurveyFiles
from aeviz.ui.server.explore_images import SECONDS_A_FAULT_STANDS, Working

SECONDS_WANTED = 5  # after a page last asked for it


@dataclass(eq=False)
class _Job:
    order: dict[str, object]  # for aeviz.ui.server.explore_worker
    asked: float = field(default_factory=time.monotonic)
    share: float | None = None
    process: "subprocess.Popen[str] | None" = None
    fault: str = ""
    ended: float = 0.0

    @property
    def is_running(self) -> bool:
        return self.process is not None and not self.ended

    def start(self) -> None:
        command = [sys.executable, "-m", "aeviz.ui.server.explore_worker", json.dumps(self.order)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=paths.PACKAGE.parent)
        with contextlib.suppress(psutil.Error):
            psutil.Process(self.process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        assert self.process
        assert self.process.stdout
        with self.process:
            for line in self.process.stdout:
                with contextlib.suppress(ValueError, TypeError, AttributeError):
                    said = json.loads(line)
                    self.share, self.fault = said.get("share", self.share), said.get("error", "")
        if status := self.process.returncode:
            self.fault = f"The work stopped unexpectedly (status {status}), perhaps for lack of memory."
        self.ended = time.monotonic()


class Jobs:
    """One job runs at a time. They start as pages ask for them, so no thread waits."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], _Job] = {}
        self._lock = threading.Lock()  # each notebook view has an event loop of its own
        atexit.register(self._stop)

    def _stop(self) -> None:
        for key, job in list(self._jobs.items()):
            if job.process and not job.ended:
                job.process.kill()
                del self._jobs[key]

    def _next(self, now: float) -> _Job | None:
        """The job whose turn it is, if no running one is still wanted. Those that are over or given up are dropped."""
        for key, job in list(self._jobs.items()):
            is_over = job.ended and now - job.ended > SECONDS_A_FAULT_STANDS
            if is_over or (not job.process and now - job.asked > SECONDS_WANTED):
                del self._jobs[key]
        if any(job.is_running and now - job.asked <= SECONDS_WANTED for job in self._jobs.values()):
            return None
        return next((job for job in self._jobs.values() if not job.process), None)

    def ask(self, words: str, kind: str, name: str, *surveys: SurveyFiles) -> NoReturn:
        """Have the first survey's file `name` made. It raises `Working`, or the error that ended the work."""
        key, sources = surveys[0].key, [str(each.path("survey.bin")) for each in surveys]
        with self._lock:
            job = self._jobs.setdefault((key, name), _Job({"job": kind, "surveys": sources, "key": key, "name": name}))
            job.asked = time.monotonic()
            if job is self._next(job.asked):
                self._stop()
                job.start()
        if job.ended and job.fault:
            raise AevizError(job.fault)
        raise Working(words, job.share) if job.process else Working(f"{words} is waiting its turn")


EMBEDDINGS, COMPARISONS = Jobs(), Jobs()  # what takes seconds does not wait for what takes minutes
