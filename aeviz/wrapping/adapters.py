"""Someone else's encoder and decoder behind aeviz's conventions: images in 0..1, flat codes, and logits."""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from aeviz.devices import pick_device
from aeviz.errors import AevizError, first_line
from aeviz.model.inputs import Ends, black_and_white
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Wrapping
from aeviz.wrapping import outputs
from aeviz.wrapping.copies import Copies, Network, owner_of
from aeviz.wrapping.outputs import Code

UNIT: Ends = (0, 1)
USUAL_SIDES = (8, 14, 16, 20, 24, 28, 32, 36, 40, 48, 56, 64, 72, 80, 84, 96, 100, 112, 128, 160, 192, 224, 256, 512)

FEEDS: dict[str, Callable[[Tensor], Tensor]] = {
    "images": lambda x: x,
    "rows": lambda x: x.flatten(1),
    "images without a channel": lambda x: x.squeeze(1),
    "images with the channel last": lambda x: x.permute(0, 2, 3, 1).contiguous(),
}


class Encoder(nn.Module):
    """(N, C, H, W) in 0..1 -> all μ and then all log σ², or z."""

    def __init__(self, copies: Copies, conventions: Wrapping, feed: str = "images", channels: int = 0) -> None:
        """`channels` is 3 for a colour model that is fed grey images."""
        super().__init__()
        self.copies, self.conventions, self.feed, self.channels = copies, conventions, feed, channels
        self.places = (1, 2)

    def prepared(self, x: Tensor) -> Tensor:
        black, white = black_and_white(self.conventions.pixel_range, x)
        return FEEDS[self.feed](black + (white - black) * x.expand(-1, self.channels or -1, -1, -1))

    def raw(self, x: Tensor) -> Any:
        return self.copies.run(self.copies.encoder, self.prepared(x))

    def read(self, output: Any) -> Code:
        if (key := self.conventions.code) is not None:
            try:
                output = output[key] if isinstance(key, int) or isinstance(output, Mapping) else getattr(output, key)
            except (LookupError, AttributeError, TypeError):
                raise AevizError(f"code={key!r} is not among the encoder's outputs.") from None
        code = outputs.read_code(output, self.places)
        return Code(nn.functional.normalize(code.z, dim=-1)) if self.conventions.on_sphere else code

    def parts(self, x: Tensor) -> list[Tensor]:
        return [part.to(x) for part in self.read(self.raw(x)).parts(self.conventions.spread)]

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([part.reshape(len(x), -1) for part in self.parts(x)], 1)  # a squeeze may have taken the batch


class Decoder(nn.Module):
    """(N, D) -> logits (N, C, H, W). Pixels beyond their range are clamped."""

    def __init__(self, copies: Copies, conventions: Wrapping, code_shape: Sequence[int], shape: Shape) -> None:
        super().__init__()
        self.copies, self.conventions, self.code_shape, self.shape = copies, conventions, code_shape, shape
        self.names_logits = False
        self.index_type: torch.dtype | None = None  # of codes that are whole numbers

    def answer(self, z: Tensor) -> tuple[Tensor, bool]:
        if self.index_type:  # a slider or a blend gives fractions, and may pass the end of the codebook
            sizes = [each.num_embeddings for each in self.copies.modules.modules() if isinstance(each, nn.Embedding)]
            z = (z.clamp(0, max(sizes) - 1) if sizes else z).round().to(self.index_type)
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
        black, white = black_and_white(self.conventions.output_range, raw)
        drawn = raw.sigmoid() if self.draws_logits else (raw - black) / (white - black)
        return drawn if drawn.shape[1] == self.shape[0] else drawn.mean(1, keepdim=True)

    def forward(self, z: Tensor) -> Tensor:
        raw = self.raw(z)
        return raw if self.draws_logits and raw.shape[1:] == self.shape else self.pixels(raw).logit(1e-7)


def _fit_encoder(copies: Copies, conventions: Wrapping, x: Tensor) -> tuple[Encoder, Code]:
    """The encoder, fed in the first way that it takes, and what it gives for `x`."""
    faults = []
    for channels in (0, 3) if x.shape[1] == 1 else (0,):
        for feed in FEEDS:
            encoder = Encoder(copies, conventions, feed, channels)
            try:
                if len(first := outputs.alike(encoder.raw(x))) == 3:
                    encoder.places = outputs.mean_and_spread(first, outputs.alike(encoder.raw(x)))
                code = encoder.read(encoder.raw(x))
            except AevizError:
                raise
            except Exception as error:  # the user's code may raise anything
                faults.append(first_line(error))
                continue
            shapes = [tuple(part.shape) for part in code.parts(None)]
            if len(set(shapes)) == 1 and shapes[0][:1] == (len(x),):
                return encoder, code
            faults.append(f"it returns shape {' and '.join(map(str, shapes))}, not one code per image")
    raise AevizError(
        f"The encoder fails on images of shape {tuple(x.shape)} ({faults[0]}) and on rows of shape "
        f"{tuple(x.flatten(1).shape)} ({faults[1]}). Give the data that it was trained on, or a function that calls "
        "it. It must take a batch of any size, even a batch of one."
    )


def _fit_decoder(encoder: Encoder, z: Tensor, x: Tensor) -> Decoder:
    """The decoder, given codes in the encoder's shape, or flat, or as 1×1 maps."""
    faults, latents, (count, channels, height, width) = [], z[0].numel(), x.shape
    drawn_shape = (count, encoder.channels or channels, height, width)
    fitting = [FEEDS[feed](torch.empty(drawn_shape, device="meta")).shape for feed in FEEDS]
    for code_shape in dict.fromkeys([tuple(z.shape[1:]), (latents,), (latents, 1, 1)]):
        decoder = Decoder(encoder.copies, encoder.conventions, code_shape, (channels, height, width))
        decoder.index_type = None if z.is_floating_point() else z.dtype
        try:
            drawn, decoder.names_logits = decoder.answer(z.to(x))
        except AevizError:
            raise
        except Exception as error:  # the user's code may raise anything
            faults.append(first_line(error))
            continue
        if drawn.shape not in fitting and drawn.shape != (count, 1, math.prod(drawn_shape[1:])):
            raise AevizError(
                f"The decoder returns shape {tuple(drawn.shape)}, but the images have shape {tuple(x.shape)}. "
                "Give the data that it was trained on."
            )
        return decoder
    raise AevizError(
        f"The encoder gives codes of shape {tuple(z.shape)}, but the decoder fails on them ({faults[0]}). If the "
        "encoder joins mu and log_variance, give `lambda x: encoder(x).chunk(2, 1)`; if the decoder takes another "
        "of its outputs, pass that one's name or position as code=; if it takes a label, give a function that supplies "
        "one. Skip connections cannot be wrapped."
    )


def fit(copies: Copies, conventions: Wrapping, x: Tensor) -> tuple[Encoder, Decoder]:
    """How to feed both networks, found by running them on `x`."""
    with contextlib.suppress(Exception):  # a first call only shows where any borrowed weights are
        Encoder(copies, conventions).raw(x)
    encoder, code = _fit_encoder(copies, conventions, x)
    return encoder, _fit_decoder(encoder, code.z, x)


def working_size(copies: Copies, conventions: Wrapping, x: Tensor) -> int | None:
    """The side of square images that the model does take, nearest to that of `x` and larger if possible."""
    for side in sorted(USUAL_SIDES, key=lambda side: (side < max(x.shape[2:]), abs(side - max(x.shape[2:])))):
        try:
            fit(copies, conventions, nn.functional.interpolate(x[:2], (side, side)))
        except AevizError:
            continue
        return side
    return None


def fitted_copies(
    encoder: Network, decoder: Network, conventions: Wrapping, x: Tensor, device: str | torch.device
) -> tuple[Encoder, Decoder]:
    """Copies that work: on `device` or, if none was asked for and they fail there, where the originals are."""
    # A function may use tensors that would stay behind.
    is_movable = device != "auto" or all(isinstance(owner_of(each), nn.Module) for each in (encoder, decoder))
    failure = None
    for target in [pick_device(device), None] if is_movable else [None]:
        copies = Copies(encoder, decoder, target)
        try:
            with copies.watching():
                halves = fit(copies, conventions, x.to(copies.device))
        except AevizError as error:
            failure = error
            continue
        if failure and device != "auto":
            raise AevizError(f"The model works as it is, but not in float32 on {device}. Leave out device=.")
        return halves
    assert failure
    with copies.watching():
        side = working_size(copies, conventions, x.to(copies.device))
    if side is None or x.shape[2:] == (side, side):
        raise failure
    here = f"{x.shape[2]}×{x.shape[3]}"
    raise AevizError(f"It takes images of {side}×{side}, and these are {here}. Pass size=({side}, {side}).")
