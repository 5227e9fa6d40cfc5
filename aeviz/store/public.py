"""The form in which a saved model leaves its owner: downloaded, exported or shared. docs/library.md has the rules.

It imports torch only to make stand-ins.
"""

import contextlib
import functools
import re
import threading
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors

from aeviz import paths
from aeviz.constants import MIN_GROUP
from aeviz.errors import AevizError
from aeviz.files import write_folder
from aeviz.store.cards import ATLAS, CARD, NAMES, WEIGHTS, Card, cards_in, checked_files, read_card
from aeviz.store.names import Names, load_names

if TYPE_CHECKING:
    from aeviz.model.autoencoder import Autoencoder

_caching = threading.Lock()


@functools.cache
def _built_in() -> dict[tuple[str, str], Card]:
    """A card for each built-in data set, by name and credit. The credit tells it from a user's folder of that name."""
    return {(card.recipe.data, card.data.credit): card for card in cards_in(paths.SHIPPED).values()}


def is_private(card: Card) -> bool:
    """Whether a model was trained or measured on anything but a whole built-in data set."""
    shipped = _built_in().get((card.recipe.data, card.data.credit))
    return not shipped or card.data != shipped.data.model_copy(update={"fingerprint": card.data.fingerprint})


def public_name(name: str, card: Card) -> str:
    """A model's name, without the name of the data's file if the Train page made it up from that."""
    stem = re.sub(r"\W+", "-", Path(card.recipe.data).name.partition(".")[0]).strip("-")[:30]
    return name if (card.recipe.data, card.data.credit) in _built_in() else name.replace(f"my-{stem}-", "my-", 1)


def what_goes_out(card: Card, pictures: bool = False) -> str:
    """A line that tells the owner what `public_files` holds. It refuses a model whose weights are her pictures."""
    sent = "The weights, the figures and any names or directions kept with the model go out, with"
    if not is_private(card):
        return f"{sent} examples of the built-in data."
    examples = "pictures"
    if card.kind.columns:
        examples = f"{card.kind.noun}s"
        sent = f"The names, means and spreads of its columns, and its categories, are part of the model. {sent}"
    if pictures:
        return (
            f"{sent} up to {card.recipe.examples} of your {examples}, codes of more and your class names, but no path."
        )
    if (count := card.data.train_images or MIN_GROUP) < MIN_GROUP:
        raise AevizError(
            f"The model has learned only {count} of your {examples}, so its weights would draw them. "
            f"Train it on more, or download it with your {examples}."
        )
    return f"{sent} stand-ins for examples and codes. Your {examples}, class names, file names and paths stay home."


def _home_of(folder: Path) -> Path | None:
    """The folder of the user in whose library a model is."""
    return folder.parent.parent if folder.parent.name == "models" else None


def public_files(folder: Path, pictures: bool = False) -> dict[str, bytes]:
    """A checkpoint's files with no path and, unless `pictures` is set, with nothing else of the owner's data."""
    card, files = read_card(folder), checked_files(folder)
    with contextlib.suppress(AevizError):  # callers report damaged names, which `library.damage_of` finds
        names = load_names(card, _home_of(folder), folder)
        files |= {NAMES: names.model_dump_json().encode()} if names != Names() else {}

    def load_model() -> "Autoencoder":
        from aeviz.store.checkpoints import load

        return load(folder, "cpu")

    if not is_private(card):
        return files
    card, files = public_form(card, files, load_model, pictures)
    return files | {CARD: card.model_dump_json().encode() + b"\n"}


def public_form(
    card: Card, files: dict[str, bytes], load_model: "Callable[[], Autoencoder]", pictures: bool = False
) -> tuple[Card, dict[str, bytes]]:
    """A private model's card and files as others may have them. A model in memory has no file of weights."""
    what_goes_out(card, pictures)
    fields = card.model_dump()
    recipe, data = fields["recipe"], fields["data"]
    recipe["name"] = public_name(card.recipe.name, card)
    if (card.recipe.data, card.data.credit) not in _built_in():
        recipe.update(data="", label_column=None, pixel_range=None, split_seed=0)
        data["name"] = card.data.name if pictures else "private data"
    if not pictures and "stand_ins" not in dict(safetensors.deserialize(files[ATLAS])):
        from aeviz.store.stand_ins import with_stand_ins

        files, fields["profiles"] = with_stand_ins(load_model, card, files)
        recipe["examples"] = 0 if card.recipe.network == "own" else card.recipe.examples
        data.update(label_names=[str(number) for number in range(len(card.data.label_names))], factor_names=[])
    if WEIGHTS in files:
        fields["weights_sha256"] = sha256(files[WEIGHTS]).hexdigest()
    fields["atlas_sha256"] = sha256(files[ATLAS]).hexdigest()
    return Card(**fields), files


def public_folder(folder: Path, pictures: bool = False) -> Path:
    """`public_files` as a checkpoint folder with the public name, cached. Its names are not kept up to date."""
    if not is_private(card := read_card(folder)):
        return folder
    digest = sha256(f"{card.model_dump_json()} {pictures}".encode()).hexdigest()[:32]
    cached = (_home_of(folder) or paths.home()) / "cache" / "public" / digest / public_name(folder.resolve().name, card)
    with _caching:
        if not cached.exists():
            write_folder(cached, public_files(folder, pictures))
    return cached
