"""Preview codes: what pages need to draw a model without its data. They are stored as atlas.safetensors."""

import torch
from torch import Tensor

from aeviz.analysis.changes import reader_of
from aeviz.analysis.projection import principal_components
from aeviz.constants import MAP_POINTS, MAX_MAPPED_LATENTS, MIN_SCORED, SCORED_POINTS
from aeviz.datasets import Dataset
from aeviz.datasets.base import fair_rows, spread_rows
from aeviz.model.autoencoder import Autoencoder, as_float


def make_preview_codes(model: Autoencoder, test: Dataset) -> dict[str, Tensor]:
    """Codes of test images with their labels or factors and, if the recipe keeps examples, those and a PCA basis."""
    preview = {}
    sample = test[fair_rows(test, MAP_POINTS if test.factors is None else SCORED_POINTS)]
    if model.latents <= MAX_MAPPED_LATENTS:
        preview["codes"] = model.encode(sample.values).flatten(1).clamp(-65504, 65504).half()
        if sample.labels is not None:
            preview["labels"] = sample.labels.int()
        if sample.factors is not None:
            preview["factors"] = sample.factors.half()
        if sample.factors is not None and len(test) >= MIN_SCORED:
            for i, (weight, bias) in enumerate(reader_of(test).layers):
                preview |= {f"reader.{i}.weight": weight.half(), f"reader.{i}.bias": bias.half()}
    if model.recipe.examples:
        shown = spread_rows(len(test), model.recipe.examples)
        preview["examples"] = test.values[shown]
        # PCA would rebuild exactly the few images that it was fitted on, so it never sees those that pages show.
        others = torch.ones(len(test), dtype=torch.bool).index_fill_(0, torch.arange(len(test))[shown], False)
        fitted = model.train_sample if model.train_sample is not None else test.values[others.nonzero()[:MAP_POINTS, 0]]
        if model.latents <= MAX_MAPPED_LATENTS and test.factors is None and len(fitted) > 1:
            scaled = model.scaling.inputs(as_float(fitted).to(model.device)).cpu()
            mean, components = principal_components(scaled.flatten(1), model.latents)
            preview["pca"] = torch.cat([mean[None], components]).half()  # the mean input, then one row per component
    return {name: value.contiguous() for name, value in preview.items()}
