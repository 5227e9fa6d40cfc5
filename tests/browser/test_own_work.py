"""Own data through /train, and own models through the server."""

import sys

from PIL import Image

import aeviz
from tests.browser.driving import draw_seven, go, pick, press, settle, shows, upload, visit
from tests.support import TINY, app_server, encoded, free_port, serving, zipped

FIVE_LINES = """
import aeviz, torch
encoder, decoder = torch.nn.Linear(784, 3), torch.nn.Sequential(torch.nn.Linear(3, 784), torch.nn.Sigmoid())
decoder[0].weight.data.fill_(1); decoder[0].bias.data.zero_()
encoder.weight.data.fill_(0.001); encoder.bias.data.zero_()
model = aeviz.wrap(encoder, decoder, "mnist")
aeviz.show(model, port={port}, browser=False)
"""


def test_upload_train_reload_and_open_everywhere(page, mnist, home):
    names = ["<img src=x>", "=cmd"]
    files = {f"{names[i % 2]}/{i}.png": encoded(Image.fromarray(x[0].numpy())) for i, x in enumerate(mnist.pixels[:80])}
    with app_server(home) as url:
        visit(page, f"{url}/train")
        upload(page, "notes.zip", b"not a zip")
        assert "damaged" in page.get_by_role("alert").inner_text()
        upload(page, "my shapes.zip", zipped(files | {"readme.txt": b"hi"}))
        page.get_by_text("72 training and 8 test images of 1×28×28; 2 classes; 1 other file").wait_for()
        page.get_by_label("Steps").fill("20000")
        press(page, "Train")
        page.get_by_text(": step").wait_for()
        page.reload()
        page.get_by_text(": step").wait_for()
        assert page.get_by_text("A <img src=x> · B =cmd").is_visible()
        press(page, "Cancel")
        page.get_by_text("was cancelled").wait_for()
        page.get_by_label("Steps").fill("150")
        press(page, "Train")
        page.get_by_text("Saved as my-my-shapes-vae-2").wait_for()
        page.locator(".links a").first.wait_for()
        menus = page.locator(".links a").all_inner_texts()
        assert menus == ["Reconstruct", "Generate", "ELBO", "Manifold", "Traverse", "Compare"]
        for menu, scene in zip(menus, ["reconstruct", "holes", "gap", "manifold", "traverse", "latents"], strict=True):
            page.locator(".links").get_by_role("link", name=menu).click()
            settle(page, scene)
            assert "my-my-shapes-vae-2" in [each.input_value() for each in page.locator("select").all()]
            assert page.locator(".stage figure").count() >= 2 and "wrong" not in page.get_by_role("alert").inner_text()
            go(page, "Train", "train")


def test_a_convolutional_model_is_served_with_one_request_in_flight(page, mnist, home):
    model = aeviz.train(TINY.but(network="conv", hidden=(8, 8), steps=100), data=mnist[:512])
    model = aeviz.load(aeviz.save(model, test=mnist[:200]))
    with app_server(home) as url:
        visit(page, f"{url}/reconstruct")
        pick(page, "Model", "tiny")
        page.evaluate("""() => {
          const send = fetch;
          let flying = 0;
          window.most = 0;
          window.fetch = (url, options) => {
            if (!String(url).includes("/models/")) return send(url, options);
            window.most = Math.max(window.most, ++flying);
            return send(url, options).finally(() => flying--);
          };
        }""")
        x = draw_seven(page)
        assert shows(page, "Autoencoder: output", model.reconstruct(x[None, None])) and page.evaluate("most") == 1


def test_five_lines_open_the_app_on_any_networks(page, home):
    port = free_port()
    with serving([sys.executable, "-c", FIVE_LINES.format(port=port)], port, home) as url:
        visit(page, f"{url}/traverse")
        x = draw_seven(page)
        assert page.get_by_role("combobox").input_value() == "my-model"
        assert shows(page, "Decoded", (0.003 * x.sum()).sigmoid())
