"""Arguments of `wrap` that would suit a model better. Each is tried before it is named."""

import copy
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.inputs import Ends
from aeviz.wrapping.adapters import UNIT, Conventions, Decoder, Encoder, fit
from aeviz.wrapping.copies import Copies

USUAL_SIDES = (8, 14, 16, 20, 24, 28, 32, 36, 40, 48, 56, 64, 72, 80, 84, 96, 100, 112, 128, 160, 192, 224, 256, 512)
IMAGENET: Ends = ((-2.118, -2.036, -1.804), (2.249, 2.429, 2.64))  # 0 and 1 after torchvision's usual Normalize


def working_size(copies: Copies, conventions: Conventions, x: Tensor) -> int | None:
    """The side of square images that the model does take, nearest to that of `x` and larger if possible."""
    for side in sorted(USUAL_SIDES, key=lambda side: (side < max(x.shape[2:]), abs(side - max(x.shape[2:])))):
        try:
            fit(copies, conventions, F.interpolate(x[:2], (side, side)))
        except AevizError:
            continue
        return side
    return None


def mean_image_error(x: Tensor) -> float:
    """The pixel error of the mean image."""
    return float((x - x.mean(0)).square().mean())


def best_ranges(model: Autoencoder, encoder: Encoder, decoder: Decoder, x: Tensor) -> tuple[float, str]:
    """Among the usual ranges of input and output, the least pixel error, and the arguments that give it."""
    mean, sd, given = float(x.mean()), float(x.std()) or 1, encoder.conventions
    standard = round(-mean / sd, 3), round((1 - mean) / sd, 3)
    inputs: list[Ends] = [given.pixel_range, UNIT, (-1, 1), (-0.5, 0.5), (0, 255), standard]
    if (encoder.channels or x.shape[1]) == 3:
        inputs.append(IMAGENET)
    encoder, decoder, tried = copy.copy(encoder), copy.copy(decoder), []
    for ends in inputs:
        encoder.conventions = fed = replace(given, pixel_range=ends, output="pixels")
        try:
            raw = model.in_batches(lambda batch: decoder.raw(encoder.parts(batch)[0]), x)
        except Exception:  # the user's code may insist on its own range
            continue
        for each in [*(replace(fed, output_range=out) for out in (ends, UNIT, (-1, 1))), replace(fed, output="logits")]:
            decoder.conventions = each
            missed = (decoder.pixels(raw).clamp(0, 1) - x).square().mean()
            tried.append((float(missed.nan_to_num(torch.inf)), each))
    least = min(error for error, _ in tried)
    error, best = next(each for each in tried if each[0] <= 1.05 * least)  # the plainest that is about as good
    arguments = [f"pixel_range={best.pixel_range}"] if best.pixel_range != given.pixel_range else []
    if best.output != given.output:
        arguments.append(f'output="{best.output}"')
    if best.output == "pixels" and (best.output_range != best.pixel_range or given.output_range != given.pixel_range):
        arguments.append(f"output_range={best.output_range}")
    return error, ", ".join(arguments)
