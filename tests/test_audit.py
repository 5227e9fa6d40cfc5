import csv
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import aeviz
from aeviz import devices
from aeviz.analysis import audit as auditing
from aeviz.analysis import doubt
from benchmarks.audit import FASHION, FOREIGN, WRONG, planted
from tests.commands import command


def top(scores, count):
    return set(np.argsort(-np.asarray(scores))[:count].tolist())


def blobs(sizes, generator):
    labels = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    centres = 10 * torch.randn(len(sizes), 8, generator=generator)
    return centres[labels] + torch.randn(len(labels), 8, generator=generator), labels


@pytest.mark.slow
def test_it_finds_wrong_labels_and_digits_among_clothes():
    data = planted(7, FASHION, "mnist")
    found = aeviz.audit(aeviz.train(aeviz.named_recipe("vae-quick"), data=data, device="cpu"), data)
    assert len(top(found.doubt, 100) & set(range(WRONG))) >= 45  # one draw: the mean of five is in the benchmark
    assert len(top(found.outlier, 100) & set(range(WRONG, WRONG + FOREIGN))) >= 20


def test_neighbour_distance_leaves_each_point_out(monkeypatch):
    points = torch.tensor([[0.0], [1], [3], [10]])
    assert auditing.neighbour_distance(points, 2).tolist() == [2, 1.5, 2.5, 8]
    monkeypatch.setattr(auditing, "NEIGHBOURS_AMONG", 3)
    assert auditing.neighbour_distance(torch.eye(9), 2).tolist() == pytest.approx([2**0.5] * 9)


def test_the_scores_of_a_label_are_those_of_a_fit_without_it(generator):
    points, y = torch.randn(12, 4, generator=generator), torch.arange(12) % 3
    kernel, targets = (-torch.cdist(points, points).square() / points.var(0).sum()).exp(), torch.eye(3)[y]
    rest = torch.arange(1, 12)
    expected = kernel[0, rest] @ torch.linalg.solve(kernel[rest][:, rest] + torch.eye(11), targets[rest])
    assert torch.allclose(doubt._kernel_scores(points, y, torch.arange(12))[0], expected, atol=1e-3)


@pytest.mark.parametrize("sizes", [[12, 12], [40] * 5, [9000, 3000, 6], [8] * 150])
def test_only_the_wrong_label_is_doubted(sizes, generator):
    points, labels = blobs(sizes, generator)
    labels[3], labels[5] = 1, -1
    found, rival = doubt.label_doubt([points], labels)
    assert rival[[3, 5]].tolist() == [0, -1]
    assert (found > 0.5).nonzero().tolist() == [[3]]
    assert found[5] == 0


def test_a_class_of_one_is_undecided_and_one_class_is_not_doubted(generator):
    points, labels = blobs([20, 20, 1], generator)
    assert doubt.label_doubt([points], labels)[0][-1] == 0.5
    assert not doubt.label_doubt([points], torch.zeros_like(labels))[0].any()


@pytest.mark.parametrize("name", ["vae-2", "ae-32", "ksparse-25", "sparse", "digits-style", "wrapped"])
def test_every_kind_of_model(name, mnist):
    model = aeviz.load("ae-8" if name == "wrapped" else name)
    if name == "wrapped":
        model = aeviz.wrap(model.encoder, model.decoder, mnist, output="logits")
    data = mnist[torch.arange(400)]
    data.pixels[7] = 255 - data.pixels[7]
    data.labels[3] = 1  # a clear 0
    found = aeviz.audit(model, data)
    assert np.allclose(found.error, (model.reconstruct(data.images) - data.images).square().mean((1, 2, 3)), atol=1e-5)
    assert found.outlier.argmax() == 7
    assert 3 in top(found.doubt, 5)
    assert found.suspected[3] == 0


@pytest.mark.parametrize("rows", [[0] * 10, [0, 1] * 5, list(range(10))])
def test_tiny_and_constant_data_get_finite_scores(tiny, mnist, rows):
    data = replace(mnist[torch.tensor(rows)], labels=torch.arange(len(rows)) % 2)
    for each in (data, data.pixels, torch.zeros_like(data.pixels)):
        found = aeviz.audit(tiny, each)
        assert {one.shape for one in vars(found).values()} == {(len(rows),)}
        assert np.isfinite(list(vars(found).values())).all()
    assert not found.doubt.any()


def test_batches_are_sized_by_memory_and_leave_the_device_free_between_them(mnist, monkeypatch):
    model, sizes, held = aeviz.load("vae-2", "cpu"), [], []
    expected = aeviz.audit(model, mnist[:60])
    monkeypatch.setitem(devices.LOCKS, "cpu", lock := threading.RLock())
    monkeypatch.setattr("aeviz.model.memory.BATCH_BYTES", 2**19)
    monkeypatch.setattr(auditing, "label_doubt", lambda *given: held.append(lock._is_owned()) or torch.zeros(2, 60))
    found = aeviz.audit(model, mnist[:60], lambda size: (sizes.append(size), held.append(lock._is_owned())))
    assert sizes == [20, 20, 20]
    assert held == [False] * 4
    assert np.allclose(found.outlier, expected.outlier, atol=1e-3)


def test_a_table_is_audited_with_its_metadata(tmp_path):
    u = np.random.default_rng(0).random(150)
    frame = pd.DataFrame({"id": [f"x{i}" for i in range(150)], "a": u, "b": 9 * u, "c": 1 - u})
    frame["size"] = np.where(u > 0.5, "big", "small")
    frame.loc[7, "b"], frame.loc[9, "c"], frame.loc[u.argmax(), "size"] = 30, np.nan, "small"
    frame.to_csv(data := tmp_path / "parts.csv", index=False)
    recipe = aeviz.named_recipe("table").but(steps=40, hidden=(16,), latents=2, label_column="size")
    folder = aeviz.save(aeviz.train(recipe, data=data, device="cpu"))
    command("audit", folder, cwd=tmp_path, check=True)
    found = pd.read_csv(tmp_path / "audit.csv", index_col="id")
    assert found["outlier"].idxmax() == "x7"
    assert found["doubt"].idxmax() == f"x{u.argmax()}"
    assert found["suspected"][f"x{u.argmax()}"] == "big"


def test_mistakes_are_named(tiny, mnist, cats):
    with pytest.raises(aeviz.AevizError, match=r"at least 10, and there are 2\. .* use screen"):
        aeviz.audit(tiny, mnist[:2])
    with pytest.raises(aeviz.AevizError, match="takes images of shape"):
        aeviz.audit(tiny, cats)


def test_the_command_writes_a_row_for_each_file_of_each_split(mnist, tmp_path):
    names = [f"{'test' if i % 4 else 'train'}/{mnist.labels[i]}/{i}.png" for i in range(120)]
    names[3] = "test/=1+1/3.png"
    for name, pixels in zip(names, mnist.pixels, strict=False):
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[0].numpy()).save(tmp_path / "own" / name)
    command("audit", "vae-20", "--data", tmp_path / "own", "--out", tmp_path / "audit.csv", check=True)
    rows = {row["file"]: row for row in csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines())}
    assert sorted(rows) == sorted(names)
    assert rows[names[3]]["label"] == "'=1+1"
    assert list(rows[names[0]]) == ["file", "split", "label", "error", "outlier", "doubt", "suspected"]
    errors = aeviz.audit(aeviz.load("vae-20"), mnist[:120]).error
    for name, error in zip(names, errors, strict=True):
        assert rows[name]["split"] == name.split("/")[0]
        assert float(rows[name]["error"]) == pytest.approx(error, 1e-3)


def test_the_command_keeps_formulas_text_and_never_replaces_the_data(mnist, tmp_path):
    np.save(data := tmp_path / "=SUM(1).npy", mnist.pixels[:20])
    assert "holds the data" in command("audit", "vae-2", "--data", data, "--out", data).stderr
    command("audit", "vae-2", "--data", data, cwd=tmp_path, check=True)
    rows = list(csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 20
    assert all(row["file"].startswith("'=SUM") for row in rows)
    assert {row["doubt"] for row in rows} == {""}
