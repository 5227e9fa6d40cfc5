"""Files, servers and commands that several tests need."""

import contextlib
import http.client
import io
import os
import re
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import aeviz
from aeviz.ui.server.access import KEY_FILE, cookie_for

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
TINY = aeviz.Recipe(name="tiny", hidden=(32,), latents=4, steps=60, batch_size=64, learning_rate=1e-2)
AEVIZ = [sys.executable, "-m", "aeviz"]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# In a room the tests are visitors. In any other app they are the host, as the tab that it opens would be.
HOST_KEY = "the key of the tests' host"
HOST_COOKIE = cookie_for(HOST_KEY)

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the data that aeviz may not ship are not beside it")


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def seven(size=(240, 240), ink=0, paper=255, mode="L", box=None, width=12):
    """A 7, which unlike a 3 shows whether it is upright."""
    image = Image.new(mode, size, paper)
    left, top, side = box or (0.25 * size[0], 0.2 * size[1], 0.6 * min(size))
    points = [(left + side * x, top + side * y) for x, y in [(0, 0), (0.75, 0), (0.25, 1)]]
    ImageDraw.Draw(image).line(points, ink, width, joint="curve")
    return image


def photo_of_seven(ruled=False):
    """Grey paper from 150 to 190 under a shadow, with grain; ink 70."""
    paper = np.linspace(150, 190, 400)[None] + np.random.default_rng(0).normal(0, 3, (300, 400))
    paper[:, :120] *= 0.85
    if ruled:
        paper[20::45] = paper[21::45] = 125
    paper[np.asarray(seven((400, 300), box=(150, 60, 170), width=7)) < 128] = 70
    return Image.fromarray(paper.astype(np.uint8)).convert("RGB")


def write_digits(folder, digits):
    for row, (image, label) in enumerate(zip(digits.pixels, digits.labels.tolist(), strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image[0].numpy()).save(folder / str(label) / f"={row}.png")
    return folder


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def run(*arguments, **options):
    return subprocess.run([*AEVIZ, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def ask(url, body=None, **headers):
    """The status, body and headers of a GET, or with a body of a POST."""
    headers = {"Cookie": "=".join(HOST_COOKIE)} | headers
    try:
        with DIRECT.open(urllib.request.Request(url, body, headers), timeout=120) as response:
            return response.status, response.read(), response.headers
    except urllib.error.HTTPError as error:
        return error.code, error.read(), error.headers


@contextlib.contextmanager
def serving(command, port, home, cwd=ROOT, probe="/aeviz/catalog.json"):
    """Runs a server on loopback until the block ends. What it prints is in `home / "log"`."""
    home.mkdir(parents=True, exist_ok=True)
    url = f"http://127.0.0.1:{port}"
    if not {"--room", "--behind-proxy"} & set(command):
        (home / KEY_FILE).write_text(HOST_KEY)

    def is_up():
        assert process.poll() is None, (home / "log").read_text()
        with contextlib.suppress(OSError):
            return ask(url + probe)[0] == 200

    with (home / "log").open("a") as log:
        environment = os.environ | {"AEVIZ_HOME": str(home)}
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, stdout=log, stderr=log)
        try:
            wait_until(is_up)
            yield url
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def lacking(advice):
    """A test that lacks a tool is skipped, but in CI it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)


def app_server(home, *flags, port=None):
    port = port or free_port()
    return serving([*AEVIZ, "app", "--no-browser", "--port", port, *flags], port, home)


def host_link(home):
    """The link that an app last printed for its host."""
    return re.findall(r"http\S+/aeviz/host\?\S+", (home / "log").read_text())[-1]


def cookie_from(url, link):
    """The header that a browser sends once it has followed the host's link."""
    with contextlib.closing(http.client.HTTPConnection(url.split("/")[2], timeout=60)) as connection:
        connection.request("GET", "/aeviz/host?" + link.partition("?")[2])
        return {"Cookie": connection.getresponse().headers["Set-Cookie"].split(";")[0]}


def host_cookie(url, home):
    return cookie_from(url, host_link(home))
