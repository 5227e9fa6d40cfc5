"""The scene that the manual builds, and a course's links, in a browser."""

import shutil
import sys

import pytest
import torch

import aeviz
from tests.browser.driving import draw_seven, settle, show_me, shows, visit, words
from tests.support import ROOT, free_port, serving
from tests.test_scenes import ENTRY, PAGE, WIDGET

pytestmark = pytest.mark.slow

NOTES = """
[[page]]
name = "reading"
markdown = '[Handout](handout.pdf) for [this](shrink)'
"""


def test_the_scene_of_the_manual_and_a_courses_links(page, home, tmp_path):
    app, port, handout = tmp_path / "app", free_port(), bytes(range(256)) * 2**14
    for name in ("aeviz", "pages"):
        shutil.copytree(ROOT / name, app / name)
    for name in ("checkpoints", ".streamlit"):
        (app / name).symlink_to(ROOT / name)
    (app / "aeviz/ui/widgets/scenes/shrink.js").write_text(WIDGET, "utf-8")
    (app / "pages/shrink.py").write_text(PAGE, "utf-8")
    (app / "pages/typo.py").write_text(PAGE.replace('"shrink"', '"shirnk"'), "utf-8")
    (app / "pages/handout.pdf").write_bytes(handout)
    with (app / "pages/lecture.toml").open("a") as lecture:
        lecture.write(f"\n{ENTRY}{NOTES}")
    with serving([sys.executable, "-m", "aeviz", "app", "--no-browser", "--port", port], port, home, app) as url:
        for address in ("reading", "aeviz/reading.html"):
            visit(page, f"{url}/{address}")
            with page.expect_download() as download:
                page.get_by_role("link", name="Handout").click()
            assert download.value.path().read_bytes() == handout
            page.get_by_role("link", name="this", exact=True).click()
            settle(page, "shrink")
        model, x = aeviz.load("vae-20"), draw_seven(page)[None, None]
        assert shows(page, "Decoded", model.reconstruct(x))
        show_me(page)
        assert shows(page, "Decoded", model.decode(torch.zeros(1, 20)))
        visit(page, f"{url}/aeviz/typo.html")
        assert "There is no widget 'shirnk'. Did you mean 'shrink'" in words(page)
