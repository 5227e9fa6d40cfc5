"""The names that a user has given to a model's latents, and the directions that she has kept."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, NonNegativeInt, StringConstraints, ValidationError

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.recipes.schema import Strict, first_problem
from aeviz.store.cards import NAMES, Card, cards_in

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


def names_files(card: Card, home: Path | None, folder: Path | None = None) -> list[Path]:
    """Where the names of these weights may be, for the user of `home`. She writes to the first, if she has a home.

    That is beside her own model of these weights, or else in her `names` folder. A model in memory has no `folder`.
    """
    roots = [home / "models", paths.SHIPPED] if home else [paths.SHIPPED]
    saved = {folder: card} if folder else {each: other for root in roots for each, other in cards_in(root).items()}
    twins = {each: other for each, other in saved.items() if other.weights_sha256 == card.weights_sha256}
    if not home:
        return [each / NAMES for each in twins]
    own = [each / NAMES for each in twins if each.parent == home / "models"]
    hashes = [card.weights_sha256, *(each.atlas_sha256 for each in [card, *twins.values()])]  # older files go by these
    return [*own, *(home / "names" / f"{each}.json" for each in hashes), *(each / NAMES for each in twins)]


def load_names(card: Card, home: Path | None, folder: Path | None = None) -> Names:
    """The user's names for these weights, or else those that came with them."""
    found = (read_names(path, card.recipe.latents) for path in names_files(card, home, folder))
    return next(filter(None, found), Names())
