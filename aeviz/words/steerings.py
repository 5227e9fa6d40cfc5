"""The steerings of a recording: a few features with a plain meaning, each at a few strengths."""

from typing import Any

from aeviz.words.probe import Probe
from aeviz.words.recordings import Recording

PROMPT = "The old man sat down and told us about"
TOPICS = ("weather", "letter", "marriage", "dinner", "money", "door")  # which most novels have
STRENGTHS, SEEDS = (0.5, 1.0, 1.5, 2.0), (0, 1, 2)  # a strength is a multiple of the feature's peak


def record_steering(probe: Probe, recording: Recording) -> dict[str, Any]:
    """For each seed: the unsteered text, and then that of each chosen feature at each strength."""
    prompt = probe.model.tokens(f" {PROMPT}")[: probe.model.context - probe.continued]
    chosen, peaks = _chosen(recording), recording["features"]["peaks"]
    pushes = [(feature, strength * peaks[feature]) for feature in chosen for strength in STRENGTHS]
    texts = [probe.steer(prompt, pushes, seed) for seed in SEEDS]
    return {"prompt": probe.model.text(prompt).strip(), "features": chosen, "strengths": STRENGTHS, "texts": texts}


def _chosen(recording: Recording) -> list[int]:
    """Each topic's strongest feature. For a topic that the text lacks, one that fires alike for several words."""
    strongest = {word: found[0] for word, found in zip(recording["vocabulary"], recording["found"], strict=False)}
    breadths = [sum(percent for _, percent, _ in places) for places in recording["features"]["varied"]]
    broadest = sorted(range(len(breadths)), key=lambda feature: -breadths[feature])
    topical = [strongest[f" {topic}"] for topic in TOPICS if f" {topic}" in strongest]
    return list(dict.fromkeys(topical + broadest))[: len(TOPICS)]
