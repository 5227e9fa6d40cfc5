"""How a model displays in a notebook."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from aeviz.datasets import NAMED, data_of
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.images.display import summary, tile

if TYPE_CHECKING:
    from aeviz.model.autoencoder import Autoencoder

SHOWN = 12


def _bytes(images: Tensor) -> Tensor:
    return (255 * images.nan_to_num()).round().byte()


def _pictures(model: "Autoencoder") -> tuple[list[str], str]:
    """Reconstructions if there are images at hand. Displaying a model never reads the user's files."""
    data = model.test_data or (data_of(model.recipe, "test") if model.recipe.data in NAMED else None)
    pixels = data.pixels if data and data.shape == model.shape else model.train_sample
    if pixels is not None:
        x = pixels[spread_rows(len(pixels), min(SHOWN, len(pixels)))]
        return list(map(tile, x, _bytes(model.reconstruct(x)))), "Images above their reconstructions."
    if model.can("sample"):
        z = torch.randn(SHOWN, model.latents, generator=torch.Generator().manual_seed(0))
        return list(map(tile, _bytes(model.decode(z)))), "Draws from the prior, decoded."
    units = torch.eye(min(SHOWN, model.latents), model.latents)
    return list(map(tile, _bytes(model.decode(units)))), "The first latents, each set to 1 alone and decoded."


def model_html(model: "Autoencoder", notes: list[str]) -> str:
    """Its kind and size, and what it makes of some images."""
    try:
        tiles, caption = _pictures(model)
    except AevizError as error:
        tiles, caption = [], str(error)
    shape, weights = "×".join(map(str, model.shape)), sum(weight.numel() for weight in model.parameters())
    facts = f"{model.recipe.label}; images of {shape}, {model.latents:,} latents, {weights:,} parameters"
    return summary(model.recipe.name, f"{facts}, on {model.device}", tiles, [caption, *notes])
