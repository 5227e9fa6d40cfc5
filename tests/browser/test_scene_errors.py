"""A scene that cannot be shown says why."""

import pytest

from tests.browser.driving import light, visit, words

pytestmark = pytest.mark.slow


def script(source):
    return lambda route: route.fulfill(body=source, content_type="text/javascript")


@pytest.mark.parametrize(
    ("respond", "expected"),
    [
        (lambda route: route.continue_(), "There is no widget “manifolt”"),
        (script("export default {{"), "The widget “manifolt” failed with SyntaxError"),
        (script("export default () => plot();"), "The widget “manifolt” failed with ReferenceError: plot is not"),
        (script("export default (it) => [it.watch([], () => plot()) && ''];"), "failed with ReferenceError: plot"),
        (lambda route: route.abort(), "Check the connection"),
    ],
    ids=["misspelt", "syntax", "while it is built", "while it draws", "network"],
)
def test_the_cause_is_named(respond, expected, browser, url):
    def misspell(route):
        text = route.fetch().text().replace('"widget": "manifold"', '"widget": "manifolt"')
        route.fulfill(body=text, content_type="text/html")

    with browser.new_context() as context:  # not the `page` fixture, which fails on any script error
        page = context.new_page()
        page.route("**/manifold.html", misspell)
        page.route("**/scenes/manifolt.js*", respond)
        visit(page, light(url, "manifold"))
        shown = words(page, ".stage, .notices")
    assert expected in shown
    assert ("connection" in shown) == ("connection" in expected)
