"""The app under a path prefix and behind nginx, set up as docs/hosting.md says; and where Streamlit cannot start."""

import contextlib
import json
import re
import sys

import pytest

import aeviz
from tests.browser.driving import draw_seven, go, press, settle, shows, upload, visit
from tests.support import ROOT, app_server, ask, encoded, free_port, serving, seven

pytestmark = pytest.mark.slow

SECRET = "a-secret-for-these-tests"
DOCUMENTED = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)[1]
BARE = "location /lecture/ { proxy_pass http://127.0.0.1:8501/; }"
BARE_HTTP_1_1 = BARE.replace("}", "proxy_http_version 1.1; }")  # as from nginx 1.30 on, it leaves no sign of itself
CONFIG = """daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
  server {{ listen 127.0.0.1:{port}; location = /up {{ return 200; }} location / {{ return 418; }} {location} }}
}}"""


@pytest.fixture
def behind(program, tmp_path_factory):
    """Puts nginx before an app, and gives the address of the app there."""
    with contextlib.ExitStack() as stack:

        def start(app, location=DOCUMENTED):
            folder, port = tmp_path_factory.mktemp("nginx"), free_port()
            location = location.replace("http://127.0.0.1:8501", app)
            (folder / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
            command = [program("nginx", "nginx-light"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
            return f"{stack.enter_context(serving(command, port, folder, probe='/up'))}/lecture"

        yield start


@pytest.fixture(scope="module")
def guarded(browser, tmp_path_factory):
    """An app with `--behind-proxy`, and the end of the host's link that it printed."""
    with app_server(home := tmp_path_factory.mktemp("guarded"), "--behind-proxy") as url:
        yield url, re.search(r"/aeviz/host\?secret=\S+", (home / "log").read_text("utf-8"))[0]


def is_host(page):
    return page.evaluate(
        "fetch(location.pathname.includes('.html') ? 'catalog.json' : 'aeviz/catalog.json').then(r => r.json())"
    )["server"]["isHost"]


def works_under(page, app, host_link):
    strays = []
    page.on("request", lambda request: request.url.startswith(("blob:", "data:", app)) or strays.append(request.url))
    visit(page, f"{app}/reconstruct/")
    x = draw_seven(page)
    assert shows(page, "Autoencoder: output", aeviz.load("ae-32").reconstruct(x[None, None]))
    assert not is_host(page)
    go(page, "Denoise", "denoise")
    assert page.url == f"{app}/denoise"
    links = page.locator(".bar a").evaluate_all("links => links.map((link) => link.href)")
    assert f"{app}/" in links
    assert all(link.startswith(f"{app}/") for link in links)
    page.locator("#aeviz-fallback").wait_for(state="detached")
    page.reload()
    settle(page, "denoise")
    upload(page, "seven.png", encoded(seven()))
    assert shows(page, "Clean", aeviz.read_digit(seven()))
    press(page, "Share")
    assert page.get_by_label("Link", exact=True).input_value().startswith(f"{app}/")
    visit(page, app + host_link)
    assert page.url == f"{app}/"
    assert is_host(page)
    page.goto(f"{app}/models")
    page.get_by_text("Import").first.wait_for()
    visit(page, f"{app}/aeviz")
    assert page.url == f"{app}/aeviz/"
    assert strays == []


def test_behind_a_proxy_that_strips_the_prefix(page, behind, guarded):
    works_under(page, behind(guarded[0]), guarded[1])


def test_under_streamlits_base_path_with_a_given_secret(page, behind, home, monkeypatch):
    monkeypatch.setenv("AEVIZ_HOST_SECRET", SECRET)
    port, flags = free_port(), ["--server.baseUrlPath", "lecture", "--server.headless", "true"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port", port, *flags]
    with serving(command, port, home, probe="/lecture/aeviz/catalog.json") as url:
        assert ask(f"{url}/aeviz/catalog.json")[0] == 404
        works_under(page, behind(url, DOCUMENTED.replace("8501/;", "8501;")), f"/aeviz/host?secret={SECRET}")


@pytest.mark.parametrize("location", [DOCUMENTED, BARE_HTTP_1_1], ids=["documented", "bare"])
def test_a_proxy_makes_nobody_the_host(location, new_page, behind, url, guarded):
    assert json.loads(ask(f"{url}/aeviz/catalog.json")[1])["server"]["isHost"]
    for app in (behind(url, location), behind(guarded[0], location)):
        server = json.loads(ask(f"{app}/aeviz/catalog.json", Cookie="")[1])["server"]
        assert not server["isHost"]
        assert not server["mayTrain"]
        assert ask(f"{app}/aeviz/host?secret={SECRET}", Cookie="")[0] == 403
        page = new_page()
        page.context.clear_cookies()
        visit(page, f"{app}/aeviz/denoise.html")
        upload(page, "seven.png", encoded(seven()))
        assert shows(page, "Clean", aeviz.read_digit(seven()))
        assert not is_host(page)
    page.goto(app + guarded[1])
    assert is_host(page)
    page.close()  # it is still loading, and the proxy is about to stop


def test_without_websockets_the_light_page_is_offered(page, behind, url):
    page.goto(f"{(app := behind(url, BARE))}/manifold")
    assert "WebSockets" in page.get_by_role("alert").filter(has_text="light page").inner_text()
    page.get_by_role("link", name="Open the light page").click()
    settle(page, "manifold")
    assert page.url == f"{app}/aeviz/manifold.html"


@pytest.mark.parametrize(
    ("address", "light"), [("denoise?a=1", "denoise.html?a=1"), ("", "index.html"), ("models", "index.html")]
)
def test_an_old_browser_is_led_to_the_light_page(address, light, browser, url):
    with browser.new_context() as context:
        context.add_init_script("""
          for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];
          for (const [owner, name] of [[window, "Iterator"], [Promise, "withResolvers"], [Object, "groupBy"]]) {
            delete owner[name];
          }""")
        page = context.new_page()
        page.goto(f"{url}/{address}")
        assert page.get_by_text("needs Safari 18.4").is_visible()
        assert not page.locator("#root *").count()
        page.get_by_role("link", name="Open the light page").click()
        settle(page)
        assert page.url == f"{url}/aeviz/{light}"
        assert page.locator(".stage canvas").count()
