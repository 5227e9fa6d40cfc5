"""Tables, signals and embeddings on Reconstruct, Traverse and Manifold, with every number checked against PyTorch."""

import re

import pytest
import torch
from torch.special import ndtri

import aeviz
from aeviz.ui.features.models import entry
from tests import vector_models
from tests.browser.driving import (
    canvas,
    download,
    drag,
    number,
    open_light,
    press,
    settle,
    slide,
    table,
    unfold,
    words,
)
from tests.browser.light_server import light_server

pytestmark = pytest.mark.slow

KINDS = ["table", "signal", "vector"]
GRADE = vector_models.STAFF.columns[2]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    home = tmp_path_factory.mktemp("kinds")
    return home, {kind: vector_models.saved(kind, home) for kind in KINDS}


@pytest.fixture(scope="module")
def url(browser, library):
    with light_server(library[0]) as address:
        yield address


@pytest.fixture(scope="module")
def models(library):
    return library[1]


def values(page, name, model):
    """What a picture shows, from its CSV."""
    columns, *rows = table(page, name)
    page.keyboard.press("Escape")
    assert tuple(columns) == model.kind.columns

    def read(column, cell):
        return model.kind.categories[column].index(cell) if column in model.kind.categories else float(cell or "nan")

    return torch.tensor([list(map(read, columns, row)) for row in rows])


def agree(model, found, expected):
    return ((found - expected) / torch.tensor(model.kind.scale)).abs().max() < 0.01


def described(page, name):
    return canvas(page, name).get_attribute("aria-description")


@pytest.mark.parametrize("name", [*KINDS, "tumours-vae", "heartbeats-beta"])
def test_a_spoilt_example_is_rebuilt_as_pytorch_does_and_closer_to_the_sound_one(name, page, url, models):
    model = models[name] if name in KINDS else aeviz.load(name, "cpu")
    open_light(page, url, "reconstruct", model=model.recipe.name, image=int(name == "table"))  # with no missing cell
    assert "digit" not in words(page, "main")
    sound = values(page, "Fed to the model", model)
    press(page, "Spoil it")
    x, rebuilt = values(page, "Fed to the model", model), values(page, "Autoencoder: output", model)
    assert agree(model, rebuilt, model.reconstruct(x))
    assert (rebuilt - sound)[x != sound].norm() < 0.7 * (x - sound).norm()
    numbers = model.residuals(x)[0, model.scaling.is_number]
    assert number(page, "Off by #") == pytest.approx(float(numbers.square().sum()), abs=0.11)
    unfold(page)
    has_factors = name == "heartbeats-beta"
    assert ("No principal components" if has_factors else f"PCA with {model.latents} numbers") in words(page)


def test_a_row_is_written_in_its_units_and_can_be_changed_by_hand(page, url, models):
    page.add_init_script("""{
      const write = CanvasRenderingContext2D.prototype.fillText;
      window.written = [];
      CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        written.push(text);
        return write.call(this, text, ...place);
      };
    }""")
    model, first = models["table"], vector_models.dataset("table").values[0]
    open_light(page, url, "reconstruct", model="my-table")
    grade = vector_models.STAFF.categories[GRADE][int(first[2])]
    assert {*model.kind.columns, f"{first[0]:.0f}", "missing", grade} <= set(page.evaluate("written"))
    assert "years: missing" in described(page, "Fed to the model")
    assert agree(model, values(page, "Autoencoder: output", model), model.reconstruct(first[None]))
    canvas(page, "Fed to the model").focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
        settle(page)
    assert described(page, "Fed to the model").startswith(GRADE)
    drag(page, canvas(page, "Fed to the model"), [(0.6, 0.95), (1, 0.95)])
    x = values(page, "Fed to the model", model)[0]
    assert float(x[0] - first[0]) == pytest.approx(0.25 * model.kind.scale[0], rel=1e-3)
    assert x[2] == (first[2] + 1) % 3
    assert float(x[5]) == pytest.approx(model.kind.centre[5] + 3 * model.kind.scale[5])


def test_a_slider_says_which_columns_it_moves_and_can_be_named(page, url, models):
    model = models["table"]
    open_light(page, url, "traverse", model="my-table")
    labels = [each.get_attribute("aria-label") for each in page.locator(".latents input").all()]
    body = next(label for label in labels if "height" in label)
    assert re.fullmatch("z. (height, weight|weight, height)", body)
    slide(page, body, 2)
    z = model.encode(vector_models.dataset("table").values[:1])
    z[0, "₁₂".index(body[1])] = 2
    assert agree(model, values(page, "Decoded", model), model.decode(z))
    assert re.search(r"moves .*height \d+\s→\s\d+", words(page))
    press(page, "Name…")
    page.get_by_label(f"Name of {body[:2]}").fill("build")
    page.keyboard.press("Enter")
    page.get_by_role("slider", name=f"{body[:2]} build").wait_for()
    assert f">{body[:2]} build<" in download(page, "Each row sweeps one latent as SVG").read_text("utf-8")
    open_light(page, url, "manifold", model="my-table")
    assert f"{body[:2]} build" in words(page)
    assert "short" in words(page)


def test_a_signals_sliders_name_their_stretches_and_its_manifold_is_curves(page, url, models):
    model = models["signal"]
    open_light(page, url, "traverse", model="my-signal")
    stretches = [range(int(a), int(b)) for a, b in re.findall(r"samples (\d+)–(\d+)", words(page, ".latents"))]
    assert [any(peak in stretch for stretch in stretches) for peak in (16, 35, 60)] == [True, True, False]
    assert download(page, "Decoded as GIF").read_bytes().startswith(b"GIF89a")
    open_light(page, url, "manifold", model="my-signal", grid=2)
    assert "A curve of 64 samples" in described(page, "At the probe")
    corner = ndtri(torch.tensor([[0.25, 0.75]]))
    assert agree(model, values(page, "Every tile, decoded", model)[:1], model.decode(corner))


def test_a_table_that_the_server_runs_keeps_its_missing_cells(page, library, monkeypatch):
    monkeypatch.setattr(entry, "MAX_BROWSER_PARAMETERS", 0)
    model, asked = library[1]["table"], []
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    with light_server(library[0]) as url:
        open_light(page, url, "reconstruct", model="my-table")
        expected = model.reconstruct(vector_models.dataset("table").values[:1])
        assert agree(model, values(page, "Autoencoder: output", model), expected)
    assert "encoder" in asked
