"""Explore's maths, its stored encodings, and its routes."""

import json
import os
import shutil
import zlib

import numpy as np
import pytest
import safetensors.numpy
import torch

import aeviz
from aeviz import paths
from aeviz.analysis import neighbours
from aeviz.analysis.audit import audit
from aeviz.analysis.dataset_encoding import basis_of, encode_rows
from aeviz.errors import AevizError
from aeviz.store import dataset_encodings, library
from aeviz.store.dataset_encodings import SHIPPED_ENCODINGS, SHIPPED_VECTOR_ENCODINGS, EncodingFiles
from aeviz.store.names import parse_names
from aeviz.ui.features.explore import encodings, maps
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.hosts.static.explore import explore_files
from aeviz.ui.showing import measured
from scripts.dataset_encodings import CODE_STEP
from tests.apps import Person, hosting
from tests.support import TINY, write_digits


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
    found = maps.comparison({"codes": codes}, {"codes": codes[rows], "rows": rows})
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
        assert maps.tsne_map({"codes": codes})["points"].shape == (shape[0], 2)
        assert np.isfinite(neighbours.embed(codes)).all()


@pytest.mark.parametrize("name", ["vae-2", "ksparse-10", "digits-style"])
def test_an_encoding_agrees_with_the_model(name, mnist):
    model, x = aeviz.load(name, "cpu"), mnist[:50].images
    found = encode_rows(model, mnist.pixels, torch.arange(50))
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
    return EncodingFiles("", paths.home(), paths.SHIPPED / model / "survey").read_arrays(f"{name}.bin")


def test_the_shipped_encodings_are_of_the_shipped_models(host):
    """If not, run `python -m scripts.dataset_encodings`."""
    digits, survey, rows = aeviz.load_dataset("mnist", "all"), shipped("vae-20", "survey"), slice(None, None, 70)
    fresh = encode_rows(aeviz.load("vae-20", "cpu"), digits.pixels, torch.arange(len(digits))[rows])
    assert survey["labels"].tolist() == digits.labels.tolist()
    assert len(digits) == 70_000
    assert np.abs(survey["codes"][rows] - fresh["codes"].numpy()).max() <= CODE_STEP
    for name in ("error", "kl", "brightness"):
        assert np.allclose(survey[name][rows], fresh[name], rtol=2e-3)
    for model, other in [SHIPPED_ENCODINGS, SHIPPED_ENCODINGS[::-1]]:
        near = neighbours.nearest(shipped(model, "embedding")["points"][rows].astype("f"), 1)[1][:, 0]
        assert (survey["labels"][rows][near] == survey["labels"][rows]).mean() > 0.85
        ours, theirs = (encodings.saved_files(host.app.state(Catalog).shipped[name]) for name in (model, other))
        assert ours.find(theirs.comparison_name).is_relative_to(paths.SHIPPED)


@pytest.mark.parametrize("name", SHIPPED_VECTOR_ENCODINGS)
def test_the_shipped_encodings_of_vectors_are_of_their_models(name):
    """If not, run `python -m scripts.dataset_encodings vectors`."""
    model = aeviz.load(name, "cpu")
    fresh = model.encode(aeviz.load_dataset(model.recipe.data, "all")).numpy()
    assert np.abs(shipped(name, "survey")["codes"] - fresh).max() <= CODE_STEP


@pytest.mark.slow
def test_the_shipped_rankings_are_those_of_the_audit():
    """If not, run `python -m scripts.dataset_encodings`."""
    stored, fresh = shipped("vae-20", "audit"), audit(aeviz.load("vae-20", "cpu"), "mnist")
    for name in ("error", "outlier", "doubt"):
        assert len(set(stored[f"{name}.points"][:100]) & set(np.argsort(-getattr(fresh, name))[:100])) >= 90
    assert (stored["doubt.rivals"] == fresh.suspected[stored["doubt.points"]]).mean() > 0.95


def test_the_cache_drops_the_oldest_encodings(monkeypatch, home):
    monkeypatch.setattr(dataset_encodings, "MAX_CACHED_BYTES", 2500)
    files = [EncodingFiles(key, home) for key in "abc"]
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


def fetch(person, model, name):
    """The content of one of a model's files, once it is made; or else the error."""
    response = person.awaited(f"explore/{model}/{name}")
    if response.status_code != 200 or name.endswith(".json"):
        return response.json()
    return response.content if "?" in name else safetensors.numpy.load(response.content)


def save_on(data, folder):
    """A model whose weights do not matter."""
    recipe = TINY.but(steps=1, data=str(data)) if isinstance(data, os.PathLike) else TINY.but(steps=1)
    aeviz.save(aeviz.train(recipe, data=None if isinstance(data, os.PathLike) else data, device="cpu"), folder)


@pytest.fixture(scope="module")
def host(tmp_path_factory, mnist):
    """She expects visitors, and shares "tiny", a model that is trained on her files."""
    home = tmp_path_factory.mktemp("explore")
    folder = write_digits(home / "digits", mnist[:200])
    aeviz.save(aeviz.train(TINY.but(data=str(folder)), device="cpu"), home / "models" / "tiny")
    with hosting(home, in_room=True, allow_training=True) as person:
        person.ask("api/models/tiny/shared", b"true")
        person.home = home
        yield person


def test_a_trained_model_is_encoded_on_its_files_and_ranked_as_by_the_audit(host):
    model, folder = aeviz.load(host.home / "models" / "tiny", "cpu"), host.home / "digits"
    train, test = aeviz.datasets.load_splits(folder)
    both, about = aeviz.datasets.base.joined(train, test), fetch(host, "tiny", "about.json")
    assert (about["count"], about["splits"], about["warning"]) == (200, [["train", 180], ["test", 20]], "")
    columns, files = (fetch(host, "tiny", name) for name in ("survey.bin", "files.json"))
    assert files == [*train.files, *test.files]
    whole = aeviz.load_dataset(folder, "all")
    assert files == [whole.files[row] for row in columns["order"]]
    assert np.allclose(columns["codes"], model.encode(both.pixels), atol=1e-2)
    assert fetch(host, "tiny", "thumbnails.bin?points=199,3") == both.pixels[[199, 3]].numpy().tobytes()
    ranked, scores = fetch(host, "tiny", "audit.bin"), audit(model, both)
    for name in ("error", "outlier", "doubt"):
        assert np.allclose(getattr(scores, name)[ranked[f"{name}.points"]], -np.sort(-getattr(scores, name)), atol=1e-3)
    assert (ranked["doubt.rivals"] == scores.suspected[ranked["doubt.points"]]).all()


def test_the_tsne_map_is_made_in_the_background_and_cached(host, monkeypatch):
    key = fetch(host, "tiny", "about.json")["key"]
    with monkeypatch.context() as patch:
        patch.setattr("aeviz.ui.server.visit.SECONDS_BEFORE_PROGRESS", 0)
        response = host.ask("explore/tiny/embedding.bin")
    assert response.status_code == 202
    assert response.json()["working"].startswith("t-SNE")
    points = fetch(host, "tiny", "embedding.bin")["points"]
    assert points.shape == (200, 2)
    assert (points == EncodingFiles(key, host.home).read_arrays("embedding.bin")["points"]).all()


@pytest.mark.parametrize(
    "points", ["", "200", "-1", "1.5", "1,,2", "9" * 30, ",".join(["1"] * 257)], ids=lambda p: p[:9]
)
def test_points_that_are_not_on_the_map_are_refused(points, host):
    assert "points" in fetch(host, "tiny", f"thumbnails.bin?points={points}")["error"]


def test_sharing_a_model_does_not_share_its_images(host):
    fetch(host, "tiny", "about.json")
    names = ["about.json", "survey.bin", "files.json", "embedding.bin", "audit.bin", "changes/vae-20.bin"]
    for visitor in (Person(host.client), host.visitor()):
        for name in [*names, "thumbnails.bin?points=0", "image.bin?points=0"]:
            assert visitor.status(f"explore/tiny/{name}") == 403
        assert visitor.status("explore/vae-20/changes/tiny.bin") == 403
        assert visitor.status("explore/tiny/selection", bytes(4)) == 403
        assert fetch(visitor, "vae-20", "about.json")["count"] == 70_000


def test_names_stay_with_their_owner_and_travel_with_the_model(host, tmp_path):
    visitor, path = host.visitor(), "api/models/tiny/names"
    hers = {"latents": {"1": "<b>slant"}, "directions": [{"name": "../=thick", "vector": [1.0, 0.0, 0.0, 2.0]}]}
    assert host.status(path, hers) == 200
    assert visitor.json(path)["names"] == hers
    assert Person(host.client).status(path, b"{}") == 403
    assert visitor.status(path, b"{}") == 200
    assert visitor.status("api/models/vae-2/names", b"{}") == 200
    assert host.status(path, {"latents": {"4": "x"}}) == 400
    assert visitor.json(path)["names"]["latents"] == {}
    assert len(list(host.home.glob("visitors/*/names/*"))) == 2
    assert not (host.home / "names").exists()
    assert not (paths.SHIPPED / "vae-2" / "names.json").exists()
    (tmp_path / "tiny.zip").write_bytes(library.model_archive(host.home / "models" / "tiny"))
    name = library.import_model(tmp_path / "tiny.zip", tmp_path)
    assert json.loads((tmp_path / "models" / name / "names.json").read_text()) == hers


def test_images_that_have_moved_changed_or_gone_are_shown_as_they_are(host, mnist):
    folder = write_digits(host.home / "fleeting", mnist[:20])
    save_on(folder, host.home / "models" / "fleeting")
    key = fetch(host, "fleeting", "about.json")["key"]
    (folder / "7" / "=0.png").rename(folder / "2" / "=0.png")
    about = fetch(host, "fleeting", "about.json")
    assert "2/=0.png" in fetch(host, "fleeting", "files.json")
    assert "not trained on exactly these images" in about["warning"]
    assert about["splits"] == [["all", 20]]
    assert "Reload" in fetch(host, "fleeting", f"thumbnails.bin?points=0&key={key}")["error"]
    shutil.rmtree(folder)
    assert "fleeting has been moved" in fetch(host, "fleeting", "about.json")["error"]
    save_on(mnist.pixels[:20], host.home / "models" / "memory")
    assert "aeviz.show(model, images)" in fetch(host, "memory", "about.json")["error"]


def test_nothing_is_marked_as_held_out_from_a_model_that_was_trained_on_all(host):
    save_on(aeviz.load_dataset(host.home / "digits", "all"), host.home / "models" / "all")
    about = fetch(host, "all", "about.json")
    assert (about["splits"], about["warning"]) == ([["all", 200]], "")


def show(host, model, data=None):
    """As `aeviz.show` does. It returns the selection."""
    selection = []
    host.app.state(Catalog).show(measured([model], data, selection))
    return selection


def test_past_the_limit_a_sample_is_shown_and_a_selection_gives_true_rows(home, monkeypatch):
    monkeypatch.setattr(encodings, "MAX_POINTS", 50)
    x = torch.arange(200, dtype=torch.uint8).view(-1, 1, 1, 1).expand(-1, 1, 128, 96)
    model = aeviz.wrap(lambda x: x.mean((2, 3)), lambda z: z[:, :, None, None].expand(-1, 1, 128, 96), x)
    with hosting(home) as host:
        selection = show(host, model, x)
        about, columns = (fetch(host, "my-model", name) for name in ("about.json", "survey.bin"))
        assert (about["count"], about["total"], about["thumbnail"], about["reports"]) == (50, 200, [1, 64, 48], True)
        rows = columns["rows"].tolist()
        assert np.allclose(255 * columns["codes"][:, 0], rows, atol=0.1)
        assert 70 < np.mean(rows) < 130
        assert fetch(host, "my-model", "thumbnails.bin?points=9") == bytes([rows[9]]) * 64 * 48
        assert fetch(host, "my-model", "image.bin?points=9") == bytes([rows[9]]) * 128 * 96
        assert host.status("explore/my-model/selection", bytes(3)) == 400
        host.ask("explore/my-model/selection", np.array([9, 49], "<i4").tobytes())
        assert selection == [rows[9], rows[49]]
        assert host.visitor().models() == {}


def test_a_kept_direction_is_there_when_the_same_weights_are_shown_on_other_rows(home, tiny, mnist):
    names = {"latents": {}, "directions": [{"name": "thick", "vector": [1.0, 0.0, 0.0, 2.0]}]}
    with hosting(home) as host:
        show(host, tiny, mnist[:40])
        host.ask("api/models/tiny/names", names)
        show(host, tiny, mnist[40:90])
        assert host.json("api/models/tiny/names")["names"] == names


@pytest.mark.slow
def test_the_static_site_gets_the_shipped_digits_and_none_of_a_users_images(host):
    catalog, digits = host.app.state(Catalog), aeviz.load_dataset("mnist", "all")
    assert explore_files(catalog.own(host.home)) == {}
    files = explore_files([catalog.shipped["vae-20"]])
    assert files["explore/vae-20/survey.bin"] == host.ask("explore/vae-20/survey.bin").content
    place = np.frombuffer(zlib.decompress(files["explore-images/mnist/places.bin"]), "<i4")[12345]
    block = np.frombuffer(zlib.decompress(files[f"explore-images/mnist/{place // 64}.bin"]), "B").reshape(-1, 28, 28)
    assert (block[place % 64] == digits.pixels[12345, 0].numpy()).all()
