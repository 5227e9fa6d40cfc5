"""Starting the app from Python, in this process."""

import os
import socket
import tomllib
from collections.abc import Iterator
from typing import Any

import streamlit as st

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.server import access, addresses
from aeviz.ui.server.shown_course import COURSE, current
from aeviz.ui.server.site import PARTS, SHELL
from aeviz.ui.server.welcome import FIRST_PAGE

FIRST_PORT = 8501


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _free_port(address: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else range(FIRST_PORT, FIRST_PORT + 100):
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise AevizError(f"Port {wanted or FIRST_PORT} is taken or not allowed. Choose another with --port.")


def launch(
    *,
    port: int | None = None,
    room: bool = False,
    allow_training: bool = False,
    browser: bool = True,
    device: str = "auto",
    behind_proxy: bool = False,
    address: str | None = None,
    course: str | os.PathLike[str] | None = None,
    page: str = "",
) -> None:
    """Serve the app until Ctrl-C: on loopback, or with `room` on every network of this machine. It opens on `page`."""
    if device != "auto":
        from aeviz.devices import pick_device

        os.environ["AEVIZ_DEVICE"] = str(pick_device(device))
    settings = {
        access.ALLOW_TRAINING: allow_training and "1",
        access.HOST_SECRET: (room or behind_proxy) and access.host_secret(),
        addresses.ADDRESS: address,
        COURSE: course and os.path.abspath(course),
        FIRST_PAGE: page,
    }
    os.environ.update({name: str(value) for name, value in settings.items() if value})
    for check in (current, addresses.named_address, access.host_secret):  # a mistake is one line, before the server
        check()
    listening = "0.0.0.0" if room else "127.0.0.1"
    config = dict(_flattened(tomllib.loads((paths.APP / ".streamlit" / "config.toml").read_text("utf-8"))))
    config |= {"server.address": listening, "server.port": _free_port(listening, port), "server.headless": not browser}
    st.App(SHELL, **PARTS).run(config=config)
