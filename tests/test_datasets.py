import hashlib
import http.server
import io
import threading

import numpy as np
import pytest
import scipy.io
import torch

import aeviz
from aeviz.datasets import STAGES
from aeviz.datasets.builtin import stored
from tests.support import SHARED, needs_shared


def test_mnist_is_the_original(mnist):
    assert mnist.fingerprint == "6d87418db22cc8025d05968bec9bd5c3932904b23485740db143a061a2c9d161"
    assert aeviz.load_dataset("mnist").fingerprint == "741c988805d008ac6e4c904b69001ba184c24b2c540a4ef403f4c71b676cf757"
    assert mnist.labels[:5].tolist() == [7, 2, 1, 0, 4]
    assert mnist.images.max() == 1


@pytest.mark.parametrize("name", ["threes", "sprites"])
def test_generated_data_are_seeded_and_drawn_from_their_factors(name):
    test = aeviz.load_dataset(name, "test")
    assert test.pixels.shape == (10_000, 1, 32, 32)
    assert test.fingerprint == aeviz.load_dataset(name, "test").fingerprint
    assert torch.allclose(STAGES[name]().draw(test.factors[:20]), test[:20].images, atol=0.51 / 255)
    if name == "sprites":
        assert [len(column.unique()) for column in test.factors.T] == [3, 6, 40, 32, 32]


def test_factors_do_what_they_are_called():
    rest, right, up, turned, half = STAGES["threes"]().draw(
        torch.tensor([[0, 0, 0, 1], [3, 0, 0, 1], [0, 2, 0, 1], [0, 0, 90, 1], [0, 0, 0, 0.5]])
    )
    for image, expected in [(right, rest.roll(3, 2)), (up, rest.roll(-2, 1)), (turned, rest.rot90(1, (1, 2)))]:
        assert torch.allclose(image, expected, atol=1e-4)
    assert half.sum().item() == pytest.approx(rest.sum().item() / 4, rel=0.05)


@pytest.fixture
def frey_server(monkeypatch):
    """A local server that answers 200 with whatever is put in the list."""
    answers = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answers.pop(0))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(stored, "FREY_URL", f"http://127.0.0.1:{server.server_port}/frey_rawface.mat")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield answers
        server.shutdown()


def test_frey_is_downloaded_once_and_an_error_page_is_never_kept(frey_server, home, monkeypatch):
    file = io.BytesIO()
    scipy.io.savemat(file, {"ff": np.arange(200, dtype=np.uint8)[None].repeat(560, 0)})
    monkeypatch.setattr(stored, "FREY_SHA256", hashlib.sha256(file.getvalue()).hexdigest())
    frey_server += [b"<html>Sign in to the campus network</html>", file.getvalue()]
    with pytest.raises(aeviz.AevizError, match="checksum"):
        aeviz.load_dataset("frey")
    assert not home.exists()
    assert aeviz.load_dataset("frey").pixels.shape == (175, 1, 28, 20)
    assert aeviz.load_dataset("frey", "test").pixels[:, 0, 0, 0].tolist() == list(range(100, 125))  # one whole block


@needs_shared
def test_the_real_frey_file_is_read_upright():
    faces = aeviz.load_dataset(SHARED / "frey" / "frey_rawface.mat", "test")
    assert (aeviz.load("frey-2").reconstruct(faces.pixels) - faces.images).square().mean() < 0.01
