"""`aeviz.screen`: its false-alarm rate, what it finds, where it points, and its command."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import aeviz
from aeviz.analysis.screening import Detection
from aeviz.analysis.screening.neighbours import Index, rebuild
from aeviz.analysis.screening.rates import threshold_for
from aeviz.analysis.screening.windows import Window
from benchmarks.screening import stained
from tests.commands import command
from tests.support import TINY

QUICK = aeviz.named_recipe("table").but(hidden=(24,), latents=3, steps=40, batch_size=64, learning_rate=2e-2)


def orders(count, seed):
    """Two causes behind six columns in very different units, with a category and a constant."""
    rng = np.random.default_rng(seed)
    size, speed = rng.normal(size=(2, count))
    numbers = {"price": 5e4 + 1e4 * size, "tax": 5 + size, "days": speed, "fee": 1e-3 * (size - speed)}
    frame = pd.DataFrame({name: x + 0.05 * x.std() * rng.normal(size=count) for name, x in numbers.items()})
    return frame.assign(post=np.where(speed > 0, "ship", "air"), version=3.0)


def waves(count, seed):
    rng = np.random.default_rng(seed)
    phase, height = rng.uniform(0, 2 * np.pi, (count, 1)), rng.uniform(1, 2, (count, 1))
    return (100 + height * np.sin(np.arange(64) / 5 + phase) + 0.1 * rng.normal(size=(count, 64))).astype("float32")


def embeddings(count, seed):
    """Nearly as wide as they are many, so that whatever is fitted to them favours them."""
    rng, mixing = np.random.default_rng(seed), np.random.default_rng(99).normal(size=(5, 150))
    return (rng.normal(size=(count, 5)) @ mixing + 0.5 * rng.normal(size=(count, 150))).astype("float32")


MAKERS = {"table": orders, "signal": waves, "vector": embeddings}


@pytest.fixture(scope="module")
def models():
    return {kind: aeviz.train(QUICK.but(kind=kind), data=make(400, 0), device="cpu") for kind, make in MAKERS.items()}


@pytest.fixture(scope="module")
def screens(models):
    return {kind: aeviz.screen(model, MAKERS[kind](400, 0), false_alarms=0.05) for kind, model in models.items()}


def test_the_nearest_are_exact_and_leave_the_row_itself_out(generator):
    points = torch.randn(1003, 5, generator=generator)
    found = Index(points).nearest(points[:50], torch.arange(50), 7)
    assert torch.equal(found.rows, torch.cdist(points[:50], points).argsort(1)[:, 1:8])


def test_a_row_is_rebuilt_at_the_least_cost(monkeypatch):
    monkeypatch.setattr("aeviz.analysis.screening.neighbours.RIDGE", 0)
    row, neighbours = torch.tensor([1.0, 2]), torch.tensor([[0.0, 0], [4, 0]])
    weights, residual, cost = rebuild((row - neighbours)[None], torch.ones(1, 2))
    assert weights[0].tolist() == pytest.approx([0.75, 0.25], abs=1e-3)
    assert residual[0].tolist() == pytest.approx([0, 2], abs=1e-3)
    assert float(cost) == pytest.approx(4, abs=1e-2)


@pytest.mark.parametrize("rate", [0.1, 0.02, 0.005])
def test_a_threshold_is_passed_at_its_rate_on_average(rate):
    samples = np.sort(np.random.default_rng(0).exponential(size=(2000, 99)))
    assert np.mean([np.exp(-threshold_for(each, rate)) for each in samples]) == pytest.approx(rate, rel=0.15)


@pytest.mark.parametrize("kind", MAKERS)
def test_the_rate_holds_on_fresh_rows_when_normal_is_the_training_data(screens, kind):
    assert screens[kind](MAKERS[kind](2000, 1)).flagged.mean() == pytest.approx(0.05, abs=0.025)  # two errors


def test_the_rate_holds_for_a_model_that_has_learned_its_pictures_by_heart(mnist):
    digits = mnist.pixels[torch.randperm(len(mnist), generator=torch.Generator().manual_seed(0))]
    normal, fresh = digits[:200], digits[200:1200]
    model = aeviz.train(aeviz.named_recipe("vae-quick").but(steps=80, batch_size=100), data=normal, device="cpu")
    seen, unseen = (model.residuals(each).square().sum((1, 2, 3)) for each in (normal, fresh))
    assert (unseen > seen.quantile(0.9)).float().mean() > 0.5  # a threshold on the plain error
    assert aeviz.screen(model, normal, 0.1)(fresh).flagged.mean() == pytest.approx(0.1, abs=0.07)  # three errors


def test_copies_in_the_normal_data_raise_no_alarms(models):
    repeated = pd.concat([orders(400, 0)] * 4).sample(frac=1, random_state=0)
    assert aeviz.screen(models["table"], repeated, 0.05)(orders(2000, 1)).flagged.mean() < 0.075


def test_a_common_row_vouches_for_itself_and_a_rare_one_does_not(models):
    idle, fault = orders(2, 5).iloc[:1].assign(price=0.0, tax=0.0), orders(2, 5).iloc[1:].assign(tax=50.0)
    screen = aeviz.screen(models["table"], pd.concat([orders(400, 0), *[idle] * 60, fault]))
    assert screen(pd.concat([idle, fault])).flagged.tolist() == [False, True]


@pytest.mark.parametrize("kind", [*MAKERS, "image"])
def test_a_score_does_not_depend_on_its_batch(screens, kind, tiny, mnist):
    screen = aeviz.screen(tiny, mnist[:100]) if kind == "image" else screens[kind]
    data = screen.model.dataset(mnist[100:400] if kind == "image" else MAKERS[kind](300, 2))
    found, rows = screen(data), [299, 7]
    assert screen(data[rows]).score.tolist() == found.score[rows].tolist()
    assert found.where.shape == data.values.shape
    assert found.where.reshape(300, -1).sum(1) == pytest.approx(found.score, rel=1e-4)
    assert screen(data[:0]).score.shape == (0,)


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("tax", 50.0, "tax is 50 (usually 2."),
        ("post", "pigeon", "post is "),
        ("version", 3.01, "version is 3.01 (expected 3)"),
    ],
)
def test_it_names_the_column(screens, column, value, reason):
    found = screens["table"](orders(20, 3).assign(**{column: value}))
    assert found.flagged.all()
    assert {found.data.columns[each] for each in found.where.argmax(1)} == {column}
    assert found.reasons([0])[0].startswith(reason)


def test_it_finds_a_broken_relation_of_usual_values(screens):
    rows = orders(200, 3).query("0.5 < abs(tax - 5) < 1.5")
    assert screens["table"](rows.assign(tax=10 - rows["tax"])).flagged.mean() > 0.95


def test_a_missing_cell_adds_nothing(screens):
    found = screens["table"](orders(500, 4).assign(tax=np.nan))
    assert not found.where[:, 1].any()
    assert found.flagged.mean() < 0.1


def test_a_huge_value_gets_a_finite_score(screens):
    assert np.isfinite(found := screens["table"](orders(2, 4).assign(fee=1e30)).score).all()
    assert (found > screens["table"].threshold).all()


def test_it_names_the_stretch_of_a_signal(screens):
    signals = waves(20, 3)
    signals[:, 40:46] += 0.8
    found = screens["signal"](signals)
    assert found.flagged.all()
    assert (found.where[:, 40:46].sum(1) > 0.8 * found.score).all()
    assert found.reasons([0]) == ["higher than expected in samples 40 to 45"]


@pytest.mark.parametrize(("side", "is_wrapped"), [(4, False), (2, True), (9, False)])
def test_it_finds_stains_of_any_size_among_the_normal_pictures_themselves(side, is_wrapped):
    down, across = torch.rand(2, 200, 1, 1, 1, generator=torch.Generator().manual_seed(1))
    slopes = (6 * (down * torch.arange(20)[:, None] + across * torch.arange(20))).byte().expand(-1, 3, -1, -1)
    model = aeviz.train(TINY.but(steps=2, bottleneck="plain"), data=slopes, device="cpu")
    if is_wrapped:
        model = aeviz.wrap(model.encoder, model.decoder, slopes, output="logits", device="cpu")
    pixels, marks = stained(slopes, 4, side, torch.Generator().manual_seed(0))
    found = aeviz.screen(model, pixels)(pixels[:40])
    assert set(np.argsort(-found.score)[:4]) == {0, 1, 2, 3}
    assert ((found.where * marks[:40].numpy()).sum((1, 2, 3))[:4] > 0.6 * found.score[:4]).all()
    assert found._repr_html_().count("<img") == 16


@pytest.mark.parametrize("size", [(1, 1), (4, 4), (8, 8), (11, 16), (11, 21)])
def test_the_focus_of_a_window_covers_the_far_corner(size):
    residual = torch.zeros(1, 1, 11, 21)
    residual[..., -1, -1] = 1
    assert Window(size, True).focus(residual)[0, 0, -1, -1] == 1


def test_roc_and_precision_are_those_counted_by_hand():
    score, odd = np.array([1.0, 2, 3, 4, 5]), np.array([0, 1, 0, 0, 1], bool)
    found = Detection.of(score, score > 2.5, odd)
    assert (found.auc, found.average_precision) == pytest.approx((4 / 6, 0.75))
    assert (found.precision, found.recall, found.false_alarms) == pytest.approx((1 / 3, 1 / 2, 2 / 3))


def test_labels_that_no_normal_row_has_are_the_odd_ones(tiny, mnist):
    digits = mnist[:600]
    screen, is_odd = aeviz.screen(tiny, digits[digits.labels == 1]), (digits.labels != 1).numpy()
    found = screen(digits)
    assert found.detection.auc == screen(digits.pixels, is_odd).detection.auc > 0.9
    assert screen(digits, "1").detection.auc == pytest.approx(1 - found.detection.auc)
    assert "ROC AUC" in found._repr_html_()
    assert screen(digits.pixels).detection is None


def test_the_display_keeps_a_users_text_as_text(screens):
    data = screens["table"].model.dataset(orders(3, 3))
    shown = screens["table"](replace(data, name="<i>", files=["<script>"] * 3))._repr_html_()
    assert "<script>" not in shown
    assert "<i>" not in shown


def test_mistakes_are_named(models, screens):
    for rate in (0, 1, 5, float("nan"), "1%"):
        with pytest.raises(aeviz.AevizError, match="between 0 and 1"):
            aeviz.screen(models["table"], orders(50, 0), rate)
    for normal in (orders(19, 0), orders(2, 0).iloc[[0] * 50]):
        with pytest.raises(aeviz.AevizError, match="at least 20 normal rows"):
            aeviz.screen(models["table"], normal)
    for rows in (orders(5, 0).drop(columns="fee"), orders(5, 0).assign(fee=np.inf)):
        with pytest.raises(aeviz.AevizError, match="'fee'"):
            screens["table"](rows)
    with pytest.raises(aeviz.AevizError, match="each of the 5 rows"):
        screens["table"](orders(5, 0), [True, False])


def test_the_command_writes_scores_reasons_and_metadata(models, tmp_path):
    folder, new = aeviz.save(models["table"]), orders(30, 6)
    new.loc[4, "tax"] = 50
    new = new.assign(score=[f"=A{i}" for i in range(30)], place=51.123456789, fault=(new["tax"] == 50).astype(int))
    orders(400, 0).to_csv(tmp_path / "normal.csv", index=False)
    new[new.columns[::-1]].to_csv(tmp_path / "new.csv", index=False)
    given = ("screen", folder, "--normal", "normal.csv", "--data", "new.csv", "--label-column", "fault")
    assert "ROC AUC 1.000" in command(*given, cwd=tmp_path, check=True).stdout
    rows = list(csv.DictReader((tmp_path / "screen.csv").read_text("utf-8-sig").splitlines()))
    expected = aeviz.screen(aeviz.load(folder), orders(400, 0))(new)
    assert [float(row["score"]) for row in rows] == pytest.approx(expected.score, rel=1e-4)
    assert [row["flagged"] for row in rows] == list(map(str, expected.flagged))
    assert rows[4]["reasons"].startswith("tax is 50")
    assert (rows[4]["file"], rows[4]["score (data)"], rows[4]["place"]) == ("new.csv[4]", "'=A4", "51.123456789")
    for name in ("normal.csv", "new.csv"):
        assert "holds the data" in command(*given, "--out", name, cwd=tmp_path).stderr
    assert "--normal" in command("screen", folder, "--data", "new.csv", cwd=tmp_path).stderr
