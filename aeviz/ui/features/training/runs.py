"""The Train page's runs. Each has a record on disk, so that a restart loses none."""

import contextlib
import functools
import itertools
import json
import os
import secrets
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.processes import Interrupted
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import cards_in, folders_in, free_folder, model_id
from aeviz.ui.features.training.worker import train_run
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import Priority, Task, Where
from aeviz.ui.server.visit import Refused

MAX_WAITING, MAX_WAITING_EACH, MAX_REMEMBERED_EACH = 50, 3, 5

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]


def _process_identity(pid: int) -> list[float] | None:
    """What tells a live process from a later one with its number."""
    with contextlib.suppress(psutil.Error):
        return [pid, psutil.Process(pid).create_time()]
    return None


@dataclass(eq=False)
class Run:
    """One user's run."""

    user_dir: Path
    recipe: Recipe
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    status: Status = "queued"
    outcome: dict[str, Any] = field(default_factory=dict)  # its last progress, with its model or its error
    pair: list[str] = field(default_factory=list)  # the ids of two runs that are to be compared, this one among them
    plain_name: str = ""  # its name without a number, until it starts
    task: Task[dict[str, str]] | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def is_unfinished(self) -> bool:
        return self.is_open or self.status == "interrupted"

    @property
    def record(self) -> Path:
        return self.user_dir / "runs" / f"{self.id}.json"

    def model_name(self) -> str | None:
        """What the model that it made is called now, unless that is gone."""
        if self.status == "done":
            for folder in folders_in(self.user_dir / "models"):
                if model_id(folder) == self.outcome.get("modelId"):
                    return folder.name
        return None

    def set_status(self, status: Status) -> None:
        """Also in its record. A full disk costs only the record."""
        self.status = status
        fields = {"recipe": self.recipe.model_dump(), "status": status, "news": self.outcome, "pair": self.pair}
        with contextlib.suppress(AevizError):
            write_file(self.record, json.dumps(fields | {"server": _process_identity(os.getpid())}).encode())

    @classmethod
    def from_record(cls, path: Path) -> "Run | None":
        """A run of an earlier server. None if the record is damaged, or its server is still at work on it."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AevizError):
            fields = json.loads(path.read_bytes())
            recipe = Recipe(**fields["recipe"])
            run = cls(path.parent.parent, recipe, path.stem, fields["status"], fields["news"], fields["pair"])
            if run.is_open and fields["server"] == _process_identity(fields["server"][0]):
                return None
            if run.status in ("running", "done") and "modelId" not in run.outcome:
                for folder, card in cards_in(
                    run.user_dir / "models"
                ).items():  # it was saved, but that is not on record
                    if card.recipe == recipe:
                        run.status, run.outcome = "done", run.outcome | {"modelId": model_id(folder)}
            if run.is_open:
                run.status = "interrupted"
            return run
        return None


class Runs:
    """The runs of one server, and those that earlier ones left. The host's wait for no visitor's."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._runs: list[Run] = []
        self._recalled: set[Path] = set()
        self._lock = threading.RLock()

    def of(self, user_dir: Path) -> list[Run]:
        """One user's runs, oldest first."""
        with self._lock:
            if user_dir not in self._recalled:
                self._recalled.add(user_dir)
                records = sorted(user_dir.glob("runs/[!.]*.json"), key=os.path.getmtime)
                self._runs[:0] = filter(None, map(Run.from_record, records))
            return [run for run in self._runs if run.user_dir == user_dir]

    def ahead_of(self, run: Run) -> int:
        """How many runs must finish before this one starts."""
        before = itertools.takewhile(lambda other: other is not run, self._runs)
        return sum(other.is_open and self._priority(other) == self._priority(run) for other in before)

    def add(self, user_dir: Path, recipes: list[Recipe], is_named: bool) -> list[Run]:
        """Queue one run, or two to be compared. One that is under way is not added again; an interrupted one goes on.

        A name that is taken is refused if the user chose it, and otherwise numbered.
        """
        with self._lock:
            runs = [self._run_for(user_dir, recipe, is_named) for recipe in recipes]
            self._enqueue([run for run in runs if run not in self._runs or not run.is_open])
            if len(runs) > 1:
                for run in runs:
                    run.pair = [each.id for each in runs]
                    run.set_status(run.status)
            for old in [run for run in self.of(user_dir) if not run.is_unfinished][:-MAX_REMEMBERED_EACH]:
                self._runs.remove(old)
                old.record.unlink(missing_ok=True)
            return runs

    def resume(self, run: Run) -> None:
        """Go on with an interrupted or cancelled run, from its last snapshot, and with the other of its pair."""
        with self._lock:
            both = [each for each in self._runs if each is run or each.id in run.pair]
            self._enqueue([each for each in both if each.status in ("interrupted", "cancelled")])

    def cancel(self, run: Run) -> None:
        """Stop a run, take it out of the queue, or give up one that was interrupted."""
        with self._lock:
            if run.is_unfinished:
                run.set_status("cancelled")
                if run.task:
                    self._server.tasks.cancel(run.task)

    def _priority(self, run: Run) -> Priority:
        return Priority.HOST if run.user_dir == self._server.settings.home else Priority.VISITOR

    def _free_name(self, name: str, user_dir: Path, run: Run | None = None) -> str:
        reserved = {each.recipe.name for each in self.of(user_dir) if each.is_unfinished and each is not run}
        return free_folder(name, user_dir / "models", reserved).name

    def _run_for(self, user_dir: Path, recipe: Recipe, is_named: bool) -> Run:
        for run in self.of(user_dir):
            if run.is_unfinished and run.recipe == (recipe if is_named else recipe.but(name=run.recipe.name)):
                return run
        name = self._free_name(recipe.name, user_dir)
        if is_named and name != recipe.name:
            raise AevizError(f"The name {recipe.name} is taken. Choose another.")
        return Run(user_dir, recipe.but(name=name), plain_name=recipe.name)

    def _enqueue(self, runs: list[Run]) -> None:
        waiting = [run.user_dir for run in self._runs if run.is_open] + [run.user_dir for run in runs]
        for run in runs:
            is_full = len(waiting) > MAX_WAITING and self._priority(run) is Priority.VISITOR
            if is_full or waiting.count(run.user_dir) > MAX_WAITING_EACH:
                raise Refused(429, "Too many runs are waiting. Let one finish, or cancel one.")
        for run in runs:
            self._runs = [*(each for each in self._runs if each is not run), run]
            run.outcome = {}
            run.set_status("queued")
            on_start = functools.partial(self._start, run)
            task = self._server.tasks.submit(None, self._work(run), Where.TRAINING, self._priority(run), on_start)
            run.task = task
            task.future.add_done_callback(functools.partial(self._end, run, task))

    def _work(self, run: Run) -> functools.partial[dict[str, str]]:
        """A run that has never started begins afresh, whatever snapshot an equal one left."""
        return functools.partial(train_run, run.recipe, run.user_dir, self._server.settings, resume=not run.plain_name)

    def _start(self, run: Run, task: Task[dict[str, str]]) -> None:
        """A numbered run takes the plain name after all, if the one before it was cancelled or failed."""
        with self._lock:
            task.stop_if_cancelled()
            if run.plain_name:
                run.recipe = run.recipe.but(name=self._free_name(run.plain_name, run.user_dir, run))
            task.work, run.plain_name = self._work(run), ""
            run.set_status("running")

    def _end(self, run: Run, task: Task[dict[str, str]], ended: Future[dict[str, str]]) -> None:
        with self._lock:
            if run.task is not task:  # it was cancelled, and has been queued again
                return
            error = ended.exception()
            run.outcome = task.progress | ({"error": str(error)} if error else ended.result())
            run.task = None
            if error is None:
                run.set_status("done")
            elif run.is_open:
                run.set_status("interrupted" if isinstance(error, Interrupted) else "failed")
