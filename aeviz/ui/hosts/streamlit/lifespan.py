"""When Streamlit's server starts: saying where it is, opening a tab for the host, and getting ready for a room."""

import contextlib
import functools
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator

import streamlit as st

from aeviz.processes import import_ahead
from aeviz.ui.features.pages.routes import prepare_first_page
from aeviz.ui.hosts.streamlit.running import host_link, set_running, streamlit_settings, url_on
from aeviz.ui.server import addresses
from aeviz.ui.server.app import App, create_app
from aeviz.ui.server.settings import BASE_PATH
from aeviz.ui.server.tasks import AT_ONCE, Priority, Where

OPEN_FILES = (65536, 10240)  # the second is the most that macOS always allows


def raise_open_file_limit() -> None:
    """Each student holds up to six sockets, and the usual soft limit is 256 on macOS and 1,024 on Linux."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in OPEN_FILES:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with contextlib.suppress(ValueError, OSError):
            if 0 <= soft < limit:
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return


def _announce(app: App, link: str) -> None:
    lines = [f"aeviz is at {link.partition(f'{BASE_PATH}/host?')[0]}", f"For you alone, as the host: {link}"]
    if app.settings.in_room and (first := addresses.room_address(app.settings)):
        lines.append(f"For the room: {url_on(first)}{BASE_PATH}/")
        others = [] if app.settings.address else [each for each in addresses.network_addresses() if each != first]
        if others:
            lines.append(f"If phones cannot reach that, name another with --address: {', '.join(others)}")
    elif app.settings.in_room:
        lines.append("For the room: /aeviz/ at the address that others use for this machine. --address names it.")
    print(*lines, sep="\n", flush=True)


def _prepare_torch() -> None:
    """Leave one core to the event loop. A matrix product on all cores would wait for the one that is busy with that."""
    import torch

    torch.set_num_threads(max(1, torch.get_num_threads() - 1))
    import_ahead("aeviz.analysis.likelihood")


def _prepare_for_room(app: App) -> None:
    """Make the first page and import libraries where visitors' work will run, so that no student waits for that."""
    app.tasks.submit(None, functools.partial(prepare_first_page, app), Where.QUICK_THREAD, Priority.VISITOR)
    app.tasks.submit(None, _prepare_torch, Where.THREAD, Priority.VISITOR)
    readers = ["aeviz.images.digit", *(["aeviz.datasets.readers.detect"] if app.settings.allow_training else [])]
    for _ in range(AT_ONCE[Where.PROCESS].visitors):
        app.tasks.submit(None, functools.partial(import_ahead, *readers), Where.PROCESS, Priority.VISITOR)


@contextlib.asynccontextmanager
async def lifespan(_: st.App, app: App | None, first_page: str) -> AsyncIterator[None]:
    """The socket already listens. `st.App` itself opens no tab, whatever `server.headless` says."""
    raise_open_file_limit()
    app = app or create_app(streamlit_settings())
    set_running(app)
    link = host_link(app, first_page)
    _announce(app, link)
    if app.settings.in_room:
        _prepare_for_room(app)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    with contextlib.closing(app):
        yield
