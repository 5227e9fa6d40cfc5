"""The derivations' pictures: each line has its own, and their numbers are the integrals' true values."""

import math

import pytest
from scipy import integrate, special, stats

from aeviz.store.cards import find_model, read_card
from tests.browser.driving import number, open_light, press, slide, words

pytestmark = pytest.mark.slow

# The size of a formula's letters, and that of the largest text on the page.
SIZES = """(root) => {
  const drawn = root.querySelector(".lines li:not(.past, .coming) svg");
  const texts = [...root.querySelectorAll("h1, p, button, figcaption")].filter((it) => it.offsetHeight);
  return [20 * drawn.getScreenCTM().a, Math.max(...texts.map((it) => parseFloat(getComputedStyle(it).fontSize)))];
}"""


def step_through(page, lines):
    """Yields on each line, once its formula is known to be the largest text, and its picture to be a new one."""
    pictures = set()
    for line in range(lines):
        if line:
            press(page, "Next line")
        formula, text = page.locator(".aeviz").evaluate(SIZES)
        assert formula > 1.3 * text
        assert page.locator(".stage").bounding_box()["height"] < 490
        pictures.add(page.locator(".illustration").inner_html())
        assert len(pictures) == line + 1
        yield line


def joint(z, x, theta):
    return stats.norm.pdf(x, special.expit(theta * z), 0.12) * stats.norm.pdf(z)


def test_the_product_and_the_sum_of_logs_agree_and_the_area_is_p_of_x(page, url):
    open_light(page, url, "elbo")
    assert page.locator(".stage").get_attribute("data-scene") == "likelihood"
    lines = step_through(page, 3)
    next(lines)
    product, best = number(page, "It peaks at #"), number(page, r"θ\* = #", ".illustration")
    next(lines)
    assert number(page, "It peaks at #") == pytest.approx(math.log(product), abs=0.03)
    assert number(page, r"θ\* = #", ".illustration") == best
    next(lines)
    for theta in (1, 7):
        slide(page, "θ", theta)
        area = integrate.quad(joint, -7, 7, (number(page, "share of x = #"), theta), points=[0])[0]
        assert number(page, r"p\(x\) = #", ".sentence") == pytest.approx(area, abs=0.03)


def test_the_gap_is_the_divergence_from_the_true_posterior_on_every_line(page, url):
    open_light(page, url, "elbo", scene="bound")
    evidence = integrate.quad(joint, -7, 7, (1.08, 3), points=[1])[0]

    def gap(mu, sigma):
        return stats.norm(mu, sigma).expect(
            lambda z: stats.norm.logpdf(z, mu, sigma) - math.log(joint(z, 1.08, 3) / evidence), lb=-6, ub=7
        )

    for mu, sigma in [(2.2, 0.15), (0.4, 0.7), (1.2, 0.4)]:
        slide(page, "μ of q", mu)
        slide(page, "σ of q", sigma)
        last = gap(mu, sigma)
        assert number(page, "the gap: #") == pytest.approx(last, abs=0.011)
    loss = last - math.log(evidence)
    shown = [("the gap: #", last), ("still #", last), (r"\+ #", loss), ("= #", loss), ("= #", -loss), (r"\d = #", loss)]
    for line in step_through(page, 6):
        assert number(page, shown[line][0], ".sentence") == pytest.approx(shown[line][1], abs=0.011)


def test_the_area_and_the_slopes_give_one_gradient(page, url):
    open_light(page, url, "reparameterize", scene="trick", mu=2, sigma=1)
    shown = [("gradient: #", 1), ("ε = #", None), ("the mean #", 1), ("the spread #", 1)]
    for line in step_through(page, 4):
        found = number(page, shown[line][0], ".sentence")
        expected = shown[line][1] or number(page, "z = #", ".sentence") - 2
        assert found == pytest.approx(expected, abs=0.1)


def test_the_price_picks_the_model_that_the_budget_does(page, url):
    open_light(page, url, "compare", scene="lagrangian")
    kl = round(read_card(find_model("threes-beta")).measures["kl"].value, 1)
    for _ in step_through(page, 4):
        assert f" {kl}" in words(page, ".sentence")
    for beta, nats in [(0, 12.3), (25, 0)]:
        slide(page, "Price β", beta)
        assert number(page, "a code of #") == pytest.approx(nats, abs=2)
