"""A report, opened from its file as a colleague would."""

import pytest

import aeviz

pytestmark = pytest.mark.slow


def test_it_draws_its_map_offline_and_offers_no_upload(browser, tmp_path):
    model, asked = aeviz.load("tumours-vae", "cpu"), []
    aeviz.report(model, file := tmp_path / "report.html", aeviz.load_dataset("tumours", "test"))
    with browser.new_page() as page:
        page.on("request", lambda request: request.url.startswith("http") and asked.append(request.url))
        page.goto(file.as_uri())
        page.get_by_label("Colour by").select_option(label="diagnosis")
        page.locator(".legend").get_by_text("malignant").wait_for()
        tools = [each.get_attribute("data-title") for each in page.locator(".modebar-btn").all()]
    assert "Zoom" in tools
    assert [each for each in tools if "Share" in each] == []
    assert asked == []
