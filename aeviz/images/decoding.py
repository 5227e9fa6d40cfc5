"""Many picture files as pixels of one shape. A large job is shared among processes, which import no torch.

Most of a small picture's time is spent in Pillow's Python, so threads would only take turns.
"""

import collections
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageSequence

from aeviz.errors import AevizError
from aeviz.images import opening
from aeviz.images.opening import ImageSource, ImageTooLarge, Range
from aeviz.processes import ProcessPool

Source = tuple[str, ImageSource]  # a name for messages, and the picture
MAX_PROCESSES = 4
BATCH_FILES, BATCH_BYTES = 256, 2**20
SUBFILE_TYPE, IS_THUMBNAIL = 254, 1  # a TIFF tag, and its lowest bit


class Page(NamedTuple):
    """One picture of a file."""

    size: tuple[int, int]
    traits: list[str]  # of "colour", "16-bit colour", "animated", "transparent", "on black" and "on white"
    deep: tuple[float, float, bool] | None  # with more than 8 bits: its least and greatest value, and if all are whole
    pixels: bytes


class Decoder(NamedTuple):
    """Turns a file into its pages, or into none if it is damaged. Without a `shape` it only looks at them."""

    shape: tuple[int, int, int] | None = None
    deep: Range | None = None  # black and white of pictures of more than 8 bits
    crop: float | None = None  # keep only a central square of this fraction of the width
    backdrop: str | None = None

    def pages(self, source: Source) -> list[Page]:
        try:
            with opening.header_of(source[1]) as image:
                if image is source[1]:  # the user's own object, which must stay as it is
                    return [self._page(image.copy())]
                pages = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]  # not an animation's
                return [self._page(page) for page in pages if not _is_thumbnail(page)]
        except ImageTooLarge as error:
            raise ImageTooLarge(f"{source[0]}: {error}") from None
        except AevizError:
            return []

    def pages_of_each(self, sources: list[Source]) -> list[list[Page]]:
        return [self.pages(source) for source in sources]

    def _page(self, image: Image.Image) -> Page:
        opening.require_decodable(image)
        sideways = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        size, traits, deep, pixels = image.size if sideways else image.size[::-1], _traits(image), None, b""
        if opening.is_deep(image):
            values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
            deep = float(values.min()), float(values.max()), bool((values == values.round()).all())
        if self.shape:
            enough = max(2 * max(self.shape[1:]), min(size) if self.crop else 0)
            image.draft(None, (enough, enough))
            picture = opening.plain_picture(image, self.deep, self.backdrop)
            pixels = opening.fit_picture(_central(picture, self.crop) if self.crop else picture, self.shape).tobytes()
        elif "transparent" in traits:
            traits.append(f"on {opening.backdrop_for(image)}")
        return Page(size, traits, deep, pixels)


def _traits(image: Image.Image) -> list[str]:
    """What its header says. Pillow has no mode for 16-bit colour: it keeps the upper byte of each value."""
    is_colour, stored_as = image.mode not in opening.GREY_MODES, [tile.args for tile in getattr(image, "tile", ())]
    found = {
        "colour": is_colour,
        "16-bit colour": is_colour and re.search(r";16[BLN]", str(stored_as)),
        "animated": image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False),
        "transparent": image.has_transparency_data,
    }
    return [trait for trait in found if found[trait]]


def _central(image: Image.Image, fraction: float) -> Image.Image:
    side = min(round(fraction * image.width), image.height)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    return image.crop((left, top, left + side, top + side))


def _is_thumbnail(page: Image.Image) -> bool:
    return page.tell() > 0 and bool(page.getexif().get(SUBFILE_TYPE, 0) & IS_THUMBNAIL)


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        size += len(source[1]) if isinstance(source[1], bytes) else 0
        if len(batch) == BATCH_FILES or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def decode_in_parallel(decoder: Decoder, sources: Iterable[Source]) -> Iterator[list[Page]]:
    """`map(decoder.pages, sources)` on every core. Only a few batches are in memory at a time."""
    processes, waiting = min(MAX_PROCESSES, os.cpu_count() or 1), collections.deque[Future[list[list[Page]]]]()
    with ProcessPool(processes) as pool:
        for batch in _batches(sources):
            waiting.append(pool.submit(decoder.pages_of_each, batch))
            if len(waiting) > 2 * processes:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
