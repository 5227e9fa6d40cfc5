"""Where each image of a data set came from."""

from collections.abc import Sequence
from typing import overload

import numpy as np
import torch


class FileSources(Sequence[str]):
    """Reads like a list of `cats/1.png`, or of `train.csv[12]` for a row or page of a file, counted from 0.

    The strings are made when they are asked for: for a large table they would take a tenth as much as its pixels.
    """

    def __init__(self, paths: Sequence[str] = (), counts: Sequence[int] = (), rows: np.ndarray | None = None) -> None:
        """The file `paths[i]` gave `counts[i]` images. `rows` picks among them all."""
        self._paths, self._counts = paths, np.asarray(counts, np.int32)
        self._ends = self._counts.cumsum(dtype=np.int32)
        self._rows: np.ndarray | range = range(int(self._counts.sum())) if rows is None else rows

    def take(self, rows: slice | torch.Tensor) -> "FileSources":
        """Those of some rows."""
        every = torch.arange(len(self), dtype=torch.int32) if isinstance(self._rows, range) else self._rows
        return FileSources(self._paths, self._counts, torch.as_tensor(every)[rows].numpy())  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        row = self._rows[int(index)]
        file = int(self._ends.searchsorted(np.int32(row), "right"))
        count = self._counts[file]
        return self._paths[file] if count == 1 else f"{self._paths[file]}[{row - self._ends[file] + count}]"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= 10 else f"{repr(self[:10])[:-1]}, … {len(self):,} in all]"
