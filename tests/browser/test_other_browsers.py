"""The main job in Firefox and WebKit: draw, upload, corrupt, sweep and traverse, each checked against PyTorch."""

import pytest
import torch
from torch.special import ndtri

import aeviz
from aeviz.store.cards import find_model, read_card
from tests.browser.driving import SEVEN
from tests.browser.webdrivers import firefox, webkit
from tests.support import encoded, photo_of_seven, seven, wait_until

pytestmark = pytest.mark.slow

HOME_KEY = "\ue011"


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request, program, tmp_path_factory):
    with request.param(program, tmp_path_factory.mktemp("browser")) as started:
        yield started


def settle(driver, scene):
    driver.wait_for(f".stage[data-scene={scene}][aria-busy=false]")


def canvas(name):
    return f'canvas[aria-label="{name}"]'


def pixels(driver, name):
    driver.wait_for(canvas(name))
    read = 'c => [c.height, [...c.getContext("2d").getImageData(0, 0, c.width, c.height).data]]'
    height, values = driver.value(f"({read})(one('{canvas(name)}'))")
    return torch.tensor(values).view(height, -1, 4)[None, None, ..., 0] / 255


def comes_to_show(driver, name, expected, tolerance=0.05):
    """`expected` is a function, since what it is made from may itself be on its way."""
    return wait_until(lambda: (pixels(driver, name) - expected()).abs().max() < tolerance, 20)


def draw_seven(driver):
    driver.hold(canvas("Draw a digit"), SEVEN)
    wait_until(lambda: (pixels(driver, "Fed to the model") - aeviz.read_digit(seven())).abs().mean() < 0.03, 20)


@pytest.mark.parametrize("address", ["{}", "aeviz/{}.html"], ids=["full", "light"])
def test_a_drawing_is_reconstructed_and_follows_the_visitor(driver, url, address):
    driver.open(f"{url}/{address.format('reconstruct')}")
    settle(driver, "reconstruct")
    driver.click("button", "Clear")
    draw_seven(driver)
    model = aeviz.load("ae-32")
    assert comes_to_show(driver, "Autoencoder: output", lambda: model.reconstruct(pixels(driver, "Fed to the model")))
    driver.release()
    x = pixels(driver, "Fed to the model")
    driver.click(".pages a", "Denoise")
    settle(driver, "denoise")
    assert driver.value("location.href") == f"{url}/{address.format('denoise')}"
    assert comes_to_show(driver, "Clean", lambda: x)


def test_a_photo_is_read_corrupted_and_denoised(driver, url, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(photo := encoded(photo_of_seven(), "JPEG"))
    driver.open(f"{url}/denoise")
    settle(driver, "denoise")
    driver.choose_file(tmp_path / "photo.jpg")
    x, model = aeviz.read_digit(photo), aeviz.load("dae")
    assert comes_to_show(driver, "Clean", lambda: x, 0.1)
    for noise in ("Masking", "Salt & pepper", "Block", "Gaussian"):
        before = pixels(driver, "Corrupted")
        driver.click("label", noise)
        wait_until(lambda before=before: not pixels(driver, "Corrupted").equal(before), 20)
        assert (pixels(driver, "Corrupted") - x).abs().max() > 0.3
        assert comes_to_show(driver, "Denoising AE", lambda: model.reconstruct(pixels(driver, "Corrupted")))


def test_the_manifold_follows_the_probe(driver, url):
    driver.open(f"{url}/manifold")
    settle(driver, "manifold")
    driver.hold(canvas("Every tile, decoded"), [(0.5, 0.5), (0.25, 0.125)])
    expected = aeviz.load("vae-2").decode(ndtri(torch.tensor([[0.25, 0.875]])))
    assert comes_to_show(driver, "At the probe", lambda: expected)
    driver.release()


def test_a_slider_moves_its_own_latent_while_it_is_held(driver, url):
    driver.open(f"{url}/traverse")
    settle(driver, "traverse")
    driver.click("button", "Clear")
    draw_seven(driver)
    driver.release()
    settle(driver, "traverse")
    model, x = aeviz.load("digits-style"), pixels(driver, "Fed to the model")
    latent = int(torch.tensor(read_card(find_model("digits-style")).profiles["kl_per_latent"]).argmax())
    z, top = model.encode(x), f'input[aria-label^="z{"₁₂₃₄₅₆₇₈"[latent]}"]'
    driver.hold(top, [(0.5, 0.5), (0.9, 0.5)])
    wait_until(lambda: abs(float(driver.value(f"one('{top}').value"))) > 2.3, 20)
    z[0, latent] = float(driver.value(f"one('{top}').value"))
    assert comes_to_show(driver, "Decoded", lambda: model.decode(z, model.classify(x)))
    driver.release()
    driver.press(HOME_KEY)
    z[0, latent] = -3
    assert comes_to_show(driver, "Decoded", lambda: model.decode(z, model.classify(x)))
