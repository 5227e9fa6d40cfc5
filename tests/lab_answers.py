"""Answers as students write them: right ones, and wrong ones with words that their message must hold."""

import math

import numpy as np
import scipy.stats
import torch
import torch.nn.functional as F
from torch.distributions import Bernoulli, Normal, kl_divergence

bce = F.binary_cross_entropy_with_logits
UNIT = Normal(0, 1)


def kl(mu, lv):
    return -0.5 * (1 + lv - mu.pow(2) - lv.exp()).sum(-1)


def cost(logits, x):
    return bce(logits, x, reduction="none").sum(1)


def coins(p, q):
    return p * torch.log(p / q) + (1 - p) * torch.log((1 - p) / (1 - q))


def square(steps):
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1).reshape(-1, 2)


def masked(h, k):
    return h * (h >= h.topk(k).values[:, -1:])


def top_k_by_loop(h, k):
    kept = torch.zeros_like(h)
    for row in range(len(h)):
        places = h[row].argsort(descending=True)[:k]
        kept[row, places] = h[row, places]
    return kept


def top_k_in_place(h, k):
    h[h < h.topk(k).values[:, -1:]] = 0
    return h


def seeded(mu, lv):
    torch.manual_seed(0)
    return mu + (lv / 2).exp() * torch.randn_like(mu)


def box_muller(mu, lv):
    u, v = torch.rand(2, *mu.shape)
    return mu + lv.exp().sqrt() * (-2 * (1 - u).log()).sqrt() * (2 * math.pi * v).cos()


def iwae_by_hand(w):
    top = w.max(0).values.detach()
    return top + (w - top).exp().mean(0).log()


def by_hand(logits, x, tiny=0.0):
    p = logits.sigmoid()
    return -(x * (p + tiny).log() + (1 - x) * (1 - p + tiny).log()).sum(1)


RIGHT = {
    "reparameterize": [
        lambda mu, lv: Normal(mu, lv.mul(0.5).exp()).rsample(),
        lambda mu, lv: mu - torch.randn(mu.shape) * lv.exp() ** 0.5,
        lambda mu, lv: torch.addcmul(mu, torch.randn(mu.shape[::-1]).T, lv.mul(0.5).exp_()),
        lambda mu, lv: torch.stack([m + (v / 2).exp() * torch.randn(len(m)) for m, v in zip(mu, lv, strict=True)]),
        box_muller,
    ],
    "kl": [
        kl,
        lambda mu, lv: kl_divergence(Normal(mu, (lv / 2).exp()), UNIT).sum(1),
        lambda mu, lv: (torch.einsum("nd,nd->n", mu, mu) + (lv.expm1() - lv).sum(1)) / 2,
        lambda mu, lv: kl(mu.double(), lv.double()),
        lambda mu, lv: sum(kl(mu[:, j, None], lv[:, j, None]) for j in range(mu.shape[1])),
    ],
    "reconstruction": [
        cost,
        lambda logits, x: bce(logits, x, reduction="none").sum((1, 2, 3)),
        lambda logits, x: -Bernoulli(logits=logits).log_prob(x).flatten(1).sum(1),
        lambda logits, x: F.binary_cross_entropy(logits.sigmoid(), x, reduction="none").view(-1, 784).sum(1),
        lambda logits, x: -F.logsigmoid((2 * x - 1) * logits).sum(-1),
        lambda logits, x: by_hand(logits, x, 1e-7),
    ],
    "vae_loss": [
        lambda logits, x, mu, lv, beta: cost(logits, x).mean() + beta * kl(mu, lv).mean(),
        lambda logits, x, mu, lv, beta: (bce(logits, x, reduction="sum") + beta * kl(mu, lv).sum()) / len(x),
        lambda logits, x, mu, lv, beta: bce(logits, x) * x[0].numel() + beta * kl(mu, lv).mean(),
    ],
    "iwae_bound": [
        iwae_by_hand,
        lambda w: torch.logsumexp(w - np.log(w.size(0)), dim=0),
        lambda w: w[0] - w.log_softmax(0)[0] - torch.tensor(len(w)).log(),
    ],
    "top_k": [masked, top_k_by_loop, lambda h, k: h.where(h.argsort(descending=True).argsort() < k, 0)],
    "sparsity_penalty": [
        lambda h, rho: coins(rho, h.mean(0).clamp(1e-6, 1 - 1e-6)).sum(),
        lambda h, rho: kl_divergence(Bernoulli(torch.tensor(rho)), Bernoulli(h.sum(0) / len(h))).sum(),
        lambda h, rho: sum(coins(rho, unit.mean() + 1e-8) for unit in h.T),
    ],
    "manifold_grid": [
        lambda n: square(UNIT.icdf(torch.linspace(0.5 / n, 1 - 0.5 / n, n))).flip(0),
        lambda n: scipy.stats.norm.ppf([[(i + 0.5) / n, (j + 0.5) / n] for i in range(n) for j in range(n)]),
        lambda n: square(2**0.5 * ((2 * torch.arange(n) + 1) / n - 1).erfinv())[torch.randperm(n * n)],
    ],
}

WRONG = {
    "reparameterize": [
        ("by the variance", lambda mu, lv: mu + lv.exp() * torch.randn_like(mu)),
        ("log_var itself", lambda mu, lv: mu + lv * torch.randn_like(mu)),
        ("uniform", lambda mu, lv: mu + (lv / 2).exp() * torch.rand_like(mu)),
        ("no noise", lambda mu, lv: mu),
        ("no gradient reaches `mu`", lambda mu, lv: Normal(mu, (lv / 2).exp()).sample()),
        ("no gradient reaches `mu`", lambda mu, lv: torch.normal(mu, (lv / 2).exp())),
        ("no gradient reaches `log_var`", lambda mu, lv: mu + (lv / 2).exp().detach() * torch.randn_like(mu)),
        ("share one noise", lambda mu, lv: mu + (lv / 2).exp() * torch.randn(mu.shape[1])),
        ("latents of one example share", lambda mu, lv: mu + (lv / 2).exp() * torch.randn(len(mu), 1)),
        ("scale μ by σ", lambda mu, lv: (mu + torch.randn_like(mu)) * (lv / 2).exp()),
        ("clipped", lambda mu, lv: mu + (lv / 2).exp() * torch.randn_like(mu).clamp(-3, 3)),
        ("not a standard Gaussian", lambda mu, lv: mu + (lv / 2).exp() * torch.randn_like(mu).sign()),
        ("global generator", lambda mu, lv: mu + (lv / 2).exp() * torch.tensor(np.random.randn(*mu.shape))),
        ("NaN", lambda mu, lv: mu + lv.sqrt() * torch.randn_like(mu)),
        ("same noise", seeded),
    ],
    "kl": [
        ("averaged over the latents, not summed", lambda mu, lv: -0.5 * (1 + lv - mu**2 - lv.exp()).mean(1)),
        ("wrong sign", lambda mu, lv: 0.5 * (1 + lv - mu**2 - lv.exp()).sum(1)),
        ("twice too large", lambda mu, lv: (mu**2 + lv.exp() - 1 - lv).sum(1)),
        ("lacks a constant", lambda mu, lv: 0.5 * (mu**2 + lv.exp() - lv).sum(1)),
        ("as log σ", lambda mu, lv: kl_divergence(Normal(mu, lv.exp()), UNIT).sum(1)),
        ("wrong way", lambda mu, lv: kl_divergence(UNIT, Normal(mu, (lv / 2).exp())).sum(1)),
        ("the batch too", lambda mu, lv: kl(mu, lv).sum()),
        ("reduce over the batch and keep the latents", lambda mu, lv: kl(mu.T, lv.T)),
        ("no gradient reaches `log_var`", lambda mu, lv: kl(mu, lv.detach())),
        ("variances far from 1", lambda mu, lv: kl(mu, lv.clamp(-5, 5))),
        ("3 times the right one", lambda mu, lv: 3 * kl(mu, lv)),
        ("With one example", lambda mu, lv: kl(mu, lv).squeeze()),
        ("stay with PyTorch", lambda mu, lv: np.sum(mu.numpy() ** 2, 1)),
    ],
    "reconstruction": [
        ("averaged over the pixels", lambda logits, x: bce(logits, x, reduction="none").mean((1, 2, 3))),
        ("sigmoid twice", lambda logits, x: cost(logits.sigmoid(), x)),
        ("wrong way round", lambda logits, x: cost(x, logits)),
        ("wrong sign", lambda logits, x: Bernoulli(logits=logits).log_prob(x).sum(1)),
        ("squared error", lambda logits, x: F.mse_loss(logits.sigmoid(), x, reduction="none").sum(1)),
        ("only the pixels that are on", lambda logits, x: -(x * F.logsigmoid(logits)).sum(1)),
        ("another size", lambda logits, x: 784 * bce(logits, x, reduction="none").mean(1)),
        ("logits of ±40", by_hand),
    ],
    "vae_loss": [
        ("summed over the batch", lambda logits, x, mu, lv, b: bce(logits, x, reduction="sum") + b * kl(mu, lv).sum()),
        ("averaged over the pixels", lambda logits, x, mu, lv, b: bce(logits, x) + b * kl(mu, lv).mean()),
        (
            "pixels, not summed, and your KL is averaged",
            lambda logits, x, mu, lv, b: bce(logits, x) - 0.5 * b * (1 + lv - mu**2 - lv.exp()).mean(),
        ),
        ("ignores β", lambda logits, x, mu, lv, b: (cost(logits, x) + kl(mu, lv)).mean()),
        ("weighs the reconstruction", lambda logits, x, mu, lv, b: (b * cost(logits, x) + kl(mu, lv)).mean()),
        ("KL has the wrong sign", lambda logits, x, mu, lv, b: (cost(logits, x) - b * kl(mu, lv)).mean()),
        ("no gradient reaches `logits`", lambda logits, x, mu, lv, b: (cost(logits, x) + b * kl(mu, lv)).mean().item()),
        ("not yet reduced over the batch", lambda logits, x, mu, lv, b: cost(logits, x) + b * kl(mu, lv)),
    ],
    "iwae_bound": [
        ("the ELBO", lambda w: w.mean(0)),
        ("summed, not averaged", lambda w: w.logsumexp(0)),
        ("size of the batch", lambda w: w.logsumexp(0) - math.log(w.shape[1])),
        ("in the hundreds", lambda w: w.exp().mean(0).log()),
        ("in the hundreds", lambda w: w.max() + (w - w.max()).exp().mean(0).log()),
        ("keep the samples", lambda w: w.logsumexp(1)),
    ],
    "top_k": [
        ("largest in size", lambda h, k: h * (masked(h.abs(), k) > 0)),
        ("one unit too few", lambda h, k: h * (h > h.topk(k).values[:, -1:])),
        ("negative", lambda h, k: masked(h, k).relu()),
        ("down each column", lambda h, k: masked(h.T, k).T),
        ("gradient for `h` is wrong", lambda h, k: h + (masked(h, k) - h).detach()),
        ("in place", top_k_in_place),
    ],
    "sparsity_penalty": [
        ("averaged over the units", lambda h, rho: coins(rho, h.mean(0)).mean()),
        ("wrong way", lambda h, rho: coins(h.mean(0), rho).sum()),
        ("each example's mean", lambda h, rho: coins(rho, h.mean(1)).sum()),
        ("unit that is silent", lambda h, rho: (rho * (rho / h.mean(0)).log()).sum()),
        ("as many examples as units", lambda h, rho: coins(0.05, h.mean(0)).sum()),
    ],
    "manifold_grid": [
        ("infinite", lambda n: square(UNIT.icdf(torch.linspace(0, 1, n)))),
        ("from 0.05 to 0.95", lambda n: square(UNIT.icdf(torch.linspace(0.05, 0.95, n)))),
        ("evenly spaced", lambda n: square(torch.linspace(-3, 3, n))),
        ("unit square", lambda n: square((torch.arange(n) + 0.5) / n)),
        ("their axes are not", lambda n: square(UNIT.icdf((torch.arange(n) + 0.5) / n)).T),
    ],
}
