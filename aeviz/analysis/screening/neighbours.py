"""A row rebuilt from the normal rows that lie nearest to it, with itself left out."""

from typing import NamedTuple

import torch
from torch import Tensor

NEIGHBOURS = 24
RIDGE = 0.2  # of the squared distance to the nearest
GROUP = 16  # rows whose least distance is taken together, so that few distances need sorting


class Nearest(NamedTuple):
    rows: Tensor  # (N, k), of the reference
    closeness: Tensor  # (N, k): from 1 for the nearest down to 0, so that no result jumps when two change places


class Index:
    """Exact search among fixed points."""

    def __init__(self, points: Tensor) -> None:
        self.count, self.centre = len(points), points.mean(0)
        padding = -len(points) % GROUP
        self.points = torch.nn.functional.pad(points - self.centre, (0, 0, 0, padding))
        self.norms = self.points.square().sum(1)
        self.norms[self.count :] = torch.inf

    def nearest(self, points: Tensor, own: Tensor, k: int = NEIGHBOURS) -> Nearest:
        """The nearest others. `own` (N,) is the row to leave out for each point, or −1."""
        k = min(k, self.count - 2)
        apart = torch.addmm(self.norms, points - self.centre, self.points.T, alpha=-2)  # less each point's own norm
        apart[own >= 0, own[own >= 0]] = torch.inf
        groups = apart.view(len(points), GROUP, -1)
        width = groups.shape[2]
        best = groups.amin(1).topk(min(k + 1, width), largest=False, sorted=False).indices
        candidates = (best[:, None] + width * torch.arange(GROUP)[:, None]).flatten(1)
        distance, order = apart.gather(1, candidates).topk(k + 1, largest=False)
        margin = distance[:, -1:] - distance[:, :-1] + 1e-12
        return Nearest(candidates.gather(1, order[:, :-1]), (margin / margin[:, :1]).clamp(min=1e-4))


def rebuild(differences: Tensor, closeness: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Weights w (N, k) that sum to 1, the residual Σ wⱼ dⱼ (N, P), and the least cost ‖Σ wⱼ dⱼ‖² + Σ λⱼ wⱼ² (N,).

    `differences` d (N, k, P) run from each neighbour to the row. This is the fit of locally linear embedding (Roweis
    and Saul, 2000). The ridge λ makes it dear to reach far beyond the neighbours.
    """
    gram = differences @ differences.mT
    squares = gram.diagonal(dim1=1, dim2=2)
    nearest = (squares / closeness).amin(1, keepdim=True)
    squares += (RIDGE * nearest + 1e-4 * squares + 1e-12) / closeness
    solved = torch.linalg.solve(gram, torch.ones_like(closeness))
    cost = 1 / solved.sum(1)
    weights = solved * cost[:, None]
    return weights, (weights[:, None] @ differences)[:, 0], cost
