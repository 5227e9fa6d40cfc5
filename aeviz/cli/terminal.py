"""Output that suits where it goes: a terminal, a log, or a pipe in an encoding without Greek."""

import codecs
import io
import sys
import time
import unicodedata
from typing import Any

from tqdm import tqdm

LOGGED_FRACTION, LOGGED_SECONDS = 0.1, 10.0  # both must pass between two lines of a log
IN_ASCII = {"→": "->", "−": "-", "×": "x", "½": "1/2", "…": "...", "≥": ">=", "≤": "<=", "‖": "||"}


def _spelled(letter: str) -> str:
    name = unicodedata.name(letter, "")
    if name.startswith("GREEK") and "WITH" not in name:
        return name.split()[-1].lower()
    return IN_ASCII.get(letter) or letter.encode("ascii", "backslashreplace").decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


def print_any_letter() -> None:
    """From now on, a letter that the output's encoding lacks is spelled out: β as beta."""
    codecs.register_error("spell", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def warn(text: str) -> None:
    """Print a warning on standard error, unless it is empty."""
    if text:
        print(f"Warning: {text}", file=sys.stderr)


class _Lines(tqdm):  # type: ignore[misc]
    """Progress as a few plain lines. With `leave`, the first and the last count are always printed."""

    def __init__(self, **options: Any) -> None:
        self.logged: tuple[float, float] = (-1.0, time.monotonic())  # the count and the time of the last line
        super().__init__(**options | {"ncols": 0, "bar_format": None, "mininterval": 0, "miniters": 1})

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        count, when = self.logged
        is_first = count < 0 or self.n < count  # a bar may start again
        is_end = self.leave and self.n != count and (is_first or self.n == self.total)
        has_advanced = self.total is None or self.n - count >= LOGGED_FRACTION * self.total
        is_due = has_advanced and time.monotonic() - when >= LOGGED_SECONDS
        if msg is None and (is_end or is_due):
            print(self, file=sys.stderr, flush=True)
            self.logged = (self.n, time.monotonic())
        return False

    def close(self) -> None:
        self.leave = False
        super().close()

    def clear(self, nolock: bool = False) -> None:
        pass


def bar(**options: Any) -> tqdm:
    """A progress bar on standard error or, if that is not a terminal, a few lines. It takes tqdm's options."""
    return (tqdm if sys.stderr.isatty() else _Lines)(**options)
