"""Plain Streamlit scripts among the lecture's pages, and a model of own networks on them."""

import shutil
import sys

import pytest
from torch import nn

import aeviz
from tests.browser.driving import draw_seven, press, settle, shows, visit
from tests.support import ROOT, free_port, serving
from tests.test_extending import EXAMPLES

pytestmark = pytest.mark.slow

OWN = """
import aeviz, sys, torch
from torch import nn
torch.manual_seed(0)
networks = nn.Sequential(nn.Flatten(), nn.Linear(784, 8), nn.LayerNorm(8)), nn.Linear(8, 784)
model = aeviz.train(aeviz.Recipe(name="own", steps=30), networks=networks)
aeviz.save(model)
aeviz.show(model, port={port}, browser=False)
"""


def test_the_models_page_shows_a_card_samples_and_plotly_charts(page, url):
    page.goto(f"{url}/models")
    page.get_by_text("designed so that its five factors can part").wait_for()
    page.locator(".js-plotly-plot").nth(1).get_by_text("cats-vae").wait_for()
    page.locator("[data-testid=stImage] img").first.wait_for()
    assert not page.get_by_test_id("stException").count()
    assert page.locator(".pages [aria-current]").inner_text() == "Models"


def test_a_script_joins_the_menu_and_a_broken_one_harms_no_other(page, home, tmp_path):
    app = tmp_path / "app"
    shutil.copytree(ROOT / "pages", app / "pages")
    shutil.copytree(ROOT / "aeviz", app / "aeviz")
    for name in ("checkpoints", ".streamlit"):
        (app / name).symlink_to(ROOT / name)
    (app / "pages" / "1_mirror.py").write_text(EXAMPLES[3] + "st.text(f'ink {mirrored.sum():.0f}')\n")
    (app / "pages" / "broken.py").write_text("def (")
    port = free_port()
    with serving([sys.executable, "-m", "aeviz", "app", "--no-browser", "--port", port], port, home, app) as url:
        visit(page, f"{url}/reconstruct")
        ink = draw_seven(page).sum()
        press(page, "Light or dark")
        page.get_by_role("link", name="Your own").click()
        page.get_by_role("link", name="Mirror").click()
        page.get_by_text(f"ink {ink:.0f}").wait_for()
        assert page.locator(".stApp").evaluate("it => getComputedStyle(it).backgroundColor") == "rgb(20, 22, 28)"
        page.get_by_role("button", name="Clear").click()
        page.get_by_text("ink 0").wait_for()
        page.keyboard.press("p")
        page.keyboard.press("PageDown")
        page.get_by_text("SyntaxError").wait_for()
        for _ in range(3):
            page.keyboard.press("PageUp")
        settle(page, "features")  # the last scene of Explore


def test_own_networks_run_on_the_pages_through_the_server(page, home):

    port = free_port()
    with serving([sys.executable, "-c", OWN.format(port=port)], port, home) as url:
        networks = nn.Sequential(nn.Flatten(), nn.Linear(784, 8), nn.LayerNorm(8)), nn.Linear(8, 784)
        visit(page, f"{url}/reconstruct")
        x = draw_seven(page)[None, None]
        assert shows(page, "Autoencoder: output", aeviz.load("own", networks=networks).reconstruct(x))
