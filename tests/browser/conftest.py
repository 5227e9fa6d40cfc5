import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import DESK, find_browser, launch
from tests.support import HOST_COOKIE, app_server, lacking


@pytest.fixture(scope="session")
def program():
    """Finds a program of a Debian package. Without it a test is skipped, but in CI it fails."""

    def find(name, package):
        found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        return found or lacking(f"No {name} on PATH. Install it (apt install {package}).")

    return find


@pytest.fixture(scope="session")
def browser():
    if not find_browser():
        lacking("No Chromium or Chrome on PATH. Install one (apt install chromium), or set AEVIZ_BROWSER to it.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def url(browser, tmp_path_factory):
    with app_server(tmp_path_factory.mktemp("app")) as address:
        yield address


@pytest.fixture
def new_page(browser):
    """Makes pages, each in a browser of its own. None may raise an error or send a request off this machine."""
    contexts, faults = [], []

    def only_local(request):
        if not request.url.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")):
            faults.append(request.url)

    def raised(error):
        if not re.search(r"dynamically imported module: \S+/static/", error.message):  # Streamlit's, as a server stops
            faults.append(f"{error.message} {error.stack}")

    def make(**options):
        contexts.append(browser.new_context(**{"viewport": DESK, "reduced_motion": "reduce"} | options))
        contexts[-1].add_cookies([{"name": HOST_COOKIE[0], "value": HOST_COOKIE[1], "url": "http://127.0.0.1"}])
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", raised)
        page.on("request", only_local)
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
