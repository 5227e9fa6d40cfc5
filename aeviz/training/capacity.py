"""Whether a recipe fits the machine, worked out before anything is built."""

import contextlib
import itertools
import math
from pathlib import Path

import psutil
import torch

from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.model.layers import CONV_FEATURES, PATCH
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Recipe

MAX_WEIGHTS = 250_000_000
BYTES_PER_WEIGHT = 40  # it, its gradient and two moments, and two copies of all but the gradient for going back
BYTES_PER_VALUE = 8  # each value that a batch passes through, and its gradient
# Past this, MPS gathers rows of zeros, without an error: https://github.com/pytorch/pytorch/issues/188756
MAX_ELEMENTS = {"mps": 2**31 - 1}
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def size_of(recipe: Recipe, shape: Shape) -> tuple[int, int]:
    """About how many weights the networks have, and how many values one image passes through."""
    pixels, weights, values = math.prod(shape), 0, 0
    widths = [pixels, *recipe.hidden]
    if recipe.network == "spatial":
        for depth, channels in enumerate(recipe.hidden, 1):  # a stage has `depth` blocks in each half
            weights += (20 * depth + 8) * channels**2
            values += (8 * depth + 2) * channels * (pixels // shape[0]) // (PATCH << (depth - 1)) ** 2
        return weights + 27 * recipe.hidden[-1] * recipe.latents, values + 4 * pixels
    if recipe.network == "conv":
        area = pixels // shape[0]
        for depth, (before, after) in enumerate(itertools.pairwise([shape[0], *recipe.hidden]), 1):
            area = math.ceil(shape[1] / 2**depth) * math.ceil(shape[2] / 2**depth)
            weights, values = weights + (3**2 + 4**2) * before * after, values + 4 * area * after
        widths = [area * recipe.hidden[-1], CONV_FEATURES]
    weights += 2 * sum(a * b for a, b in itertools.pairwise(widths))
    untied = 2 if recipe.bottleneck == "plain" else 3  # the decoder's matrix, and one for z or two for μ and σ
    weights += widths[-1] * recipe.latents * (1 if recipe.tied else untied)
    return weights, values + 4 * (pixels + sum(widths[1:]) + recipe.latents)


def free_memory(device: torch.device) -> int:
    """In bytes."""
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        free = min(free, int(CONTAINER_LIMIT.read_text()))
    return free


def require_room(recipe: Recipe, device: torch.device, shape: Shape = (1, 1, 1), images: int = 1) -> None:
    """Refuse a recipe that cannot train here. Without data, refuse one that could train on none."""
    weights, values = size_of(recipe, shape)
    if weights > MAX_WEIGHTS:
        raise AevizError(f"These networks have {weights:,} weights; the limit is {MAX_WEIGHTS:,}. Make hidden smaller.")
    batch = min(recipe.batch_size, images)
    for_weights, for_batch = BYTES_PER_WEIGHT * weights, BYTES_PER_VALUE * values * batch * recipe.samples
    if for_weights + for_batch > (free := free_memory(device)):
        of_batch = "batch_size or samples" if recipe.samples > 1 else "batch_size"
        raise AevizError(
            f"Training {weights:,} weights on batches of {batch:,} needs about {readable(for_weights + for_batch)} of "
            f"memory, and {readable(free)} is free. Make {'hidden' if for_weights > for_batch else of_batch} smaller."
        )


def place_data(recipe: Recipe, device: torch.device, examples: torch.Tensor) -> torch.Tensor:
    """The examples on the device if they take under half of what training leaves free there; else on the CPU."""
    weights, values = size_of(recipe, tuple(examples.shape[1:]))
    for_batch = BYTES_PER_VALUE * values * min(recipe.batch_size, len(examples)) * recipe.samples
    spare = free_memory(device) - BYTES_PER_WEIGHT * weights - for_batch
    fits = examples.nbytes <= spare / 2 and examples.numel() <= MAX_ELEMENTS.get(device.type, math.inf)
    return examples.to(device if fits else "cpu")
