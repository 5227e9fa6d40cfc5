"""Many picture files as pixels of one shape. A large job is shared among helper processes, which import no torch.

Most of a small picture's time is spent in Pillow's Python, so threads would only take turns. `multiprocessing` is not
used because it would run a user's script again in each helper.
"""

import collections
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.images import opening
from aeviz.images.opening import ImageTooLarge, Range

Source = tuple[str, bytes]  # a name for messages, and the file
MAX_HELPERS = 4
BATCH_FILES, BATCH_BYTES = 256, 2**20
SUBFILE_TYPE, IS_THUMBNAIL = 254, 1  # a TIFF tag, and its lowest bit


class Page(NamedTuple):
    """One picture of a file."""

    size: tuple[int, int]
    colour: bool
    is_animated: bool
    deep: tuple[float, float, bool] | None  # with more than 8 bits: its least and greatest value, and if all are whole
    pixels: bytes


class Decoder(NamedTuple):
    """Turns a file into its pages, or into none if it is damaged. Without a `shape` it only looks at them."""

    shape: tuple[int, int, int] | None = None
    deep: Range | None = None  # black and white of pictures of more than 8 bits
    crop: float | None = None  # keep only a central square of this share of the width

    def pages(self, source: Source) -> list[Page]:
        try:
            with opening.header_of(source[1]) as image:
                return [self._page(image) for _ in _each_page(image)]
        except ImageTooLarge as error:
            raise ImageTooLarge(f"{source[0]}: {error}") from None
        except AevizError:
            return []

    def _page(self, image: Image.Image) -> Page:
        sideways = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        size, colour = image.size if sideways else image.size[::-1], image.mode not in opening.GREY_MODES
        is_animated = image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False)
        deep, pixels = None, b""
        if opening.is_deep(image):
            values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
            deep = float(values.min()), float(values.max()), bool((values == values.round()).all())
        if self.shape:
            enough = max(2 * max(self.shape[1:]), min(size) if self.crop else 0)
            image.draft(None, (enough, enough))
            picture = opening.plain_picture(image, enough, self.deep)
            pixels = opening.fit_picture(_central(picture, self.crop) if self.crop else picture, self.shape).tobytes()
        return Page(size, colour, is_animated, deep, pixels)


def _central(image: Image.Image, share: float) -> Image.Image:
    side = min(round(share * image.width), image.height)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    return image.crop((left, top, left + side, top + side))


def _each_page(image: Image.Image) -> Iterator[None]:
    """Move a TIFF through its pages, past any thumbnail. Of an animation only the first frame counts."""
    yield
    for number in range(1, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
        image.seek(number)
        opening.require_decodable(image)
        if not image.getexif().get(SUBFILE_TYPE, 0) & IS_THUMBNAIL:
            yield


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        if len(batch) == BATCH_FILES or (size := size + len(source[1])) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _answer(helper: "subprocess.Popen[bytes]") -> list[list[Page]]:
    assert helper.stdout
    answer = pickle.load(helper.stdout)
    if isinstance(answer, AevizError):
        raise answer
    return answer


def decode_apart(decoder: Decoder, sources: Iterable[Source]) -> Iterator[list[Page]]:
    """`map(decoder.pages, sources)` on every core. The helpers end with this process, however it ends."""
    command = [sys.executable, "-c", "from aeviz.images.decoding import serve; serve()"]
    busy: collections.deque[subprocess.Popen[bytes]] = collections.deque()
    with contextlib.ExitStack() as stack:
        idle = []
        for _ in range(min(MAX_HELPERS, os.cpu_count() or 1)):
            pipe = subprocess.PIPE
            idle.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=paths.PACKAGE.parent))
            stack.enter_context(contextlib.suppress(BrokenPipeError))  # closing flushes what a dead one never read
            stack.enter_context(idle[-1])
            stack.callback(idle[-1].kill)
        try:
            for batch in _batches(sources):
                helper, done = (idle.pop(), []) if idle else (busy[0], _answer(busy.popleft()))
                assert helper.stdin
                pickle.dump((decoder, batch), helper.stdin)
                helper.stdin.flush()
                busy.append(helper)
                yield from done
            for helper in busy:
                yield from _answer(helper)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise AevizError("Reading the pictures stopped unexpectedly, perhaps for lack of memory.") from None


def serve() -> None:
    """Be a helper: answer each batch from the process that started this one, until that is gone."""
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt, pickle.UnpicklingError):
        while True:
            decoder, batch = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump([decoder.pages(source) for source in batch], sys.stdout.buffer)
            except AevizError as error:
                pickle.dump(error, sys.stdout.buffer)
            sys.stdout.buffer.flush()
