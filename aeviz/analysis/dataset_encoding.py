"""What a model makes of each example of a data set."""

from collections.abc import Callable

import torch
from torch import Tensor

from aeviz.analysis.projection import principal_components
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.terms import rate

MAX_HALF = 65504
VALUES_FOR_PCA = 2**22


def _measure(model: Autoencoder, examples: Tensor) -> dict[str, Tensor]:
    x = as_float(examples)
    h = model.heads(x)
    z, classes = model.code(h), model.bottleneck.labels(h)
    residuals = model.scaling.residuals(model.logits(z, classes), x)
    found = {"error": residuals.square().flatten(1).mean(1)}
    if not (z.isfinite().all() and found["error"].isfinite().all()):
        raise AevizError(f"{model.recipe.name} returns NaN or infinity for some of these {model.kind.noun}s.")
    if not model.kind.columns:
        found["brightness"] = x.flatten(1).mean(1)
    found["codes"] = z.clamp(-MAX_HALF, MAX_HALF).half()
    if model.variational:
        found["kl"] = rate(model.bottleneck.posterior(h))
    if classes is not None:
        found["classes"] = classes.int()
    return {name: values.cpu() for name, values in found.items()}


def encode_rows(
    model: Autoencoder, examples: Tensor, rows: Tensor, on_progress: Callable[[float], object] | None = None
) -> dict[str, Tensor]:
    """By row: `codes`, squared `error`, and where there are any `brightness`, `kl` and the `classes` read."""
    columns: dict[str, Tensor] = {}
    done = 0
    for batch in rows.split(model.max_batch):
        [found] = model.batches(lambda x: _measure(model, x), examples[batch])
        for name, values in found.items():
            if name not in columns:
                columns[name] = values.new_empty(len(rows), *values.shape[1:])
            columns[name][done : done + len(batch)] = values
        done += len(batch)
        if on_progress:
            on_progress(done / len(rows))
    return columns


def basis_of(codes: Tensor) -> Tensor:
    """(4, D): the mean code, each latent's standard deviation, and the first two principal axes."""
    some = codes[spread_rows(len(codes), VALUES_FOR_PCA // codes.shape[1])].cpu().float()
    mean, axes = principal_components(some, 2)
    return torch.cat([mean[None], some.std(0, correction=0)[None], axes, torch.zeros(2 - len(axes), codes.shape[1])])
