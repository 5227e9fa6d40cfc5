import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import MultivariateNormal, Normal, kl_divergence

import aeviz
from aeviz.analysis import gradients, likelihood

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
    assert torch.allclose(score.mean(0), truth, atol=0.3) and torch.allclose(path.mean(0), truth, atol=0.1)
    assert (score.std(0) > 2 * path.std(0)).all()


def test_grid_and_importance_sampling_agree_on_typical_digits(mnist, generator):
    model, differences = aeviz.load("vae-2", "cpu"), []
    for x in (mnist[:20].images > 0.5).float():
        q, of_x = model.posterior(x[None]), likelihood.log_likelihood_of(model, x)
        sampled = likelihood.importance_estimate(of_x, Normal(q.loc[0], q.scale[0]), 5000, generator)
        differences.append(abs(likelihood.true_posterior(of_x).log_evidence - sampled))
    assert torch.tensor(differences).median() < 0.1
