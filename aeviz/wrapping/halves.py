"""Someone else's encoder and decoder behind aeviz's conventions: images in 0..1, flat codes, and logits."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from aeviz.errors import AevizError
from aeviz.model.layers import Shape
from aeviz.wrapping import outputs
from aeviz.wrapping.copies import Copies
from aeviz.wrapping.outputs import Spread

Output = Literal["pixels", "logits"]
Ends = tuple[float | Sequence[float], float | Sequence[float]]  # black and white; each may be given per channel
UNIT: Ends = (0, 1)

FEEDS: dict[str, Callable[[Tensor], Tensor]] = {
    "images": lambda x: x,
    "rows": lambda x: x.flatten(1),
    "images without a channel": lambda x: x.squeeze(1),
    "images with the channel last": lambda x: x.permute(0, 2, 3, 1).contiguous(),
}


@dataclass(frozen=True)
class Conventions:
    """The arguments of `wrap` that say what a model's numbers mean."""

    spread: Spread = "log_variance"
    output: Output = "pixels"
    pixel_range: Ends = UNIT
    output_range: Ends = UNIT


def _black_and_white(ends: Ends, like: Tensor) -> tuple[Tensor, Tensor]:
    black, white = (torch.as_tensor(end).to(like).reshape(-1, 1, 1) for end in ends)
    return black, white


def reason(error: Exception) -> str:
    """The first line of an error."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


class Encoder(nn.Module):
    """(N, C, H, W) in 0..1 -> all μ and then all log σ², or z."""

    def __init__(self, copies: Copies, conventions: Conventions, feed: str = "images", channels: int = 0) -> None:
        """`channels` is 3 for a colour model that is fed grey images."""
        super().__init__()
        self.copies, self.conventions, self.feed, self.channels = copies, conventions, feed, channels
        self.places = (1, 2)

    def raw(self, x: Tensor) -> Any:
        black, white = _black_and_white(self.conventions.pixel_range, x)
        x = x.expand(-1, self.channels or -1, -1, -1)
        return self.copies.run(self.copies.encoder, FEEDS[self.feed](black + (white - black) * x))

    def parts(self, x: Tensor) -> list[Tensor]:
        return [part.to(x) for part in outputs.read_code(self.raw(x), self.conventions.spread, self.places)]

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([part.reshape(len(x), -1) for part in self.parts(x)], 1)  # a squeeze may have taken the batch


class Decoder(nn.Module):
    """(N, D) -> logits (N, C, H, W). Pixels beyond their range are clamped."""

    def __init__(self, copies: Copies, conventions: Conventions, code_shape: Sequence[int], shape: Shape) -> None:
        super().__init__()
        self.copies, self.conventions, self.code_shape, self.shape = copies, conventions, code_shape, shape
        self.names_logits = False

    def answer(self, z: Tensor) -> tuple[Tensor, bool]:
        return outputs.read_images(self.copies.run(self.copies.decoder, z.reshape(len(z), *self.code_shape)))

    def raw(self, z: Tensor) -> Tensor:
        """Its own numbers, as (N, C, H, W)."""
        drawn = self.answer(z)[0].to(z)
        if drawn.shape[-3:-1] == self.shape[1:] and drawn.shape[-2:] != self.shape[1:]:
            drawn = drawn.movedim(-1, -3)
        return drawn.reshape(len(z), -1, *self.shape[1:])

    @property
    def draws_logits(self) -> bool:
        return self.names_logits or self.conventions.output == "logits"

    def pixels(self, raw: Tensor) -> Tensor:
        """Those numbers on the scale 0..1, not yet clamped."""
        black, white = _black_and_white(self.conventions.output_range, raw)
        drawn = raw.sigmoid() if self.draws_logits else (raw - black) / (white - black)
        return drawn if drawn.shape[1] == self.shape[0] else drawn.mean(1, keepdim=True)

    def forward(self, z: Tensor) -> Tensor:
        raw = self.raw(z)
        return raw if self.draws_logits and raw.shape[1:] == self.shape else self.pixels(raw).logit(1e-7)


def _fit_encoder(copies: Copies, conventions: Conventions, x: Tensor) -> tuple[Encoder, list[Tensor]]:
    """The encoder, fed in the first way that it takes, and what it gives for `x`."""
    faults = []
    for channels in (0, 3) if x.shape[1] == 1 else (0,):
        for feed in FEEDS:
            encoder = Encoder(copies, conventions, feed, channels)
            try:
                if len(first := outputs.alike(encoder.raw(x))) == 3:
                    encoder.places = outputs.mean_and_spread(first, outputs.alike(encoder.raw(x)))
                parts = encoder.parts(x)
            except AevizError:
                raise
            except Exception as error:  # the user's code may raise anything
                faults.append(reason(error))
                continue
            shapes = [tuple(part.shape) for part in parts]
            if len(set(shapes)) == 1 and shapes[0][:1] == (len(x),):
                return encoder, parts
            faults.append(f"it returns shape {' and '.join(map(str, shapes))}, not one code per image")
    raise AevizError(
        f"The encoder fails on images of shape {tuple(x.shape)} ({faults[0]}) and on rows of shape "
        f"{tuple(x.flatten(1).shape)} ({faults[1]}). Give the data that it was trained on, or a function that calls it."
    )


def _fit_decoder(encoder: Encoder, z: Tensor, x: Tensor) -> Decoder:
    """The decoder, given codes in the encoder's shape, or flat, or as 1×1 maps."""
    faults, latents, (count, channels, height, width) = [], z[0].numel(), x.shape
    drawn_shape = (count, encoder.channels or channels, height, width)
    fitting = [FEEDS[feed](torch.empty(drawn_shape, device="meta")).shape for feed in FEEDS]
    for code_shape in dict.fromkeys([tuple(z.shape[1:]), (latents,), (latents, 1, 1)]):
        decoder = Decoder(encoder.copies, encoder.conventions, code_shape, (channels, height, width))
        try:
            drawn, decoder.names_logits = decoder.answer(z)
        except AevizError:
            raise
        except Exception as error:  # the user's code may raise anything
            faults.append(reason(error))
            continue
        if drawn.shape not in fitting and drawn.shape != (count, 1, math.prod(drawn_shape[1:])):
            raise AevizError(
                f"The decoder returns shape {tuple(drawn.shape)}, but the images have shape {tuple(x.shape)}. "
                "Give the data that it was trained on."
            )
        return decoder
    raise AevizError(
        f"The encoder gives codes of shape {tuple(z.shape)}, but the decoder fails on them ({faults[0]}). If the "
        "encoder joins mu and log_variance, give `lambda x: encoder(x).chunk(2, 1)`; if the decoder takes more "
        "arguments, give a function that supplies them."
    )


def fit(copies: Copies, conventions: Conventions, x: Tensor) -> tuple[Encoder, Decoder, list[Tensor]]:
    """Both halves, found by running them on `x`, and the code of `x`."""
    with contextlib.suppress(Exception):  # a first call only shows where any borrowed weights are
        Encoder(copies, conventions).raw(x)
    encoder, parts = _fit_encoder(copies, conventions, x)
    return encoder, _fit_decoder(encoder, parts[0], x), parts
