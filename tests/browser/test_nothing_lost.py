"""Answers, drawings, photos, runs and selections outlast reloads, stray clicks and a network that fails."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.browser.driving import (
    PHONE,
    canvas,
    check,
    colours,
    drag,
    draw_seven,
    light,
    link_of,
    open_light,
    pick,
    pixels,
    press,
    settle,
    show_me,
    shows,
    upload,
    visit,
    words,
)
from tests.support import app_server, encoded, host_link, seven, wait_until

pytestmark = pytest.mark.slow

FED = "Fed to the model"
HIDE_TAB = "(value) => Object.defineProperty(document, 'hidden', { value, configurable: true })"


@pytest.fixture(scope="module")
def room(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("room")
    with app_server(home, "--behind-proxy") as url:
        yield SimpleNamespace(url=url, link=host_link(home))


@pytest.fixture
def host(new_page, room):
    """She finds the room with no question open and an empty map."""
    page = new_page()
    page.request.get(room.link, max_redirects=0)
    for action in ("close", "clear"):
        assert page.request.post(f"{room.url}/aeviz/api/class/order", data={"do": action}, headers={"X-Aeviz": "1"}).ok
    return page


@pytest.fixture
def student(new_page):
    return new_page(viewport=PHONE)


def answer(student, choice=0):
    student.locator(".sheet .choices button").nth(choice).click()
    student.get_by_text("Sent. You can change it.").wait_for()


def test_answers_stay_until_the_host_ends_the_question(host, student, room):
    visit(host, light(room.url, "reconstruct"))
    host.get_by_role("button", name="Ask", exact=True).dblclick()
    visit(student, light(room.url, "denoise"))
    answer(student)
    counted = host.get_by_role("dialog").get_by_text("1 answer")
    counted.wait_for()
    assert host.locator("dialog").count() == 1

    host.mouse.click(3, 3)
    assert counted.is_visible()
    host.reload()
    counted.wait_for()
    host.evaluate(HIDE_TAB, True)
    host.keyboard.press("Escape")
    host.evaluate(HIDE_TAB, False)
    press(host, "Ask")
    counted.wait_for()
    press(host, "Close")
    visit(host, light(room.url, "denoise"))
    press(host, "Question")
    counted.wait_for()
    press(host, "Reveal")
    assert words(host, ".choices output").startswith("1 0")
    press(host, "End question")
    student.locator(".sheet").wait_for(state="hidden")
    assert not host.locator(".question-tab").is_visible()


def test_asking_another_question_first_shows_the_one_that_has_answers(host, student, room):
    visit(host, light(room.url, "reconstruct"))
    press(host, "Ask")
    first = words(host, ".asked")
    visit(student, light(room.url, "denoise"))
    answer(student)
    press(host, "Close")
    visit(host, light(room.url, "denoise"))
    press(host, "Ask")
    assert words(host, ".asked") == first
    press(host, "End, and ask the next")
    host.get_by_role("dialog").get_by_text("0 answers").wait_for()
    assert words(host, ".asked") in words(host, ".question")


def test_a_student_answers_after_closing_the_question_and_on_models(host, student, room):
    visit(host, light(room.url, "reconstruct"))
    press(host, "Ask")
    student.goto(f"{room.url}/models")
    student.locator(".sheet").get_by_role("button", name="Close").click()
    student.get_by_role("button", name="Question", exact=True).click()
    answer(student)
    host.get_by_role("dialog").get_by_text("1 answer").wait_for()


def test_who_is_not_the_host_is_told_the_way_back(host, room):
    visit(host, light(room.url, "reconstruct"))
    host.context.clear_cookies()
    visit(host, light(room.url, "denoise"))
    assert "You are a visitor now" in words(host, ".notices")
    host.keyboard.press("a")
    assert "Only the host can ask the class. If you are the host, open the link" in words(host, ".notices")
    visit(host, light(room.url, "train"))
    assert "the link that aeviz printed in its terminal" in words(host)


def test_you_are_on_the_map_only_with_your_own_digit(host, student, room):
    visit(student, light(room.url, "class"))
    empty = colours(student, "The class map")
    assert pixels(student, "Decoded").max() == 0
    x = draw_seven(student)
    student.get_by_text("Your digit is sent").wait_for()
    marked = colours(student, "The class map")
    assert (marked - empty).abs().max() > 0.3

    scanned_again = student.context.new_page()
    visit(scanned_again, light(room.url, "class"))
    assert shows(scanned_again, FED, x)
    assert (colours(scanned_again, "The class map") - marked).abs().mean() < 1e-3
    assert "Your digit is sent" in words(scanned_again)
    visit(host, light(room.url, "class"))
    press(host, "Clear")
    scanned_again.get_by_text("Draw a digit, and it joins").wait_for()
    assert (colours(scanned_again, "The class map") - empty).abs().max() < 0.01


@pytest.mark.parametrize("reloads", [False, True])
def test_a_digit_drawn_offline_is_sent_when_the_network_returns(reloads, host, student, room):
    visit(student, light(room.url, "class"))
    press(student, "Another")
    student.get_by_text("Your digit is sent").wait_for()
    student.context.set_offline(True)
    x = draw_seven(student)
    student.get_by_text("Your digit waits").wait_for()
    assert "sent" not in words(student)
    if reloads:
        student.goto("about:blank")
    student.context.set_offline(False)
    if reloads:
        visit(student, light(room.url, "class"))
    student.get_by_text("Your digit is sent").wait_for()
    visit(host, light(room.url, "class"))
    check(host, "Drawings")
    wait_until(lambda: (pixels(host, "The whole class")[:28, :28] - x).abs().max() < 0.01, 20)


def reload(page):
    page.reload()
    settle(page)


def test_show_me_gives_the_pad_back(page, room):
    visit(page, light(room.url, "reconstruct"))
    upload(page, "seven.png", encoded(seven()))
    photo = pixels(page, FED)
    ways_back = [reload, *(lambda page, name=name: press(page, name) for name in ("Back to yours", "Undo", "Reset"))]
    for way_back in ways_back:
        page.get_by_role("button", name="Show me").click()
        page.get_by_role("button", name="Back to yours").wait_for()
        page.locator(".question", has_text="Answer").wait_for()
        settle(page)
        assert not shows(page, FED, photo, 0.5)
        way_back(page)
        assert shows(page, FED, photo)
        reload(page)
    show_me(page)
    visit(page, light(room.url, "denoise"))
    assert shows(page, "Clean", photo)


@pytest.mark.parametrize("interrupt", [reload, lambda page: check(page, "8")], ids=["reload", "touch"])
def test_show_me_gives_the_pad_back_when_it_is_interrupted(interrupt, new_page, room):
    page = new_page(reduced_motion="no-preference")
    visit(page, light(room.url, "reconstruct"))
    x = draw_seven(page)
    page.get_by_role("button", name="Show me").click()
    page.wait_for_function("() => !document.querySelector('.return-pad').hidden")
    interrupt(page)
    assert shows(page, FED, x)


def upload_across_a_rebuild(page, route, image):
    """Unfolds the scene while the server reads the picture."""
    held = []
    page.route(route, lambda request: held.append(request), times=1)
    with page.expect_request(route):
        file = {"name": "a.png", "mimeType": "image/png", "buffer": image}
        page.locator("input[type=file]").set_input_files(file)
    page.locator(".unfolder").click()
    page.locator(".unfolder[aria-expanded=true]").wait_for()
    assert page.get_by_text("Reading…").is_visible()
    held[0].continue_()
    settle(page)


def test_a_photo_gets_its_dialog_although_the_scene_was_rebuilt(page, room):
    sheet = Image.new("L", (480, 240), 255)
    for left in (0, 240):
        sheet.paste(seven(), (left, 0))
    visit(page, light(room.url, "reconstruct"))
    upload_across_a_rebuild(page, "**/api/find", encoded(sheet))
    assert "more than one mark" in page.get_by_role("dialog").inner_text()
    drag(page, page.locator(".crop"), [(0.03, 0.05), (0.47, 0.95)])
    press(page, "Use this digit")
    assert pixels(page, FED)[:, :14].sum() > 10


def test_a_refusal_is_shown_although_the_scene_was_rebuilt(page, room):
    visit(page, light(room.url, "reconstruct"))
    upload_across_a_rebuild(page, "**/api/find", b"%PDF-1.7")
    assert "PDF" in words(page, ".notices")


def test_a_picture_for_another_model_outlasts_a_rebuild_and_show_me(page, room):
    open_light(page, room.url, "traverse", model="cats-beta")
    upload_across_a_rebuild(page, "**/api/read?*", encoded(Image.new("RGB", (64, 64), "red")))
    pick(page, "Model", "digits-style")  # as Show me does
    pick(page, "Model", "cats-beta")
    assert colours(page, FED).mean((1, 2)).tolist() == pytest.approx([1, 0, 0], abs=0.02)


def test_two_embeds_of_one_page_keep_their_own_state(page, room):
    links = [link_of({"page": "denoise", "settings": {"level": level}, "digit": 0}, 2) for level in (0.1, 0.9)]
    queries = [*(f"link={link}&embed" for link in links), "embed", "embed"]
    frames = [f'<iframe src="{light(room.url, "denoise")}?{each}" width=960 height=540></iframe>' for each in queries]
    page.route("**/course.html", lambda route: route.fulfill(body="".join(frames), content_type="text/html"))
    page.goto(f"{room.url}/course.html")
    sliders = [page.frame_locator("iframe").nth(i).get_by_role("slider", name="Noise level") for i in range(4)]
    sliders[2].fill("0.7")
    assert [each.input_value() for each in sliders] == ["0.1", "0.9", "0.7", "0.4"]
    page.goto(f"{room.url}/aeviz/catalog.json")
    page.go_back()
    assert [each.input_value() for each in sliders] == ["0.1", "0.9", "0.7", "0.4"]


def rewrite(context, pattern, change):
    """Passes the server's JSON through `change`."""

    def respond(route):
        response = route.fetch()
        route.fulfill(json=change(response.json())) if response.status == 200 else route.fulfill(response=response)

    context.route(pattern, respond)


@pytest.fixture
def python(host):
    """Stands in for `aeviz.show` of vae-20: the rows that it was last sent, and the key of its data."""
    shown = SimpleNamespace(selection=[], version="")

    def note(route):
        shown.selection = np.frombuffer(route.request.post_data_buffer or b"", "<i4").tolist()
        route.fulfill(json={})

    def of_this_version(route):
        route.continue_(url=route.request.url.replace(shown.version, ""))

    rewrite(host.context, "**/catalog.json", lambda catalog: catalog | {"featured": ["vae-20"]})
    rewrite(host.context, "**/vae-20/about.json", lambda it: it | {"reports": True, "key": it["key"] + shown.version})
    host.context.route("**/*changed*", of_this_version)
    host.context.route("**/vae-20/selection*", note)
    return shown


def lasso(page):
    press(page, "Lasso")
    drag(page, canvas(page, "Map"), [(0.4, 0.4), (0.5, 0.4), (0.5, 0.5), (0.4, 0.5)])
    return selected(page)


def selected(page):
    text = words(page, ".gallery figcaption").replace(",", "")
    return int(text.partition(" selected")[0].split()[-1]) if " selected" in text else 0


def test_python_and_the_screen_hold_one_selection(host, python, room):
    visit(host, light(room.url, "explore"))
    count = lasso(host)
    assert len(python.selection) == count > 0
    press(host, "Ranked")
    assert python.selection == []
    press(host, "Map")
    assert len(python.selection) == count

    other_tab = host.context.new_page()
    visit(other_tab, light(room.url, "explore"))
    wait_until(lambda: selected(other_tab) == len(python.selection) == count, 30)
    press(other_tab, "Reset")
    wait_until(lambda: selected(host) == len(python.selection) == 0, 30)
    other_tab.close()

    lasso(host)
    pick(host, "Model", "vae-5")
    assert selected(host) == len(python.selection) == 0


def test_a_lasso_is_dropped_when_the_data_have_changed(host, python, room):
    visit(host, light(room.url, "explore"))
    count = lasso(host)
    reload(host)
    assert selected(host) == count
    python.version = "changed"
    reload(host)
    assert selected(host) == len(python.selection) == 0


@pytest.fixture
def trainer(host, room):
    """Stands in for the queue: a run ends as `trainer.ending` before the page can see it under way."""
    queue = SimpleNamespace(runs=[], posted=[], ending={})

    def respond(route):
        if route.request.method == "GET":
            return route.fulfill(json=queue.runs)
        queue.posted.append(route.request.url.partition("/api/")[2])
        run = {"id": str(len(queue.posted)), "name": "mine", "latents": 2, "steps": 30, "ahead": 0, "pair": []}
        queue.runs.append(run | queue.ending)
        return route.fulfill(json=queue.runs[-1])

    def saved_models(catalog):
        models = [model for model in catalog["models"] if queue.runs or model["name"] != "vae-2"]
        return catalog | {"models": models}

    host.route(re.compile("/api/runs"), respond)
    rewrite(host, "**/catalog.json", saved_models)
    visit(host, light(room.url, "train"))
    return queue


def test_a_run_that_ends_at_once_shows_its_buttons(host, trainer):
    trainer.ending = {"status": "done", "model": "vae-2"}
    press(host, "Train")
    assert "Manifold" in words(host, ".links a")


def test_repeating_a_cancelled_run_asks_whether_to_go_on(host, trainer):
    trainer.ending = {"status": "cancelled"}
    press(host, "Train")
    press(host, "Train")
    press(host, "Close")
    assert trainer.posted == ["runs"]
    press(host, "Train")
    press(host, "Start afresh")
    press(host, "Train")
    press(host, "Go on")
    assert trainer.posted == ["runs", "runs", "runs/2/resume"]
    host.get_by_label("Seed").fill("1")
    press(host, "Train")
    assert trainer.posted[3:] == ["runs"]
