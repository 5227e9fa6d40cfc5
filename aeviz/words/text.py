"""A text file as passages of tokens. It is read a block at a time, so it may be of any size."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from aeviz.errors import AevizError

BLOCK = 8192  # characters
CONTROL = re.compile("[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class Text:
    """A file that holds text. Each run of white space counts as one space, so line ends and wrapping do not matter."""

    path: Path
    characters: int

    @classmethod
    def open(cls, path: Path) -> "Text":
        """Read the file through once, and refuse it if it is not text."""
        characters = sum(len(block) for block in _blocks(path))
        if not characters:
            raise AevizError(f"{path} is empty.")
        return cls(path, characters)

    def passages(self, tokenize: Callable[[str], list[int]], length: int, most: int) -> tuple[Tensor, float]:
        """(P, length) tokens, at most `most` in all, and the fraction of the text that they are.

        Of a longer text, blocks are taken evenly from start to end.
        """
        passages, fraction = self._taken(tokenize, length, most, evenly=False)
        if passages.numel() > most:
            passages, fraction = self._taken(tokenize, length, most, evenly=True)
        kept = passages[: most // length]
        return kept, fraction * len(kept) / max(1, len(passages))

    def _taken(
        self, tokenize: Callable[[str], list[int]], length: int, most: int, evenly: bool
    ) -> tuple[Tensor, float]:
        """Blocks for as long as there are no more than `most` tokens, or no more than their share of that so far."""
        rows, left, tokens, read, used = [], list[int](), 0, 0, 0
        for block in _blocks(self.path):
            if tokens > most * (read / self.characters if evenly else 1):
                left = []  # no passage bridges a gap
            else:
                left += tokenize(block)
                whole = len(left) - len(left) % length
                rows.append(torch.tensor(left[:whole], dtype=torch.int32).view(-1, length))
                left, tokens, used = left[whole:], tokens + whole, used + len(block)
            read += len(block)
        return torch.cat(rows), used / self.characters


def fingerprint(*parts: object) -> str:
    """SHA-256 of these tensors and settings."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.contiguous().numpy().data if isinstance(part, Tensor) else repr(part).encode())
    return digest.hexdigest()


def _blocks(path: Path) -> Iterator[str]:
    """Pieces of the text that each begin with the space before a word, unless BLOCK characters go by without one."""
    try:
        with path.open("rb") as binary:
            encoding = json.detect_encoding(binary.read(4))  # UTF-8, -16 or -32
        with path.open(encoding=encoding) as file:
            left = " "
            while more := file.read(BLOCK):
                if CONTROL.search(more):
                    raise AevizError(f"{path} is a binary file, not text. Give plain text, saved as UTF-8.")
                left = re.sub(r"[\s\x1a]+", " ", left + more)
                while len(left) > BLOCK + 1:
                    cut = max(left.rfind(" ", 0, BLOCK), 0) or BLOCK
                    yield left[:cut]
                    left = left[cut:]
            if left.strip():
                yield left.rstrip()
    except UnicodeError:
        raise AevizError(f"{path} is binary, or text that is not Unicode. Give plain text, saved as UTF-8.") from None
    except OSError as error:
        raise AevizError(f"Cannot read {path}: {error.strerror}.") from error
