"""The app runs from the checkout, and when it is installed away from it."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.browser.driving import pixels, visit
from tests.support import ROOT, free_port, serving

pytestmark = pytest.mark.slow


def test_streamlit_run(page, home):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", port, "--server.headless", "true"]
    with serving(command, port, home) as url:
        visit(page, f"{url}/manifold")  # a deep link as the very first visit
        assert pixels(page, "At the probe").max() > 0.5
    assert f"aeviz is at {url}" in (home / "log").read_text()


def test_installed_elsewhere_from_git_through_a_wheel(page, tmp_path, home):
    def run(*command):
        subprocess.run(list(map(str, command)), check=True, cwd=tmp_path)

    shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".git", ".venv", "node_modules", ".*_cache"))
    pip, offline = [sys.executable, "-m", "pip", "-q"], ["--no-deps", "--no-index", "--no-build-isolation"]
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "core.compression=0"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        run("git", "-C", "copy", *settings, *arguments)
    run(*pip, "wheel", *offline, f"git+{(tmp_path / 'copy').as_uri()}")
    shutil.rmtree(tmp_path / "copy")

    venv.create(tmp_path / "venv", symlinks=True)
    run(*pip, "--python", tmp_path / "venv", "install", *offline, *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. A folder that is added this way does not bring its editable installs.
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    port = free_port()
    with serving([tmp_path / "venv/bin/aeviz", "app", "--no-browser", "--port", port], port, home, tmp_path) as url:
        visit(page, f"{url}/traverse")
        assert pixels(page, "Decoded").max() > 0.5
        assert (site / "aeviz" / "_app" / "app.py").exists()
