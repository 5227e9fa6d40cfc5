"""The names that a user has given to a model's latents, and the directions that she has kept."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, NonNegativeInt, StringConstraints, ValidationError

from aeviz.errors import AevizError
from aeviz.recipes.schema import Strict, first_problem
from aeviz.store.cards import NAMES as NAMES

MAX_DIRECTIONS, MAX_NAMES_BYTES = 100, 4 * 2**20

Name = Annotated[str, StringConstraints(min_length=1, max_length=80)]


class Direction(Strict):
    """A step in the code."""

    name: Name
    vector: list[FiniteFloat]


class Names(Strict):
    """The content of names.json. Latents count from 0."""

    latents: dict[NonNegativeInt, Name] = Field(default_factory=dict)
    directions: list[Direction] = Field(default_factory=list, max_length=MAX_DIRECTIONS)


def parse_names(content: bytes, latents: int) -> Names:
    """Names in JSON, if they fit a code of this length."""
    try:
        names = Names.model_validate_json(content)
    except ValidationError as error:
        raise AevizError(f"These names cannot be used: {first_problem(error)}.") from error
    if any(latent >= latents for latent in names.latents) or any(len(d.vector) != latents for d in names.directions):
        raise AevizError(f"These names do not fit a code of {latents} latents.")
    return names


def read_names(path: Path, latents: int) -> Names | None:
    """The names in a file, or None if there is no such file."""
    try:
        return parse_names(path.read_bytes(), latents)
    except FileNotFoundError:
        return None
    except (OSError, AevizError) as error:
        raise AevizError(f"The model's {NAMES} is damaged or cannot be read. Mend it, or delete it.") from error
