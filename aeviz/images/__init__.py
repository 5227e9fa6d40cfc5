"""A photo or drawing becomes a model's input."""

from aeviz.images.digit import read_digit
from aeviz.images.opening import ImageSource, NotAnImage, open_image, read_picture

__all__ = ["ImageSource", "NotAnImage", "open_image", "read_digit", "read_picture"]
