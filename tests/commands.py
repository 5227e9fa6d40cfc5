"""The `aeviz` command, run in the test's own process."""

import contextlib
import io
import signal
import sys
import warnings
from typing import NamedTuple
from unittest import mock

from aeviz import cli


class Ran(NamedTuple):
    returncode: int
    stdout: str
    stderr: str


def command(*arguments, cwd=".", check=False, input=""):
    """What the terminal would show. Use `support.run` only where the test needs a process, as for a signal."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))

    def show(message, category, *place):
        err.write(warnings.formatwarning(message, category, *place[:2]))

    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(action="default", category=UserWarning),
        mock.patch.multiple(warnings, showwarning=show, formatwarning=warnings.formatwarning),
        mock.patch.multiple(sys, argv=["aeviz", *map(str, arguments)], stdin=io.StringIO(input)),
    ):
        on_sigterm = signal.getsignal(signal.SIGTERM)  # `train` and `sweep` replace it
        try:
            cli.main()
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)
        if isinstance(status, str):
            print(status, file=err)
            status = 1
    ran = Ran(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert not (check and status), ran.stderr
    return ran
