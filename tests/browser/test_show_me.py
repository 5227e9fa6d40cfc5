"""Every scene's Show me is performed, and what its answer promises is then checked on the page."""

import functools
import gzip
import re

import numpy as np
import pytest
import safetensors.numpy
import torch

import aeviz
from aeviz.paths import SHIPPED
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.scripts import slide_of
from tests.browser.driving import (
    colours,
    marked,
    number,
    open_light,
    pick,
    pixels,
    press,
    show_me,
    shows,
    stat,
    table,
    term,
    words,
)
from tests.test_shipped import shape_of

pytestmark = pytest.mark.slow

SCENES = {
    scene.name or scene.widget: (name, scene) for name in load_course().chapters for scene in slide_of(name).scenes
}
PROMISES = {}


def promise(check):
    """`check(page, show)` is named after its scene, and calls `show` once."""
    PROMISES[check.__name__.removesuffix("_").replace("_", "-")] = check


def tiles(page, name, side=28):
    sheet = torch.nn.functional.pad(pixels(page, name), (0, 1, 0, 1))
    return sheet.unfold(0, side, side + 1).unfold(1, side, side + 1).flatten(0, 1)[:, None]


@functools.cache
def classifier():
    return aeviz.load("digits-style")


@functools.cache
def real_digits():
    return aeviz.load_dataset("mnist", "test").images[:, 0]


def digit_in(image):
    return int(classifier().classify(image[None, None]))


def from_the_nearest_digit(image):
    return (real_digits() - image).square().sum((1, 2)).min()


@promise
def map_(page, show):
    before = digit_in(pixels(page, "Decoded"))
    show()
    assert digit_in(pixels(page, "Decoded")) != before
    assert from_the_nearest_digit(pixels(page, "Decoded")) < 20


@promise
def causes(page, show):
    before = pixels(page, "10,000 pixels, 3 causes")
    show()
    moved, noise = pixels(page, "10,000 pixels, 3 causes"), pixels(page, "10,000 random pixels")
    assert (moved - before).abs().max() > 0.9
    assert moved.sum().item() == pytest.approx(before.sum().item(), rel=0.02)
    assert noise.mean() > 5 * moved.mean()


@promise
def blend(page, show):
    show()
    assert (pixels(page, "Blend of codes") > 0.8).sum() > 2 * (pixels(page, "Blend of pixels") > 0.8).sum()


@promise
def count(page, show):
    show()
    assert 2.5 < float(stat(page, "by the neighbours")) < 3.5
    assert int(stat(page, "principal")) > 24


@promise
def reconstruct(page, show):
    show()
    smiley, output = pixels(page, "Fed to the model"), pixels(page, "Autoencoder: output")
    assert "2 numbers" in words(page)
    assert from_the_nearest_digit(output) < 0.6 * from_the_nearest_digit(smiley)


@promise
def denoise(page, show):
    assert number(page, "off by #") < number(page, "from #") / 5
    show()
    clean, corrupted, output = (pixels(page, name) for name in ("Clean", "Corrupted", "Denoising AE"))
    hidden = clean - corrupted > 0.5
    assert 10 < hidden.sum() < 0.6 * (clean > 0.5).sum()
    assert 0.1 < output[hidden].mean() < 0.7 * clean[hidden].mean()


@promise
def sparsity(page, show):
    show()
    assert 8 <= number(page, "# of 256") <= 16


@promise
def topk(page, show):
    show()
    filters, x = tiles(page, "The filters kept")[:, 0] - 0.5, pixels(page, "Fed to the model")
    assert term(page, "code") == "10 of 1000"
    assert torch.cosine_similarity(filters[0].flatten(), x.flatten(), 0) > 0.4


@promise
def sampling(page, show):
    def distances():
        found = []
        for _ in range(4):
            press(page, "Draw ε again")
            found.append((pixels(page, "Decoded") - pixels(page, "Fed to the model")).square().sum())
        return found

    own = distances()
    show()
    assert 2 * max(own) < min(distances())


@promise
def holes(page, show):
    show()
    for _ in range(3):
        plain, vae = (int(share) for share in re.findall(r"(\d+)% of draws", words(page)))
        assert plain > 1.5 * vae
        press(page, "Sample again")


@promise
def samples(page, show):
    usual = tiles(page, "20 latents")
    show()
    wide = tiles(page, "20 latents")
    assert sum(map(from_the_nearest_digit, wide[:8, 0])) > 1.1 * sum(map(from_the_nearest_digit, usual[:8, 0]))


@promise
def codes(page, show):
    halfway = pixels(page, "Between the two")
    show()
    assert (halfway > 0.7).sum() > (halfway.sub(0.5).abs() < 0.2).sum()
    assert digit_in(pixels(page, "Between the two")) == 7  # the first test digit


@promise
def estimate(page, show):
    show()
    assert "Samples\n10" in words(page)
    assert float(stat(page, "from the prior")) > 10 * float(stat(page, "the encoder"))


@promise
def gap(page, show):
    before = float(term(page, "gap"))
    show()
    assert 0 < float(term(page, "gap")) < before
    assert "You beat the encoder" in words(page)


@promise
def gradient(page, show):
    assert number(page, "and # at μ") == 0 < number(page, "length # at z")
    show()
    assert number(page, "and # at μ") == number(page, "length # at z")


@promise
def reparameterize(page, show):
    def spreads():
        return [float(each) for each in re.findall(r"spread ([\d.]+)", words(page))]

    before = spreads()
    show()
    assert spreads()[0] > 3 * before[0]
    assert spreads()[1] == 0.2 < before[1]


@promise
def curves(page, show):
    show()
    assert number(page, "Of 200 latents AEVB uses #") < 100
    assert float(stat(page, "AEVB")) > float(stat(page, "Wake"))


@promise
def sorting(page, show):
    before = float(term(page, "loss"))
    show()
    slider = page.get_by_role("slider")
    assert float(term(page, "loss")) > before
    assert slider.input_value() == slider.get_attribute("max")


@promise
def manifold(page, show):
    show()
    assert stat(page, "of the prior") == "0.00%"


@promise
def traverse(page, show):
    show()
    strip = page.locator('canvas[aria-label^="Along"]').get_attribute("aria-label")
    row = tiles(page, strip)
    assert {digit_in(tile[0]) for tile in row} == {3}
    assert (row[0] - row[-1]).abs().max() > 0.8


@promise
def latents(page, show):
    show()
    left, right = (int(count) for count in re.findall(r"changes (\d)", words(page)))
    assert left > 2
    assert right == 1


@promise
def match(page, show):
    show()
    assert stat(page, "Disentangled") == "5 moves ✓"
    assert int(page.locator(".stat b").nth(1).inner_text().split()[0]) > 7


@promise
def factors(page, show):
    show()
    left, right = (int(count) for count in re.findall(r"ears: (\d)", words(page)))
    assert left >= 2
    assert right == 1


@promise
def admitted(page, show):
    first = words(page, ".row-names")
    show()
    assert "backdrop" in first
    assert "smile" not in first
    assert "ears" not in first
    assert "5 factors of 5" in words(page)
    assert "+" not in words(page, ".row-names")


@promise
def budget(page, show):
    assert "Every factor has a row" in words(page)
    show()
    assert words(page, ".row-names").count("unused") == 1
    assert "No row changes size:" in words(page)


@promise
def rotate(page, show):
    before, score = words(page, ".row-names").split(), number(page, "MIG is #")
    show()
    assert words(page, ".row-names").split() == [before[i] for i in (0, 3, 2, 1)]
    assert number(page, "MIG is #") == pytest.approx(score, abs=0.01)


@promise
def scores(page, show):
    def dots():
        found = page.locator(".stage svg svg circle[r='6']").evaluate_all(
            "all => all.map((it) => -it.cy.baseVal.value)"
        )
        return found[:7], found[7:]

    show()
    plain, beta = dots()
    assert max(plain) < min(beta)
    pick(page, "Right model", "sprites-beta")
    plain, beta = dots()
    assert sum(each < max(plain) for each in beta) == 2


@promise
def style(page, show):
    before = shape_of(tiles(page, "Every class in that style"))[:, 0]
    show()
    sheet = tiles(page, "Every class in that style")
    assert (shape_of(sheet)[:, 0] > before + 0.1).all()
    assert "reads 1" in words(page)
    assert [digit_in(tile[0]) for tile in sheet] == list(range(10))


@promise
def tighter(page, show):
    elbo = float(term(page, "loss"))
    show()
    assert number(page, "1,024 the bound is #") > elbo + 2


@promise
def rivals(page, show):
    assert number(page, "β-TCVAE #", ".sentence") > number(page, "β-VAE #", ".sentence")
    show()
    assert number(page, "β-TCVAE #", ".sentence") == pytest.approx(1, abs=0.05) == number(page, "β-VAE #", ".sentence")


@promise
def explore(page, show):
    def crossbar(images):
        """The ink halfway down, where a plain 7 has only its stem."""
        return images[:, 0, 14:19].float().mean()

    show()
    digits, rows = aeviz.load_dataset("mnist", "all"), [int(row[0]) for row in table(page, "Selection")[1:]]
    assert len(rows) > 500
    assert (digits.labels[rows] == 7).float().mean() > 0.95
    assert crossbar(digits.pixels[rows]) > 1.4 * crossbar(digits.pixels[digits.labels == 7])


@promise
def morph(page, show):
    show()
    film = tiles(page, "The path at 12 stops")
    assert list(dict.fromkeys(digit_in(tile[0]) for tile in film)) == [4, 9, 7]
    assert (film.amax((1, 2, 3)) > 0.9).all()
    assert shows(page, "Decoded at the pointer", film[-1])


@promise
def directions(page, show):
    show()
    before, after = tiles(page, "Others, rebuilt"), tiles(page, "The same others, moved")
    assert (after.sum((1, 2, 3)) > 1.2 * before.sum((1, 2, 3))).all()
    assert sum(digit_in(a[0]) == digit_in(b[0]) for a, b in zip(before, after, strict=True)) >= 7


@promise
def linked(page, show):
    show()
    rows = torch.tensor([int(row[0]) for row in table(page, "Neighbours changed most")[1:]])
    stored = gzip.decompress((SHIPPED / "vae-5" / "survey" / "embedding.bin.gz").read_bytes())
    places = safetensors.numpy.load(stored)["points"][rows] / 65535
    strayed = (abs(places - np.median(places, 0)).max(1) > 0.1).mean()
    assert 0.05 < strayed < 0.5
    assert number(page, "keep # of") < 5


@promise
def ranked(page, show):
    worst = {row[0] for row in table(page, "Ranking")[1:49]}
    page.keyboard.press("Escape")
    show()
    assert len(worst & {row[0] for row in table(page, "Ranking")[1:49]}) <= 2


@promise
def associations(page, show):
    show()
    assert "diagnosis" not in aeviz.load("tumours-vae").kind.columns
    assert number(page, "differs by diagnosis: ε = #") > 0.5


@promise
def screen(page, show):
    before, flagged = table(page, "The oddest"), number(page, "# of 569")
    page.keyboard.press("Escape")
    show()
    assert number(page, "# of 569") > flagged
    assert [line[:5] for line in table(page, "The oddest")] == [line[:5] for line in before]


@promise
def photo(page, show):
    show()
    error = colours(page, "The photo") - colours(page, "The reconstruction")
    assert torch.nn.functional.avg_pool2d(error, 8).square().mean() < 0.1 * error.square().mean()


@promise
def photo_cell(page, show):
    show()
    assert number(page, "#% of that paint lands outside") > 50


@promise
def photo_paint(page, show):
    before = colours(page, "The picture")
    show()
    change = (colours(page, "The picture") - before).abs().mean((0, 2))
    assert change.max() > 0.1
    assert change.min() < 1 / 255


@promise
def photo_slide(page, show):
    before = colours(page, "The picture")
    show()
    change = colours(page, "The picture") - before
    assert change.mean((1, 2)).square().mean() > 0.5 * change.square().mean()


@promise
def photo_swap(page, show):
    show()
    assert number(page, "the picture scores # dB") > 25


@promise
def photo_mirror(page, show):
    show()
    assert number(page, "Mirroring the photo gives # dB") > number(page, "Mirroring the code gives # dB") + 3


@promise
def photo_prior(page, show):
    show()
    assert abs(number(page, "Now it is #")) < 0.15 < 0.5 < number(page, "by up to #")


@promise
def sentence(page, show):
    show()
    assert {"evening", "night"} <= set(marked(page, ".feature"))


@promise
def intruder(page, show):
    show()
    neurons, features = (number(side, "For #% of them", ".note") for side in page.locator(".line-up").all())
    assert neurons < 50 < features


@promise
def untrained(page, show):
    show()
    assert number(page.locator(".line-up").first, "For #% of them", ".note") > 50
    assert page.locator(".line-up .odd").count() == 2


@promise
def lookup(page, show):
    show()
    fits = [word.startswith("marr") for word in marked(page, ".feature")]
    assert sum(fits[:3]) > sum(fits[-3:])


@promise
def steer(page, show):
    show()
    plain, steered = (len(marked(text, "p")) for text in page.locator(".continuation").all())
    assert steered > plain


@promise
def features(page, show):
    show()
    assert "sister" in marked(page, ".feature")


def every_line_is_shown(page, show):
    count = page.locator(".lines li").count()
    assert page.locator(".lines svg >> visible=true").count() == 1
    show()
    assert page.locator(".lines svg >> visible=true").count() == count >= 3


@pytest.mark.parametrize(
    "name", [name for name in SCENES if name not in ("train", "written") and SCENES[name][0] != "primer"]
)
def test_show_me_keeps_its_promise(name, page, url):
    address, scene = SCENES[name]
    open_light(page, url, address, scene=name)
    assert words(page, ".question").startswith("Predict")
    (every_line_is_shown if "lines" in scene.given else PROMISES[name])(page, lambda: show_me(page))
