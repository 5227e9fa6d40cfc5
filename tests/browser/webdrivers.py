"""Firefox and WebKit, through WebDriver. Debian has no geckodriver, so Firefox is spoken to in WebDriver BiDi."""

import base64
import contextlib
import itertools
import json
import os
import signal
import subprocess
import urllib.error
import urllib.request

from websockets.sync.client import connect

from tests.browser.driving import DESK
from tests.support import DIRECT, free_port, wait_until

# Nothing leaves this machine: all but loopback goes to a proxy on a port that nobody listens on.
FIREFOX_SETTINGS = {"network.proxy.type": 1, "network.dns.disablePrefetch": True, "ui.prefersReducedMotion": 1}
FIND = """const all = (css, root = document) => [
  ...root.querySelectorAll(css),
  ...[...root.querySelectorAll("*")].flatMap((node) => (node.shadowRoot ? all(css, node.shadowRoot) : [])),
];
const one = (css, text) => all(css).find((node) => !text || node.textContent.trim() === text);
"""


@contextlib.contextmanager
def _running(command, folder, **options):
    environment = os.environ | {"HOME": str(folder), "LIBGL_ALWAYS_SOFTWARE": "1"} | options.pop("env", {})
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)), env=environment, stdout=log, stderr=log, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(30)


def _once_up(attempt):
    def tried():
        with contextlib.suppress(OSError):
            return attempt()

    return wait_until(tried, 60)


class Driver:
    """What a person does. Each kind of driver gives `open`, `evaluate`, `act`, `choose_file` and `screenshot`."""

    def value(self, expression):
        """In it, `all(css)` and `one(css, text)` also look into shadow roots."""
        return json.loads(self.evaluate(f"(() => {{ {FIND} return JSON.stringify(({expression}) ?? null) }})()"))

    def wait_for(self, css, text=None):
        wait_until(lambda: self.value(f"!!one({json.dumps(css)}, {json.dumps(text)})"), 60)

    def _pointer(self, *actions):
        self.act({"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}, "actions": actions})

    def hold(self, css, points, text=None):
        """Press, and move through points given as shares of an element's box."""
        self.wait_for(css, text)
        box = self.value(f"one({json.dumps(css)}, {json.dumps(text)}).getBoundingClientRect()")
        between = [
            (a + (c - a) * i / 8, b + (d - b) * i / 8)
            for (a, b), (c, d) in itertools.pairwise(points)
            for i in range(1, 9)
        ]
        first, *rest = (
            {"type": "pointerMove", "x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
            for x, y in [points[0], *between]
        )
        self._pointer(first, {"type": "pointerDown", "button": 0}, *rest)

    def release(self):
        self._pointer({"type": "pointerUp", "button": 0})

    def click(self, css, text=None):
        self.hold(css, [(0.5, 0.5)], text)
        self.release()

    def press(self, key):
        self.act(
            {"type": "key", "id": "keys", "actions": [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]}
        )


class Firefox(Driver):
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.getTree")["contexts"][0]["context"]
        self._send("browsingContext.setViewport", context=self._tab, viewport=DESK)

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def _evaluated(self, expression):
        answer = self._send("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def open(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        return self._evaluated(expression)["value"]

    def act(self, source):
        self._send("input.performActions", context=self._tab, actions=[source])

    def choose_file(self, path):
        field = self._evaluated(f"(() => {{ {FIND} return one('input[type=file]') }})()")
        self._send("input.setFiles", context=self._tab, element={"sharedId": field["sharedId"]}, files=[str(path)])

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot", context=self._tab)["data"])


class WebKit(Driver):
    def __init__(self, address):
        self._address = address
        _once_up(lambda: self._send("status"))
        self._address += "/session/" + self._send("session", {"capabilities": {}})["sessionId"]
        self._send("window/rect", {"width": DESK["width"], "height": DESK["height"] + 40})

    def _send(self, path, body=None):
        request = urllib.request.Request(f"{self._address}/{path}", None if body is None else json.dumps(body).encode())
        try:
            with DIRECT.open(request, timeout=120) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read()) from None

    def open(self, url):
        self._send("url", {"url": url})

    def evaluate(self, expression):
        return self._send("execute/sync", {"script": f"return {expression}", "args": []})

    def act(self, source):
        self._send("actions", {"actions": [source]})

    def choose_file(self, path):
        (field,) = self.evaluate(f"(() => {{ {FIND} return one('input[type=file]') }})()").values()
        self._send(f"element/{field}/value", {"text": str(path)})

    def screenshot(self):
        return base64.b64decode(self._send("screenshot"))


@contextlib.contextmanager
def firefox(program, folder):
    port, nowhere = free_port(), free_port()
    settings = FIREFOX_SETTINGS | {f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")}
    settings |= {f"network.proxy.{kind}_port": nowhere for kind in ("http", "ssl")}
    (folder / "user.js").write_text(
        "".join(f'user_pref("{key}", {json.dumps(each)});\n' for key, each in settings.items())
    )
    command = [
        program("firefox-esr", "firefox-esr"),
        "--headless",
        "--profile",
        folder,
        "--remote-debugging-port",
        port,
    ]
    with (
        _running(command, folder),
        _once_up(lambda: connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None).__enter__()) as socket,
    ):
        yield Firefox(socket)


@contextlib.contextmanager
def webkit(program, folder):
    driver, port, (named, naming) = program("WebKitWebDriver", "webkit2gtk-driver"), free_port(), os.pipe()
    screen = [program("Xvfb", "xvfb"), "-displayfd", naming, "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with _running(screen, folder, pass_fds=[naming]), open(named) as display:
        os.close(naming)
        with _running([driver, f"--port={port}"], folder, env={"DISPLAY": f":{display.readline().strip()}"}):
            yield WebKit(f"http://127.0.0.1:{port}")
