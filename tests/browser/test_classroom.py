"""Presenting, touch and the keyboard."""

import pytest

from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.scripts import slide_of
from tests.browser.driving import (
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
from tests.browser.oldest import as_oldest
from tests.browser.walking import overflow
from tests.support import app_server, free_port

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
  if (!isText || !isSeen.call(node, { visibilityProperty: true, opacityProperty: true })) return [];
  const matrix = node.getScreenCTM?.(), box = node.getBoundingClientRect();
  const size = parseFloat(getComputedStyle(node).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
  const within = (node.closest("figure > svg") ?? root).getBoundingClientRect();
  const isOutside = box.left < within.left - 2 || box.right > within.right + 2 || box.bottom > within.bottom + 2;
  const isCut = isOutside && !node.closest(".passage .cut"); // a passage fades out to the left of its word
  return size < 13.95 || isCut ? [node.textContent] : [];
})"""


def test_a_clicker_steps_through_a_lecture_that_can_be_read_from_the_back(new_page, url):
    page, faults = new_page(viewport=SMALL_PROJECTOR), []
    page.add_init_script("window.isSeen = Element.prototype.checkVisibility")  # which the oldest browsers lack
    as_oldest(page)

    def look(scene):
        faults.extend((scene, each) for each in page.locator(".aeviz").evaluate(HARD_TO_READ))
        faults.extend([(scene, overflow(page))] if any(overflow(page)) else [])

    visit(page, f"{url}/aeviz/")
    press(page, "Present")
    assert not page.locator(".bar").is_visible()
    for i, (scene, line) in enumerate(STOPS):
        if i:
            page.keyboard.press(["PageDown", "ArrowRight"][i % 2])
        settle(page, scene)
        assert page.locator(".lines .past").count() == line
        look(scene)
        if page.locator(".unfolder[aria-expanded=false]").count():
            unfold(page)
            look(f"{scene}, unfolded")
    assert not faults, "\n".join(map(str, faults))


def test_the_clicker_steps_to_a_streamlit_script_and_back(page, url):
    visit(page, light(url, "explore"))
    page.locator(".tabs button").last.click()
    press(page, "Present")
    page.keyboard.press("PageDown")
    page.get_by_role("heading", name="Every model").wait_for()
    page.locator(".frame > .place").wait_for()  # the frame, which takes the keys, may come after the script
    page.keyboard.press("PageUp")
    settle(page, STOPS[-1][0])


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
    page.get_by_role("combobox").click()  # a list that is open
    page.keyboard.press("ArrowDown")
    settle(page, "rotate")
    page.get_by_role("combobox").click()
    page.get_by_role("dialog").locator("[aria-pressed=false]").first.click()
    settle(page)
    assert page.get_by_role("combobox").input_value() != "cats-beta"
    page.keyboard.press("r")
    settle(page)
    assert page.get_by_role("combobox").input_value() == "cats-beta"
    for _ in range(STOPS.index(("rotate", 0)) - STOPS.index(("curves", 0))):
        page.keyboard.press("PageUp")
    settle(page, "curves")
    page.keyboard.press("Escape")
    assert page.locator(".bar").is_visible()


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
