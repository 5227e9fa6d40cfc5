"""Adding a scene as the manual does, what scenes need of a model, and finding one by name."""

import re
import shutil
from typing import get_args

import pytest

from aeviz.errors import AevizError
from aeviz.ui.lecture import scripts, slides
from aeviz.ui.lecture.course import load_course
from tests.commands import command
from tests.support import ROOT

MANUAL = (ROOT / "docs" / "extending.md").read_text("utf-8").partition("\n## A scene\n")[2]
WIDGET, PAGE, ENTRY = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)[:3]


def summary(*can, **recipe):
    data = {"shape": [1, 28, 28], "kind": {"name": "image"}, "source": None}
    return {"can": can, "recipe": recipe, "shipped": False, "layers": None} | data


@pytest.fixture
def pages(tmp_path, monkeypatch):
    """A folder of pages, with the manual's widget beside the others."""
    shutil.copytree(ROOT / "pages", tmp_path / "pages")
    shutil.copytree(slides.WIDGETS / "scenes", tmp_path / "widgets" / "scenes")
    (tmp_path / "widgets" / "scenes" / "shrink.js").write_text(WIDGET, "utf-8")
    monkeypatch.setattr(scripts, "PAGES", tmp_path / "pages")
    monkeypatch.setattr(slides, "WIDGETS", tmp_path / "widgets")
    return tmp_path / "pages"


def test_the_scene_of_the_manual_joins_a_running_course_with_its_needs(pages):
    before = load_course()
    assert before.refreshed() is before
    (pages / "shrink.py").write_text(PAGE, "utf-8")
    course = before.refreshed()
    assert list(course.chapters)[-1] == "shrink"
    assert "shrink" in course.scenes_for(summary("input", "sample", latents=5))
    assert "shrink" not in course.scenes_for(summary("input", "sample", latents=2))
    assert "shrink" not in course.scenes_for(summary("input", latents=5))
    assert "shrink" not in course.scenes_for(summary("input", "sample"))


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ('"shrink"', '"shirnk"', "line 8: There is no widget 'shirnk'. Did you mean 'shrink'"),
        ('"sample"', '"sampel"', "line 8: There is no ability 'sampel'. Did you mean 'sample'"),
        ("put(", "set_to(", "line 15: NameError: name 'set_to' is not defined"),
        ("2),),", "2),", "SyntaxError"),
    ],
)
def test_a_mistake_in_a_script_is_shown_on_its_page_and_harms_no_other(right, wrong, told, pages):
    (pages / "shrink.py").write_text(PAGE.replace(right, wrong), "utf-8")
    course = load_course()
    assert told in course.slides["shrink"].error
    assert "pages/shrink.py" in course.slides["shrink"].scenes[0].given["html"]
    assert [page for page, slide in course.slides.items() if slide.error] == ["shrink"]


def test_a_site_is_not_exported_with_a_broken_page(pages, tmp_path):
    (pages / "shrink.py").write_text(PAGE.replace('"shrink"', '"shirnk"'), "utf-8")
    assert "There is no widget 'shirnk'" in command("export", tmp_path / "site").stderr
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("model", "scenes"),
    [
        (summary(), ""),
        (summary("input", "top"), "reconstruct topk"),
        (summary("input", "noise"), "denoise reconstruct"),
        (summary("map", "classify", latents=2), "traverse"),
        (summary("map", "posterior", latents=1, beta_start=None), "budget factors latents scores traverse"),
        (summary("map", "posterior", latents=2, beta_start=9), "factors latents manifold rotate scores traverse"),
        (summary("input", "evidence", latents=2), "estimate gap reconstruct tighter"),
    ],
)
def test_a_model_fits_the_scenes_whose_needs_it_meets(model, scenes):
    assert load_course().scenes_for(model) == scenes.split()


def test_the_manual_lists_every_ability():
    assert [each for each in get_args(slides.Ability) if f"`{each}`" not in MANUAL] == []


def test_any_scene_is_found_by_name_with_its_formulas():
    course = load_course(ROOT / "examples" / "twenty-minutes.toml")
    assert course.scene_slide("reconstruct").scenes[0].idea.startswith("Eight numbers")
    assert course.scene_slide("faces/manifold").page == "faces"
    left_out = course.scene_slide("rotate")
    assert [scene["widget"] for scene in course.page_data(left_out)["slide"]["scenes"]] == ["rotate"]
    assert set(left_out.formulas) <= set(course.formulas(left_out.page))
    with pytest.raises(AevizError, match="Did you mean 'rotate'"):
        course.scene_slide("rotat")
