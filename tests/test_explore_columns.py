"""Explore on a table: its metadata, its uploads and its screening, through the routes."""

import json

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import aeviz
from aeviz.store.dataset_encodings import FALSE_ALARM_RATES
from aeviz.ui.features.explore import encodings
from tests.apps import Person, hosting
from tests.support import wait_until
from tests.test_explore import fetch, show

COUNT = 300


def patients(count=COUNT, seed=0):
    """Age decides three measures, and rises with the date. A tenth are ill: their pulse does not fit."""
    rng = np.random.default_rng(seed)
    age, is_ill = np.sort(rng.uniform(20, 80, count)), np.arange(count) % 10 == 3
    noise = rng.normal(size=(3, count))
    return pd.DataFrame(
        {
            "patient_id": [f"<b>P{seed}-{n}" for n in range(count)],
            "seen": (pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(count), "D")).strftime("%Y-%m-%d"),
            "pressure": (100 + age + 2 * noise[0]).round(1),
            "pulse": (90 - age / 3 + noise[1] + 25 * is_ill).round(1),
            "lungs": (6 - age / 25 + noise[2] / 10).round(2),
            "ward": rng.choice(["east", "west"], count),
            "label": np.where(is_ill, "ill", "well"),
        }
    )


def save_clinic(home):
    """The model "clinic", of the file patients.csv."""
    (home / "models").mkdir(parents=True)
    patients().to_csv(home / "patients.csv", index=False)
    recipe = aeviz.named_recipe("table").but(name="clinic", data=str(home / "patients.csv"), latents=3, steps=100)
    aeviz.save(aeviz.train(recipe, device="cpu"), home / "models" / "clinic")
    return aeviz.load(home / "models" / "clinic", "cpu")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    home = tmp_path_factory.mktemp("clinic")
    model = save_clinic(home)
    with hosting(home, in_room=True, allow_training=True) as person:
        person.ask("api/models/clinic/shared", b"true")
        person.model, person.home = model, home
        yield person


def bits(is_normal):
    return np.packbits(is_normal).tobytes()


def screened(person, path, body):
    response = wait_until(lambda: (answer := person.ask(f"explore/{path}", body)).status_code != 202 and answer)
    return safetensors.numpy.load(response.content) if response.status_code == 200 else response.json()


def test_each_point_has_its_own_row_of_the_file(host):
    about, arrays = fetch(host, "clinic", "about.json"), fetch(host, "clinic", "survey.bin")
    frame = patients().iloc[arrays["order"]]
    listed = [(each["name"], each["type"], each["role"]) for each in about["columns"]]
    assert listed[:3] == [
        ("patient_id", "text", "metadata"),
        ("seen", "date", "metadata"),
        ("pressure", "number", "input"),
    ]
    assert np.allclose(arrays["codes"], host.model.encode(frame), atol=1e-2)
    assert fetch(host, "clinic", "metadata/4.json") == frame[["patient_id", "seen"]][256:].to_numpy().tolist()
    numbers = np.frombuffer(fetch(host, "clinic", "columns/0.bin?"), "<f8").astype(int)
    assert np.array(fetch(host, "clinic", "columns/0.json"))[numbers].tolist() == frame["patient_id"].tolist()
    assert np.allclose(np.frombuffer(fetch(host, "clinic", "columns/2.bin?"), "<f4"), frame["pressure"])
    assert np.frombuffer(fetch(host, "clinic", "image.bin?points=7"), "<f4")[1] == pytest.approx(frame["pulse"].iloc[7])
    assert "no such column" in fetch(host, "clinic", "columns/6.bin")["error"]


def test_a_column_that_the_model_never_saw_names_a_latent_before_its_inputs_do(host):
    fetch(host, "clinic", "about.json")
    found = fetch(host, "clinic", "associations.json")
    assert [line["name"] for line in found["lines"]] == ["label", "seen", "pressure", "pulse", "lungs", "ward"]
    assert found["suggestions"][str(np.abs(found["lines"][1]["strengths"]).argmax())] == "seen"


def test_images_have_metadata_too_also_on_a_sample_and_an_edit_shows(home, tiny, mnist, monkeypatch):
    monkeypatch.setattr(encodings, "MAX_POINTS", 20)
    with hosting(home) as host:
        for offset in (0, 0.5):
            meta = pd.DataFrame({"n": np.arange(50) + offset})
            show(host, tiny, aeviz.Dataset("few", mnist.pixels[:50], metadata=meta))
            fetch(host, "tiny", "about.json")
            rows = fetch(host, "tiny", "survey.bin")["rows"]
            assert (np.frombuffer(fetch(host, "tiny", "columns/0.bin?"), "<f8") == rows + offset).all()


def test_screening_gives_the_scores_of_python_for_its_own_rows_and_for_an_upload(host):
    fetch(host, "clinic", "about.json")
    frame = patients().iloc[fetch(host, "clinic", "survey.bin")["order"]]
    normal, tomorrow = bits(frame["label"] == "well"), patients(1, seed=1).drop(columns="label").iloc[:, ::-1]
    screen = aeviz.screen(host.model, frame[frame["label"] == "well"].sort_index())
    found = screened(host, "clinic/screening.bin", normal)
    assert np.allclose(found["scores"], screen(frame).score, rtol=1e-3)
    assert found["thresholds"].tolist() == pytest.approx(
        [screen.threshold_at(rate) for rate in FALSE_ALARM_RATES], 1e-3
    )

    key = host.json("explore/clinic/uploads?name=tomorrow.csv", tomorrow.to_csv(index=False).encode())["data"]
    assert host.json("explore/clinic/uploads") == {key: "tomorrow.csv"}
    assert host.awaited(f"explore/clinic/about.json?data={key}").json()["count"] == 1
    assert np.allclose(
        screened(host, f"clinic/screening.bin?new={key}", normal)["scores"], screen(tomorrow).score, 1e-3
    )
    where = screened(host, f"clinic/reasons.bin?new={key}&points=0", normal)["where"]
    assert np.allclose(where, screen(tomorrow).where, 1e-3, 1e-4)
    assert host.visitor().status(f"explore/vae-20/about.json?data={key}") == 404


def test_what_cannot_be_screened_gets_a_reason_and_is_not_kept(host):
    fetch(host, "clinic", "about.json")
    before, content = host.json("explore/clinic/uploads"), patients(5).drop(columns="pulse").to_csv(index=False)
    assert "'pulse'" in host.json("explore/clinic/uploads?name=short.csv", content.encode())["error"]
    assert host.json("explore/clinic/uploads") == before
    assert "a bit for each" in screened(host, "clinic/screening.bin", b"\xff")["error"]
    for few in (0, 3):
        assert "normal" in screened(host, "clinic/screening.bin", bits(np.arange(COUNT) < few))["error"]


def test_rows_and_metadata_stay_home(host):
    fetch(host, "clinic", "about.json")
    for visitor in (Person(host.client), host.visitor()):
        for name in ("columns/0.bin", "columns/0.json", "metadata/0.json", "associations.json"):
            assert visitor.status(f"explore/clinic/{name}") == 403
        for name in ("screening.bin", "reasons.bin?points=0", "uploads"):
            assert visitor.status(f"explore/clinic/{name}", bits(np.ones(COUNT, bool))) == 403
        assert visitor.json("explore/clinic/uploads") == {}
        assert "P0-" not in json.dumps(visitor.models())
