"""What the shipped models promise, measured afresh on their test data, and what the stored studies say."""

import json
import statistics

import pytest
import torch
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import aeviz
from aeviz import paths
from aeviz.analysis import changes, disentanglement
from aeviz.analysis.evaluation import Report, add_log_likelihood, bound_terms, evaluate, pixel_error
from aeviz.recipes import RECIPES
from aeviz.store.cards import read_card
from scripts import studies

SHIPPED = sorted(set(RECIPES) - {"vae-quick", "celeba-beta", "cats-tc", "table", "signal"})


def card(name):
    return read_card(paths.SHIPPED / name)


def study(name):
    return json.loads((paths.STUDIES / f"{name}.json").read_text())


@pytest.mark.parametrize("name", SHIPPED)
def test_each_loads_and_names_its_recipe(name):
    model = aeviz.load(name)
    assert model.recipe == RECIPES[name]
    assert model.reconstruct(torch.zeros(1, *model.shape)).shape[1:] == model.shape


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cats-beta", "digits-style", "iwae", "dae", "sparse", "ksparse-25", "threes-beta"])
def test_its_recipe_starts_as_its_stored_run_did(name):
    """Up to the first report. Other hardware rounds differently, and later steps drift further apart."""

    def stop(progress):
        raise StopIteration(progress.terms)

    with pytest.raises(StopIteration) as stopped:
        aeviz.train(name, on_progress=stop, device="cpu")
    assert stopped.value.value["loss"] == pytest.approx(card(name).history[0]["loss"], rel=0.02)


@pytest.mark.slow
def test_studies_run(monkeypatch, tmp_path, cats):
    for name in ("cats-vae", "cats-beta", "cats-tc"):
        monkeypatch.setitem(RECIPES, name, RECIPES[name].but(steps=40, hidden=(8,), batch_size=16))
    monkeypatch.setattr(studies, "SEEDS", range(1))
    monkeypatch.setattr(studies, "load_splits", lambda _: (cats[:300], cats[300:500]))
    for name, rows in [("cats-seeds", "runs"), ("cats-run", "moments")]:
        studies.run_study(name, tmp_path / name, lambda _: None)
        found = json.loads((tmp_path / name).read_text())
        assert set(found) == set(study(name))
        assert set(found[rows][-1]) == set(study(name)[rows][-1])
    assert found["moments"][-1]["beta"] < found["moments"][0]["beta"]


@pytest.mark.slow
def test_the_cats_part_on_every_seed_and_the_median_ones_are_shipped(cats):
    pair = ["cats-vae", "cats-beta"]
    runs = {name: [run for run in study("cats-seeds")["runs"] if run["model"] == name] for name in [*pair, "cats-tc"]}
    assert all([run["seed"] for run in each] == list(range(7)) for each in runs.values())
    assert {run["active_units"] for run in runs["cats-beta"]} == {5}
    assert max(run["factors_moved"] for run in runs["cats-beta"]) <= 1.2
    assert min(run["mig"] for run in runs["cats-beta"]) >= 0.6
    assert RECIPES[pair[1]].but(name=pair[0], beta=1, beta_start=None, seed=RECIPES[pair[0]].seed) == RECIPES[pair[0]]
    assert sum(path.stat().st_size for path in paths.SHIPPED.glob("cats-*/*")) <= 4.5 * 2**20
    for name, (least, most) in zip(pair, [(2.3, 5), (0.95, 1.2)], strict=True):
        model = aeviz.load(name)
        mig = disentanglement.mig(model.encode(cats.pixels), cats.factors)
        assert mig == pytest.approx(statistics.median(run["mig"] for run in runs[name]), abs=0.001)
        assert least <= changes.factors_moved(model, cats) <= most
        assert pixel_error(model, cats.pixels[:1000]) < 5e-4
    assert study("cats-run")["moments"][-1]["kl"] == pytest.approx(card("cats-beta").profiles["kl_per_latent"], abs=0.1)


def shape_of(images):
    """Slant, thickness and width of the ink."""
    ink, (y, x) = images[:, 0], torch.meshgrid(torch.arange(28.0), torch.arange(28.0), indexing="ij")

    def mean(values):
        return ((ink * values).sum((1, 2)) / ink.sum((1, 2)))[:, None, None]

    x, y = x - mean(x), y - mean(y)
    slant = -mean(x * y) / mean(y * y)
    outline = torch.hypot(*torch.gradient(ink, dim=(1, 2))).sum((1, 2))
    return torch.stack([slant.flatten(), ink.sum((1, 2)) / outline, mean((x + slant * y) ** 2).flatten()], 1)


@pytest.mark.slow
def test_the_style_model_reads_digits_keeps_them_and_parts_their_style(mnist):
    model, data = aeviz.load("digits-style"), aeviz.load_dataset("mnist")[:10_000]
    z, read = model.encode(mnist.pixels), model.classify(mnist.pixels)
    assert (read == mnist.labels).float().mean() >= 0.98
    judge = make_pipeline(PCA(50, random_state=0), SVC()).fit(data.images.flatten(1), data.labels)
    for latent in range(model.latents):
        for end in (-2, 2):
            drawn = model.decode(z[:300].index_fill(1, torch.tensor(latent), end), labels=read[:300])
            assert judge.score(drawn.flatten(1), read[:300]) >= 0.97
    strength, latents = disentanglement.spearman(z, shape_of(mnist.images)).abs().max(1)
    names = study("readings")[card("digits-style").weights_sha256]
    assert strength.min() > 0.5
    assert [names[str(j)] for j in latents.tolist()] == ["slant", "thickness", "width"]


@pytest.mark.slow
def test_iwae_is_likelier_than_the_vae(mnist):
    found = {name: Report() for name in ("iwae", "vae-20")}
    for name, report in found.items():
        add_log_likelihood(report, aeviz.load(name), mnist, 500, 200, lambda: None)
    assert found["iwae"]["log_likelihood"] > found["vae-20"]["log_likelihood"] + 0.7


def test_they_fit_their_budget():
    assert aeviz.list_models()
    assert set(aeviz.list_models()) == set(SHIPPED)
    assert sum(path.stat().st_size for path in paths.SHIPPED.rglob("*")) < 56 * 2**20


@pytest.mark.parametrize(("name", "most"), [("vae-2", 133), ("vae-20", 90)])
def test_bounds(name, most, mnist):
    distortion, kl = bound_terms(aeviz.load(name), mnist.pixels)
    assert distortion + kl.sum() <= most
    assert RECIPES[name].binarize


@pytest.mark.slow
def test_the_denoiser_halves_the_error(mnist):
    plain, denoiser = aeviz.load("ae-32"), aeviz.load("dae")
    assert pixel_error(plain, mnist.pixels) <= 0.005
    assert card("dae").parameters == card("ae-32").parameters
    for noise in [("gaussian", 0.5), ("masking", 0.5), ("salt_and_pepper", 0.2)]:
        assert pixel_error(denoiser, mnist.pixels, noise) <= pixel_error(plain, mnist.pixels, noise) / 2


@pytest.mark.slow
def test_sparse_fires_few_units_strongly(mnist):
    model = aeviz.load("sparse")
    report, z = evaluate(model, mnist), model.encode(mnist.pixels)
    assert z.mean().item() == pytest.approx(0.05, abs=0.01)
    assert report["dead_units"] < 0.05
    assert report["mse"] <= 0.012
    assert z[z > 0.5].sum() > z.sum() / 2
    assert report["firing_units"] < 0.06 * model.latents


@pytest.mark.slow
@pytest.mark.parametrize("k", [70, 40, 25, 10])
def test_ksparse_keeps_k_and_few_units_die(k, mnist):
    fires = aeviz.load(f"ksparse-{k}").encode(mnist.pixels) != 0
    assert fires.shape[1] == 1000
    assert fires.sum(1).max() <= k
    assert fires.any(0).float().mean() > 0.95


@pytest.mark.slow
def test_ksparse_features_classify(mnist):
    """With αk units kept at test time, α = 3."""
    model, data = aeviz.load("ksparse-25"), aeviz.load_dataset("mnist")
    train, test = (csr_matrix(model.encode(part.pixels, k=75).numpy()) for part in (data, mnist))
    assert 1 - LogisticRegression(max_iter=300).fit(train, data.labels).score(test, mnist.labels) <= 0.018


@pytest.mark.slow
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
        assert len(runs) >= 5
        assert shipped["train_mig"] == pick(run["train_mig"] for run in runs.values())
        assert shipped["mig"] == pytest.approx(card(name).measures["mig"].value, abs=0.01)
    if source == "threes":
        strength, latent = disentanglement.spearman(disentangled, test.factors).abs().max(1)
        assert strength.min() >= 0.9
        assert len(latent.unique()) == 4


def test_the_ladder_of_threes_runs_from_1_to_collapse():
    names = sorted((name for name in SHIPPED if RECIPES[name].data == "threes"), key=lambda name: RECIPES[name].beta)
    models, pixels = list(map(aeviz.load, names)), aeviz.load_dataset("threes", "test").pixels[:1000]
    rates = [bound_terms(model, pixels)[1].sum().item() for model in models]
    assert len(rates) >= 5
    assert rates == sorted(rates, reverse=True)
    assert rates == pytest.approx([card(name).measures["kl"].value for name in names], abs=0.2)
    assert not disentanglement.active(models[-1].encode(pixels)).any()


@pytest.mark.slow
def test_aevb_and_wake_sleep_follow_their_stored_curves(mnist):
    """Up to the sixth moment of the runs with 10 latents, by when AEVB is ahead."""
    found = {}
    for run in (run for run in study("mnist-curves")["runs"] if run["latents"] == 10):
        recipe, stored = studies.ON_MNIST.but(latents=10, method=run["method"]), run["moments"][5]

        def stop(progress):
            raise StopIteration(progress.model)

        with pytest.raises(StopIteration) as stopped:
            aeviz.train(recipe, on_progress=stop, report_every=stored["images_seen"] // recipe.batch_size, device="cpu")
        distortion, kl = bound_terms(stopped.value.value, mnist.pixels[: studies.CURVE_IMAGES])
        found[run["method"]] = -distortion - kl.sum().item()
        assert found[run["method"]] == pytest.approx(stored["test"], rel=0.02)
    assert found["aevb"] > found["wake-sleep"]


def test_the_stored_curves_end_with_aevb_ahead():
    for source, (_, sizes) in studies.CURVES.items():
        ends = {(run["latents"], run["method"]): run["moments"][-1] for run in study(f"{source}-curves")["runs"]}
        assert all(ends[size, "aevb"]["test"] > ends[size, "wake-sleep"]["test"] for size in sizes)


def test_readings_belong_to_the_shipped_weights():
    named = [name for name in SHIPPED if name.startswith(("digits-", "portraits-"))]
    assert set(study("readings")) == {card(name).weights_sha256 for name in named}
