"""The servers that the benchmarks compare, each on loopback in a process of its own."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support import ROOT, free_port, serving

OFFLINE = ["--server.address", "127.0.0.1", "--server.headless", "true", "--browser.gatherUsageStats", "false"]


@contextlib.contextmanager
def streamlit(script: str | None = None) -> Iterator[str]:
    """aeviz, or else this script with Streamlit's default settings, but for those that keep it off the network."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        (folder / "app.py").write_text(script or "")
        command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", port, *OFFLINE]
        with serving(command, port, folder / "home", ROOT if script is None else folder, "/_stcore/health") as url:
            yield url
