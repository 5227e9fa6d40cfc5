"""A whole run of `aeviz words`: collect, train, measure, record and save. After a stop it goes on where it was."""

import functools
import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from aeviz import paths
from aeviz.analysis.measure import Measure
from aeviz.datasets import Dataset
from aeviz.errors import AevizError
from aeviz.files import discard, write_file
from aeviz.model.autoencoder import Autoencoder
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import CARD, Card
from aeviz.store.checkpoints import pack, write_checkpoint
from aeviz.training import train
from aeviz.training.capacity import require_room
from aeviz.training.snapshots import snapshot_path
from aeviz.words.activations import Activations
from aeviz.words.language_model import LanguageModel
from aeviz.words.probe import Probe
from aeviz.words.quality import loss_measures, variance_measures
from aeviz.words.recorder import Vocabulary, record, record_random
from aeviz.words.recordings import FORMAT, RECORDING, packed
from aeviz.words.text import Text, fingerprint

MIN_PASSAGES = 8
K, FEATURES_PER_NEURON, TOKENS_PER_FEATURE, MAX_FEATURES = 32, 2.5, 16, 16384
BATCH_SIZE, EPOCHS, MIN_STEPS = 512, 3, 150

OnStage = Callable[[str, int, int], object]  # what is being done, how much of it is, and how much there is


def dictionary_recipe(name: str, width: int, tokens: int, features: int | None = None, k: int | None = None) -> Recipe:
    """By default a power of two of features: well over the layer's width, unless the text is too short for so many."""
    wanted = min(math.ceil(math.log2(FEATURES_PER_NEURON * width)), math.floor(math.log2(tokens / TOKENS_PER_FEATURE)))
    features = features or min(max(2**wanted, 2 * (k or 1)), MAX_FEATURES)
    return Recipe(
        name=name,
        data="",
        examples=0,
        bottleneck="topk",
        objective="dictionary",
        likelihood="squared",
        hidden=(),
        latents=features,
        k=k or max(1, min(K, width // 4, features // 4)),
        optimizer="adam",
        batch_size=BATCH_SIZE,
        steps=max(MIN_STEPS, EPOCHS * tokens // BATCH_SIZE),
        learning_rate=2e-3,
    )


@dataclass
class Run:
    """Everything is checked when it is made. Its unfinished work lies in `folder`."""

    model: LanguageModel
    text: Text
    passages: torch.Tensor
    fraction: float  # of the text, that the passages are
    recipe: Recipe

    @classmethod
    def of(cls, model: LanguageModel, text: Text, name: str, tokens: int, features: int | None, k: int | None) -> "Run":
        passages, fraction = text.passages(model.tokens, model.context, tokens)
        if len(passages) < MIN_PASSAGES:
            needed = MIN_PASSAGES * model.context
            raise AevizError(f"{text.path} is too short: it takes at least {needed:,} tokens, and a novel is best.")
        if len(passages.unique()) == 1:
            raise AevizError(f"To the tokenizer of {model.name}, all of {text.path} is one token over and over.")
        recipe = dictionary_recipe(name, model.width, passages.numel(), features, k)
        require_room(recipe, model.device, (model.width,), passages.numel())
        return cls(model, text, passages, fraction, recipe)

    @functools.cached_property
    def folder(self) -> Path:
        key = fingerprint(self.passages, self.model.layer, self.model.fingerprint)
        return paths.home() / "interrupted" / f"words-{key[:16]}"

    def finish(self, on_stage: OnStage) -> Path:
        """Do what is left, and return the folder of the saved dictionary."""
        model, vocabulary = self.model, Vocabulary.of(self.model, self.passages)
        random = self._random_network(vocabulary, on_stage)
        activations = Activations(self.folder / "trained.f32", self.passages, model.width)
        activations.collect(model, functools.partial(on_stage, "Collecting activations"))
        dictionary, test, measures = self._trained(activations, functools.partial(on_stage, "Training the dictionary"))
        measures |= loss_measures(model, dictionary, activations, functools.partial(on_stage, "Measuring the loss"))
        measures["random_variance_explained"] = Measure(value=random.pop("explained"), unit="on a random network")
        probe = Probe(model, dictionary, activations.huge_from)
        recording = record(probe, activations, vocabulary, functools.partial(on_stage, "Finding passages"))

        files = pack(dictionary, test)
        card = Card.model_validate_json(files[CARD])
        card = card.model_copy(update={"measures": card.measures | measures})
        about = {"format": FORMAT, "model": model.name, "layer": model.layer, "layers": model.layers}
        about |= {"text": self.text.path.name, "k": probe.k, "hugeFrom": probe.huge_from, "weights": model.fingerprint}
        about |= {"isWhole": self.fraction == 1}
        about |= {"measures": {name: round(measure.value, 4) for name, measure in card.measures.items()}}
        files |= {
            CARD: card.model_dump_json().encode() + b"\n",
            RECORDING: packed(about | recording | {"random": random}),
        }
        saved = write_checkpoint(files, self.recipe.name, None)
        discard(self.folder)
        return saved

    def _random_network(self, vocabulary: Vocabulary, on_stage: OnStage) -> dict[str, Any]:
        """The same dictionary of the same network untrained (Heap et al., 2025). Only its recording is kept."""
        kept = self.folder / f"random-{fingerprint(self.recipe.but(name='any'))[:16]}.json"
        if not kept.exists():
            activations = Activations(self.folder / "random.f32", self.passages, self.model.width)
            activations.collect(self.model.untrained(), functools.partial(on_stage, "Random network: collecting"))
            dictionary, _, measures = self._trained(
                activations, functools.partial(on_stage, "Random network: training")
            )
            finding = functools.partial(on_stage, "Random network: finding passages")
            recorded = record_random(dictionary, activations, vocabulary, finding)
            write_file(kept, json.dumps(recorded | {"explained": measures["variance_explained"].value}).encode())
            discard(activations.path)
        return json.loads(kept.read_bytes())

    def _trained(
        self, activations: Activations, on_progress: Callable[[int, int], object]
    ) -> tuple[Autoencoder, Dataset, dict[str, Measure]]:
        """A dictionary with its weights rounded as they are stored, the held-out data, and the variance explained."""
        device = self.model.device
        data, test = activations.splits(f"{os.path.basename(self.model.name)}, layer {self.model.layer}")
        dictionary = train(
            self.recipe,
            data=data,
            device=device,
            on_progress=lambda progress: on_progress(progress.step, progress.steps),
            snapshot=snapshot_path(self.recipe, data.fingerprint, device, self.folder),
        )
        dictionary.load_state_dict({name: value.half() for name, value in dictionary.state_dict().items()})
        return dictionary, test, variance_measures(dictionary, data, test)
