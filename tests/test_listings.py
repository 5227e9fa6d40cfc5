"""The PyTorch lines on the pages are run as they are shown, and give what the package gives."""

import copy
import functools
import math

import numpy as np
import pytest
import torch
from torch.distributions import Normal
from torch.testing import assert_close

import aeviz
from aeviz.analysis import disentanglement, gradients, likelihood, metadata, neighbours, projection
from aeviz.analysis.manifold import manifold, prior_codes
from aeviz.analysis.screening.rates import threshold_for
from aeviz.datasets import STAGES
from aeviz.model import terms
from aeviz.model.bottlenecks import reparameterize
from aeviz.model.noise import corrupt
from aeviz.training import losses
from aeviz.ui.lecture.scripts import script_names
from tests.listings import listings_of, run_lines
from tests.support import TINY

CHECKS = {}
TESTED_WITH_THEIR_PAGES = ("photos", "words")
close = functools.partial(assert_close, rtol=1e-3, atol=1e-4, check_dtype=False)


def lines_of(page, *scenes):
    """`check(run, x)` tests these scenes' lines. `x` is some digits, as rows."""
    return lambda check: CHECKS.update({(page, scene): check for scene in scenes})


@functools.cache
def load(name):
    return aeviz.load(name, device="cpu")


def seeded():
    """Draws what the lines draw."""
    return torch.Generator().manual_seed(0)


def images(x):
    return x.view(-1, 1, 28, 28)


def decoded(model, z):
    return model.decode(z).flatten(1)


def halves(model, gives="code"):
    """A model as the `encoder` and `decoder` of the lines."""

    def encoder(x):
        h = model.heads(x.view(-1, *model.shape))
        return model.code(h) if gives == "code" else h.split(model.bottleneck.heads, 1)

    return {"encoder": encoder, "decoder": lambda z: model.run_decoder(z).flatten(1)}


def batch(x, x_tilde=None):
    return losses.Batch(images(x), None, images(x if x_tilde is None else x_tilde), seeded(), len(x))


def with_recipe(name, **changes):
    model = copy.copy(load(name))
    model.recipe = model.recipe.but(**changes)
    return model


def one_image(name, x):
    """The names that the lines about one binary image need, its q and its log p(x | z)."""
    model, x = load(name), x[0].round()
    q = model.posterior(images(x))
    names = {"x": x, "mu": q.loc[0], "sigma": q.scale[0], "decoder": halves(model)["decoder"]}
    return names, Normal(q.loc[0], q.scale[0]), likelihood.log_likelihood_of(model, images(x)[0])


@lines_of("home", "map")
def _(run, x):
    close(run(x=x, **halves(load("vae-2")))["x_hat"], load("vae-2").reconstruct(images(x)).flatten(1))


CHECKS["class", "class"] = CHECKS["home", "map"]


@lines_of("dimensions", "causes")
def _(run, x):
    stage = STAGES["threes-100"]()
    size = stage.stamps.shape[-1] * stage.zoom / stage.side
    found = run(across=9.0, up=-5.0, turn=math.radians(30), three=stage.stamps[None], size=size)
    close(found["x"], stage.paint(torch.tensor([[9.0, -5.0, 30.0]])).flatten())


@lines_of("dimensions", "blend")
def _(run, x):
    model = load("ae-32")
    found, z = run(x_a=x[:1], x_b=x[1:2], t=0.3, **halves(model)), model.encode(images(x))
    close(found["ghosts"], x[:1].lerp(x[1:2], 0.3))
    close(found["moved"], decoded(model, z[:1].lerp(z[1:2], 0.3)))


@lines_of("dimensions", "count")
def _(run, x):
    assert run(x=x)["d"].item() == pytest.approx(projection.intrinsic_dimension(x), rel=1e-3)


@lines_of("reconstruct", "reconstruct")
def _(run, x):
    model = with_recipe("ae-32", likelihood="squared")
    close(run(x=x, **halves(model))["loss"], losses.reconstruction(model, batch(x), 1)["loss"])


@lines_of("denoise", "denoise")
def _(run, x):
    model, x_tilde = with_recipe("dae", likelihood="squared"), corrupt(images(x), "gaussian", 0.4, seeded())
    close(run(x=x, level=0.4, **halves(model))["loss"], losses.reconstruction(model, batch(x, x_tilde), 1)["loss"])


@lines_of("sparse", "sparsity")
def _(run, x):
    model = with_recipe("sparse", likelihood="squared")
    found = run(x=x, rho=0.05, beta=3, **halves(model))
    penalty = terms.sparsity_penalty(found["z"].logit(), 0.05)
    close(found["total"], losses.reconstruction(model, batch(x), 1)["loss"] + 3 * penalty)


@lines_of("sparse", "topk")
def _(run, x):
    model = load("ksparse-25")
    (W, b), (c,) = model.encoder.parameters(), model.decoder.parameters()
    (centre,) = model.encoder.buffers()  # which it takes from x first
    found = run(x=x, W=W, b=b - W @ centre.flatten(), c=c, k=25)
    close(found["z"], model.encode(images(x)))
    close(found["x_hat"].clamp(0, 1), model.reconstruct(images(x)).flatten(1))


@lines_of("primer", "gaussian")
def _(run, x):
    found = run(mu=1.0, sigma=0.5)
    close(found["density"].log(), terms.log_prior((found["z"][:, None] - 1) / 0.5) - math.log(0.5))
    close(found["z"], reparameterize(Normal(torch.ones(2000), 0.5), seeded()))


@lines_of("primer", "nats")
def _(run, x):
    p, x = torch.tensor([0.2, 0.2, 0.9]), torch.tensor([1.0, 0.0, 1.0])
    close(run(p=p, x=x)["nats"], terms.bernoulli_nll(p.logit()[:, None], x[:, None]))


@lines_of("primer", "fit")
def _(run, x):
    ink = 100 * x.mean(1)
    expected = -terms.gaussian_nll(torch.tensor(12.0), torch.tensor(4.0).log(), ink[None])[0]
    close(run(x=ink, mu=12.0, sigma=4.0)["log_likelihood"], expected)


@lines_of("primer", "divergence")
def _(run, x):
    mu, sigma = torch.tensor([1.2, 0, 0]), torch.tensor([0.7, 1, 0.25])
    close(run(mu=mu, sigma=sigma)["kl"], terms.kl_per_latent(Normal(mu, sigma)), atol=0.01)


@lines_of("generate", "sampling")
def _(run, x):
    model = load("vae-20")
    close(run(x=x, **halves(model, "q"))["z"], reparameterize(model.posterior(images(x)), seeded()))


@lines_of("generate", "holes", "samples")
def _(run, x):
    found = run(latents=2, spread=1, **halves(load("vae-2")))
    close(found["p"], decoded(load("vae-2"), prior_codes(64, 2, seeded())))
    assert found["x"].unique().tolist() == [0, 1]


@lines_of("generate", "codes")
def _(run, x):
    model = load("vae-20")
    a, b = model.encode(images(x[:2])).split(1)
    close(run(z_yours=a, z_probe=b, t=0.3, **halves(model))["x_hat"], decoded(model, a.lerp(b, 0.3)))


@lines_of("elbo", "likelihood")
def _(run, x):
    names, _, log_likelihood = one_image("vae-2", x)
    expected = likelihood.true_posterior(log_likelihood).log_evidence
    assert run(**names)["log_px"].item() == pytest.approx(expected, abs=0.2)


@lines_of("elbo", "estimate")
def _(run, x):
    names, q, log_likelihood = one_image("vae-2", x)
    expected = likelihood.importance_estimate(log_likelihood, q, 1000, seeded())
    assert run(**names)["log_px"].item() == pytest.approx(expected, abs=0.01)


@lines_of("elbo", "bound", "gap")
def _(run, x):
    names, q, log_likelihood = one_image("vae-2", x)
    assert run(log_px=-50, **names)["gap"].item() == pytest.approx(-50 - likelihood.elbo(log_likelihood, q), abs=0.2)


@lines_of("elbo", "written")
def _(run, x):
    model = load("vae-20")
    close(run(x=x, **halves(model, "q"))["loss"], losses.beta_vae(model, batch(x), 1)["loss"])


@lines_of("reparameterize", "gradient")
def _(run, x):
    model = copy.deepcopy(load("vae-10"))
    q = model.posterior(images(x))
    mu, sigma = q.loc.clone().requires_grad_(), q.scale.clone().requires_grad_()
    distortion = model.distortion(model.logits(reparameterize(Normal(mu, sigma), seeded())), images(x)).sum()
    expected = torch.autograd.grad(distortion, (mu, sigma))
    run(x=x, mu=mu, sigma=sigma, **halves(model))
    close((mu.grad, sigma.grad), expected, atol=1e-3)


def distance(z):
    return (z - 1.5).square().sum(-1)


@lines_of("reparameterize", "trick")
def _(run, x):
    mu, sigma = torch.tensor([-1.0, 0.5], requires_grad=True), torch.tensor([0.8, 0.6])
    found = run(mu=mu, sigma=sigma, f=distance)
    close(found["right"], gradients.reparameterized(distance, Normal(mu, sigma), found["epsilon"]).mean(0))
    assert not found["lost"].requires_grad


@lines_of("reparameterize", "reparameterize")
def _(run, x):
    q = Normal(torch.tensor([-1.0, 0.5]), torch.tensor([0.8, 0.6]))
    found = run(mu=q.loc, sigma=q.scale, target=1.5)
    for estimator in (gradients.score_function, gradients.reparameterized):
        close(found[estimator.__name__], estimator(distance, q, found["epsilon"])[:, 0])


@lines_of("learning", "curves", "sorting")
def _(run, x):
    model = copy.deepcopy(load("vae-2")).requires_grad_()
    expected = -losses.beta_vae(model, batch(x), 1)["loss"]
    close(run(x=x, optimizer=torch.optim.SGD(model.parameters()), **halves(model, "q"))["elbo"], expected)


@lines_of("manifold", "manifold")
def _(run, x):
    rows_from_the_top = run(n=5, **halves(load("vae-2")))["tiles"].view(5, 5, -1).transpose(0, 1).flip(0)
    close(rows_from_the_top, manifold(load("vae-2"), 5).flatten(2))


@lines_of("compare", "latents", "match", "factors", "admitted", "scores")
def _(run, x):
    model = with_recipe("vae-20", beta=4)
    close(run(x=x, beta=4, **halves(model, "q"))["loss"], losses.beta_vae(model, batch(x), 1)["loss"])


CHECKS["traverse", "traverse"] = CHECKS["compare", "latents"]


@lines_of("compare", "lagrangian")
def _(run, x):
    model = with_recipe("vae-20", beta=4)
    q = model.posterior(images(x))
    found = run(
        x=x, z=reparameterize(q, seeded()), mu=q.loc, log_var=q.variance.log(), beta=4, delta=7, **halves(model)
    )
    expected = losses.beta_vae(model, batch(x), 1)["loss"]
    close(found["loss"], expected)
    close(found["lagrangian"], 4 * 7 - expected)


@lines_of("compare", "budget")
def _(run, x):
    assert run(fits=[-90.0, -70.0, -60.0], kls=[1.0, 4.0, 9.0], delta=5)["best"] == 1


@lines_of("compare", "rotate")
def _(run, x):
    z = load("vae-2").encode(images(x))
    found = run(z=z, angle=math.radians(30))
    close(found["turned"], disentanglement.rotate(z, 0, 1, 30))
    close((found["before"], found["after"]), (terms.log_prior(z),) * 2)


@lines_of("beyond", "style")
def _(run, x):
    model = load("digits-style")
    expected = model.decode(model.encode(images(x[:1])), list(range(10))).flatten(1)
    close(run(x=x[:1], **halves(model, "q"))["digits"], expected)


@lines_of("beyond", "tighter")
def _(run, x):
    names, q, log_likelihood = one_image("iwae", x)
    expected = likelihood.importance_estimate(log_likelihood, q, 64, seeded())
    assert run(k=64, **names)["bound"].item() == pytest.approx(expected, abs=0.01)


@lines_of("beyond", "rivals")
def _(run, x):
    model = with_recipe("vae-2", beta=6)
    q, expected = model.posterior(images(x)), losses.beta_tcvae(model, batch(x), 1)
    elbo = -expected["distortion"] - expected["rate"]
    close(run(mu=q.loc, sigma=q.scale, z=reparameterize(q, seeded()), elbo=elbo, beta=6)["loss"], expected["loss"])


@lines_of("train", "train")
def _(run, x):
    assert run(images=images(x), steps=2)["model"].posterior(images(x)).loc.shape == (len(x), 2)


@lines_of("explore", "explore", "morph")
def _(run, x):
    model = load("vae-20")
    found, z = run(x=x, pointer=torch.zeros(2), **halves(model)), model.encode(images(x))
    close(found["flat"].abs(), projection.pca(z).abs(), atol=0.02)
    close(found["x_hat"], decoded(model, z.mean(0, keepdim=True)))


@lines_of("explore", "directions")
def _(run, x):
    model = load("vae-20")
    a, b = model.encode(images(x[:2])).split(1)
    close(run(z=a, z_from=a, z_to=b, t=1, **halves(model))["x_hat"], decoded(model, b))


@lines_of("explore", "associations")
def _(run, x):
    z, ink = load("vae-2").encode(images(x)), x.mean(1)
    expected = metadata.associations(z.numpy(), [metadata.Column("ink", "number", ink.numpy())]).strengths[0, 1]
    assert run(z=z, j=1, column=ink)["rho"].item() == pytest.approx(expected, abs=1e-4)


@lines_of("explore", "screen")
def _(run, x):
    normal, scores = torch.rand(10_000, generator=seeded()).sort().values, torch.tensor([0.5, 0.98, 0.995])
    found = run(normal_scores=normal, scores=scores, false_alarms=0.01)
    assert found["threshold"].item() == pytest.approx(threshold_for(normal.numpy(), 0.01), abs=1e-3)
    assert found["flagged"].tolist() == [False, False, True]


@lines_of("explore", "features")
def _(run, x):
    close(run(D=x.T)["directions"], torch.nn.functional.normalize(x))


@lines_of("explore", "linked")
def _(run, x):
    left, right = (load(name).encode(images(x)) for name in ("vae-20", "vae-2"))
    rows = zip(neighbours.nearest(left.numpy())[1], neighbours.nearest(right.numpy())[1], strict=True)
    assert run(z_left=left, z_right=right)["kept"].tolist() == [len(np.intersect1d(*pair)) for pair in rows]


@lines_of("explore", "ranked")
def _(run, x):
    errors = (load("vae-20").reconstruct(images(x)).flatten(1) - x).square().mean(1)
    assert run(x=x, **halves(load("vae-20")))["worst"].tolist() == errors.argsort(descending=True).tolist()


@pytest.mark.parametrize(("page", "scene"), CHECKS)
def test_the_lines_give_what_the_package_gives(page, scene, mnist):
    CHECKS[page, scene](functools.partial(run_lines, page, scene), mnist[:32].images.flatten(1))


def test_no_lines_go_unchecked():
    pages = [page for page in script_names() if page not in TESTED_WITH_THEIR_PAGES]
    assert {(page, scene) for page in pages for scene, lines in listings_of(page).items() if lines} == set(CHECKS)


def test_a_mean_over_the_pixels_makes_one_blur_of_every_image(mnist, tiny):
    """The answer under "The loss in code". That mistake is a β of 784."""
    x, mistaken = mnist[:64].images, aeviz.train(TINY.but(beta=784), data=mnist[:512], device="cpu")
    assert mistaken.reconstruct(x).std(0).max() < 0.02 < 0.1 < tiny.reconstruct(x).std(0).max()
