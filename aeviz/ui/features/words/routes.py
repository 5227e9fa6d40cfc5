"""Routes for Words. A recording holds its owner's text, so only the host gets any but the shipped one."""

import importlib.util
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field
from starlette.responses import Response

from aeviz.errors import AevizError
from aeviz.recipes.schema import Strict
from aeviz.ui.features.models.catalog import Catalog, find_entry
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.http import get, post
from aeviz.ui.server.responses import Gzipped, binary_response, json_response
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit
from aeviz.words.recordings import RECORDING, SHIPPED_RECORDING, packed, read_recording

if TYPE_CHECKING:
    from aeviz.words.probe import Probe

INDEX, SHIPPED = "words/index.json", "words/shipped.bin"
WIDGETS = {"sentence", "intruder", "lookup", "steer", "features"}  # that read a recording
CREDIT = "Words: Pride and Prejudice by Jane Austen, public domain; read by distilgpt2, Hugging Face, Apache 2.0"


class Sentence(Strict):
    text: str = Field(max_length=2000)


class Steering(Sentence):
    feature: int = Field(ge=0)
    amount: float = Field(ge=-1e4, le=1e4)
    seed: int = Field(ge=0, lt=2**32)


def static_files() -> dict[str, bytes]:
    """What a static site has in place of these routes."""
    return {INDEX: json.dumps({"own": [], "isLive": False}).encode(), SHIPPED: SHIPPED_RECORDING.read_bytes()}


def _recording_of(visit: Visit, entry: ModelEntry) -> Path | None:
    if visit.is_host and entry.folder and entry.is_in(visit.user_dir) and (entry.folder / RECORDING).is_file():
        return entry.folder / RECORDING
    return None


async def _dictionary(visit: Visit) -> tuple[ModelEntry, Path]:
    entry = await find_entry(visit)
    if not (path := _recording_of(visit, entry)):
        raise Refused(404, "There is no such dictionary.")
    return entry, path


async def index(visit: Visit) -> Response:
    """Her own dictionaries, and whether their language models can be run."""
    own = [entry.name for entry in visit.server.state(Catalog).own(visit.user_dir) if _recording_of(visit, entry)]
    return json_response({"own": own, "isLive": bool(own and importlib.util.find_spec("transformers"))})


async def shipped(visit: Visit) -> Response:
    """The shipped recording."""
    found = await visit.cached(("words",), lambda: Gzipped.of(SHIPPED_RECORDING.read_bytes()), Where.QUICK_THREAD)
    return found.response(visit)


async def recording(visit: Visit) -> Response:
    """The recording of one of her dictionaries."""
    _, path = await _dictionary(visit)
    return binary_response(await visit.run(lambda: packed(read_recording(path), 1), Where.THREAD))


def _probe(entry: ModelEntry, path: Path) -> "Probe":
    """The dictionary on its language model, which must be on this computer: a page starts no download."""

    def load() -> "Probe":
        from aeviz.words.language_model import LanguageModel
        from aeviz.words.probe import Probe

        about, dictionary = read_recording(path), entry.model()
        model = LanguageModel.load(about["model"], about["layer"], dictionary.device, download=False)
        if model.fingerprint != about["weights"]:
            raise AevizError(f"{about['model']} has changed since {entry.name} was made. Run `aeviz words` again.")
        return Probe(model, dictionary, about["hugeFrom"])

    return entry.server.cache.get_or_make(("probe", entry), load, lambda probe: probe.model.nbytes)


async def read(visit: Visit) -> Response:
    """The features of each token of a sentence."""
    (entry, path), asked = await _dictionary(visit), await visit.read_json(Sentence, "sentence")

    def work() -> list[dict[str, Any]]:
        probe = _probe(entry, path)
        return probe.read(probe.tokens(asked.text))

    return json_response(await visit.run(work, Where.LONG_THREAD))


async def steer(visit: Visit) -> Response:
    """A text continued as it is, and with a feature turned up."""
    (entry, path), asked = await _dictionary(visit), await visit.read_json(Steering, "steering")
    if asked.feature >= entry.card.recipe.latents:
        raise AevizError(f"{entry.name} has no feature {asked.feature}.")

    def work() -> list[str]:
        probe = _probe(entry, path)
        prompt = probe.tokens(asked.text, probe.continued)
        return probe.steer(prompt, [(asked.feature, asked.amount)], asked.seed)

    return json_response(await visit.run(work, Where.LONG_THREAD))


ROUTES = [
    get(f"/{INDEX}", index),
    get(f"/{SHIPPED}", shipped),
    get("/api/models/{model}/words", recording),
    post("/api/models/{model}/words/read", read),
    post("/api/models/{model}/words/steer", steer),
]
