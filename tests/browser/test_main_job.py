"""Draw, upload, corrupt, sweep and traverse, with every picture checked against PyTorch."""

import itertools

import pytest
import torch
from PIL import Image
from torch.special import ndtri

import aeviz
from aeviz.analysis.manifold import manifold
from aeviz.store.cards import find_model, read_card
from tests.browser.driving import (
    SEVEN,
    canvas,
    check,
    download,
    drag,
    draw_seven,
    frames,
    go,
    light,
    number,
    pick,
    pixels,
    press,
    settle,
    shows,
    slide,
    slider,
    stat,
    term,
    unfold,
    upload,
    visit,
)
from tests.support import encoded, photo_of_seven, seven, wait_until


def kl_of(name):
    return read_card(find_model(name)).profiles["kl_per_latent"]


def test_a_drawing_is_reconstructed_and_follows_the_visitor(page, url):
    visit(page, f"{url}/reconstruct")
    drag(page, canvas(page, "Draw a digit"), SEVEN, release=False)
    x = pixels(page, "Fed to the model")
    assert shows(page, "Autoencoder: output", aeviz.load("ae-32").reconstruct(x[None, None]))  # the pen is still down
    assert (x - aeviz.read_digit(seven())[0]).abs().mean() < 0.03
    page.mouse.up()
    check(page, "2")
    assert shows(page, "Autoencoder: output", aeviz.load("ae-2").reconstruct(x[None, None]), 0.06)
    go(page, "Denoise", "denoise")
    assert page.url == f"{url}/denoise"
    assert shows(page, "Clean", x)
    page.go_back()
    settle(page, "reconstruct")
    press(page, "Clear")
    assert pixels(page, "Fed to the model").max() == 0
    assert page.get_by_text("The pad is empty").is_visible()
    press(page, "Undo")
    assert shows(page, "Fed to the model", x)


def test_a_moved_code_ends_with_its_digit_and_the_page_shows_one_error(page, url):
    visit(page, light(url, "reconstruct"))
    drag(page, canvas(page, "The code"), [(0.5, 0.5), (0.95, 0.5)])
    go(page, "Denoise", "denoise")
    x = draw_seven(page, "Clean")
    go(page, "Reconstruct", "reconstruct")
    rebuilt = aeviz.load("ae-32").reconstruct(x[None, None])
    assert shows(page, "Autoencoder: output", rebuilt)
    assert number(page, "Off by #") == pytest.approx(float((rebuilt - x).square().sum()), abs=0.1)
    page.locator(".formula output").first.wait_for()
    assert float(term(page, "loss")) == number(page, "Off by #")


def test_a_photo_is_read_corrupted_and_denoised(page, url):
    visit(page, light(url, "denoise"))
    unfold(page)
    photo = encoded(photo_of_seven(), "JPEG")
    upload(page, "photo.png", photo)
    x = aeviz.read_digit(photo)
    upload(page, "notes.pdf", b"%PDF-1.7")
    assert "PDF" in page.get_by_role("alert").inner_text()
    assert shows(page, "Clean", x)
    for noise in ("Gaussian", "Masking", "Salt & pepper", "Block"):
        check(page, noise)
        slide(page, "Noise level", 0.35)
        noisy = pixels(page, "Corrupted")[None, None]
        assert not shows(page, "Corrupted", x, 0.3)
        assert shows(page, "Denoising AE", aeviz.load("dae").reconstruct(noisy), 0.05)
        assert shows(page, "Plain AE", aeviz.load("ae-32").reconstruct(noisy), 0.05)
    page.locator(".unfolder").click()
    settle(page)
    assert page.get_by_text("never met this noise").is_visible()
    slide(page, "Noise level", 0)
    drag(page, canvas(page, "Corrupted"), [(0.05, 0.6), (0.95, 0.6)])
    assert shows(page, "Corrupted", x)  # no brush is in hand
    check(page, "Erase")
    drag(page, canvas(page, "Corrupted"), [(0.05, 0.6), (0.95, 0.6)])
    assert pixels(page, "Corrupted")[16].max() == 0 < x[0, 16].max()


def test_the_manifold_follows_the_probe_without_the_server(page, url):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.on("request", lambda request: sent.append(request.url))
    visit(page, f"{url}/manifold")
    unfold(page)
    page.locator(".formula svg").first.wait_for()
    model, card = aeviz.load("vae-2"), read_card(find_model("vae-2"))
    assert [each.rsplit("/")[-1] for each in sent if "/files/" in str(each)] == [card.weights_sha256, card.atlas_sha256]
    sent.clear()
    drag(page, canvas(page, "Every tile, decoded"), [(0.5, 0.5), (0.25, 0.125)], release=False)
    z = ndtri(torch.tensor([0.25, 0.875]))
    assert shows(page, "At the probe", model.decode(z[None]), 0.05)
    assert stat(page, "of the prior") == "0.44%"
    page.mouse.up()
    slide(page, "Grid", 2)
    assert [each for each in sent if not str(each).endswith("api/device")] == []  # which only warms the server up
    sheet = (
        Image.open(download(page, "Every tile, decoded as PNG")).convert("L").resize((57, 57), Image.Resampling.NEAREST)
    )
    corner = torch.frombuffer(bytearray(sheet.tobytes()), dtype=torch.uint8).view(57, 57)[:28, 29:] / 255
    assert (corner - manifold(model, 2)[0, 1, 0]).abs().max() < 0.01


def test_a_slider_moves_its_own_latent_while_it_is_held(page, url):
    visit(page, light(url, "traverse"))
    model, x = aeviz.load("digits-style"), draw_seven(page)[None, None]
    z, label, latent = model.encode(x), model.classify(x), int(torch.tensor(kl_of("digits-style")).argmax())
    top = slider(page, f"z{'₁₂₃₄₅₆₇₈'[latent]}")
    drag(page, top, [(0.5, 0.5), (0.85, 0.5)], release=False)
    z[0, latent] = float(top.input_value())
    assert z[0, latent] > 2
    assert shows(page, "Decoded", model.decode(z, label), 0.05)
    page.mouse.up()
    page.keyboard.press("Home")
    settle(page)
    z[0, latent] = -3
    assert shows(page, "Decoded", model.decode(z, label), 0.05)
    assert page.get_by_text("Trained with labels:").is_visible()
    page.get_by_role("button", name="Play").click()
    wait_until(lambda: not shows(page, "Decoded", model.decode(z, label), 0.3), 20)
    drag(page, top, [(0.5, 0.5)])  # taking hold stops it
    held = top.input_value()
    frames(page, 5)
    assert top.input_value() == held
    assert page.get_by_role("button", name="Play").is_visible()


@pytest.mark.slow
def test_the_sliders_are_ordered_named_and_counted_at_every_beta(page, url):
    visit(page, light(url, "traverse"))
    pick(page, "Model", "digits-beta")
    for beta, name in [("1", "digits-beta-1"), ("2", "digits-beta-2"), ("8", "digits-beta-8"), ("4", "digits-beta")]:
        check(page, beta)
        active = sum(kl >= 0.05 for kl in kl_of(name))
        labels = [each.get_attribute("aria-label") for each in page.locator(".latents input").all()]
        numbers = [int(label.split()[0][1:].translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789"))) for label in labels]
        assert numbers == (torch.tensor(kl_of(name)).argsort(descending=True)[:active] + 1).tolist()
        assert any("slant" in label for label in labels)
    assert "no labels" in page.locator(".question").inner_text()
    page.get_by_role("button", name="unused").click()
    settle(page)
    boxes = [each.bounding_box() for each in page.locator(".latents .slider").all()]
    assert len(boxes) == len(kl_of("digits-beta"))
    assert all(upper["y"] + upper["height"] <= lower["y"] + 1 for upper, lower in itertools.pairwise(boxes))
    pick(page, "Model", "portraits-beta")
    assert "digit" not in page.locator(".footer").inner_text()


@pytest.mark.slow
def test_a_mirrored_slider_keeps_its_latents_sign(page, url):
    visit(page, light(url, "traverse"))
    pick(page, "Model", "cats-beta")
    values = [0.9, -1.1, 0.5, 1.3, -0.7]
    for digit, value in zip("₁₂₃₄₅", values, strict=True):
        slide(page, f"z{digit}", value)
    assert page.locator("input[dir=rtl]").count()
    assert shows(page, "Decoded", aeviz.load("cats-beta").decode(torch.tensor([values]))[0, 0])


@pytest.mark.parametrize("name", ["frey-2", "vae-20"])
@pytest.mark.slow
def test_other_manifolds_open(name, page, url):
    visit(page, light(url, "manifold"))
    pick(page, "Model", name)
    unfold(page)
    page.get_by_label("Linear").check()
    drag(page, canvas(page, "Unit square"), [(0.5, 0.5)])
    model = aeviz.load(name)
    assert shows(page, "At the probe", model.decode(torch.zeros(1, model.latents)), 0.05)
    assert page.get_by_role("combobox", name="Across").count() == (name == "vae-20")


def test_an_unsure_photo_shows_its_crop_which_can_be_redrawn(page, url):
    sheet = Image.new("L", (480, 240), 255)
    sheet.paste(seven())
    sheet.paste(seven().transpose(Image.Transpose.ROTATE_180), (240, 0))
    visit(page, light(url, "reconstruct"))
    upload(page, "two.png", encoded(sheet))
    assert "more than one mark" in page.get_by_role("dialog").inner_text()
    drag(page, page.locator(".crop"), [(0.03, 0.05), (0.47, 0.95)])
    press(page, "Use this digit")
    assert (pixels(page, "Fed to the model") - aeviz.read_digit(seven())[0]).abs().mean() < 0.02


@pytest.mark.slow
def test_a_slow_upload_says_so_and_loses_to_a_newer_drawing(page, url):
    held = []
    page.route("**/api/find", lambda route: held.append(route))
    visit(page, light(url, "reconstruct"))
    file = {"name": "a.png", "mimeType": "image/png", "buffer": encoded(seven().rotate(90))}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("Reading…").wait_for()
    canvas(page, "Draw a digit").click()
    held[0].continue_()
    settle(page)
    assert pixels(page, "Fed to the model").sum() < 10
    assert page.get_by_text("Upload").is_visible()
