"""The convolutional layers of aeviz's networks."""

import torch
import torch.nn.functional as F
from torch import Generator, Tensor, nn

FEW_CHANNELS = 4
PIXEL_GAIN = 4.0  # 1 / the spread of a photograph's pixels, roughly
FIRST_LOG_VARIANCE = -6.0  # a spatial code is nearly exact, and noise at the start would only slow it down


def channels_last(x: Tensor) -> Tensor:
    """Images laid out in memory so that a CPU convolves them without copying them to and fro."""
    return x.contiguous(memory_format=torch.channels_last) if x.is_cpu else x


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None, stride: int, padding: int) -> Tensor:
    """On a CPU, a 1×1 kernel is quicker as a product of matrices."""
    if x.is_cpu and weight.shape[-1] == 1:
        return F.linear(channels_last(x).movedim(1, -1), weight.flatten(1), bias).movedim(-1, 1)
    return F.conv2d(channels_last(x), weight, bias, stride, padding)


class Conv(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        return _convolve(input, self.weight, self.bias, self.stride[0], int(self.padding[0]))


class CodeConv(Conv):
    """A layer next to the code. It stays in float32 under mixed precision: a posterior can be finer than bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        if input.device.type not in ("cpu", "cuda") or not torch.is_autocast_enabled(input.device.type):
            return super().forward(input)
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Transposed(nn.ConvTranspose2d):
    """A transposed convolution that avoids two slow paths of the CPU's kernels.

    They take longer over the bias's gradient than over all the rest, so the bias is added apart. And they work on 16
    output channels at a time, which wastes most of them on 1 or 3: an ordinary convolution then gives all stride²
    pixels of a place as channels, and those are spread out.
    """

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        assert self.bias is not None
        stride, taps, crop = self.stride[0], self.kernel_size[0] // self.stride[0], int(self.padding[0])
        if not input.is_cpu:
            return super().forward(input, output_size)
        if taps > 1 and not torch.is_grad_enabled():  # one call, since a busy server waits for the GIL after each
            return super().forward(channels_last(input), output_size)
        if self.out_channels > FEW_CHANNELS and taps > 1:
            return F.conv_transpose2d(channels_last(input), self.weight, None, stride, crop).add_(
                self.bias[:, None, None]
            )
        weight = self.weight.unflatten(3, (taps, stride)).unflatten(2, (taps, stride)).flip(2, 4)
        weight = weight.permute(1, 3, 5, 0, 2, 4).flatten(0, 2)  # (outputs · stride², inputs, taps, taps)
        places = _convolve(input, weight, self.bias.repeat_interleave(stride**2), 1, taps - 1)
        drawn = F.pixel_shuffle(places.contiguous() if self.out_channels <= FEW_CHANNELS else places, stride)
        return F.pad(drawn, [-crop] * 4) if crop else drawn


class Residual(nn.Module):
    """x + mix(activation(wide(x))), where `mix` is a 1×1 convolution."""

    def __init__(self, wide: nn.Conv2d, activation: nn.Module) -> None:
        super().__init__()
        self.wide, self.activation, self.mix = wide, activation, Conv(wide.out_channels, wide.in_channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.mix(self.activation(self.wide(x)))
        return x + change


@torch.no_grad()
def initialize_spatial(encoder: nn.Module, decoder: nn.Module, generator: Generator) -> None:
    """Small weights, with which each residual block starts near the identity."""
    layers = [*encoder.named_modules(), *decoder.named_modules()]
    convolutions = [(name, each) for name, each in layers if isinstance(each, nn.Conv2d | nn.ConvTranspose2d)]
    for name, layer in convolutions:
        assert layer.bias is not None
        fan_in = layer.in_channels if layer.transposed else layer.weight[0].numel()
        layer.weight.normal_(0, (0.2 if name.endswith("mix") else 0.6) * fan_in**-0.5, generator=generator)
        layer.bias.zero_()
    convolutions[0][1].weight.mul_(PIXEL_GAIN)
    convolutions[-1][1].weight.div_(PIXEL_GAIN)
    head, entry = (layer for _, layer in convolutions if isinstance(layer, CodeConv))
    assert head.bias is not None
    head.bias[entry.in_channels :] = FIRST_LOG_VARIANCE
