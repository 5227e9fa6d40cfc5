"""The app's responses to an uploaded picture. A process that runs these needs neither torch nor the app."""

import base64
import io
from typing import Any


def pixels(content: bytes, shape: tuple[int, int, int] | None) -> bytes:
    """The uint8 pixels of a model's input of this shape, or with none of a digit."""
    from aeviz.images.digit import find_digit
    from aeviz.images.opening import read_picture

    return read_picture(content, shape).tobytes() if shape else _as_bytes(find_digit(content).required())


def _as_bytes(digit: Any) -> bytes:
    return (255 * digit).round().astype("uint8").tobytes()


def found(content: bytes, crop: tuple[float, float, float, float] | None) -> dict[str, Any]:
    """The digit in base64 and its box; with a doubt, also the picture in which to draw another box."""
    from aeviz.images.digit import find_digit

    reading, preview = find_digit(content, crop), io.BytesIO()
    if reading.doubt:
        reading.preview.convert("RGB").save(preview, "JPEG")
    return {
        "pixels": base64.b64encode(b"" if reading.pixels is None else _as_bytes(reading.pixels)).decode(),
        "preview": base64.b64encode(preview.getvalue()).decode(),
        "box": [float(fraction) for fraction in reading.box],
        "doubt": reading.doubt,
    }
