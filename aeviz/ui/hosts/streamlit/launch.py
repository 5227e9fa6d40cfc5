"""Starting the app from Python, in this process."""

import contextlib
import os
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.features.models.entry import LiveModel
from aeviz.ui.hosts.streamlit.app import SHELL, app_parts
from aeviz.ui.server.addresses import is_port_free
from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings

FIRST_PORT = 8501


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _free_port(wanted: int | None) -> int:
    for port in [wanted] if wanted else range(FIRST_PORT, FIRST_PORT + 100):
        if is_port_free(port):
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
    page: str | None = None,
    shown: Sequence[LiveModel] = (),
) -> None:
    """Serve the app until Ctrl-C: on loopback, or with `room` on every network of this machine. It opens on `page`."""
    if device != "auto":
        from aeviz.devices import pick_device

        pick_device(device)  # a mistake is one line, before the server starts
    settings = Settings.from_environment(
        device=device,
        allow_training=allow_training,
        in_room=room or behind_proxy,
        address=address,
        course=course,
        listening_on="0.0.0.0" if room else "127.0.0.1",
    )
    app = create_app(settings)
    app.state(Catalog).show(shown)
    parts = app_parts(app, app.course().opening_page(page, "explore" if shown else ""))
    config = dict(_flattened(tomllib.loads((paths.APP / ".streamlit" / "config.toml").read_text("utf-8"))))
    config |= {"server.address": settings.listening_on, "server.port": _free_port(port), "server.headless": not browser}
    with contextlib.suppress(KeyboardInterrupt):
        st.App(SHELL, **parts).run(config=config)
    Runtime._instance = None  # or Streamlit would refuse to start again, as for a script's next `aeviz.show`
