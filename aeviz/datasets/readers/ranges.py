"""Which values are black and white: one decision for a whole data set."""

import math
from dataclasses import dataclass

import numpy as np

from aeviz.datasets.readers.task import Task
from aeviz.errors import AevizError, Ambiguous
from aeviz.images.opening import Range

BYTES: Range = (0, 255)
FEW_LEVELS = 32  # whole numbers that stay below this are levels, not nearly black bytes
DEPTHS = (255, 511, 1023, 2047, 4095, 8191, 16383, 65535)
OVERSHOOT = 0.25  # of the range: what resampling or a little noise adds


@dataclass
class Census:
    """The least and the greatest of the values seen so far, and whether all were whole."""

    low: float = math.inf
    high: float = -math.inf
    whole: bool = True

    def add(self, values: np.ndarray) -> None:
        if values.dtype.kind not in "buif":
            raise AevizError(f"Pixels must be numbers, not {values.dtype}.")
        low, high = float(values.min()), float(values.max())
        if not math.isfinite(high - low):
            raise AevizError("Some pixels are NaN or infinite.")
        self.merge(Census(low, high, values.dtype.kind != "f" or (self.whole and (values == values.round()).all())))

    def merge(self, other: "Census") -> None:
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.whole = bool(self.whole and other.whole)

    def plain_range(self) -> Range | None:
        """The one usual range that these values fit, if there is one."""
        low, high = self.low, self.high
        if low >= 0 and high <= 1:
            return 0, 1
        if self.whole and low >= 0:
            return 0, high if high < FEW_LEVELS else next((top for top in DEPTHS if high <= top), high)
        if -1.05 <= low <= -0.9 and 0 < high <= 1.05:
            return -1, 1
        for white in (1, 255):
            if not self.whole and low >= -OVERSHOOT * white and 0.75 * white < high <= (1 + OVERSHOOT) * white:
                return 0, white
        return BYTES if low >= 0 and 127 < high <= 255 else None

    def first_guess(self, task: Task) -> Range:
        """The range to start reading with, from the first values."""
        return task.options.pixel_range or self.plain_range() or BYTES

    def decide(self, task: Task) -> Range:
        """The range of the whole data set, with a note that says why."""
        seen, ends = f"{self.low:.4g} to {self.high:.6g}", task.options.pixel_range or self.plain_range()
        if ends is None:
            raise Ambiguous(
                f"Pixels run from {seen}, which is no usual range. Say which values are black and white, "
                f"such as pixel_range=({self.low:.4g}, {self.high:.6g})."
            )
        how = "read as" if ends == BYTES else "scaled from"
        sentence = f"Pixels run from {seen} and are {how} {ends[0]:g}..{ends[1]:g}"
        if self.low < min(ends) or self.high > max(ends):
            sentence += "; those beyond are clipped"
        if not task.options.pixel_range and ends == BYTES and self.high < 128:
            sentence += f", so they are dark; pixel_range=(0, {self.high:g}) would make the brightest white"
        elif not task.options.pixel_range and ends not in (BYTES, (0, 1)):
            sentence += "; pixel_range= sets another range"
        task.note(f"{sentence}.")
        return ends
