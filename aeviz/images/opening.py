"""Any image file as an upright, opaque, 8-bit picture. The format is read from the content, never from the name."""

import contextlib
import io
import math
import os
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from aeviz.errors import AevizError

ImageSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image
Range = tuple[float, float]  # the values of black and of white

MAX_PIXELS, HUGE_PIXELS = 120_000_000, 2**24
TOO_LARGE = f"The image is too large: the limit is {MAX_PIXELS // 10**6} megapixels."
DAMAGED = "The image is damaged or cut off. Save or send it again."
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF"]
HEIF_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
GREY_MODES = ("1", "L", "LA", "La", "I", "I;16", "I;16L", "I;16B", "F")

with contextlib.suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")

# MAX_PIXELS is the limit here; Pillow would warn a little below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class ImageTooLarge(AevizError):
    """The header declares more pixels than aeviz decodes."""


def _why_unrecognized(head: bytes) -> str:
    if not head:
        return "The file is empty."
    if head.startswith(b"%PDF"):
        return "This is a PDF, not an image. Take a screenshot of it, or export the page as PNG."
    if head[4:].startswith(HEIF_BRANDS) and "HEIF" not in FORMATS:
        return "This is a HEIC photo. Run `pip install pillow-heif` to read these, or save it as JPEG."
    if head.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")) or head[8:12] == b"WEBP":
        return DAMAGED
    return "This is not an image that aeviz can read. Use PNG, JPEG, WebP, GIF, BMP or TIFF."


def require_decodable(image: Image.Image) -> None:
    """Refuse a picture from its header."""
    if image.width * image.height > MAX_PIXELS:
        raise ImageTooLarge(TOO_LARGE)
    if not image.width or not image.height:
        raise AevizError("The image has no pixels.")


@contextlib.contextmanager
def header_of(source: ImageSource) -> Iterator[Image.Image]:
    """The image with only its header read. A fault inside the block, while decoding, also becomes a message."""
    with contextlib.ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            try:
                source = stack.enter_context(Path(source).expanduser().open("rb"))
            except OSError as error:
                raise AevizError(f"Cannot read {source}: {error.strerror}.") from error
        elif isinstance(source, bytes | bytearray):
            source = io.BytesIO(source)
        try:
            if not isinstance(source, Image.Image):
                head = source.read(16)
                source = Image.open(source, formats=FORMATS)
            require_decodable(source)
            yield source
        except UnidentifiedImageError:
            raise AevizError(_why_unrecognized(head)) from None
        except Image.DecompressionBombError:
            raise ImageTooLarge(TOO_LARGE) from None
        except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
            raise AevizError(DAMAGED) from error


def is_deep(image: Image.Image) -> bool:
    """Whether it is grey with more than 8 bits, so that its format does not say which value is white."""
    return image.mode[0] in "IF"


def as_array(values: Any) -> np.ndarray:
    """`np.asarray`, also of a tensor that is on a GPU, has gradients or is in bfloat16. It imports no torch."""
    if hasattr(values, "requires_grad"):
        return (values.float() if values.is_floating_point() else values).numpy(force=True)
    return np.asarray(values)


def to_bytes(values: np.ndarray, ends: Range) -> np.ndarray:
    """Numbers as uint8, given the values of black and white. Those beyond are clipped."""
    black, white = ends
    if ends == (0, 255) and values.dtype == np.uint8:
        return values
    scaled = np.subtract(values, black, dtype=np.result_type(values.dtype, np.float32))
    scaled *= 255 / (white - black)
    return scaled.round(out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def _eight_bit(image: Image.Image, ends: Range | None) -> Image.Image:
    """Scaled from `ends`, or else from the range that its values fit: converting it would clip all above 255."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    white = next((top for top in (1, 255, 65535) if values.max() <= top), float(values.max()))
    grey = Image.fromarray(to_bytes(values, ends or (0, white)))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def backdrop_for(image: Image.Image) -> str:
    """What a picture with transparency shows best on: black if it is light, and otherwise white."""
    shape = image.convert("RGBA")
    values = np.asarray(shape.reduce(max(1, max(shape.size) // 1024)).convert("LA"), dtype=np.float32)
    lightness = np.average(values[..., 0], weights=values[..., 1] + 1e-6)
    # A picture that is mostly opaque is a page with holes, which should look like the page and not like ink.
    is_page = values[..., 1].mean() > 0.6 * 255
    return "black" if (lightness > 127) != is_page else "white"


def plain_picture(image: Image.Image, ends: Range | None = None, backdrop: str | None = None) -> Image.Image:
    """An opened image, upright, in mode L or RGB; it may be the same object. `ends` scales one that is deep.

    What is transparent becomes `backdrop`, or else whichever of black and white suits this picture.
    """
    mode = "L" if image.mode in GREY_MODES else "RGB"
    image.load()
    factor = math.ceil(math.sqrt(image.width * image.height / HUGE_PIXELS))
    if factor > 1 and (is_deep(image) or image.has_transparency_data):  # it would be held in several copies
        size = math.ceil(image.width / factor), math.ceil(image.height / factor)
        image = image.resize(size, Image.Resampling.NEAREST)  # the one filter that needs no copy in another mode
    if (image.info or image.format != "PNG") and image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if is_deep(image):
        image = _eight_bit(image, ends)
    if image.has_transparency_data:
        plain = Image.new("RGBA", image.size, backdrop or backdrop_for(image))
        image = Image.alpha_composite(plain, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def open_image(source: ImageSource, enough: int) -> Image.Image:
    """The picture in mode L or RGB. A large JPEG is decoded at a smaller scale, of at least `enough` pixels a side."""
    with header_of(source) as image:
        if image is not source:
            image.draft(None, (enough, enough))
        picture = plain_picture(image)
        return picture.copy() if picture is source else picture


def fit_picture(image: Image.Image, shape: tuple[int, int, int]) -> np.ndarray:
    """The middle of a picture, filling `shape`: uint8 (C, H, W)."""
    channels, height, width = shape
    if image.mode != (mode := "L" if channels == 1 else "RGB"):
        image = image.convert(mode)
    if image.size != (width, height):
        image = ImageOps.fit(image, (width, height), Image.Resampling.BICUBIC)
    return np.frombuffer(image.tobytes(), np.uint8).reshape(height, width, channels).transpose(2, 0, 1)
