"""Small files that the widgets read, made the same way for the server and for the static site."""

import json
import zipfile

from aeviz import paths
from aeviz.constants import DIGIT_SIDE, TEST_DIGITS


def digits_file() -> bytes:
    """The first test digits of MNIST, 784 bytes each. The first picture waits for these, and NumPy loads slowly."""
    with zipfile.ZipFile(paths.MNIST) as archive, archive.open("test_images.npy") as file:
        file.readline()  # the array's header
        return file.read(TEST_DIGITS * DIGIT_SIDE**2)


def stage_file(name: str) -> bytes:
    """What the browser needs to draw a generated data set from any factor values."""
    from aeviz.datasets import STAGES

    return json.dumps(STAGES[name]().described(), separators=(",", ":")).encode()
