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
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import rows_per_batch

MAX_AXES, AXES_FROM = 64, 2000  # longer codes, and pixels, are reduced to principal components of so many images
SMALL_SIDE = 28
NEIGHBOURS, NEIGHBOURS_AMONG = 15, 5000


@dataclass(frozen=True, eq=False)
class Audit:
    """Three scores for each image, (N,) float32 in the order of the data. Higher is more suspect."""

    error: np.ndarray  # the mean squared error per pixel of its reconstruction
    outlier: np.ndarray  # how unusual it is, whatever its label: near 0 is typical, and few images pass 2
    doubt: np.ndarray  # 0 to 1; above ½ another class fits it better than its label. 0 without a label


@torch.no_grad()
def audit(model: Autoencoder, data: Data, on_progress: Callable[[int], object] | None = None) -> Audit:
    """Score every image of `data`; of a name or a path, every split. `on_progress` gets the size of each batch done.

    An outlier is far from its neighbours in the code, and is reconstructed badly in shape rather than in texture, both
    outright and for its contrast. Or it has ink where the others have none, which a model may have learned to draw.
    A label is judged by classifiers, of the code and of the pixels, that never saw it.
    """
    data = model.dataset(data)
    if not len(data):
        raise AevizError("There are no images to audit.")
    batch = rows_per_batch(32 * math.prod(data.shape))  # eight float32 copies of each image
    sampled = _random_rows(len(data), AXES_FROM).split(batch)
    reduce_code = _reduction(torch.cat([_finite(model.encode(data.pixels[rows].cpu())) for rows in sampled]))
    small_sample = torch.cat([_small(as_float(data.pixels[rows].cpu())) for rows in sampled])
    reduce_image, mean, variance = _reduction(small_sample), small_sample.mean(0), small_sample.var(0, False)
    variance += variance.mean() / 10 + 1e-9
    window = max(1, round(min(data.shape[1:]) / 10))
    columns: list[Tensor] = []
    for start in range(0, len(data), batch):
        x = as_float(data.pixels[start : start + batch].cpu())
        z = _finite(model.encode(x))
        residual = _finite(model.reconstruct(x) if model.can("classify") else model.decode(z)) - x
        blurred = functional.avg_pool2d(residual, window, max(1, window // 2))
        energies = [part.square().mean((1, 2, 3)) for part in (residual, blurred, x - x.mean((1, 2, 3), keepdim=True))]
        small = _small(x)
        parts = [*energies, ((small - mean).square() / variance).mean(1), reduce_code(z), reduce_image(small)]
        columns = columns or [torch.empty(len(data), *part.shape[1:]) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[start : start + batch] = part
        if on_progress:
            on_progress(len(x))
    error, shape_error, contrast, pixel_distance, codes, pictures = columns
    signals = [neighbour_distance(codes), shape_error, shape_error / (contrast + contrast.median() / 10 + 1e-9)]
    outlier = torch.stack([_standardized(each) for each in signals]).mean(0).maximum(_standardized(pixel_distance) / 2)
    doubt = torch.zeros(len(data)) if data.labels is None else label_doubt([codes, pictures], data.labels)
    return Audit(error.numpy(), outlier.numpy(), doubt.numpy())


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
        raise AevizError("The model gives NaN or infinity on these images, so they cannot be audited.")
    return values


def _small(x: Tensor) -> Tensor:
    size = (min(x.shape[2], SMALL_SIDE), min(x.shape[3], SMALL_SIDE))
    return (x if x.shape[2:] == size else functional.adaptive_avg_pool2d(x, size)).flatten(1)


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
