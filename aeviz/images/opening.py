"""Any image file as an upright, opaque, 8-bit picture. The format is read from the content, never from the name."""

import contextlib
import io
import os
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from aeviz.errors import AevizError

ImageSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image

MOST_PIXELS = 120_000_000
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF"]
HEIF_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
GREY_MODES = ("1", "L", "LA", "La", "I", "I;16", "I;16L", "I;16B", "F")

with contextlib.suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")

# MOST_PIXELS is the limit here; Pillow would warn a little below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class NotAnImage(AevizError):
    """The file is something else, as opposed to an image that is damaged or too large."""


class ImageTooLarge(AevizError):
    """The header declares more pixels than aeviz decodes."""


def _unrecognized(head: bytes) -> AevizError:
    if not head:
        return NotAnImage("The file is empty.")
    if head.startswith(b"%PDF"):
        return NotAnImage("This is a PDF, not an image. Take a screenshot of it, or export the page as PNG.")
    if head[4:].startswith(HEIF_BRANDS) and "HEIF" not in FORMATS:
        return AevizError("This is a HEIC photo. Run `pip install pillow-heif` to read these, or save it as JPEG.")
    if head.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")) or head[8:12] == b"WEBP":
        return AevizError("The image is damaged or cut off. Save or send it again.")
    return NotAnImage("This is not an image that aeviz can read. Use PNG, JPEG, WebP, GIF, BMP or TIFF.")


@contextlib.contextmanager
def header_of(source: ImageSource) -> Iterator[Image.Image]:
    """The image with only its header read. A fault inside the block, while decoding, also becomes a message."""
    too_large = f"The image is too large: the limit is {MOST_PIXELS // 10**6} megapixels."
    with contextlib.ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            try:
                source = stack.enter_context(Path(source).expanduser().open("rb"))
            except OSError as error:
                raise AevizError(f"Cannot read {source}: {error.strerror}.") from error
        elif isinstance(source, bytes | bytearray):
            source = io.BytesIO(source)
        try:
            if isinstance(source, Image.Image):
                image = source
            else:
                head = source.read(16)
                try:
                    image = Image.open(source, formats=FORMATS)
                except UnidentifiedImageError:
                    raise _unrecognized(head) from None
            if image.width * image.height > MOST_PIXELS:
                raise ImageTooLarge(too_large)
            if not image.width or not image.height:
                raise AevizError("The image has no pixels.")
            yield image
        except Image.DecompressionBombError:
            raise ImageTooLarge(too_large) from None
        except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
            raise AevizError("The image is damaged or cut off. Save or send it again.") from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Deep grey, scaled by the range that its values fit: converting it would clip everything above 255."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
    full = next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
    grey = Image.fromarray((values * (255 / full)).round().astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _opaque(image: Image.Image) -> Image.Image:
    """Put what is visible on black if it is light, and otherwise on white."""
    shape = image.convert("RGBA")
    values = np.asarray(shape.reduce(max(1, max(shape.size) // 1024)).convert("LA"), dtype=np.float32)
    lightness = np.average(values[..., 0], weights=values[..., 1] + 1e-6)
    # A picture that is mostly opaque is a page with holes, which should look like the page and not like ink.
    is_page = values[..., 1].mean() > 0.6 * 255
    backdrop = Image.new("RGBA", shape.size, "black" if (lightness > 127) != is_page else "white")
    return Image.alpha_composite(backdrop, shape)


def open_image(source: ImageSource, enough: int) -> Image.Image:
    """The picture in mode L or RGB. A large JPEG is decoded at a smaller scale, of at least `enough` pixels a side."""
    with header_of(source) as image:
        if image is not source:
            image.draft(None, (enough, enough))
        mode = "L" if image.mode in GREY_MODES else "RGB"
        upright = ImageOps.exif_transpose(image)
        if upright.mode[0] in "IF":
            upright = _eight_bit(upright)
        if upright.has_transparency_data:
            upright = _opaque(upright)
        return upright.convert(mode)


def fit_picture(image: Image.Image, shape: tuple[int, int, int]) -> np.ndarray:
    """The middle of a picture, filling `shape`: uint8 (C, H, W)."""
    channels, height, width = shape
    fitted = ImageOps.fit(image.convert("L" if channels == 1 else "RGB"), (width, height), Image.Resampling.BICUBIC)
    return np.asarray(fitted).reshape(height, width, channels).transpose(2, 0, 1)


def read_picture(source: ImageSource, shape: tuple[int, int, int]) -> np.ndarray:
    """An image file as the input of a model that takes `shape`: uint8 (C, H, W)."""
    return fit_picture(open_image(source, 2 * max(shape[1:])), shape)
