"""How well codes (N, D) separate the true factors (N, F), and how much the latents depend on each other.

Tensors may be on any device. The scores are worked out on the CPU: they need float64, which MPS lacks, or NumPy.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Normal

from aeviz.constants import ACTIVE_VARIANCE, BINS, MAX_LEVELS
from aeviz.model.memory import rows_per_batch

__all__ = [
    "active",
    "dci",
    "higgins_score",
    "mean_correlation",
    "mig",
    "mig_ceiling",
    "rotate",
    "spearman",
    "total_correlation",
]

MAX_CORRELATED = 2048  # latents


def _equal_width_bins(values: Tensor) -> Tensor:
    """The bin of each value, column by column."""
    low, high = values.double().aminmax(dim=0)
    return ((values - low) / (high - low).clamp(min=1e-30) * BINS).long().clamp(max=BINS - 1)


def _factor_classes(factors: Tensor) -> Tensor:
    """A discrete factor's level, or a continuous factor's bin."""
    columns = []
    for column in factors.cpu().T:
        levels, index = column.unique(return_inverse=True)
        columns.append(index if len(levels) <= MAX_LEVELS else _equal_width_bins(column))
    return torch.stack(columns, 1)


def _entropy(classes: Tensor) -> float:
    return float(torch.special.entr(classes.bincount().double() / len(classes)).sum())


def information(codes: Tensor, factors: Tensor) -> Tensor:
    """I(zⱼ; vₖ) / H(vₖ), of shape (F, D): the fraction of each factor that each latent alone gives away."""
    binned = _equal_width_bins(codes.cpu()).T
    rows = []
    for v in _factor_classes(factors).T:
        rows.append([(_entropy(v) + _entropy(z) - _entropy(v * BINS + z)) / max(_entropy(v), 1e-12) for z in binned])
    return torch.tensor(rows).clamp(min=0)


def mig(codes: Tensor, factors: Tensor) -> float:
    """Mutual information gap: the best latent's fraction of a factor less the runner-up's, averaged over the factors.

    The score is Chen et al.'s (2018), but the estimator is disentanglement_lib's (Locatello et al., 2019): posterior
    means in 20 equal-width bins, where the paper integrates over q. Binning loses information; see `mig_ceiling`.
    """
    fractions = torch.cat([information(codes, factors), torch.zeros(factors.shape[1], 1)], 1)
    best, second = fractions.topk(2).values.T
    return float((best - second).mean())


def mig_ceiling(factors: Tensor) -> float:
    """The MIG of a perfect code that follows the prior: each latent is one factor, through the inverse Gaussian CDF.

    Its bins and the factor's do not line up, so for continuous factors this is near 0.67 and not 1. A code that is
    flatter than the prior can score somewhat more.
    """
    return mig(torch.special.ndtri(_ranks(factors) / (2 * len(factors))), factors)


def _ranks(values: Tensor) -> Tensor:
    """Twice each value's rank in its column, counted from ½. Ties share their mean rank."""
    columns = values.cpu().T.contiguous()
    ordered = columns.sort().values
    return (torch.searchsorted(ordered, columns) + torch.searchsorted(ordered, columns, right=True)).T


def correlation(a: Tensor, b: Tensor | None = None) -> Tensor:
    """Pearson correlations between the columns of `a` and those of `b`, or its own. A constant column gives 0."""

    def standard(values: Tensor) -> Tensor:
        centred = values.cpu().double() - values.cpu().double().mean(0)
        return centred / centred.norm(dim=0).clamp(min=1e-12)

    return (standard(a).T @ standard(a if b is None else b)).float()


def spearman(codes: Tensor, factors: Tensor) -> Tensor:
    """Rank correlations, of shape (F, D). Ties share their mean rank."""
    return correlation(_ranks(factors), _ranks(codes)).to(codes.device)


def active(codes: Tensor) -> Tensor:
    """Which latents carry something: their posterior mean varies by more than 0.01 (Burda et al., 2016)."""
    return codes.var(0, correction=0) > ACTIVE_VARIANCE


def mean_correlation(codes: Tensor) -> float:
    """The mean |correlation| over pairs of active latents, or of an even sample of very many."""
    used = codes[:, active(codes)]
    used = used[:, :: 1 + used.shape[1] // MAX_CORRELATED]
    count = used.shape[1]
    return float((correlation(used).abs().sum() - count) / (count * (count - 1))) if count > 1 else 0.0


def total_correlation(q: Normal, generator: torch.Generator) -> float:
    """KL(q(z) ‖ Πⱼ q(zⱼ)) in nats, with q(z) the mixture of these N posteriors. Time grows as N² D.

    It is the larger of two estimates that are both near 0 for independent latents. That of a Gaussian with q(z)'s
    covariance sees only linear dependence. The Monte Carlo one, less its value for shuffled latents, sees any kind, but
    only while the posteriors overlap.
    """
    mu, sigma = q.loc.detach().cpu(), q.scale.detach().cpu()
    covariance = mu.double().T.cov(correction=0) + sigma.double().square().mean(0).diag()
    gaussian = 0.5 * (covariance.diag().log().sum() - covariance.logdet())

    def sampled(mixture: Normal) -> float:
        z = mixture.loc + mixture.scale * torch.randn(mu.shape, generator=generator, device=generator.device).cpu()
        total, log_n = 0.0, math.log(len(z))
        for part in z.split(rows_per_batch(16 * z.numel())):
            log_q = mixture.log_prob(part[:, None])  # (samples, posteriors, D)
            total += float(((log_q.sum(-1).logsumexp(1) - log_n) - (log_q.logsumexp(1) - log_n).sum(-1)).sum())
        return total / len(z)

    shuffle = torch.rand(mu.shape, generator=generator, device=generator.device).cpu().argsort(0)
    independent = Normal(mu.gather(0, shuffle), sigma.gather(0, shuffle))
    return max(float(gaussian), sampled(Normal(mu, sigma)) - sampled(independent))


def dci(codes: Tensor, factors: Tensor, seed: int = 0) -> dict[str, float]:
    """Disentanglement, completeness and informativeness (Eastwood and Williams, 2018), from random forests.

    Each forest predicts one factor from 80% of the codes. Informativeness is their mean R² on the rest, so higher is
    better; the paper reports the prediction error in its place.
    """
    from sklearn.ensemble import RandomForestRegressor

    cut = int(0.8 * len(codes))
    z, v = codes.numpy(force=True), factors.numpy(force=True)
    forests = [
        RandomForestRegressor(10, min_samples_leaf=10, random_state=seed).fit(z[:cut], column[:cut]) for column in v.T
    ]
    fits = [max(0.0, forest.score(z[cut:], column[cut:])) for forest, column in zip(forests, v.T, strict=True)]
    importance = torch.from_numpy(np.stack([forest.feature_importances_ for forest in forests]))  # (F, D)
    importance = importance.nan_to_num().clamp(min=0)  # rounding can leave a useless latent just below 0

    def focus(rows: Tensor) -> float:
        """1 − entropy of each row, averaged with the rows' weights."""
        weight = rows.sum(1)
        entropy = torch.special.entr(rows / weight[:, None].clamp(min=1e-12)).sum(1) / math.log(max(rows.shape[1], 2))
        return float(((1 - entropy) * weight).sum() / weight.sum().clamp(min=1e-12))

    return {
        "disentanglement": focus(importance.T),
        "completeness": focus(importance),
        "informativeness": float(np.mean(fits)),
    }


def higgins_score(codes: Tensor, factors: Tensor, seed: int = 0, votes: int = 1500, pairs: int = 64) -> float:
    """The β-VAE score (Higgins et al., 2017): can a linear classifier tell which factor was held fixed?

    It sees the mean |z − z′| over pairs of images that share the level, or bin, of one factor. Chance is 1 / F.
    """
    from sklearn.linear_model import LogisticRegression

    codes, generator = codes.cpu(), torch.Generator().manual_seed(seed)
    features, fixed = [], []
    for k, classes in enumerate(_factor_classes(factors).T):
        ordered, rows = classes.sort()
        first = torch.randint(len(codes), (votes // factors.shape[1], pairs), generator=generator)
        start, end = torch.searchsorted(ordered, classes[first]), torch.searchsorted(ordered, classes[first] + 1)
        second = rows[start + (torch.rand(first.shape, generator=generator) * (end - start)).long()]
        features.append((codes[first] - codes[second]).abs().mean(1))
        fixed.append(torch.full((len(first),), k))
    x, y = torch.cat(features).detach().numpy(), torch.cat(fixed).numpy()
    return float(LogisticRegression(max_iter=1000).fit(x[::2], y[::2]).score(x[1::2], y[1::2]))


def rotate(codes: Tensor, i: int, j: int, degrees: float) -> Tensor:
    """The codes with the axes of latents i and j turned. N(0, I) is the same after any rotation; the scores are not."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    turned = codes.clone()
    turned[:, i] = cos * codes[:, i] - sin * codes[:, j]
    turned[:, j] = sin * codes[:, i] + cos * codes[:, j]
    return turned
