"""Training runs, one at a time, each in a process of its own."""

import atexit
import json
import queue
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from aeviz import paths
from aeviz.recipes.schema import Recipe
from aeviz.ui.server.access import Refused

MOST_WAITING, MOST_WAITING_EACH, MOST_REMEMBERED = 50, 3, 200


def start_worker(job: dict[str, Any]) -> "subprocess.Popen[str]":
    """A worker process that has been given its job."""
    # The package's own parent is the working folder, so that a checkout that was never installed is found too.
    process = subprocess.Popen(
        [sys.executable, "-m", "aeviz.ui.server.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=paths.PACKAGE.parent,
    )
    assert process.stdin
    with process.stdin:
        json.dump(job, process.stdin)
    return process


def messages(process: "subprocess.Popen[str]") -> Iterator[dict[str, Any]]:
    """What a worker says until it ends. If it dies, the last message is an error."""
    assert process.stdout
    with process:
        yield from (json.loads(line) for line in process.stdout if line.startswith("{") and line.endswith("}\n"))
    if process.returncode:
        yield {"error": f"The work stopped unexpectedly (status {process.returncode}), perhaps for lack of memory."}


@dataclass(eq=False)
class Run:
    """One visitor's run."""

    corner: Path
    recipe: Recipe
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    status: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    news: dict[str, Any] = field(default_factory=dict)  # the latest of everything that the worker said
    process: "subprocess.Popen[str] | None" = None

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "running")


class RunQueue:
    """The runs of this server. They outlive a reload; the models that they save outlive the server."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._waiting: queue.Queue[Run] = queue.Queue()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def add(self, corner: Path, recipe: Recipe) -> Run:
        """Queue a run."""
        with self._lock:
            waiting = [run for run in self.runs if run.is_open]
            if len(waiting) >= MOST_WAITING or sum(run.corner == corner for run in waiting) >= MOST_WAITING_EACH:
                raise Refused(429, "Too many runs are waiting. Let one finish, or cancel one.")
            run = Run(corner, recipe)
            self.runs = [old for old in self.runs[:-MOST_REMEMBERED] if old.is_open] + self.runs[-MOST_REMEMBERED:]
            self.runs.append(run)
            if not self._thread.is_alive():
                self._thread.start()
                atexit.register(self._cancel_all)
        self._waiting.put(run)
        return run

    def ahead_of(self, run: Run) -> int:
        """How many runs must finish before this one starts."""
        return sum(other.is_open for other in self.runs[: self.runs.index(run)])

    def cancel(self, run: Run) -> None:
        """Stop a run, or take it out of the queue."""
        with self._lock:
            if run.is_open:
                run.status = "cancelled"
                if run.process:
                    run.process.kill()

    def _cancel_all(self) -> None:
        for run in self.runs:
            self.cancel(run)

    def _work(self) -> None:
        while True:
            run = self._waiting.get()
            try:
                with self._lock:
                    if run.status != "queued":
                        continue
                    run.status = "running"
                    run.process = start_worker(
                        {"recipe": run.recipe.model_dump(), "models": str(run.corner / "models")}
                    )
                for message in messages(run.process):
                    run.news = run.news | message
            except OSError as error:
                run.news = {"error": f"The training process could not start: {error.strerror}."}
            with self._lock:
                if "model" in run.news:
                    run.status = "done"
                elif run.status == "running":
                    run.status = "failed"


QUEUE = RunQueue()
