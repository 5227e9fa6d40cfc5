"""Reading a data set for the Train page. It runs in a worker process, and imports torch only there."""

import base64
from typing import TYPE_CHECKING, Any

from aeviz.processes import report_progress
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import Recipe

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Splits

PREVIEWED = 24  # examples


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


def packed(values: "Tensor") -> str:
    """Examples, as a data set holds them, in base64."""
    return base64.b64encode(values.cpu().contiguous().numpy().tobytes()).decode()


def for_drawing(values: "Tensor", kind: Kind) -> dict[str, Any]:
    """Examples with all that the browser needs to draw them. The kind has its scaling."""
    described = kind.model_dump() | {"noun": kind.noun}
    return {"kind": described, "shape": tuple(values.shape[1:]), "examples": packed(values)}


def preview_of(recipe: Recipe) -> dict[str, Any]:
    """What the reader makes of a recipe's data, with some of the examples."""
    from aeviz.datasets.base import spread_rows
    from aeviz.model.scalings import scaling_for

    data, test = read_splits(recipe)
    kind = scaling_for(data.kind).fitted(data.kind, data.values)
    found = {"train": len(data), "test": len(test), "classes": len(data.label_names), "notes": data.notes}
    return found | for_drawing(data.values[spread_rows(len(data), PREVIEWED)], kind)
