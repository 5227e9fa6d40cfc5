"""Encoded pictures, decoded to one size, one scale and one backdrop, wherever they are stored."""

import collections
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator

import torch

from aeviz.datasets.readers import limits
from aeviz.datasets.readers.pixels import BYTES, ValueRange
from aeviz.datasets.readers.shapes import REDUCED_SIDE, Shape, held_size, note_size
from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError
from aeviz.images.decoding import Decoder, Page, Source, decode_in_parallel
from aeviz.images.opening import to_bytes

SAMPLED = 100  # pictures, from which the first plan is made
PARALLEL_FROM = 2 * 10**8  # pixels: about a second of work, which is worth starting processes for
PIXELS_PER_FILE = 25_000  # opening a file costs as much as decoding these
MIN_LEVELS = 64  # that must be left of 16-bit colour once its low byte is cut

Decoded = tuple[torch.Tensor, list[int]]  # the pixels, and how many images each file gave


class Tally:
    """What the pictures seen so far are like."""

    def __init__(self) -> None:
        self.sizes, self.traits = collections.Counter[tuple[int, int]](), collections.Counter[str]()
        self.deep: ValueRange | None = None  # of grey pictures of more than 8 bits

    def add(self, page: Page) -> None:
        self.sizes[page.size] += 1
        self.traits.update(page.traits)
        self.deep = (self.deep or ValueRange()).merged(*page.deep) if page.deep else self.deep

    def shape(self, task: Task) -> Shape:
        """The commonest size or, if none leads, a square of the typical shorter side."""
        (height, width), count = next(iter(self.sizes.most_common(1)), ((1, 1), 1))
        if count <= self.sizes.total() / 2:
            height = width = min(int(statistics.median(map(min, self.sizes.elements()))), REDUCED_SIDE)
        return 3 if self.traits["colour"] else 1, *held_size(height, width, task)


def _scale_bytes(pixels: torch.Tensor, task: Task, were_16_bit: bool) -> None:
    """8-bit formats say that 255 is white, so only `pixel_range` changes their scale."""
    (low, high), step = map(int, pixels.aminmax()), 257 if were_16_bit else 1
    black, white = ValueRange(low * step, high * step).decide(task, (0, 255 * step))
    if were_16_bit and min(high, abs(white - black) / step) < MIN_LEVELS:
        advice = "Save them as one NumPy array, or as 8-bit pictures"
        raise AevizError(f"Only the upper byte of 16-bit colour can be read, and these hardly use it. {advice}.")
    for part in pixels.split(1024) if task.options.pixel_range else ():
        part.copy_(torch.from_numpy(to_bytes(part.numpy(), (black / step, white / step))))


def decode_all(
    sources: Callable[[], Iterator[Source]], sample: Iterable[Source], count: int, task: Task, crop: float | None = None
) -> Decoded:
    """The pixels of about `count` files. If they call for another plan than the sample did, they are read twice."""
    seen = Tally()
    for page in itertools.chain.from_iterable(map(Decoder().pages, sample)):
        seen.add(page)
    work = 0 if task.is_in_memory else count * (PIXELS_PER_FILE + max(map(math.prod, seen.sizes), default=0))
    backdrop = "black" if seen.traits["on black"] > seen.traits["on white"] else "white"
    for _ in range(2):
        shape = seen.shape(task)
        plan = Decoder(shape, seen.deep and (seen.deep.ends(task) or BYTES), crop, backdrop)
        held, counts, seen = bytearray(), list[int](), Tally()
        for pages in decode_in_parallel(plan, sources()) if work > PARALLEL_FROM else map(plan.pages, sources()):
            counts.append(len(pages))
            for page in pages:
                seen.add(page)
                held += page.pixels
            if len(counts) % 128 == 1 or len(pages) > 1:
                limits.require_within(held=len(held) + max(0, count - len(counts)) * math.prod(shape))
                task.report(len(counts), count)
        if not held:
            raise AevizError(f"None of its {len(counts):,} files is a readable image, an array or a table of pixels.")
        if (shape, plan.deep) == (seen.shape(task), seen.deep and seen.deep.decide(task)):
            break
    pixels = torch.frombuffer(held, dtype=torch.uint8).view(-1, *shape)
    if not seen.deep:
        _scale_bytes(pixels, task, seen.traits["16-bit colour"] > len(pixels) / 2)
    if shape[0] == 3 and not task.is_in_memory and all((x[:, :1] == x[:, 1:]).all() for x in pixels.split(1024)):
        pixels = pixels[:, :1].contiguous()  # grey pictures that were saved as colour
    note_size(task, set(seen.sizes), pixels.shape[1:])
    if seen.traits["transparent"]:
        task.note(f"What is transparent becomes {backdrop}.")
    if seen.traits["animated"]:
        task.note(f"Only the first frame is read of each animation, of which there are {seen.traits['animated']:,}.")
    return pixels, counts
