"""The Models page, and what earlier releases or other machines hand to the app."""

import io
import json

import numpy as np
import pytest
import torch

import aeviz
from aeviz.store import library
from aeviz.store.uploads import receiving
from tests.browser.driving import link_of, pixels, visit
from tests.support import ROOT, TINY, app_server

pytestmark = pytest.mark.slow

LINKS = json.loads((ROOT / "tests" / "released" / "links-2.json").read_text("utf-8"))


def click(page, name, place=0):
    page.get_by_role("button", name=name, exact=True).nth(place).click()


def choose(page, name):
    page.get_by_role("combobox").first.fill(name)
    page.keyboard.press("Enter")


@pytest.fixture
def fruit(home, mnist):
    """An upload and a model of it, both called fruit."""
    with receiving("fruit.npz", home) as (path, _):
        np.savez(path, images=mnist.pixels[:200, :, ::2, ::2], labels=mnist.labels[:200])
    library.rename("fruit.npz", "fruit", home)
    source = library.find_own("fruit", home).folder / "fruit.npz"
    return aeviz.save(aeviz.train(TINY.but(name="fruit", data=str(source), latents=2)))


@pytest.mark.parametrize("scene", sorted(LINKS))
def test_a_link_of_version_2_shows_what_it_showed(scene, page, url):
    visit(page, url + LINKS[scene]["address"])
    for title, expected in LINKS[scene]["pictures"].items():
        found = torch.nn.functional.adaptive_avg_pool2d(pixels(page, title)[None], 8).flatten()
        assert (found - torch.tensor(expected)).abs().max() < 0.01, title


def test_the_page_removes_the_upload_and_not_its_namesake_and_says_what_is_damaged(page, fruit, home):
    with app_server(home) as url:
        page.goto(f"{url}/models")
        page.get_by_text("Your uploads").click()
        click(page, "Remove")
        page.get_by_text("cannot be explored or evaluated: fruit").wait_for()
        click(page, "Yes, remove it")
        page.get_by_text("Removed fruit.").wait_for()
        assert [each.noun for each in library.entries(home)] == ["model"]
        (fruit / "names.json").write_text("{")
        page.reload()
        choose(page, "fruit")
        page.get_by_text("The download has no names").wait_for()
        page.get_by_text("paths stay home").wait_for()
        (fruit / "weights.safetensors").write_bytes(b"cut")
        page.get_by_text("Include my pictures").click()
        page.get_by_text("weights.safetensors is damaged").wait_for()
        page.get_by_text("so it cannot be run").wait_for()
        page.close()


def test_the_rename_dialog_keeps_its_text_when_a_run_ends(page, fruit, home):
    with app_server(home) as url:
        order = {"recipe": "vae-quick", "data": "mnist", "latents": 2, "beta": 1, "steps": 20_000, "seed": 0}
        visit(page, f"{url}/train")
        run = page.request.post(f"{url}/aeviz/api/runs", data=order | {"noise": None, "level": 0}).json()
        page.goto(f"{url}/models")
        choose(page, "fruit")
        click(page, "Rename")
        page.get_by_label("New name").fill("pears")
        assert page.request.post(f"{url}/aeviz/api/runs/{run['id']}/cancel").ok
        page.wait_for_timeout(5000)  # the page polls every 2 s
        click(page, "Save the name")
        page.get_by_text("fruit is now pears.").wait_for()
        page.close()


def test_a_model_imported_from_a_download_opens_in_the_scenes(page, fruit, home):
    library.import_model(io.BytesIO(library.model_archive(fruit)), home, "theirs")
    with app_server(home) as url:
        for name in ("reconstruct", "generate", "traverse", "manifold"):
            visit(
                page,
                f"{url}/aeviz/{name}.html?link={link_of({'page': name, 'settings': {'model': 'theirs'}, 'digit': 0})}",
            )
            assert page.get_by_role("alert").inner_text() == "", name
            assert page.locator("option:checked", has_text="theirs").count(), name
