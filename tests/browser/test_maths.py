"""The browser's maths, held to Python's."""

import re
from dataclasses import asdict

import pytest
import torch
from safetensors.torch import load_file
from torch.distributions import Normal

import aeviz
from aeviz import paths
from aeviz.analysis import changes, disentanglement, gradients, likelihood, manifold
from aeviz.datasets import STAGES
from aeviz.model.autoencoder import as_float
from aeviz.model.layers import dense_layers
from aeviz.model.scalings import VectorScaling
from aeviz.ui.lecture.slides import WIDGETS
from tests import vector_models
from tests.browser.driving import light, visit
from tests.support import TINY
from tests.test_shipped import SHIPPED

pytestmark = pytest.mark.slow

PRELUDE = """async (given) => {
  const use = (name) => import(`/aeviz/widgets/${name}.js`);
  const { models } = await (await use("models/catalog")).loadCatalog();
  const named = (name) => models.find((model) => model.name === name);
  const open = async (name) => (await use("models/model")).loadModel(named(name));
  const floats = (list) => Float32Array.from(list);
"""


@pytest.fixture(scope="module")
def js(browser, url):
    page = browser.new_page()
    visit(page, light(url, "reparameterize"))
    yield lambda body, given=None: page.evaluate(f"{PRELUDE}{body}}}", given)
    page.close()


def close(found, expected, tolerance=1e-3):
    return torch.allclose(torch.tensor(found).float(), expected.flatten().float(), rtol=1e-5, atol=tolerance)


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "photos"])  # test_photos_page.py has that
def test_the_browser_runs_each_model_as_pytorch_does(name, js, mnist, generator):
    model = aeviz.load(name, "cpu")
    z = torch.randn(5, model.latents, generator=generator)
    x = mnist[:1].images if model.recipe.data == "mnist" else model.decode(z[:1])
    body = """const model = await open(given.name), x = floats(given.x);
      return [model.summary.weights, [...await model.encode(x)], [...await model.reconstruct(x)],
        [...await model.background.decode(given.z)], (await model.posterior(x)).sigma];"""
    local, code, output, decoded, sigma = js(body, {"name": name, "x": x.flatten().tolist(), "z": z.flatten().tolist()})
    assert local
    assert close(code, model.encode(x))
    assert close(output, model.reconstruct(x))
    assert close(decoded, model.decode(z, 0 if model.recipe.classes else None))
    assert not model.variational or close(sigma, model.posterior(x).scale)


@pytest.mark.parametrize("activation", ["silu", "relu", "leaky_relu", "tanh", "sigmoid"])
def test_every_activation_forward_and_back(activation, js, mnist):
    model = aeviz.train(
        TINY.but(activation=activation, hidden=(7, 5), latents=3, steps=5), data=mnist[:64], device="cpu"
    )
    weights = {key: {"shape": list(v.shape), "values": v.flatten().tolist()} for key, v in model.state_dict().items()}
    body = """const { encoder } = (await use("maths/dense")).denseNetworks(given.layers, given.weights);
      return [[...encoder.run(floats(given.x))], [...encoder.back(floats(given.x), floats([1, 2, 3, 4, 5, 6]))]];"""
    x, halves = mnist[:1].images.requires_grad_(), dense_layers(model.recipe, model.shape)
    layers = {name: list(map(asdict, half)) for name, half in zip(["encoder", "decoder"], halves, strict=True)}
    found, gradient = js(body, {"layers": layers, "weights": weights, "x": x.flatten().tolist()})
    assert close(found, model.encoder(x))
    assert close(gradient, torch.autograd.grad(model.encoder(x)[0] @ torch.arange(1.0, 7), x)[0])


def test_vectors_are_scaled_alike(js, generator):
    """With a missing number, a missing category, an unseen one, and a value that would overflow."""
    kind = vector_models.STAFF.model_copy(
        update={"centre": (7e4, 15, 0, 1e-3, 170, 70), "scale": (3e4, 9, 1, 5e-4, 15, 13)}
    )
    scaling, x = VectorScaling(TINY, kind), vector_models.dataset("table").values[:5].clone()
    x[1:, 2], x[4, 3] = torch.tensor([torch.nan, -1, 3, 2]), 3e38
    output = torch.randn(9, 8, generator=generator)
    body = """const { inputs, examples } = (await use("maths/scalings")).scalingOf(given);
      return [[...inputs(floats(given.x))], [...examples(floats(given.output))]];"""
    inputs, examples = js(
        body, {"kind": kind.model_dump(mode="json"), "x": x.flatten().tolist(), "output": output.flatten().tolist()}
    )
    assert close(inputs, scaling.inputs(x), 1e-6)
    assert close(examples, scaling.examples(output), 1e-8)


@pytest.mark.parametrize("name", STAGES)
def test_factors_are_drawn_alike(name, js, generator):
    stage = STAGES[name]()
    values = stage.spread(torch.rand(1, len(stage.factors), generator=generator))
    body = """const stage = await (await fetch(`/aeviz/stages/${given[0]}.json`)).json();
      return [...(await use("maths/stage")).drawFactors(stage, given[1])];"""
    assert close(js(body, [name, values[0].tolist()]), stage.draw(values))


@pytest.mark.parametrize("name", ["cats", "heartbeats"])
def test_factors_are_read_alike(name, js):
    data = aeviz.load_dataset(name, "test")
    x = as_float(data.values[:1])
    body = """const { reader } = await (await use("models/catalog")).loadPreviewCodes(named(given[0]));
      return [...reader(floats(given[1]))];"""
    assert close(js(body, [f"{name}-beta", x.flatten().tolist()]), changes.reader_of(data)(x), 0.03)


def test_the_widgets_name_no_model():
    source = "".join(path.read_text("utf-8") for path in WIDGETS.rglob("*.js"))
    assert [name for name in SHIPPED if name != "sparse" and re.search(rf"[\"'`]{name}[\"'`]", source)] == []


def test_the_inverse_cdf_and_the_normal_draws(js):
    steps, (mean, variance) = js("""const { inverseCdf, Random } = await use("maths/gaussian");
      const z = new Random(0).normals(10000), mean = (values) => values.reduce((a, b) => a + b) / values.length;
      return [(await use("maths/manifold")).quantiles(500).map(inverseCdf), [mean(z), mean(z.map((v) => v * v))]];""")
    assert close(steps, manifold.steps(500), 1e-5)
    assert [mean, variance] == pytest.approx([0, 1], abs=0.04)


def test_noise_levels(js):
    fractions = js("""const { corrupt } = await use("maths/noise"), grey = new Float32Array(40000).fill(0.5);
      return ["masking", "salt_and_pepper", "block", "gaussian"].flatMap((kind) => {
        const noisy = corrupt(grey, [1, 200, 200], kind, 0.25, 1);
        return [0, 1].map((end) => noisy.filter((value) => value === end).length / 40000);
      });""")
    assert fractions == pytest.approx([0.25, 0, 0.125, 0.125, 0.25, 0, 0.023, 0.023], abs=0.007)


def test_mig_of_rotated_codes(js):
    atlas = load_file(paths.SHIPPED / "threes-beta" / "atlas.safetensors")
    i, j = atlas["codes"].float().var(0).topk(2).indices.tolist()
    body = """const s = await use("maths/scores");
      const preview = await (await use("models/catalog")).loadPreviewCodes(named("threes-beta"));
      return s.mig(s.information(s.rotate(preview.latents, ...given, 30), preview.factors.map(s.factorClasses)));"""
    expected = disentanglement.mig(disentanglement.rotate(atlas["codes"].float(), i, j, 30), atlas["factors"].float())
    assert js(body, [i, j]) == pytest.approx(expected, abs=1e-3)


def test_latents_are_matched_in_order_and_sign(js, generator):
    codes = torch.randn(3, 500, generator=generator) * torch.tensor([[1], [1], [0.001]])
    body = "return (await use('maths/scores')).matchLatents(...given.map((codes) => codes.map(floats)));"
    found = js(body, [codes.tolist(), torch.stack([codes[2], -codes[0], codes[1]]).tolist()])
    assert [(each["latent"], each["sign"]) for each in found] == [(1, -1), (2, 1), (0, 1)]


def test_the_elbo(js, mnist):
    model, x = aeviz.load("vae-2", "cpu"), (mnist[:1].images > 0.5).float()
    q = model.posterior(x)
    moved = Normal(q.loc[0] + 0.02, 1.5 * q.scale[0])
    body = """const l = await use("maths/likelihood");
      return (await l.bound(l.logLikelihoodOf((await open("vae-2")).decoder, floats(given.x)), given)).elbo;"""
    found = js(body, {"x": x.flatten().tolist(), "mu": moved.loc.tolist(), "sigma": moved.scale.tolist()})
    assert found == pytest.approx(likelihood.elbo(likelihood.log_likelihood_of(model, x[0]), moved), abs=0.02)


def test_the_gradient_estimators(js, generator):
    q, epsilon = Normal(torch.tensor([-1, 0.5]), torch.tensor([0.5, 2])), torch.randn(20, 2, generator=generator)
    body = """const q = { mu: [-1, 0.5], sigma: [0.5, 2] };
      const found = (await use("maths/gradients")).gradientEstimates(q, floats(given), [1, 1]);
      return [[...found.score], [...found.reparameterized]];"""
    for found, way in zip(
        js(body, epsilon.flatten().tolist()), (gradients.score_function, gradients.reparameterized), strict=True
    ):
        assert close(found, way(lambda z: (z - 1).square().sum(1), q, epsilon)[:, 0])


def test_saved_text_never_runs_as_a_formula(js):
    text = js("""return (await use("saving/files")).csvOf([["=A1", "@x", 'a,"b"', "-1", -1.5, 12345678]]).text();""")
    assert text == '\'=A1,\'@x,"a,""b""",-1,-1.5,12345678\r\n'
