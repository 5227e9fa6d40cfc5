"""Whether PyTorch has a build for this machine. `make` runs this file before it installs anything.

So it imports only the standard library, and runs on any Python 3.7 or later.
"""

from __future__ import annotations

import platform
import sys
import sysconfig
from typing import NamedTuple

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)  # the newest that the PyTorch of requirements.txt is built for
OLDEST_MACOS, OLDEST_GLIBC = (14,), (2, 28)
BUILT_FOR = ("linux-x86_64", "linux-aarch64", "macosx-arm64", "win-amd64")


class Machine(NamedTuple):
    """What decides which builds can be installed."""

    python: tuple[int, ...]
    kind: str  # the system and the processor that this Python is built for
    release: tuple[int, ...]  # of macOS, or of Linux's glibc


def this_machine() -> Machine:
    """The one that this Python runs on."""
    kind = f"macosx-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()
    release = platform.mac_ver()[0] or platform.libc_ver()[1]
    return Machine(sys.version_info[:2], kind, tuple(int(part) for part in release.split(".") if part.isdigit()))


def obstacle(machine: Machine) -> str | None:
    """Why the tested versions cannot be installed there, and what to do."""
    if machine.kind == "macosx-x86_64":
        return (
            "PyTorch has no build for Intel Macs. If this Mac has Apple silicon, use an arm64 Python. Otherwise run "
            "aeviz on another machine with --room, and open it in this one's browser."
        )
    if machine.kind not in BUILT_FOR:
        return f"PyTorch has no build for {machine.kind}. aeviz needs one of {', '.join(BUILT_FOR)}."
    if machine.kind.startswith("linux") and machine.release < OLDEST_GLIBC:
        return "PyTorch needs glibc 2.28 or later, as in Debian 10, Ubuntu 20.04 and RHEL 8. Alpine has none."
    if not OLDEST_PYTHON <= machine.python <= NEWEST_PYTHON:
        oldest, newest, found = ("{}.{}".format(*each) for each in (OLDEST_PYTHON, NEWEST_PYTHON, machine.python))
        return (
            f"The tested versions need Python {oldest} to {newest}, and this is {found}. Name another, as in "
            f"`make run PYTHON=python{newest}`, or use `uv run aeviz app`, which fetches one."
        )
    if machine.kind.startswith("macosx") and machine.release < OLDEST_MACOS:
        return "The tested PyTorch needs macOS 14. docs/install.md says how to install an older one."
    return None


if __name__ == "__main__":
    sys.exit(obstacle(this_machine()))
