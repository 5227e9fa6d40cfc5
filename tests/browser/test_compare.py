"""Entangled against disentangled, judged from the pixels on the page."""

import io
import itertools
import re

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.linear_model import Ridge

import aeviz
from aeviz.analysis import disentanglement
from aeviz.store.cards import find_model, read_card
from tests.browser.driving import (
    PHONE,
    check,
    colours,
    download,
    drag,
    frames,
    light,
    number,
    open_light,
    pick,
    pixels,
    press,
    settle,
    slide,
    slider,
    table,
    unfold,
    visit,
    words,
)

pytestmark = pytest.mark.slow

SIDES, LATENTS = ["Entangled, left", "Disentangled, right"], [f"z{digit}" for digit in "₁₂₃₄₅"]


@pytest.fixture(scope="module")
def read(cats):
    """The factors of a picture, by a judge that shares nothing with the page's."""
    judge = Ridge(30).fit(cats[:1500].images.flatten(1), cats.factors[:1500])
    return lambda picture: judge.predict(picture.flatten()[None])[0]


def test_each_latent_changes_one_factor_on_the_right_and_several_on_the_left(page, url, read, cats):
    visit(page, light(url, "compare"))
    moved, start = [], None
    chip = page.locator(".choice .on").inner_text()
    assert re.findall("z.", words(page, ".readout")) == [chip]
    assert number(page, "changes #") >= 4  # it opens on the strongest contrast
    for latent in LATENTS:
        check(page, latent)
        rest = [colours(page, side) for side in SIDES]
        if page.get_by_role("slider").input_value() == "0":  # taking another latent has put the last one back
            assert all(map(torch.equal, rest, start := start or rest))
        ends = []
        for end in (0, 1):
            drag(page, slider(page, "Drag one latent"), [(0.5, 0.5), (end, 0.5)])
            ends.append(np.stack([read(colours(page, side)) for side in SIDES]))
        moved.append(abs(ends[1] - ends[0]))
        for changes, said in zip(moved[-1], page.locator(".changes").all_text_contents(), strict=True):
            named = np.isin(cats.factor_names, said.partition(": ")[2].split(", "))
            assert said.startswith(f"changes {named.sum()} thing")
            assert changes[named].min() > 0.13
            assert (changes[~named] < 0.27).all()
    left, right = (np.stack(moved) > 0.2).transpose(1, 0, 2)
    assert start
    assert (right.sum(0) == 1).all()
    assert (right.sum(1) == 1).all()
    assert left.sum(1).mean() > 2


def test_it_moves_until_it_is_touched(new_page, url):
    page = new_page(reduced_motion="no-preference")
    page.goto(light(url, "compare"))
    page.get_by_role("button", name="Stop").wait_for()
    page.wait_for_function("it => it.value < -0.5", arg=page.get_by_role("slider").element_handle())
    drag(page, slider(page, "Drag one latent"), [(0.8, 0.5)])
    held = colours(page, SIDES[0])
    frames(page, 5)
    assert torch.equal(colours(page, SIDES[0]), held)


def test_the_difference_is_plain_at_320_pixels(page, url):
    open_light(page, url, "compare", held=0)
    shots = []
    for end in (-1, 1):
        slide(page, "Drag one latent", end)
        shots.append(np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize((320, 180))) / 255)
    faces = []
    for side in SIDES:
        x, y, width, height = (value / 4 for value in page.get_by_label(side).bounding_box().values())
        face = np.s_[
            round(y + 0.42 * height) : round(y + 0.85 * height), round(x + width / 4) : round(x + 0.75 * width)
        ]
        faces.append(abs(shots[1] - shots[0])[face].mean())
    assert faces[0] > 0.1 > 0.02 > faces[1]  # on the right only the backdrop changes


@pytest.mark.parametrize(
    ("scene", "left", "right", "headings"),
    [
        ("latents", "cats-beta", "cats-vae", ["Disentangled", "Entangled"]),
        ("factors", "threes-vae", "threes-beta", ["Entangled", "Disentangled"]),
        ("latents", "threes-beta-4", "threes-beta", None),
        ("factors", "threes-beta-80", "threes-beta", None),
        ("factors", "digits-beta-1", "digits-beta", None),
        ("latents", "vae-2", "ae-2", None),
    ],
)
def test_the_headings_follow_the_scores(scene, left, right, headings, page, url):
    open_light(page, url, "compare", scene=scene, left=left, right=right)
    assert page.locator(".side h2").all_inner_texts() == (headings or [left, right])
    assert words(page, ".notices, .empty").count("failed") == 0


@pytest.mark.parametrize("scene", ["latents", "factors", "budget", "rotate", "scores"])
def test_a_model_alone_is_not_set_against_itself_or_described_as_the_cats(scene, page, url):
    open_light(page, url, "compare", scene=scene, right="portraits-beta" if scene != "budget" else "frey-2")
    assert words(page, ".notices, .empty") == ""
    assert ("only model of its" in words(page)) == (scene != "rotate")
    assert page.locator(".side h2").count() < 2
    assert not re.search("cat|smile|seven|size", words(page, ".idea, .footer"))


def test_the_cat_is_matched_by_hand_in_five_moves_on_a_phone(new_page, url, read):
    page = new_page(viewport=PHONE, has_touch=True)
    open_light(page, url, "compare", scene="match")
    z = aeviz.load("cats-beta").encode(colours(page, "The target")[None])[0]
    for latent, value in zip(LATENTS, z.tolist(), strict=True):
        assert "Matched" not in words(page)
        is_mirrored = slider(page, latent).get_attribute("dir") == "rtl"
        drag(page, slider(page, latent), [(0.5, 0.5), (0.5 + (-1 if is_mirrored else 1) * value / 5.8, 0.5)])
        box = slider(page, latent).bounding_box()
        assert box["y"] + box["height"] < PHONE["height"]
    assert "Matched in 5 moves. Now try Entangled" in words(page)
    assert abs(read(colours(page, "Yours")) - read(colours(page, "The target"))).max() < 0.15


def test_each_cause_moves_one_latent_on_the_right_at_both_its_ends(page, url, cats):
    open_light(page, url, "compare", scene="factors")
    lit = []
    for end, cause in itertools.product((0, 1), cats.factor_names):
        slide(page, re.compile(f"^{cause}"), end)
        lit.append([int(count) for count in re.findall(rf"{cause}: (\d)", words(page))])
    assert [right for _, right in lit] == [1] * 10
    assert min(left for left, _ in lit) >= 2
    assert [row[0] for row in table(page, "Entangled: change with gaze")] == ["latent", "z1", "z2", "z3", "z4", "z5"]


def test_delta_picks_a_model_and_names_what_its_rows_do(page, url):
    open_light(page, url, "compare", scene="budget")
    for delta, beta in [(13, 1), (7.5, 7), (4.3, 14), (2, 20), (0.05, 80)]:
        slide(page, "Budget δ", delta)
        assert number(page, "β = #", ".sentence") == beta
        unused = words(page, ".row-names .idle").count("unused")
        name = {1: "threes-vae", 7: "threes-beta"}.get(beta, f"threes-beta-{beta}")
        assert 4 - unused == read_card(find_model(name)).measures["active_units"].value
    assert "raise δ" in words(page)
    assert "β" not in words(page, ".field")  # which would name another model than the one that δ picked
    assert "Lower β" not in words(page, ".aeviz")
    unfold(page)
    assert table(page, "Rate against distortion")[0] == ["model", "beta", "rate", "distortion"]
    press(page, "Close")
    pick(page, "Models", "digits-beta")
    press(page, "Drag")
    assert "changes 1 thing" in words(page)  # the pair is still the cats


def test_the_turned_axes_draw_and_score_as_python_does(page, url, cats):
    open_light(page, url, "compare", scene="rotate")
    model, names = aeviz.load("cats-beta"), page.locator(".row-names b").all_inner_texts()
    i, j = (LATENTS.index(name.split()[0]) for name in names)
    slide(page, "Angle", 45)
    turned = disentanglement.mig(disentanglement.rotate(model.encode(cats.pixels), i, j, 45), cats.factors)
    assert number(page, "MIG is #") == pytest.approx(turned, abs=0.02)
    assert words(page, ".row-names").count("+") == 2
    slide(page, "Angle", 90)
    swapped = page.locator(".row-names b").all_inner_texts()
    assert [name.split() for name in swapped] == [[a.split()[0], b.split()[1]] for a, b in (names, names[::-1])]


def test_saved_files_are_labelled_and_distinct(page, url, cats):
    visit(page, light(url, "compare"))
    gifs = [download(page, f"{side} as GIF").read_bytes() for side in SIDES]
    titles = page.locator(".saves li > span").all_inner_texts()
    rows = table(page, "Test codes of cats-beta")
    assert gifs[0] != gifs[1]
    assert len(set(titles)) == len(titles)
    assert rows[0] == ["z1", "z2", "z3", "z4", "z5", *cats.factor_names]
    expected = aeviz.load("cats-beta").encode(cats.pixels[:1])[0].tolist() + cats.factors[0].tolist()
    assert list(map(float, rows[1])) == pytest.approx(expected, abs=2e-3)
    press(page, "Close")
    press(page, "Scores")
    pick(page, "Score", "mig")
    assert "perfect" not in words(page)  # every β-VAE would stand above that line
    assert [row[:2] for row in table(page, "Every seed")[:3]] == [
        ["model", "seed"],
        ["cats-vae", "0"],
        ["cats-vae", "1"],
    ]


def test_the_map_of_a_plain_autoencoder_has_its_own_axes(page, url):
    open_light(page, url, "manifold", model="ae-2", u=[0.9, 0.3])
    z = [float(value) for value in page.locator("output[data-symbol=code]").inner_text().replace("−", "-").split(",")]
    settle(page)
    assert (pixels(page, "At the probe") - aeviz.load("ae-2").decode(torch.tensor([z]))[0, 0]).abs().max() < 0.05
