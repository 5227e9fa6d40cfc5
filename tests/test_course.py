"""A course's file: what it can change, and what a mistake in it is told."""

import base64
import json
import re

import pytest

from aeviz.errors import AevizError
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.formulas import typeset
from aeviz.ui.lecture.scripts import script_names, slide_of
from aeviz.ui.lecture.static_page import light_page
from tests.browser.driving import link_of
from tests.commands import command
from tests.support import ROOT, encoded, seven

EXAMPLE = ROOT / "examples" / "twenty-minutes.toml"
PAGE = '[[page]]\nname = "compare"\n'
SCENE = PAGE + "[[page.scene]]\n"
ROTATE = SCENE + "name = 'rotate'\n"
NOTES = "[[page]]\nname = 'a'\n"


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
    assert set(lecture.slides) == set(script_names())
    assert "class" not in lecture.chapters
    chapters = ["", "Compress", "Generate", "Disentangle", "Today", "Your own"]
    assert list(dict.fromkeys(lecture.chapters.values())) == chapters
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


def notes_of(course):
    return course.slides["a"].scenes[0].given["html"]


def test_a_linked_file_is_part_of_its_page(course, tmp_path):
    (tmp_path / "week 9").mkdir()
    (tmp_path / "week 9" / "Übung.pdf").write_bytes(b"%PDF-1.7")
    html = notes_of(course(NOTES + "markdown = '[It](<week 9/Übung.pdf#page=2>)'"))
    assert base64.b64decode(re.search(r'base64,([^"]*)" download="Übung.pdf"', html)[1]) == b"%PDF-1.7"


def test_a_link_does_not_publish_a_file_outside_the_courses_folder(tmp_path):
    (tmp_path / "marks.csv").write_text("private")
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "mine.toml").write_text(NOTES + "markdown = '[It](../marks.csv)'")
    with pytest.raises(AevizError, match="no file in its folder"):
        load_course(tmp_path / "course" / "mine.toml")


def test_a_picture_that_browsers_cannot_show_is_refused(course, tmp_path):
    (tmp_path / "7.tiff").write_bytes(encoded(seven(), "TIFF"))
    with pytest.raises(AevizError, match="Browsers show png"):
        course(NOTES + "markdown = '![](7.tiff)'")


def test_a_link_to_a_page_leads_there_in_the_app_and_on_a_light_page(course):
    links = "[1](compare) [2](compare.html?link=2.a) [3](/models) [4](https://example.org/a.pdf)"
    mine = course(NOTES + f"markdown = '{links}'\n" + PAGE + "[[page]]\nname = 'models'")
    light = json.loads(re.search(r'id="page">(.*?)</script>', light_page(mine.page_data("a")).decode())[1])
    in_app, in_light = (re.findall(r'href="(.*?)"', html) for html in (notes_of(mine), str(light["slide"])))
    assert in_app == ["./compare", "./compare?link=2.a", "./models", "https://example.org/a.pdf"]
    assert in_light == ["./compare.html", "./compare.html?link=2.a", "https://example.org/a.pdf"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"'A high $\beta$'", "A high β"),
        (r'"A high $\\beta$"', "A high β"),
        (r"'$\encoder{q_\varphi(z \mid x)}$, \(\hat x^2\)'", "{encoder|q_{φ}(z ∣ x)}, x\u0302^{2}"),
        (r"'{entangled|$\mu_1$}'", "{entangled|μ_{1}}"),
        (r"'$5 or $6, {x | x > 0}, p(z|x), C:\data\beta'", r"$5 or $6, {x | x > 0}, p(z|x), C:\data\beta"),
        (r'"A line\nin two,\ne.g.\tthis"', "A line\nin two,\ne.g.\tthis"),
    ],
)
def test_words_are_shown_as_meant(written, shown, course):
    assert course(ROTATE + f"idea = {written}").slides["compare"].scenes[0].idea == shown


def test_a_title_can_have_a_symbol(course):
    assert course(PAGE + r"title = 'The $\beta$-VAE'").slides["compare"].title == "The β-VAE"


def test_a_line_of_latex_may_start_with_what_looks_like_the_rest_of_a_command(course):
    assert course(PAGE + "formula = " + "'" * 3 + "\\nabla\nu" + "'" * 3).slides["compare"].formula == "\\nabla\nu"


@pytest.mark.parametrize(
    ("latex", "plainer"),
    [
        (r"\begin{aligned} a &= b \\[4pt] &= c \end{aligned}", r"\begin{align*} a &= b \\ &= c \end{align*}"),
        (r"a &= b \\ &= c", r"\begin{align*} a &= b \\ &= c \end{align*}"),
        (r"\begin{eqnarray} a &=& b \end{eqnarray}", r"\begin{array}{rcl} a &=& b \end{array}"),
        (r"$$a \not= b \label{eq:1} \nonumber$$", r"a \neq b"),
        (r"\operatorname*{max}", r"\operatorname{max}"),
        (r"\text{if $x_1$ or $y$}", r"\text{if }x_1\text{ or }y"),
    ],
)
def test_common_latex_is_set_like_its_plainer_form(latex, plainer):
    assert typeset(latex) == typeset(plainer)


def test_brackets_grow_where_asked():
    assert typeset(r"\left(\frac{a}{b}\right)")["svg"] != typeset(r"(\frac{a}{b})")["svg"]


def test_a_box_is_an_outline():
    assert "fill:none" in typeset(r"\boxed{x}")["svg"]


def test_two_courses_live_side_by_side(course):
    first, second = course(PAGE + "title = 'First'"), course(PAGE + "title = 'Second'")
    assert [each.refreshed().page_data("compare")["slide"]["title"] for each in (first, second)] == ["First", "Second"]


MISTAKES = [
    ("", "page: this is missing"),
    ("[page]\nname = 'home'", "[[page]]"),
    (PAGE + "title = a\n", "line 3"),
    (PAGE + "[[page]]\nname = 'hmoe'", "page 2 ('hmoe'): There is no page 'hmoe'. Did you mean 'home'"),
    (PAGE + "titel = 'a'", "page 1 ('compare'): There is no key 'titel'. Did you mean 'title'"),
    (PAGE + PAGE, "page 2 ('compare'): This name is taken"),
    ("[[page]]\nname = '../x'\nmarkdown = 'a'", "page 1 ('../x'), name: it must be able to stand in an address"),
    (SCENE + "name = 'rotat'", "page 1 ('compare'), scene 1 ('rotat'): There is no scene 'rotat'"),
    (SCENE + "idea = 'a'", "scene 1: Give the scene's name"),
    (SCENE + "name = 'rotate'\nidea = 3", "scene 1 ('rotate'), idea: this must be text, in quotes"),
    (SCENE + "name = 'rotate'\n[[page.scene]]\nname = 'rotate'", "scene 2 ('rotate'): It is on this page already"),
    (SCENE + link()[:-12] + "'", "scene 1: The link is damaged"),
    (SCENE + link("denoise"), "The link is of the page 'denoise'"),
    (SCENE + "name = 'rotate'\n" + link(scene="match"), "The link is of the scene 'match'"),
    (SCENE + link(scene="match", left="gone"), "names the model 'gone'"),
    (PAGE + 'formula = "\\beta"', "page 1 ('compare'), formula: the backslash of \\beta was lost"),
    (PAGE + 'formula = "\\mu"', "single quotes"),
    (PAGE + "formula = '\\frac{a'", "page 1 ('compare'), formula: The braces do not match"),
    ("[[page]]\nname = 'a'\nmarkdown = '$\\betta$'", "page 1 ('a'): \\betta is unknown"),
    ("[[page]]\nname = 'a'\nfile = 'no.md'", "page 1 ('a'): Cannot read"),
    ("[[page]]\nname = 'a'\nmarkdown = '![](no.png)'", "There is no picture 'no.png'"),
    (PAGE + "#" * 2**20, "the limit is 1 MiB"),
    (PAGE + r'formula = "\nabla f \neq \tanh x"', r"formula: the backslash of \nabla was lost"),
    (PAGE + r'formula = "a \ne b"', r"\ne was lost"),
    (PAGE + r'formula = "\\alpha \to \\beta"', r"\to was lost"),
    (PAGE + r'formula = """\truth{x}"""', r"\truth was lost"),
    (PAGE + r'detail = ["a", "The $\nu$"]', r"detail, item 2: the backslash of \nu was lost"),
    (NOTES + r'markdown = "$\tan x$"', r"markdown: the backslash of \tan was lost"),
    (PAGE + "formula = '{encoder|x}'", r"a colour is written \encoder{…}"),
    (PAGE + r"formula = '\encodr{x}'", r"\encodr is unknown"),
    (PAGE + "formula = '$a$ and $b$'", "leave out the dollar signs"),
    (PAGE + r"formula = '\text{漢}'", "font has no '漢'"),
    (ROTATE + "idea = '{encodr|it}'", "idea: There is no colour role 'encodr'. Did you mean 'encoder'"),
    (ROTATE + "choices = ['a', '{Prior|b}']", "choices, item 2: There is no colour role 'Prior'"),
    (ROTATE + "answer = '{encoder|it'", "answer: Cannot read '{encoder|'"),
    (ROTATE + "answer = '{encoder | it}'", "answer: Cannot read '{encoder |'"),
    (ROTATE + r"idea = 'A high \beta'", r"idea: \beta is LaTeX"),
    (ROTATE + r"idea = 'A high $ \beta $'", "with no space next to them"),
    (ROTATE + r"idea = '$\frac{1}{2}$'", "idea: This LaTeX does not fit in a line of words"),
    (ROTATE + "idea = 'See [it](handout.pdf)'", "idea: [it](handout.pdf) is Markdown"),
    (ROTATE + "tab = '{code|z}'", "tab: A title or label cannot show {code|z}"),
    (ROTATE + f"choices = {list('abcdefg')}", "choices: there are 7, and at most 6 fit."),
    (ROTATE + "choices = 'a'", "choices: this must be a list"),
    (ROTATE + "show_me = 'no'", "show_me: this must be true or false"),
    (ROTATE + "idee = 'a'", "scene 1 ('rotate'): There is no key 'idee'. Did you mean 'idea'"),
    (PAGE + "menu = ''", "menu: this is empty"),
    (PAGE + f"menu = '{'a' * 41}'", "menu: this is longer than 40 characters"),
    (PAGE + "scene = ['rotate']", "scene 1: this must be a [[page]] or a [[page.scene]]"),
    ("page = []", "page: this list is empty"),
    ("[[pages]]\nname = 'home'", "mine.toml: There is no key 'pages'. Did you mean 'page'"),
    (NOTES + "markdown = '[It](handout.pdf)'", "The link 'handout.pdf' is no page of the course, no file"),
    (NOTES + "markdown = '[It](denoise)'", "The link 'denoise' is no page of the course"),
    (NOTES + r"markdown = 'With \(\beta\)'", r"\beta would be shown as it is"),
    (NOTES + "markdown = 'The {encoder|encoder}'", "{encoder| would be shown as it is"),
]


@pytest.mark.parametrize(("text", "told"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_told_with_its_entry(text, told, course):
    with pytest.raises(AevizError) as error:
        course(text)
    assert str(error.value).startswith("mine.toml")
    assert told in str(error.value)


@pytest.mark.parametrize("arguments", [["app", "--no-browser"], ["export", "site"]])
def test_the_commands_tell_a_mistake_in_one_line(arguments, tmp_path):
    (tmp_path / "mine.toml").write_text("[[page]]\nname = 'hmoe'")
    done = command(*arguments, "--course", "mine.toml", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "page 1 ('hmoe')" in done.stderr
    assert not (tmp_path / "site").exists()
