"""What a model makes of each image of a data set, a batch at a time."""

import math

import torch
from torch import Tensor

from aeviz.analysis.on_cpu import on_cpu
from aeviz.analysis.projection import principal_components
from aeviz.datasets.base import spread_rows
from aeviz.devices import using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import PIXELS_PER_BATCH, Autoencoder, as_float
from aeviz.model.terms import rate

LARGEST_HALF = 65504
VALUES_FOR_PCA = 2**22


@torch.no_grad()
def measure(model: Autoencoder, pixels: Tensor) -> dict[str, Tensor]:
    """For one batch: `codes`, squared `error`, `brightness` and, if the model has them, `kl` and the `classes` read."""
    x = as_float(pixels.to(model.device))
    h = model.heads(x)
    z, classes = model.code(h), model.bottleneck.labels(h)
    rebuilt = model.mean_image(model.logits(z, classes)).clamp(0, 1)
    found = {"error": (rebuilt - x).square().flatten(1).mean(1), "brightness": x.flatten(1).mean(1)}
    if not (z.isfinite().all() and found["error"].isfinite().all()):
        raise AevizError(f"{model.recipe.name} returns NaN or infinity for some of these images.")
    found["codes"] = z.clamp(-LARGEST_HALF, LARGEST_HALF).half()
    if model.variational:
        found["kl"] = rate(model.bottleneck.posterior(h))
    if classes is not None:
        found["classes"] = classes.int()
    return {name: values.cpu() for name, values in found.items()}


@on_cpu
def basis_of(codes: Tensor) -> Tensor:
    """(4, D): the mean code, each latent's standard deviation, and the first two principal axes."""
    some = codes[spread_rows(len(codes), VALUES_FOR_PCA // codes.shape[1])].float()
    mean, axes = principal_components(some, 2)
    return torch.cat([mean[None], some.std(0, correction=0)[None], axes, torch.zeros(2 - len(axes), codes.shape[1])])


class Surveyor:
    """Measures some rows of `pixels`, in steps between which the model is free for other work."""

    def __init__(self, model: Autoencoder, pixels: Tensor, rows: Tensor) -> None:
        self.model, self.pixels, self.rows, self.done = model, pixels, rows, 0
        self.columns: dict[str, Tensor] = {}

    @property
    def share(self) -> float:
        return self.done / len(self.rows)

    def step(self) -> None:
        """Measure the next batch."""
        rows = self.rows[self.done : self.done + max(1, PIXELS_PER_BATCH // math.prod(self.model.shape))]
        with using(self.model.device):
            found = measure(self.model, self.pixels[rows])
        for name, values in found.items():
            if name not in self.columns:
                self.columns[name] = values.new_empty(len(self.rows), *values.shape[1:])
            self.columns[name][self.done : self.done + len(rows)] = values
        self.done += len(rows)
