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

__all__ = ["elbo", "importance_estimate", "log_likelihood_of", "true_posterior"]

LogLikelihood = Callable[[Tensor], Tensor]  # z (S, D) -> log p(x | z) (S,)

CELL_ERROR = 1e-3  # the fraction of p(x) that one cell of the true posterior may get wrong
NEIGHBOURS = 12  # the slope around a cell is measured towards this many others
MAX_CELLS = 200_000  # a digit needs about 3,000


def has_likelihood(model: Autoencoder) -> bool:
    """Whether log p(x) means something for this model."""
    return model.can("sample") and model.recipe.likelihood != "squared"


def log_likelihood_of(model: Autoencoder, x: Tensor) -> LogLikelihood:
    """log p(x | z) for one image (C, H, W). Under a Bernoulli decoder it is a probability only if x is binary."""
    if not has_likelihood(model):
        needs = "a VAE with Bernoulli or Gaussian pixels and no labels. A wrapped one needs likelihood="
        raise AevizError(f"{model.recipe.name} has no likelihood: that needs {needs}.")
    target = as_float(x)[None]

    def of_batch(z: Tensor) -> Tensor:
        return -model.distortion(model.logits(z), target.to(z.device))

    return lambda z: model.in_batches(of_batch, z.float())


def log_weights(log_likelihood: LogLikelihood, q: Normal, samples: int, generator: Generator) -> Tensor:
    """log p(x, z) − log q(z) for draws z ~ q. Their mean estimates the ELBO."""
    epsilon = torch.randn(samples, len(q.loc), generator=generator, device=generator.device)
    z = q.loc + q.scale * epsilon.to(q.loc.device)
    return log_likelihood(z) + log_prior(z) - q.log_prob(z).sum(-1)


def log_mean_exp(values: Tensor) -> float:
    """The log of a mean, from the logs of its terms."""
    return float(values.logsumexp(0)) - math.log(len(values))


def importance_estimate(log_likelihood: LogLikelihood, q: Normal, samples: int, generator: Generator) -> float:
    """log p(x) ≈ log mean p(x, z) / q(z). With the prior as q this is plain Monte Carlo."""
    return log_mean_exp(log_weights(log_likelihood, q, samples, generator))


def elbo(log_likelihood: LogLikelihood, q: Normal, order: int = 9) -> float:
    """E_q log p(x | z) − KL(q ‖ p(z)) for two latents, by Gauss-Hermite quadrature."""
    nodes, weights = torch.tensor(np.array(np.polynomial.hermite_e.hermegauss(order))).float().to(q.loc.device)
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
        log_q = q.log_prob(self.centres.to(q.loc.device)).sum(-1).cpu()
        return float((log_q.exp() * self.sides.square() * (log_q - self.log_density)).sum())


def _grid(reach: float, cells: int) -> Tensor:
    """[−reach, reach]² in cells × cells squares, as rows of z₁, z₂, side."""
    side = 2 * reach / cells
    axis = (torch.arange(cells) + 0.5) * side - reach
    return torch.cartesian_prod(axis, axis, torch.tensor([side]))


def _first_cells(reach: float, cells: int) -> Tensor:
    """A grid over [−reach, reach]², inside rings of coarser cells. Each ring reaches three times as far."""
    rings = [(_grid(3 * inner, 3 * across), inner) for inner, across in [(reach, 8), (3 * reach, 3), (9 * reach, 3)]]
    return torch.cat([_grid(reach, cells), *(ring[ring[:, :2].abs().amax(1) > inner] for ring, inner in rings)])


def _slopes(centres: Tensor, values: Tensor, last: int) -> tuple[Tensor, Tensor]:
    """The cells nearest to each of the last ones, and the slope of `values` towards them: both (last, NEIGHBOURS)."""
    from scipy.spatial import KDTree

    tree = KDTree(centres.numpy(), balanced_tree=False)
    distance, near = map(torch.from_numpy, tree.query(centres[-last:].numpy(), range(2, NEIGHBOURS + 2)))
    return near, ((values[near] - values[-last:, None]).abs() / distance.to(values.dtype)).nan_to_num(0, 0)


def true_posterior(log_likelihood: LogLikelihood, reach: float = 3.0, cells: int = 40) -> TruePosterior:
    """Integrate p(x | z) p(z) over the plane, splitting cells in nine until none can hide mass.

    It starts from cells × cells squares over [−reach, reach]², and coarser ones out to 27 times as far. A ridge can
    pass between the centres of cells, so a cell is judged by how high the steepest slope around it could carry the
    density inside it. What a split finds steepens the slopes of the cells next to it, and so a ridge is followed.
    """
    ninths = _grid(0.5, 3)
    new, found, log_joint, slope = _first_cells(reach, cells), torch.empty(0, 3), torch.empty(0), torch.empty(0)
    while len(found) + len(new) <= cells**2 + MAX_CELLS:
        found = torch.cat([found, new])  # (cells, 3)
        centres, sides = found[:, :2], found[:, 2]
        log_joint = torch.cat([log_joint, log_likelihood(new[:, :2]) + log_prior(new[:, :2])])
        log_mass = log_joint + 2 * sides.log()
        log_evidence = log_mass.logsumexp(0)
        near, towards = _slopes(centres, log_joint, len(new))
        slope = torch.cat([slope, towards.amax(1)]).scatter_reduce(0, near.flatten(), towards.flatten(), "amax")
        # A corner is 0.71 sides away. Where log p rises and falls by r, the centre is off by up to cosh r − 1.
        rise = 0.8 * slope * sides
        log_error = log_mass - log_evidence + rise + 2 * (1 - (-rise).exp()).log() - math.log(2)
        worst = log_error.topk(len(found) // 25)  # what these turn up may make the rest negligible
        split = worst.indices[worst.values > math.log(CELL_ERROR)]
        if not len(split):
            return TruePosterior(centres, sides, log_joint - log_evidence, float(log_evidence))
        new = ninths * sides[split, None, None]
        new[..., :2] += centres[split, None]
        new = new.flatten(0, 1)
        whole = torch.ones(len(found), dtype=torch.bool).index_fill(0, split, False)
        found, log_joint, slope = found[whole], log_joint[whole], slope[whole]
    raise AevizError(f"The posterior is too sharp or too rough to integrate with {MAX_CELLS:,} cells.")
