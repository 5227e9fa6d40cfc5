"""The four kinds of data, and what a data set or a model knows of its columns. It imports no torch."""

from typing import NamedTuple, Self

from pydantic import Field, model_validator

from aeviz.recipes.schema import KindName, Strict

Shape = tuple[int, ...]  # of one example: (channels, height, width), or (columns,)


class Words(NamedTuple):
    noun: str  # for one example
    part: str  # for one of its numbers


WORDS: dict[KindName, Words] = {
    "image": Words("image", "pixel"),
    "table": Words("row", "column"),
    "signal": Words("signal", "sample"),
    "vector": Words("vector", "entry"),
}


class Kind(Strict):
    """What examples are. A model's also has the `centre` and `scale` of each column, from its training rows."""

    name: KindName = "image"
    columns: tuple[str, ...] = ()
    categories: dict[str, tuple[str, ...]] = Field(default={})  # for a column of text: the names that its values number
    centre: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if (self.name == "image") == bool(self.columns) or len(set(self.columns)) < len(self.columns):
            raise ValueError("every kind but image has columns, each with a name of its own")
        if self.categories.keys() - self.columns or not all(self.categories.values()):
            raise ValueError("each category is a column, and has at least one name")
        if {len(self.centre), len(self.scale)} not in ({0}, {len(self.columns)}) or min(self.scale, default=1) <= 0:
            raise ValueError("each column has a centre and a scale above 0")
        return self

    @property
    def noun(self) -> str:
        return WORDS[self.name].noun

    @property
    def part(self) -> str:
        return WORDS[self.name].part

    @property
    def shares_scale(self) -> bool:
        """Whether all numbers of an example are in one unit. A table's are not."""
        return self.name != "table"

    @property
    def widths(self) -> list[int]:
        """How many of the networks' inputs each column takes, in order: one for a number, and one per category."""
        return [len(self.categories.get(column, (column,))) for column in self.columns]

    def network_shape(self, shape: Shape) -> Shape:
        """What the encoder takes and the decoder gives, for examples of this shape."""
        return (sum(self.widths),) if self.columns else shape


IMAGES = Kind()
