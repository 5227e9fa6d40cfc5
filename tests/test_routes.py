"""The routes that serve and run models, in process."""

import gzip
import re
import shutil

import numpy as np
import pytest
import torch

import aeviz
from tests import vector_models
from tests.apps import ORDER, array_file, hosting
from tests.support import encoded, seven


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("host")) as person:
        yield person


def test_weights_are_served_by_hash_for_good(host):
    model = next(each for each in host.json("catalog.json")["models"] if each["name"] == "vae-2")
    response = host.ask(f"files/{model['weights']}")
    assert "immutable" in response.headers["Cache-Control"]
    assert response.content == (aeviz.paths.SHIPPED / "vae-2" / "weights.safetensors").read_bytes()


def test_the_test_digits_are_mnists_first(host, mnist):
    assert host.ask("digits.bin").content == mnist.pixels[:200].numpy().tobytes()


def test_the_server_decodes_as_the_library_does(host):
    z = torch.tensor([[0.5, -1.0]])
    logits = np.frombuffer(host.ask("api/models/vae-2/decoder", z.numpy().tobytes()).content, "<f4").copy()
    assert torch.allclose(torch.from_numpy(logits).sigmoid(), aeviz.load("vae-2").decode(z).flatten(), atol=1e-4)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("api/models/nothing/decoder", bytes(8), 404, "no such model"),
        ("api/models/vae-2/decoder", bytes(7), 400, "rows of 2"),
        ("api/models/vae-2/decoder", bytes(8 * 65), 413, "too large"),
        ("api/models/vae-2/decoder", np.float32([0, np.nan]).tobytes(), 400, "between"),
        ("api/models/vae-20/posterior", bytes(4 * 784), 400, "2 latents"),
        ("api/models/ae-2/posterior", bytes(4 * 784), 400, "likelihood"),
        ("api/models/ksparse-25/projections/pca", None, 400, "too many latents"),
        ("api/read", b"%PDF-1.7", 400, "PDF"),
        ("api/read?model=checkpoints/vae-2", encoded(seven()), 404, "no such model"),
        ("api/qr", bytes(4000), 400, "too long"),
        ("api/runs", b"{", 400, "Bad settings"),
        ("api/runs", ORDER | {"steps": 10**9}, 400, "steps"),
        ("api/runs", ORDER | {"data": "/tmp"}, 404, "no such data"),
        ("api/runs", ORDER | {"latents": 200, "other_beta": 4}, 400, "up to 128 latents"),
        ("api/runs", ORDER | {"size": "abc"}, 400, "Write the size as"),
        ("api/runs", ORDER | {"pixel_range": "a,b"}, 400, "Write the pixel range as"),
        ("api/data?name=a.pkl", b"\x80\x04N.", 400, "not a data set"),
        ("files/abc", None, 404, "no such file"),
        ("stages/mnist.json", None, 404, "no such data"),
        ("models.html", None, 404, "no such page"),
        ("widgets/%2E%2E/kit.py", None, 404, "no such file"),
        ("studies/a", None, 404, "no such study"),
    ],
    ids=range(22),
)
def test_routes_check_their_input(host, path, body, status, cause):
    response = host.ask(path, body)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_a_huge_upload_is_refused_from_its_header(host):
    assert host.ask("api/data?name=a.zip", b"", **{"Content-Length": str(2**30)}).status_code == 413


def test_another_site_cannot_start_a_run(host):
    assert host.ask("api/runs", ORDER, Origin="https://example.org").status_code == 403


def test_an_upload_that_needs_an_option_is_kept(host, mnist):
    kept = host.json("api/data?name=a.npy", array_file(mnist.images[:60] - 0.5))
    assert kept["preview"] is None
    found = host.json("api/data/preview?pixel_range=-0.5,0.5", kept["data"].encode())
    assert found["shape"] == [1, 28, 28]
    assert "-0.5..0.5" in " ".join(found["notes"])


@pytest.mark.slow
def test_a_preview_at_another_size_is_read_in_a_process_of_its_own(host, mnist):
    kept = host.json("api/data?name=b.npy", array_file(mnist.pixels[:60]))
    assert host.json("api/data/preview?size=8", kept["data"].encode())["shape"] == [1, 8, 8]
    assert host.json("api/data/progress") == {"read": None}


def test_a_damaged_copy_harms_no_other_model(tiny, mnist, home):
    folder = aeviz.save(tiny, test=mnist[:50])
    shutil.copytree(folder, home / "models" / "backup")
    (home / "models" / "backup" / "weights.safetensors").write_bytes(b"cut")
    with hosting(home) as host:
        own = host.models()
        assert list(own) == ["backup", "tiny"]
        assert host.ask(f"files/{own['tiny']['weights']}").content == (folder / "weights.safetensors").read_bytes()


def test_light_pages_are_compressed_and_kept(host):
    page = host.ask("")
    assert "static/js" not in page.text
    assert host.ask("", **{"If-None-Match": page.headers["ETag"]}).status_code == 304
    script = host.ask(re.search(r"script src=.(.*?js)", page.text)[1])
    assert "immutable" in script.headers["Cache-Control"]
    assert int(script.headers["Content-Length"]) == pytest.approx(len(gzip.compress(script.content)), rel=0.05)


def test_the_shipped_models_tsne_is_stored(host):
    """If not, run `python -m scripts.projections`."""
    models = [each for each in host.json("catalog.json")["models"] if each["shipped"] and "codes" in each["fits"]]
    stored = {path.stem: path.read_bytes() for path in (aeviz.paths.SHIPPED / "projections").iterdir()}
    assert set(stored) == {each["atlas"][:16] for each in models}
    assert host.ask(f"api/models/{models[0]['name']}/projections/tsne").content == stored[models[0]["atlas"][:16]]


def test_two_apps_in_one_process_share_nothing(tiny, mnist, tmp_path, home):
    aeviz.save(tiny, tmp_path / "one" / "models" / "tiny", test=mnist[:50])
    (tmp_path / "course.toml").write_text('title = "Other"\n[[page]]\nname = "denoise"\n')
    with hosting(tmp_path / "one") as one, hosting(tmp_path / "two", course=tmp_path / "course.toml") as two:
        one.ask("api/class/order", {"do": "ask", "text": "Which?", "choices": ["a", "b"]})
        assert (list(one.models()), list(two.models())) == (["tiny"], [])
        assert [bool(each.json("api/class")["question"]) for each in (one, two)] == [True, False]
        assert [each.status("manifold.html") for each in (one, two)] == [200, 404]
        two.cookies = one.cookies
        assert not two.json("catalog.json")["server"]["isHost"]
    assert not home.exists()


def test_a_table_is_run_in_its_own_units_and_fits_only_scenes_of_any_kind(home):
    model, x = vector_models.saved("table", home), vector_models.dataset("table").values[:3]
    with hosting(home) as host:
        heads = np.frombuffer(host.ask("api/models/my-table/encoder", x.numpy().tobytes()).content, "<f4").copy()
        assert torch.allclose(torch.from_numpy(heads).view(3, 4)[:, :2], model.encode(x), atol=1e-4)
        infinite = x.index_fill(1, torch.tensor([4]), torch.inf).numpy().tobytes()
        assert "'height'" in host.json("api/models/my-table/encoder", infinite)["error"]
        assert "takes rows" in host.json("api/read?model=my-table", encoded(seven()))["error"]
        fits = set(host.models()["my-table"]["fits"])
    assert {"reconstruct", "manifold", "traverse"} <= fits
    assert not fits & {"denoise", "map"}


def test_her_model_and_a_shipped_one_of_the_same_name_are_both_listed(tiny, mnist, home):
    aeviz.save(tiny, test=mnist[:50]).rename(home / "models" / "vae-2")
    with hosting(home) as host:
        found = {each["name"]: each["recipe"]["latents"] for each in host.json("catalog.json")["models"]}
    assert (found["vae-2"], found["vae-2 (yours)"]) == (2, 4)
