"""The file for a colleague, and figures for paper."""

import base64
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from torch import nn

import aeviz
from tests.commands import command

HOSTILE = "</script><img src=x onerror=alert(1)> $a^$"


@pytest.fixture(scope="module")
def frame():
    """Weight follows height, but in row 17."""
    random = np.random.default_rng(0)
    height = random.normal(170, 10, 120)
    weight = np.where(np.arange(120) == 17, 150, height - 100 + random.normal(0, 1, 120))
    days = pd.date_range("2024-01-01", periods=120)
    size = np.where(height > 170, "tall", HOSTILE)
    columns = {"id": [f"P{n:03}" for n in range(120)], "seen": days, "height": height, "weight": weight, "label": size}
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def model(frame):
    data = aeviz.load_dataset(frame, "all", label_column="label")
    return aeviz.train(aeviz.named_recipe("table").but(name="people", latents=2, steps=80), data=data, device="cpu")


def body_of(path):
    return path.read_text("utf-8").rpartition("</head>")[2]


def pictures_in(body):
    return [base64.b64decode(each).decode() for each in re.findall(r'svg\+xml;base64,([^"]+)', body)]


def test_the_command_reports_the_map_the_latents_and_the_oddest_rows(model, frame, tmp_path):
    frame.to_csv(tmp_path / "people.csv", index=False)
    arguments = ["--data", "people.csv", "--out", "r.html", "--label-column", "label", "--false-alarms", 0.03]
    said = command("report", aeviz.save(model), *arguments, cwd=tmp_path, check=True).stdout
    assert "It shows your data" in said
    body = body_of(tmp_path / "r.html")
    points = json.loads(re.search(r'id="points">(.*?)</script>', body)[1])
    assert np.c_[points["x"], points["y"]] == pytest.approx(model.encode(frame).numpy(), abs=0.05)
    assert [column["name"] for column in points["columns"]] == ["label", "seen", "oddness"]
    assert "id: P005" in points["hints"][5]
    first = re.search(r"<tr><td>[^<\d]*(\d+)\]?</td><td>[^<]*flagged</td><td>([^<]*)", body)
    assert first[1] == "17"
    assert "weight is 150" in first[2]
    assert ">weight<" in pictures_in(body)[0]
    assert HOSTILE not in body
    assert html.escape(HOSTILE) in body
    assert not re.search(r"\b(nats?|ELBO|posterior|prior|digits?|lecture)\b", re.sub(r'base64,[^"]+', "", body))


def test_a_report_on_images_shows_where_each_is_odd(tiny, mnist, tmp_path):
    aeviz.report(tiny, tmp_path / "r.html", mnist[:3], normal=mnist[100:200])
    assert [">where<" in each for each in pictures_in(body_of(tmp_path / "r.html"))] == [False, True, True, True]


def test_a_wrapped_model_is_reopened_and_reported_on(mnist, tmp_path):
    def networks():
        return nn.Sequential(nn.Flatten(), nn.Linear(784, 2)), nn.Sequential(nn.Linear(2, 784), nn.Sigmoid())

    folder = aeviz.save(aeviz.wrap(*networks(), mnist[:40]))
    assert "report on it in Python" in command("report", folder).stderr
    aeviz.report(aeviz.load(folder, networks=networks()), tmp_path / "r.html", mnist[:2], normal=mnist[:40])
    assert "The oddest images" in body_of(tmp_path / "r.html")


def test_a_report_is_no_other_kind_of_file(model, frame, tmp_path):
    with pytest.raises(aeviz.AevizError, match=r"ends in \.html"):
        aeviz.report(model, tmp_path / "people.csv", frame)


def test_maps_and_grids_save_with_their_labels(model, frame, tmp_path):
    data = aeviz.load_dataset(frame, "all", label_column="label")
    aeviz.plots.save_map(model, tmp_path / "map.svg", data)
    assert {"tall", "label", "z1", "z2", HOSTILE} <= set(
        map(html.unescape, re.findall(r">([^<]+)</text>", (tmp_path / "map.svg").read_text("utf-8")))
    )
    aeviz.plots.save_map(model, tmp_path / "map.pdf", data, colour="seen")
    aeviz.plots.save_traversals(model, tmp_path / "grid.pdf", data)
    assert [(tmp_path / name).read_bytes()[:5] for name in ("map.pdf", "grid.pdf")] == [b"%PDF-"] * 2
    with pytest.raises(aeviz.AevizError, match="These can: label, seen"):
        aeviz.plots.save_map(model, tmp_path / "map.svg", data, colour="age")
