"""When the server has started: saying where it is, and opening a browser tab on it."""

import contextlib
import functools
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from urllib.parse import urlencode

import streamlit as st

from aeviz.ui.server import access, addresses, processes
from aeviz.ui.server.lanes import APART, SLOW
from aeviz.ui.server.shown_course import current

FIRST_PAGE = "AEVIZ_FIRST_PAGE"


def _url(address: str) -> str:
    """The app's address on a machine, with no slash at its end."""
    if "://" in address:
        return address.rstrip("/")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    machine = f"[{address}]" if ":" in address else address
    return (
        f"{scheme}://{machine}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}".rstrip(
            "/"
        )
    )


def _announce() -> str:
    """Print the addresses, and return the host's. It is never `localhost`, for which Windows tries IPv6 first."""
    listening = st.get_option("server.address")
    page = os.environ[FIRST_PAGE] if os.environ.get(FIRST_PAGE) in current().slides else ""
    here = _url("127.0.0.1" if listening in (None, "0.0.0.0", "::", "localhost") else listening)
    if not access.in_room():
        print(f"aeviz is at {here}/{page}".rstrip("/"), flush=True)
        return f"{here}/{page}"
    named = addresses.named_address() or ""
    query = urlencode({"secret": access.host_secret()} | ({"page": page} if page else {}))
    link = f"{_url(named) if '://' in named else here}/aeviz/host?{query}"
    print(f"For you alone, as the host: {link}", flush=True)
    if first := addresses.room_address():
        print(f"For the room: {_url(first)}/aeviz/", flush=True)
        if others := [each for each in addresses.network_addresses() if not named and each != first]:
            print(f"If phones cannot reach that, name another with --address: {', '.join(others)}", flush=True)
    else:
        print("For the room: /aeviz/ at the address that others use for this machine. --address names it.", flush=True)
    return link


def _leave_a_core() -> None:
    """A product spread over every core waits for the one that is answering the room."""
    import torch

    torch.set_num_threads(max(1, torch.get_num_threads() - 1))
    processes.load("aeviz.analysis.likelihood")


@contextlib.asynccontextmanager
async def welcome(_: st.App) -> AsyncIterator[None]:
    """The app's lifespan. Its socket already listens. `st.App` itself opens no tab, whatever `server.headless` says."""
    link = _announce()
    if access.in_room():
        SLOW.prepare(_leave_a_core)
        reader = "aeviz.ui.server.worker" if os.environ.get(access.ALLOW_TRAINING) else "aeviz.images.digit"
        APART.prepare(functools.partial(processes.load, reader))
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    yield
