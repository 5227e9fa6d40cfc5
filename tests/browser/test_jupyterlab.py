"""A view in real JupyterLab: reached directly, as under JupyterHub, and on a Jupyter that is elsewhere."""

import csv
import json
import re
import sys

import nbformat
import pytest

from tests.browser.driving import canvas, press, settle, words
from tests.support import free_port, serving

pytestmark = pytest.mark.slow

BASE, TOKEN = "/user/ada/", "a-token-for-these-tests"
CELLS = [
    'import aeviz, os\ndata = aeviz.load_dataset("mnist", "test")[:300]\nview = aeviz.show("vae-2", data)',
    'print("rows", view.selection)',
    f'os.environ["JUPYTERHUB_SERVICE_PREFIX"] = "{BASE}"\n(other := aeviz.show("ae-2", data[:200]))',
    'print("both", [view.selection, other.selection])',
    'del os.environ["JUPYTERHUB_SERVICE_PREFIX"]\nfar = aeviz.show("vae-2", data[:100])',
    "far.close()\nfar = aeviz.show('vae-2', data[:100])\nfar.close()",
]


@pytest.fixture
def lab(browser, tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": (port := free_port()),
        "ServerApp.base_url": BASE,
        "ServerApp.root_dir": tmp_path,
        "IdentityProvider.token": TOKEN,
        "LabApp.extension_manager": "readonly",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    flags = [f"--{name}={value}" for name, value in settings.items()]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *flags]
    with (
        serving(command, port, tmp_path / "home", probe=f"{BASE}api") as url,
        browser.new_context(viewport={"width": 1440, "height": 1100}) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(45_000)
        page.goto(f"{url}{BASE}lab/tree/a.ipynb?token={TOKEN}")
        page.get_by_text(re.compile(r"\| Idle")).wait_for()
        yield page


def run(page, index):
    cell = page.locator(f".jp-Cell[data-windowed-list-index='{index}']")
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell


def printed(cell, word):
    return json.loads(cell.locator(".jp-OutputArea-output", has_text=word).inner_text().removeprefix(word))


def view_in(cell, count, source="iframe"):
    frame = cell.locator(source).element_handle().content_frame()
    frame.get_by_text(f"{count} digits").or_(frame.get_by_text(f"{count} images")).first.wait_for()
    settle(frame)
    assert cell.locator("iframe").count() == 1
    return frame


def lasso(page, frame):
    """The rows in the left part of the map, as the page's own CSV gives them."""
    frame.frame_element().evaluate("frame => frame.scrollIntoView({block: 'center'})")
    press(frame, "Lasso")
    box = canvas(frame, "Map").bounding_box()
    for i, (x, y) in enumerate([(0.1, 0.2), (0.5, 0.2), (0.5, 0.8), (0.1, 0.8)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=6)
        if not i:
            page.mouse.down()
    with page.expect_response(re.compile("/selection")):
        page.mouse.up()
    with page.expect_download() as started:
        press(frame, "CSV")
    rows = [int(line["row"]) for line in csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines())]
    assert len(rows) > 10
    assert f"{len(rows)} selected" in words(frame)
    return rows


def test_what_is_lassoed_comes_back_to_python(lab):
    first = view_in(run(lab, 0), 300)
    assert printed(run(lab, 1), "rows") == []
    rows = lasso(lab, first)

    second = view_in(run(lab, 2), 200)
    assert f"{BASE}proxy/" in second.url
    assert f"{BASE}proxy/" not in first.url
    others = lasso(lab, second)
    assert printed(run(lab, 3), "both") == [rows, others]

    lab.route(re.match(r"http://[^/]+/", first.url)[0] + "**", lambda route: route.abort())
    third = view_in(run(lab, 4), 100, "iframe[src*=proxy]")
    assert f"{BASE}proxy/" in third.url
    assert "selected" not in words(third)
    run(lab, 5).get_by_text("This view does not answer").wait_for()
