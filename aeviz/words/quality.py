"""How good a dictionary is, on the passages that it was not trained on."""

from collections.abc import Callable

import torch
from torch import Tensor

from aeviz.analysis.measure import Measure
from aeviz.analysis.projection import principal_components
from aeviz.datasets import Dataset
from aeviz.datasets.base import spread_rows
from aeviz.model.autoencoder import Autoencoder
from aeviz.words.activations import Activations
from aeviz.words.language_model import LanguageModel

PCA_ROWS = 8192  # that the baseline is fitted to
SPLICED, SPLICED_AT_ONCE = 64, 2  # passages; each token has a logit for the whole vocabulary


def variance_explained(x: Tensor, rebuilt: Tensor) -> float:
    """1 − Σ‖x − x̂‖² / Σ‖x − mean‖²."""
    return float(1 - (x - rebuilt).square().sum() / (x - x.mean(0)).square().sum().clamp(min=1e-12))


def variance_measures(dictionary: Autoencoder, train: Dataset, test: Dataset) -> dict[str, Measure]:
    """The held-out variance that it explains, and that PCA does with as many active numbers."""
    x, k = test.values, dictionary.recipe.k or 1
    mean, axes = principal_components(train.values[spread_rows(len(train), PCA_ROWS)], k)
    ours, pca = (variance_explained(x, each) for each in (dictionary.reconstruct(x), mean + (x - mean) @ axes.T @ axes))
    return {
        "variance_explained": Measure(
            value=ours, unit=f"fraction, with {k} features active; {len(x):,} held-out tokens"
        ),
        "pca_variance_explained": Measure(value=pca, unit=f"the same, with {k} principal components"),
    }


def loss_measures(
    model: LanguageModel, dictionary: Autoencoder, activations: Activations, on_progress: Callable[[int, int], object]
) -> dict[str, Measure]:
    """The language model's loss with the layer as it is, rebuilt, and replaced by its mean. Huge activations stay."""
    passages = activations.held_out[spread_rows(len(activations.held_out), SPLICED)]
    totals, mean = torch.zeros(3, dtype=torch.float64), torch.tensor(dictionary.kind.centre)
    for start in range(0, len(passages), SPLICED_AT_ONCE):
        on_progress(start, len(passages))
        some = passages[start : start + SPLICED_AT_ONCE]
        tokens, positions = activations.passages[some], activations.positions(some)
        x, is_ordinary = activations.rows(positions), activations.is_ordinary[positions, None]
        for i, spliced in enumerate((x, dictionary.reconstruct(x), mean)):
            totals[i] += len(some) * model.loss(tokens, torch.where(is_ordinary, spliced, x).view(*tokens.shape, -1))
    on_progress(len(passages), len(passages))
    clean, rebuilt, ablated = (totals / len(passages)).tolist()
    tokens_scored = len(passages) * (activations.passages.shape[1] - 1)
    measures = {
        "language_loss": Measure(value=clean, unit=f"nats per token; {tokens_scored:,} held-out tokens"),
        "language_loss_rebuilt": Measure(value=rebuilt, unit="with the reconstruction spliced in"),
        "language_loss_mean": Measure(value=ablated, unit="with the mean activation spliced in"),
        "huge_activations": Measure(
            value=1 - float(activations.is_ordinary.float().mean()), unit="fraction of the tokens, left as they are"
        ),
    }
    if ablated > clean:  # or else the layer tells the model nothing, and there is nothing to recover
        recovered = (ablated - rebuilt) / (ablated - clean)
        measures["loss_recovered"] = Measure(value=recovered, unit="fraction of what splicing in the mean costs")
    return measures
