"""Links and downloads."""

import io
import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import segno
import torch
from PIL import Image

import aeviz
from tests.browser.driving import (
    download,
    draw_seven,
    light,
    link_of,
    pick,
    pixels,
    press,
    shows,
    slide,
    stat,
    table,
    unfold,
    visit,
)
from tests.support import ROOT, ask

pytestmark = pytest.mark.slow

RELEASED_LINKS = json.loads((ROOT / "tests" / "released" / "links.json").read_text("utf-8"))


def share(page):
    press(page, "Share")
    return page.get_by_role("textbox", name="Link").input_value()


def test_a_link_restores_the_model_sliders_seed_and_drawing(new_page, url):
    lecturer, student, other = new_page(), new_page(), new_page()
    visit(lecturer, light(url, "denoise"))
    x = draw_seven(lecturer, "Clean")
    press(lecturer, "New noise")
    unfold(lecturer)
    slide(lecturer, "Noise level", 0.7)
    link = share(lecturer)
    assert lecturer.get_by_alt_text("QR code").evaluate("image => image.decode().then(() => image.width)") > 300
    drawn = io.BytesIO()
    segno.make_qr(link, error="l").save(drawn, kind="svg", light="white", omitsize=True)
    assert ask(f"{url}/aeviz/api/qr", link.encode())[1] == drawn.getvalue()
    assert len(link) < 700
    visit(student, link)
    assert all(shows(student, name, pixels(lecturer, name), 1e-6) for name in ("Clean", "Corrupted", "Plain AE"))
    visit(other, light(url, "denoise"))
    assert not shows(other, "Clean", x)


def test_a_version_1_link_opens(page, url):
    content = {"page": "traverse", "settings": {"model": "vae-2", "moved": [0, 0]}, "digit": [[128, 20, 128, 230]]}
    visit(page, f"{url}/traverse?link={link_of(content)}")
    assert shows(page, "Decoded", aeviz.load("vae-2").decode(torch.zeros(1, 2)))
    assert pixels(page, "Fed to the model")[6:23, 14].min() > 0.9
    assert page.get_by_role("alert").inner_text() == ""


@pytest.mark.parametrize("name", sorted(RELEASED_LINKS))
def test_a_link_of_the_first_release_opens_the_same_scene_and_pictures(name, page, url):
    """The links, and 64 pixels of each picture, were taken from the app at c591ef8."""
    stored = RELEASED_LINKS[name]
    visit(page, url + stored["address"])
    assert page.locator(".stage").get_attribute("data-scene") == name
    for title, expected in stored["pictures"].items():
        found = torch.nn.functional.adaptive_avg_pool2d(pixels(page, title)[None], 8).flatten()
        assert (found - torch.tensor(expected)).abs().max() < 0.01, title


GOOD = {"page": "manifold", "settings": {}, "digit": 0}


@pytest.mark.parametrize(
    ("link", "notice"),
    [
        (link_of(GOOD)[:-5], "damaged"),
        ("rubbish", "damaged"),
        (link_of(GOOD | {"digit": [["x"]]}), "damaged"),
        ("3.abc", "newer aeviz"),
        (link_of(GOOD | {"settings": {"model": "<b>gone</b>"}}), "“<b>gone</b>”, which is not here"),
        (link_of(GOOD | {"settings": {"grid": 10**9, "u": "x", "scene": 7}}), ""),
    ],
    ids=range(6),
)
def test_a_bad_link_opens_the_page_with_a_notice(link, notice, page, url):
    visit(page, f"{url}/aeviz/manifold.html?link={link}")
    assert notice in page.get_by_role("alert").inner_text()
    assert pixels(page, "At the probe").max() > 0.5
    assert stat(page, "of the prior") == "0.44%"


@pytest.mark.parametrize(("name", "tolerance"), [("digits-beta", 0.001), ("portraits-beta", 0.025)])
def test_pictures_and_traversals_download(name, tolerance, page, url):
    visit(page, light(url, "traverse"))
    pick(page, "Model", name)
    unfold(page)
    shown = pixels(page, "Decoded")
    large = np.asarray(Image.open(download(page, "Decoded as PNG")))[..., 0]
    scale = len(large) // len(shown)
    assert len(large) >= 1000
    assert np.array_equal(large, (255 * shown).round().numpy().repeat(scale, 0).repeat(scale, 1))
    gif = Image.open(download(page, "Traversal grid as GIF"))
    frames = [np.asarray(gif.seek(i) or gif.convert("RGB")) for i in range(gif.n_frames)]
    assert len(frames) == 40
    assert np.abs(frames[10] / 255 - frames[30] / 255).max() > 0.3
    codes = table(page, f"Test codes of {name}")
    assert codes[0][:2] == ["z1", "z2"]
    assert len(codes) > 80
    press(page, "Close")
    slide(page, "z", 0)  # which is where the first frame has the first row's latent
    scale = len(frames[0]) // len(pixels(page, "Traversal grid"))
    corner = frames[0][::scale, ::scale, 0][: len(shown), : len(shown)] / 255
    assert np.abs(corner - pixels(page, "Decoded").numpy()).mean() < tolerance


def test_charts_download_with_their_numbers(page, url):
    visit(page, light(url, "learning"))
    title = "The lower bound, in nats per image"
    assert len(list(ET.parse(download(page, f"{title} as SVG")).iter("{http://www.w3.org/2000/svg}polyline"))) >= 4
    assert Image.open(download(page, f"{title} as PNG")).width > 2000
    rows = table(page, title)
    assert float([row for row in rows if row[0] == "AEVB, test"][-1][2]) == pytest.approx(
        float(stat(page, "AEVB")), abs=0.06
    )
