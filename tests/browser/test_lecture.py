"""Each scene shows what its prose says."""

import re

import pytest
import torch

import aeviz
from aeviz.store.cards import find_model, read_card
from tests.browser.driving import canvas, drag, draw_seven, pick, pixels, press, settle, shows, slide, stat, visit


def numbers(page, chart):
    text = page.locator(f'svg[aria-label="{chart}"]').text_content().replace("−", "-")
    return {name: float(value) for name, value in re.findall(r"(log p\(x\) =|gap|ELBO) (-?\d+\.\d\d)", text)}


def centre(image):
    return torch.stack([image.sum(axis) @ torch.arange(float(image.shape[1 - axis])) for axis in (0, 1)]) / image.sum()


def test_home_morphs_before_any_click(new_page, url):
    page = new_page(reduced_motion="no-preference")
    visit(page, url)
    before = pixels(page, "Decoded")
    page.wait_for_timeout(2000)
    assert not shows(page, "Decoded", before, 0.1)
    page.get_by_role("link", name="The bound and its gap").click()
    settle(page, "gap")


def test_dimensions(page, url):
    visit(page, f"{url}/dimensions")
    before = pixels(page, "10,000 pixels, 3 causes")
    slide(page, "x", 7)
    assert shows(page, "10,000 pixels, 3 causes", before.roll(7, 1))
    press(page, "Blend")
    ghosts, moved = (pixels(page, name) for name in ("Blend of pixels", "Blend of codes"))
    assert (moved > 0.8).sum() > 2 * (ghosts > 0.8).sum()
    press(page, "Count them")
    assert 2.5 < float(stat(page, "intrinsic")) < 3.5 and int(stat(page, "principal")) > 24


def test_the_test_time_k_keeps_that_many_filters(page, url):
    visit(page, f"{url}/sparse", "Keep the top k")
    x = draw_seven(page)[None, None]
    slide(page, "k in training", 3)
    slide(page, "k at test time", 2)
    model = aeviz.load("ksparse-10")
    assert shows(page, "Their sum", model.decode(model.encode(x, k=2)))


def test_the_elbo_and_the_gap_trade_off_and_the_encoder_can_be_beaten(page, url):
    visit(page, f"{url}/elbo")
    start = numbers(page, "ELBO + gap")
    drag(page, canvas(page, "The true posterior, and your q"), [(0.5, 0.5), (0.2, 0.8)], release=False)
    moved = numbers(page, "ELBO + gap")
    assert moved["gap"] > start["gap"] + 1 and moved["ELBO"] + moved["gap"] == pytest.approx(
        start["log p(x) ="], abs=0.02
    )
    page.mouse.up()
    press(page, "Climb to the best q")
    assert (
        0 <= numbers(page, "ELBO + gap")["gap"] < start["gap"]
        and page.get_by_text("You beat the encoder by").is_visible()
    )
    draw_seven(page)
    assert numbers(page, "ELBO + gap")["log p(x) ="] != start["log p(x) ="]
    press(page, "Estimate p(x)")
    assert float(stat(page, "from the prior")) > float(stat(page, "from the encoder"))


def test_a_narrow_q_makes_the_score_function_noisy(page, url):
    visit(page, f"{url}/reparameterize")
    slide(page, "σ₁", 0.1)
    score, path = (float(each.split()[-1]) for each in page.get_by_text(re.compile("· spread")).all_inner_texts())
    assert path == 0.2 and score > 50


def test_learning_and_projections(page, url):
    visit(page, f"{url}/learning")
    page.get_by_label("Frey faces").check()
    settle(page)
    assert float(stat(page, "AEVB")) > float(stat(page, "Wake-sleep")) > 0
    visit(page, f"{url}/generate", "Longer codes")
    before = pixels(page, "20 latents, seen flat")
    page.get_by_label("t-SNE").check()
    assert page.get_by_role("progressbar").is_visible()
    settle(page)
    assert not shows(page, "20 latents, seen flat", before, 0.5)


def test_a_matched_slider_moves_one_thing_on_the_right_only(page, url):
    visit(page, f"{url}/compare")
    ends = []
    for value in (-1.5, 1.5):
        slide(page, "z₁", value)
        ends.append(
            [centre((pixels(page, name) > 0.3).float()) for name in ("threes-vae, β = 1", "threes-beta, β = 7")]
        )
    left, right = (after - before for before, after in zip(*ends, strict=True))
    assert right[0] > 6 and abs(right[1]) < 0.7 and left[0] > 1


@pytest.mark.parametrize(("x", "y"), [(4.8, 0), (-4.8, 0), (0, 1.75), (0, -1.75)])
def test_a_move_lights_many_bars_on_the_left_and_one_on_the_right(x, y, page, url):
    visit(page, f"{url}/compare", "Factors")
    slide(page, re.compile("^x"), x)
    slide(page, re.compile("^y"), y)
    left, right = (int(text.split()[0]) for text in page.get_by_text(re.compile(r"^\d+ lit")).all_inner_texts())
    assert left >= 3 and right == 1


def test_delta_picks_the_best_model_within_it(page, url):
    visit(page, f"{url}/compare", "Budget δ")
    for delta, beta in [(0.05, 80), (6, 14), (7.5, 7), (13, 1)]:
        slide(page, "Budget δ", delta)
        assert stat(page, "within δ") == f"β = {beta}"


def test_rotation_changes_the_score_and_no_sample(page, url):
    visit(page, f"{url}/compare", "Rotate")
    samples, score = pixels(page, "Samples: the same at every angle"), float(stat(page, "MIG"))
    assert score == pytest.approx(read_card(find_model("threes-beta")).measures["mig"].value, abs=0.01)
    slide(page, "Angle", 45)
    assert float(stat(page, "MIG")) < score - 0.2 and shows(page, "Samples: the same at every angle", samples)


@pytest.mark.parametrize("name", ["sprites-beta", "digits-beta", "portraits-beta", "ae-2", "threes-beta-80"])
def test_any_model_can_be_compared(name, page, url):
    visit(page, f"{url}/compare")
    pick(page, "Right model", name)
    for tab in ("Factors", "Budget δ", "Rotate", "Scores"):
        press(page, tab)
        assert page.locator(".stage figure").count() >= 2
    assert page.get_by_role("cell").count() >= 2
    assert page.get_by_role("rowheader", name="MIG").count() == name.startswith(("sprites", "threes"))
