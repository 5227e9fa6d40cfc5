"""Training runs, each in a process of its own, and on record, so that a restart loses none.

Visitors' runs go one at a time, and so do the host's, which wait for no visitor's.
"""

import atexit
import contextlib
import itertools
import json
import os
import queue
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import CARD, free_folder
from aeviz.ui.server.access import Refused

MAX_WAITING, MAX_WAITING_EACH, MAX_REMEMBERED_EACH = 50, 3, 5
INTERRUPTED = (130, -signal.SIGINT, -signal.SIGTERM)  # how a worker ends when it is asked to

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]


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


def _server(pid: int) -> list[float] | None:
    """What tells a live process from a later one with its number."""
    with contextlib.suppress(psutil.Error):
        return [pid, psutil.Process(pid).create_time()]
    return None


@dataclass(eq=False)
class Run:
    """One visitor's run."""

    corner: Path
    recipe: Recipe
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    status: Status = "queued"
    news: dict[str, Any] = field(default_factory=dict)  # the latest of everything that the worker said
    pair: list[str] = field(default_factory=list)  # the ids of two runs that are to be compared, this one among them
    wanted: str = ""  # its name without a number, until it starts
    process: "subprocess.Popen[str] | None" = None

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def is_hosts(self) -> bool:
        return self.corner == paths.home()

    @property
    def is_unfinished(self) -> bool:
        return self.is_open or self.status == "interrupted"

    @property
    def record(self) -> Path:
        return self.corner / "runs" / f"{self.id}.json"

    def become(self, status: Status) -> None:
        """Change the status, also on record. A full disk costs only the record."""
        self.status = status
        about = {"recipe": self.recipe.model_dump(), "status": status, "news": self.news, "pair": self.pair}
        with contextlib.suppress(AevizError):
            write_file(self.record, json.dumps(about | {"server": _server(os.getpid())}).encode())

    @classmethod
    def from_record(cls, path: Path) -> "Run | None":
        """A run of an earlier server. None if the record is damaged, or its server is still at work."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AevizError):
            about = json.loads(path.read_bytes())
            run = cls(
                path.parent.parent, Recipe(**about["recipe"]), path.stem, about["status"], about["news"], about["pair"]
            )
            if run.is_open and about["server"] == _server(about["server"][0]):
                return None
            if run.status == "running" and (run.corner / "models" / run.recipe.name / CARD).exists():
                run.status, run.news = "done", {"model": run.recipe.name}  # its worker outlived the server
            run.status = "interrupted" if run.is_open else run.status
            return run
        return None


class RunQueue:
    """The runs of this server, and those that earlier ones left."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._recalled: set[Path] = set()
        self._waiting: dict[bool, queue.Queue[Run]] = {}  # by whether they are the host's
        self._lock = threading.RLock()

    def runs_of(self, corner: Path) -> list[Run]:
        """One visitor's runs, oldest first."""
        with self._lock:
            if corner not in self._recalled:
                self._recalled.add(corner)
                records = sorted(corner.glob("runs/[!.]*.json"), key=os.path.getmtime)
                self.runs[:0] = filter(None, map(Run.from_record, records))
            return [run for run in self.runs if run.corner == corner]

    def add(self, corner: Path, recipes: list[Recipe], is_named: bool) -> list[Run]:
        """Queue one run, or two to be compared. One that is already under way, or was interrupted, is not added again.

        A name that is taken is refused if the visitor chose it, and otherwise numbered.
        """
        with self._lock:
            unfinished = [run for run in self.runs_of(corner) if run.is_unfinished]
            runs = [self._run_for(corner, recipe, unfinished, is_named) for recipe in recipes]
            self._enqueue(runs, [run.id for run in runs] if len(runs) > 1 else None)
            for old in [run for run in self.runs_of(corner) if not run.is_unfinished][:-MAX_REMEMBERED_EACH]:
                self.runs.remove(old)
                old.record.unlink(missing_ok=True)
            return runs

    @staticmethod
    def _run_for(corner: Path, recipe: Recipe, unfinished: list[Run], is_named: bool) -> Run:
        for run in unfinished:
            if run.recipe == (recipe if is_named else recipe.but(name=run.recipe.name)):
                return run
        name = free_folder(recipe.name, corner / "models", {run.recipe.name for run in unfinished}).name
        if is_named and name != recipe.name:
            raise AevizError(f"The name {recipe.name} is taken. Choose another.")
        return Run(corner, recipe.but(name=name), status="interrupted", wanted=recipe.name)  # until it is queued

    def resume(self, run: Run) -> None:
        """Queue an interrupted run again, with the other of its pair. It goes on from its last snapshot."""
        with self._lock:
            both = [each for each in self.runs if each is run or each.id in run.pair]
            self._enqueue([each for each in both if each.status == "interrupted"])

    def _enqueue(self, runs: list[Run], pair: list[str] | None = None) -> None:
        new = [run for run in runs if not run.is_open]
        waiting = [run.corner for run in self.runs if run.is_open] + [run.corner for run in new]
        is_full = len(waiting) > MAX_WAITING and not all(run.is_hosts for run in new)
        if new and (is_full or waiting.count(new[0].corner) > MAX_WAITING_EACH):
            raise Refused(429, "Too many runs are waiting. Let one finish, or cancel one.")
        for run in runs:
            run.pair = pair or run.pair
        for run in new:
            self.runs = [*(each for each in self.runs if each is not run), run]
            run.news = {}
            run.become("queued")
            if run.is_hosts not in self._waiting:
                self._waiting[run.is_hosts] = queue.Queue()
                threading.Thread(target=self._work, args=[self._waiting[run.is_hosts]], daemon=True).start()
                atexit.register(self._interrupt_all)
            self._waiting[run.is_hosts].put(run)

    def ahead_of(self, run: Run) -> int:
        """How many runs must finish before this one starts."""
        before = itertools.takewhile(lambda other: other is not run, self.runs)
        return sum(other.is_open and other.is_hosts == run.is_hosts for other in before)

    def cancel(self, run: Run) -> None:
        """Stop a run, take it out of the queue, or give up one that was interrupted."""
        with self._lock:
            if run.is_unfinished:
                run.become("cancelled")
                if run.process:
                    run.process.kill()

    def _interrupt_all(self) -> None:
        with self._lock:
            for run in [run for run in self.runs if run.is_open]:
                run.become("interrupted")
                if run.process:
                    run.process.terminate()  # on which it writes a snapshot

    def _settle_name(self, run: Run) -> None:
        """A run that was numbered takes the plain name after all if the one before it was cancelled or failed."""
        if run.wanted:
            others = {each.recipe.name for each in self.runs_of(run.corner) if each.is_unfinished and each is not run}
            run.recipe = run.recipe.but(name=free_folder(run.wanted, run.corner / "models", others).name)
            run.wanted = ""

    def _work(self, waiting: "queue.Queue[Run]") -> None:
        while True:
            run, ending = waiting.get(), None
            try:
                with self._lock:
                    if run.status != "queued":
                        continue
                    self._settle_name(run)
                    run.become("running")
                    job = {
                        "recipe": run.recipe.model_dump(),
                        "models": str(run.corner / "models"),
                        "host": run.is_hosts,
                    }
                    run.process = start_worker(job)
                for message in messages(run.process):
                    run.news = run.news | message
                ending = run.process.returncode
            except OSError as error:
                run.news = {"error": f"The training process could not start: {error.strerror}."}
            with self._lock:
                if "model" in run.news:
                    run.become("done")
                elif run.status == "running":
                    run.become("interrupted" if ending in INTERRUPTED else "failed")


QUEUE = RunQueue()
