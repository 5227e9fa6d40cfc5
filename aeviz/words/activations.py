"""One layer's activations for every token of some passages, in a file that is written and read a batch at a time."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor

from aeviz.datasets import Dataset
from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.recipes.kinds import Kind
from aeviz.words.language_model import LanguageModel
from aeviz.words.text import fingerprint

BATCH = 16  # passages
HUGE = 5.0  # times the median length: a longer activation is set aside
HELD_OUT, MAX_HELD_OUT = 0.1, 128  # a fraction of the passages, and a number of them


class Activations:
    """float32 of shape (passages, tokens, width) on disk. A position counts tokens through all passages."""

    def __init__(self, path: Path, passages: Tensor, width: int) -> None:
        self.path, self.passages, self.width = path, passages, width
        self.passage_bytes = passages.shape[1] * width * 4
        count = min(max(1, round(HELD_OUT * len(passages))), MAX_HELD_OUT)
        self.held_out = (2 * torch.arange(count) + 1) * len(passages) // (2 * count)  # whole passages, evenly spread

    def collect(self, model: LanguageModel, on_progress: Callable[[int, int], object]) -> None:
        """Run the passages that the file lacks. `on_progress` hears how many tokens it has, and will have."""
        count, length = self.passages.shape
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
            done = self.path.stat().st_size // self.passage_bytes
            done -= 0 if done == count else done % BATCH  # a stop may have cut the last batch
            self._require_room((count - done) * self.passage_bytes)
            with self.path.open("r+b") as file:
                file.seek(done * self.passage_bytes)
                for start in range(done, count, BATCH):
                    on_progress(start * length, count * length)
                    file.write(model.activations(self.passages[start : start + BATCH]).contiguous().numpy().data)
        except OSError as error:
            raise AevizError(f"Could not write {self.path}: {error.strerror}.") from error
        on_progress(count * length, count * length)

    def positions(self, passages: Tensor) -> Tensor:
        """Those of all tokens of these passages."""
        length = self.passages.shape[1]
        return (passages[:, None] * length + torch.arange(length)).flatten()

    def rows(self, positions: Tensor) -> Tensor:
        """(N, width): the activations at these positions."""
        rows = np.empty((len(positions), self.width), np.float32)
        with self.path.open("rb", buffering=0) as file:
            for row, position in zip(rows, positions.tolist(), strict=True):
                file.seek(position * row.nbytes)
                file.readinto(row.data)
        return torch.from_numpy(rows)

    def batches(self) -> Iterator[tuple[slice, Tensor]]:
        """All activations in order, some whole passages at a time: their positions, and the (N, width) rows."""
        size = BATCH * self.passages.shape[1]
        with self.path.open("rb") as file:
            for start in range(0, self.passages.numel(), size):
                rows = torch.from_numpy(np.fromfile(file, np.float32, size * self.width)).view(-1, self.width)
                yield slice(start, start + len(rows)), rows

    @cached_property
    def huge_from(self) -> float:
        """The length past which an activation is huge. Some models give those to a passage's first full stop too."""
        return HUGE * float(next(self.batches())[1].norm(dim=1).median())

    @cached_property
    def is_ordinary(self) -> Tensor:
        """For each position, whether its activation is not huge."""
        is_ordinary = torch.empty(self.passages.numel(), dtype=torch.bool)
        for positions, rows in self.batches():
            is_ordinary[positions] = rows.norm(dim=1) <= self.huge_from
        return is_ordinary

    def splits(self, name: str) -> tuple[Dataset, Dataset]:
        """The ordinary activations as vectors: those to train on, which stay on disk, and the held-out ones."""
        kind = Kind(name="vector", columns=tuple(f"h{i}" for i in range(self.width)))
        held_out = self.positions(self.held_out)
        trained = self.is_ordinary.index_fill(0, held_out, False).nonzero()[:, 0]
        test = Dataset(name, self.rows(held_out[self.is_ordinary[held_out]]), kind=kind)
        return _DatasetOnDisk(name, cast(Tensor, RowsOnDisk(self, trained)), kind=kind), test

    def _require_room(self, size: int) -> None:
        if size > (free := shutil.disk_usage(self.path.parent).free):
            raise AevizError(
                f"The activations need {readable(size)} in {self.path.parent}, and {readable(free)} is free. Make "
                "room, or take fewer --tokens."
            )


@dataclass(frozen=True)
class RowsOnDisk:
    """As much of an (N, width) tensor as training asks for. Mapping the file would leave all of it in memory."""

    activations: Activations
    positions: Tensor
    device = torch.device("cpu")
    nbytes = 0  # that it takes on a device

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: int | slice | Tensor) -> Tensor:
        positions = self.positions[rows]
        return self.activations.rows(positions.view(-1)).view(*positions.shape, self.activations.width)

    @property
    def shape(self) -> torch.Size:
        return torch.Size([len(self), self.activations.width])

    def numel(self) -> int:
        return self.shape.numel()

    def to(self, _device: object) -> "RowsOnDisk":
        return self

    def index_select(self, _dim: int, rows: Tensor) -> Tensor:
        return self[rows]

    def split(self, size: int) -> "_Batches":
        return _Batches([replace(self, positions=some) for some in self.positions.split(size)])


@dataclass(frozen=True)
class _Batches:
    """Each is read when its turn comes, however often they are gone through."""

    parts: list[RowsOnDisk]

    def __iter__(self) -> Iterator[Tensor]:
        return (part[:] for part in self.parts)


class _DatasetOnDisk(Dataset):
    @cached_property
    def fingerprint(self) -> str:
        """Of the tokens and a sample of their activations."""
        rows = cast(RowsOnDisk, self.values)
        return fingerprint(rows.activations.passages, rows[:: max(1, len(rows) // 64)])
