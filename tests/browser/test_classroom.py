"""Presenting, layout, touch and access."""

import pytest
from playwright.sync_api import Locator

from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.scripts import slide_of
from tests.browser.driving import (
    DESK,
    PHONE,
    canvas,
    drag,
    draw_seven,
    go,
    light,
    pixels,
    press,
    settle,
    shows,
    slider,
    term,
    unfold,
    visit,
)
from tests.support import ROOT, app_server, free_port

pytestmark = pytest.mark.slow

STOPS = [
    (scene.name or scene.widget, line)
    for name in load_course().chapters
    for scene in slide_of(name).scenes
    for line in range(len(scene.given.get("lines", "1")))
]
SMALL_PROJECTOR = {"width": 1024, "height": 768}
# Text that is under 14 pixels on the screen, or cut off.
HARD_TO_READ = """root => [...root.querySelectorAll("*")].flatMap((node) => {
  const isText = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  if (!isText || !node.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return [];
  const matrix = node.getScreenCTM?.(), box = node.getBoundingClientRect();
  const size = parseFloat(getComputedStyle(node).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
  const within = (node.closest("figure > svg") ?? root).getBoundingClientRect();
  const isCut = box.left < within.left - 2 || box.right > within.right + 2 || box.bottom > within.bottom + 2;
  return size < 13.95 || isCut ? [node.textContent] : [];
})"""
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def overflow(page):
    return page.locator(".aeviz").evaluate("e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]")


def every_scene(page, url):
    """Each as it opens and, if it can be, unfolded."""
    for name in load_course().chapters:
        scenes = slide_of(name).scenes
        if scenes:
            visit(page, light(url, name))
        for scene in scenes:
            if len(scenes) > 1:
                press(page, scene.tab)
            settle(page, scene.name or scene.widget)
            yield scene.name or scene.widget
            if page.locator(".unfolder").count():
                unfold(page)
                yield f"{scene.name or scene.widget}, unfolded"


@pytest.mark.parametrize(("viewport", "start"), [(DESK, ""), (SMALL_PROJECTOR, "aeviz/")], ids=["Streamlit", "light"])
def test_a_clicker_steps_through_a_lecture_that_can_be_read_from_the_back(viewport, start, new_page, url):
    page, faults = new_page(viewport=viewport), []

    def look(scene):
        faults.extend((scene, each) for each in page.locator(".aeviz").evaluate(HARD_TO_READ))
        faults.extend([(scene, overflow(page))] if any(overflow(page)) else [])

    visit(page, f"{url}/{start}")
    press(page, "Present")
    assert not page.locator(".bar").is_visible()
    for i, (scene, line) in enumerate(STOPS):
        settle(page, scene)
        assert page.locator(".lines .past").count() == line
        look(scene)
        if page.locator(".unfolder").count():
            unfold(page)
            look(f"{scene}, unfolded")
        page.keyboard.press(["PageDown", "ArrowRight"][i % 2])
    assert faults == []
    page.get_by_role("heading", name="Every model").wait_for()
    page.locator(".frame > .place").wait_for()  # the frame, which takes the keys, may come after the script
    page.keyboard.press("PageUp")
    settle(page, "ranked")


def test_the_clicker_steps_whatever_was_touched_and_however_fast(page, url):
    visit(page, f"{url}/compare", "Rotate")
    page.keyboard.press("p")
    settle(page)
    drag(page, slider(page, "Angle"), [(0.5, 0.5)])
    page.keyboard.press("r")
    settle(page)
    assert slider(page, "Angle").input_value() == "0"
    drag(page, slider(page, "Angle"), [(0.5, 0.5)])
    page.keyboard.press("ArrowLeft")
    settle(page, "budget")
    page.get_by_role("combobox").focus()
    page.keyboard.press("ArrowDown")
    settle(page, "rotate")
    assert page.get_by_role("combobox").input_value() == "cats-beta"
    for _ in range(STOPS.index(("rotate", 0)) - STOPS.index(("curves", 0))):
        page.keyboard.press("PageUp")
    settle(page, "curves")
    page.keyboard.press("Escape")
    assert page.locator(".bar").is_visible()


@pytest.mark.parametrize(("viewport", "theme"), [(DESK, "light"), (PHONE, "dark")], ids=str)
def test_every_scene_fits_and_axe_finds_nothing_serious(viewport, theme, new_page, url):
    if not AXE.exists():
        pytest.skip("npm ci installs axe-core")
    page, faults = new_page(viewport=viewport, color_scheme=theme), []
    page.add_init_script(path=AXE)
    for scene in every_scene(page, url):
        wide, tall = overflow(page)
        faults += [(scene, wide, tall)] if wide or (tall and viewport != PHONE) else []
        faults += [(scene, text) for text in page.locator(".notice, .empty").all_inner_texts() if text]
        if "unfolded" in scene:
            continue
        if viewport == PHONE and scene != "train":
            page.locator(".aeviz").evaluate("e => e.scrollTo(0, 0)")
            first = [
                ".idea",
                ".stage :is(figure, .lines li) >> visible=true",
                ".stage :is(input, select, button, .draggable) >> visible=true",
            ]
            boxes = [min(page.locator(each).all()[:9], key=lambda it: it.bounding_box()["y"]) for each in first]
            faults += [
                (scene, "below the fold") for it in map(Locator.bounding_box, boxes) if it["y"] + it["height"] > 844
            ]
        found = page.locator(".aeviz").evaluate("root => axe.run(root, {resultTypes: ['violations']})")["violations"]
        faults += [
            (scene, each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]
    assert faults == []
    assert page.locator(".aeviz").evaluate("e => e.style.colorScheme") == theme


def test_a_finger_draws_without_scrolling(new_page, url):
    page = new_page(viewport={"width": 390, "height": 600}, has_touch=True, is_mobile=True)
    visit(page, light(url, "reconstruct"))
    canvas(page, "Draw a digit").scroll_into_view_if_needed()
    box, touch = canvas(page, "Draw a digit").bounding_box(), page.context.new_cdp_session(page)
    for i in range(9):
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] * (0.9 - 0.1 * i)}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)
    x = pixels(page, "Fed to the model")
    assert x[6:23, 14].min() > 0.9
    assert x[:, :11].max() == 0
    assert overflow(page)[1] > 0
    assert canvas(page, "Draw a digit").bounding_box() == box


def test_the_keyboard_draws_and_moves_probes(page, url):
    visit(page, light(url, "reconstruct"))
    canvas(page, "Draw a digit").focus()
    for key in ["Space", "Shift+ArrowDown", "Shift+ArrowDown", "Space"]:
        page.keyboard.press(key)
    settle(page)
    assert pixels(page, "Fed to the model")[6:23, 14].min() > 0.9
    go(page, "Manifold", "manifold")
    canvas(page, "Unit square").press("Shift+ArrowLeft")
    settle(page)
    assert term(page, "prior") == "0.62, 0.70"


def test_a_drawing_survives_a_dropped_connection(page, home):
    port = free_port()
    with app_server(home, port=port) as url:
        visit(page, f"{url}/reconstruct")
        first = draw_seven(page)
    page.get_by_role("dialog").get_by_role("button").click()  # Streamlit's own notice
    page.get_by_role("dialog").wait_for(state="hidden")
    drag(page, canvas(page, "Draw a digit"), [(0.35, 0.5), (0.75, 0.5)])
    second = pixels(page, "Fed to the model")
    assert second.sum() > first.sum()
    page.locator(".bar").get_by_role("link", name="Denoise").click()  # followed once the server is back
    with app_server(home, port=port):
        settle(page, "denoise")
        assert shows(page, "Clean", second)
        page.reload()
        settle(page)
        assert shows(page, "Clean", second)
