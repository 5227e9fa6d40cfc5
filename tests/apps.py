"""An app in the test's own process, and the people who use it."""

import contextlib
import io
import json

import numpy as np
from starlette.testclient import TestClient

from aeviz import paths
from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings
from tests.support import wait_until

ORDER = {
    "recipe": "vae-quick",
    "data": "mnist",
    "latents": 2,
    "beta": 1,
    "noise": None,
    "level": 0,
    "steps": 20,
    "seed": 0,
}


class Person:
    """One browser, with its own cookies. Paths are under /aeviz/."""

    def __init__(self, client):
        self.client, self.app, self.cookies = client, client.app, {}

    def ask(self, path, body=None, **headers):
        """A GET, or with a body a POST. A dict is sent as JSON."""
        headers = {"Cookie": "; ".join(map("=".join, self.cookies.items()))} | headers
        content = json.dumps(body) if isinstance(body, dict) else body
        method = "GET" if body is None else "POST"
        response = self.client.request(method, f"/aeviz/{path}", content=content, headers=headers)
        self.cookies |= response.cookies
        return response

    def json(self, path, body=None):
        return self.ask(path, body).json()

    def status(self, path, body=None):
        return self.ask(path, body).status_code

    def awaited(self, path):
        """The answer, once it is no longer being made."""
        return wait_until(lambda: (response := self.ask(path)).status_code != 202 and response)

    def models(self):
        """Those in her catalog that are not shipped, by name."""
        return {each["name"]: each for each in self.json("catalog.json")["models"] if not each["shipped"]}

    def train(self, **changes):
        return self.json("api/runs", ORDER | changes)

    def run(self, started):
        """A run as it is now."""
        return next(each for each in self.json("api/runs") if each["id"] == started["id"])

    def ended(self, started):
        return wait_until(lambda: (run := self.run(started))["status"] not in ("queued", "running") and run)

    def visitor(self):
        """Someone else, who has opened a page."""
        other = Person(self.client)
        other.ask("catalog.json")
        other.ask("api/class")
        return other


@contextlib.contextmanager
def hosting(home, **settings):
    """The host of a new app, who has followed her link."""
    with TestClient(create_app(Settings(home, **settings)), follow_redirects=False) as client:
        host = Person(client)
        host.ask(f"host?secret={host.app.host_key.secret}")
        yield host


def listed(name):
    """What the catalog says of a model in the user's folder."""
    with hosting(paths.home()) as host:
        return host.models()[name]


def array_file(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()
