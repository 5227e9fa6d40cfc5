"""The usual wrong answers, as functions under their names. An answer that agrees with one has made that mistake."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.special import ndtr, ndtri

from aeviz.lab import solutions as right

Mistakes = dict[str, Callable[..., Any]]


def _per_image(pixels: Tensor) -> Tensor:
    return pixels.flatten(1).sum(1)


def _half_sum(latents: Tensor) -> Tensor:
    return 0.5 * latents.sum(1)


KL: Mistakes = {
    "your KL is averaged over the latents, not summed": lambda mu, lv: right.kl(mu, lv) / mu.shape[1],
    "your KL has the wrong sign: a divergence is never negative": lambda mu, lv: -right.kl(mu, lv),
    "your KL is twice too large: a factor is missing": lambda mu, lv: 2 * right.kl(mu, lv),
    "your KL is in bits, not in nats": lambda mu, lv: right.kl(mu, lv) / math.log(2),
    "your KL lacks a constant, so it is not 0 when q is the prior": lambda mu, lv: right.kl(mu, lv) + mu.shape[1] / 2,
    "your KL counts its constant once, not once for each latent": lambda mu, lv: (
        right.kl(mu, lv) + (mu.shape[1] - 1) / 2
    ),
    "your KL's constant has the wrong sign": lambda mu, lv: right.kl(mu, lv) + mu.shape[1],
    "your KL reads log_var as log σ, where it is log σ²": lambda mu, lv: right.kl(mu, 2 * lv),
    "your KL has σ and log σ where the variance belongs": lambda mu, lv: right.kl(mu, lv / 2),
    "your KL has σ where σ² belongs": lambda mu, lv: _half_sum(mu**2 + (lv / 2).exp() - 1 - lv),
    "your KL squares the variance": lambda mu, lv: _half_sum(mu**2 + (2 * lv).exp() - 1 - lv),
    "your KL has log σ where log σ² belongs": lambda mu, lv: _half_sum(mu**2 + lv.exp() - 1 - lv / 2),
    "your KL rewards a small variance: its log term has the wrong sign": lambda mu, lv: right.kl(mu, lv) + lv.sum(1),
    "your KL lacks its log term, so nothing stops σ from shrinking": lambda mu, lv: right.kl(mu, lv) + _half_sum(lv),
    "your KL ignores μ, so nothing pulls the codes to the middle": lambda mu, lv: right.kl(0 * mu, lv),
    "your KL ignores the variance": lambda mu, lv: right.kl(mu, 0 * lv),
    "your KL does not square μ": lambda mu, lv: right.kl(0 * mu, lv) + _half_sum(mu),
    "your KL has |μ| and not its square": lambda mu, lv: right.kl(0 * mu, lv) + _half_sum(mu.abs()),
    "your KL pushes μ outward: its term has the wrong sign": lambda mu, lv: right.kl(0 * mu, lv) - _half_sum(mu**2),
    "your KL runs the wrong way: it is KL(p ‖ q)": lambda mu, lv: right.kl(mu / (lv / 2).exp(), -lv),
}

RECONSTRUCTION: Mistakes = {
    "your reconstruction term is averaged over the pixels, not summed": lambda logits, x: (
        right.reconstruction(logits, x) / x[0].numel()
    ),
    "your reconstruction term has the wrong sign: it is the log-likelihood, where the loss is its negative": (
        lambda logits, x: -right.reconstruction(logits, x)
    ),
    "your reconstruction term is in bits, not in nats": lambda logits, x: right.reconstruction(logits, x) / math.log(2),
    "your reconstruction term takes logarithms to base 10, not in nats": lambda logits, x: (
        right.reconstruction(logits, x) / math.log(10)
    ),
    "your reconstruction term applies the sigmoid twice: a loss that takes logits applies it itself": (
        lambda logits, x: right.reconstruction(logits.sigmoid(), x)
    ),
    "your reconstruction term has the logits and the image the wrong way round": lambda logits, x: right.reconstruction(
        x, logits
    ),
    "your reconstruction term swaps the pixels that are on and off": lambda logits, x: right.reconstruction(-logits, x),
    "your reconstruction term counts only the pixels that are on, so a white image would cost nothing": (
        lambda logits, x: _per_image(x * F.softplus(-logits))
    ),
    "your reconstruction term counts only the pixels that are off": lambda logits, x: _per_image(
        (1 - x) * F.softplus(logits)
    ),
    "your reconstruction term is a squared error, not a Bernoulli likelihood": lambda logits, x: _per_image(
        (logits.sigmoid() - x) ** 2
    ),
    "your reconstruction term is a squared error of the logits, not a Bernoulli likelihood": lambda logits, x: (
        _per_image((logits - x) ** 2)
    ),
    "your reconstruction term is a softmax over the pixels, where each pixel is a coin of its own": (
        lambda logits, x: F.cross_entropy(logits.flatten(1), x.flatten(1), reduction="none")
    ),
}

# From each image's reconstruction term and KL, and β.
_JOINED: Mistakes = {
    "": lambda cost, kl, beta: (cost + beta * kl).mean(),
    "your loss is summed over the batch, not averaged": lambda cost, kl, beta: (cost + beta * kl).sum(),
    "your loss has the wrong sign: it is the bound, which training would push down": lambda cost, kl, beta: (
        -(cost + beta * kl).mean()
    ),
    "your loss ignores β": lambda cost, kl, beta: (cost + kl).mean(),
    "your loss leaves out the KL": lambda cost, kl, beta: cost.mean(),
    "your loss leaves out the reconstruction term": lambda cost, kl, beta: (beta * kl).mean(),
    "your β weighs the reconstruction term, not the KL": lambda cost, kl, beta: (beta * cost + kl).mean(),
    "your β weighs both terms": lambda cost, kl, beta: beta * (cost + kl).mean(),
    "your loss divides the KL by β": lambda cost, kl, beta: (cost + kl / beta).mean(),
    "your loss applies β twice": lambda cost, kl, beta: (cost + beta**2 * kl).mean(),
    "your KL is summed over the batch, not averaged": lambda cost, kl, beta: cost.mean() + beta * kl.sum(),
    "your reconstruction term is summed over the batch, not averaged": lambda cost, kl, beta: (
        cost.sum() + beta * kl.mean()
    ),
    "your loss is divided by the size of the batch twice": lambda cost, kl, beta: (cost + beta * kl).mean() / len(kl),
}


def _loss_from(join: Callable[..., Tensor], cost: Callable[..., Tensor], kl: Callable[..., Tensor]) -> Any:
    return lambda logits, x, mu, log_var, beta: join(cost(logits, x), kl(mu, log_var), beta)


def _vae_loss() -> Mistakes:
    """Any one or two mistakes in the three parts, the single ones first."""
    parts = [_JOINED, {"": right.reconstruction} | RECONSTRUCTION, {"": right.kl} | KL]
    choices = sorted(itertools.product(*parts), key=lambda names: sum(map(bool, names)))
    return {
        ", and ".join(filter(None, names)): _loss_from(*(part[name] for part, name in zip(parts, names, strict=True)))
        for names in choices
        if sum(map(bool, names)) in (1, 2)
    }


VAE_LOSS = _vae_loss()


def _grid_of(steps: Callable[[int], Tensor]) -> Callable[[int], Tensor]:
    return lambda n: torch.cartesian_prod(steps(n), steps(n))


def _centres(n: int) -> Tensor:
    return (torch.arange(n) + 0.5) / n


MANIFOLD_GRID: Mistakes = {
    "your grid stays on the unit square: it never goes through the inverse CDF": _grid_of(_centres),
    "your grid goes through the Gaussian CDF, not its inverse": _grid_of(lambda n: ndtr(_centres(n))),
    "your grid reaches the edges of the unit square, where the inverse CDF is infinite": _grid_of(
        lambda n: ndtri(torch.linspace(0, 1, n))
    ),
    "your grid has the squares' corners, not their centres": _grid_of(lambda n: ndtri(torch.arange(n) / n)),
    "your grid has the inner corners of n + 1 squares a side, not the centres of n": _grid_of(
        lambda n: ndtri(torch.arange(1, n + 1) / (n + 1))
    ),
    "your grid is too narrow: the inverse error function is not yet the inverse CDF": _grid_of(
        lambda n: (2 * _centres(n) - 1).erfinv()
    ),
    "your grid goes through the logit, which is the logistic's inverse CDF and not the Gaussian's": _grid_of(
        lambda n: _centres(n).logit()
    ),
    "your grid covers only the diagonal: both latents move together": lambda n: (
        ndtri(_centres(n)).repeat(n)[:, None].expand(-1, 2)
    ),
    **{
        f"your grid runs from {edge:g} to {1 - edge:g} whatever n is, so its squares are not equal": _grid_of(
            lambda n, edge=edge: ndtri(torch.linspace(edge, 1 - edge, n))  # type: ignore[misc]
        )
        for edge in (0.1, 0.05, 0.01, 0.001)
    },
    **{
        f"your codes are evenly spaced out to ±{reach}, so the tiles do not hold equal prior mass": _grid_of(
            lambda n, reach=reach: torch.linspace(-reach, reach, n)  # type: ignore[misc]
        )
        for reach in (1, 2, 2.5, 3, 4)
    },
}

IWAE_BOUND: Mistakes = {
    "you average the logs of the weights, which is the ELBO and does not tighten with k": lambda w: w.mean(0),
    "you sum the logs of the weights": lambda w: w.sum(0),
    "your weights are summed, not averaged, so the bound grows past log p(x)": lambda w: w.logsumexp(0),
    "your correction for k has the wrong sign": lambda w: w.logsumexp(0) + math.log(len(w)),
    "you divide the log by k, where it is the weights that are averaged": lambda w: w.logsumexp(0) / len(w),
    "you correct by k itself, outside the log": lambda w: w.logsumexp(0) - len(w),
    "you average by the size of the batch, not by k": lambda w: w.logsumexp(0) - math.log(w.shape[1]),
    "your correction for k is in bits, not in nats": lambda w: w.logsumexp(0) - math.log2(len(w)),
    "you keep only the best sample": lambda w: w.amax(0),
    "your bound has the wrong sign: it is the loss": lambda w: -right.iwae_bound(w),
    "you return the mean weight, not its log": lambda w: w.exp().mean(0),
    "you weigh the logs by the normalized weights, which has the bound's gradient but not its value": lambda w: (
        w.softmax(0) * w
    ).sum(0),
}

TOP_K: Mistakes = {
    "you keep the largest in size, so a very negative unit wins": lambda h, k: h * (right.top_k(h.abs(), k) != 0),
    "you keep the smallest units": lambda h, k: -right.top_k(-h, k),
    "you zero the k largest, and keep the others": lambda h, k: h - right.top_k(h, k),
    "you return a mask of ones, not the units' values": lambda h, k: (right.top_k(h, k) != 0).float(),
    "you keep one unit too few": lambda h, k: right.top_k(h, k - 1),
    "you keep one unit too many": lambda h, k: right.top_k(h, k + 1),
    "you choose down each column, among the examples, and not along each row": lambda h, k: right.top_k(h.T, k).T,
    "you keep k units of the whole batch, not of each row": lambda h, k: right.top_k(h.view(1, -1), k).view_as(h),
    "you keep k units a row only on average over the batch": lambda h, k: right.top_k(
        h.view(1, -1), k * len(h)
    ).view_as(h),
    "you also zero a kept unit that is negative": lambda h, k: right.top_k(h, k).relu(),
    "you keep the first k units, not the largest": lambda h, k: h * (torch.arange(h.shape[1]) < k),
    "you sort the units, so they lose their places": lambda h, k: right.top_k(h.sort(1, descending=True).values, k),
    "you keep every unit": lambda h, k: h,
}


def _coins(p: Tensor | float, q: Tensor | float) -> Tensor:
    """KL between coins, each by itself."""
    p, q = torch.as_tensor(p), torch.as_tensor(q)
    return p * (p / q).log() + (1 - p) * ((1 - p) / (1 - q)).log()


SPARSITY_PENALTY: Mistakes = {
    "your penalty is averaged over the units, not summed": lambda h, rho: _coins(rho, h.mean(0)).mean(),
    "your KL runs the wrong way: it is KL(ρ̂ ‖ ρ)": lambda h, rho: _coins(h.mean(0), rho).sum(),
    "your ρ̂ is each example's mean over the units, not each unit's over the batch": lambda h, rho: _coins(
        rho, h.mean(1)
    ).sum(),
    "your ρ̂ is one mean for all units": lambda h, rho: _coins(rho, h.mean()),
    "you penalize each activation, not each unit's mean, so no unit may ever fire": lambda h, rho: _coins(rho, h).sum(),
    "you average the penalties of single activations, where the activations are averaged first": lambda h, rho: (
        _coins(rho, h).mean(0).sum()
    ),
    "your KL has the term for a unit that fires, and lacks the one for a unit that is silent": lambda h, rho: (
        rho * (rho / h.mean(0)).log()
    ).sum(),
    "your penalty has the wrong sign": lambda h, rho: -right.sparsity_penalty(h, rho),
    "your penalty is in bits, not in nats": lambda h, rho: right.sparsity_penalty(h, rho) / math.log(2),
    "you apply a sigmoid to h, which is in 0..1 already": lambda h, rho: right.sparsity_penalty(h.sigmoid(), rho),
    "your penalty is a cross-entropy, so it is not 0 when ρ̂ is ρ": lambda h, rho: (
        -(rho * h.mean(0).log() + (1 - rho) * (1 - h.mean(0)).log()).sum()
    ),
    "your penalty is a squared distance, not a KL": lambda h, rho: ((h.mean(0) - rho) ** 2).sum(),
    "your penalty is a distance, not a KL": lambda h, rho: (h.mean(0) - rho).abs().sum(),
}
