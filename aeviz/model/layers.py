"""A dense network as a list of layers. PyTorch and the browser both build theirs from it. It imports no torch."""

import itertools
import math
from dataclasses import dataclass

from aeviz.model.bottlenecks import bottleneck_of
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe

COMPONENTS_PER_LATENT = 3


@dataclass(frozen=True)
class Layer:
    """`kind` is centre, flatten, linear, tied (the encoder's last matrix, transposed), unflatten, or an activation."""

    kind: str
    inputs: int
    outputs: int
    beside_code: bool = False
    learns: bool = True


def components_of(recipe: Recipe, shape: Shape) -> int:
    """How many principal components the encoder reads in place of the pixels; 0 if it reads the pixels.

    It is never so few that they, and not the code, are the bottleneck, nor so many that nothing is saved.
    """
    if not (recipe.components and recipe.network == "dense" and recipe.hidden):
        return 0
    count = max(recipe.components, COMPONENTS_PER_LATENT * recipe.latents)
    return count if 2 * count <= math.prod(shape) else 0


def dense_layers(recipe: Recipe, shape: Shape) -> tuple[list[Layer], list[Layer]]:
    """The encoder and its mirror image, for a kind's `network_shape`.

    Layer i of a half keeps its weights under "encoder.i" or "decoder.i".
    """
    bottleneck, pixels = bottleneck_of(recipe), math.prod(shape)
    widths, outputs, is_deep = [pixels, *recipe.hidden], sum(bottleneck.heads), bool(recipe.hidden)

    encoder = [Layer("centre", pixels, pixels), Layer("flatten", pixels, pixels)]
    if components := components_of(recipe, shape):
        encoder.append(Layer("linear", pixels, components, learns=False))
    for wide, narrow in itertools.pairwise([components or pixels, *recipe.hidden]):
        encoder += [Layer("linear", wide, narrow), Layer(recipe.activation, narrow, narrow)]
    encoder.append(Layer("linear", widths[-1], outputs, is_deep))
    if bottleneck.is_activated:
        encoder.append(Layer(recipe.activation, outputs, outputs))

    decoder = [Layer("tied" if recipe.tied else "linear", bottleneck.decoder_width, widths[-1], is_deep)]
    for narrow, wide in itertools.pairwise(reversed(widths)):
        decoder += [Layer(recipe.activation, narrow, narrow), Layer("linear", narrow, wide)]
    return encoder, [*decoder, Layer("unflatten", pixels, pixels)]
