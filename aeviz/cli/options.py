"""Options that several commands share, and how settings are written on the command line."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import Reading, Recipe
from aeviz.store.uploads import uploads

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A name from `aeviz list --recipes`.")]
Device = Annotated[str, typer.Option(help="auto (CUDA, else MPS, else CPU), cpu, cuda, cuda:N or mps.")]
Data = Annotated[str | None, typer.Option(metavar="PATH", help="A data set or an upload by name, or your own by path.")]
LabelColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The labels: a name, a position from 0, first, last or none.")
]
PixelRange = Annotated[str | None, typer.Option(metavar="BLACK,WHITE", help="Of the data's values, such as -1,1.")]
Size = Annotated[str | None, typer.Option(metavar="HxW", help="The size to hold the images at, such as 32x32.")]
Pictures = Annotated[bool, typer.Option("--with-pictures", help="Include your own pictures, codes and class names.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Change a recipe field, such as beta=4.")
]


def parse_value(text: str) -> Any:
    """JSON where it is that (4, true, [64, 64], null), and otherwise the text itself."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def split_setting(setting: str) -> tuple[str, str]:
    """The field and the text of FIELD=VALUE."""
    field, equals, text = setting.partition("=")
    if not equals:
        raise AevizError(f"Write a setting as FIELD=VALUE, such as beta=4, not {setting!r}.")
    return field.strip().replace("-", "_"), text.strip()


def data_source(data: str) -> str:
    """A built-in name as it is, and else an absolute path, so that the card finds it from any folder."""
    from aeviz.datasets import NAMED

    path = Path(data).expanduser()
    upload = next((each for each in uploads(paths.home()) if data in (each.name, f"upload:{each.name}")), None)
    if upload and data in NAMED:
        raise AevizError(f"An upload and a built-in data set are both called {data}. Say upload:{data}, or rename it.")
    if data and data not in NAMED and os.path.exists(path):
        return str(path.resolve())
    return str(upload.path) if upload else data


def data_changes(
    data: str | None, label_column: str | None, pixel_range: str | None, size: str | None
) -> dict[str, Any]:
    """The fields of a recipe that these options set."""
    return Reading.from_text(label_column, pixel_range, size).reading | (
        {} if data is None else {"data": data_source(data)}
    )


def recipe_from(name: str, changes: dict[str, Any], settings: list[str] | None) -> Recipe:
    """A named recipe with its `data_changes` and the command line's settings."""
    examples = {"examples": Recipe().examples} if "data" in changes else {}
    settled = {field: parse_value(text) for field, text in map(split_setting, settings or [])}
    return named_recipe(name).but(**(examples | changes | settled))


def on_other_data(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    """A saved model's recipe with `data_changes`. On other data, its reading options are reset, but for the size."""
    if changes.get("data", recipe.data) != recipe.data:
        recipe = recipe.but(label_column=None, pixel_range=None, split_seed=0)
    return recipe.but(**changes)
