"""The server's one cache. The entries that were used longest ago make room for new ones."""

import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import cachetools

T = TypeVar("T")

MIN_ENTRY_BYTES = 1024  # for the key and the bookkeeping
MAX_ENTRY_FRACTION = 0.75  # a data set that is larger still has to be held while it is explored; it counts as this


class Entry(NamedTuple):
    value: Any
    size: int


def size_of(value: object) -> int:
    """In bytes. A value that holds others says so in `nbytes`, as an array does."""
    return getattr(value, "nbytes", None) or sys.getsizeof(value)


class Cache:
    """Values by key, bounded in bytes, for any thread. A key is a tuple that starts with the kind of its value."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: cachetools.LRUCache[Hashable, Entry] = cachetools.LRUCache(max_bytes, lambda entry: entry.size)
        self._being_made: set[Hashable] = set()
        self._changed = threading.Condition()

    @property
    def nbytes(self) -> float:
        return self._entries.currsize

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        with self._changed:
            entry = self._entries.get(key)
        return entry.value if entry else None

    def put(self, key: Hashable, value: T, size: Callable[[T], int] = size_of) -> T:
        """Keep a value, and return it."""
        counted = min(size(value) + MIN_ENTRY_BYTES, int(MAX_ENTRY_FRACTION * self._entries.maxsize))
        with self._changed:
            self._entries[key] = Entry(value, counted)
        return value

    def get_or_make(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int] = size_of) -> T:
        """The value, made if it is missing. A thread that finds another one making it waits for that."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._being_made)
            if entry := self._entries.get(key):
                return entry.value
            self._being_made.add(key)
        try:
            return self.put(key, make(), size)
        finally:
            with self._changed:
                self._being_made.remove(key)
                self._changed.notify_all()

    def clear(self) -> None:
        with self._changed:
            self._entries.clear()
