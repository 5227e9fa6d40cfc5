"""The light pages, served by a thread of the test's own process. It starts in milliseconds, and shares torch."""

import contextlib
import socket
import threading

import uvicorn

from aeviz.ui.server.access import KEY_FILE
from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings
from tests.support import HOST_KEY


@contextlib.contextmanager
def light_server(home):
    """The address of a new app, whose host the tests' browser is."""
    home.mkdir(parents=True, exist_ok=True)
    (home / KEY_FILE).write_text(HOST_KEY)
    config = uvicorn.Config(create_app(Settings(home)), ws="none", log_config=None, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=[[listening]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
