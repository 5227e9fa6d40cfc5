"""Draw, upload, corrupt, sweep and traverse, with every picture checked against PyTorch."""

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
    download,
    drag,
    draw_seven,
    go,
    pick,
    pixels,
    press,
    settle,
    shows,
    slide,
    slider,
    stat,
    upload,
    visit,
)
from tests.support import encoded, photo_of_seven, seven


def test_a_drawing_is_reconstructed_and_follows_the_visitor(page, url):
    visit(page, f"{url}/reconstruct")
    drag(page, canvas(page, "Draw a digit"), SEVEN, release=False)
    x = pixels(page, "Fed to the model")
    assert shows(page, "Autoencoder: output", aeviz.load("ae-32").reconstruct(x[None, None]))  # the pen is still down
    assert (x - aeviz.read_digit(seven())[0]).abs().mean() < 0.03
    page.mouse.up()
    slide(page, "Bottleneck size", 0)
    assert shows(page, "Autoencoder: output", aeviz.load("ae-2").reconstruct(x[None, None]), 0.06)
    go(page, "Denoise", "denoise")
    assert page.url == f"{url}/denoise" and shows(page, "Clean", x)
    page.go_back()
    settle(page, "reconstruct")
    press(page, "Clear")
    assert pixels(page, "Fed to the model").max() == 0 and page.get_by_text("The pad is empty").is_visible()
    press(page, "Undo")
    assert shows(page, "Fed to the model", x)


def test_a_photo_is_read_corrupted_and_denoised(page, url):
    visit(page, f"{url}/denoise")
    photo = encoded(photo_of_seven(), "JPEG")
    upload(page, "photo.png", photo)
    x = aeviz.read_digit(photo)
    upload(page, "notes.pdf", b"%PDF-1.7")
    assert "PDF" in page.get_by_role("alert").inner_text() and shows(page, "Clean", x)
    for noise in ("Gaussian", "Masking", "Salt & pepper", "Block"):
        page.get_by_label(noise, exact=True).check()
        slide(page, "Noise level", 0.35)
        noisy = pixels(page, "Corrupted")[None, None]
        assert not shows(page, "Corrupted", x, 0.3)
        assert shows(page, "Denoising AE", aeviz.load("dae").reconstruct(noisy), 0.05)
        assert shows(page, "Plain AE", aeviz.load("ae-32").reconstruct(noisy), 0.05)
    assert page.get_by_text("never met this noise").is_visible()
    slide(page, "Noise level", 0)
    drag(page, canvas(page, "Corrupted"), [(0.05, 0.6), (0.95, 0.6)])
    assert pixels(page, "Corrupted")[16].max() == 0 < x[0, 16].max()


def test_the_manifold_follows_the_probe_without_the_server(page, url):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.on("request", lambda request: sent.append(request.url))
    visit(page, f"{url}/manifold")
    page.get_by_text("Server:").wait_for()
    model, card = aeviz.load("vae-2"), read_card(find_model("vae-2"))
    assert [each.rsplit("/")[-1] for each in sent if "/files/" in str(each)] == [card.weights_sha256, card.atlas_sha256]
    order = torch.tensor(card.profiles["kl_per_latent"]).argsort(descending=True)
    sent.clear()
    drag(page, canvas(page, "Every tile, decoded"), [(0.5, 0.5), (0.25, 0.125)], release=False)
    z = torch.zeros(2).index_put((order,), ndtri(torch.tensor([0.25, 0.875])))
    assert shows(page, "At the probe", model.decode(z[None]), 0.05) and stat(page, "of the prior") == "0.44%"
    page.mouse.up()
    slide(page, "Grid", 2)
    assert sent == []
    sheet = (
        Image.open(download(page, "Every tile, decoded as PNG")).convert("L").resize((57, 57), Image.Resampling.NEAREST)
    )
    corner = torch.frombuffer(bytearray(sheet.tobytes()), dtype=torch.uint8).view(57, 57)[:28, 29:] / 255
    assert (corner - manifold(model, 2, tuple(order.tolist()))[0, 1, 0]).abs().max() < 0.01


def test_a_slider_moves_one_latent_while_it_is_held(page, url):
    visit(page, f"{url}/traverse")
    model, x = aeviz.load("digits-beta"), draw_seven(page)
    drag(page, slider(page, "z₁"), [(0.5, 0.5), (0.85, 0.5)], release=False)
    z = model.encode(x[None, None])
    top = torch.tensor(read_card(find_model("digits-beta")).profiles["kl_per_latent"]).argmax()
    z[0, top] = float(slider(page, "z₁").input_value())
    assert z[0, top] > 2 and shows(page, "Decoded", model.decode(z))
    page.mouse.up()
    page.keyboard.press("Home")
    settle(page)
    z[0, top] = -3
    assert shows(page, "Decoded", model.decode(z))
    before = pixels(page, "Traversal grid")
    page.get_by_role("button", name="Play").click()
    page.wait_for_timeout(500)
    assert not shows(page, "Traversal grid", before, 0.3)


@pytest.mark.parametrize("name", ["frey-2", "vae-20"])
def test_other_manifolds_open(name, page, url):
    visit(page, f"{url}/manifold")
    pick(page, "Model", name)
    page.get_by_label("Linear").check()
    drag(page, canvas(page, "Unit square"), [(0.5, 0.5)])
    model = aeviz.load(name)
    assert shows(page, "At the probe", model.decode(torch.zeros(1, model.latents)), 0.05)
    assert page.get_by_role("combobox", name="Across").count() == (name == "vae-20")
