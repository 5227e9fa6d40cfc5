"""Explore, used as a person uses it. What it shows is held to the models in Python."""

import csv
import re
import sys
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import torch
from matplotlib.path import Path

import aeviz
from aeviz.ui.hosts.static.export import export_site
from tests.browser.driving import (
    PHONE,
    canvas,
    check,
    colours,
    drag,
    light,
    open_light,
    pick,
    pixels,
    press,
    settle,
    shows,
    slide,
    slider,
    table,
    visit,
    words,
)
from tests.support import ask, free_port, serving, wait_until, write_digits
from tests.test_explore import shipped

pytestmark = pytest.mark.slow

FILLED = 0.93  # of the canvas, by the whole map
DECODED, NEIGHBOURS = "Decoded at the pointer", "Its nearest neighbours in the full code"


@pytest.fixture(scope="module")
def digits():
    return aeviz.load_dataset("mnist", "all")


@pytest.fixture(scope="module")
def vae():
    return aeviz.load("vae-20", "cpu")


@pytest.fixture(scope="module")
def codes(vae, digits):
    return vae.encode(digits.pixels)


def on_canvas(places):
    """Places on the whole map, as shares of its canvas."""
    return 0.5 + FILLED * (np.asarray(places) - 0.5) * [1, -1]


STORED = on_canvas(shipped("vae-20", "embedding")["points"] / 65535)


def point_at(page, share, name="Map"):
    box = canvas(page, name).bounding_box()
    page.mouse.move(box["x"] + share[0] * box["width"], box["y"] + share[1] * box["height"])
    settle(page)


def rows_in(page, name):
    rows = [int(row[0]) for row in table(page, name)[1:]]
    page.keyboard.press("Escape")
    return rows


def black_share(page):
    """Points have colours, so what is black is thumbnails."""
    count = """c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data
      .filter((value, i, all) => i % 4 === 0 && value + all[i + 1] + all[i + 2] < 30).length / (c.width * c.height)"""
    return canvas(page, "Map").evaluate(count)


def test_every_digit_is_a_point_until_the_wheel_brings_thumbnails_of_those_in_view(page, url):
    asked = []
    page.on(
        "request", lambda it: "thumbnails.bin" in it.url and asked.append(parse_qs(urlsplit(it.url).query)["points"][0])
    )
    visit(page, light(url, "explore"))
    painted = colours(page, "Map")
    x, y = (STORED * painted.shape[:0:-1]).astype(int).T
    assert "70,000 digits" in words(page)
    assert (painted[:, y, x].amin(0) < 0.9).float().mean() > 0.98
    assert black_share(page) == 0
    assert len(",".join(asked).split(",")) == 15 + 10  # the gallery and the neighbours
    asked.clear()
    point_at(page, (0.5, 0.5))
    page.mouse.wheel(0, -400)  # by e, which is not yet enough
    settle(page)
    assert asked == []
    page.mouse.wheel(0, -400)
    wait_until(lambda: black_share(page) > 0.1, 20)
    settle(page)
    shown = [int(point) for point in ",".join(asked).split(",")]
    assert 30 < len(shown) < 300
    assert np.abs(STORED[shown] - 0.5).max() < 0.55 / np.e**2


def test_two_fingers_zoom_and_one_moves_the_map(new_page, url):
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    visit(page, light(url, "explore"))
    box, screen = canvas(page, "Map").bounding_box(), page.context.new_cdp_session(page)

    def touch(*moments):
        for i, offsets in enumerate([*moments, []]):
            at = [{"x": box["x"] + box["width"] / 2 + dx, "y": box["y"] + box["height"] / 2 - 30} for dx in offsets]
            kind = "touchEnd" if not at else "touchMove" if i else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at})
        settle(page)

    touch(*([-apart, apart] for apart in range(20, 150, 20)))
    assert black_share(page) > 0.05
    before = pixels(page, "Map")
    touch([60], [80], [100])
    after, moved = pixels(page, "Map"), round(40 * before.shape[1] / box["width"])
    assert min(range(1, 60), key=lambda by: (after[:, by:] - before[:, :-by]).abs().mean()) == moved
    assert canvas(page, "Map").bounding_box() == box


def test_a_click_shows_the_image_its_reconstruction_and_its_true_neighbours(page, url, digits, vae, codes):
    visit(page, light(url, "explore"))
    drag(page, canvas(page, "Map"), [(0.83, 0.7)])
    split, number = re.search(r"mnist/(\w+)\[(\d+)\]", words(page, ".file")).groups()
    row = int(number) + 60_000 * (split == "test")
    assert np.abs(STORED[row] - (0.83, 0.7)).max() < 0.005
    assert shows(page, "Original", digits[row : row + 1].images, 1e-3)
    assert shows(page, "Rebuilt", vae.reconstruct(digits.pixels[row : row + 1]), 0.05)
    apart = (codes - codes[row]).norm(dim=1)
    assert torch.allclose(apart[rows_in(page, NEIGHBOURS)], apart.sort().values[1:11], atol=0.02)


def test_anywhere_decodes_in_every_layout(page, url, vae, codes):
    places = shipped("vae-20", "embedding")["points"] / 65535
    open_light(page, url, "explore", at=places[77].tolist())
    assert shows(page, DECODED, vae.decode(codes[77:78]), 0.05)
    assert "t-SNE has no inverse" in words(page)
    point_at(page, (0.06, 0.9))  # where there are no points
    assert not shows(page, DECODED, vae.decode(codes[77:78]), 0.5)
    assert pixels(page, DECODED).max() > 0.9
    pick(page, "Layout", "two latents")
    pick(page, "Across", "z₃")
    pick(page, "Up", "z₆")
    point_at(page, on_canvas((0.8, 0.3)))
    z, (low, high) = codes.mean(0), codes[:, [2, 5]].aminmax(dim=0)
    z[[2, 5]] = low + torch.tensor([0.8, 0.3]) * (high - low)
    assert shows(page, DECODED, vae.decode(z[None]), 0.06)
    assert "gives z₃ and z₆" in words(page)
    pick(page, "Layout", "PCA")
    assert "principal components" in words(page)
    assert not shows(page, DECODED, vae.decode(z[None]), 0.2)


def test_a_lasso_a_label_and_a_search_select_and_the_selection_saves(page, url, digits, codes):
    visit(page, light(url, "explore"))
    press(page, "Lasso")
    corners = [(0.3, 0.2), (0.7, 0.2), (0.5, 0.5), (0.7, 0.8), (0.3, 0.8)]
    drag(page, canvas(page, "Map"), corners)
    pick(page, "Layout", "PCA")  # the selection stays
    with page.expect_download() as started:
        press(page, "CSV")
    header, *lines = csv.reader(started.value.path().read_text("utf-8-sig").splitlines())
    rows, inside = [int(line[0]) for line in lines], Path(corners).contains_points(STORED).nonzero()[0]
    assert f"{len(rows):,} selected" in words(page)
    assert len(set(rows) ^ set(inside)) < 0.01 * len(inside)
    last, row = dict(zip(header, lines[-1], strict=True)), rows[-1]
    assert (last["file"], last["split"]) == (f"mnist/test[{row - 60_000}]", "test")
    assert int(last["label"]) == digits.labels[row]
    assert float(last["z20"]) == pytest.approx(codes[row, 19].item(), abs=0.01)
    press(page, "4")
    assert f"{int((digits.labels == 4).sum()):,} selected" in words(page)
    page.get_by_role("searchbox").fill("TEST[999")
    settle(page)
    assert rows_in(page, "Selection") == [60_999, *range(69_990, 70_000)]


def test_colours_follow_the_chosen_column(page, url):
    open_light(page, url, "explore", layout="latents", x=0, y=1, colour="latent 0")
    red, _, blue = colours(page, "Map")
    yellowness, third = (red - blue)[40:-40], red.shape[1] // 3
    assert yellowness[:, 30:third].sum() < -100
    assert yellowness[:, -third:].sum() > 100
    for name, key in [("split", "split train test"), ("KL", r"KL \d"), ("error", r"error 0\.00")]:
        pick(page, "Colour", name)
        assert re.match(key, " ".join(words(page, ".key").split()))


def test_the_keyboard_moves_the_pointer_picks_and_lassos(page, url):
    visit(page, light(url, "explore"))
    first = words(page, ".file")
    for key in ["Space", "Shift+ArrowRight", "Shift+ArrowUp", "Space", "Enter"]:
        canvas(page, "Map").press(key)
    settle(page)
    box = canvas(page, "Map").bounding_box()
    triangle = 0.5 + np.array([(0, 0), (48, 0), (48, -48)]) / (box["width"], box["height"])
    assert words(page, ".file") != first
    assert len(rows_in(page, "Selection")) == pytest.approx(Path(triangle).contains_points(STORED).sum(), abs=3)


def test_a_drawn_path_plays_from_one_end_to_the_other(page, url):
    open_light(page, url, "explore", scene="morph")
    drag(page, canvas(page, "Map"), [(0.13, 0.45), (0.5, 0.9), (0.85, 0.72)])
    wait_until(lambda: float(slider(page, "Along the path").input_value()) > 0.05, 20)
    press(page, "Stop")
    for share, digit in [(0, 1), (1, 0)]:
        slide(page, "Along the path", share)
        assert aeviz.load("digits-style").classify(pixels(page, DECODED)[None, None]) == digit


def test_a_direction_moves_any_image_and_names_are_kept(new_page, url, digits, vae, codes):
    page = new_page()
    open_light(page, url, "explore", scene="directions", picked=2)  # a 4
    pick(page, "From", "4")
    pick(page, "To", "9")
    slide(page, "Steps", 1)
    step = codes[digits.labels == 9].mean(0) - codes[digits.labels == 4].mean(0)
    assert shows(page, "Moved", vae.decode(codes[2:3] + step), 0.05)
    for option, name in [("between two groups", "<i>closed</i>"), ("z₁", "my slant")]:
        pick(page, "Slider", option)
        page.get_by_role("textbox", name="Name").fill(name)
        press(page, "Keep")
        assert "Kept with the model" in words(page)

    page = new_page()  # with nothing in its storage
    open_light(page, url, "explore", scene="directions", picked=2, amount=1)
    pick(page, "Slider", "<i>closed</i>")
    assert shows(page, "Moved", vae.decode(codes[2:3] + step), 0.05)
    press(page, "Forget")
    press(page, "Lasso from")
    boxes = [
        [(0.02, 0.3), (0.26, 0.3), (0.26, 0.6), (0.02, 0.6)],
        [(0.76, 0.6), (0.98, 0.6), (0.98, 0.9), (0.76, 0.9)],
    ]
    for corners in boxes:
        drag(page, canvas(page, "Map"), corners)
    ones, zeros = (codes[Path(corners).contains_points(STORED)].mean(0) for corners in boxes)
    assert shows(page, "Moved", vae.decode(codes[2:3] + zeros - ones), 0.06)
    assert "closed" not in words(page)
    open_light(page, url, "manifold", model="vae-20", more=True)
    assert page.locator("option", has_text="z₁ my slant").count()
    assert ask(f"{url}/aeviz/api/models/vae-20/names", b"{}")[0] == 200  # other tests share this server


@pytest.mark.parametrize(("count", "is_kept"), [(4, False), (5, True)])
def test_a_direction_is_kept_only_with_five_images_on_each_side(page, url, count, is_kept):
    points = np.asarray(shipped("vae-20", "embedding")["points"] / 65535)
    centre = points[0] + np.array([0.3, 0.1]) / 65535  # off the stored grid, where distances would tie
    reach = np.sort(np.abs(points - centre).max(1))[count - 1 : count + 1].mean()
    corners = centre + reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    open_light(page, url, "explore", scene="directions", to={"lasso": corners.ravel().tolist(), "on": "embedding"})
    assert f"to that of {count} digits" in words(page)
    page.get_by_role("textbox", name="Name").fill("few")
    press(page, "Keep")
    assert ("at least 5 digits on each side" in words(page, ".notice")) != is_kept
    assert page.locator("option", has_text="few").count() == is_kept
    if is_kept:
        press(page, "Forget")


SHOWS_TWO = """
import sys, threading, time, aeviz
from aeviz.ui.features.models.catalog import Catalog
from aeviz.ui.hosts.streamlit.running import _running
def tell():
    while not (_running and (selection := _running[0].state(Catalog).shown[0].live.selection)):
        time.sleep(0.05)
    print("selected", selection, flush=True)
threading.Thread(target=tell, daemon=True).start()
vae = aeviz.load("vae-10")
wrapped = aeviz.wrap(vae.encode, vae.decode, sys.argv[2])
aeviz.show([wrapped, "ksparse-10"], sys.argv[2], port=int(sys.argv[1]), browser=False)
"""


def test_two_shown_models_open_linked_on_a_folder_with_pca_until_the_embedding_is_there(page, home, mnist, tmp_path):
    folder, port = write_digits(tmp_path / "digits", mnist[:400]), free_port()
    (folder / "7").rename(folder / "<b>7")
    data = aeviz.load_dataset(folder, "all")
    with serving([sys.executable, "-c", SHOWS_TWO, port, folder], port, home) as url:
        page.goto(light(url, "explore"))
        page.locator(".status", has_text="PCA for now").first.wait_for()
        settle(page, "linked")
        assert "lie together on the right" in words(page, ".question")
        assert words(page).count("400 images") == 2
        wait_until(lambda: "PCA for now" not in words(page))
        before = colours(page, "Right map")
        drag(page, canvas(page, "Left map"), [(0.2, 0.3), (0.6, 0.3), (0.6, 0.95), (0.2, 0.95)])
        assert colours(page, "Right map").mean() > before.mean() + 0.005  # the others have faded
        header, *lines = table(page, "Neighbours changed most")
        page.keyboard.press("Escape")
        rows = [int(line[0]) for line in lines]
        assert 30 < len(rows) < 300
        assert [line[1].lstrip("'") for line in lines] == [data.files[row] for row in rows]
        wait_until(lambda: f"selected {sorted(rows)}" in (home / "log").read_text(), 20)

        both = [aeviz.load(name).encode(data.pixels) for name in ("vae-10", "ksparse-10")]
        near = [torch.cdist(z[rows], z).argsort(1)[:, 1:11] for z in both]
        kept = [int(line[header.index("neighbours kept")]) for line in lines]
        assert kept == sorted(kept)
        assert np.mean((near[0][:, :, None] == near[1][:, None]).sum((1, 2)).numpy() == kept) > 0.9

        press(page, "Map")
        page.get_by_role("searchbox").fill("<b>7/=0.")
        settle(page)
        assert words(page, ".file") == "<b>7/=0.png"
        assert shows(page, "Original", mnist[:1].images, 1e-3)
        press(page, "Ranked")
        check(page, "Most doubtful label")
        doubts = [float(line[4]) for line in table(page, "Ranking")[1:]]
        assert len(doubts) == 400
        assert doubts == sorted(doubts, reverse=True)
        assert doubts[0] > 0.5 > doubts[200]


def test_the_static_site_explores_with_no_server(page, tmp_path, digits):
    export_site(tmp_path / "site", ["vae-20", "vae-5", "tumours-vae"])
    port, blocks = free_port(), []
    page.on("request", lambda request: "explore-images" in request.url and blocks.append(request.url))
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", port]
    with serving(command, port, tmp_path / "home", tmp_path, "/site/catalog.json") as url:
        visit(page, f"{url}/site/explore.html")
        assert "70,000 digits" in words(page)
        assert shows(page, "Original", digits[:1].images, 1e-3)
        assert len(blocks) < 35
        for tab in ("Two models", "Ranked", "Directions"):
            press(page, tab)
            assert words(page, ".notice, .empty") == ""
            assert "70,000 digits" in words(page)
        page.get_by_role("textbox", name="Name").fill("thick")
        press(page, "Keep")
        assert "Kept in this browser" in words(page)
        page.reload()
        settle(page)
        assert page.get_by_role("combobox", name="Slider").input_value() == '"thick"'
        press(page, "Screen")
        tumours = aeviz.load_dataset("tumours", "all")
        found = aeviz.screen(aeviz.load("tumours-vae", "cpu"), tumours[tumours.labels == 0])(tumours)
        assert f"{found.flagged.sum()} of 569" in words(page)
        assert words(page, ".reasons tbody th").startswith(tumours.columns[found.where[found.score.argmax()].argmax()])
        press(page, "Columns")
        assert words(page, ".notice, .empty") == ""
