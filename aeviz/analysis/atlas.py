"""The atlas: what pages need to draw a model at once, stored beside its weights."""

import torch
from torch import Tensor

from aeviz.analysis.projection import principal_components
from aeviz.datasets import Dataset
from aeviz.model import Autoencoder, as_float

MAP_POINTS, SCORED_POINTS = 2_000, 10_000
MOST_MAPPED_LATENTS = 128


def spread_rows(count: int, most: int) -> slice:
    """At most `most` rows from all over a data set, which may be sorted by class."""
    stride = max(1, count // most)
    return slice(0, most * stride, stride)


def make_atlas(model: Autoencoder, test: Dataset) -> dict[str, Tensor]:
    """Codes of test images with their labels or factors and, if the recipe keeps examples, those and a PCA basis."""
    atlas = {}
    mapped = test[spread_rows(len(test), MAP_POINTS if test.factors is None else SCORED_POINTS)]
    if model.latents <= MOST_MAPPED_LATENTS:
        atlas["codes"] = model.encode(mapped.pixels).clamp(-65504, 65504).half()
        if mapped.labels is not None:
            atlas["labels"] = mapped.labels.int()
        if mapped.factors is not None:
            atlas["factors"] = mapped.factors.half()
    if model.recipe.examples:
        atlas["examples"] = test[spread_rows(len(test), model.recipe.examples)].pixels
        if model.latents <= MOST_MAPPED_LATENTS and test.factors is None:
            mean, components = principal_components(as_float(mapped.pixels).flatten(1), model.latents)
            atlas["pca"] = torch.cat([mean[None], components]).half()  # the mean image, then one row per component
    return {name: value.contiguous() for name, value in atlas.items()}
