"""Screening in Explore: a screen is fitted on some points of a model's own examples, and scores those or an upload."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy

from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.store.dataset_encodings import FALSE_ALARM_RATES
from aeviz.ui.features.explore.encodings import Encoding

if TYPE_CHECKING:
    from aeviz.analysis.screening import Screen


@dataclass(frozen=True, eq=False)
class Screening:
    own: Encoding
    normal: np.ndarray  # points of `own`
    scored: Encoding

    @classmethod
    def from_bits(cls, own: Encoding, bits: bytes, scored: Encoding) -> "Screening":
        """The page sends a bit for each point, the highest bit of a byte first."""
        count = own.about()["count"]
        if len(bits) != -(-count // 8):
            raise AevizError(f"Send a bit for each of the {count:,} points.")
        return cls(own, np.unpackbits(np.frombuffer(bits, np.uint8), count=count).nonzero()[0], scored)

    @cached_property
    def _fitted_key(self) -> tuple[str, ...]:
        return "screen", self.own.files.key, hashlib.sha256(self.normal.tobytes()).hexdigest()

    @property
    def key(self) -> tuple[str, ...]:
        """For the cache."""
        return *self._fitted_key, self.scored.files.key

    def _screen(self) -> "Screen":
        from aeviz.analysis.screening import screen

        entry, examples = self.own.entry, self.own.examples()
        data = examples.data

        def fit() -> "Screen":
            report_progress(working="Learning what is normal", fraction=None)
            rows = self.own.rows()[self.normal]
            if examples.order is None:
                return screen(entry.model(), data if len(rows) == len(data) else data[rows])
            as_in_the_file = examples.order.numpy()[rows].argsort()  # so that `aeviz screen` gives the same scores
            return screen(entry.model(), data[rows[as_in_the_file]])

        size = data.values[:1].nbytes * len(self.normal)
        return entry.server.cache.get_or_make(self._fitted_key, fit, lambda _: size)

    def scores(self) -> dict[str, np.ndarray]:
        """The `scores` by point, the sorted scores of the `normal` examples, and the `thresholds` at each rate."""
        fitted, data, rows, done = self._screen(), self.scored.examples().data, self.scored.rows(), 0

        def count(batch: int) -> None:
            nonlocal done
            done += batch
            report_progress(working=f"Scoring the {data.kind.noun}s", fraction=done / len(rows))

        scores = fitted(data if len(rows) == len(data) else data[rows], on_progress=count).score
        thresholds = [fitted.threshold_at(rate) for rate in FALSE_ALARM_RATES]
        found = {"scores": scores, "normal": fitted.normal_scores, "thresholds": thresholds}
        return {name: np.ascontiguousarray(values, np.float32) for name, values in found.items()}

    def reasons(self, points: list[int]) -> dict[str, np.ndarray]:
        """For some points, `where` their scores come from and what was `expected`, both shaped as the examples."""
        found = self._screen()(self.scored.examples().data[self.scored.rows_of(points)])
        return {name: np.ascontiguousarray(getattr(found, name), np.float32) for name in ("where", "expected")}

    def scores_file(self) -> bytes:
        return self.own.entry.server.cache.get_or_make(self.key, lambda: safetensors.numpy.save(self.scores()))
