"""Small files that the widgets read, made the same way for the server and for the static site."""

import functools
import json

from aeviz import paths
from aeviz.constants import TEST_DIGITS

WIDGETS = paths.PACKAGE / "ui" / "widgets"


@functools.cache
def digits_file() -> bytes:
    """The first test digits of MNIST, 784 bytes each."""
    import numpy as np

    with np.load(paths.MNIST) as file:
        return file["test_images"][:TEST_DIGITS].tobytes()


@functools.cache
def stage_file(name: str) -> bytes:
    """What the browser needs to draw a generated data set from any factor values."""
    from aeviz.datasets import STAGES

    return json.dumps(STAGES[name]().described(), separators=(",", ":")).encode()
