"""A course's file: what it can change, and what a mistake in it is told."""

import pytest

from aeviz.errors import AevizError
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.scripts import script_times, slide_of
from tests.browser.driving import link_of
from tests.support import ROOT, encoded, run, seven

EXAMPLE = ROOT / "examples" / "twenty-minutes.toml"
PAGE = '[[page]]\nname = "compare"\n'
SCENE = PAGE + "[[page.scene]]\n"


def link(page="compare", **settings):
    text = link_of({"page": page, "settings": settings, "digit": 3}, 2)
    return f"link = 'http://127.0.0.1:8501/aeviz/{page}.html?link={text}'\n"


@pytest.fixture
def course(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return load_course(tmp_path / "mine.toml")

    return written


def test_the_lecture_is_a_course_of_every_page_as_its_script_has_it():
    lecture = load_course()
    assert set(lecture.slides) == set(script_times())
    assert "class" not in lecture.chapters
    assert list(dict.fromkeys(lecture.chapters.values())) == ["", "Compress", "Generate", "Disentangle", "Your own"]
    assert all(slide.scenes == slide_of(page).scenes for page, slide in lecture.slides.items())


def test_every_prediction_can_be_put_to_the_class():
    scenes = [scene for slide in load_course().slides.values() for scene in slide.scenes if scene.predict]
    assert len(scenes) > 30
    assert [scene.key for scene in scenes if not 2 <= len(set(scene.choices)) <= 6] == []


def test_a_course_chooses_orders_and_rewords_scenes(course):
    text = SCENE + "name = 'rotate'\nidea = 'Drehen'\npredict = 'Und?'\n[[page.scene]]\n" + link(scene="latents")
    mine = course(text + "[[page]]\nname = 'again'\nfrom = 'compare'\ntitle = 'Twice'\nformula = '\\beta'\n")
    turn, drag = mine.slides["compare"].scenes
    assert (turn.key, turn.idea, turn.predict, turn.answer, turn.choices) == ("rotate", "Drehen", "Und?", "", ())
    assert drag.key == "latents"
    assert drag.start.startswith("2.")
    assert drag.idea == slide_of("compare").scenes[0].idea
    again = mine.slides["again"]
    assert list(mine.chapters) == ["compare", "again"]
    assert again.source == "compare"
    assert {(scene.title or again.title, scene.formula or again.formula) for scene in again.scenes} == {
        ("Twice", r"\beta")
    }


def test_a_file_saved_on_windows_is_the_same_course(course):
    assert course(EXAMPLE.read_text("utf-8").replace("\n", "\r\n"), "utf-8-sig") == load_course(EXAMPLE)


def test_markdown_has_typeset_latex_and_pictures_and_its_html_stays_text(course, tmp_path):
    (tmp_path / "my 7.png").write_bytes(encoded(seven()))
    text = (
        "# Read\n$x^2$ costs $5 or $6. <script>a()</script> [b](javascript:c()) ![A 7](<my 7.png>)\n\n$$\\prior{p(z)}$$"
    )
    (tmp_path / "notes.md").write_text(text)
    html = course("[[page]]\nname = 'read'\nfile = 'notes.md'").slides["read"].scenes[0].given["html"]
    assert html.count("<svg") == 2
    assert 'data-symbol="prior"' in html
    assert "costs $5 or $6" in html
    assert "&lt;script&gt;" in html
    assert "<a" not in html
    assert 'src="data:image/png;base64,' in html
    assert "<h2>" in html


MISTAKES = [
    ("", "page: this is missing"),
    ("[page]\nname = 'home'", "[[page]]"),
    (PAGE + "title = a\n", "line 3"),
    (PAGE + "[[page]]\nname = 'hmoe'", "page 2 ('hmoe'): There is no page 'hmoe'. Did you mean 'home'"),
    (PAGE + "titel = 'a'", "page 1 ('compare'), titel: there is no such key"),
    (PAGE + PAGE, "page 2 ('compare'): This name is taken"),
    ("[[page]]\nname = '../x'\nmarkdown = 'a'", "page 1 ('../x'), name: it must be able to stand in an address"),
    (SCENE + "name = 'rotat'", "page 1 ('compare'), scene 1 ('rotat'): There is no scene 'rotat'"),
    (SCENE + "idea = 'a'", "scene 1: Give the scene's name"),
    (SCENE + "name = 'rotate'\nidea = 3", "scene 1 ('rotate'), idea:"),
    (SCENE + "name = 'rotate'\n[[page.scene]]\nname = 'rotate'", "scene 2 ('rotate'): It is on this page already"),
    (SCENE + link()[:-12] + "'", "scene 1: The link is damaged"),
    (SCENE + link("denoise"), "The link is of the page 'denoise'"),
    (SCENE + "name = 'rotate'\n" + link(scene="match"), "The link is of the scene 'match'"),
    (SCENE + link(scene="match", left="gone"), "names the model 'gone'"),
    (PAGE + 'formula = "\\beta"', "page 1 ('compare'), formula: a backslash was lost"),
    (PAGE + 'formula = "\\mu"', "single quotes"),
    (PAGE + "formula = '\\frac{a'", "page 1 ('compare'): The braces do not match"),
    ("[[page]]\nname = 'a'\nmarkdown = '$\\betta$'", "page 1 ('a'): \\betta is unknown"),
    ("[[page]]\nname = 'a'\nfile = 'no.md'", "page 1 ('a'): Cannot read"),
    ("[[page]]\nname = 'a'\nmarkdown = '![](no.png)'", "There is no picture 'no.png'"),
    (PAGE + "#" * 2**20, "the limit is 1 MiB"),
]


@pytest.mark.parametrize(("text", "told"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_told_with_its_entry(text, told, course):
    with pytest.raises(AevizError) as error:
        course(text)
    assert str(error.value).startswith("mine.toml")
    assert told in str(error.value)


@pytest.mark.parametrize("command", [["app", "--no-browser"], ["export", "site"]])
def test_the_commands_tell_a_mistake_in_one_line(command, tmp_path):
    (tmp_path / "mine.toml").write_text("[[page]]\nname = 'hmoe'")
    done = run(*command, "--course", "mine.toml", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "page 1 ('hmoe')" in done.stderr
    assert not (tmp_path / "site").exists()
