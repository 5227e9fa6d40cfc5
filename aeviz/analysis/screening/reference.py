"""The normal rows that new ones are compared with, as a model sees them."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from statistics import median_low
from typing import NamedTuple

import torch
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import image_batches

MIN_ROWS = 20
MIN_REFERENCE, MAX_REFERENCE = 4096, 16384  # narrow rows are cheap to compare, so more of them are kept
REFERENCE_VALUES, MAX_REFERENCE_BYTES = 2**19, 2**28
COMMON, ALWAYS_COMMON = 3, 20  # copies: so many times the usual number, or so many outright


class Rows(NamedTuple):
    """Some examples, ready to be compared."""

    values: Tensor  # float32, with each missing cell filled in by the model
    missing: Tensor
    codes: Tensor  # (N, D)
    own: Tensor  # (N,): the same row in the reference, which is to be left out, or −1


def digests(values: Tensor) -> list[bytes]:
    """A hash of each row's content."""
    return [hashlib.blake2b(row, digest_size=16).digest() for row in values.flatten(1).contiguous().numpy()]


def reference_size(model: Autoencoder, values: Tensor) -> int:
    """How many of these rows to keep, so that the time for a new row and the memory are bounded."""
    width = values.shape[1:].numel()
    fit = MAX_REFERENCE_BYTES // (width * values.element_size() + 8 * model.latents)
    return max(10 * MIN_ROWS, min(fit, MAX_REFERENCE, max(MIN_REFERENCE, REFERENCE_VALUES // width)))


class Reference:
    """Each distinct row of `normal` once. `places` (N,) says where each row of `normal` went.

    A row is never its own neighbour, and neither are its copies, so that a row which is among the normal ones scores as
    if it were new. Only a row that is common, as in a table of few patterns, vouches for itself.
    """

    def __init__(self, model: Autoencoder, normal: Tensor) -> None:
        self.model, hashes = model, digests(normal)
        counts, last = Counter(hashes), {digest: row for row, digest in enumerate(hashes)}
        place = {digest: number for number, digest in enumerate(last)}
        if len(normal) < MIN_ROWS or len(place) < 4:
            raise AevizError(
                f"A screen needs at least {MIN_ROWS} normal {model.kind.noun}s that are not all alike, and has "
                f"{len(normal):,}, with {len(place):,} different."
            )
        self.places = torch.tensor([place[digest] for digest in hashes])
        self.copies = {digest: (place[digest], count) for digest, count in counts.items()}
        self.common = min(COMMON * median_low(counts.values()), ALWAYS_COMMON)
        self.values = normal[list(last.values())]  # as a data set holds them
        self.codes = self.each(self._codes)
        if self.values.isnan().any():
            self.values = self.each(self._filled)

    def __len__(self) -> int:
        return len(self.values)

    def each(self, function: Callable[[Tensor], Tensor]) -> Tensor:
        """A function of the examples, in batches."""
        return torch.cat([function(as_float(batch)) for batch in image_batches(self.values)])

    def rows(self, values: Tensor, counted: int = 0) -> Rows:
        """Examples as a data set holds them. `counted` is 1 for rows that the reference was made of."""
        found = (self.copies.get(digest, (-1, 0)) for digest in digests(values))
        own = torch.tensor([place if count - counted < self.common else -1 for place, count in found])
        x = as_float(values)
        return Rows(self._filled(x), x.isnan(), self._codes(x), own)

    def _codes(self, x: Tensor) -> Tensor:
        codes = self.model.encode(x).flatten(1)
        if not codes.isfinite().all():
            raise AevizError(f"The model gives NaN or infinity, so these {self.model.kind.noun}s cannot be screened.")
        return codes

    def _filled(self, x: Tensor) -> Tensor:
        if not (missing := x.isnan()).any():
            return x
        return torch.where(missing, self.model.reconstruct(x).clamp(*self._span), x)

    @cached_property
    def _span(self) -> tuple[Tensor, Tensor]:
        """Each column's least and greatest value, so that a constant one is filled in exactly."""
        low, high = self.values.nan_to_num(torch.inf).amin(0), self.values.nan_to_num(-torch.inf).amax(0)
        return low.nan_to_num(posinf=0), high.nan_to_num(neginf=0)
