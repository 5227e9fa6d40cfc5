"""Explore's maths, its stored surveys, and its routes."""

import contextlib
import gzip
import json
import os
import shutil
import sys
import zlib

import numpy as np
import pytest
import safetensors.numpy
import torch
from PIL import Image

import aeviz
from aeviz import paths
from aeviz.analysis import neighbours
from aeviz.analysis.audit import audit
from aeviz.analysis.survey import basis_of, measure
from aeviz.errors import AevizError
from aeviz.store import library, surveys
from aeviz.store.names import parse_names
from aeviz.ui.server import access, catalog, explore_site, explore_worker
from tests.support import TINY, app_server, ask, free_port, serving, wait_until

SECRET = "the secret of the host"


def blobs(count, latents=6):
    labels = np.arange(count) % 3
    return (np.random.default_rng(0).normal(size=(count, latents)) + 20 * np.eye(latents)[labels]).astype("f"), labels


def test_nearest_is_exact_and_never_the_image_itself():
    distances, rows = neighbours.nearest(np.array([[0.0], [1], [3], [7], [7], [7]]), 2)
    assert rows[:3].tolist() == [[1, 2], [0, 2], [1, 0]]
    assert distances[:3].tolist() == [[1, 3], [1, 2], [2, 3]]
    assert [sorted(each) for each in rows[3:].tolist()] == [[4, 5], [3, 5], [3, 4]]


def test_a_rotation_changes_no_neighbours_and_a_moved_image_changes_most():
    codes, _ = blobs(300)
    turned = codes @ np.linalg.qr(np.random.default_rng(1).normal(size=(6, 6)))[0]
    assert (neighbours.changed(codes, 3 * turned)[0] == 10).all()
    turned[7] = turned[8] + 0.01
    kept, order = neighbours.changed(codes, turned)
    assert order[0] == 7
    assert kept[7] == 0
    assert np.delete(kept, 7).min() >= 8


def test_samples_of_two_sizes_are_compared_on_the_images_that_both_hold():
    codes, rows = blobs(300)[0], neighbours.sample(300, 100)
    assert set(rows) < set(neighbours.sample(300, 200))
    assert rows.max() > 280
    found = explore_worker.changes({"codes": codes}, {"codes": codes[rows], "rows": rows})
    assert (found["kept"] >= 0).nonzero()[0].tolist() == rows.tolist() == sorted(found["ranked"])
    assert (found["kept"][rows] == 10).all()


def test_the_embedding_keeps_classes_apart_also_past_the_codes_that_it_is_fitted_to(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_FITTED", 150)
    (codes, labels), shares = blobs(400, 60), []
    near = neighbours.nearest(neighbours.embed(codes, shares.append), 5)[1]
    assert (labels[near] == labels[:, None]).all()
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] <= 1


@pytest.mark.parametrize("shape", [(1, 3), (4, 1), (6, 1), (6, 80)], ids=str)
def test_few_or_equal_codes_are_embedded(shape):
    for codes in (np.ones(shape, "f"), np.random.default_rng(0).normal(size=shape).astype("f")):
        assert explore_worker.embedding({"codes": codes})["points"].shape == (shape[0], 2)
        assert np.isfinite(neighbours.embed(codes)).all()


@pytest.mark.parametrize("name", ["vae-2", "ksparse-10", "digits-style"])
def test_a_survey_agrees_with_the_model(name, mnist):
    model, x = aeviz.load(name, "cpu"), mnist[:50].images
    found = measure(model, mnist.pixels[:50])
    assert torch.allclose(found["codes"].float(), model.encode(x), atol=1e-3, rtol=1e-3)
    assert torch.allclose(found["error"], (model.reconstruct(x) - x).square().mean((1, 2, 3)), atol=1e-6)
    assert ("classes" in found) == model.can("classify")
    assert ("kl" in found) == model.variational
    if model.variational:
        kl = torch.distributions.kl_divergence(model.posterior(x), torch.distributions.Normal(0, 1)).sum(1)
        assert torch.allclose(found["kl"], kl, atol=1e-3)


def test_the_basis_has_the_mean_the_spreads_and_the_two_widest_axes(generator):
    mean, spread, *axes = basis_of(5 + torch.randn(4000, 3, generator=generator) * torch.tensor([1, 9.0, 3]))
    assert mean.tolist() == pytest.approx([5] * 3, abs=0.3)
    assert spread.tolist() == pytest.approx([1, 9, 3], rel=0.05)
    assert torch.allclose(torch.stack(axes).abs(), torch.eye(3)[1:], atol=0.03)


def shipped(model, name):
    return surveys.read_tensors(paths.SHIPPED / model / "survey" / f"{name}.bin.gz")


def test_the_shipped_surveys_are_of_the_shipped_models():
    """If not, run `python -m aeviz.ui.server.explore_site`."""
    digits, survey, rows = aeviz.load_dataset("mnist", "all"), shipped("vae-20", "survey"), slice(None, None, 70)
    fresh = measure(aeviz.load("vae-20", "cpu"), digits.pixels[rows])
    assert survey["labels"].tolist() == digits.labels.tolist()
    assert len(digits) == 70_000
    assert np.abs(survey["codes"][rows] - fresh["codes"].numpy()).max() <= explore_site.CODE_STEP
    for name in ("error", "kl", "brightness"):
        assert np.allclose(survey[name][rows], fresh[name], rtol=2e-3)
    for model, other in [surveys.SHIPPED_SURVEYS, surveys.SHIPPED_SURVEYS[::-1]]:
        near = neighbours.nearest(shipped(model, "embedding")["points"][rows].astype("f"), 1)[1][:, 0]
        assert (survey["labels"][rows][near] == survey["labels"][rows]).mean() > 0.85
        name = explore_site.changes_name(explore_site.files_of(catalog.items()[other]))
        assert explore_site.files_of(catalog.items()[model]).find(name).is_relative_to(paths.SHIPPED)


def test_the_shipped_rankings_are_those_of_the_audit():
    """If not, run `python -m aeviz.ui.server.explore_site`."""
    stored, fresh = shipped("vae-20", "audit"), audit(aeviz.load("vae-20", "cpu"), "mnist")
    for name in ("error", "outlier", "doubt"):
        assert len(set(stored[f"{name}.points"][:100]) & set(np.argsort(-getattr(fresh, name))[:100])) >= 90


def test_the_cache_drops_the_oldest_surveys(monkeypatch):
    monkeypatch.setattr(surveys, "MAX_CACHED_BYTES", 2500)
    files = [surveys.SurveyFiles(key) for key in "abc"]
    for when, each in enumerate(files):
        each.write("survey.bin", np.random.default_rng(0).bytes(1000))
        os.utime(each.folder, (when, when))
    assert [bool(each.find("survey.bin")) for each in files] == [False, True, True]


@pytest.mark.parametrize(
    "names",
    [
        "[",
        '{"latents": {"2": "past the last"}}',
        '{"latents": {"0": ""}}',
        '{"directions": [{"name": "short", "vector": [1]}]}',
        '{"directions": [{"name": "endless", "vector": [1, 1e999]}]}',
    ],
)
def test_names_that_do_not_fit_are_refused(names):
    with pytest.raises(AevizError, match="These names"):
        parse_names(names.encode(), 2)


def write_digits(folder, digits):
    for row, (image, label) in enumerate(zip(digits.pixels, digits.labels.tolist(), strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image[0].numpy()).save(folder / str(label) / f"={row}.png")
    return folder


def fetch(url, model, name, **headers):
    """The status and content of one of a model's files, once it is made."""
    address = f"{url}/aeviz/explore/{model}/{name}"
    status, content, _ = wait_until(lambda: (answer := ask(address, **headers))[0] != 202 and answer)
    is_json = status != 200 or name.endswith(".json")
    return status, json.loads(content) if is_json else content if "?" in name else safetensors.numpy.load(content)


@pytest.fixture(scope="module")
def room(tmp_path_factory, mnist):
    """A server that expects visitors, with a model of the host's that is trained on files; and the host's cookie."""
    home = tmp_path_factory.mktemp("explore")
    folder = write_digits(home / "digits", mnist[:200])
    with contextlib.ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AEVIZ_HOME", str(home))
            patch.setenv(access.HOST_SECRET, SECRET)
            aeviz.save(aeviz.train(TINY.but(data=str(folder)), device="cpu"))
            catalog.items()["tiny"].share(True)
            url, cookie = running.enter_context(app_server(home, "--allow-training")), "=".join(access.host_cookie())
        yield url, home, {"Cookie": cookie}


def test_a_trained_model_is_surveyed_on_its_files_and_ranked_as_by_the_audit(room):
    url, home, host = room
    model, (train, test) = aeviz.load(home / "models" / "tiny", "cpu"), aeviz.datasets.load_splits(home / "digits")
    both, about = aeviz.datasets.base.joined(train, test), fetch(url, "tiny", "about.json", **host)[1]
    assert (about["count"], about["splits"], about["warning"]) == (200, [["train", 180], ["test", 20]], "")
    survey, files = (fetch(url, "tiny", name, **host)[1] for name in ("survey.bin", "files.json"))
    assert files == [*train.files, *test.files]
    assert files == [aeviz.load_dataset(home / "digits", "all").files[row] for row in survey["order"]]
    assert np.allclose(survey["codes"], model.encode(both.pixels), atol=1e-2)
    assert fetch(url, "tiny", "thumbnails.bin?points=199,3", **host)[1] == both.pixels[[199, 3]].numpy().tobytes()
    ranked, scores = fetch(url, "tiny", "audit.bin", **host)[1], audit(model, both)
    for name in ("error", "outlier", "doubt"):
        assert np.allclose(getattr(scores, name)[ranked[f"{name}.points"]], -np.sort(-getattr(scores, name)), atol=1e-3)


def test_the_embedding_is_made_in_the_background_and_cached(room):
    url, home, host = room
    key = fetch(url, "tiny", "about.json", **host)[1]["key"]
    status, content, _ = ask(f"{url}/aeviz/explore/tiny/embedding.bin", **host)
    assert status == 202
    assert json.loads(content)["working"] == "t-SNE"
    points = fetch(url, "tiny", "embedding.bin", **host)[1]["points"]
    cached = surveys.read_tensors(home / "cache" / "surveys" / key / "embedding.bin.gz")["points"]
    assert points.shape == (200, 2)
    assert (points == cached).all()


@pytest.mark.parametrize(
    "points", ["", "200", "-1", "1.5", "1,,2", "9" * 30, ",".join(["1"] * 257)], ids=lambda p: p[:9]
)
def test_points_that_are_not_on_the_map_are_refused(points, room):
    url, _, host = room
    fetch(url, "tiny", "about.json", **host)
    status, answer = fetch(url, "tiny", f"thumbnails.bin?points={points}", **host)
    assert status == 400
    assert "points" in answer["error"]


def test_sharing_a_model_does_not_share_its_images(room):
    url, _, host = room
    fetch(url, "tiny", "about.json", **host)
    assert b'"tiny"' in ask(f"{url}/aeviz/catalog.json")[1]
    assert fetch(url, "vae-20", "about.json")[1]["count"] == 70_000
    names = ["about.json", "survey.bin", "files.json", "embedding.bin", "audit.bin", "changes/vae-20.bin"]
    for visitor in ({}, {"Cookie": f"{access.COOKIE}={'a' * 32}"}):
        for name in [*names, "thumbnails.bin?points=0", "image.bin?points=0"]:
            assert fetch(url, "tiny", name, **visitor)[0] == 403
        assert fetch(url, "vae-20", "changes/tiny.bin", **visitor)[0] == 403
        assert ask(f"{url}/aeviz/explore/tiny/selection", bytes(4), **visitor)[0] == 403


def test_names_stay_with_their_owner_and_travel_with_the_model(room, tmp_path):
    url, home, host = room
    visitor, address = {"Cookie": f"{access.COOKIE}={'b' * 32}"}, f"{url}/aeviz/api/models/tiny/names"
    hers = {"latents": {"1": "<b>slant"}, "directions": [{"name": "../=thick", "vector": [1.0, 0.0, 0.0, 2.0]}]}
    assert ask(address, json.dumps(hers).encode(), **host)[0] == 200
    assert json.loads(ask(address, **visitor)[1])["names"] == hers
    assert ask(address, b"{}")[0] == 403
    assert ask(address, b"{}", **visitor)[0] == 200
    assert ask(address.replace("tiny", "vae-2"), b"{}", **visitor)[0] == 200
    assert ask(address, b'{"latents": {"4": "x"}}', **host)[0] == 400
    assert json.loads(ask(address, **visitor)[1])["names"]["latents"] == {}
    assert len(list(home.glob("visitors/*/names/*"))) == 2
    assert not (home / "names").exists()
    assert not (paths.SHIPPED / "vae-2" / "names.json").exists()
    (tmp_path / "tiny.zip").write_bytes(library.model_archive(home / "models" / "tiny"))
    name = library.import_model(tmp_path / "tiny.zip", tmp_path)
    assert json.loads((tmp_path / "models" / name / "names.json").read_text()) == hers


def test_images_that_have_changed_or_gone_are_said_to(room, mnist):
    url, home, host = room
    folder = write_digits(home / "fleeting", mnist[:20])
    aeviz.save(aeviz.train(TINY.but(data=str(folder), steps=1), device="cpu"), home / "models" / "fleeting")
    aeviz.save(aeviz.train(TINY.but(steps=1), data=mnist.pixels[:20], device="cpu"), home / "models" / "memory")
    key = fetch(url, "fleeting", "about.json", **host)[1]["key"]
    shutil.rmtree(folder / "7")
    about = fetch(url, "fleeting", "about.json", **host)[1]
    assert about["count"] == 18
    assert "not trained on exactly these images" in about["warning"]
    assert fetch(url, "fleeting", f"thumbnails.bin?points=0&key={key}", **host)[0] == 409
    shutil.rmtree(folder)
    assert "fleeting has been moved" in fetch(url, "fleeting", "about.json", **host)[1]["error"]
    assert "aeviz.show(model, images)" in fetch(url, "memory", "about.json", **host)[1]["error"]


SHOWS_A_SAMPLE = """
import sys, threading, time, aeviz, torch
from aeviz.ui.server import catalog, explore_surveys
explore_surveys.MAX_POINTS = 50
def tell():
    while not (catalog.featured and catalog.featured[0].selection):
        time.sleep(0.05)
    print("selected", catalog.featured[0].selection, flush=True)
threading.Thread(target=tell, daemon=True).start()
x = torch.arange(200, dtype=torch.uint8).view(-1, 1, 1, 1).expand(-1, 1, 128, 96)
model = aeviz.wrap(lambda x: x.mean((2, 3)), lambda z: z[:, :, None, None].expand(-1, 1, 128, 96), x)
aeviz.show(model, x, port=int(sys.argv[1]), browser=False)
"""


def test_past_the_limit_a_sample_is_shown_and_a_selection_gives_true_rows(home):
    port = free_port()
    with serving([sys.executable, "-c", SHOWS_A_SAMPLE, port], port, home) as url:
        about, survey = (fetch(url, "my-model", name)[1] for name in ("about.json", "survey.bin"))
        assert (about["count"], about["total"], about["thumbnail"], about["reports"]) == (50, 200, [1, 64, 48], True)
        rows = survey["rows"].tolist()
        assert np.allclose(255 * survey["codes"][:, 0], rows, atol=0.1)
        assert 70 < np.mean(rows) < 130
        assert fetch(url, "my-model", "thumbnails.bin?points=9")[1] == bytes([rows[9]]) * 64 * 48
        assert fetch(url, "my-model", "image.bin?points=9")[1] == bytes([rows[9]]) * 128 * 96
        assert ask(f"{url}/aeviz/explore/my-model/selection", bytes(3))[0] == 400
        assert ask(f"{url}/aeviz/explore/my-model/selection", np.array([9, 49], "<i4").tobytes())[0] == 200
        wait_until(lambda: f"selected {[rows[9], rows[49]]}" in (home / "log").read_text())


def test_the_static_site_gets_the_shipped_digits_and_none_of_a_users_images(tiny):
    aeviz.save(tiny)
    items, digits = catalog.items(), aeviz.load_dataset("mnist", "all")
    assert explore_site.site_files(items["tiny"]) == {}
    files = explore_site.site_files(items["vae-20"])
    assert files["explore/vae-20/survey.bin"] == gzip.decompress(
        explore_site.files_of(items["vae-20"]).read("survey.bin")
    )
    place = np.frombuffer(zlib.decompress(files["explore-images/places.bin"]), "<i4")[12345]
    block = np.frombuffer(zlib.decompress(files[f"explore-images/{place // 64}.bin"]), "B").reshape(-1, 28, 28)
    assert (block[place % 64] == digits.pixels[12345, 0].numpy()).all()
