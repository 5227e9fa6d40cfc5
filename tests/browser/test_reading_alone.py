"""Reading mode: terms, PyTorch lines, questions and progress; and the primer."""

import math

import pytest
import torch
from playwright.sync_api import expect
from torch.distributions import Normal

import aeviz
from aeviz.model import terms
from tests.browser.driving import (
    PHONE,
    canvas,
    check,
    drag,
    draw_seven,
    light,
    number,
    open_light,
    pick,
    pixels,
    press,
    settle,
    show_me,
    shows,
    slide,
    slider,
    stat,
    visit,
    words,
)
from tests.browser.walking import wait_for_text

pytestmark = pytest.mark.slow


def read(page, url, name, tab=None):
    visit(page, light(url, name), tab)
    wait_for_text(page)


def test_a_term_is_defined_on_hover_and_focus_and_a_symbol_lights_its_line(page, url):
    read(page, url, "generate")
    tip = page.get_by_role("tooltip")
    page.locator(".idea .term", has_text="latent").hover()
    expect(tip).to_contain_text("latent: One number of the code")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(page.locator(".quiz")).to_be_in_viewport()
    page.locator(".stage .sentence b").hover()  # a caption's terms are marked once it is pointed at
    page.locator(".stage .sentence .term", has_text="nats").hover()
    expect(tip).to_contain_text("nat: The measure of surprise")
    page.locator(".used .term", has_text="⊙").focus()
    expect(tip).to_contain_text("entry by entry")
    expect(tip).to_be_in_viewport(ratio=1)

    press(page, "PyTorch")
    page.locator(".maths g[data-symbol=code]").hover()
    assert words(page, ".unfolded .line.lit").strip() == "z = mu + sigma * epsilon"

    before = number(page, "costs # nats", ".now")
    draw_seven(page)
    assert before != number(page, "costs # nats", ".now") == number(page, "costs # nats")
    press(page, "Present")
    assert page.locator(".explanation, .lines-of, .unfolded, .term").locator("visible=true").count() == 0


def test_she_answers_alone_and_home_offers_to_go_on(page, url):
    read(page, url, "primer", "KL")
    press(page, "Answer")
    expect(page.locator(".quiz")).to_be_in_viewport(ratio=0.9)
    assert words(page, ".question").startswith("Predict")
    page.get_by_role("button", name="It falls to 0").click()
    assert words(page, ".why").startswith("Not so. It is 0 only when q is p")
    page.get_by_role("button", name="It rises").click()
    assert words(page, ".why").startswith("Right. It rises.")
    assert words(page, ".question").startswith("Answer")

    later = page.context.new_page()  # which has no part in the first tab's session
    visit(later, light(url, "index"))
    assert "Go on: Primer\n1 of " in words(later, ".topics .here")
    later.locator(".topics .here a").click()
    settle(later, "divergence")
    wait_for_text(later)
    assert words(later, ".options b") == "✗ B ✓"
    press(later, "Your progress")
    assert later.get_by_role("button", name="KL: right after 2 tries").is_visible()
    later.get_by_role("button", name="Nats: not tried").click()
    settle(later, "nats")
    wait_for_text(later)
    press(later, "Your progress")
    later.on("dialog", lambda dialog: dialog.accept())
    press(later, "Forget my answers")
    page.reload()
    wait_for_text(page)
    assert words(page, ".options b") == "A B C"


def test_single_key_shortcuts_can_be_turned_off(page, url):
    visit(page, light(url, "primer"))
    slide(page, "Mean μ", 1)
    press(page, "Keys")
    page.get_by_role("checkbox", name="Single-key shortcuts").uncheck()
    page.reload()
    settle(page)
    for key in "prs":
        page.keyboard.press(key)
    settle(page)
    assert page.locator(".bar").is_visible()
    assert slider(page, "Mean μ").input_value() == "1"
    press(page, "Present")
    page.keyboard.press("PageDown")
    settle(page, "nats")


def test_on_a_phone_a_tap_defines_and_show_me_plays_in_view_from_a_known_state(new_page, url):
    page = new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    read(page, url, "denoise")
    page.locator(".text .term").first.tap()
    expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
    show_me(page)
    expected = pixels(page, "Corrupted")
    open_light(page, url, "denoise", digit=3, level=0.9, noise="masking", seed=5)
    show_me(page)
    assert shows(page, "Corrupted", expected)
    expect(canvas(page, "Corrupted")).to_be_in_viewport(ratio=1)
    expect(page.locator(".subtitle:visible, .question").filter(has_text="Only in part").last).to_be_in_viewport()


def test_what_is_set_in_one_scene_stays_there(page, url):
    visit(page, light(url, "index"))
    drag(page, canvas(page, "Its code: drag it"), [(0.8, 0.8)])
    visit(page, light(url, "reconstruct"))
    x = draw_seven(page)
    visit(page, light(url, "index"))
    assert shows(page, "Decoded", aeviz.load("vae-2").reconstruct(x[None, None]))
    open_light(page, url, "compare", scene="scores", right="sprites-beta")
    pick(page, "Right model", "threes-beta")
    press(page, "Causes")
    assert slider(page, "smile").is_visible()


def test_the_primer_shows_what_its_answers_say(page, url, mnist):
    visit(page, light(url, "primer"))
    show_me(page)
    assert float(stat(page, "peak")) == pytest.approx(1 / (0.25 * math.sqrt(2 * math.pi)), abs=0.005)
    assert float(stat(page, "within one").removesuffix("%")) == pytest.approx(68, abs=3)

    press(page, "Nats")
    show_me(page)
    assert float(stat(page, "nats")) == pytest.approx(-math.log(0.1), abs=0.005)
    check(page, "Blank")
    assert float(stat(page, "bits")) == pytest.approx(-math.log2(0.9), abs=0.005)

    press(page, "Likelihood")
    ink = 100 * mnist[:40].images.flatten(1).mean(1)
    best = Normal(ink.mean(), ink.std(correction=0)).log_prob(ink).sum().item()
    assert float(stat(page, "the best")) == pytest.approx(best, abs=0.06)
    show_me(page)
    assert float(stat(page, "log-likelihood")) == pytest.approx(Normal(12, 1).log_prob(ink).sum().item(), abs=0.06)
    assert float(stat(page, "log-likelihood")) < 3 * best
    press(page, "Best fit")
    assert stat(page, "log-likelihood") == stat(page, "the best")

    press(page, "KL")
    for mu, sigma in [(0, 1), (0, 0.25), (-2, 1.5)]:
        slide(page, "Mean μ", mu)
        slide(page, "Standard deviation σ", sigma)
        expected = terms.kl_per_latent(Normal(torch.tensor(1.0 * mu), sigma)).item()
        assert float(stat(page, "KL")) == pytest.approx(expected, abs=0.005)


def test_the_written_loss_is_that_of_the_package(page, url):
    read(page, url, "elbo", "The loss in code")
    x, drawn = pixels(page, "x"), pixels(page, "x̂")
    kl = terms.rate(aeviz.load("vae-20").posterior(x[None, None])).item()
    cross_entropy = terms.bernoulli_nll(drawn.logit(1e-4)[None], x[None]).item()
    assert number(page, "the latents #", ".now") == pytest.approx(kl, abs=0.06)
    assert number(page, "pixels cost #", ".now") == pytest.approx(cross_entropy, abs=1)
    titles = set()
    while True:
        titles.add(words(page, ".illustration > figure figcaption, .stage .sentence"))
        if page.get_by_role("button", name="Next line").is_disabled():
            break
        press(page, "Next line")
    assert len(titles) == 6
    assert "aeviz lab FOLDER" in words(page, ".explanation")
