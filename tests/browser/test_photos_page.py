"""The Photos page, and the browser's convolutions, held to PyTorch."""

from dataclasses import asdict

import pytest
import torch
from PIL import Image

import aeviz
from aeviz.model.layers import layers_of
from aeviz.ui.lecture.slides import WIDGETS
from benchmarks.photos import against_bicubic, as_batch, psnr
from tests.apps import listed
from tests.browser.driving import (
    canvas,
    check,
    colours,
    drag,
    light,
    number,
    press,
    settle,
    slide,
    upload,
    visit,
    words,
)
from tests.support import encoded
from tests.test_pretrained import small_vae

pytestmark = pytest.mark.slow
ONE_LEVEL = 1 / 255
ASTRONAUT = WIDGETS / "photos" / "samples" / "astronaut.jpg"


def differs(page, name, expected):
    return (colours(page, name) - expected[0]).abs().max()


def test_the_scenes_draw_what_pytorch_does_and_the_photo_stays_here(page, url):
    model, photo = aeviz.load("photos", "cpu"), Image.open(ASTRONAUT).rotate(90)
    x, z = as_batch(photo), model.encode(as_batch(photo))
    visit(page, light(url, "photos"))
    sent = []
    page.on("request", lambda request: request.method == "GET" or sent.append(request.url))
    upload(page, "broken.jpg", b"no picture")
    assert "cannot read broken.jpg" in words(page, ".notice")
    upload(page, "mine.png", encoded(photo))
    page.get_by_role("radio", name="Your photo").wait_for()
    settle(page)
    assert differs(page, "The reconstruction", model.decode(z)) <= ONE_LEVEL
    assert number(page, r"Bicubic\s+#") == pytest.approx(against_bicubic(model, photo)[1], abs=0.1)
    patches = torch.nn.functional.unfold(x, 8, stride=8)[0].T
    left_out = torch.linalg.svdvals(patches - patches.mean(0))[4:].square().sum() / x.numel()
    assert number(page, r"PCA\s+#") == pytest.approx(-10 * float(left_out.log10()), abs=0.15)

    press(page, "One cell")
    assert number(page, "It sees # pixels") == 64

    press(page, "Paint")
    drag(page, canvas(page, "The picture"), [(0.2, 0.2), (0.5, 0.3)])
    stroke = colours(page, "The picture")
    assert (stroke - model.decode(z)[0])[:, :120].abs().max() > 0.1
    assert (stroke - model.decode(z)[0])[:, 140:].abs().max() <= ONE_LEVEL
    page.reload()  # which decodes the whole code, where the brush decoded only what it touched
    settle(page)
    assert torch.equal(colours(page, "The picture"), stroke)

    press(page, "Slide")
    check(page, "Channel 3")
    slide(page, "Add to every cell", 1.5)
    assert differs(page, "The picture", model.decode(z + torch.tensor([0, 0, 1.5, 0]).view(4, 1, 1))) <= ONE_LEVEL

    press(page, "Swap")
    page.get_by_role("radio", name="An astronaut").first.check()
    slide(page, "Size of the disc", 1)
    slide(page, "Blend", 0.5)
    other = model.encode(as_batch(Image.open(ASTRONAUT)))
    assert psnr(colours(page, "The picture"), model.decode((z + other) / 2)[0]) > 45  # JPEG decoders differ a little

    press(page, "Mirror")
    check(page, "Sideways")
    assert differs(page, "Mirror the photo, then encode", model.reconstruct(x.flip(-1))) <= ONE_LEVEL
    assert differs(page, "Encode, then mirror the code", model.decode(z.flip(-1))) <= ONE_LEVEL

    press(page, "The prior")
    press(page, "Sample the prior")
    assert abs(number(page, "Now it is #")) < 0.15
    assert sent == []


def test_a_downloaded_model_has_a_preview_and_then_its_true_picture(page, url, tmp_path):
    small_vae(latent_channels=6).save_pretrained(tmp_path)
    model, x = aeviz.load(f"hf:{tmp_path}", "cpu"), as_batch(Image.open(ASTRONAUT))
    visit(page, light(url, "photos"), "Slide")
    upload(page, "mine.png", encoded(Image.open(ASTRONAUT)))
    press(page, "Download Stable Diffusion's VAE")
    page.get_by_role("textbox").fill(str(tmp_path))
    press(page, "Download")
    page.get_by_role("radio", name="Channel 6").check()
    settle(page)
    held = []
    page.route("**/api/photos/decode*", lambda route: held.append(route), times=1)
    before = colours(page, "The picture")
    with page.expect_request("**/api/photos/decode*"):
        page.get_by_role("slider").fill("2")
    assert "linear preview" in words(page)
    assert not torch.equal(colours(page, "The picture"), before)
    held[0].continue_()
    settle(page)
    z = model.encode(x)
    z[:, 5] += 2
    assert "linear preview" not in words(page)
    assert differs(page, "The picture", model.decode(z)) <= ONE_LEVEL
    press(page, "One cell")
    assert "It sees the whole picture" in words(page)


def test_a_conv_recipe_runs_in_the_browser(page, url, cats):
    recipe = aeviz.Recipe(name="mine", network="conv", hidden=(5, 6, 7), latents=3, steps=3, examples=0)
    model = aeviz.train(recipe, data=cats.values[:8, :, :27, :21].contiguous(), device="cpu")
    aeviz.save(model)
    assert listed("mine")["layers"]
    x = cats[:2].images[..., :27, :21].requires_grad_()
    z = model.encode(x).requires_grad_()
    given = {
        "layers": [list(map(asdict, half)) for half in layers_of(recipe, model.shape)],
        "weights": {key: {"shape": v.shape, "values": v.flatten().tolist()} for key, v in model.state_dict().items()},
        "rows": [x.flatten().tolist(), z.flatten().tolist()],
    }
    script = """async ({ layers: [encoder, decoder], weights, rows }) => {
      const halves = (await import("/aeviz/widgets/maths/dense.js")).denseNetworks({ encoder, decoder }, weights);
      return Object.values(halves).flatMap(({ run, back }, i) => {
        const [given, output] = [Float32Array.from(rows[i]), run(Float32Array.from(rows[i]))];
        return [[...output], [...back(given.slice(0, given.length / 2), output.slice(output.length / 2).fill(1))]];
      });
    }"""
    page.goto(f"{url}/aeviz/catalog.json")
    h, drawn = model.heads(x), model.logits(z)
    expected = [h, torch.autograd.grad(h[0].sum(), x)[0][0], drawn, torch.autograd.grad(drawn[0].sum(), z)[0][0]]
    for found, wanted in zip(page.evaluate(script, given), expected, strict=True):
        assert torch.allclose(torch.tensor(found).float(), wanted.flatten(), atol=1e-3)
