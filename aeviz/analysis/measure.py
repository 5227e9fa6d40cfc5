"""One figure of a model. Cards hold these, so it imports no torch."""

from aeviz.recipes.schema import Strict


class Measure(Strict):
    """One figure on held-out data."""

    value: float
    unit: str
