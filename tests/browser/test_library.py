"""The Models page, and what earlier releases or other machines hand to the app."""

import io
import json
import re
import shutil

import numpy as np
import pytest
import torch

import aeviz
from aeviz.store import library
from aeviz.store.uploads import receiving, uploads
from aeviz.ui.hosts.streamlit.models_page import SECONDS_BETWEEN_POLLS
from tests import vector_models
from tests.apps import ORDER
from tests.browser.driving import light, link_of, pixels, visit
from tests.support import ROOT, TINY, app_server, ask, host_cookie

pytestmark = pytest.mark.slow

LINKS = json.loads((ROOT / "tests" / "released" / "links-2.json").read_text("utf-8"))


def click(page, name, place=0):
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def choose(page, name):
    page.get_by_role("combobox").first.fill(name)
    page.keyboard.press("Enter")


@pytest.fixture(scope="module")
def app_home(tmp_path_factory):
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="module")
def app(browser, app_home):
    """One server for all of these tests, since Streamlit takes long to start."""
    with app_server(app_home) as address:
        yield address


@pytest.fixture(autouse=True)
def home(app_home, monkeypatch):
    """That server's folder, which each test finds empty."""
    monkeypatch.setenv("AEVIZ_HOME", str(app_home))
    yield app_home
    for folder in app_home.iterdir():
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def fruit(home, mnist):
    """An upload and a model of it, both called fruit."""
    with receiving("fruit.npz", home) as (path, _):
        np.savez(path, images=mnist.pixels[:200, :, ::2, ::2], labels=mnist.labels[:200])
    library.rename("fruit.npz", "fruit", home)
    source = library.find_own("fruit", home).folder / "fruit.npz"
    return aeviz.save(aeviz.train(TINY.but(name="fruit", data=str(source), latents=2)))


@pytest.mark.parametrize("scene", sorted(LINKS))
def test_a_link_of_version_2_shows_what_it_showed(scene, page, app):
    visit(page, app + LINKS[scene]["address"])
    for title, expected in LINKS[scene]["pictures"].items():
        found = torch.nn.functional.adaptive_avg_pool2d(pixels(page, title)[None], 8).flatten()
        assert (found - torch.tensor(expected)).abs().max() < 0.01, title


def test_the_page_opens_on_her_model_and_renames_downloads_removes_and_imports_it(page, app, tiny, mnist):
    aeviz.save(tiny, test=mnist[:50])
    page.goto(f"{app}/models")
    page.get_by_text("Your digit, rebuilt").wait_for()
    click(page, "Rename")
    page.get_by_label("New name").fill("mine")
    click(page, "Save the name")
    page.get_by_text("tiny is now mine.").wait_for()
    with page.expect_download() as started:
        click(page, "Download")
    click(page, "Remove")
    page.get_by_text("Remove mine?").wait_for()
    assert "mine" in aeviz.list_models()
    click(page, "Yes, remove it")
    page.get_by_text("Removed mine.").wait_for()
    assert "mine" not in aeviz.list_models()
    page.get_by_role("button", name="Remove", exact=True).wait_for(state="detached")  # a shipped model is shown
    click(page, "Undo the removal")
    page.get_by_text("Restored mine.").wait_for()
    page.get_by_text("Import a model").click()
    file = {"name": "mine.zip", "mimeType": "application/zip", "buffer": started.value.path().read_bytes()}
    page.locator("input[type=file][accept*=zip]").set_input_files(file)
    page.get_by_text("Imported mine-run2.").wait_for()
    assert aeviz.list_models()[-2:] == ["mine", "mine-run2"]


def test_the_page_draws_each_kind(page, app, home):
    for kind in ("vector", "signal", "table"):
        vector_models.saved(kind, home)
    page.goto(f"{app}/models")
    page.get_by_text("test rows of").wait_for()
    page.locator("th", has_text="bonus share").wait_for(state="attached")
    for kind, drawn in [("signal", ".scatterlayer .trace:nth-child(8)"), ("vector", ".heatmaplayer image")]:
        choose(page, f"my-{kind}")
        page.get_by_text(f"test {kind}s of").wait_for()
        page.locator(drawn).first.wait_for(state="attached")


def test_the_page_removes_the_upload_and_not_its_namesake_and_says_what_is_damaged(page, app, fruit, home):
    (fruit / "names.json").write_text("{")
    page.goto(f"{app}/models")
    page.get_by_text("The download has no names").wait_for()
    page.get_by_text("paths stay home").wait_for()
    page.get_by_text("Your uploads").click()
    click(page, "Remove", 1)
    page.get_by_text("cannot be explored or evaluated: fruit").wait_for()
    click(page, "Yes, remove it")
    page.get_by_text("Removed fruit.").wait_for()
    assert [each.noun for each in library.entries(home)] == ["model"]
    (fruit / "weights.safetensors").write_bytes(b"cut")
    page.get_by_text("Include my pictures").click()
    page.get_by_text("weights.safetensors is damaged").wait_for()
    page.get_by_text("so it cannot be run").wait_for()


def test_the_rename_dialog_keeps_its_text_when_a_run_ends(page, app, fruit, home):
    order = ORDER | {"data": uploads(home)[0].key, "steps": 20_000}
    run = page.request.post(f"{app}/aeviz/api/runs", data=order).json()
    page.goto(f"{app}/models")
    click(page, "Rename")
    page.get_by_label("New name").fill("pears")
    assert page.request.post(f"{app}/aeviz/api/runs/{run['id']}/cancel").ok
    page.wait_for_timeout(2000 * SECONDS_BETWEEN_POLLS)
    click(page, "Save the name")
    page.get_by_text("fruit is now pears.").wait_for()


def test_a_visitor_cannot_manage_the_hosts_models(page, tiny, mnist, tmp_path):
    home = tmp_path / "room"
    aeviz.save(tiny, home / "models" / "tiny", test=mnist[:50])
    with app_server(home, "--room", "--allow-training") as url:
        ask(f"{url}/aeviz/api/models/tiny/shared", b"true", **host_cookie(url, home))
        page.request.get(f"{url}/aeviz/catalog.json")  # which hands out the visitor's cookie
        page.goto(f"{url}/models")
        page.get_by_text("4 latents").wait_for()
        page.get_by_text("Samples from the prior").wait_for()
        assert not page.get_by_role("button", name=re.compile("^(Download|Rename|Remove)$")).count()
        assert not page.get_by_text("Import a model").count()
        page.close()  # before the server stops under a page that is still loading its charts


def test_a_model_imported_from_a_download_opens_in_the_scenes(page, app, fruit, home):
    library.import_model(io.BytesIO(library.model_archive(fruit)), home, "theirs")
    for name in ("reconstruct", "generate", "traverse", "manifold"):
        visit(page, f"{light(app, name)}?link={link_of({'page': name, 'settings': {'model': 'theirs'}, 'digit': 0})}")
        assert page.get_by_role("alert").inner_text() == "", name
        assert page.locator("option:checked", has_text="theirs").count(), name
