"""Which true factors a latent changes, read off the pictures that it decodes to."""

import functools
import math
import warnings
import weakref
from dataclasses import dataclass
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.analysis.disentanglement import active
from aeviz.constants import MOVED_FRACTION, READ_SIDE, SCORED_POINTS, SWEEP
from aeviz.datasets import Dataset
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import image_batches

__all__ = ["factor_changes", "factors_moved"]

SWEPT_IMAGES, READ_IMAGES = 50, 5000
COMPONENTS, HIDDEN = 32, (64, 64)


class Coder(Protocol):
    """Anything that turns images into codes and back."""

    def encode(self, x: Tensor, /) -> Tensor: ...
    def decode(self, z: Tensor, /) -> Tensor: ...


def _pooled(images: Tensor) -> Tensor:
    """Means of square blocks, at most READ_SIDE to a side: (N, C, H, W) -> (N, P). Vectors stay as they are."""
    if images.ndim == 2:
        return images.nan_to_num()
    block = math.ceil(max(images.shape[2:]) / READ_SIDE)
    return F.avg_pool2d(images, block, ceil_mode=True).flatten(1)


@dataclass(frozen=True)
class FactorReader:
    """Reads each factor off a picture, as a fraction of its range. It learned from true images and knows no model."""

    layers: list[tuple[Tensor, Tensor]]  # weight and bias; a ReLU follows all but the first and the last

    def __call__(self, images: Tensor) -> Tensor:
        """(N, C, H, W) in [0, 1] -> (N, F)."""
        h = _pooled(images.cpu())
        for i, (weight, bias) in enumerate(self.layers):
            h = F.linear(h.relu() if i > 1 else h, weight, bias)
        return h


_readers: weakref.WeakKeyDictionary[Dataset, FactorReader] = weakref.WeakKeyDictionary()


def reader_of(data: Dataset) -> FactorReader:
    """A small network on the leading principal components of up to 5,000 of these images. It is fitted once."""
    if data not in _readers:
        _readers[data] = _fit(data[spread_rows(len(data), READ_IMAGES)])
    return _readers[data]


def _fit(data: Dataset) -> FactorReader:
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    if data.factors is None:
        raise AevizError(f"{data.name} has no true factors to read.")
    rows = torch.cat([_pooled(as_float(part.cpu())) for part in image_batches(data.values)]).numpy()
    low, high = data.factors.aminmax(dim=0)
    fractions = ((data.factors - low) / (high - low).clamp(min=1e-12)).numpy(force=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)  # equal images have no variance to explain
        pca = PCA(min(COMPONENTS, *rows.shape), svd_solver="randomized", random_state=0).fit(rows)
        # Half-way to whitening: faint components are heard, but a decoder's small flaws are not blown up.
        axes = pca.components_ / (pca.explained_variance_[:, None] * pca.explained_variance_[0] + 1e-12) ** 0.25
        network = MLPRegressor(hidden_layer_sizes=HIDDEN, learning_rate_init=4e-3, max_iter=40, tol=0, random_state=0)
        network.fit((rows - pca.mean_) @ axes.T, fractions.squeeze())
    weights, biases = [axes, *(each.T for each in network.coefs_)], [-axes @ pca.mean_, *network.intercepts_]
    layers = [(torch.tensor(w).float(), torch.tensor(b).float()) for w, b in zip(weights, biases, strict=True)]
    return FactorReader(layers)


def _sweep(model: Coder, data: Dataset) -> tuple[Tensor, Tensor]:
    """The codes (N, D), and what `factor_changes` returns."""
    reader, pixels = reader_of(data), data.values[spread_rows(len(data), SCORED_POINTS)]
    codes = torch.cat([model.encode(as_float(part)).flatten(1) for part in image_batches(pixels)])
    starts, changes = codes[spread_rows(len(codes), SWEPT_IMAGES)], []
    decode = model.decode
    if isinstance(model, Autoencoder) and model.can("classify"):  # each image keeps its class
        decode = functools.partial(model.decode, labels=model.classify(pixels[spread_rows(len(codes), SWEPT_IMAGES)]))
    for latent, column in enumerate(codes.T):
        ends = starts.repeat(2, 1, 1)
        ends[..., latent] = column.quantile(column.new_tensor(SWEEP))[:, None]
        low, high = (reader(decode(end)) for end in ends)
        changes.append((high - low).abs())
    return codes, torch.stack(changes)


def factor_changes(model: Coder, data: Dataset) -> Tensor:
    """(D, images, F): the fraction of its range by which each factor changes while one latent is swept.

    Each of 50 images has the latent set to its 5% and to its 95% quantile over `data`, and is decoded.
    """
    return _sweep(model, data)[1]


def factors_moved(model: Coder, data: Dataset) -> float:
    """How many factors one latent changes by more than 20% of their range, on average over images and active latents.

    A disentangled code scores 1. With no active latent the score is 0.
    """
    codes, changes = _sweep(model, data)
    return count_moved(changes[active(codes).cpu()])


def count_moved(changes: Tensor) -> float:
    """`factors_moved`, from the rows of `factor_changes` that belong to active latents."""
    return float((changes > MOVED_FRACTION).sum(-1).float().mean()) if len(changes) else 0.0
