"""No command writes over what it reads."""

import numpy as np
import pytest
from PIL import Image

import aeviz
from tests.commands import command


@pytest.fixture
def inputs(tiny, mnist, tmp_path):
    np.savez(tmp_path / "d.npz", images=mnist.pixels[:40])
    np.save(tmp_path / "train-images.npy", mnist.pixels[:40])
    np.save(tmp_path / "train-labels.npy", mnist.labels[:40])
    (tmp_path / "folder").mkdir()
    for row in range(20):
        Image.fromarray(mnist.pixels[row, 0].numpy()).save(tmp_path / "folder" / f"{row}.png")
    (tmp_path / "folder" / "0.png").rename(tmp_path / "outside.png")
    try:
        (tmp_path / "folder" / "0.png").symlink_to(tmp_path / "outside.png")
    except OSError:
        pytest.skip("this account may not make links")
    (tmp_path / "soft.npz").symlink_to("d.npz")
    (tmp_path / "hard.npz").hardlink_to(tmp_path / "d.npz")
    (tmp_path / "alias").symlink_to("folder")
    (tmp_path / "list.csv").write_text("".join(f"folder/{row}.png,{row % 2}\n" for row in range(20)), "utf-8")
    aeviz.save(tiny, tmp_path / "model", test=mnist[:20])
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["codes", "audit"])
def test_a_command_refuses_to_write_over_its_input(name, inputs):
    before = contents(inputs)
    for data, out in [
        ("d.npz", "d.npz"),
        ("d.npz", "folder/../d.npz"),
        ("d.npz", "soft.npz"),
        ("soft.npz", "d.npz"),
        ("d.npz", "hard.npz"),
        ("train-images.npy", "train-labels.npy"),
        ("folder", "folder/1.png"),
        ("folder", "alias/1.png"),
        ("list.csv", "folder/1.png"),
        ("alias", "outside.png"),
        ("d.npz", "model/weights.safetensors"),
        ("d.npz", "model/card.json"),
        ("d.npz", "model/names.json"),
    ]:
        assert "never writes over" in command(name, "model", "--data", data, "--out", out, cwd=inputs).stderr, out
    assert contents(inputs) == before


def test_export_codes_refuses_it_too(inputs, tiny):
    for data in (inputs / "d.npz", aeviz.load_dataset(inputs / "d.npz", "all")):
        with pytest.raises(aeviz.AevizError, match="holds the data"):
            aeviz.export_codes(tiny, inputs / "d.npz", data)


def test_an_earlier_table_is_replaced(inputs):
    for data, split, rows in [("d.npz", "test", 4), ("d.npz", "all", 40), ("list.csv", "all", 20)]:
        command("codes", "model", "--data", data, "--split", split, cwd=inputs, check=True)
        assert len((inputs / "codes.csv").read_text("utf-8").splitlines()) == 1 + rows
