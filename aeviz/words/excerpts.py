"""The places in a text that show what each unit responds to, found in one pass that keeps only the best so far."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

BEFORE, AFTER = 11, 5  # tokens that are shown around the one that excites the unit
STRONGEST, VARIED = 6, 5
LEVELS = (0.7, 0.5, 0.3, 0.15)  # of a unit's peak, at which its range is sampled
OFFERED = 16  # places, for each unit from each batch


class Places(NamedTuple):
    """Some places for each unit. One with an activation of 0 is empty."""

    positions: Tensor  # (units, n)
    around: Tensor  # (units, n, BEFORE + 1 + AFTER): the unit's activations there

    @property
    def values(self) -> Tensor:
        return self.around[..., BEFORE]

    def joined(self, other: "Places") -> "Places":
        return Places(torch.cat([self.positions, other.positions], 1), torch.cat([self.around, other.around], 1))

    def taken(self, which: Tensor) -> "Places":
        rows = (which + self.positions.shape[1] * torch.arange(len(which))[:, None]).flatten()
        around = self.around.flatten(0, 1).index_select(0, rows).unflatten(0, which.shape)
        return Places(self.positions.gather(1, which), around)

    def best_of_each(self, groups: Tensor, count: int) -> "Places":
        """The strongest, with at most one from a group. `groups` has the group of every position."""
        order = self.values.argsort(dim=1, descending=True, stable=True)
        group = groups[self.positions.gather(1, order)]
        is_earlier = torch.ones(order.shape[1], order.shape[1], dtype=torch.bool).tril(-1)
        is_repeat = ((group[:, :, None] == group[:, None, :]) & is_earlier).any(2)
        firsts = is_repeat.byte().argsort(dim=1, stable=True)[:, :count]
        best = self.taken(order.gather(1, firsts))
        best.around[is_repeat.gather(1, firsts)] = 0
        return best


class Excerpts:
    """For each unit: its strongest places, each in another passage; its strongest on different words; its range."""

    def __init__(self, units: int, words: Tensor) -> None:
        """`words` (passages, tokens) has one number for all spellings of a word."""
        self.words, self.length = words.flatten(), words.shape[1]
        self.passages = torch.arange(len(self.words), dtype=torch.int32) // self.length
        empty = Places(torch.zeros(units, 0, dtype=torch.long), torch.zeros(units, 0, BEFORE + 1 + AFTER))
        self.strongest = self.varied = self.spread = empty
        self.firings = torch.zeros(units)

    @property
    def peaks(self) -> Tensor:
        return self.strongest.values[:, 0]

    def add(self, start: int, activations: Tensor) -> None:
        """Look through the (N, units) activations of whole passages, which begin at the position `start`."""
        by_unit = activations.clamp(min=0).T.contiguous()
        rows = by_unit.topk(min(OFFERED, len(activations))).indices
        padded = F.pad(by_unit.unflatten(1, (-1, self.length)), (BEFORE, AFTER))  # each passage apart
        windows = padded.unfold(2, BEFORE + 1 + AFTER, 1)  # (units, passages, tokens, window)
        around = windows[torch.arange(len(rows))[:, None], rows // self.length, rows % self.length]
        offered = Places(start + rows, around)
        self.firings += (by_unit > 0).sum(1)
        self.strongest = self.strongest.joined(offered).best_of_each(self.passages, STRONGEST)
        self.varied = self.varied.joined(offered).best_of_each(self.words, VARIED)
        pool = self.spread.joined(offered)
        wanted = self.peaks[:, None, None] * torch.tensor(LEVELS)[:, None]
        misses = (pool.values[:, None] - wanted).abs().masked_fill(pool.values[:, None] == 0, torch.inf)
        self.spread = pool.taken(misses.argmin(2))

    def recorded(self, *kinds: str) -> dict[str, Any]:
        """As docs/words.md describes it: a place is its position, its percentage of the peak, and digits around it."""
        recorded: dict[str, Any] = {
            "peaks": [float(f"{peak:.3g}") for peak in self.peaks.tolist()],
            "firings": self.firings.long().tolist(),
        }
        for kind in kinds:
            places: Places = getattr(self, kind)
            relative = places.around / self.peaks.clamp(min=1e-12)[:, None, None]
            digits = (9 * relative).ceil().clamp(max=9).byte().add(ord("0")).numpy()
            percents = (100 * relative[..., BEFORE]).ceil().clamp(max=100).long().tolist()
            recorded[kind] = [
                list(
                    {
                        at: [at, percent, row.tobytes().decode()]
                        for at, percent, row in zip(*unit, strict=True)
                        if percent
                    }.values()
                )
                for unit in zip(places.positions.tolist(), percents, digits, strict=True)
            ]
        return recorded
