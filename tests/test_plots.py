"""The Plotly figures hold the numbers that they claim, and the formulas are typeset with their roles."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest

import aeviz
from aeviz import plots
from aeviz.analysis.disentanglement import information
from aeviz.datasets import NAMED, STAGES
from aeviz.experiments.sweep_report import write_summary
from aeviz.ui.features.models.summaries import BUILT_IN
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.formulas import typeset
from aeviz.ui.lecture.scripts import slide_of
from tests.support import TINY


def test_the_latent_map_has_the_codes_under_their_own_numbers(tiny, mnist):
    data = aeviz.Dataset("own", mnist.pixels[:50], mnist.labels[:50] % 2, label_names=("<b>even", "$odd$"))
    figure = plots.latent_map(tiny, data, latents=(3, 1))
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("z4", "z2")
    assert np.allclose(figure.data[1].x, tiny.encode(data.pixels)[data.labels == 1, 3])
    assert [trace.name for trace in figure.data] == ["&lt;b&gt;even", "&#36;odd&#36;"]


def test_learning_curves_have_every_term_of_every_model(tiny):
    figure = plots.learning_curves(tiny, "vae-2")
    assert [note.text for note in figure.layout.annotations] == ["loss", "distortion", "rate", "beta"]
    assert list(figure.data[4].y) == [row["rate"] for row in tiny.history]
    assert figure.data[5].name == "vae-2"


def test_the_factor_heat_map(cats, tiny):
    model = aeviz.load("cats-beta")
    (cells,) = plots.factor_heat_map(model, cats).data
    assert np.allclose(cells.z, information(model.encode(cats.pixels), cats.factors))
    assert cells.y == cats.factor_names
    with pytest.raises(aeviz.AevizError, match="no true factors"):
        plots.factor_heat_map(tiny)


def test_a_sweeps_page_is_one_file_with_every_varied_field(mnist, tmp_path):
    recipes = [TINY.but(name=f"run{i}", beta=1 + i % 2, latents=2 + i // 2, steps=2) for i in range(4)]
    for recipe in recipes:
        aeviz.save(aeviz.train(recipe, data=mnist[:64]), tmp_path / recipe.name, test=mnist[:20])
    page = write_summary(recipes, ["beta", "latents"], tmp_path, {})[-1].read_text("utf-8")
    assert all(f'"name":"beta = {beta}, latents = {latents}"' in page for beta in (1, 2) for latents in (2, 3))
    assert "Rate against distortion" in page
    assert 'alt="A column for each run"' in page
    assert "<script src" not in page
    assert len(page) > 10**6


def test_a_formula_has_its_roles_and_words():
    made = typeset(r"\decoder{f_\theta(z)} = \frac{\noise{a}}{b}")
    groups = [(group.get("data-symbol"), len(group)) for group in ET.fromstring(made["svg"])]
    assert groups[0] == ("decoder", 5)
    assert ("noise", 1) in groups
    assert made["text"] == "f sub θ ( z ) = a over b"


@pytest.mark.parametrize("page", load_course().chapters)
def test_every_formula_of_the_lecture_is_understood(page):
    assert [latex for latex in slide_of(page).formulas if "\\" in typeset(latex)["text"]] == []
    assert slide_of(page).scenes or page == "models"


def test_the_catalog_knows_every_built_in_data_set():
    assert {name: each.is_drawable for name, each in BUILT_IN.items()} == {name: name in STAGES for name in NAMED}
