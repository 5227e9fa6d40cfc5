"""Vectors with the columns that a model knows."""

from dataclasses import replace

import torch

from aeviz.datasets.base import Dataset
from aeviz.errors import AevizError
from aeviz.recipes.kinds import Kind


def aligned(data: Dataset, wanted: Kind) -> Dataset:
    """The `wanted` columns in their order, with their categories' numbers. A new category is numbered after those."""
    known = (wanted.name, wanted.columns, wanted.categories)
    if (data.kind.name, data.columns, data.categories) == known:
        return data
    place = {column: number for number, column in enumerate(data.columns)}
    if missing := [column for column in wanted.columns if column not in place]:
        raise AevizError(f"{data.name} has no column {missing[0]!r}, which the model was trained on.")
    values, categories = data.values[:, [place[column] for column in wanted.columns]], {}
    for number, column in enumerate(wanted.columns):
        if column in wanted.categories:
            names = data.categories.get(column, ())
            categories[column] = tuple(dict.fromkeys([*wanted.categories[column], *names]))
            numbers = torch.tensor([*map(categories[column].index, names), torch.nan])
            values[:, number] = numbers[values[:, number].nan_to_num(-1).long()]
    return replace(data, values=values, kind=Kind(name=wanted.name, columns=wanted.columns, categories=categories))
