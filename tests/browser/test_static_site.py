"""The static site, and courses."""

import re
import shlex
import sys

import pytest
from playwright.sync_api import expect

import aeviz
from aeviz.ui.hosts.static.export import export_site
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.static_page import light_page
from tests.browser.driving import (
    check,
    draw_seven,
    go,
    link_of,
    pick,
    pixels,
    press,
    settle,
    shows,
    term,
    unfold,
    visit,
    words,
)
from tests.browser.test_sharing import share
from tests.browser.walking import audited, axe_faults, overflow, wait_for_text
from tests.support import AEVIZ, ROOT, app_server, free_port, run, serving

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples" / "twenty-minutes.toml"
NARROW_PHONE = {"width": 320, "height": 692}
# Which of the idea, the first picture and the first control are not on the first screen.
BELOW_THE_FOLD = """root => [".idea", ".stage :is(figure, .lines li)", ".stage :is(input, select, button, .draggable)"]
  .filter((selector) => {
    const shown = [...root.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const [first] = shown.map((node) => node.getBoundingClientRect()).sort((a, b) => a.top - b.top);
    return first?.bottom + root.scrollTop > innerHeight;
  }).map((selector) => `below the fold: ${selector}`)"""


def static_host(folder, home):
    port = free_port()
    return serving([sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, port], port, home, probe="/")


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("www")
    export_site(folder / "my course" / "vae", [])
    with static_host(folder, tmp_path_factory.mktemp("log")) as url:
        yield f"{url}/my course/vae"


def walk(page, address, look=None):
    """The scenes that Next leads through. None may be empty, have a notice, or miss a file."""
    missing, seen = [], []
    page.on("response", lambda response: response.ok or response.status == 304 or missing.append(response.url))
    visit(page, address)
    while True:
        seen.append(scene := page.locator(".stage").get_attribute("data-scene"))
        expect(page.locator(".empty, .notice"), scene).to_have_count(0, timeout=60_000)  # a busy server's notice passes
        assert page.locator(".stage > *").count(), scene
        if look:
            look(scene)
        at, count = page.locator(".place").text_content().split(" / ")
        if at == count:
            assert missing == []
            return seen
        while page.locator(".place").text_content() == f"{at} / {count}":
            page.get_by_role("button", name="Next", exact=True).click()
            page.wait_for_selector(".aeviz:not(.leaving, .building) .stage[aria-busy=false]")


def test_it_has_every_scene_that_needs_no_server_and_each_suits_a_narrow_phone(new_page, site):
    page, faults = audited(new_page(viewport=NARROW_PHONE, color_scheme="dark")), []

    def look(scene):
        wait_for_text(page)
        found = [*axe_faults(page), *page.locator(".aeviz").evaluate(BELOW_THE_FOLD)]
        if page.locator(".unfolder[aria-expanded=false]").count():
            unfold(page)
        faults.extend((scene, each) for each in [*found, *(["too wide"] if overflow(page)[0] else [])])

    course = load_course()
    scenes = [scene.key for name in course.chapters for scene in course.slides[name].scenes if not scene.needs_server]
    assert walk(page, f"{site}/", look) == scenes
    assert not faults, "\n".join(map(str, faults))
    assert page.locator(".aeviz").evaluate("e => e.style.colorScheme") == "dark"


def test_opened_from_its_files_it_says_how_to_serve_it(browser, tmp_path):
    (tmp_path / "index.html").write_bytes(light_page(load_course().page_data("home")))
    with browser.new_page() as page:
        page.goto((tmp_path / "index.html").as_uri())
        assert "aeviz preview FOLDER" in page.locator("body").inner_text()


def test_it_computes_what_the_app_does(page, site):
    visit(page, f"{site}/")
    go(page, "Reconstruct", "reconstruct")
    x = draw_seven(page)
    assert shows(page, "Autoencoder: output", aeviz.load("ae-32").reconstruct(x[None, None]))
    go(page, "Denoise", "denoise")
    assert shows(page, "Clean", x)
    visit(page, f"{site}/generate.html?embed=codes")
    flat = pixels(page, "20 latents, seen flat")
    check(page, "t-SNE")
    assert not shows(page, "20 latents, seen flat", flat)
    assert page.get_by_role("alert").inner_text() == ""
    visit(page, f"{site}/elbo.html?link={link_of({'page': 'elbo', 'settings': {'scene': 'gap'}, 'digit': 59}, 2)}")
    press(page, "Climb")
    assert float(term(page, "truth")) == pytest.approx(-117.26, abs=0.025)
    assert float(term(page, "gap")) >= 0
    visit(page, share(page))
    assert page.locator(".stage").get_attribute("data-scene") == "gap"


def test_scenes_are_embedded_alone_in_a_page_of_another_origin(page, site, tmp_path, home):
    frames = [
        f'<iframe src="{site}/compare.html?embed={scene}" width="960" height="540"></iframe>'
        for scene in ("rotate", "match")
    ]
    (tmp_path / "index.html").write_text("".join(frames))
    with static_host(tmp_path, home) as url:
        page.goto(url)
        for frame, scene in zip(page.main_frame.child_frames, ("rotate", "match"), strict=True):
            settle(frame, scene)
            assert not frame.locator(".bar:visible, .tabs, .actions .primary").count()


@pytest.mark.parametrize(
    ("model", "pages"),
    [
        ("digits-beta", ["reconstruct", "generate", "manifold", "traverse", "compare"]),
        ("ksparse-25", ["reconstruct", "sparse"]),
    ],
)
def test_a_site_of_one_model_has_only_pages_that_work(model, pages, page, tmp_path, home):
    printed = run("export", tmp_path / "my site", "--model", model, check=True).stdout
    written = {path.stem for path in (tmp_path / "my site").glob("*.html")}
    assert written >= set(pages)
    assert not written & {"home", "dimensions", "learning"}
    port, (_, *hint) = free_port(), shlex.split(re.search("To try them: (.*)", printed)[1])
    with serving([*AEVIZ, *hint, "--port", port], port, home, probe="/") as url:
        assert len(walk(page, url)) >= len(pages)


def test_a_site_of_ones_own_model(page, tiny, mnist, tmp_path, home):
    export_site(tmp_path / "www", [str(aeviz.save(tiny, test=mnist[:200]))])
    with static_host(tmp_path / "www", home) as url:
        visit(page, url)
        go(page, "Traverse", "traverse")
        assert shows(page, "Decoded", tiny.reconstruct(pixels(page, "Fed to the model")[None, None]))


@pytest.mark.parametrize("way", ["app", "export"])
def test_the_example_course(way, page, tmp_path, home):
    if way == "export":
        run("export", tmp_path / "www", "--course", EXAMPLE, check=True)
    with app_server(home, "--course", EXAMPLE) if way == "app" else static_host(tmp_path / "www", home) as url:
        assert walk(page, url) == ["map", "reconstruct", "holes", "notes", "manifold", "latents", "match"]
        visit(page, f"{url}/loss" + ".html" * (way == "export"))
        assert page.locator(".prose svg").count() == 5
        assert page.title() == "The loss · VAEs in 20 minutes"
        press(page, "Next")
        settle(page, "manifold")
        assert "find the smile" in words(page, ".try")
        assert pixels(page, "At the probe").shape == (28, 20)
        pick(page, "Model", "vae-2")
        page.reload()
        settle(page)
        assert pixels(page, "At the probe").shape == (28, 28)
        press(page, "Reset")
        assert pixels(page, "At the probe").shape == (28, 20)


TALL_FORMULA = r"""
[[page]]
name = "reconstruct"
formula = '\begin{aligned} a &= \frac{b}{c} \\ &= \frac{d}{e} \\ &= f \end{aligned}'
"""


def test_a_tall_formula_leaves_the_footer_on_the_screen(page, tmp_path, home):
    (course := tmp_path / "course.toml").write_text(TALL_FORMULA)
    with app_server(home, "--course", course) as url:
        visit(page, f"{url}/aeviz/index.html")
        for _ in ("as usual", "presenting"):
            page.locator(".maths svg").wait_for()
            footer = page.locator(".footer").bounding_box()
            assert footer["y"] + footer["height"] <= 720
            page.keyboard.press("p")
            settle(page)
