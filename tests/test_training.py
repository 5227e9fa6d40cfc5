import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import aeviz
from aeviz.analysis.evaluation import bound_terms, evaluate
from aeviz.model import terms
from aeviz.model.layers import components_of
from aeviz.model.networks import tapped
from aeviz.store.cards import read_card
from aeviz.training import TrainingDiverged, capacity
from aeviz.training.optimizer import Optimizer
from aeviz.training.step import Trainer
from tests.support import TINY

PLAIN = TINY.but(bottleneck="plain", likelihood="squared")
VARIANTS = {
    "vae": TINY.but(binarize=True, mirror=True),
    "adam": TINY.but(optimizer="adam", weight_decay=0.1),
    "projected": TINY.but(components=16, adam_betas=(0.8, 0.9), mirror=True),
    "scheduled": TINY.but(beta_start=4),
    "constrained": TINY.but(delta=5),
    "iwae": TINY.but(objective="iwae", samples=4),
    "tc": TINY.but(objective="beta_tcvae", beta=2),
    "conditional": TINY.but(bottleneck="conditional", classes=10),
    "gaussian": TINY.but(likelihood="gaussian"),
    "wake-sleep": TINY.but(method="wake-sleep", binarize=True, steps=150),
    "conv": TINY.but(network="conv", hidden=(8, 8, 8), steps=100),
    "denoising": PLAIN.but(noise=dict.fromkeys(["gaussian", "masking", "salt_and_pepper", "block"], 0.3)),
    "sparse": PLAIN.but(bottleneck="sparse", rho=0.2, latents=32, hidden=(), activation="sigmoid", beta=0.1),
    "topk": PLAIN.but(bottleneck="topk", k=8, k_start=16, latents=64, hidden=(), tied=True),
    "dictionary": PLAIN.but(bottleneck="topk", objective="dictionary", k=8, latents=64, hidden=()),
}


@pytest.mark.parametrize("recipe", VARIANTS.values(), ids=VARIANTS)
def test_every_variant_learns_and_survives_saving(recipe, mnist):
    data = mnist[:512]
    model = aeviz.train(recipe, data=data)
    assert (model.reconstruct(data.pixels) - data.images).square().mean() < 0.92 * data.images.var(0).mean()
    again = aeviz.load(aeviz.save(model, test=data[:100]))
    assert again.recipe == recipe
    assert (again.reconstruct(data.pixels) - model.reconstruct(data.pixels)).abs().mean() < 1e-3


class CpuWatch(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.strays, self.seen = [], 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        tensors = [leaf for leaf in tree_leaves((args, kwargs, result)) if isinstance(leaf, torch.Tensor)]
        self.strays += [func for tensor in tensors if not tensor.is_meta and tensor.ndim]
        self.seen += 1
        return result


@pytest.mark.parametrize("recipe", VARIANTS.values(), ids=VARIANTS)
def test_no_tensor_is_left_on_the_cpu_and_no_step_reads_one_back(recipe, mnist):
    """A meta tensor has no values, so a step that waited for one would raise."""
    trainer = Trainer(recipe, mnist.pixels[:128], torch.device("meta"), mnist.labels[:128])
    x = mnist[:3].images.to("meta")
    with CpuWatch() as watch:
        for _ in range(3):
            trainer.step()
        trainer.fit_codes_to_prior()
        assert trainer.model.reconstruct(x).is_meta
    assert watch.seen > 100
    assert watch.strays == []


@pytest.mark.parametrize("delta", [2.0, pytest.param(9.0, marks=pytest.mark.slow)])
def test_the_multiplier_holds_the_kl_at_delta(delta, mnist):
    model = aeviz.train(TINY.but(delta=delta, steps=700, latents=6), data=mnist[:4000])
    assert bound_terms(model, mnist.pixels[:4000])[1].sum().item() == pytest.approx(delta, rel=0.06)
    assert model.recipe.label == f"δ = {delta:g}, β learned"


def test_a_schedule_is_followed_and_named(mnist):
    model = aeviz.train(TINY.but(beta_start=16, beta=2), data=mnist[:128], report_every=1)
    assert [model.history[i]["beta"] for i in (0, -1)] == pytest.approx([16, 2], rel=0.03)
    assert "scheduled" in model.recipe.label


def test_fitting_codes_to_the_prior_lowers_the_kl_and_changes_no_picture(mnist):
    trainer, x = Trainer(TINY, mnist.pixels[:512], torch.device("cpu")), mnist[:512].images
    for _ in range(20):
        trainer.step()
    before, kl = trainer.model.reconstruct(x), terms.rate(trainer.model.posterior(x)).mean()
    trainer.fit_codes_to_prior()
    q = trainer.model.posterior(x)
    assert torch.allclose(trainer.model.reconstruct(x), before, atol=1e-5)
    assert terms.rate(q).mean() < kl
    assert torch.allclose((q.loc.square() + q.scale.square()).mean(0), torch.ones(4), atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "leaky_relu"])
def test_the_sparsity_penalty_reaches_every_hidden_layer(activation, mnist):
    recipe = PLAIN.but(bottleneck="sparse", rho=0.1, beta=300, latents=16, activation=activation, steps=700)
    model = aeviz.train(recipe, data=mnist[:512], device="cpu")
    with tapped(model) as taps:
        model.decoder(model.encoder(mnist[:512].images))
    rates = [(terms.FIRING_GAIN[activation] * u).sigmoid().mean().item() for u in taps]
    assert rates == pytest.approx([0.1] * 3, abs=0.04)


def soap_variant(gradients, learning_rate):
    """The sum of the steps of SOAP as docs/training.md describes ours, with the first moment kept unrotated."""
    rows, columns = gradients[0].shape
    left, right, first, second = torch.zeros(rows, rows), torch.zeros(columns, columns), 0, torch.zeros(rows, columns)
    q_left, q_right, total = torch.eye(rows), torch.eye(columns), 0
    for t, g in enumerate(gradients):
        if t % 4 == 0:
            left, right = 0.9 * left + 0.1 * g @ g.T, 0.9 * right + 0.1 * g.T @ g
        if t in (0, 4, 8, 16):
            new_left, new_right = torch.linalg.eigh(left)[1], torch.linalg.eigh(right)[1]
            second = (q_left.T @ new_left).square().T @ second @ (q_right.T @ new_right).square()
            q_left, q_right = new_left, new_right
        first, second = 0.9 * first + 0.1 * g, 0.98 * second + 0.02 * (q_left.T @ g @ q_right).square()
        step = (q_left.T @ first @ q_right) / (1 - 0.9 ** (t + 1)) / ((second / (1 - 0.98 ** (t + 1))).sqrt() + 1e-3)
        total = total - learning_rate * q_left @ step @ q_right.T
    return total


@pytest.mark.parametrize(("name", "betas"), [("adam", (0.9, 0.98)), ("adam", (0.5, 0.8)), ("soap", (0.9, 0.98))])
def test_the_optimizer_steps_as_its_reference_does(name, betas, generator):
    layer, gradients = torch.nn.Linear(3, 3, bias=False), 1e3 * torch.randn(20, 3, 3, generator=generator)
    ours, weight = (
        Optimizer(layer, TINY.but(optimizer=name, adam_betas=betas), torch.float32),
        layer.weight.detach().clone(),
    )
    twin = weight.clone().requires_grad_()
    adam = torch.optim.Adam([twin], 0.1, betas)
    for number, gradient in enumerate(gradients):
        if name == "soap" and number == 0:  # the first gradient is diagonal in its own basis, and Adam divides 0 by 0
            ours.step(0 * layer.weight.sum(), 0.1, number)
            gradient.zero_()
            continue
        ours.step((layer.weight * gradient).sum(), 0.1, number)
        twin.grad = gradient
        adam.step()
    expected = twin if name == "adam" else weight + soap_variant(gradients, 0.1)
    assert torch.allclose(layer.weight, expected, atol=2e-3)


@pytest.mark.parametrize("failure", ["raises", "gives NaN"])
def test_a_basis_that_fails_in_float32_is_found_in_float64(failure, tiny, mnist, monkeypatch):
    def eigh(matrix, real=torch.linalg.eigh):
        if matrix.dtype == torch.float32 and failure == "raises":
            raise torch.linalg.LinAlgError("linalg.eigh: The algorithm failed to converge")
        found = real(matrix)
        found.eigenvectors.mul_(torch.nan if matrix.dtype == torch.float32 else 1)
        return found

    monkeypatch.setattr(torch.linalg, "eigh", eigh)
    model = aeviz.train(TINY, data=mnist[:512], device="cpu")
    assert model.history[-1]["loss"] == pytest.approx(tiny.history[-1]["loss"], rel=0.02)


@pytest.mark.parametrize(("count", "kept_on"), [(100, "meta"), (101, "cpu")])
def test_data_too_large_to_index_on_the_device_are_drawn_on_the_cpu(count, kept_on, mnist, monkeypatch):
    assert capacity.MAX_ELEMENTS["mps"] == 2**31 - 1
    monkeypatch.setitem(capacity.MAX_ELEMENTS, "meta", 100 * 784)
    assert Trainer(TINY, mnist.pixels[:count], torch.device("meta")).values.device.type == kept_on


@pytest.mark.parametrize("brightness", [1.0, 0.2])
def test_the_fixed_layer_finds_the_principal_subspace_and_stays(brightness, mnist):
    data = aeviz.Dataset("dim", (mnist.pixels[:1000] * brightness).byte())
    x, recipe = data.images.flatten(1), TINY.but(components=24, steps=5, weight_decay=0.5)
    fixed, x = Trainer(recipe, data.pixels, torch.device("cpu")).model.encoder[2].weight, x - x.mean(0)
    kept = (x @ torch.linalg.qr(fixed.T).Q).square().sum()
    assert kept > 0.98 * torch.linalg.svdvals(x)[:24].square().sum()
    assert (x @ fixed.T).square().mean().item() == pytest.approx(1, abs=1e-3)
    assert torch.equal(aeviz.train(recipe, data=data, device="cpu").encoder[2].weight, fixed)


@pytest.mark.parametrize(
    ("changes", "side", "reads"),
    [({}, 28, 64), ({"latents": 50}, 28, 150), ({"latents": 200}, 28, 0), ({}, 8, 0), ({"network": "conv"}, 28, 0)],
)
def test_components_are_never_the_bottleneck(changes, side, reads):
    assert components_of(aeviz.named_recipe("vae-quick").but(**changes), (1, side, side)) == reads


def test_the_bernoulli_loss_and_its_first_two_derivatives_are_right(generator):
    logits = (torch.randn(3, 1, 2, 2, generator=generator).double() * torch.tensor([1, 30])).requires_grad_()
    x = torch.rand(1, 1, 2, 2, generator=generator).double().requires_grad_()
    stock = torch.nn.functional.binary_cross_entropy_with_logits(logits, x.expand_as(logits), reduction="none")
    assert torch.allclose(terms.bernoulli_nll(logits, x), stock.sum((1, 2, 3)))
    assert torch.autograd.gradcheck(terms.bernoulli_nll, (logits, x))
    assert torch.autograd.gradgradcheck(terms.bernoulli_nll, (logits, x))
    per_image = torch.func.vmap(torch.func.grad(lambda one: terms.bernoulli_nll(one[None], x)[0]))(logits)
    assert torch.allclose(per_image, logits.sigmoid() - x)


def test_divergence_names_its_cause_and_keeps_good_weights(mnist):
    with pytest.raises(TrainingDiverged, match="learning rate") as caught:
        aeviz.train(TINY.but(learning_rate=1e6), data=mnist[:128])
    assert all(weight.isfinite().all() for weight in caught.value.model.parameters())


def test_collapse_gives_a_warning(mnist):
    report = evaluate(aeviz.train(TINY.but(beta=784, steps=200), data=mnist[:512]), mnist[:200])
    assert report["active_units"] == 0
    assert "collapse" in report.warnings[0]


def test_an_interrupted_run_resumes_to_the_same_weights(tiny, mnist, tmp_path):
    def interrupt(progress):
        if progress.step == 30:
            raise KeyboardInterrupt

    options, steps = {"data": mnist[:512], "device": "cpu", "snapshot": tmp_path / "snapshot"}, []
    with pytest.raises(KeyboardInterrupt):
        aeviz.train(TINY, on_progress=interrupt, **options)
    resumed = aeviz.train(TINY, on_progress=lambda progress: steps.append(progress.step), **options)
    assert steps[0] == 32
    assert all(torch.equal(a, b) for a, b in zip(resumed.parameters(), tiny.parameters(), strict=True))


def test_fitting_codes_to_the_prior_does_not_depend_on_the_batches(mnist, monkeypatch):
    whole = aeviz.train(TINY.but(steps=5), data=mnist[:100], device="cpu")
    monkeypatch.setattr("aeviz.model.memory.BATCH_BYTES", 100_000)
    batched = aeviz.train(TINY.but(steps=5), data=mnist[:100], device="cpu")
    assert torch.allclose(batched.encode(mnist.pixels[:9]), whole.encode(mnist.pixels[:9]), atol=1e-4)


@pytest.mark.parametrize(
    ("split", "rows", "names_the_file", "test_images", "held_out"),
    [
        ("train", None, True, 4, True),
        ("all", None, True, 40, False),
        ("test", None, False, 4, False),
        ("train", slice(0, None, 3), False, 4, True),
        ("all", slice(0, None, 4), False, 10, False),
    ],
)
def test_the_card_says_what_was_trained_on(split, rows, names_the_file, test_images, held_out, mnist, tmp_path):
    np.save(file := tmp_path / "own.npy", mnist.pixels[:40])
    data = aeviz.load_dataset(file, split)
    card = read_card(aeviz.save(aeviz.train(TINY.but(steps=2), data=data[rows] if rows else data)))
    assert card.recipe.data == (str(file) if names_the_file else "")
    assert (card.data.test_images, card.data.held_out) == (test_images, held_out)


def test_the_seed_alone_decides_a_run(mnist):
    torch.manual_seed(1)
    first = aeviz.train(TINY.but(steps=3), data=mnist[:64], device="cpu")
    torch.manual_seed(2)
    second = aeviz.train(TINY.but(steps=3), data=mnist[:64], device="cpu")
    assert torch.equal(first.encode(mnist.pixels[:4]), second.encode(mnist.pixels[:4]))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"latents": 0}, "latents"), ({"bta": 2}, "no such setting"), ({"k": 3}, "topk"), ({"name": "../x"}, "name")],
)
def test_a_bad_recipe_names_the_field(fields, cause):
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.Recipe(**fields)


def test_pixels_in_another_range_or_shape_get_a_message(tiny, mnist):
    some = mnist[:4]
    assert torch.allclose(tiny.encode(some.pixels.numpy()), tiny.encode(some.images))
    for x, cause in [(some.pixels.float(), "0 to 255"), (2 * some.images - 1, "-1 to 1"), (some.images[0], "None")]:
        with pytest.raises(aeviz.AevizError, match=cause):
            tiny.encode(x)
