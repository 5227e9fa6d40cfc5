"""What scenes show holds for other inputs than the first, and with the keyboard alone."""

import pytest

from tests.browser.driving import (
    PHONE,
    canvas,
    drag,
    draw_seven,
    number,
    open_light,
    pixels,
    press,
    settle,
    slide,
    term,
    words,
)
from tests.browser.test_show_me import digit_in

pytestmark = pytest.mark.slow


def alternative(page, name):
    return canvas(page, name).get_attribute("aria-description").replace("−", "-")


def type_on(page, name, *keys):
    for key in keys:
        canvas(page, name).press(key)
    settle(page)


def test_her_digit_is_blended_into_another(page, url):
    open_light(page, url, "generate", scene="codes", t=1)
    assert digit_in(pixels(page, "Between the two")) == 7
    draw_seven(page)
    assert digit_in(pixels(page, "Between the two")) != 7


def test_no_bound_outlasts_its_image(page, url):
    open_light(page, url, "beyond", scene="tighter")
    assert float(term(page, "loss")) < 0
    drag(page, canvas(page, "Draw a digit"), [(0.3, 0.3), (0.6, 0.6)], release=False)
    assert term(page, "loss") == "…"
    assert words(page, ".sentence") == "Sampling…"


def test_the_keyboard_switches_a_unit_and_hears_of_it(page, url):
    open_light(page, url, "sparse")
    firing = number(page, "# of 256")
    type_on(page, "Units", "ArrowDown", "ArrowRight")
    assert alternative(page, "Units").startswith("Unit 18 is on.")
    type_on(page, "Units", "Space")
    assert page.locator(".unseen[role=status]").text_content().startswith("Unit 18 is off.")
    assert number(page, "# of 256") == firing - 1
    press(page, "Clear")
    assert "Even a blank gets a code" in words(page)


def test_the_keyboard_moves_and_widens_a_gaussian(page, url):
    open_light(page, url, "reparameterize", scene="reparameterize")
    type_on(page, "The same ε, moved", "ArrowUp", "Space", "ArrowRight")
    assert "μ = -1.00, -0.34 and σ = 0.880, 0.600" in alternative(page, "The same ε, moved")


def test_both_outputs_share_a_phones_screen_and_the_error_is_the_formulas(new_page, url):
    page = new_page(viewport=PHONE)
    open_light(page, url, "denoise", more=True)
    boxes = [canvas(page, name).bounding_box() for name in ("Denoising AE", "Plain AE")]
    assert boxes[0]["y"] == pytest.approx(boxes[1]["y"], abs=1)
    for level in (0, 1):
        slide(page, "Noise level", level)
        error = (pixels(page, "Denoising AE") - pixels(page, "Clean")).square().sum().item()
        assert number(page, "off by #") == pytest.approx(error, abs=0.1)
        assert float(term(page, "loss")) == number(page, "off by #")


@pytest.mark.parametrize(
    ("scene", "model", "reason"),
    [
        ("samples", "ae-8", "does not decode draws from a prior"),
        ("holes", "vae-5", "5 latents, and this scene needs 2"),
    ],
)
def test_a_scene_says_why_it_shows_another_model(scene, model, reason, page, url):
    open_light(page, url, "generate", scene=scene, model=model)
    assert f"“{model}” cannot be shown here" in words(page, ".notices")
    assert reason in words(page, ".notices")
    press(page, "A cloud, not a point")
    assert words(page, ".notices") == ""
