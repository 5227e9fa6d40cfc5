"""The course is walked in order: every scene is explained, and nothing is used before it is defined."""

import collections
import functools
import re
import unicodedata

import pytest

from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.formulas import ROLES, typeset
from aeviz.ui.lecture.reading import Question, Reading, read_readings
from aeviz.ui.lecture.scripts import PAGES
from tests.terms import COURSE, SCENES, SPELLING, TERM_OF, as_read, known_at, terms_in

EVERYDAY = {*"=<>+−×|∣≤≥→←±∞π⋅⁻", "FOLDER", "JPEG", "MP3", "RGB", "REINFORCE"}  # signs from school, and proper names
INDICES = set("ijldI")  # and the d of dz, and the I that the definition of 𝒩 explains
each_scene = pytest.mark.parametrize(("slide", "scene"), SCENES, ids=[f"{a.page}/{b.key}" for a, b in SCENES])


def formulas_of(slide, scene):
    return [line["formula"] for line in scene.given.get("lines", ())] or [scene.formula or slide.formula]


@functools.cache
def read_out(latex):
    return typeset(latex)["text"]


def words_of(slide, scene):
    """All that the page says of a scene but its paragraphs. The stage's captions are checked in a browser."""
    reasons = [line["reason"] for line in scene.given.get("lines", ())]
    reasons += [reason for question in scene.reading.questions for reason in question.reasons]
    maths = [read_out(latex) for latex in formulas_of(slide, scene) if latex]
    shown = [scene.title or slide.title, scene.idea, scene.try_this, scene.predict, scene.answer, *scene.choices]
    return " , ".join([scene.tab, *shown, *reasons, *maths])


def paragraphs_of(scene):
    return " ".join([*scene.reading.paragraphs, scene.reading.today])


@each_scene
def test_a_scene_is_explained_in_a_few_short_paragraphs(slide, scene):
    assert 2 <= len(scene.reading.paragraphs) <= 5
    assert max(len(each.split()) for each in scene.reading.paragraphs) < 90
    assert scene.reading.today
    assert set(re.findall(r"\{(\w+)\|", paragraphs_of(scene) + scene.reading.listing)) <= set(ROLES)


@each_scene
def test_no_term_is_used_before_it_is_defined(slide, scene):
    known = known_at()[slide.page, scene.key]
    assert terms_in(words_of(slide, scene)) - known == set()
    assert terms_in(paragraphs_of(scene)) - known == set()
    definitions = [term.definition for term in COURSE.glossary if term.name in known]
    assert terms_in(" , ".join(definitions)) - known == set()


@each_scene
def test_every_acronym_and_symbol_is_in_the_glossary(slide, scene):
    rest = SPELLING.sub(" ", as_read(f"{words_of(slide, scene)} {paragraphs_of(scene)}"))
    symbols = [c for c in rest if re.match("GREEK|MATHEMATICAL|DOUBLE-STRUCK|SCRIPT", unicodedata.name(c, ""))]
    signs = [c for c in rest if unicodedata.category(c) == "Sm"]
    assert {*symbols, *signs, *re.findall(r"\b[A-Z][A-Z\d]+\b", rest)} - EVERYDAY == set()
    assert [each for each in scene.reading.defined if each not in TERM_OF] == []


@each_scene
def test_the_text_names_each_letter_of_the_formula(slide, scene):
    upright = r"\\(?:mathrm|text|operatorname|begin|end)\{[^}]*\}|\\math(?:cal|bb)\{.\}|\\[A-Za-z]+"
    letters = set(re.findall("[A-Za-z]", re.sub(upright, "", " ".join(formulas_of(slide, scene)))))
    so_far = [paragraphs_of(each) for other, each in SCENES[: SCENES.index((slide, scene)) + 1] if other is slide]
    named = set(re.findall(r"(?<![A-Za-z'])[A-Za-z](?![A-Za-z])", as_read(" ".join(so_far))))
    assert letters - named - known_at()[slide.page, scene.key] - INDICES == set()


def test_every_term_is_introduced_and_has_its_spellings_to_itself():
    assert {term.name for term in COURSE.glossary} == set().union(*known_at().values())
    owners = collections.Counter(spelling for term in COURSE.glossary for spelling in set(term.spellings))
    assert [spelling for spelling, count in owners.items() if count > 1] == []


@each_scene
def test_each_colour_of_a_formula_has_a_line_of_pytorch(slide, scene):
    in_formula = set(re.findall(rf"\\({'|'.join(ROLES)})\{{", " ".join(formulas_of(slide, scene))))
    assert scene.reading.listing or not any(formulas_of(slide, scene))
    assert in_formula - set(re.findall(r"\{(\w+)\|", scene.reading.listing)) == set()


@each_scene
def test_each_wrong_choice_has_its_reason(slide, scene):
    asked = {scene.choices, *(version.choices for version in scene.versions.values())}
    assert scene.asks or not scene.predict
    assert {question.choices for question in scene.reading.questions} == asked - {(), None}
    for question in scene.reading.questions:
        assert [i for i, reason in enumerate(question.reasons) if not reason] == [question.right]


def test_every_text_belongs_to_a_scene():
    files = [path for path in (PAGES / "reading").glob("*.md") if path.stem != "glossary"]
    written = {(path.stem, scene) for path in files for scene in read_readings(path)}
    assert written == {(slide.page, scene.key) for slide, scene in SCENES}


def test_a_scene_ends_with_the_terms_that_the_next_one_brings():
    last = COURSE.page_data("primer")["slide"]["scenes"][-1]["reading"]["next"]
    assert last["title"] == "Generate"
    assert {"variational autoencoder", "prior"} <= set(last["defined"])


TEXT = """# A page

```python
a = 1
```

## one

A **{code|term}**,
wrapped.

> It matters.

- [ ] No: never
  Since it
  does.
- [x] Yes
"""


@pytest.mark.parametrize("saved", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "  \n").rstrip()])
def test_a_text_is_read_however_it_was_saved(saved, tmp_path):
    (tmp_path / "page.md").write_bytes(saved.encode())
    question = Question(("No: never", "Yes"), ("Since it does.", ""), 1)
    expected = Reading(("A **{code|term}**, wrapped.",), "It matters.", "a = 1", (question,))
    assert read_readings(tmp_path / "page.md") == {"one": expected}


@pytest.mark.parametrize(
    ("key", "has_listing", "asks"),
    [("idea = 'Mine.'", True, True), ("formula = 'a = b'", False, True), ("predict = 'Why?'", True, False)],
)
def test_a_course_keeps_only_what_its_words_leave_true(key, has_listing, asks, tmp_path):
    (tmp_path / "course.toml").write_text(f"[[page]]\nname = 'denoise'\n[[page.scene]]\n{key}")
    (scene,) = load_course(tmp_path / "course.toml").slides["denoise"].scenes
    assert scene.reading.paragraphs
    assert bool(scene.reading.listing) == has_listing
    assert scene.asks == asks


def test_a_course_can_leave_the_text_out(tmp_path):
    (tmp_path / "course.toml").write_text("[[page]]\nname = 'denoise'\n[[page.scene]]\nreading = false")
    data = load_course(tmp_path / "course.toml").page_data("denoise")
    assert data["slide"]["scenes"][0]["reading"] is None
    assert data["glossary"] == []
