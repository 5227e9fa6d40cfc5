"""A lecturer and her students, each in a browser."""

import io
from types import SimpleNamespace

import pytest
import torch
from PIL import ExifTags, Image
from playwright.sync_api import Error

import aeviz
from tests.browser.driving import (
    PHONE,
    canvas,
    check,
    draw_seven,
    open_with,
    pixels,
    press,
    settle,
    shows,
    slide,
    term,
    upload,
    visit,
    words,
)
from tests.browser.oldest import as_oldest
from tests.support import TINY, app_server, ask, encoded, host_link, photo_of_seven, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def room(browser, tmp_path_factory, mnist):
    home = tmp_path_factory.mktemp("room")
    large = aeviz.train(
        TINY.but(name="large", hidden=(2700,), optimizer="adam"), data=mnist[:500]
    )  # too large for a browser
    aeviz.save(large, home / "models" / "large", test=mnist[:100])
    with app_server(home, "--behind-proxy") as url:
        yield SimpleNamespace(url=url, light=f"{url}/aeviz", link=host_link(home))


@pytest.fixture
def lecturer(new_page, room):
    visit(page := new_page(), room.link)
    return page


@pytest.fixture
def student(new_page):
    return as_oldest(new_page(viewport=PHONE))


def test_a_students_browser_here_lacks_what_the_oldest_ones_do(student):
    student.goto("about:blank")
    for newer in ("Promise.withResolvers()", "document.body.ariaBusy = 'true'", "[].values().map(Number)"):
        with pytest.raises(Error, match="is too new"):
            student.evaluate(newer)


def test_home_costs_a_student_at_most_1_6_mb_and_then_nothing(student, room):
    sockets = []
    student.on("websocket", sockets.append)
    sizes = []
    for _ in range(2):
        visit(student, f"{room.light}/")
        student.locator("main .formula svg").wait_for()
        sizes.append(student.evaluate("performance.getEntries().flatMap((entry) => entry.transferSize ?? [])"))
    assert 1.2e6 < sum(sizes[0]) <= 1.6e6
    assert len(sizes[0]) < 20
    assert sum(sizes[1]) < 5000
    assert sockets == []
    x = draw_seven(student)
    assert shows(student, "Decoded", aeviz.load("vae-2").reconstruct(x[None, None]))


def test_a_link_holds_no_secret_and_a_private_model_opens_once_it_is_shared(lecturer, student, room):
    assert lecturer.url == f"{room.url}/"
    open_with(lecturer, room.url, "traverse", model="large")
    press(lecturer, "Share")
    link = lecturer.get_by_role("textbox", name="Link").input_value()
    assert link.startswith(f"{room.light}/traverse.html?link=")
    assert room.link.partition("=")[2] not in link
    visit(student, link)
    assert "“large”, which is not here" in student.get_by_role("alert").inner_text()
    press(lecturer, "Share the model")
    lecturer.get_by_text("large is shared").wait_for()
    visit(student, link)
    assert shows(student, "Decoded", pixels(lecturer, "Decoded"))

    asked = []
    student.on("request", lambda request: "/models/" in request.url and asked.append(request))
    slide(student, "z", 2)
    assert [(each.url.split("/")[-1], len(each.post_data_buffer) // 16) for each in asked] == [
        ("decoder", 1),
        ("decoder", 7),
    ]

    lecturer.goto(f"{room.url}/models")
    lecturer.get_by_role("combobox").first.fill("large")
    lecturer.keyboard.press("Enter")
    lecturer.get_by_text("Share with the room").click()
    wait_until(lambda: ask(f"{room.light}/profiles/large.json")[0] == 404, 30)


def test_a_photo_is_shrunk_upright_and_a_busy_server_is_asked_again(student, room):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = encoded(photo_of_seven(True).resize((4000, 3000)).rotate(90, expand=True), "JPEG", exif=exif, quality=95)
    visit(student, f"{room.light}/reconstruct.html")
    student.route("**/api/find", lambda route: route.fulfill(status=503, json={"error": "busy"}), times=1)
    student.evaluate("""() => {
      const original = fetch;
      window.fetch = (address, options) => original(address, (window.sent = options?.body ?? window.sent, options));
    }""")
    student.locator("input[type=file]").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo})
    student.get_by_text("You are in the queue").wait_for()
    settle(student)
    sent = bytes(student.evaluate("async () => [...new Uint8Array(await sent.arrayBuffer())]"))
    assert Image.open(io.BytesIO(sent)).size == (1280, 960)
    assert len(sent) < len(photo) / 5
    assert (pixels(student, "Fed to the model") - aeviz.read_digit(photo)).abs().mean() < 0.02
    assert student.get_by_role("alert").inner_text() == ""
    upload(student, "cut.jpg", photo[:2] + bytes([255]) + bytes(300_000))
    assert "damaged" in student.get_by_role("alert").inner_text()


@pytest.mark.parametrize(("digit", "evidence"), [(59, -117.26), (48, -124.94), (149, -170.2)])
def test_when_the_server_is_busy_the_browser_integrates_the_posterior(digit, evidence, student, room):
    student.route("**/posterior?*", lambda route: route.fulfill(status=503, json={"error": "busy"}))
    open_with(student, room.light, "elbo.html", digit, scene="gap")
    assert float(term(student, "truth")) == pytest.approx(evidence, abs=0.025)


def first_tile(page):
    return pixels(page, "The whole class")[:28, :28]


def test_a_digit_lands_on_the_projector_as_its_reconstruction(lecturer, student, room):
    lecturer.get_by_role("link", name="Class", exact=True).click()
    settle(lecturer, "class")
    visit(student, "http://" + words(lecturer, ".invitation"))
    assert "Draw a digit, and it joins" in words(student)
    x = draw_seven(student)
    student.get_by_text("Your digit is sent").wait_for()
    rebuilt = aeviz.load("vae-2").reconstruct(x[None, None]).squeeze()
    wait_until(lambda: (first_tile(lecturer) - rebuilt).abs().max() < 0.03, 30)
    check(lecturer, "Drawings")
    wait_until(lambda: (first_tile(lecturer) - x).abs().max() < 0.01, 30)
    press(lecturer, "Freeze")
    student.get_by_text("has frozen the map").wait_for()
    canvas(lecturer, "The class map").click()
    settle(lecturer)
    press(lecturer, "Hide marked")
    lecturer.get_by_role("button", name="Unhide 1").wait_for()
    assert torch.equal(first_tile(lecturer), torch.zeros(28, 28))
    press(lecturer, "Clear")
    student.get_by_text("Draw a digit, and it joins").wait_for()
    press(lecturer, "Next")
    settle(lecturer, "map")


def test_the_class_answers_a_prediction_from_any_page(lecturer, student, room):
    visit(student, f"{room.light}/denoise.html")
    assert not student.get_by_role("button", name="Ask", exact=True).is_visible()
    lecturer.keyboard.press("p")
    settle(lecturer)
    lecturer.keyboard.press("a")
    student.get_by_role("button", name="A mixture of the two").click()
    lecturer.get_by_text("1 answer").wait_for()
    assert words(lecturer, ".choices output") == words(student, ".choices output") == ""
    press(lecturer, "Reveal")
    student.locator(".choices output").first.wait_for()
    assert words(lecturer, ".choices output") == words(student, ".choices output") == "0 0 1"
    press(lecturer, "End question")
    student.locator(".sheet").wait_for(state="hidden")


def test_a_presenter_has_a_key_for_the_class_map(lecturer, room):
    visit(lecturer, f"{room.light}/primer.html")
    lecturer.keyboard.press("p")
    settle(lecturer)
    for scene in ("class", "gaussian"):
        lecturer.keyboard.press("c")
        settle(lecturer, scene)
