"""Every route that runs a model answers, from the device, what the CPU computes."""

import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.torch
import torch

import aeviz
from aeviz.analysis.audit import audit
from aeviz.analysis.likelihood import log_likelihood_of, true_posterior
from aeviz.devices import describe_device
from aeviz.store.cards import read_card
from aeviz.ui.server.app import FEATURES
from tests.gpu.conftest import trains
from tests.support import TINY, ask, free_port, serving, wait_until

pytestmark = pytest.mark.slow

TESTED = """
/api/device /api/models/{model}/encoder /api/models/{model}/decoder /api/models/{model}/posterior /api/runs
/explore/{model}/about.json /explore/{model}/survey.bin /explore/{model}/audit.bin
/explore/{model}/screening.bin /explore/{model}/reasons.bin
/api/photos/about /api/photos/encode /api/photos/decode /api/photos/slopes
"""
TESTED_WITHOUT_A_SERVER = "/api/models/{model}/words/read /api/models/{model}/words/steer"  # in test_words.py
RUN_NO_MODEL = """
/ /{page}.html /widgets-{version}/{path:path} /widgets/{path:path} /formulas/{page}.json /host /catalog.json
/profiles/{model}.json /files/{sha256} /digits.bin /stages/{name}.json /studies/{name} /api/qr /api/find /api/read
/api/models/{model}/shared /api/models/{model}/names /api/models/{model}/projections/{method}
/_scene.html /api/class /api/class/drawing /api/class/answer /api/class/order
/explore/{model}/files.json /explore/{model}/embedding.bin /explore/{model}/changes/{other}.bin
/explore/{model}/thumbnails.bin /explore/{model}/image.bin /explore/{model}/selection
/explore/{model}/columns/{number:int}.bin /explore/{model}/columns/{number:int}.json /explore/{model}/uploads
/explore/{model}/metadata/{block:int}.json /explore/{model}/associations.json
/api/training /api/runs/{id}/cancel /api/runs/{id}/resume /api/data /api/data/preview /api/data/progress
/api/photos/download /words/index.json /words/shipped.bin /api/models/{model}/words
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return tmp_path_factory.mktemp("host")


@pytest.fixture(scope="module")
def model(host, mnist):
    """On the CPU. The server has it as "conv"."""
    np.savez(host / "own.npz", images=mnist.pixels[:100], labels=mnist.labels[:100])
    recipe = TINY.but(name="conv", data=str(host / "own.npz"), network="conv", hidden=(4,), latents=2, steps=20)
    return aeviz.load(aeviz.save(aeviz.train(recipe, device="cpu"), host / "models" / "conv"), "cpu")


@pytest.fixture(scope="module")
def get(host, model):
    """Asks the server, and waits for an answer that is still being made."""
    program, port = "import tests.gpu.conftest, aeviz.cli; aeviz.cli.main()", free_port()

    def answer(path, body=None):
        status, content, headers = wait_until(lambda: (found := ask(f"{url}/aeviz{path}", body))[0] != 202 and found)
        assert status < 300, content
        return gzip.decompress(content) if headers.get("Content-Encoding") == "gzip" else content

    with serving([sys.executable, "-c", program, "app", "--no-browser", "--port", port], port, host) as url:
        yield answer


def floats(content):
    return torch.frombuffer(bytearray(content), dtype=torch.float32)


def test_no_route_is_left_out():
    listed = f"{TESTED} {TESTED_WITHOUT_A_SERVER} {RUN_NO_MODEL}".split()
    assert {route.path for feature in FEATURES for route in feature.ROUTES} == set(listed)


def test_device(get, device):
    assert json.loads(get("/api/device")) == {"device": describe_device(device)}


def test_encoder_and_decoder_for_many_visitors_at_once(get, model, mnist, agree):
    def visit(count):
        x, z = mnist[:count].images, torch.linspace(-2, 2, 2 * count).view(count, 2)
        agree(floats(get("/api/models/conv/encoder", x.numpy().tobytes())), model.heads(x).flatten())
        agree(floats(get("/api/models/conv/decoder", z.numpy().tobytes())), model.run_decoder(z).flatten())

    with ThreadPoolExecutor(4) as visitors:
        assert len(list(visitors.map(visit, [1, 64, 2, 32] * 3))) == 12


def test_posterior(get, model, mnist, agree):
    x = mnist[:1].images[0].round()
    expected = true_posterior(log_likelihood_of(model, x)).log_evidence
    agree(floats(get("/api/models/conv/posterior", x.numpy().tobytes()))[0], expected)


def test_photos(get, agree):
    model, x = aeviz.load("photos", "cpu"), torch.linspace(0, 1, 256).expand(1, 3, 256, 256).contiguous()
    z, photo = model.encode(x), x.clone().requires_grad_()
    slopes = torch.autograd.grad(model.heads(photo).view(8, -1)[:4, 70].sum(), photo)[0]
    assert json.loads(get("/api/photos/about?model=photos"))["side"] == 256
    for route, given, expected in [("encode", x, z), ("decode", z, model.decode(z)), ("slopes", x, slopes)]:
        agree(floats(get(f"/api/photos/{route}?model=photos&place=70", given.numpy().tobytes())), expected.flatten())


def test_explore(get, model, host, agree):
    data = aeviz.load_dataset(host / "own.npz", "all")
    assert json.loads(get("/explore/conv/about.json"))["count"] == len(data)
    errors = torch.from_numpy(audit(model, data).error).sort(descending=True).values
    agree(safetensors.torch.load(get("/explore/conv/survey.bin"))["error"].sort(descending=True).values, errors)
    agree(safetensors.torch.load(get("/explore/conv/audit.bin"))["error.scores"], errors)
    all_normal, order = b"\xff" * 13, safetensors.torch.load(get("/explore/conv/survey.bin"))["order"].long()
    scores = torch.from_numpy(aeviz.screen(model, data)(data[order]).score)
    agree(safetensors.torch.load(get("/explore/conv/screening.bin", all_normal))["scores"], scores)
    agree(safetensors.torch.load(get("/explore/conv/reasons.bin?points=0", all_normal))["where"].sum(), scores[0])


@trains
def test_a_run_trains_on_the_device(get, host, device):
    order = {"recipe": "vae-quick", "data": "threes", "latents": 2, "beta": 1, "noise": None, "level": 0}
    get("/api/runs", json.dumps(order | {"steps": 20, "seed": 0, "name": "ordered"}).encode())
    wait_until(lambda: b'"done"' in (runs := get("/api/runs")) or b'"failed"' in runs)
    assert read_card(host / "models" / "ordered").device == describe_device(device)
