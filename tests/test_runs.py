"""The Train page's runs. Where the training itself is beside the point, a stand-in for it starts no torch."""

import json

import pytest

import aeviz
from aeviz.store import library
from aeviz.ui.features.training import runs
from tests.apps import ORDER, array_file, hosting
from tests.support import wait_until
from tests.waiting_run import waiting_run


@pytest.fixture
def waiting(monkeypatch):
    monkeypatch.setattr(runs, "train_run", waiting_run)


def started(person, run):
    return wait_until(lambda: "resumed" in (now := person.run(run)) and now)


def test_runs_queue_and_a_numbered_one_takes_the_name_of_a_cancelled_one(home, waiting):
    with hosting(home) as host:
        first, second = host.train(steps=100), host.train(steps=200)
        assert (second["status"], second["ahead"], second["name"]) == ("queued", 1, "my-mnist-vae-2-run2")
        started(host, first)
        host.ask(f"api/runs/{first['id']}/cancel", b"")
        assert started(host, second)["name"] == "my-mnist-vae-2"
        assert host.run(first)["status"] == "cancelled"


def test_a_name_is_kept_and_a_second_press_adds_nothing(home, waiting):
    with hosting(home) as host:
        first, second = host.train(name="my try"), host.train(name="my try")
        assert (first["id"], first["name"]) == (second["id"], "my-try")
        for name in ("my-try", "vae-2"):
            assert "taken" in host.train(name=name, steps=5)["error"]


def test_after_cancelling_she_chooses_between_starting_afresh_and_going_on(home, waiting):
    with hosting(home) as host:
        first = started(host, host.train())
        host.ask(f"api/runs/{first['id']}/cancel", b"")
        again = started(host, host.train())
        assert again["id"] != first["id"]
        assert not again["resumed"]
        host.ask(f"api/runs/{again['id']}/cancel", b"")
        host.ask(f"api/runs/{again['id']}/resume", b"")
        assert started(host, again)["resumed"]


def test_a_run_outlives_its_server_and_goes_on(home, waiting):
    with hosting(home) as host:
        running, queued = started(host, host.train()), host.train(steps=5)
    with hosting(home) as host:
        assert [host.run(run)["status"] for run in (running, queued)] == ["interrupted"] * 2
        assert host.train()["id"] == running["id"]
        assert started(host, running)["resumed"]


def test_the_host_waits_for_no_visitors_run_and_each_sees_only_her_own(home, waiting):
    with hosting(home, allow_training=True) as host:
        one, other = host.visitor(), host.visitor()
        first, second, hers = one.train(), other.train(), host.train()
        assert [run["ahead"] for run in (first, second, hers)] == [0, 1, 0]
        assert started(host, hers)["status"] == "running"
        assert [run["id"] for run in other.json("api/runs")] == [second["id"]]
        assert other.status(f"api/runs/{first['id']}/cancel", b"") == 404
        assert [one.status("api/runs", ORDER | {"steps": steps}) for steps in (1, 2, 3)] == [200, 200, 429]


def test_a_failure_is_told_without_the_servers_paths(home, waiting):
    with hosting(home, allow_training=True) as host:
        visitor = host.visitor()
        run = visitor.ended(visitor.train(name="fails"))
    assert run["status"] == "failed"
    assert run["error"].startswith("Could not write …")


def test_a_record_of_the_last_release_finds_its_model(home, tiny, mnist):
    folder = aeviz.save(tiny, test=mnist[:50])
    recipe = json.loads((folder / "card.json").read_text())["recipe"]
    record = {"recipe": recipe, "status": "done", "news": {"model": "tiny"}, "pair": [], "server": [1, 0]}
    (home / "runs").mkdir()
    (home / "runs" / "a.json").write_text(json.dumps(record))
    with hosting(home) as host:
        assert host.run({"id": "a"})["model"] == "tiny"


@pytest.mark.slow
def test_a_run_keeps_to_its_own_model_whatever_that_is_called(home, mnist):
    with hosting(home) as host:
        data = host.json("api/data?name=a.npy", array_file(mnist.pixels[:60]))["data"]
        first = host.ended(host.train(data=data, name="fruit"))
        assert (first["model"], first["step"]) == ("fruit", 20)
        library.rename("fruit", "apples", home)
        second = host.ended(host.train(data=data, name="fruit"))
        assert [host.run(run)["model"] for run in (first, second)] == ["apples", "fruit"]
        library.remove("apples", home)
        assert host.run(first)["model"] is None


@pytest.mark.slow
def test_visitors_who_may_train_see_only_their_own(home, mnist):
    with hosting(home, allow_training=True) as host:
        one, other = host.visitor(), host.visitor()
        data = one.json("api/data?name=../../%3Cb%3Emine.npy", array_file(mnist.pixels[:60]))["data"]
        assert [path.name for path in home.glob("visitors/*/uploads/*/*")] == ["b-mine.npy"]
        name = one.ended(one.train(data=data))["model"]
        seen = [who.ask(path).text for who in (one, other) for path in ("catalog.json", "api/training")]
        assert [("mine" in text) for text in seen] == [True, True, False, False]
        assert str(home) not in "".join(seen)
        assert other.status(f"api/models/{name}/decoder", bytes(8)) == 404
        assert other.status("api/runs", ORDER | {"data": data}) == 404
        assert one.status("api/data/preview", f"path:{home}".encode()) == 403
