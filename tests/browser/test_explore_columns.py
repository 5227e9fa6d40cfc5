"""Explore on tables and signals, with metadata and screening. What it shows is held to Python."""

import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import aeviz
from aeviz.ui.hosts.notebook.server import ViewServer
from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings
from tests.browser.driving import canvas, download, drag, number, open_light, pick, press, settle, table, upload, words
from tests.browser.test_explore import on_canvas, point_at, rows_in
from tests.test_explore_columns import patients, save_clinic

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clinic(browser, tmp_path_factory):
    """The address of a server in this process, and its model."""
    home = tmp_path_factory.mktemp("clinic")
    model = save_clinic(home)
    server = ViewServer.on(None)
    server.add(create_app(Settings(home, base_path="/aeviz", is_private=True)), list)
    yield f"http://127.0.0.1:{server.port}", model
    server.remove("/aeviz")


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    settle(page)


def test_columns_colour_filter_show_on_hover_and_name_a_latent(page, clinic):
    (url, model), frame = clinic, patients()
    open_light(page, url, "explore", left="clinic", layout="latents", x=0, y=1, colour="column 1")
    assert "Every row on one map" in words(page, "h1")
    assert words(page, ".key").split() == ["seen", "2024-01-07", "2024-10-20"]
    z = model.encode(frame)[:, :2].numpy()
    places = on_canvas((z - z.min(0)) / np.ptp(z, axis=0))
    row = z[:, 0].argmax()
    point_at(page, places[row])
    assert f"seen {frame['seen'][row]} label {frame['label'][row]} patient_id <b>P0-{row}" in " ".join(
        words(page, ".hover-card").split()
    )
    figure = download(page, "Map as SVG").read_text("utf-8")
    page.keyboard.press("Escape")
    assert figure.count("<circle") == 300
    assert {"z₁", "z₂", "seen", "2024-10-20"} <= set(re.findall(">([^<]+)</text>", figure))

    pick(page, "Filter", "seen")
    fill(page, "seen, to", "2024-06-30")
    pick(page, "Filter", "pulse")
    fill(page, "pulse, from", str(frame["pulse"][5]))
    pick(page, "Filter", "ward")
    page.get_by_role("checkbox", name="west").check()
    passing = (frame["seen"] <= "2024-06-30") & (frame["pulse"] >= frame["pulse"][5]) & (frame["ward"] == "west")
    settle(page)
    assert f"{passing.sum()} of 300 rows" in words(page)
    press(page, "Lasso")
    drag(page, canvas(page, "Map"), [(0.01, 0.5), (0.99, 0.5), (0.99, 0.99), (0.01, 0.99)])
    assert sorted(rows_in(page, "Selection")) == np.flatnonzero(passing & (places[:, 1] > 0.5)).tolist()

    press(page, "Columns")
    assert abs(number(page, "with seen: ρ = #")) > 0.8
    press(page, "Keep the suggested names")
    assert "seen" in words(page, ".suggestions").partition("Named")[2]
    press(page, "Name…")
    page.get_by_label("Name of z₂").fill("<i>mine")
    page.keyboard.press("Enter")
    page.locator(".suggestions", has_text="z₂ <i>mine").wait_for()


def test_tomorrows_file_is_screened_with_reasons_roc_and_precision(page, clinic):
    (url, model), frame, tomorrow = clinic, patients(), patients(200, seed=1)
    tomorrow.loc[::20, "label"] = "ill"  # wrongly, so that the curve is no corner
    open_light(page, url, "explore", scene="screen", left="clinic", rate=0.05)
    upload(page, "tomorrow.csv", tomorrow.to_csv(index=False).encode())
    page.get_by_text("of 200 rows flagged").wait_for()
    settle(page)
    found = aeviz.screen(model, frame[frame["label"] == "well"], false_alarms=0.05)(tomorrow)
    score, flagged, is_ill = np.asarray(found.score), np.asarray(found.flagged), tomorrow["label"] == "ill"
    assert number(page, "# of 200 rows") == flagged.sum()
    assert number(page, "AUC #") == pytest.approx(roc_auc_score(is_ill, score), abs=2e-3)
    assert number(page, "Precision #%") == pytest.approx(100 * is_ill[flagged].mean(), abs=0.51)
    assert words(page, ".reasons tbody th").split()[0] == model.kind.columns[found.where[score.argmax()].argmax()]
    header, *lines = table(page, "The oddest")
    assert [line[header.index("patient_id")] for line in lines[:5]] == [f"<b>P1-{n}" for n in np.argsort(-score)[:5]]
