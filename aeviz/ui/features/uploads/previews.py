"""Reading a data set for the Train page. It runs in a worker process, and imports torch only there."""

import base64
from typing import TYPE_CHECKING, Any

from aeviz.processes import report_progress
from aeviz.recipes.schema import Recipe

if TYPE_CHECKING:
    from aeviz.datasets import Splits

PREVIEW_IMAGES = 24


def read_splits(recipe: Recipe) -> "Splits":
    """A recipe's data. Each percent that has been `read` is reported."""
    from aeviz.datasets import splits_of

    reported = None

    def on_progress(fraction: float) -> None:
        nonlocal reported
        if (percent := int(100 * fraction)) != reported:
            reported = percent
            report_progress(read=percent / 100)

    return splits_of(recipe, on_progress)


def preview_of(recipe: Recipe) -> dict[str, Any]:
    """What the reader makes of a recipe's data, with some of the images."""
    from aeviz.datasets.base import spread_rows

    data, test = read_splits(recipe)
    pixels = data.pixels[spread_rows(len(data), PREVIEW_IMAGES)].contiguous().numpy()
    counts = {"train": len(data), "test": len(test), "classes": len(data.label_names)}
    return counts | {"shape": data.shape, "notes": data.notes, "pixels": base64.b64encode(pixels.tobytes()).decode()}
