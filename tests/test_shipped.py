"""What the shipped models promise, measured afresh on their test data."""

import json
import statistics

import pytest
import torch
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

import aeviz
from aeviz import paths
from aeviz.analysis import disentanglement
from aeviz.analysis.evaluation import bound_terms, evaluate, pixel_error
from aeviz.recipes import RECIPES
from aeviz.store.cards import read_card

SHIPPED = sorted(set(RECIPES) - {"vae-quick", "celeba-beta"})


def card(name):
    return read_card(paths.SHIPPED / name)


def study(name):
    return json.loads((paths.STUDIES / f"{name}.json").read_text())


@pytest.mark.parametrize("name", SHIPPED)
def test_each_is_what_its_recipe_trains(name):
    model = aeviz.load(name)
    assert model.recipe == RECIPES[name]
    assert model.decode(torch.zeros(1, model.latents)).shape[1:] == model.shape


def test_they_fit_their_budget():
    assert aeviz.list_models() and set(aeviz.list_models()) == set(SHIPPED)
    assert sum(path.stat().st_size for path in paths.SHIPPED.rglob("*")) < 40 * 2**20


@pytest.mark.parametrize(("name", "most"), [("vae-2", 133), ("vae-20", 90)])
def test_bounds(name, most, mnist):
    distortion, kl = bound_terms(aeviz.load(name), mnist.pixels)
    assert distortion + kl.sum() <= most and RECIPES[name].binarize


def test_the_denoiser_halves_the_error(mnist):
    plain, denoiser = aeviz.load("ae-32"), aeviz.load("dae")
    assert pixel_error(plain, mnist.pixels) <= 0.005 and card("dae").parameters == card("ae-32").parameters
    for noise in [("gaussian", 0.5), ("masking", 0.5), ("salt_and_pepper", 0.2)]:
        assert pixel_error(denoiser, mnist.pixels, noise) <= pixel_error(plain, mnist.pixels, noise) / 2


def test_sparse_fires_few_units_strongly(mnist):
    model = aeviz.load("sparse")
    report, z = evaluate(model, mnist), model.encode(mnist.pixels)
    assert z.mean().item() == pytest.approx(0.05, abs=0.01) and report["dead_units"] < 0.05 and report["mse"] <= 0.012
    assert z[z > 0.5].sum() > z.sum() / 2 and report["firing_units"] < 0.06 * model.latents


@pytest.mark.parametrize("k", [70, 40, 25, 10])
def test_ksparse_keeps_k_and_few_units_die(k, mnist):
    fires = aeviz.load(f"ksparse-{k}").encode(mnist.pixels) != 0
    assert fires.shape[1] == 1000 and fires.sum(1).max() <= k and fires.any(0).float().mean() > 0.95


def test_ksparse_features_classify(mnist):
    """With αk units kept at test time, α = 3."""
    model, data = aeviz.load("ksparse-25"), aeviz.load_dataset("mnist")
    train, test = (csr_matrix(model.encode(part.pixels, k=75).numpy()) for part in (data, mnist))
    assert 1 - LogisticRegression(max_iter=300).fit(train, data.labels).score(test, mnist.labels) <= 0.018


@pytest.mark.parametrize(("source", "least"), [("threes", 0.45), ("sprites", 0.35)])
def test_pairs(source, least):
    test, pair = aeviz.load_dataset(source, "test"), [f"{source}-vae", f"{source}-beta"]
    entangled, disentangled = (aeviz.load(name).encode(test.pixels) for name in pair)
    assert disentanglement.mig(disentangled, test.factors) >= max(
        least, disentanglement.mig(entangled, test.factors) + 0.2
    )
    assert RECIPES[pair[1]].but(name=pair[0], beta=1, seed=RECIPES[pair[0]].seed) == RECIPES[pair[0]]
    for name, pick in zip(pair, (statistics.median, max), strict=True):
        runs = {run["seed"]: run for run in study(f"{source}-seeds")["runs"] if run["model"] == name}
        shipped = runs[RECIPES[name].seed]
        assert len(runs) >= 5 and shipped["train_mig"] == pick(run["train_mig"] for run in runs.values())
        assert shipped["mig"] == pytest.approx(card(name).measures["mig"].value, abs=0.01)
    if source == "threes":
        strength, latent = disentanglement.spearman(disentangled, test.factors).abs().max(1)
        assert strength.min() >= 0.9 and len(latent.unique()) == 4


def test_the_ladder_of_threes_runs_from_1_to_collapse():
    rungs = sorted((card(name) for name in SHIPPED if RECIPES[name].data == "threes"), key=lambda c: c.recipe.beta)
    rates = [rung.measures["kl"].value for rung in rungs]
    assert len(rungs) >= 5 and rates == sorted(rates, reverse=True) and rungs[-1].measures["active_units"].value == 0


def test_aevb_ends_ahead_of_wake_sleep():
    for source, sizes in [("mnist", [3, 5, 10, 20, 200]), ("frey", [2, 5, 10, 20])]:
        ends = {(run["latents"], run["method"]): run["moments"][-1] for run in study(f"{source}-curves")["runs"]}
        assert all(ends[size, "aevb"]["test"] > ends[size, "wake-sleep"]["test"] for size in sizes)


def test_readings_belong_to_the_shipped_weights():
    assert set(study("readings")) == {card(name).weights_sha256 for name in ("digits-beta", "portraits-beta")}
