"""A dictionary on its language model: reading a sentence and steering a text, for a recording or for a live page."""

import base64
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.words.language_model import LanguageModel

CONTINUED = 28  # tokens
DRAWN_RANGE = 4.0  # standard deviations, which a byte of a drawn activation spans each way


@dataclass(frozen=True)
class Probe:
    """Both models. An activation longer than `huge_from` is one that the dictionary never trained on."""

    model: LanguageModel
    dictionary: Autoencoder
    huge_from: float

    def tokens(self, text: str, room: int = 0) -> list[int]:
        """A sentence's tokens, spaced as the text's were, if they fit one passage with `room` to spare."""
        tokens, most = self.model.tokens(" " + " ".join(text.split())), max(1, self.model.context - room)
        if not text.strip() or not tokens:
            raise AevizError("Type a few words first.")
        if len(tokens) > most:
            raise AevizError(f"That is {len(tokens)} tokens, and the limit is {most}. Shorten it.")
        return tokens

    def directions(self, features: Tensor) -> Tensor:
        """(N, width): what each feature adds to the activation when it is 1."""
        codes = torch.zeros(len(features) + 1, self.dictionary.latents)
        codes[torch.arange(len(features)), features] = 1
        decoded = self.dictionary.decode(codes)
        return decoded[:-1] - decoded[-1]

    def read(self, tokens: list[int]) -> list[dict[str, Any]]:
        """For each token: its features, strongest first, and its activation beside the reconstruction."""
        x = self.model.activations(torch.tensor([tokens]))[0]
        codes = self.dictionary.encode(x)
        rebuilt, kind = self.dictionary.decode(codes), self.dictionary.kind
        centre, scale = torch.tensor(kind.centre), torch.tensor(kind.scale)
        values, features = codes.masked_fill(x.norm(dim=1, keepdim=True) > self.huge_from, 0).topk(self.k)
        explained = 1 - (x - rebuilt).square().sum(1) / (x - centre).square().sum(1)
        return [
            {
                "text": self.model.spelling(token),
                "features": features[i][values[i] > 0].tolist(),
                "values": [float(f"{value:.3g}") for value in values[i][values[i] > 0].tolist()],
                "input": _drawn((x[i] - centre) / scale),
                "output": _drawn((rebuilt[i] - centre) / scale),
                "explained": round(float(explained[i].nan_to_num()), 3),
            }
            for i, token in enumerate(tokens)
        ]

    @property
    def k(self) -> int:
        return self.dictionary.recipe.k or 1

    @property
    def continued(self) -> int:
        """How many tokens a prompt is continued by."""
        return max(1, min(CONTINUED, self.model.context // 2))

    def steer(self, prompt: list[int], pushes: list[tuple[int, float]], seed: int) -> list[str]:
        """The prompt continued as it is, and then with each (feature, amount) added, all from one seed."""
        features, amounts = (torch.tensor(column) for column in zip((0, 0.0), *pushes, strict=True))
        written = self.model.continuations(prompt, amounts[:, None] * self.directions(features), self.continued, seed)
        start = self.model.text(prompt)
        return [self.model.text(prompt + row).removeprefix(start).rstrip("\ufffd") for row in written.tolist()]


def _drawn(standardized: Tensor) -> str:
    """A byte for each number, with 0 at 128, in base64."""
    levels = (128 + 127 * (standardized / DRAWN_RANGE).clamp(-1, 1)).round().byte()
    return base64.b64encode(levels.numpy().tobytes()).decode()
