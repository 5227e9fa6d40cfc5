"""Who is the host, and what her visitors get of her models."""

import concurrent.futures
import json
import os

import psutil
import pytest
import safetensors.torch

import aeviz
from aeviz.store import library
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.server.access import KEY_FILE
from aeviz.ui.showing import measured
from tests.apps import ORDER, Person, array_file, hosting
from tests.support import TINY, encoded, seven, write_digits


def rights(person, **headers):
    server = person.ask("catalog.json", **headers).json()["server"]
    return server["isHost"], server["mayTrain"]


@pytest.mark.parametrize("in_room", [False, True])
def test_only_the_secret_makes_the_host(home, in_room):
    with hosting(home, in_room=in_room) as host:
        secret, other = host.app.host_key.secret, Person(host.client)
        assert rights(host) == (True, True)
        assert rights(other) == (False, False)
        assert rights(other, Host="127.0.0.1:8501", Referer="http://127.0.0.1:8501/") == (False, False)
        assert [other.status(f"host?secret={wrong}") for wrong in ("", secret[:-1], "%C3%A9")] == [403] * 3
        other.cookies = {name: value[:-1] for name, value in host.cookies.items()}
        assert rights(other) == (False, False)
        assert other.status("manifold.html") == 200
        assert len(secret) >= 20
        assert secret not in "".join(host.ask(path).text for path in ("", "class.html", "catalog.json"))
        assert secret not in str(host.cookies)


def test_the_host_stays_the_host_across_a_restart_and_her_old_link_is_worthless(home):
    with hosting(home) as before:
        link = f"host?secret={before.app.host_key.secret}"
    assert os.name != "posix" or (home / KEY_FILE).stat().st_mode & 0o077 == 0
    with hosting(home) as after:
        after.cookies = before.cookies
        assert rights(after) == (True, True)
        assert Person(after.client).status(link) == 403
    (home / KEY_FILE).unlink()
    with hosting(home) as after:
        after.cookies = before.cookies
        assert rights(after) == (False, False)


def test_a_given_secret_is_never_stored_and_another_one_ends_the_old_hosts(home):
    with (
        hosting(home, host_secret="the first secret") as before,
        hosting(home, host_secret="the other secret") as after,
    ):
        after.cookies = before.cookies
        assert [rights(before), rights(after)] == [(True, True), (False, False)]
    assert not home.exists()


def test_visitors_cannot_write(home, mnist):
    with hosting(home) as host:
        visitor = host.visitor()
        for path, body in [
            ("runs", ORDER),
            ("data?name=a.npy", array_file(mnist.pixels[:9])),
            ("data/preview", b"path:/"),
        ]:
            assert visitor.status(f"api/{path}", body) == 403
        assert len(visitor.ask("api/read", encoded(seven())).content) == 784
    assert [path.name for path in home.iterdir()] == [KEY_FILE]


def test_her_models_are_private_until_she_shares_them(home, tiny):
    folder = aeviz.save(tiny, home / "models" / "mine", test="mnist")
    with hosting(home) as host:
        visitor = host.visitor()
        assert visitor.status("api/models/mine/shared", b"true") == 403
        host.ask("api/models/mine/shared", b"true")
        library.import_model(folder, home, "copy")
        assert host.json("catalog.json")["server"]["private"] == ["copy"]
        [mine] = visitor.models().values()
        routes = [(f"files/{mine['weights']}", None), (f"files/{mine['atlas']}", None), ("profiles/mine.json", None)]
        routes += [("api/models/mine/decoder", bytes(16)), ("api/models/mine/projections/pca", None)]
        assert {visitor.status(*route) for route in routes} == {200}
        host.ask("api/models/mine/shared", b"false")
        assert {visitor.status(*route) for route in routes} == {404}


def test_one_name_opens_each_ones_own_model(home, tiny, mnist):
    aeviz.save(tiny, home / "models" / "same", test=mnist[:50])
    with hosting(home, allow_training=True) as host:
        visitor, other = host.visitor(), host.visitor()
        visitor.ask("api/models/vae-2/names", b"{}")
        library.import_model(aeviz.paths.SHIPPED / "vae-2", next(home.glob("visitors/*")), "same")
        host.ask("api/models/same/shared", b"true")
        latents = [{name: each["recipe"]["latents"] for name, each in who.models().items()} for who in (visitor, other)]
        assert latents == [{"same": 2, "same (host)": 4}, {"same": 4}]
        assert visitor.status("api/models/same%20(host)/decoder", bytes(16)) == 200


@pytest.mark.parametrize("how", ["shared", "shown"])
def test_visitors_get_none_of_her_pictures_names_or_paths(how, home, tmp_path, mnist):
    folder = write_digits(tmp_path / "holiday", mnist[:120])
    model, hers = aeviz.train(TINY.but(name="my-holiday-vae-4", data=str(folder)), device="cpu"), mnist.images[:120]
    with hosting(home, in_room=True) as host:
        if how == "shared":
            host.ask(f"api/models/{aeviz.save(model).name}/shared", b"true")
        else:
            host.app.state(Catalog).show(measured([model], None, []))
        visitor = host.visitor()
        [(name, theirs)], [own] = visitor.models().items(), host.models().values()

        def nearest_to_hers(person, summary):
            examples = safetensors.torch.load(person.ask(f"files/{summary['atlas']}").content)["examples"]
            return (examples[:, None] / 255 - hers).square().mean((2, 3, 4)).min()

        assert nearest_to_hers(host, own) == 0
        assert nearest_to_hers(visitor, theirs) > 0.005
        assert visitor.status(f"files/{own['atlas']}") == 404
        assert own["publicName"] == name
        paths = ["catalog.json", f"profiles/{name}.json", f"api/models/{name}/names", f"explore/{name}/about.json"]
        said = json.dumps([visitor.json(path) for path in paths])
        assert "holiday" not in said
        assert tmp_path.name not in said


@pytest.mark.slow
def test_a_visitor_keeps_twenty_uploads_and_small_ones_start_no_process_of_their_own(home, mnist):
    with hosting(home, allow_training=True) as host:
        visitor, before, started = host.visitor(), set(psutil.Process().children()), set()

        def send(number, content=None):
            response = visitor.ask(f"api/data?name=a{number}.npy", content or array_file(mnist.pixels[:60]))
            started.update(set(psutil.Process().children()) - before)
            return response

        assert [send(number).status_code for number in range(19)] == [200] * 19
        [worker] = started
        assert worker.is_running()
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert sorted(response.status_code for response in pool.map(send, [19, 20])) == [200, 429]
        assert "20 uploads" in send(21, bytes(30 * 2**20)).text
    assert len(list(home.glob("visitors/*/uploads/*/a*"))) == 20
