"""Own losses, networks and data, and the models past the lecture that are built the same way."""

import json
import re

import numpy as np
import pytest
import torch
from torch import nn
from torch.distributions import Normal

import aeviz
from aeviz.analysis.evaluation import evaluate
from aeviz.analysis.likelihood import has_likelihood
from aeviz.model import terms
from aeviz.store.cards import read_card
from aeviz.training import losses
from tests.apps import listed
from tests.support import ROOT, TINY

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "extending.md").read_text("utf-8"), re.DOTALL)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(1, 4, 4, 4, bias=False), nn.BatchNorm2d(4), nn.PReLU(), nn.Flatten(2), nn.LayerNorm([4, 49])
        )
        self.mixer, self.dropout = nn.GRU(49, 16, batch_first=True), nn.Dropout(0.1)
        self.mu, self.log_var = nn.Linear(64, 3), nn.Linear(64, 3)
        self.unused, self.frozen = nn.Linear(2, 2), nn.Parameter(torch.ones(()), requires_grad=False)

    def forward(self, x):
        h = self.dropout(self.frozen * self.mixer(self.body(x))[0].flatten(1))
        return self.mu(h), self.log_var(h)


def networks():
    torch.manual_seed(0)
    return Encoder(), nn.Sequential(nn.Linear(3, 32), nn.LayerNorm(32), nn.GELU(), nn.Linear(32, 784))


def own_loss(model, batch, done):
    mu, log_var = model.encoder(batch.x)
    logits = model.decoder(mu + (0.5 * log_var).exp() * torch.randn_like(mu))
    rate = 0.5 * (mu.square() + log_var.exp() - 1 - log_var).sum(1)
    distortion = terms.bernoulli_nll(logits.flatten(1), batch.x.flatten(1))
    return {"loss": (distortion + done * rate).mean(), "rate": rate, "label": batch.labels.float().mean(), "done": done}


def error_of(model, data):
    return (model.reconstruct(data.pixels) - data.images).square().mean() / data.images.var(0).mean()


@pytest.mark.slow
def test_the_loss_of_the_manual(mnist):
    scope = {}
    exec(EXAMPLES[0], scope)
    assert error_of(scope["model"], mnist[:500]) < 0.4
    assert scope["model"].recipe.label == "own loss: free_bits"
    assert listed("vae-quick")["layers"]


@pytest.mark.slow
def test_the_vq_vae_of_the_manual(mnist):
    scope = {}
    exec(EXAMPLES[1], scope)
    again, z = scope["again"], scope["again"].encode(mnist.pixels[:500])
    assert len(EXAMPLES[1].splitlines()) < 60
    assert error_of(again, mnist[:500]) < 0.3
    assert torch.equal(z, scope["model"].encode(mnist.pixels[:500]))
    assert 16 < len(z.view(-1, 4).unique(dim=0)) <= 64
    assert "commitment" in read_card(scope["folder"]).history[-1]


@pytest.mark.slow
def test_the_data_set_of_the_manual():
    scope = {}
    exec(EXAMPLES[2], scope)
    card = read_card(scope["folder"])
    assert card.data.name == "bars"
    assert card.data.held_out
    assert card.measures["dci_informativeness"].value > 0.5


@pytest.mark.parametrize("optimizer", ["soap", "adam"])
@pytest.mark.parametrize("objective", [None, own_loss])
def test_any_layer_trains_saves_and_reloads(optimizer, objective, mnist):
    own, data = networks(), mnist[:512]
    model = aeviz.train(TINY.but(optimizer=optimizer, steps=120), data=data, networks=own, objective=objective)
    assert model.encoder is own[0]
    assert own[0].frozen == 1
    assert error_of(model, data) < 0.97
    folder = aeviz.save(model, test=mnist[-100:])
    card, again = read_card(folder), aeviz.load(folder, networks=networks())
    assert (card.format, card.recipe.network, card.recipe.hidden, card.recipe.latents) == (2, "own", (), 3)
    assert card.recipe.label == ("own loss: own_loss" if objective else "β = 1")
    assert torch.equal(again.reconstruct(data.pixels[:1]), model.reconstruct(data.pixels[:1]))
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".safetensors", ".safetensors"]
    with pytest.raises(aeviz.AevizError, match="networks="):
        aeviz.load(folder)
    assert listed("tiny")["can"] == []


def test_a_loss_gets_the_pair_the_labels_and_the_progress_with_our_networks(mnist):
    model = aeviz.train(TINY, data=mnist[mnist.labels == 7], objective=own_loss)
    assert model.history[0]["label"] == 7
    assert 0 < model.history[0]["done"] < 0.05 < 0.95 < model.history[-1]["done"] < 1
    assert aeviz.load(aeviz.save(model, test=mnist[:50])).recipe.objective == "own:own_loss"
    with pytest.raises(aeviz.AevizError, match="objective="):
        aeviz.train(model.recipe, data=mnist[:64])


@pytest.mark.parametrize(
    ("distortion", "has_bounds"),
    [
        (lambda model, logits, x: model.distortion(logits, x), True),
        (lambda _, logits, x: nn.functional.binary_cross_entropy_with_logits(logits, x), True),
        (lambda _, logits, x: nn.functional.binary_cross_entropy(logits.sigmoid(), x), True),
        (lambda _, logits, x: (logits.sigmoid() - x).square().sum(), False),
    ],
)
def test_an_own_loss_gives_bounds_only_if_it_holds_the_likelihood(distortion, has_bounds, mnist):
    def loss(model, batch, done):
        q = model.q(batch.x)
        logits = model.logits(q.rsample())
        charted = model.distortion(logits, batch.x)
        return {"loss": distortion(model, logits, batch.x).mean() + terms.rate(q).mean(), "charted": charted}

    folder = aeviz.save(aeviz.train(TINY.but(steps=3), data=mnist[:64], objective=loss))
    assert ("negative_elbo" in read_card(folder).measures) == has_bounds
    assert has_likelihood(aeviz.load(folder)) == has_bounds


def test_own_code_resumes_to_the_same_weights(mnist, tmp_path):
    def interrupt(progress):
        if progress.step == 30:
            raise KeyboardInterrupt

    options = {"data": mnist[:256], "objective": own_loss, "device": "cpu"}
    with pytest.raises(KeyboardInterrupt):
        aeviz.train(TINY, networks=networks(), snapshot=tmp_path / "run", on_progress=interrupt, **options)
    resumed = aeviz.train(TINY, networks=networks(), snapshot=tmp_path / "run", **options)
    whole = aeviz.train(TINY, networks=networks(), **options)
    assert all(map(torch.equal, resumed.state_dict().values(), whole.state_dict().values()))


def test_a_built_in_loss_is_an_objective_like_any_other(tiny, mnist):
    same = aeviz.train(TINY, data=mnist[:512], objective=losses.beta_vae, device="cpu")
    assert same.recipe == TINY
    assert torch.equal(same.encode(mnist.pixels[:5]), tiny.encode(mnist.pixels[:5]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"objective": lambda *_: torch.zeros(())}, "must return a dict"),
        ({"objective": "iwae"}, "is a function"),
        ({"networks": (nn.Linear(5, 3), nn.Linear(3, 784))}, "encoder fails"),
        ({"networks": (nn.Flatten(), nn.Linear(784, 5))}, r"decoder returns shape \(2, 5\)"),
        ({"networks": nn.Flatten()}, "the pair"),
        ({"data": 5}, "is not data"),
    ],
)
def test_mistakes_are_named(options, cause, mnist):
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.train(TINY, **{"data": mnist[:64]} | options)


@pytest.mark.parametrize("kind", ["array", "floats", "tensor", "torch data set"])
def test_data_in_memory_train_as_a_dataset_does(kind, tiny, mnist):
    some = mnist[:512]
    data = {
        "array": some.pixels[:, 0].numpy(),
        "floats": some.images.permute(0, 2, 3, 1).double().numpy(),
        "tensor": some.images,
        "torch data set": torch.utils.data.TensorDataset(some.images, some.labels),
    }[kind]
    model = aeviz.train(TINY, data=data, device="cpu")
    assert torch.equal(model.encode(some.pixels), tiny.encode(some.pixels))
    assert evaluate(model, data)["mse"] == evaluate(tiny, some)["mse"]
    card = read_card(aeviz.save(model))
    assert (card.data.credit, card.data.held_out, card.data.test_images) == ("", False, 512)
    assert len(card.data.label_names) == (10 if kind == "torch data set" else 0)


@pytest.mark.parametrize("loaded", [True, False])
def test_the_card_is_of_the_data_that_were_trained_on_whatever_their_name(loaded, mnist, tmp_path):
    path = tmp_path / "mnist.npy"
    np.save(path, 255 - mnist.pixels[:300])
    model = aeviz.train(TINY, data=aeviz.load_dataset(path) if loaded else path)
    card = read_card(aeviz.save(model))
    assert (card.recipe.data, card.data.credit, card.data.test_images, card.format) == (str(path), "", 30, 1)
    assert card.measures["mse"].value < 0.1
    assert "digits" not in listed("tiny")["can"]


def test_a_recipe_that_needs_no_later_field_is_stored_as_format_1_had_it():
    released = json.loads((ROOT / "tests" / "released" / "checkpoint" / "card.json").read_text())["recipe"]
    assert list(TINY.model_dump()) == list(released)
    assert TINY.but(objective="iwae").model_dump()["objective"] == "iwae"


def batch_of(x, data_size=None):
    return losses.Batch(x, None, x, torch.Generator().manual_seed(0), data_size or len(x))


def test_the_importance_weighted_loss_has_the_bounds_value_and_its_expected_gradient(tiny, mnist):
    model = aeviz.Autoencoder(TINY.but(objective="iwae", samples=4), tiny.shape)
    model.load_state_dict(tiny.state_dict())
    x, bias = (mnist[:1].images > 0.5).float().expand(3000, -1, -1, -1), model.encoder[-1].bias
    found = losses.iwae(model, batch_of(x), 1.0)["loss"]
    q = model.q(x)
    z = q.loc + q.scale * torch.randn(4, 3000, 4, generator=torch.Generator().manual_seed(0))
    fit = torch.stack([-terms.bernoulli_nll(model.decoder(each), x) for each in z])
    plain = -((fit + (Normal(0, 1).log_prob(z) - q.log_prob(z)).sum(-1)).logsumexp(0) - np.log(4)).mean()
    ours, theirs = (torch.autograd.grad(loss, [bias, model.decoder[0].bias]) for loss in (found, plain))
    assert found.item() == pytest.approx(plain.item(), abs=1e-3)
    assert torch.allclose(ours[1], theirs[1], atol=1e-4)
    assert torch.allclose(ours[0], theirs[0], atol=0.25)
    assert not torch.allclose(ours[0], theirs[0], atol=1e-4)


@pytest.mark.parametrize(("twins", "expected"), [(True, 0.51), (False, 0)])
def test_the_total_correlation_term(twins, expected, generator):
    class Given(nn.Module):
        def forward(self, x):
            return x.flatten(1), torch.full((len(x), 2), np.log(0.25))

    model = aeviz.Autoencoder.around((Given(), nn.Linear(2, 2)), TINY.but(objective="beta_tcvae"), (1, 1, 2))
    mu = torch.randn(1500, 1, 1, 1 if twins else 2, generator=generator).expand(-1, 1, 1, 2)
    found = losses.beta_tcvae(model, batch_of(mu, 10**5), 1.0)["total_correlation"]
    assert found.item() == pytest.approx(expected, abs=0.07)  # twins have r = 0.8, so −½ log(1 − r²)


def test_a_conditional_model_takes_its_classes_from_the_data(mnist):
    data = mnist[mnist.labels < 3]
    data = aeviz.Dataset("three", data.pixels, data.labels)
    model = aeviz.train(
        aeviz.named_recipe("digits-style").but(hidden=(32,), steps=300, batch_size=64, latents=2), data=data
    )
    z = model.encode(data.pixels[:1])
    assert model.recipe.classes == 3
    assert model.classify(model.decode(z, labels=[2, 0, 1])).tolist() == [2, 0, 1]
    for labels, cause in [([3], "from 0 to 2"), ([0.5], "whole numbers")]:
        with pytest.raises(aeviz.AevizError, match=cause):
            model.decode(z, labels=labels)
    with pytest.raises(aeviz.AevizError, match="has none"):
        aeviz.train("digits-style", data=data.pixels)
