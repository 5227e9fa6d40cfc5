"""What one server owns. Nothing of it is global, so several can live in one process."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from aeviz.ui.lecture.course import Course, load_course
from aeviz.ui.server.access import HostKey
from aeviz.ui.server.cache import Cache
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.tasks import TaskRunner

T = TypeVar("T")


class Server:
    """Its settings, its course, its one task runner, its one cache, and the state of each feature."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._course = load_course(settings.course)
        self._course_checked_at = time.monotonic()
        self.tasks = TaskRunner()
        self.cache = Cache(settings.max_cache_bytes)
        self.host_key = HostKey(settings)
        self._states: dict[object, Any] = {}
        self._lock = threading.RLock()

    def course(self, max_age: float = 0) -> Course:
        """Its file is read once, but `pages/` is looked at again if that was more than `max_age` seconds ago."""
        if time.monotonic() - self._course_checked_at < max_age:
            return self._course
        self._course_checked_at = time.monotonic()
        if (course := self._course.refreshed()) is not self._course:
            self._course = course
            self.cache.clear()
        return course

    def state(self, kind: "Callable[[Server], T]") -> T:
        """This server's one `kind(server)`, made on first use. A feature keeps its state in such a class."""
        with self._lock:
            if kind not in self._states:
                self._states[kind] = kind(self)
            return self._states[kind]

    def close(self) -> None:
        """Stop its work, and let go of its models and images."""
        self.tasks.close()
        self.cache.clear()
        self._states.clear()
