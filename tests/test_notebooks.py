"""`aeviz.show` and the displays, on a real kernel."""

import base64
import io
import json
import re
from dataclasses import replace

import nbformat
import numpy as np
import pytest
import torch
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from PIL import Image

import aeviz
from tests.support import ROOT, TINY, ask, free_port, wait_until

SETUP = """
import aeviz, gc, os, sys, threading, torch, weakref
import plotly.io
before = os.environ["MPLBACKEND"], plotly.io.templates.default
data = aeviz.load_dataset("mnist", "test")[:100]
model = aeviz.load("vae-2", "cpu")
"""


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, code, cell=None):
        """The outputs of a cell."""
        request = self.client.session.msg("execute_request", {"code": code, "silent": False})
        self.client.shell_channel.send(request | {"metadata": {"cellId": cell} if cell else {}})
        outputs = []
        while (message := self.client.get_iopub_msg(timeout=120))["content"].get("execution_state") != "idle" or (
            message["parent_header"].get("msg_id") != request["msg_id"]
        ):
            if message["msg_type"] in ("display_data", "execute_result", "stream", "error"):
                outputs.append(message["content"])
        return outputs

    def value(self, expression):
        (printed,) = self.run(f"print(__import__('json').dumps({expression}), end='')")
        return json.loads(printed["text"])


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AEVIZ_HOME", str(tmp_path_factory.mktemp("kernel")))
        patch.delenv("MPLBACKEND", raising=False)
        manager, client = start_new_kernel(cwd=ROOT)
    assert Kernel(client).run(SETUP) == []
    yield Kernel(client)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def kernel(started):
    yield started
    started.run("from aeviz.ui.hosts.notebook.view import _open\nfor each in list(_open): each.close()")


def beside(url, path, body=None):
    return ask(f"{url.rpartition('/')[0]}/{path}", body)


def drawn_by(url, name):
    status, content, _ = beside(url, f"api/models/{name}/decoder", bytes(8))
    assert status == 200, content
    return np.frombuffer(content, np.float32)


@pytest.mark.parametrize("code", ["view = aeviz.show(model, data)", "(view := aeviz.show(model, data))"])
def test_a_view_displays_once_and_again_when_asked(kernel, code):
    (shown,) = kernel.run(code)
    url = kernel.value("view.url")
    assert url.endswith("/explore.html")
    assert f'src="{url}"' in shown["data"]["text/html"]
    assert json.loads(beside(url, "catalog.json")[1])["featured"] == ["vae-2"]
    assert kernel.value("view.selection") == []
    assert ask(re.sub("/[0-9a-f]{32}/.*", "/catalog.json", url))[0] == 404
    assert len(kernel.run("view")) == 1
    assert kernel.value("before == (os.environ['MPLBACKEND'], plotly.io.templates.default)")


def test_each_view_keeps_its_models_as_they_were(kernel):
    kernel.run("""
mine = aeviz.load("vae-2", "cpu")
first = aeviz.show(mine, data)
for weight in mine.decoder.parameters(): weight.data.zero_()
second = aeviz.show([mine, model], data.pixels)""")
    first, second = kernel.value("[first.url, second.url]")
    expected = aeviz.load("vae-2", "cpu").logits(torch.zeros(1, 2)).detach().flatten().numpy()
    assert json.loads(beside(second, "catalog.json")[1])["featured"] == ["vae-2", "vae-2-2"]
    assert np.allclose(drawn_by(first, "vae-2"), expected, atol=1e-4)
    assert not drawn_by(second, "vae-2").any()
    assert np.allclose(drawn_by(second, "vae-2-2"), expected, atol=1e-4)
    kernel.run("first.close(); first.close()")
    assert beside(first, "catalog.json")[0] == 404
    assert beside(second, "catalog.json")[0] == 200


def test_running_a_cell_again_leaks_nothing(kernel):
    count = "(gc.collect(), sum(type(each) is aeviz.Autoencoder for each in gc.get_objects()))[1]"
    servers = "sum(each.name == 'aeviz views' for each in threading.enumerate())"
    models, urls = kernel.value(count), []
    for _ in range(5):
        kernel.run("(view := aeviz.show(model, data))", cell="one")
        urls.append(kernel.value("view.url"))
        assert drawn_by(urls[-1], "vae-2").any()
        wait_until(lambda: beside(urls[-1], "explore/vae-2/about.json")[0] == 200, 60)
    assert [beside(url, "alive")[0] for url in urls] == [404] * 4 + [204]
    assert kernel.value(count) == models + 1
    assert kernel.value(servers) == 1
    kernel.run("view.close()")
    assert kernel.value(count) == models
    assert kernel.value(servers) == 0
    with pytest.raises(OSError):
        ask(urls[-1])


def test_the_released_options_are_taken(kernel):
    port = free_port()
    kernel.run(f"view = aeviz.show(model, data, port={port}, room=False, allow_training=False, browser=False)")
    assert kernel.value("view.url").startswith(f"http://127.0.0.1:{port}/")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("[]", "empty"),
        ("torch.nn.Linear(2, 2)", "aeviz.wrap"),
        ("model, torch.rand(9, 3, 8, 8)", "takes images of shape"),
        ("model, data, room=True", "from a script"),
        ("model, data, hieght=3", "takes no hieght"),
        ("model, data, height='\"><b>'", "whole number"),
        ("model, data, port=10**6", "not allowed"),
    ],
)
def test_a_mistake_is_raised_in_the_cell(kernel, arguments, said):
    (error,) = kernel.run(f"try: aeviz.show({arguments})\nexcept aeviz.AevizError as error: print(error, end='')")
    assert said in error["text"]


def test_a_model_that_fails_later_says_so_on_the_page(kernel):
    kernel.run("""
broken = aeviz.load("vae-2", "cpu")
for weight in broken.decoder.parameters(): weight.data.fill_(torch.nan)
view = aeviz.show(broken, data)""")
    assert "NaN" in json.loads(beside(kernel.value("view.url"), "catalog.json")[1])["error"]


def test_colab_is_asked_for_its_own_frame(kernel):
    kernel.run("""
from unittest import mock
colab = mock.Mock()
with mock.patch.dict(sys.modules, {"google.colab": colab}): view = aeviz.show(model, data, height=500)""")
    (port,), options = kernel.value("colab.output.serve_kernel_port_as_iframe.call_args")
    assert kernel.value("view.url") == f"http://127.0.0.1:{port}{options['path']}"
    assert options["height"] == "500"


def pictures(html):
    files = (io.BytesIO(base64.b64decode(each)) for each in re.findall(r"base64,([^\"]+)", html))
    return torch.tensor(np.array([Image.open(file) for file in files]))


def test_a_data_set_displays_its_images_and_keeps_text_text(mnist, cats):
    html = replace(mnist, name="<i>$a$", label_names=("<script>",) * 10)[np.arange(5)[::-1]]._repr_html_()
    assert pictures(html).equal(mnist.pixels[:5, 0].flip(0))
    assert "5 images of 1×28×28" in html
    assert "<script" not in html
    assert "<i>" not in html
    assert "$a$" not in html
    assert pictures(cats._repr_html_()).shape == (24, 48, 48, 3)
    assert "smile" in repr(cats)
    assert "0 images" in mnist[[]]._repr_html_()
    assert pictures(mnist[3]._repr_html_()).equal(mnist.pixels[3])


@pytest.mark.parametrize("name", ["vae-20", "ksparse-25", "digits-style", "wrapped"])
def test_a_model_displays_its_reconstructions(name, mnist):
    model = aeviz.load("ae-8" if name == "wrapped" else name)
    if name == "wrapped":
        model = aeviz.wrap(model.encoder, model.decoder, mnist[:5], output="logits")
    x, rebuilt = pictures(html := model._repr_html_()).unflatten(0, (-1, 2, 1)).unbind(1)
    assert (model.reconstruct(x) - rebuilt / 255).abs().max() < 0.01
    assert f"{model.latents:,} latents" in html


def test_a_saved_model_displays_without_its_images(mnist):
    aeviz.save(aeviz.train(TINY, data=mnist.pixels[:64]))
    assert len(pictures(html := aeviz.load("tiny")._repr_html_())) == 12
    assert "prior" in html


@pytest.mark.slow
def test_the_example_goes_from_a_folder_to_an_audit(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "audit.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output["data"]["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert sum("<iframe" in page for page in pages) == 1
    doubted, unusual = (re.findall(r'title="([^"]+)"', page) for page in pages if ": 12 images" in page)
    assert sum("misfiled" in file for file in doubted) >= 8
    assert sum("stray" in file for file in unusual) == 4
    assert len((tmp_path / "audit.csv").read_text("utf-8").splitlines()) == 2005
