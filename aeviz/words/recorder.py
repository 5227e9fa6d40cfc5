"""Makes a recording: all that the Words page shows of a dictionary, so that it needs neither model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from aeviz.analysis.projection import tsne
from aeviz.model.autoencoder import Autoencoder
from aeviz.words.activations import Activations
from aeviz.words.excerpts import BEFORE, Excerpts
from aeviz.words.language_model import LanguageModel
from aeviz.words.probe import Probe
from aeviz.words.recordings import Recording
from aeviz.words.steerings import record_steering

RANDOM_FEATURES = 512  # of the random network's, that are recorded
SEARCHABLE, FOUND = 8192, 4  # the commonest tokens, and the features that are kept for each
PROMOTED = 8
SENTENCES, SENTENCE_TOKENS = 6, range(10, 19)

OnProgress = Callable[[int, int], object]


@dataclass(frozen=True)
class Vocabulary:
    """The tokens that a text has, commonest first."""

    ids: Tensor  # as the language model knows them
    spellings: list[str]
    text: Tensor  # (passages, tokens): each token's place in this list
    counts: Tensor

    @classmethod
    def of(cls, model: LanguageModel, passages: Tensor) -> "Vocabulary":
        counts, ids = passages.flatten().bincount().sort(descending=True, stable=True)
        text, used = ids.argsort().int()[passages], int((counts > 0).sum())
        return cls(ids[:used], [model.spelling(token) for token in ids[:used].tolist()], text, counts[:used])

    @property
    def words(self) -> Tensor:
        """`text`, with one number for tokens that differ only in case or spacing."""
        numbers: dict[str, int] = {}
        words = [numbers.setdefault(each.strip().casefold(), len(numbers)) for each in self.spellings]
        return torch.tensor(words, dtype=torch.int32)[self.text]


def record_random(
    dictionary: Autoencoder, activations: Activations, vocabulary: Vocabulary, on_progress: OnProgress
) -> dict[str, Any]:
    """The passages of some features of the random network's dictionary. Their order is already by chance."""
    excerpts = Excerpts(min(RANDOM_FEATURES, dictionary.latents), vocabulary.words)
    for positions, x in activations.batches():
        excerpts.add(
            positions.start, dictionary.encode(x)[:, :RANDOM_FEATURES] * activations.is_ordinary[positions, None]
        )
        on_progress(positions.stop, activations.passages.numel())
    return excerpts.recorded("strongest", "varied")


def record(probe: Probe, activations: Activations, vocabulary: Vocabulary, on_progress: OnProgress) -> Recording:
    """The features and the neurons with their passages, some sentences, and some steerings."""
    dictionary, centre, words = probe.dictionary, torch.tensor(probe.dictionary.kind.centre), vocabulary.words
    features, neurons = Excerpts(dictionary.latents, words), Excerpts(activations.width, words)
    searchable = min(SEARCHABLE, len(vocabulary.ids))
    sums = torch.zeros(searchable + 1, activations.width)  # of each token's activations; the last row takes the rest
    for positions, x in activations.batches():
        is_ordinary = activations.is_ordinary[positions, None]
        features.add(positions.start, dictionary.encode(x) * is_ordinary)
        neurons.add(positions.start, (x - centre) * is_ordinary)
        sums.index_add_(0, vocabulary.text.flatten()[positions].clamp(max=searchable), (x - centre) * is_ordinary)
        on_progress(positions.stop, activations.passages.numel())
    means = centre + sums[:-1] / vocabulary.counts[:searchable, None]
    found = torch.cat([dictionary.encode(some).topk(min(FOUND, probe.k)).indices for some in means.split(1024)])
    directions = torch.cat([probe.directions(some) for some in torch.arange(dictionary.latents).split(1024)])
    promoted = probe.model.promoted(directions, vocabulary.ids[:searchable], PROMOTED)
    places = tsne(F.normalize(directions))
    places = (places - places.amin(0)) / (places.amax(0) - places.amin(0)).clamp(min=1e-9)
    recording = {
        "before": BEFORE,
        "context": activations.passages.shape[1],
        "vocabulary": vocabulary.spellings,
        "tokens": vocabulary.text.flatten().tolist(),
        "found": found.tolist(),
        "features": features.recorded("strongest", "varied", "spread"),
        "promoted": promoted.tolist(),
        "map": [round(value, 4) for value in places.flatten().tolist()],
        "neurons": neurons.recorded("strongest", "varied"),
        "sentences": [probe.read(tokens) for tokens in _sentences(probe, activations)],
    }
    return recording | {"steering": record_steering(probe, recording)}


def _sentences(probe: Probe, activations: Activations) -> list[list[int]]:
    """Held-out sentences with the longest words, or else the beginnings of held-out passages."""
    passages = activations.passages[activations.held_out].tolist()
    parts = [re.split(r'(?<=[a-z]{3}[.!?])"? "?', probe.model.text(passage))[1:-1] for passage in passages]
    plain = {each for part in parts for each in part if re.fullmatch(r"[A-Z][A-Za-z ,;']+[a-z]{3}[.!?]", each)}
    ranked = sorted(plain, key=lambda each: (-len(each) / len(probe.model.tokens(f" {each}")), each))
    sentences = [tokens for each in ranked if len(tokens := probe.model.tokens(f" {each}")) in SENTENCE_TOKENS]
    return (sentences + [passage[: SENTENCE_TOKENS[-1]] for passage in passages])[:SENTENCES]
