"""A reader walks the course at a desk, in a room. Every scene fits, is accessible, and keeps to known terms."""

import pytest

from tests.browser.driving import light, press, settle, unfold, visit
from tests.browser.walking import OVERFLOW, audited, axe_faults, canvas_faults, complaints, overflow, wait_for_text
from tests.terms import COURSE, known_at, terms_in

pytestmark = pytest.mark.slow

# The room's buttons make the bar and the footer as full as they get.
AS_IN_A_ROOM = """const parse = JSON.parse;
JSON.parse = (...text) => {
  const value = parse(...text);
  if (value?.server?.isHost) value.server.inRoom = true;
  return value;
};"""
# The presenter's larger type on this screen, with no rebuild of the scene.
OVERFLOW_WHEN_PRESENTING = f"""root => {{
  const [before, unfolder] = [root.className, root.querySelector(".lines-of")], wasHidden = unfolder.hidden;
  [root.className, unfolder.hidden] = ["aeviz in-room presenting", true];
  const found = ({OVERFLOW})(root);
  [root.className, unfolder.hidden] = [before, wasHidden];
  return found;
}}"""
CAPTIONS = """stage => {
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) found.push(walker.currentNode);
  return found.filter((node) => node.parentElement.checkVisibility() && !node.parentElement.closest("select, .topics"))
    .map((node) => node.data).join(" , ");
}"""


def stage_faults(page, known):
    wide, tall = overflow(page)
    presenting = page.locator(".aeviz").evaluate(OVERFLOW_WHEN_PRESENTING)
    undefined = terms_in(page.locator(".stage").evaluate(CAPTIONS)) - known
    return [
        *complaints(page),
        *canvas_faults(page),
        *([f"too large by {wide}, {tall}"] if wide or tall else []),
        *([f"too large for a presenter by {presenting}"] if any(presenting) else []),
        *(f"not yet defined: {term}" for term in undefined),
    ]


@pytest.mark.parametrize("name", [name for name in COURSE.chapters if COURSE.slides[name].scenes])
def test_every_scene_fits_is_accessible_and_has_its_live_numbers(name, page, url):
    audited(page).add_init_script(AS_IN_A_ROOM)
    visit(page, light(url, name))
    assert page.get_by_role("link", name="Class", exact=True).is_visible()
    assert page.locator(".bar nav").evaluate("nav => nav.scrollWidth - nav.clientWidth") == 0
    faults = []
    for i, scene in enumerate(COURSE.slides[name].scenes):
        if i:
            page.locator(".tabs button").nth(i).click()
        settle(page, scene.key)
        wait_for_text(page)
        found = [*stage_faults(page, known_at()[name, scene.key]), *axe_faults(page)]
        found += [f"no live number: {text}" for text in page.locator(".now[hidden]").all_text_contents()]
        if page.locator(".unfolder[aria-expanded=false]").count():
            unfold(page)
            unfolded = [*stage_faults(page, known_at()[name, scene.key]), *axe_faults(page, ".stage")]
            found += [f"unfolded, {fault}" for fault in unfolded if fault not in found]
        faults += [f"{scene.key}: {fault}" for fault in found]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (320, "dark")])
def test_the_dialogs_and_the_class_map_are_accessible(width, theme, new_page, url):
    page = audited(new_page(viewport={"width": width, "height": 720}, color_scheme=theme))
    visit(page, light(url, "class"))
    faults = {"class": [*axe_faults(page), *canvas_faults(page)]}
    visit(page, light(url, "primer"))
    wait_for_text(page)
    if width > 900:
        press(page, "PyTorch")
    for choice in page.locator(".options button").all():
        choice.click()
    page.locator(".text .term").first.focus()
    faults["answered"] = axe_faults(page)
    assert overflow(page)[0] == 0
    for name in ("Save", "Share", "Details", "Keys", "Glossary", "Your progress"):
        press(page, name)
        faults[name] = axe_faults(page, "dialog")
        assert page.locator("dialog").evaluate("node => node.scrollWidth - node.clientWidth") == 0
        page.keyboard.press("Escape")
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_page_around_the_component_is_accessible(page, url):
    visit(audited(page), f"{url}/primer")
    wait_for_text(page)
    faults = axe_faults(page)
    page.goto(f"{url}/models")
    page.get_by_role("heading", name="Every model").wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    faults += [f"Models: {fault}" for fault in axe_faults(page)]
    assert not faults, "\n".join(faults)
