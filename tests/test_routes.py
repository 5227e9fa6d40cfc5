import contextlib
import http.client
import io
import json
import shutil

import numpy as np
import psutil
import pytest
import torch

import aeviz
from tests.support import app_server, ask, encoded, seven, wait_until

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


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with app_server(tmp_path_factory.mktemp("host")) as url:
        yield f"{url}/aeviz"


def order(**changes):
    return json.dumps(ORDER | changes).encode()


def array_file(mnist):
    file = io.BytesIO()
    np.save(file, mnist.pixels[:60])
    return file.getvalue()


def status_of(base, run, **headers):
    return next(each for each in json.loads(ask(f"{base}/api/runs", **headers)[1]) if each["id"] == run["id"])


def test_it_listens_on_loopback_only(base):
    port = int(base.split(":")[2].split("/")[0])
    listening = [each for child in psutil.Process().children() for each in child.net_connections()]
    assert {each.laddr.ip for each in listening if each.laddr.port == port} == {"127.0.0.1"}


def test_weights_are_served_by_hash_for_good(base):
    model = next(each for each in json.loads(ask(f"{base}/catalog.json")[1])["models"] if each["name"] == "vae-2")
    status, content, headers = ask(f"{base}/files/{model['weights']}")
    assert status == 200
    assert "immutable" in headers["Cache-Control"]
    assert content == (aeviz.paths.SHIPPED / "vae-2" / "weights.safetensors").read_bytes()


def test_the_test_digits_are_mnists_first(base, mnist):
    assert ask(f"{base}/digits.bin")[1] == mnist.pixels[:200].numpy().tobytes()


def test_the_server_decodes_as_the_library_does(base):
    z = torch.tensor([[0.5, -1.0]])
    logits = np.frombuffer(ask(f"{base}/api/models/vae-2/decoder", z.numpy().tobytes())[1], "<f4").copy()
    assert torch.allclose(torch.from_numpy(logits).sigmoid(), aeviz.load("vae-2").decode(z).flatten(), atol=1e-4)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("api/models/nothing/decoder", bytes(8), 404, "no such model"),
        ("api/models/vae-2/decoder", bytes(7), 400, "rows of 2"),
        ("api/models/vae-2/decoder", bytes(8 * 65), 413, "too large"),
        ("api/models/vae-2/decoder", np.float32([0, np.nan]).tobytes(), 400, "between"),
        ("api/models/vae-20/posterior", bytes(4 * 784), 400, "2 latents"),
        ("api/models/ae-2/posterior", bytes(4 * 784), 400, "no likelihood"),
        ("api/models/ksparse-25/projections/pca", None, 400, "too many latents"),
        ("api/read", b"%PDF-1.7", 400, "PDF"),
        ("api/read?model=checkpoints/vae-2", encoded(seven()), 404, "no such model"),
        ("api/qr", bytes(4000), 400, "too long"),
        ("api/runs", b"{", 400, "Bad settings"),
        ("api/runs", order(steps=10**9), 400, "steps"),
        ("api/runs", order(data="/tmp"), 404, "no such data"),
        ("api/data?name=a.pkl", b"\x80\x04N.", 400, "not a data set"),
        ("files/abc", None, 404, "no such file"),
        ("stages/mnist.json", None, 404, "no such data"),
    ],
    ids=range(16),
)
def test_routes_check_their_input(base, path, body, status, cause):
    answer = ask(f"{base}/{path}", body)
    assert answer[0] == status
    assert cause in json.loads(answer[1])["error"]


def test_a_huge_upload_is_refused_from_its_header(base):
    with contextlib.closing(http.client.HTTPConnection(base.split("/")[2], timeout=30)) as connection:
        connection.request("POST", "/aeviz/api/data?name=a.zip", headers={"Content-Length": str(2**30)})
        assert connection.getresponse().status == 413


def test_another_site_cannot_start_a_run(base):
    assert ask(f"{base}/api/runs", order(), Origin="https://example.org")[0] == 403


def test_runs_queue_and_can_be_cancelled(base):
    long, short = (json.loads(ask(f"{base}/api/runs", order(steps=steps))[1]) for steps in (20_000, 20))
    assert (short["status"], short["ahead"]) == ("queued", 1)
    wait_until(lambda: status_of(base, long).get("step"))
    ask(f"{base}/api/runs/{long['id']}/cancel", b"")
    wait_until(lambda: status_of(base, short)["status"] == "done")
    assert status_of(base, long)["status"] == "cancelled"
    assert [each["name"] for each in json.loads(ask(f"{base}/catalog.json")[1])["models"]][-1] == "my-mnist-vae-2"


def test_a_name_is_kept_and_a_second_press_adds_nothing(base):
    first, second = (json.loads(ask(f"{base}/api/runs", order(name="my try", steps=20_000))[1]) for _ in range(2))
    assert (first["id"], first["name"]) == (second["id"], "my-try")
    for name in ("my-try", "vae-2"):
        assert b"taken" in ask(f"{base}/api/runs", order(name=name))[1]
    ask(f"{base}/api/runs/{first['id']}/cancel", b"")


def test_an_upload_that_needs_an_option_is_kept(base, mnist):
    file = io.BytesIO()
    np.save(file, mnist.images[:60] - 0.5)
    kept = json.loads(ask(f"{base}/api/data?name=a.npy", file.getvalue())[1])
    assert kept["preview"] is None
    found = json.loads(ask(f"{base}/api/data/preview?pixel_range=-0.5,0.5&size=8", kept["data"].encode())[1])
    assert found["shape"] == [1, 8, 8]
    assert "scaled from -0.5..0.5" in found["notes"][1]


def test_a_damaged_copy_harms_no_other_model(tiny, mnist, home):
    folder = aeviz.save(tiny, test=mnist[:50])
    shutil.copytree(folder, home / "models" / "backup")
    shutil.copytree(folder, home / "models" / "new\nline")
    (home / "models" / "backup" / "weights.safetensors").write_bytes(b"cut")
    with app_server(home) as url:
        own = [each for each in json.loads(ask(f"{url}/aeviz/catalog.json")[1])["models"] if not each["shipped"]]
        assert [each["name"] for each in own] == ["backup", "tiny"]
        assert ask(f"{url}/aeviz/files/{own[1]['weights']}")[1] == (folder / "weights.safetensors").read_bytes()


def test_in_a_room_visitors_cannot_write(home, mnist):
    with app_server(home, "--room") as url:
        for path, body in [("runs", order()), ("data?name=a.npy", array_file(mnist)), ("data/preview", b"path:/")]:
            assert ask(f"{url}/aeviz/api/{path}", body)[0] == 403
        assert len(ask(f"{url}/aeviz/api/read", encoded(seven()))[1]) == 784
    assert [path.name for path in home.iterdir()] == ["log"]
    assert "For the room:" in (home / "log").read_text()


def test_visitors_who_may_train_see_only_their_own(home, mnist):
    with app_server(home, "--room", "--allow-training") as url:
        base = f"{url}/aeviz"
        one, other = ({"Cookie": ask(f"{base}/catalog.json")[2]["Set-Cookie"].split(";")[0]} for _ in range(2))
        data = json.loads(ask(f"{base}/api/data?name=../../%3Cb%3Emine.npy", array_file(mnist), **one)[1])["data"]
        assert [path.name for path in home.glob("visitors/*/uploads/*/*")] == ["b-mine.npy"]
        run = json.loads(ask(f"{base}/api/runs", order(data=data), **one)[1])
        name = wait_until(lambda: status_of(base, run, **one).get("model"))
        seen = [
            ask(f"{base}/{path}", **who)[1].decode()
            for who in (one, other)
            for path in ("catalog.json", "api/training")
        ]
        assert [("mine" in text) for text in seen] == [True, True, False, False]
        assert str(home) not in "".join(seen)
        for path, body in [
            (f"models/{name}/decoder", bytes(8)),
            ("runs", order(data=data)),
            (f"runs/{run['id']}/cancel", b""),
        ]:
            assert ask(f"{base}/api/{path}", body, **other)[0] == 404
        assert ask(f"{base}/api/data/preview", f"path:{home}".encode(), **one)[0] == 403
