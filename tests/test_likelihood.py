import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import MultivariateNormal, Normal, kl_divergence

import aeviz
from aeviz.analysis import gradients, likelihood
from aeviz.model.terms import log_prior

# A linear-Gaussian model, x = W z + noise, in which everything has a closed form.
W, NOISE = torch.tensor([[2.0, 0.5], [-1.0, 1.5], [0.3, 1.0]]), 0.3
X = torch.tensor([1.0, -0.5, 0.4])
EVIDENCE = MultivariateNormal(torch.zeros(3), W @ W.T + NOISE**2 * torch.eye(3)).log_prob(X).item()
COVARIANCE = torch.linalg.inv(torch.eye(2) + W.T @ W / NOISE**2)
POSTERIOR = MultivariateNormal(COVARIANCE @ W.T @ X / NOISE**2, COVARIANCE)


def log_likelihood(z):
    return Normal(z @ W.T, NOISE).log_prob(X).sum(-1)


def test_grid_and_importance_sampling_both_give_the_evidence(generator):
    found = likelihood.true_posterior(log_likelihood)
    assert found.log_evidence == pytest.approx(EVIDENCE, abs=0.005)
    assert torch.allclose(found.mass @ found.centres, POSTERIOR.mean, atol=1e-3)
    for q, samples in [(Normal(POSTERIOR.mean, 1.5 * POSTERIOR.stddev), 5000), (Normal(torch.zeros(2), 1), 400_000)]:
        assert likelihood.importance_estimate(log_likelihood, q, samples, generator) == pytest.approx(
            EVIDENCE, abs=0.03
        )


@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5), st.floats(0.1, 0.5), st.floats(0.1, 0.5))
def test_elbo_plus_gap_is_the_evidence_for_any_q(a, b, first, second):
    q = Normal(POSTERIOR.mean + torch.tensor([a, b]), torch.tensor([first, second]))
    gap = kl_divergence(MultivariateNormal(q.loc, q.scale.square().diag()), POSTERIOR).item()
    assert likelihood.elbo(log_likelihood, q) + gap == pytest.approx(EVIDENCE, abs=1e-3)
    assert likelihood.true_posterior(log_likelihood).gap(q) == pytest.approx(gap, rel=0.03, abs=0.01)


def test_both_gradient_estimators_average_to_the_truth(generator):
    q, epsilon = Normal(torch.tensor([0.2, 0.3]), torch.tensor([0.4, 0.3])), torch.randn(10**6, 2, generator=generator)
    truth = W.T @ (X - W @ q.loc) / NOISE**2
    score, path = (way(log_likelihood, q, epsilon) for way in (gradients.score_function, gradients.reparameterized))
    assert torch.allclose(score.mean(0), truth, atol=0.3)
    assert torch.allclose(path.mean(0), truth, atol=0.1)
    assert (score.std(0) > 2 * path.std(0)).all()


@pytest.mark.slow
def test_grid_and_importance_sampling_agree_on_typical_digits(mnist, generator):
    model, differences = aeviz.load("vae-2", "cpu"), []
    for x in (mnist[:20].images > 0.5).float():
        q, of_x = model.posterior(x[None]), likelihood.log_likelihood_of(model, x)
        sampled = likelihood.importance_estimate(of_x, Normal(q.loc[0], q.scale[0]), 5000, generator)
        differences.append(abs(likelihood.true_posterior(of_x).log_evidence - sampled))
    assert torch.tensor(differences).median() < 0.1


@pytest.mark.parametrize(
    ("peak", "across", "along", "angle"),
    [
        ((0.31, -0.17), 0.002, 0.6, 0.0),
        ((0.31, -0.17), 0.002, 0.6, 0.5),
        ((-1.02, 2.2), 0.003, 0.003, 0.0),
        ((2.97, 0.4), 0.01, 0.5, 1.2),
        ((6.0, -6.1), 0.02, 0.3, 2.0),
        ((-9.0, 31.0), 0.02, 0.1, 0.3),
    ],
    ids=["level ridge", "slanted ridge", "needle", "on the edge", "outside", "far outside"],
)
def test_a_narrow_peak_is_integrated_wherever_it_lies(peak, across, along, angle):
    """A likelihood N(peak; z, Σ) has the evidence N(peak; 0, I + Σ)."""
    turn = torch.tensor([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]).double()
    sigma, eye = turn @ torch.tensor([across, along]).double().square().diag() @ turn.T, torch.eye(2).double()
    peak = torch.tensor(peak).double()
    evidence = MultivariateNormal(0 * peak, eye + sigma).log_prob(peak)
    found = likelihood.true_posterior(lambda z: MultivariateNormal(peak, sigma).log_prob(z.double()).float())
    assert found.log_evidence == pytest.approx(evidence.item(), abs=0.01)
    assert torch.allclose(found.mass @ found.centres, torch.linalg.solve(eye + sigma, peak).float(), atol=0.01)
    assert found.sides.square().sum() == pytest.approx(162**2, rel=1e-4)


def test_a_posterior_that_cannot_be_resolved_is_refused(generator):
    with pytest.raises(aeviz.AevizError, match="too sharp or too rough"):
        likelihood.true_posterior(lambda z: 100 * torch.rand(len(z), generator=generator))


@torch.no_grad()
def evidence_on_a_fine_grid(model, x, points=420):
    """The midpoint rule in u, where z = sinh(u) / 2: steps are 0.009 at the origin, and grow out to |z| = 10."""
    step = 7.4 / points
    u = (torch.arange(points) + 0.5) * step - 3.7
    axis, log_width = u.sinh() / 2, (step * u.cosh() / 2).log()
    rows = []
    for first, log_height in zip(axis, log_width, strict=True):
        z = torch.cartesian_prod(first[None], axis)
        logits = model.logits(z).flatten(1)
        log_joint = x.flatten(1) @ logits.T - F.softplus(logits).sum(1) + log_prior(z)
        rows.append((log_joint + log_width + log_height).logsumexp(1))
    return torch.stack(rows).logsumexp(0)


@pytest.mark.slow
def test_the_evidence_of_digits_and_scribbles_is_that_of_a_fine_grid(mnist):
    model, digits = aeviz.load("vae-2", "cpu"), (mnist[:200].images > 0.5).float()
    ridges, scribbles = digits[[59, 48, 149]], torch.cat([digits[:6].mT, digits[6:12].roll(4, -1), 0 * digits[:1]])
    x = torch.cat([ridges, digits[[98, 99, 133, 160]], digits[:10], scribbles])
    found = [likelihood.true_posterior(likelihood.log_likelihood_of(model, each)).log_evidence for each in x]
    assert found[:3] == pytest.approx([-117.26, -124.94, -170.2], abs=0.01)
    assert found == pytest.approx(evidence_on_a_fine_grid(model, x).tolist(), abs=0.02)
