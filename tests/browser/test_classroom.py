"""Presenting, layout, touch and access."""

import pytest

from aeviz.ui.slides import LECTURE, slide_of
from tests.browser.driving import (
    DESK,
    PHONE,
    canvas,
    drag,
    draw_seven,
    go,
    pixels,
    press,
    settle,
    shows,
    slider,
    visit,
)
from tests.support import ROOT, app_server, free_port

SCENES = [scene.widget for name in LECTURE for scene in slide_of(name).scenes]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def overflow(page):
    return page.locator(".aeviz").evaluate("e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]")


def every_scene(page, url):
    visit(page, url)
    for name in LECTURE:
        slide = slide_of(name)
        if name != "home":
            go(page, slide.menu, slide.scenes[slide.opens_on].widget)
        for scene in slide.scenes:
            if len(slide.scenes) > 1:
                press(page, scene.tab)
            settle(page, scene.widget)
            yield scene.widget


def test_a_clicker_steps_through_the_lecture(page, url):
    visit(page, url)
    press(page, "Present")
    assert not page.locator(".bar").is_visible()
    too_large = {}
    for i, scene in enumerate(SCENES[1:]):
        page.keyboard.press(["PageDown", "ArrowRight"][i % 2])
        settle(page, scene)
        too_large |= {scene: overflow(page)} if any(overflow(page)) else {}
    assert too_large == {}
    page.keyboard.press("PageUp")
    settle(page, "scores")
    page.keyboard.press("ArrowLeft")
    settle(page, "rotate")
    drag(page, slider(page, "Angle"), [(0.5, 0.5)])
    page.keyboard.press("r")
    settle(page)
    assert slider(page, "Angle").input_value() == "0"
    drag(page, slider(page, "Angle"), [(0.5, 0.5)])
    page.wait_for_timeout(50)
    page.keyboard.press("ArrowLeft")  # the slider that was just dragged has let go of the arrows
    settle(page, "budget")
    page.keyboard.press("Escape")
    assert page.locator(".bar").is_visible()


@pytest.mark.parametrize(
    ("viewport", "theme"), [(DESK, "light"), ({"width": 1024, "height": 768}, "dark"), (PHONE, "dark")], ids=str
)
def test_every_scene_fits_and_axe_finds_nothing_serious(viewport, theme, new_page, url):
    if not AXE.exists():
        pytest.skip("npm ci installs axe-core")
    page, faults = new_page(viewport=viewport, color_scheme=theme), []
    page.add_init_script(path=AXE)
    for scene in every_scene(page, url):
        wide, tall = overflow(page)
        faults += [(scene, wide, tall)] if wide or (tall and viewport != PHONE) else []
        faults += [(scene, text) for text in page.locator(".notice, .empty").all_inner_texts() if text]
        found = page.locator(".aeviz").evaluate("root => axe.run(root, {resultTypes: ['violations']})")["violations"]
        faults += [
            (scene, each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]
    assert faults == []
    assert page.locator(".aeviz").evaluate("e => e.style.colorScheme") == theme


def test_a_finger_draws_without_scrolling(new_page, url):
    page = new_page(viewport={"width": 390, "height": 600}, has_touch=True, is_mobile=True)
    visit(page, f"{url}/reconstruct")
    box, touch = canvas(page, "Draw a digit").bounding_box(), page.context.new_cdp_session(page)
    for i in range(9):
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] * (0.9 - 0.1 * i)}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)
    x = pixels(page, "Fed to the model")
    assert x[6:23, 14].min() > 0.9 and x[:, :11].max() == 0
    assert overflow(page)[1] > 0 and canvas(page, "Draw a digit").bounding_box() == box


def test_the_keyboard_draws_and_moves_probes(page, url):
    visit(page, f"{url}/reconstruct")
    canvas(page, "Draw a digit").focus()
    for key in ["Space", "Shift+ArrowDown", "Shift+ArrowDown", "Space"]:
        page.keyboard.press(key)
    settle(page)
    assert pixels(page, "Fed to the model")[6:23, 14].min() > 0.9
    go(page, "Manifold", "manifold")
    canvas(page, "Unit square").press("Shift+ArrowLeft")
    settle(page)
    assert page.get_by_text("0.62, 0.70").is_visible()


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
