"""How likely each image's label is wrong, by classifiers that were fitted to the other images."""

import warnings
from collections.abc import Sequence

import torch
from torch import Generator, Tensor

from aeviz.model.memory import rows_per_batch

MAX_FITTED, LANDMARKS = 8000, 800  # images
MAX_FITTED_CLASSES, MAX_RIVALS = 100, 2000
BLOCK = rows_per_batch(32 * MAX_RIVALS)  # rows whose distances to some thousand points are held at once
UNDECIDED = 0.5


def label_doubt(views: Sequence[Tensor], labels: Tensor) -> tuple[Tensor, Tensor]:
    """p(rival) / (p(rival) + p(label)) for each image, and the rival: the likeliest other class, or −1.

    Each view (N, D) describes the same images, and their log odds are averaged. Above ½ the rival is likelier. An image
    with no label gets 0, as do all if there is one class. With fewer than two of its class or of any other, it gets ½.
    """
    labels = labels.cpu()
    doubt, labelled = torch.zeros(len(labels)), (labels >= 0).nonzero()[:, 0]
    rival = torch.full_like(labels, -1)
    _, classes, counts = labels[labelled].unique(return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return doubt, rival
    doubt[labelled] = UNDECIDED
    rows = labelled[counts[classes] > 1]
    kept, y = labels[rows].unique(return_inverse=True)
    if len(kept) > 1:
        method = _odds_by_kernel if len(kept) <= MAX_FITTED_CLASSES else _odds_by_means
        odds, rivals = map(torch.stack, zip(*(method(view.cpu()[rows], y) for view in views), strict=True))
        doubt[rows], rival[rows] = odds.mean(0).sigmoid(), kept[rivals.gather(0, odds.argmax(0)[None])[0]]
    return doubt, rival


def _interleave_classes(y: Tensor) -> Tensor:
    """The rows, shuffled so that the classes take turns: any first part has as many of a rare class as it can."""
    shuffled = torch.randperm(len(y), generator=Generator().manual_seed(0))
    by_class, counts = shuffled[y[shuffled].argsort(stable=True)], y.bincount()
    turn = torch.arange(len(y)) - (counts.cumsum(0) - counts)[y[by_class]]
    return by_class[turn.argsort(stable=True)]


def _kernel_scores(points: Tensor, y: Tensor, fitted: Tensor) -> Tensor:
    """(N, classes), by ridge regression on Nyström features of a Gaussian kernel. No score has seen its own label.

    Leaving row i out of a ridge regression gives (fᵢ − hᵢ yᵢ) / (1 − hᵢ), where hᵢ is its leverage.
    """
    landmarks = points[fitted[:LANDMARKS]]
    width = points[fitted].var(0).sum().clamp(min=1e-12)

    def kernel(rows: Tensor) -> Tensor:
        return torch.cdist(rows, landmarks).square_().div_(-width).exp_()

    values, vectors = torch.linalg.eigh(kernel(landmarks).double())
    basis = (vectors[:, values > 1e-3] / values[values > 1e-3].sqrt()).float()
    features, targets = kernel(points[fitted]) @ basis, torch.nn.functional.one_hot(y[fitted]).float()
    solved = features @ torch.linalg.inv(features.T @ features + torch.eye(basis.shape[1]))
    weights, leverage = basis @ (solved.T @ targets), (solved * features).sum(1, keepdim=True)
    scores = torch.empty(len(points), targets.shape[1])
    for rows, out in zip(points.split(BLOCK), scores.split(BLOCK), strict=True):
        out.copy_(kernel(rows) @ weights)
    scores[fitted] = (scores[fitted] - leverage * targets) / (1 - leverage)
    return scores


def _odds_by_kernel(points: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """A logistic regression on the scores learns which classes are mistaken for each other, and which never are."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    def inputs(scores: Tensor) -> Tensor:
        return torch.cat([scores, scores.clamp(min=0).sqrt()], 1)

    fitted = _interleave_classes(y)[:MAX_FITTED]
    scores = _kernel_scores(points, y, fitted)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        fit = LogisticRegression(class_weight="balanced").fit(inputs(scores[fitted]).numpy(), y[fitted].numpy())
    weight, bias = torch.from_numpy(fit.coef_).float(), torch.from_numpy(fit.intercept_).float()
    odds, rival = torch.empty(len(y)), torch.empty_like(y)
    for rows in torch.arange(len(y)).split(BLOCK):
        logits, own = inputs(scores[rows]) @ weight.T + bias, y[rows, None]
        if len(bias) == 1:  # of two classes, only the second has a logit
            logits = torch.nn.functional.pad(logits, (1, 0))
        highest, rival[rows] = logits.scatter(1, own, -torch.inf).max(1)
        odds[rows] = highest - logits.gather(1, own)[:, 0]
    return odds, rival


def _odds_by_means(points: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """For very many classes: the squared distance to the mean of the rest of its class, over that to the next mean."""
    counts = y.bincount()
    means = torch.zeros(len(counts), points.shape[1]).index_add_(0, y, points) / counts[:, None]
    rivals = counts.argsort(descending=True, stable=True)[:MAX_RIVALS]
    odds, rival = torch.empty(len(y)), torch.empty_like(y)
    for rows in torch.arange(len(y)).split(BLOCK):
        block, own = points[rows], y[rows]
        to_own = (block - means[own]).norm(dim=1) * counts[own] / (counts[own] - 1)
        to_rival, nearest = torch.cdist(block, means[rivals]).masked_fill_(own[:, None] == rivals, torch.inf).min(1)
        odds[rows], rival[rows] = 2 * ((to_own + 1e-6) / (to_rival + 1e-6)).log(), rivals[nearest]
    return odds, rival
