import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import aeviz
from aeviz.experiments.figures import FIGURES
from tests.commands import command
from tests.conftest import needs_signals
from tests.support import wait_until


@pytest.fixture
def own(mnist, tmp_path):
    np.savez(tmp_path / "own.npz", images=mnist.pixels[:200], labels=mnist.labels[:200])
    return tmp_path / "own.npz"


def test_train_list_evaluate_and_codes(own, tmp_path):
    trained = command("train", "vae-quick", "--data", own.name, "--seed", 3, "--set", "steps=20", cwd=tmp_path)
    assert trained.returncode == 0
    assert "180 training and 20 test" in trained.stdout
    assert "20/20" in trained.stderr
    assert aeviz.load("vae-quick").recipe.seed == 3
    assert "vae-quick" in command("list").stdout
    figures = dict(line.split()[:2] for line in command("evaluate", "vae-quick", "--samples", 50).stdout.splitlines())
    assert float(figures["log_likelihood"]) > float(figures["elbo_same_images"])
    command("codes", "vae-quick", "--out", tmp_path / "codes.csv", check=True)
    assert len((tmp_path / "codes.csv").read_text("utf-8").splitlines()) == 21


def test_options_settle_the_data_and_the_card_keeps_them(mnist, tmp_path):
    np.save(tmp_path / "a.npy", mnist.images[:50] - 0.5)
    train = ["train", "vae-quick", "--data", tmp_path / "a.npy", "--set", "steps=2", "--name", "mine"]
    assert "--pixel-range" in command(*train).stderr
    assert "scaled from -0.5..0.5" in command(*train, "--pixel-range", "-0.5,0.5", "--size", "8x6").stdout
    assert "to 8×6" in command("codes", "mine", "--split", "all", "--out", tmp_path / "codes.csv").stdout
    lines = (tmp_path / "codes.csv").read_text("utf-8").splitlines()
    assert lines[0].endswith(",file")
    assert lines[-1].endswith(",a.npy[49]")


@pytest.mark.parametrize("arguments", ["evaluate --samples 0", "codes", "audit"])
def test_other_data_are_read_in_the_models_pixel_range(arguments, mnist, tmp_path):
    np.save(tmp_path / "a.npy", mnist.images[:30] - 0.5)
    np.save(tmp_path / "b.npy", mnist.images[30:60] - 0.5)
    train = "train vae-quick --data a.npy --pixel-range -0.5,0.5 --set steps=2 --set hidden=[8] --name mine"
    command(*train.split(), cwd=tmp_path, check=True)
    assert "scaled from -0.5..0.5" in command(*arguments.split(), "mine", "--data", "b.npy", cwd=tmp_path).stdout


def test_the_library_from_the_command_line(tiny, mnist, own, tmp_path):
    aeviz.save(tiny, test=mnist[:50])
    command("rename", "tiny", "mine", check=True)
    command("download", "mine", cwd=tmp_path, check=True)
    assert "Remove the model mine?" in command("remove", "mine", input="n\n").stdout
    assert "mine" in aeviz.list_models()
    assert "aeviz restore mine" in command("remove", "mine", input="y\n").stdout
    assert "mine" not in aeviz.list_models()
    assert "mine" in command("list", "--removed").stdout
    command("restore", "mine", check=True)
    command("import", tmp_path / "mine.zip", "--name", "copy", check=True)
    assert aeviz.list_models()[-2:] == ["copy", "mine"]
    command("import", own, "--name", "my digits", check=True)
    assert "my digits" in command("list").stdout
    assert "180 training" in command("data", "my digits").stdout


@pytest.mark.slow
def test_evaluate_prints_the_disentanglement_scores():
    printed = command("evaluate", "threes-beta", "--samples", 0).stdout
    assert all(word in printed for word in ["mig", "dci_", "higgins", "KL per latent", "active_units", "correlation"])


@pytest.mark.parametrize(
    "arguments",
    [
        "train nothing",
        "train vae-quick --data nowhere",
        "train vae-quick --set beta=-1",
        "train vae-quick --device abacus",
        "train vae-quick --set hidden=[16384,16384]",
        "train vae-quick --out a-file/model",
        "train vae-quick --name vae-2",
        "train vae-quick --pixel-range 7",
        "evaluate vae-2 --samples 1000000000",
        "remove vae-2 --yes",
        "evaluate nothing",
        "evaluate vae-2 --data threes",
        "figure nothing",
        "figure samples --out a.docx",
        "sweep vae-quick beta",
        "export site --model nothing",
    ],
)
def test_a_mistake_gives_one_plain_line(arguments, tmp_path):
    (tmp_path / "a-file").touch()
    result = command(*arguments.split(), cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("aeviz: ")
    assert result.stderr.count("\n") == 1


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("blow", ["SIGINT", "SIGKILL"])
def test_the_same_command_resumes_after(blow, own, home, tmp_path):
    arguments = ["train", "vae-quick", "--data", own, "--set", "steps=400", "--out", tmp_path / "model"]
    stalling = (  # snapshots at every report, and a wait after the first, so that the blow lands mid-run
        "import time, aeviz.training as t, aeviz.cli as c; t.SECONDS_BETWEEN_SNAPSHOTS = 0; "
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "t.Progress = lambda *_: time.sleep(600); c.main()"
    )
    with subprocess.Popen([sys.executable, "-c", stalling, *map(str, arguments)]) as process:
        wait_until(lambda: list(home.glob("interrupted/*.safetensors")))
        process.send_signal(signal.Signals[blow])
    assert process.returncode
    assert not (tmp_path / "model").exists()
    resumed = command(*arguments)
    assert " 16/400" in resumed.stderr
    assert " 8/400" not in resumed.stderr
    assert len(aeviz.load(tmp_path / "model").history) == 50
    assert not list(home.glob("interrupted/*.safetensors"))


@pytest.mark.slow
def test_every_figure_is_drawn(tmp_path):
    command("figure", "all", "--out", tmp_path, check=True)
    for name in FIGURES:
        assert np.asarray(Image.open(tmp_path / f"{name}.png").convert("L")).std() > 15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("absent", "code"),
    [
        (
            "streamlit starlette torchvision",
            "import aeviz.cli, aeviz.experiments.sweeps, aeviz.experiments.figures; aeviz.load('vae-2')",
        ),
        (
            "torch streamlit",
            "import aeviz.ui.server.app as app, starlette.testclient as t; "
            "assert t.TestClient(app.create_app(app.Settings())).get('/aeviz/catalog.json').json()['models']",
        ),
    ],
)
def test_layers_work_without_what_is_above_them(absent, code):
    blocked = f"import sys; sys.modules.update(dict.fromkeys({absent.split()})); {code}"
    assert subprocess.run([sys.executable, "-c", blocked]).returncode == 0
