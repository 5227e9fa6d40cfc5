"""log p(x), its lower bound and the gap between them.

log p(x) = ELBO(q) + KL(q ‖ p(z | x)) for every q. The functions take log p(x | z) for one x as a function of z, so they
serve a trained decoder and a closed-form model alike.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor
from torch.distributions import Normal

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.terms import log_prior, rate

LogLikelihood = Callable[[Tensor], Tensor]  # z (S, D) -> log p(x | z) (S,)


def has_likelihood(model: Autoencoder) -> bool:
    """Whether log p(x) means something for this model."""
    return model.can("sample") and model.recipe.likelihood != "squared"


def log_likelihood_of(model: Autoencoder, x: Tensor) -> LogLikelihood:
    """log p(x | z) for one image (C, H, W). Under a Bernoulli decoder it is a probability only if x is binary."""
    if not has_likelihood(model):
        needs = "a VAE with Bernoulli or Gaussian pixels and no labels"
        raise AevizError(f"{model.recipe.name} has no likelihood: that needs {needs}.")
    target = as_float(x).to(model.device)[None]

    @torch.no_grad()
    def log_likelihood(z: Tensor) -> Tensor:
        parts = [-model.distortion(model.logits(part.float().to(model.device)), target) for part in z.split(1024)]
        return torch.cat(parts).to(z.device)

    return log_likelihood


def log_weights(log_likelihood: LogLikelihood, q: Normal, samples: int, generator: Generator) -> Tensor:
    """log p(x, z) − log q(z) for draws z ~ q. Their mean estimates the ELBO."""
    z = q.loc + q.scale * torch.randn(samples, len(q.loc), generator=generator).to(q.loc.device)
    return log_likelihood(z) + log_prior(z) - q.log_prob(z).sum(-1)


def log_mean_exp(values: Tensor) -> float:
    """The log of a mean, from the logs of its terms."""
    return float(values.logsumexp(0)) - math.log(len(values))


def importance_estimate(log_likelihood: LogLikelihood, q: Normal, samples: int, generator: Generator) -> float:
    """log p(x) ≈ log mean p(x, z) / q(z). With the prior as q this is plain Monte Carlo."""
    return log_mean_exp(log_weights(log_likelihood, q, samples, generator))


def elbo(log_likelihood: LogLikelihood, q: Normal, order: int = 9) -> float:
    """E_q log p(x | z) − KL(q ‖ p(z)) for two latents, by Gauss-Hermite quadrature."""
    nodes, weights = (torch.from_numpy(part).float() for part in np.polynomial.hermite_e.hermegauss(order))
    z = q.loc + q.scale * torch.cartesian_prod(nodes, nodes)
    return float(log_likelihood(z) @ torch.outer(weights, weights).flatten() / (2 * math.pi) - rate(q))


@dataclass(frozen=True)
class TruePosterior:
    """p(z | x) over the plane, as square cells that are small where the mass is."""

    centres: Tensor  # (cells, 2)
    sides: Tensor  # (cells,)
    log_density: Tensor  # (cells,)
    log_evidence: float  # log p(x)

    @property
    def mass(self) -> Tensor:
        return self.log_density.exp() * self.sides.square()

    def gap(self, q: Normal) -> float:
        """KL(q ‖ p(z | x)), summed over the cells. It holds for a q that is wider than the cells under it."""
        log_q = q.log_prob(self.centres).sum(-1)
        return float((log_q.exp() * self.sides.square() * (log_q - self.log_density)).sum())


def true_posterior(log_likelihood: LogLikelihood, reach: float = 6.0, cells: int = 60) -> TruePosterior:
    """Integrate p(x | z) p(z) over [−reach, reach]², splitting cells in nine wherever mass is or may be.

    A peak can hide between the centres of coarse cells, so the first round splits every cell within 40 nats of the
    best one, and later rounds ask for more.
    """
    side = 2 * reach / cells
    axis = (torch.arange(cells) + 0.5) * side - reach
    centres, sides = torch.cartesian_prod(axis, axis), torch.full((cells**2,), side)
    log_joint = log_likelihood(centres) + log_prior(centres)
    thirds = torch.tensor([-1.0, 0.0, 1.0]) / 3
    for margin in (40.0, 16.0, 7.0):
        candidates = (log_joint > log_joint.max() - margin) & (sides < 1.5 * side)
        ranked = log_joint.masked_fill(~candidates, -torch.inf).argsort(descending=True)
        split = torch.zeros_like(candidates).index_fill_(0, ranked[:600], True) & candidates
        finer = (centres[split, None] + sides[split, None, None] * torch.cartesian_prod(thirds, thirds)).flatten(0, 1)
        centres = torch.cat([centres[~split], finer])
        sides = torch.cat([sides[~split], (sides[split] / 3).repeat_interleave(9)])
        log_joint = torch.cat([log_joint[~split], log_likelihood(finer) + log_prior(finer)])
        side /= 3
    log_evidence = (log_joint + 2 * sides.log()).logsumexp(0)
    return TruePosterior(centres, sides, log_joint - log_evidence, float(log_evidence))
