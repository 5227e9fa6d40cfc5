"""The app's responses to an uploaded picture. A process that runs these needs neither torch nor the app."""

import base64
import io
from typing import Any

from aeviz.images.opening import fit_picture, open_image, to_bytes


def pixels(content: bytes, shape: tuple[int, int, int] | None) -> bytes:
    """The uint8 pixels of a model's input of this shape, or with none of a digit."""
    if shape:
        return fit_picture(open_image(content, 2 * max(shape[1:])), shape).tobytes()
    from aeviz.images.digit import find_digit

    return to_bytes(find_digit(content).required(), (0, 1)).tobytes()


def found(content: bytes, crop: tuple[float, float, float, float] | None) -> dict[str, Any]:
    """The digit in base64 and its box; with a doubt, also the picture in which to draw another box."""
    from aeviz.images.digit import find_digit

    reading, preview = find_digit(content, crop), io.BytesIO()
    if reading.doubt:
        reading.preview.convert("RGB").save(preview, "JPEG")
    digit = b"" if reading.pixels is None else to_bytes(reading.pixels, (0, 1)).tobytes()
    return {
        "pixels": base64.b64encode(digit).decode(),
        "preview": base64.b64encode(preview.getvalue()).decode(),
        "box": list(reading.box),
        "doubt": reading.doubt,
    }
