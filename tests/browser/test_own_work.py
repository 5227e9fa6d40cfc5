"""Own data through /train, and own models through the server."""

import io
import json
import re
import sys

import numpy as np
import pytest
import safetensors.torch
from PIL import Image

import aeviz
from tests.browser.driving import draw_seven, go, pick, press, settle, shows, unfold, upload, visit
from tests.support import TINY, app_server, ask, encoded, free_port, host_cookie, serving, wait_until, zipped

pytestmark = pytest.mark.slow

PAIR = ["mine-beta1", "mine-beta8"]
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
        page.get_by_text("72 training and 8 test images").wait_for()
        assert "readme.txt" in page.get_by_role("list", name="How it is read").inner_text()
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
        assert menus == ["Reconstruct", "Generate", "ELBO", "Manifold", "Traverse", "Compare", "Explore"]
        scenes = ["reconstruct", "holes", "gap", "manifold", "traverse", "latents", "explore"]
        for menu, scene in zip(menus, scenes, strict=True):
            page.locator(".links").get_by_role("link", name=menu).click()
            settle(page, scene)
            if menu == "Compare":
                unfold(page)
            assert "my-my-shapes-vae-2" in [each.input_value() for each in page.locator("select").all()]
            assert page.locator(".stage figure").count() >= 2
            assert "failed" not in page.get_by_role("alert").inner_text()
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
        assert shows(page, "Autoencoder: output", model.reconstruct(x[None, None]))
        assert page.evaluate("most") == 1


def test_five_lines_open_the_app_on_any_networks(page, home):
    port = free_port()
    with serving([sys.executable, "-c", FIVE_LINES.format(port=port)], port, home) as url:
        visit(page, f"{url}/traverse")
        x = draw_seven(page)
        assert page.get_by_role("combobox").input_value() == "my-model"
        assert shows(page, "Decoded", (0.003 * x.sum()).sigmoid())


def test_a_wrapped_model_is_compared_with_a_shipped_one(page, home):
    port = free_port()
    with serving([sys.executable, "-c", FIVE_LINES.format(port=port)], port, home) as url:
        visit(page, f"{url}/compare")
        assert page.get_by_text("wrapped autoencoder").is_visible()
        unfold(page)
        pick(page, "Left model", "vae-5")
        assert [each.input_value() for each in page.locator("select[aria-label$=model]").all()] == ["vae-5", "my-model"]


def test_the_map_of_sorted_data_draws_every_class_and_says_that_it_is_a_sample(page, mnist, home):
    model = aeviz.train(TINY.but(latents=2), data=mnist[:512])
    aeviz.save(model, test=mnist[mnist.labels[:5400].argsort()])
    page.add_init_script("""{
      const write = CanvasRenderingContext2D.prototype.fillText;
      window.written = [];
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        written.push(text);
        return write.call(this, text, ...place);
      };
    }""")
    with app_server(home) as url:
        visit(page, f"{url}/generate", "Two maps")
        page.evaluate("written.length = 0")
        pick(page, "Model", "tiny")
        page.get_by_text("a sample of").wait_for()
        written = page.evaluate("written")
        assert min(written.count(str(digit)) for digit in range(10)) > 0.06 * len(written)


def test_no_latent_is_called_unused_for_want_of_test_images(page, mnist, home):
    few = aeviz.save(aeviz.load("vae-2"), test=mnist[:1])
    with app_server(home) as url:
        visit(page, f"{url}/aeviz/traverse.html")
        pick(page, "Model", few.name)
        assert page.locator(".latents .slider:not(.idle)").count() == 2


def array_file(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def runs_of(url):
    return json.loads(ask(f"{url}/aeviz/api/runs")[1])


def test_an_option_settles_an_upload_and_one_press_compares_two_betas(page, mnist, home):
    with app_server(home) as url:
        visit(page, f"{url}/train")
        upload(page, "centred.npy", array_file(mnist.images[:200] - 0.5))
        page.get_by_text("no usual range").wait_for()
        page.get_by_label("Pixel range").fill("-0.5, 0.5")
        page.get_by_label("Name").fill("mine")
        page.get_by_text("scaled from -0.5..0.5").wait_for()
        page.get_by_label("Steps").fill("60")
        page.get_by_role("button", name="Train and compare").dblclick()
        settle(page, "latents")
        unfold(page)
        assert [each.input_value() for each in page.locator("select[aria-label$=model]").all()] == PAIR
        assert [run["name"] for run in runs_of(url)] == PAIR
    assert [(aeviz.load(name).recipe.beta, aeviz.load(name).recipe.pixel_range[0]) for name in PAIR] == [
        (1, -0.5),
        (8, -0.5),
    ]


def test_train_waits_for_an_upload_and_the_model_follows_the_visitor(page, mnist, home):
    with app_server(home) as url:
        visit(page, f"{url}/train")
        page.get_by_label("Steps").fill("60")
        file = {"name": "late.npy", "mimeType": "application/octet-stream", "buffer": array_file(mnist.pixels[:200])}
        page.locator("input[type=file]").set_input_files(file)
        press(page, "Train")
        go(page, "Reconstruct", "reconstruct")
        page.get_by_text("my-late-vae-2 is trained").wait_for()
        assert page.locator("option", has_text="my-late-vae-2").count() == 1


def test_a_run_is_resumed_after_a_restart(page, home):
    port = free_port()
    with app_server(home, port=port) as url:
        visit(page, f"{url}/train")
        page.get_by_label("Steps").fill("20000")
        press(page, "Train")
        page.get_by_text(": step").wait_for()
    snapshot = wait_until(lambda: list(home.glob("interrupted/*.safetensors")))[0]
    reached = int(safetensors.torch.load_file(snapshot)["steps"])
    with app_server(home, port=port) as url:
        visit(page, f"{url}/train")
        page.get_by_text("my-mnist-vae-2 was interrupted").wait_for()
        press(page, "Resume")
        assert wait_until(lambda: runs_of(url)[0].get("step")) > reached > 0
        press(page, "Cancel")


def test_the_models_page_renames_downloads_removes_and_imports(page, tiny, mnist, home):
    aeviz.save(tiny, test=mnist[:50])

    def click(name):
        page.get_by_role("button", name=name, exact=True).click()

    with app_server(home) as url:
        page.goto(f"{url}/models")
        page.get_by_role("button", name="Download", exact=True).wait_for()
        assert not page.get_by_role("button", name="Remove", exact=True).count()  # a shipped model
        page.get_by_role("combobox").fill("tiny")
        page.keyboard.press("Enter")
        page.get_by_text("Your digit, rebuilt").wait_for()
        click("Rename")
        page.get_by_label("New name").fill("mine")
        click("Save the name")
        page.get_by_text("tiny is now mine.").wait_for()
        with page.expect_download() as started:
            click("Download")
        click("Remove")
        page.get_by_text("Remove mine?").wait_for()
        assert "mine" in aeviz.list_models()
        click("Yes, remove it")
        page.get_by_text("Removed mine.").wait_for()
        assert "mine" not in aeviz.list_models()
        click("Undo the removal")
        page.get_by_text("Restored mine.").wait_for()
        page.get_by_text("Import a model").click()
        file = {"name": "mine.zip", "mimeType": "application/zip", "buffer": started.value.path().read_bytes()}
        page.locator("input[type=file][accept*=zip]").set_input_files(file)
        page.get_by_text("Imported mine-run2.").wait_for()
        page.close()
    assert aeviz.list_models()[-2:] == ["mine", "mine-run2"]


def test_a_visitor_cannot_manage_the_hosts_models(page, tiny, mnist, home):
    aeviz.save(tiny, test=mnist[:50])
    with app_server(home, "--room", "--allow-training") as url:
        ask(f"{url}/aeviz/api/models/tiny/shared", b"true", **host_cookie(url, home))
        visit(page, url)  # which hands out the visitor's cookie
        page.goto(f"{url}/models")
        page.get_by_role("combobox").fill("tiny")
        page.keyboard.press("Enter")
        page.get_by_text("4 latents").wait_for()
        page.get_by_role("button", name="Download", exact=True).wait_for(state="detached")
        assert not page.get_by_role("button", name=re.compile("Rename|Remove")).count()
        assert not page.get_by_text("Import a model").count()
        page.close()  # before the server stops under a page that is still loading its charts
