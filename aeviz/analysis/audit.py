"""Scores that find outliers and wrong labels in a data set."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor
from torch.nn import functional

from aeviz.analysis.doubt import BLOCK, label_doubt
from aeviz.analysis.projection import principal_components
from aeviz.datasets import Data
from aeviz.datasets.base import UNLABELLED
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import rows_per_batch

MAX_AXES, AXES_FROM = 64, 2000  # longer codes, and pixels, are reduced to principal components of so many images
MIN_EXAMPLES = 10
SMALL_SIDE = 28
NEIGHBOURS, NEIGHBOURS_AMONG = 15, 5000


@dataclass(frozen=True, eq=False)
class Audit:
    """Three scores for each example, (N,) float32 in the order of the data. Higher is more suspect."""

    error: np.ndarray  # the mean squared error of its reconstruction, per pixel or per scaled value
    outlier: np.ndarray  # how unusual it is among the others, whatever its label: near 0 is typical, and few pass 2
    doubt: np.ndarray  # 0 to 1; above ½ another class fits it better than its label. 0 without a label
    suspected: np.ndarray  # int64: the likeliest other class, or −1


class _Images:
    """An outlier is far from its neighbours in the code, and is reconstructed badly in shape rather than in texture.

    That counts both outright and for its contrast. Or it has ink where the others have none, which a model may have
    learned to draw.
    """

    def __init__(self, model: Autoencoder, sample: list[Tensor]) -> None:
        self.model, self.sample = model, torch.cat([self.view(as_float(batch)) for batch in sample])
        self.mean, variance = self.sample.mean(0), self.sample.var(0, False)
        self.variance = variance + (variance.mean() / 10 + 1e-9)

    def view(self, x: Tensor) -> Tensor:
        size = (min(x.shape[2], SMALL_SIDE), min(x.shape[3], SMALL_SIDE))
        return (x if x.shape[2:] == size else functional.adaptive_avg_pool2d(x, size)).flatten(1)

    def measures(self, x: Tensor, z: Tensor) -> list[Tensor]:
        """The error, and then what `outlier` takes."""
        residual = _finite(self.model.reconstruct(x) if self.model.can("classify") else self.model.decode(z)) - x
        window = max(1, round(min(x.shape[2:]) / 10))
        blurred = functional.avg_pool2d(residual, window, max(1, window // 2))
        energies = [part.square().mean((1, 2, 3)) for part in (residual, blurred, x - x.mean((1, 2, 3), keepdim=True))]
        return [*energies, ((self.view(x) - self.mean).square() / self.variance).mean(1)]

    def outlier(self, codes: Tensor, views: Tensor, measures: list[Tensor]) -> Tensor:
        _, shape_error, contrast, pixel_distance = measures
        signals = [neighbour_distance(codes), shape_error, shape_error / (contrast + contrast.median() / 10 + 1e-9)]
        return torch.stack([_standardized(each) for each in signals]).mean(0).maximum(_standardized(pixel_distance) / 2)


class _Vectors:
    """An outlier is far from its neighbours, in the code and in its scaled values, and is reconstructed badly."""

    def __init__(self, model: Autoencoder, sample: list[Tensor]) -> None:
        self.model = model
        self.sample = torch.cat([self.view(batch) for batch in sample])

    def view(self, x: Tensor) -> Tensor:
        return self.model.in_batches(self.model.scaling.inputs, x)

    def measures(self, x: Tensor, z: Tensor) -> list[Tensor]:
        return [_finite(self.model.residuals(x)).square().sum(1) / x.isfinite().sum(1).clamp(min=1)]

    def outlier(self, codes: Tensor, views: Tensor, measures: list[Tensor]) -> Tensor:
        signals = [neighbour_distance(codes), neighbour_distance(views), *measures]
        return torch.stack([_standardized(each) for each in signals]).mean(0)


@torch.no_grad()
def audit(model: Autoencoder, data: Data, on_progress: Callable[[int], object] | None = None) -> Audit:
    """Score each example of `data` against the others; of a name or a path, every split.

    A label is judged by classifiers, of the code and of the values, that never saw it. `on_progress` gets the size of
    each batch done. For a score that does not depend on the other examples, see `screen`.
    """
    data = model.dataset(data)
    if len(data) < MIN_EXAMPLES:
        raise AevizError(
            f"An audit compares {data.kind.noun}s with each other, so it needs at least {MIN_EXAMPLES}, and there "
            f"{'is' if len(data) == 1 else 'are'} {len(data)}. To judge a few against normal ones, use screen."
        )
    batch = rows_per_batch(32 * math.prod(model.network_shape))  # eight float32 copies of each example
    sample = [data.values[rows].cpu() for rows in _random_rows(len(data), AXES_FROM).split(batch)]
    reduce_code = _reduction(torch.cat([_finite(model.encode(each)).flatten(1) for each in sample]))
    kind = (_Vectors if model.kind.columns else _Images)(model, sample)
    reduce_view = _reduction(kind.sample)
    columns: list[Tensor] = []
    for start in range(0, len(data), batch):
        x = as_float(data.values[start : start + batch].cpu())
        z = _finite(model.encode(x))
        parts = [reduce_code(z.flatten(1)), reduce_view(kind.view(x)), *kind.measures(x, z)]
        columns = columns or [torch.empty(len(data), *part.shape[1:]) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[start : start + batch] = part
        if on_progress:
            on_progress(len(x))
    codes, views, *measures = columns
    labels = torch.full((len(data),), UNLABELLED) if data.labels is None else data.labels
    doubt, suspected = label_doubt([codes, views], labels)
    return Audit(measures[0].numpy(), kind.outlier(codes, views, measures).numpy(), doubt.numpy(), suspected.numpy())


def neighbour_distance(points: Tensor, neighbours: int = NEIGHBOURS) -> Tensor:
    """The mean distance (N,) from each point to its nearest others, among a seeded sample if there are many."""
    among, distance = _random_rows(len(points), NEIGHBOURS_AMONG), torch.zeros(len(points))
    others, place = points[among], torch.full((len(points),), -1).index_put_((among,), torch.arange(len(among)))
    if k := min(neighbours, len(among) - 1):
        for rows, own, out in zip(points.split(BLOCK), place.split(BLOCK), distance.split(BLOCK), strict=True):
            apart = torch.cdist(rows, others)
            apart[own >= 0, own[own >= 0]] = torch.inf
            out.copy_(apart.topk(k, largest=False, sorted=False).values.mean(1))
    return distance


def _random_rows(count: int, most: int) -> Tensor:
    return torch.randperm(count, generator=Generator().manual_seed(0))[:most]


def _finite(values: Tensor) -> Tensor:
    if not values.sum().isfinite():
        raise AevizError("The model gives NaN or infinity on these data, so they cannot be audited.")
    return values


def _reduction(sample: Tensor) -> Callable[[Tensor], Tensor]:
    """Centres rows like these, and keeps their leading principal components if they are long."""
    if sample.shape[1] <= MAX_AXES:
        centre = sample.mean(0)
        return lambda rows: rows - centre
    mean, axes = principal_components(sample, MAX_AXES)
    return lambda rows: (rows - mean) @ axes.T


def _standardized(values: Tensor) -> Tensor:
    """Their logarithms, in standard deviations from the middle. Both come from medians, which resist outliers."""
    logs = (values + values.mean() / 1000 + 1e-12).log()
    logs -= logs.median()
    return logs / (1.4826 * logs.abs().median()).clamp(min=0.05)
