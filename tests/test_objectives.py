import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import Normal, kl_divergence

import aeviz
from aeviz.analysis.evaluation import bound_terms
from aeviz.model import noise, terms
from aeviz.model.bottlenecks import diagonal_gaussian, top_k


@pytest.mark.parametrize("batch", [1, 7])
def test_losses_are_nats_per_image(batch):
    distortion = terms.bernoulli_nll(torch.zeros(batch, 1, 28, 28), torch.ones(batch, 1, 28, 28))
    rate = terms.rate(Normal(torch.ones(batch, 20), torch.ones(batch, 20)))
    assert distortion.tolist() == pytest.approx([543.43] * batch, abs=0.01)
    assert rate.tolist() == pytest.approx([10] * batch)


def test_test_loss_does_not_depend_on_the_batch_size(tiny, mnist, monkeypatch):
    a, kl_a = bound_terms(tiny, mnist.pixels[:10])
    monkeypatch.setattr(aeviz.Autoencoder, "max_batch", 3)
    b, kl_b = bound_terms(tiny, mnist.pixels[:10])
    assert a == pytest.approx(b, rel=1e-5)
    assert torch.allclose(kl_a, kl_b, atol=1e-5)


def test_saturated_logits_give_a_finite_loss_and_gradient():
    logits = torch.tensor([[200.0, -200.0]], requires_grad=True)
    loss = terms.bernoulli_nll(logits, torch.tensor([[0.0, 1.0]])).sum()
    loss.backward()
    assert loss.item() == pytest.approx(400)
    assert logits.grad.tolist() == [[1, -1]]


def test_a_huge_log_variance_stays_finite():
    assert terms.rate(diagonal_gaussian(torch.tensor([[0.0, 0.0, 500.0, -500.0]]))).isfinite()


@given(st.floats(-5, 5), st.floats(0.01, 5))
def test_closed_forms_agree_with_torch(mu, sigma):
    q, x = Normal(torch.tensor([[mu]]), torch.tensor([[sigma]])), torch.tensor([[0.3]])
    assert torch.allclose(terms.kl_per_latent(q), kl_divergence(q, Normal(0.0, 1.0)), atol=1e-4)
    assert torch.allclose(terms.gaussian_nll(q.loc, q.scale.log(), x), -q.log_prob(x)[0], rtol=1e-4, atol=1e-4)


def test_sparsity_is_taken_over_the_batch():
    assert terms.sparsity_penalty(60 * torch.eye(20) - 30, 0.05).item() == pytest.approx(0, abs=1e-5)
    half = 0.05 * math.log(0.05 / 0.5) + 0.95 * math.log(0.95 / 0.5)
    assert terms.sparsity_penalty(torch.zeros(8, 3), 0.05).item() == pytest.approx(3 * half)


@pytest.mark.parametrize("activation", terms.FIRING_GAIN)
def test_sparsity_pulls_stuck_units_toward_rho(activation):
    u = torch.tensor([[-100.0, 100.0]] * 5, requires_grad=True)
    penalty = terms.sparsity_penalty(u, 0.05, activation)
    penalty.backward()
    assert 0 < penalty < math.inf
    assert (u.grad[:, 0] < 0).all()
    assert (u.grad[:, 1] > 0).all()


def test_top_k_keeps_the_largest():
    assert top_k(torch.tensor([[1.0, -9.0, 3.0, 2.0]]), 2).tolist() == [[0, 0, 3, 2]]


@pytest.mark.parametrize("kind", noise.NOISES)
def test_noise_is_clipped_and_absent_at_level_0(kind, mnist, generator):
    x = mnist[:50].images
    assert torch.equal(noise.corrupt(x, kind, 0, generator), x)
    noisy = noise.corrupt(x, kind, 0.7, generator)
    assert noisy.min() >= 0
    assert noisy.max() <= 1
    assert not torch.equal(noisy, x)


def test_noise_levels_mean_what_they_say(generator):
    grey = torch.full((200, 1, 28, 28), 0.5)
    assert noise.corrupt(grey, "gaussian", 0.1, generator).std().item() == pytest.approx(0.1, abs=0.002)
    for kind, black, white in [("masking", 0.25, 0), ("salt_and_pepper", 0.125, 0.125), ("block", 0.25, 0)]:
        noisy = noise.corrupt(grey, kind, 0.25, generator)
        assert [(noisy == end).float().mean().item() for end in (0, 1)] == pytest.approx([black, white], abs=0.01)
    with pytest.raises(aeviz.AevizError, match="between 0 and 1"):
        noise.corrupt(grey, "masking", 2, generator)
