"""A network as a list of layers. PyTorch and the browser both build theirs from it. It imports no torch."""

import itertools
import math
from dataclasses import dataclass, replace

from aeviz.model.bottlenecks import bottleneck_of
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe

COMPONENTS_PER_LATENT = 3
CONV_FEATURES = 256
PATCH = 4  # the side of the squares of pixels that a spatial network starts from and ends in


@dataclass(frozen=True)
class Layer:
    """One step of a network. Between convolutions, `inputs` and `outputs` count channels.

    | `kind` | Does |
    | centre, offset | Subtracts the mean input, or adds a learned image, of `shape` |
    | flatten, unflatten | Images to rows, and rows to images of `shape` |
    | linear, tied | A matrix; tied is the encoder's last one, transposed |
    | conv, transposed | A convolution that divides the sides by `stride`, or multiplies them |
    | residual | x + conv 1×1(activation(conv(x))), with the recipe's activation |
    | any other | The activation of that name |
    """

    kind: str
    inputs: int
    outputs: int
    beside_code: bool = False
    learns: bool = True
    kernel: int = 1
    stride: int = 1
    shape: Shape = ()

    @property
    def padding(self) -> int:
        return (self.kernel - self.stride + 1) // 2


Halves = tuple[list[Layer], list[Layer]]  # encoder, decoder


def components_of(recipe: Recipe, shape: Shape) -> int:
    """How many principal components the encoder reads in place of the pixels; 0 if it reads the pixels.

    It is never so few that they, and not the code, are the bottleneck, nor so many that nothing is saved.
    """
    if not (recipe.components and recipe.network == "dense" and recipe.hidden):
        return 0
    count = max(recipe.components, COMPONENTS_PER_LATENT * recipe.latents)
    return count if 2 * count <= math.prod(shape) else 0


def dense_layers(recipe: Recipe, shape: Shape) -> Halves:
    """Each hidden entry is the width of a layer."""
    bottleneck, pixels = bottleneck_of(recipe), math.prod(shape)
    widths, outputs, is_deep = [pixels, *recipe.hidden], sum(bottleneck.heads), bool(recipe.hidden)

    encoder = [Layer("centre", pixels, pixels, shape=shape), Layer("flatten", pixels, pixels)]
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
    return encoder, [*decoder, Layer("unflatten", pixels, pixels, shape=shape)]


def conv_layers(recipe: Recipe, shape: Shape) -> Halves:
    """Each hidden entry is the channel count of a layer that halves the height and width, rounding up."""
    bottleneck, channels, shrink = bottleneck_of(recipe), [shape[0], *recipe.hidden], 2 ** len(recipe.hidden)
    inner = (channels[-1], *(math.ceil(side / shrink) for side in shape[1:]))
    values, outputs = math.prod(inner), sum(bottleneck.heads)
    activated = Layer(recipe.activation, CONV_FEATURES, CONV_FEATURES)

    encoder = [Layer("centre", math.prod(shape), math.prod(shape), shape=shape)]
    for before, after in itertools.pairwise(channels):
        encoder += [Layer("conv", before, after, kernel=3, stride=2), Layer(recipe.activation, after, after)]
    encoder += [Layer("flatten", values, values), Layer("linear", values, CONV_FEATURES), activated]
    encoder.append(Layer("linear", CONV_FEATURES, outputs, beside_code=True))
    if bottleneck.is_activated:
        encoder.append(Layer(recipe.activation, outputs, outputs))

    decoder = [Layer("linear", bottleneck.decoder_width, CONV_FEATURES, beside_code=True), activated]
    decoder += [Layer("linear", CONV_FEATURES, values), Layer("unflatten", values, values, shape=inner)]
    for before, after in itertools.pairwise(reversed(channels)):
        decoder += [Layer(recipe.activation, before, before), Layer("transposed", before, after, kernel=4, stride=2)]
    return encoder, [*decoder, Layer("offset", shape[0], shape[0], shape=shape)]


def spatial_layers(recipe: Recipe, shape: Shape) -> Halves:
    """Each hidden entry is the channel count of a stage, and stage i has i residual blocks.

    The first stage has a place for each 4×4 pixels, and each later one halves the height and width. No layer knows the
    size of the picture.
    """
    channels, stages = [shape[0], *recipe.hidden], list[Layer]()
    for depth, (before, after) in enumerate(itertools.pairwise(channels), 1):
        stride = PATCH if depth == 1 else 2
        stages += [Layer("conv", before, after, kernel=stride, stride=stride)]
        stages += [Layer("residual", after, after, kernel=3)] * depth
    head = Layer("conv", channels[-1], sum(bottleneck_of(recipe).heads), beside_code=True, kernel=3)
    mirrored = [
        replace(each, kind="transposed", inputs=each.outputs, outputs=each.inputs) if each.kind == "conv" else each
        for each in reversed(stages)
    ]
    centre = Layer("centre", shape[0], shape[0], shape=(shape[0], 1, 1))
    return [centre, *stages, head], [replace(head, inputs=recipe.latents, outputs=channels[-1]), *mirrored]


def layers_of(recipe: Recipe, shape: Shape) -> Halves:
    """The encoder and its mirror image, for a kind's `network_shape`.

    Layer i of a half keeps its weights under "encoder.i" or "decoder.i".
    """
    return {"conv": conv_layers, "spatial": spatial_layers}.get(recipe.network, dense_layers)(recipe, shape)


def multiplications(layers: list[Layer]) -> int:
    """How many one example takes, in one half of a network with a flat code."""
    count, sides = 0, (1, 1)
    for layer in layers:
        if layer.kind == "conv":
            sides = (math.ceil(sides[0] / layer.stride), math.ceil(sides[1] / layer.stride))
        if layer.kind in ("conv", "transposed"):
            count += math.prod(sides) * layer.kernel**2 * layer.inputs * layer.outputs
        if layer.kind == "transposed":
            sides = (sides[0] * layer.stride, sides[1] * layer.stride)
        count += layer.inputs * layer.outputs if layer.kind in ("linear", "tied") else 0
        sides = (layer.shape[1], layer.shape[2]) if len(layer.shape) == 3 else sides
    return count


def cell_side(recipe: Recipe) -> int:
    """How many pixels wide one cell of a spatial recipe's code is."""
    return PATCH << (len(recipe.hidden) - 1)


def reach(recipe: Recipe) -> int:
    """How many cells beyond its own a cell of a spatial recipe's code sees, and paints."""
    stages = len(recipe.hidden)
    return 1 + math.ceil(sum(depth / 2 ** (stages - depth) for depth in range(1, stages + 1)))
