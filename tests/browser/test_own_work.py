"""Own data through /train, and own models through the server."""

import json
import sys

import numpy as np
import pytest
import safetensors.torch
from PIL import Image

import aeviz
from aeviz.ui.features.models import entry
from tests import vector_models
from tests.apps import array_file
from tests.browser.driving import (
    canvas,
    draw_seven,
    go,
    light,
    open_light,
    pick,
    pixels,
    press,
    settle,
    shows,
    unfold,
    upload,
    visit,
    words,
)
from tests.browser.light_server import light_server
from tests.support import TINY, app_server, ask, encoded, free_port, serving, wait_until, zipped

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


@pytest.fixture
def url(home):
    with light_server(home) as address:
        yield address


@pytest.fixture
def digits(mnist, tmp_path):
    """A few, as Train calls them. Opening on all of MNIST would take a process to read it."""
    np.save(tmp_path / "few.npy", mnist.pixels[:40])
    return f"path:{tmp_path / 'few.npy'}"


def runs_of(url):
    return json.loads(ask(f"{url}/aeviz/api/runs")[1])


def test_an_upload_trains_through_a_reload_and_a_restart(page, mnist, digits, home):
    names = ["<img src=x>", "=cmd", *(f"class {number}" for number in range(28))]
    files = {
        f"{names[i % 30]}/{i}.png": encoded(Image.fromarray(x[0].numpy())) for i, x in enumerate(mnist.pixels[:90])
    }
    with app_server(home) as url:
        open_light(page, url, "train", data=digits)
        upload(page, "notes.zip", b"not a zip")
        assert "damaged" in page.get_by_role("alert").inner_text()
        upload(page, "my shapes.zip", zipped(files | {"readme.txt": b"hi"}))
        page.get_by_text("81 training and 9 test images").wait_for()
        assert "readme.txt" in page.get_by_role("list", name="How it is read").inner_text()
        page.get_by_label("Steps").fill("20000")
        press(page, "Train")
        page.get_by_text(": step").wait_for()
        page.reload()
        page.get_by_text(": step").wait_for()
        assert [name for name in names if name not in words(page, ".run-key")] == []
    snapshot = wait_until(lambda: list(home.glob("interrupted/*.safetensors")))[0]
    reached = int(safetensors.torch.load_file(snapshot)["steps"])
    with light_server(home) as url:
        open_light(page, url, "train", data=digits)
        page.get_by_text("my-my-shapes-vae-2 was interrupted").wait_for()
        press(page, "Resume")
        assert wait_until(lambda: runs_of(url)[0].get("step")) > reached > 0
        press(page, "Cancel")
        page.get_by_text("was cancelled").wait_for()


def test_an_option_settles_an_upload_one_press_compares_and_the_models_open_everywhere(page, url, mnist, digits):
    open_light(page, url, "train", data=digits)
    upload(page, "centred.npy", array_file(mnist.images[:200] - 0.5))
    page.get_by_text("no usual range").wait_for()
    page.get_by_label("Size").fill("abc")
    page.keyboard.press("Enter")
    page.get_by_text("Write the size as 32 or 28x20").wait_for()
    page.get_by_label("Size").fill("")
    page.get_by_label("Pixel range").fill("-0.5, 0.5")
    page.get_by_label("Name").fill("mine")
    page.get_by_text("scaled from -0.5..0.5").wait_for()
    page.get_by_label("Latents").fill("200")
    page.get_by_text("Compare takes up to 128 latents").wait_for()
    assert page.get_by_role("button", name="Train and compare").is_disabled()
    page.get_by_label("Latents").fill("2")
    page.get_by_label("Steps").fill("30")
    page.set_default_timeout(240_000)  # two runs, each in a new process
    page.get_by_role("button", name="Train and compare").dblclick()
    settle(page, "latents")
    unfold(page)
    assert [each.input_value() for each in page.locator("select[aria-label$=model]").all()] == PAIR
    assert [run["name"] for run in runs_of(url)] == PAIR
    recipes = [aeviz.load(name).recipe for name in PAIR]
    assert [(recipe.beta, recipe.pixel_range[0]) for recipe in recipes] == [(1, -0.5), (8, -0.5)]

    go(page, "Train", "train")
    page.locator(".links a").first.wait_for()
    true, rebuilt = pixels(page, "Reconstructions")[:28], pixels(page, "Reconstructions")[29:]
    assert (true - rebuilt).square().mean() < (true - true.mean()).square().mean()
    scenes = {"Reconstruct": "reconstruct", "Generate": "holes", "ELBO": "gap", "Manifold": "manifold"}
    scenes |= {"Traverse": "traverse", "Compare": "latents", "Explore": "explore"}
    assert page.locator(".links a").all_inner_texts() == list(scenes)
    for menu, scene in scenes.items():
        page.locator(".links").get_by_role("link", name=menu).click()
        settle(page, scene)
        if menu == "Compare" and not page.locator("select[aria-label$=model]").count():
            unfold(page)
        assert PAIR[1] in [each.input_value() for each in page.locator("select").all()], menu
        assert page.locator(".stage figure").count() >= 2, menu
        assert "failed" not in page.get_by_role("alert").inner_text(), menu
        go(page, "Train", "train")


def test_train_asks_for_the_kind_waits_for_a_table_and_the_model_follows_the_visitor(page, url, digits):
    open_light(page, url, "train", data=digits)
    upload(page, "windows.npy", array_file(vector_models.dataset("signal").values))
    assert "kind" in words(page, ".refusal")
    pick(page, "Kind", "signal")
    page.get_by_text("and 40 test signals").wait_for()
    assert page.get_by_role("combobox", name="Recipe").input_value() == "signal"
    assert not page.get_by_label("Pixel range").is_visible()
    assert "A curve of 64 samples" in canvas(page, "Preview").get_attribute("aria-description")

    lines = [f"{1000 + 7 * i}.5,{'' if i == 3 else i % 17 / 4},{['oak', 'ash'][i // 50]}" for i in range(100)]
    content = "\n".join(["mass,girth,wood", *lines]).encode()
    page.locator("input[type=file]").set_input_files({"name": "late.csv", "mimeType": "text/csv", "buffer": content})
    page.set_default_timeout(240_000)  # a run in a new process
    press(page, "Train")
    assert words(page, ".head th") == "mass girth wood"
    go(page, "Reconstruct", "reconstruct")
    name = runs_of(url)[0]["name"]
    page.get_by_text(f"{name} is trained").wait_for()
    assert page.locator("option", has_text=name).count() == 1
    assert aeviz.load(name).recipe.kind == "table"
    go(page, "Train", "train")
    assert "mass: " in canvas(page, "Reconstructions").get_attribute("aria-description")


def test_a_large_model_is_served_with_one_request_in_flight(page, url, mnist, monkeypatch):
    monkeypatch.setattr(entry, "MAX_BROWSER_PARAMETERS", 0)
    model = aeviz.train(TINY.but(network="conv", hidden=(8, 8), steps=30), data=mnist[:256])
    model = aeviz.load(aeviz.save(model, test=mnist[:50]))
    open_light(page, url, "reconstruct", model="tiny")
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


def test_five_lines_open_the_app_on_any_networks_and_compare_them_with_shipped_ones(page, home):
    port = free_port()
    with serving([sys.executable, "-c", FIVE_LINES.format(port=port)], port, home) as url:
        visit(page, light(url, "traverse"))
        x = draw_seven(page)
        assert page.get_by_role("combobox").input_value() == "my-model"
        assert shows(page, "Decoded", (0.003 * x.sum()).sigmoid())
        visit(page, light(url, "compare"))
        assert page.get_by_text("wrapped autoencoder").is_visible()
        unfold(page)
        pick(page, "Left model", "vae-5")
        assert [each.input_value() for each in page.locator("select[aria-label$=model]").all()] == ["vae-5", "my-model"]


def test_the_map_of_sorted_data_draws_every_class_and_says_that_it_is_a_sample(page, url, mnist):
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
    open_light(page, url, "generate", scene="holes")
    page.evaluate("written.length = 0")
    pick(page, "Model", "tiny")
    page.get_by_text("a sample of").wait_for()
    written = page.evaluate("written")
    assert min(written.count(str(digit)) for digit in range(10)) > 0.06 * len(written)


def test_no_latent_is_called_unused_for_want_of_test_images(page, url, mnist):
    few = aeviz.save(aeviz.load("vae-2"), test=mnist[:1])
    open_light(page, url, "traverse", model=few.name)
    assert page.locator(".latents .slider:not(.idle)").count() == 2
