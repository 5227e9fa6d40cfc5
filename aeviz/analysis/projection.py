"""Flat views of many dimensions, and estimates of how many dimensions data really have."""

import numpy as np
import torch
from torch import Tensor

from aeviz.analysis.neighbours import embed, nearest

__all__ = ["explained_variance", "intrinsic_dimension", "pca", "tsne"]


def principal_components(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The mean (P,) and up to `count` leading principal axes (count, P)."""
    mean = rows.mean(0)
    with torch.random.fork_rng([]):  # the library's search starts from torch's own random numbers
        torch.default_generator.manual_seed(0)
        axes = torch.pca_lowrank((rows - mean).cpu(), min(count + 10, *rows.shape), center=False, niter=4)[2]
    return mean, axes.T[:count].to(rows.device)


def pca(rows: Tensor, dimensions: int = 2) -> Tensor:
    """The rows along their leading principal axes: (N, dimensions), padded with zeros if there are fewer axes."""
    mean, components = principal_components(rows, dimensions)
    return torch.nn.functional.pad((rows - mean) @ components.T, (0, dimensions - len(components)))


def tsne(rows: Tensor, seed: int = 0) -> Tensor:
    """A 2-D t-SNE map (van der Maaten and Hinton, 2008). It keeps neighbours, not distances."""
    return torch.from_numpy(embed(rows.float().numpy(force=True), seed=seed)).to(rows.device)


def explained_variance(rows: Tensor) -> Tensor:
    """The fraction of the variance that the first 1, 2, 3… principal components hold."""
    variance = torch.linalg.svdvals(rows - rows.mean(0)).square()
    return variance.cumsum(0) / variance.sum()


def intrinsic_dimension(rows: Tensor, neighbours: int = 10) -> float:
    """The maximum-likelihood estimate from distances to nearest neighbours (Levina and Bickel, 2004).

    On a d-dimensional manifold the number of points within r grows as rᵈ. As MacKay and Ghahramani advise, it is the
    inverse estimates that are averaged.
    """
    distances = nearest(rows.detach().cpu().flatten(1).unique(dim=0).numpy(), neighbours)[0]
    return float(1 / np.log(distances[:, -1:] / distances[:, :-1]).mean())
