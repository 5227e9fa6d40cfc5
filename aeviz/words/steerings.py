"""The steerings of a recording: a few features that plainly change a text, each at a few strengths."""

import re
from typing import Any

import torch
import torch.nn.functional as F

from aeviz.words.probe import Probe
from aeviz.words.recordings import Recording

PROMPT = "I sat down and told her all about"
TRIED, KEPT = 48, 6  # features
STRENGTHS, SEEDS = (0.5, 1.0, 1.5, 2.0), (0, 1)  # a strength is a multiple of the feature's peak
LONG_WORD, ARTICLES = re.compile(r" [^\W\d_]{4,}"), (" the", " a", " an")


def record_steering(probe: Probe, recording: Recording) -> dict[str, Any]:
    """For each seed: the unsteered text, and then that of each kept feature at each strength.

    Features that fire alike for several long words, and best for nouns, are tried. Those that bring out most of their
    words are kept.
    """
    prompt = probe.model.tokens(f" {PROMPT}")[: probe.model.context - probe.continued]
    features = recording["features"]
    peaks = torch.tensor(features["peaks"])
    words = [
        {word: percent for at, percent, _ in places if LONG_WORD.fullmatch(word := _token_at(recording, at))}
        for places in features["varied"]
    ]
    as_noun = [
        sum(_token_at(recording, at - 1) in ARTICLES for at, _, _ in strongest + varied)
        for strongest, varied in zip(features["strongest"], features["varied"], strict=True)
    ]
    promise = torch.tensor([sum(each.values()) for each in words]) * (1 + torch.tensor(as_noun))
    tried = promise.topk(min(TRIED, len(words))).indices
    trials = [probe.steer(prompt, tried, peaks[tried], seed) for seed in SEEDS]
    brought_out = [
        sum(min(2, sum(word in texts[i] for word in words[feature])) for texts in trials)
        for i, feature in enumerate(tried.tolist())
    ]
    kept = tried[torch.tensor(brought_out).argsort(descending=True, stable=True)[:KEPT]]
    pushed = kept.repeat_interleave(len(STRENGTHS))
    amounts = peaks[pushed] * torch.tensor(STRENGTHS).repeat(len(kept))
    return {
        "prompt": probe.model.text(prompt).strip(),
        "features": kept.tolist(),
        "strengths": STRENGTHS,
        "texts": [probe.steer(prompt, F.pad(pushed, (1, 0)), F.pad(amounts, (1, 0)), seed) for seed in SEEDS],
    }


def _token_at(recording: Recording, position: int) -> str:
    return recording["vocabulary"][recording["tokens"][position]]
