"""The diagram, the formulas, and what scenes do beside their Show me."""

import pytest
import torch
from torch.distributions import Normal

import aeviz
from aeviz.analysis import likelihood
from aeviz.store.cards import find_model, read_card
from tests.browser.driving import (
    canvas,
    check,
    drag,
    draw_seven,
    go,
    light,
    open_light,
    pick,
    pixels,
    press,
    settle,
    shows,
    slide,
    slider,
    stat,
    table,
    term,
    visit,
    words,
)
from tests.support import wait_until

pytestmark = pytest.mark.slow


def test_home_plays_before_any_click_and_says_where_to_start(new_page, url):
    page = new_page(reduced_motion="no-preference")
    page.goto(light(url, "home"))
    page.get_by_role("button", name="Stop").wait_for()
    before = pixels(page, "Decoded")
    wait_until(lambda: not shows(page, "Decoded", before, 0.1), 20)
    assert page.locator(".bar nav a").count() == 5
    page.get_by_role("link", name="Start here").click()
    settle(page, "causes")


def test_the_diagram_follows_the_pen_and_its_code_can_be_dragged(page, url):
    visit(page, light(url, "reconstruct"))
    check(page, "8")
    before = [pixels(page, f"The {half}") for half in ("encoder", "decoder")]
    model, x = aeviz.load("ae-8"), draw_seven(page)
    assert not shows(page, "The encoder", before[0], 0.3)
    assert not shows(page, "The decoder", before[1], 0.1)
    assert words(page, ".funnel .note") == "256, 128 128, 256"
    drag(page, canvas(page, "The code"), [(0.5, 0.3), (0.9, 0.3)])
    z, read = torch.tensor([[float(row[1]) for row in table(page, "The code")[1:]]]), model.encode(x[None, None])
    assert ((z - read).abs() > 0.2).nonzero()[:, 1].tolist() == [2]
    assert shows(page, "Autoencoder: output", model.decode(z))


def test_pointing_at_a_term_lights_its_part_in_its_one_colour(page, url):
    visit(page, light(url, "reconstruct"))
    symbol = page.locator("main .formula g[data-symbol=encoder]")
    symbol.hover()
    assert page.locator(".stage .lit").all_inner_texts()[0].startswith("encoder")
    assert words(page, ".idea b.lit") == "encoder"
    inks = [symbol.evaluate("it => getComputedStyle(it).fill")]
    inks += [page.locator(each).evaluate("it => getComputedStyle(it).color") for each in (".idea b.lit", ".funnel.lit")]
    assert len(set(inks)) == 1
    assert "g sub φ" in page.locator("main .formula svg").get_attribute("aria-label")


def test_the_first_picture_does_not_wait_for_the_formula(page, url):
    page.route("**/formulas/*", lambda route: None)
    page.goto(light(url, "reconstruct"))
    page.locator(".stage").get_by_text("Off by").wait_for()
    assert pixels(page, "Autoencoder: output").max() > 0.9


def test_scenes_keep_their_own_settings_and_reset_keeps_the_drawing(page, url):
    open_light(page, url, "sparse", scene="topk")
    x = draw_seven(page)
    check(page, "70")
    slide(page, "k at test time", 2)
    model = aeviz.load("ksparse-70")
    press(page, "A penalty")
    check(page, "0.2")
    press(page, "Keep the top k")
    assert shows(page, "Their sum", model.decode(model.encode(x[None, None], k=2)))
    press(page, "Reset")
    assert term(page, "code") == "25 of 1000"
    assert shows(page, "Fed to the model", x)


def test_the_terms_of_the_elbo_are_pythons(page, url, mnist):
    open_light(page, url, "elbo", scene="gap", more=True)
    drag(page, canvas(page, "The true posterior, and your q"), [(0.5, 0.5), (0.35, 0.6)], release=False)
    shown = [slider(page, name).get_attribute("aria-valuetext") for name in ("μ₁", "μ₂", "σ₁", "σ₂")]
    q = Normal(*torch.tensor([float(each.replace("−", "-")) for each in shown]).view(2, 2))
    posterior = likelihood.true_posterior(likelihood.log_likelihood_of(aeviz.load("vae-2"), mnist.images[90].round()))
    assert float(term(page, "truth")) == pytest.approx(posterior.log_evidence, abs=0.02)
    assert float(term(page, "gap")) == pytest.approx(posterior.gap(q), rel=0.1)
    assert posterior.gap(q) > 1


@pytest.mark.parametrize(("digit", "most"), [(59, 5), (48, 5), (98, 1)])
def test_climbing_ends_on_a_small_gap_that_is_never_negative(digit, most, page, url):
    open_light(page, url, "elbo", digit, scene="gap")
    press(page, "Climb")
    assert 0 <= float(term(page, "gap")) < most
    assert "local best" in words(page)


def test_nothing_of_an_earlier_digit_passes_for_current(page, url):
    open_light(page, url, "elbo", scene="gap")
    drag(page, canvas(page, "The true posterior, and your q"), [(0.5, 0.5), (0.2, 0.8)])
    press(page, "Estimate p(x)")
    press(page, "Another")
    press(page, "Close the gap")
    assert "Level with the encoder" in words(page)
    page.route("**/posterior*", lambda route: route.abort())
    press(page, "Another")
    assert term(page, "gap") == "…"
    assert page.locator(".stage [inert]").count()
    page.unroute("**/posterior*")
    press(page, "Try again")
    assert float(term(page, "gap")) >= 0
    assert words(page, ".notices") == ""


def test_a_failed_download_keeps_the_picker_and_a_warning_ends_with_its_model(page, url):
    open_light(page, url, "manifold", model="threes-beta-80")
    assert "collapse" in words(page, ".notices")
    page.route(f"**/{read_card(find_model('frey-2')).weights_sha256}", lambda route: route.abort())
    pick(page, "Model", "frey-2")
    assert "cannot be reached" in words(page)
    assert words(page, ".notices") == ""
    pick(page, "Model", "vae-2")
    assert pixels(page, "At the probe").max() > 0.5


def test_axes_that_do_not_fit_the_next_model_are_dropped(page, url):
    open_light(page, url, "manifold", model="vae-20", across=1, up=5, u=[0.9, 0.2])
    pick(page, "Model", "vae-2")
    assert shows(page, "At the probe", aeviz.load("vae-2").decode(torch.special.ndtri(torch.tensor([[0.9, 0.2]]))))


def test_learning_and_projections(page, url):
    visit(page, light(url, "learning"))
    check(page, "Frey faces")
    assert float(stat(page, "AEVB")) > float(stat(page, "Wake-sleep")) > 0
    go(page, "Generate", "sampling")
    press(page, "Longer codes")
    before = pixels(page, "20 latents, seen flat")
    held = []
    page.route("**/projections/tsne", lambda route: held.append(route))  # the stored map comes too soon to see the wait
    with page.expect_request("**/projections/tsne"):
        page.get_by_label("t-SNE").check()
    page.get_by_role("progressbar").wait_for()
    held[0].continue_()
    settle(page)
    assert not shows(page, "20 latents, seen flat", before, 0.5)
