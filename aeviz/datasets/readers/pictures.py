"""Encoded pictures, decoded to one size and one scale, wherever they are stored."""

import collections
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.pixels import Shape, note_size
from aeviz.datasets.readers.ranges import BYTES, Census
from aeviz.datasets.readers.task import Task, counted
from aeviz.errors import AevizError
from aeviz.images.decoding import Decoder, Page, Source, decode_apart
from aeviz.images.opening import to_bytes

SAMPLED = 100  # pictures, from which the first plan is made
SHARED_FROM = 2 * 10**8  # pixels: about a second of work, which is worth starting helpers for
PIXELS_PER_FILE = 25_000  # opening a file costs as much as decoding these


@dataclass
class Survey:
    """What the pictures seen so far are like."""

    sizes: collections.Counter[tuple[int, int]] = field(default_factory=collections.Counter)
    colour: bool = False
    deep: Census = field(default_factory=Census)
    animations: int = 0

    def add(self, page: Page) -> None:
        self.sizes[page.size] += 1
        self.colour |= page.colour
        self.animations += page.is_animated
        if page.deep:
            self.deep.merge(Census(*page.deep))

    @property
    def has_deep(self) -> bool:
        return self.deep.low <= self.deep.high

    def shape(self, wanted: tuple[int, int] | None) -> Shape:
        """The commonest size or, if none leads, a square of the typical shorter side."""
        (height, width), count = next(iter(self.sizes.most_common(1)), ((1, 1), 1))
        if count <= self.sizes.total() / 2:
            height = width = min(int(np.median([min(size) for size in self.sizes.elements()])), limits.REDUCED_SIDE)
        return 3 if self.colour else 1, *(wanted or limits.held_size(height, width))


def _on_given_range(pixels: torch.Tensor, task: Task) -> None:
    """8-bit formats say that 255 is white, so only `pixel_range` changes their scale."""
    low, high = (int(end) for end in pixels.aminmax())
    if ends := task.options.pixel_range:
        Census(low, high).decide(task)
        for part in pixels.split(1024):
            part.copy_(torch.from_numpy(to_bytes(part.numpy(), ends)))
    else:
        dark = f", so they are dark; pixel_range=(0, {high}) would make the brightest white" if 0 < high < 128 else ""
        task.note(f"Pixels run from {low} to {high} and are read as {BYTES[0]}..{BYTES[1]}{dark}.")


def decode_all(
    sources: Callable[[int], Iterator[Source]], count: int, task: Task, crop: float | None = None
) -> tuple[torch.Tensor, list[int]]:
    """The pixels of `count` files, and how many pictures each gave. `sources(n)` yields every nth file.

    The plan is made from a sample, so that a file is opened once. If all of them together call for another plan,
    they are read again.
    """
    sample = Survey()
    for page in itertools.chain.from_iterable(map(Decoder().pages, sources(math.ceil(count / SAMPLED)))):
        sample.add(page)
    work = count * (PIXELS_PER_FILE + max(map(math.prod, sample.sizes), default=0))
    shape = sample.shape(task.options.size)
    plan = Decoder(shape, sample.deep.first_guess(task) if sample.has_deep else None, crop)
    while True:
        held, counts, survey = bytearray(), list[int](), Survey()
        for pages in decode_apart(plan, sources(1)) if work > SHARED_FROM else map(plan.pages, sources(1)):
            counts.append(len(pages))
            for page in pages:
                survey.add(page)
                held += page.pixels
            if len(counts) % 128 == 1 or len(pages) > 1:
                limits.require_holdable(len(held) + (count - len(counts)) * math.prod(shape))
                task.report(len(counts), count)
        if not held:
            raise AevizError(f"None of its {count:,} files is a readable image, an array or a table of pixels.")
        shape = survey.shape(task.options.size)
        used, plan = plan, Decoder(shape, survey.deep.decide(task) if survey.has_deep else None, crop)
        if used == plan:
            break
    pixels = torch.frombuffer(held, dtype=torch.uint8).view(-1, *shape)
    if not survey.has_deep:
        _on_given_range(pixels, task)
    if shape[0] == 3 and all((part[:, :1] == part[:, 1:]).all() for part in pixels.split(1024)):
        pixels = pixels[:, :1].contiguous()  # grey pictures that were saved as colour
    note_size(task, next(iter(survey.sizes)) if len(survey.sizes) == 1 else (), pixels.shape[1:])
    if survey.animations:
        task.note(f"Only the first frame is read of {counted(survey.animations, 'animation')}.")
    return pixels, counts
