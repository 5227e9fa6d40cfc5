"""Options that several commands share, and how settings are written on the command line."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from aeviz.errors import AevizError
from aeviz.recipes import named_recipe
from aeviz.recipes.schema import Recipe

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A name from `aeviz list --recipes`.")]
Device = Annotated[str, typer.Option(help="auto (CUDA, else MPS, else CPU), cpu, cuda, cuda:N or mps.")]
Data = Annotated[str | None, typer.Option(metavar="PATH", help="A data set by name, or your own by path.")]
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
    """A name as it is; a path in full, so that the card still finds it from another folder."""
    from aeviz.datasets import NAMED

    path = Path(data).expanduser()
    return data if data in NAMED or not data or not os.path.exists(path) else str(path.resolve())


def recipe_from(name: str, data: str | None, settings: list[str] | None) -> Recipe:
    """A named recipe with the command line's changes."""
    changes = {field: parse_value(text) for field, text in map(split_setting, settings or [])}
    if data is not None:
        changes = {"data": data_source(data), "examples": Recipe().examples} | changes
    return named_recipe(name).but(**changes)
