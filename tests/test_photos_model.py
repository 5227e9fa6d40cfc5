"""The shipped model `photos`, what its page says of it, and the routes for spatial models that the server runs."""

import statistics

import numpy as np
import pytest
import torch
from PIL import Image

import aeviz
from aeviz import paths
from aeviz.datasets.builtin import photos
from aeviz.ui.lecture.slides import WIDGETS
from benchmarks.photos import against_bicubic, as_batch, psnr
from tests.apps import hosting
from tests.listings import run_lines
from tests.support import wait_until
from tests.test_pretrained import small_vae


@pytest.fixture(scope="module")
def model():
    return aeviz.load("photos", "cpu")


@pytest.fixture(scope="module")
def x():
    return torch.cat([as_batch(Image.open(file)) for file in sorted((WIDGETS / "photos" / "samples").iterdir())])


def test_it_beats_bicubic_on_photographs_that_it_never_saw(model):
    scores = [against_bicubic(model, photos.photograph(file)) for file in photos.HELD_OUT.values()]
    assert not set(photos.HELD_OUT.values()) & set(photos.TRAINING)
    assert statistics.mean(ours - bicubic for ours, bicubic in scores) >= 2.2


def test_its_code_is_like_stable_diffusions(model, x):
    z = model.encode(x)
    assert z.shape == (4, 4, 32, 32)
    assert 0.5 < z.square().mean().sqrt() < 1.5
    assert sum(file.stat().st_size for file in (paths.SHIPPED / "photos").iterdir()) < 2**20


def test_the_training_crops_are_the_same_each_time(monkeypatch):
    monkeypatch.setattr(photos, "CROPS", 8)
    monkeypatch.setattr(photos, "COLLAGES", 1)
    monkeypatch.setattr(photos, "SHAPES", 10)
    first, second = photos.photos("train"), photos.photos("train")
    assert first.values.shape == (8, 3, 96, 96)
    assert first.fingerprint == second.fingerprint


def test_the_error_lies_on_fine_detail(model, x):
    found = run_lines("photos", "photo", x=x)
    error = x - found["x_hat"].cpu()
    assert float(found["psnr"]) == pytest.approx(psnr(x, model.reconstruct(x)), abs=0.01)
    assert torch.nn.functional.avg_pool2d(error, 8).square().mean() < 0.1 * error.square().mean()


def test_a_cell_paints_beyond_its_square_and_no_further_than_its_reach(model, x):
    paint = run_lines("photos", "photo-cell", model=model, x=x)["paint"].abs()
    assert paint[..., 128:136, 128:136].sum() < 0.6 * paint.sum()
    paint[..., 96:168, 96:168] = 0
    assert paint.max() < 1e-5


def test_a_stripe_changes_the_picture_along_it(model, x):
    change = (run_lines("photos", "photo-paint", model=model, x=x)["x_hat"] - model.reconstruct(x)).square()
    assert change[..., 120:160, :].sum() > 0.9 * change.sum()


@pytest.mark.parametrize("channel", range(4))
def test_a_channel_holds_light_and_colour(model, x, channel):
    change = run_lines("photos", "photo-slide", model=model, x=x, c=channel, a=1.0)["x_hat"] - model.reconstruct(x)
    assert change.mean((0, 2, 3)).abs().max() > 0.03


def test_halfway_between_two_codes_are_two_ghosts(model, x):
    drawn = run_lines("photos", "photo-swap", model=model, x_a=x[:2], x_b=x[2:], m=torch.full((32, 32), 0.5))["x_hat"]
    assert psnr(drawn, (x[:2] + x[2:]) / 2) > 22


def test_a_mirrored_code_breaks_the_edges_but_keeps_the_shapes(model, x):
    found = run_lines("photos", "photo-mirror", model=model, x=x)
    assert psnr(found["right"], x.flip(-1)) - psnr(found["broken"], x.flip(-1)) > 3
    assert psnr(found["broken"], x.flip(-1)) - psnr(found["broken"], x) > 3


def test_the_prior_decodes_to_noise(model, x):
    drawn = run_lines("photos", "photo-prior", model=model, z=model.encode(x), t=1.0)["x_hat"]
    correlations = [np.corrcoef(each[..., 16:].flatten(), each[..., :-16].flatten())[0, 1] for each in (drawn, x)]
    assert abs(correlations[0]) < 0.25
    assert correlations[1] > 0.5


def floats(response):
    return torch.frombuffer(bytearray(response.content), dtype=torch.float32)


def test_the_server_runs_a_spatial_model_as_python_does(model, x, home):
    photo, z = x[:1].clone().requires_grad_(), model.encode(x[:1])
    slopes = torch.autograd.grad(model.heads(photo).view(8, -1)[:4, 70].sum(), photo)[0]
    with hosting(home) as host:
        assert host.json("api/photos/about?model=photos") == {"channels": 4, "colours": 3, "cell": 8, "side": 256}
        for route, given, expected in [("encode", x[:1], z), ("decode", z, model.decode(z)), ("slopes", x[:1], slopes)]:
            answer = host.ask(f"api/photos/{route}?model=photos&place=70", given.numpy().tobytes())
            assert torch.allclose(floats(answer), expected.flatten(), atol=1e-3)
        assert "4 × 32 × 32" in host.json("api/photos/decode?model=photos", b"1234")["error"]
        assert host.status("api/photos/decode?model=photos", (z / 0).numpy().tobytes()) == 400
        assert host.status("api/photos/slopes?model=photos&place=1024", x[:1].numpy().tobytes()) == 400
        assert "no spatial code" in host.json("api/photos/about?model=vae-2")["error"]


@pytest.mark.slow
def test_only_the_hosts_button_fetches_a_model(home, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    small_vae().save_pretrained(tmp_path / "vae")
    with hosting(home) as host:

        def download(name):
            route = f"api/photos/download?model={name}"
            return wait_until(lambda: (answer := host.ask(route, b"")).status_code != 202 and [answer])[0]

        assert host.visitor().status("api/photos/download?model=hf:someone/small", b"") == 403
        assert host.visitor().status(f"api/photos/about?model=hf:{tmp_path}") == 403
        assert "button" in host.json("api/photos/about?model=hf:someone/small")["error"]
        assert "not downloaded yet" in download("hf:someone/small").json()["error"]
        assert download(f"hf:{tmp_path}").status_code == 200
