"""The Words page: the shipped recording, and a dictionary of one's own with its language model."""

import re
import threading

import pytest
import uvicorn

from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings
from aeviz.words.recordings import SHIPPED_RECORDING, read_recording
from tests.browser.driving import check, light, marked, open_light, pick, press, settle, slide, visit, words
from tests.language import MARKUP, tiny_dictionary
from tests.support import free_port, wait_until

pytestmark = pytest.mark.slow


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_word_leads_to_its_feature_which_can_be_found_named_mapped_and_steered(page, url):
    visit(page, light(url, "words"))
    assert "Recorded" in words(page)
    press(page, "evening")
    page.locator(".feature-button").first.click()
    assert "evening" in marked(page, ".feature")
    assert "Model-labelled" in words(page, ".feature")

    press(page, "Search")
    enter(page, "Search by a word", "Marriage")
    assert {"marry", "marriage"} <= set(marked(page, ".feature"))
    enter(page, "Its name", MARKUP)
    page.reload()
    settle(page)
    assert MARKUP in words(page, ".feature-list")

    page.get_by_role("link", name="On the map").click()
    settle(page, "features")
    assert page.get_by_label("Its name", exact=True).input_value() == MARKUP
    page.get_by_role("link", name="Steer with it").click()
    settle(page, "steer")
    assert len(set(page.locator(".continuation p").all_inner_texts())) == 1
    slide(page, "Turn it up", 2)
    assert len(set(page.locator(".continuation p").all_inner_texts())) == 2
    assert "Recorded" in words(page)


def test_the_game_deals_a_units_own_passages_and_keeps_the_score(page, url):
    recording, right = read_recording(SHIPPED_RECORDING), 0
    open_light(page, url, "words", scene="untrained")
    check(page, "On different words")
    side = page.locator(".line-up").first
    for played in range(1, 4):
        for _ in range(2):  # the second try does not count
            side.get_by_role("button").nth(1).dispatch_event("click")
        right += "intruder" in side.get_by_role("button").nth(1).inner_text()
        places = recording["random"]["varied"][int(re.search(r"Feature (\d+)", side.inner_text())[1])]
        own = [recording["vocabulary"][recording["tokens"][at]].strip().lower() for at, _, _ in places]
        assert marked(side, "button:not(.odd)") == own[:3]
        assert marked(side, ".odd")[0] not in own
        assert f"{right} of {played} right" in side.inner_text()
        press(page, "Another pair")


@pytest.fixture
def own_url(tmp_path_factory):
    """An app in this process, which has imported transformers already."""
    app, port = create_app(Settings(tiny_dictionary(tmp_path_factory.getbasetemp()).home, is_private=True)), free_port()
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="warning"))
    (thread := threading.Thread(target=server.run)).start()
    wait_until(lambda: server.started)
    yield f"http://127.0.0.1:{port}"
    server.should_exit = True
    thread.join()


def test_ones_own_dictionary_reads_and_steers_ones_own_text(page, own_url):
    visit(page, light(own_url, "words") + "?dictionary=tiny")
    enter(page, "Your own sentence", MARKUP)
    assert "".join(page.locator(".word-line button").all_inner_texts()) == MARKUP.replace(" ", "")
    assert "Live" in words(page)
    page.locator(".feature-button").first.click()
    assert page.locator(".stage img").count() == 0

    page.get_by_role("link", name="Steer with it").click()
    settle(page, "steer")
    enter(page, "Your own beginning", "The gardener")
    slide(page, "Turn it up", 4)
    assert all(each.startswith("The gardener") for each in page.locator(".continuation p").all_inner_texts())
    assert "Live" in words(page)
    pick(page, "Dictionary", "")
    assert "The gardener" not in words(page)
