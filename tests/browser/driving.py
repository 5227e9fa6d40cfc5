"""Using the app as a person does, and reading what it shows."""

import base64
import csv
import json
import os
import re
import shutil
import zlib

import torch

from aeviz.ui.lecture.course import load_course

DESK, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
SEVEN = [(0.25, 0.2), (0.7, 0.2), (0.4, 0.8)]
# The first opens a page in half the time.
PROGRAMS = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
]


def find_browser():
    return next(filter(None, map(shutil.which, [os.environ.get("AEVIZ_BROWSER", ""), *PROGRAMS])), None)


def launch(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    return playwright.chromium.launch(executable_path=find_browser(), args=quiet)


def settle(page, scene=None):
    page.wait_for_selector(f".stage[data-scene{f'={scene}' if scene else ''}][aria-busy=false]")


def frames(page, count):
    """Lets anything that is in motion move on."""
    page.evaluate("async (count) => { while (count--) await new Promise(requestAnimationFrame); }", count)


def visit(page, address, tab=None):
    page.goto(address)
    settle(page)
    if tab:
        press(page, tab)


def light(url, name):
    """The address of a page without Streamlit, which loads several times faster."""
    return f"{url}/aeviz/{name}.html"


def unfold(page):
    page.locator(".unfolder[aria-expanded=false]").click()
    settle(page)


def check(page, name):
    page.get_by_role("radio", name=name, exact=True).check()
    settle(page)


def show_me(page):
    page.get_by_role("button", name="Show me").click()
    page.locator(".question", has_text="Answer").wait_for()
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def go(page, menu, scene):
    """By the menu, through the page's chapter."""
    lecture = load_course()
    name, chapter = next(each for each in lecture.chapters.items() if lecture.slides[each[0]].menu == menu)
    if not page.locator(f'.pages a[href*="{name}"]').count():
        page.locator(".bar .chapter", has_text=chapter).click()
    page.locator(".pages").get_by_role("link", name=menu, exact=True).click()
    settle(page, scene)


def pick(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(option)
    settle(page)


def slider(page, name):
    return page.get_by_role("slider", name=name).first


def slide(page, name, value):
    slider(page, name).fill(str(value))
    settle(page)


def canvas(page, name):
    return page.locator(f'canvas[aria-label="{name}"]').first


def colours(page, name):
    """A picture, (3, H, W) in [0, 1]."""
    read = """c => {
      const { data } = c.getContext("2d").getImageData(0, 0, c.width, c.height);
      return [c.height, btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""))];
    }"""  # as text, since Playwright sends a list slowly
    height, text = canvas(page, name).evaluate(read)
    rgba = torch.frombuffer(bytearray(base64.b64decode(text)), dtype=torch.uint8)
    return rgba.view(height, -1, 4).permute(2, 0, 1)[:3] / 255


def pixels(page, name):
    """A picture's red channel, (H, W) in [0, 1]."""
    return colours(page, name)[0].contiguous()


def words(page, selector=".stage"):
    return " ".join(page.locator(selector).all_inner_texts()).replace("−", "-")


def marked(page, within):
    """The words that are lit in some passages."""
    return [each.lower() for each in page.locator(f"{within} mark").all_inner_texts()]


def number(page, pattern, selector=".stage"):
    """The number that stands for # in some words on the page."""
    return float(re.search(pattern.replace("#", r"(-?[\d.]*\d)"), words(page, selector))[1])


def term(page, role):
    """A term's live value in the formula."""
    return page.locator(f".formula output[data-symbol={role}]").inner_text().replace("−", "-")


def shows(page, name, expected, tolerance=0.02):
    return (pixels(page, name) - expected.squeeze()).abs().max() < tolerance


def drag(page, target, points, release=True):
    """Through points given as fractions of the target's box."""
    box = target.bounding_box()
    for i, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=8 if i else 1)
        if not i:
            page.mouse.down()
    if release:
        page.mouse.up()
    settle(page)


def draw_seven(page, result="Fed to the model"):
    drag(page, canvas(page, "Draw a digit"), SEVEN)
    return pixels(page, result)


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )
    settle(page)


def stat(page, label):
    return page.locator(".stat", has_text=label).locator("b").first.inner_text().replace("−", "-")


def link_of(content, version=1):
    return f"{version}." + base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode().rstrip("=")


def open_with(page, url, name, digit=90, **settings):
    """A page with these settings, through a link. A light page's name ends in .html."""
    state = {"page": name.removesuffix(".html"), "settings": settings, "digit": digit}
    visit(page, f"{url}/{name}?link={link_of(state, 2)}")


def open_light(page, url, name, digit=90, **settings):
    open_with(page, f"{url}/aeviz", f"{name}.html", digit, **settings)


def table(page, name):
    """The rows of a saved CSV."""
    return list(csv.reader(download(page, f"{name} as CSV").read_text("utf-8-sig").splitlines()))


def download(page, name):
    if not page.locator("dialog[open]").count():
        page.get_by_role("button", name="Save", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).first.click()
    return started.value.path()
