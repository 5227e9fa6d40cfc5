"""Starting the app from Python, in this process."""

import hashlib
import os
import socket
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import streamlit as st

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.server import access, catalog
from aeviz.ui.server.routes import ROUTES, SHELL

if TYPE_CHECKING:
    from aeviz.datasets import Data
    from aeviz.model.autoencoder import Autoencoder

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
) -> None:
    """Serve the app until Ctrl-C: on loopback, or with `room` on every network of this machine."""
    if device != "auto":
        from aeviz.devices import pick_device

        os.environ["AEVIZ_DEVICE"] = str(pick_device(device))
    if allow_training:
        os.environ[access.ALLOW_TRAINING] = "1"
    address = "0.0.0.0" if room else "127.0.0.1"
    port = _free_port(address, port)
    print(f"aeviz is at http://localhost:{port}", flush=True)
    if room:
        urls = [f"http://{each}:{port}" for each in access.room_addresses()]
        print(f"For the room: {' or '.join(urls) or 'this machine is on no network'}", flush=True)
    config = dict(_flattened(tomllib.loads((paths.APP / ".streamlit" / "config.toml").read_text())))
    # Streamlit's own welcome would ask a service on the internet for this machine's public address.
    config |= {"server.address": address, "server.port": port, "logger.hideWelcomeMessage": True}
    st.App(SHELL, routes=ROUTES).run(config=config | {"server.headless": not browser})


def show(model: "Autoencoder", data: "Data | None" = None, **options: Any) -> None:
    """Open the app on a model, wrapped or trained, and serve it until Ctrl-C.

    `data` gives the examples, maps and figures; by default it is the test split of the model's data. `options` are
    those of `aeviz app`: port, room, allow_training, browser.
    """
    from aeviz.store.checkpoints import describe, held_out

    card, atlas = describe(model, held_out(model, data), hashlib.sha256(model.recipe.name.encode()).digest())
    for warning in card.warnings:
        print(f"Warning: {warning}")
    catalog.featured.append(catalog.Item(model.recipe.name, card, live=(model, atlas)))
    launch(**options)
