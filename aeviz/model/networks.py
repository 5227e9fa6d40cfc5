"""Encoder and decoder networks. Decoders end before the sigmoid, so that losses can work from logits."""

import contextlib
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aeviz.model.bottlenecks import bottleneck_of
from aeviz.model.convolutions import CodeConv, Conv, Residual, Transposed, initialize_spatial
from aeviz.model.layers import Layer, layers_of
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe

ACTIVATIONS = {"silu": nn.SiLU, "relu": nn.ReLU, "leaky_relu": nn.LeakyReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid}
POWER_ITERATIONS = 3


class Centre(nn.Module):
    """Subtracts the mean training image."""

    mean: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))

    def forward(self, x: Tensor) -> Tensor:
        return x - self.mean


class Offset(nn.Module):
    """Adds a learned image, and trims what a convolutional decoder drew beyond it."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(shape))

    def forward(self, x: Tensor) -> Tensor:
        return x[..., : self.bias.shape[1], : self.bias.shape[2]].contiguous() + self.bias


class CodeLinear(nn.Linear):
    """A layer next to the code. It stays in float32 under mixed precision: a posterior can be finer than bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        if input.device.type not in ("cpu", "cuda") or not torch.is_autocast_enabled(input.device.type):
            return super().forward(input)
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Tied(nn.Module):
    """The transpose of an encoder layer, with a bias of its own."""

    def __init__(self, source: nn.Linear) -> None:
        super().__init__()
        self.source = (source,)  # in a tuple, so that the weight is registered and stored once
        self.bias = nn.Parameter(torch.zeros(source.in_features))

    def forward(self, z: Tensor) -> Tensor:
        return F.linear(z, self.source[0].weight.T, self.bias)


class Split(nn.Module):
    """Hands out the encoder's outputs apart, such as (μ, log σ²), as a loss written for own networks expects."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.widths = widths

    def forward(self, h: Tensor) -> tuple[Tensor, ...]:
        return h.split(self.widths, 1)


def build_networks(recipe: Recipe, shape: Shape) -> tuple[nn.Module, nn.Module]:
    """The encoder and its mirror image. A Gaussian bottleneck gets two outputs per latent: all μ, then all log σ²."""
    matrices: list[nn.Linear] = []

    def module(layer: Layer) -> nn.Module:
        window = (layer.inputs, layer.outputs, layer.kernel, layer.stride, layer.padding)
        match layer.kind:
            case "linear":
                matrices.append((CodeLinear if layer.beside_code else nn.Linear)(layer.inputs, layer.outputs))
                return matrices[-1].requires_grad_(layer.learns)
            case "tied":
                return Tied(matrices[-1])
            case "conv":
                return (CodeConv if layer.beside_code else Conv)(*window)
            case "transposed":
                return Transposed(*window)
            case "residual":
                return Residual(Conv(*window), ACTIVATIONS[recipe.activation]())
            case "centre":
                return Centre(layer.shape)
            case "offset":
                return Offset(layer.shape)
            case "flatten":
                return nn.Flatten()
            case "unflatten":
                return nn.Unflatten(1, layer.shape)
        return ACTIVATIONS[layer.kind]()

    encoder, decoder = (nn.Sequential(*map(module, half)) for half in layers_of(recipe, shape))
    heads = bottleneck_of(recipe).heads
    if recipe.has_own_objective and len(heads) > 1:
        encoder.append(Split(heads))
    return encoder, decoder


@contextlib.contextmanager
def tapped(network: nn.Module) -> Iterator[list[Tensor]]:
    """A list that gets the input of every activation that the network runs inside this block."""
    taps: list[Tensor] = []

    def tap(layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        taps.append(given[0].clone() if getattr(layer, "inplace", False) else given[0])

    with contextlib.ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, tuple(ACTIVATIONS.values())):
                hooks.enter_context(layer.register_forward_pre_hook(tap))
        yield taps


def _starting_spread(layer: nn.Linear | nn.Conv2d | nn.ConvTranspose2d) -> float:
    """1 / √fan-in; √2 times that in a stack of convolutions, through which the code would otherwise fade away."""
    if isinstance(layer, nn.ConvTranspose2d):  # at stride 2, an output pixel meets a quarter of the kernel
        return (2 / (layer.weight[:, 0].numel() / 4)) ** 0.5
    return (2**0.5 if isinstance(layer, nn.Conv2d) else 1) * layer.weight[0].numel() ** -0.5


@torch.no_grad()
def initialize(encoder: nn.Module, decoder: nn.Module, mean: Tensor, is_linear: bool, seed: int) -> None:
    """Fresh weights that centre the input on the `mean` image, and draw roughly that image."""
    generator, centre = torch.Generator().manual_seed(seed), encoder.get_buffer("0.mean")
    mean = centre.copy_(mean.sum_to_size(centre.shape) / (mean.numel() / centre.numel()))
    if any(isinstance(layer, Residual) for layer in encoder.children()):
        initialize_spatial(encoder, decoder, generator)
    else:
        for layer in [*encoder.children(), *decoder.children()]:
            if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d) and layer.bias is not None:
                layer.weight.normal_(0, _starting_spread(layer), generator=generator)
                layer.bias.zero_()
    last = [value for name, value in decoder.named_parameters() if name.endswith("bias")][-1]
    last.copy_((mean if is_linear else mean.logit(1e-3)).view_as(last))


def aim_projection(encoder: nn.Module, images: Tensor) -> None:
    """Turn an encoder's fixed layer, if it has one, from its random start to the images' leading principal subspace.

    Its outputs get a mean variance of 1, whatever the size of the images.
    """
    for layer in encoder.children():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            rows, axes = (images - images.mean(0)).flatten(1), layer.weight.T  # (N, P), (P, components)
            for _ in range(POWER_ITERATIONS):
                axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
            layer.weight.copy_(axes.T / (rows @ axes).square().mean().sqrt().clamp(min=0.01))


@torch.no_grad()
def rescale_latents(encoder: nn.Module, decoder: nn.Module, mean: Tensor, sd: Tensor) -> None:
    """Make a Gaussian encoder give (z − mean) / sd in place of z, and the decoder expect that.

    A spatial code is only scaled, by channel: its decoder pads it with zeros, which a shift would change.
    """
    head, entry = list(encoder.children())[-1], next(decoder.children())
    assert isinstance(head, nn.Linear | nn.Conv2d)
    assert isinstance(entry, nn.Linear | nn.Conv2d)
    assert head.bias is not None
    assert entry.bias is not None
    if isinstance(head, nn.Conv2d):
        sd, mean = (mean.square() + sd.square()).view(entry.weight.shape[1], -1).mean(1).sqrt(), mean.new_zeros(())
    else:
        entry.bias.add_(entry.weight[:, : len(sd)] @ mean)
    latents = len(sd)
    head.weight[:latents].movedim(0, -1).div_(sd)
    head.bias[:latents] = (head.bias[:latents] - mean) / sd
    head.bias[latents : 2 * latents] -= 2 * sd.log()
    entry.weight[:, :latents].movedim(1, -1).mul_(sd)
