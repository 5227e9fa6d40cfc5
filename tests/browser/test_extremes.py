"""Every slider of every scene is put to both of its ends, and what the scene says must still hold."""

import re

import pytest

from tests.browser.driving import light, settle, visit, words
from tests.browser.walking import complaints, wait_for_text
from tests.terms import COURSE

pytestmark = pytest.mark.slow

NONSENSE = re.compile(r"NaN|undefined|Infinity|\bnull\b|\[object|\{[=\w]+\|?|-0\.0+\b(?!\d)")
PAGES = [name for name in COURSE.chapters if COURSE.slides[name].scenes and name != "train"]
# What a scene teaches, of the numbers of its live paragraph in their order.
CLAIMS = {
    "count": lambda dimension, directions: 2.5 < dimension < 3.5 < directions,
    "gaussian": lambda peak, within_sigma: abs(within_sigma - 68) < 3,
    "fit": lambda now, best: now <= best,
    "divergence": lambda kl, place, width: min(place, width) >= 0 and abs(kl - place - width) < 0.015,
    "estimate": lambda samples, from_prior, from_encoder: from_encoder < from_prior,
    "bound": lambda evidence, gap, elbo: gap >= 0 and abs(evidence - gap - elbo) < 0.015,
    "reparameterize": lambda slope, score_function, reparameterized: reparameterized < score_function,
    "curves": lambda used, latents, aevb, wake_sleep: used <= latents and aevb >= wake_sleep,
    "latents": lambda entangled, disentangled: entangled > disentangled == 1,
    "factors": lambda entangled, disentangled: entangled > disentangled == 1,
    "lagrangian": lambda delta, beta, spent: spent <= delta,
    "budget": lambda delta, beta, spent: spent <= delta,
    "tighter": lambda k, bound, elbo: bound >= elbo,
}


def live_numbers(page):
    return [float(each.replace(",", "")) for each in re.findall(r"-?\d(?:[\d,.]*\d)?", words(page, ".now"))]


@pytest.mark.parametrize("name", PAGES)
def test_both_ends_of_every_slider(name, page, url):
    visit(page, light(url, name))
    faults, sliders = [], page.locator(".stage input[type=range]:enabled >> visible=true")
    for i, scene in enumerate(COURSE.slides[name].scenes):
        if i:
            page.locator(".tabs button").nth(i).click()
        settle(page, scene.key)
        wait_for_text(page)
        for end in ("Home", "End"):
            done = 0
            while done < sliders.count():  # a slider may add or remove others
                label = sliders.nth(done).get_attribute("aria-label")
                sliders.nth(done).press(end)
                settle(page)
                said = words(page, ".stage, .formula output, .now:not([hidden])")
                if (claim := CLAIMS.get(scene.key)) and not claim(*live_numbers(page)):
                    faults.append((scene.key, label, end, words(page, ".now")))
                faults += [(scene.key, label, end, each) for each in [*NONSENSE.findall(said), *complaints(page)]]
                done += 1
    assert faults == []
