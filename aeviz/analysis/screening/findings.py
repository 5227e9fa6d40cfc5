"""What a screen found in some rows."""

import html
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aeviz.analysis.screening.rates import Detection
from aeviz.analysis.screening.scorer import Explanation, Scorer
from aeviz.datasets import Dataset
from aeviz.images.display import summary, tile
from aeviz.model.autoencoder import as_float
from aeviz.recipes.kinds import Kind

SHOWN = 8  # rows, in a notebook
ROC_POINTS = 200
Rows = Sequence[int] | np.ndarray | slice


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Arrays in the order of `data`. `where` and `expected` are as large as the data, and are made on first use."""

    data: Dataset
    score: np.ndarray  # (N,) float32; higher is odder
    threshold: float
    detection: Detection | None  # if it is known which rows are odd
    _scorer: Scorer

    @cached_property
    def flagged(self) -> np.ndarray:
        """(N,): whether each score is above the threshold."""
        return self.score > self.threshold

    @cached_property
    def where(self) -> np.ndarray:
        """Shaped as the examples: how much each column, sample or pixel adds to the score. A missing cell adds 0."""
        return self._whole(lambda block: block.where)

    @cached_property
    def expected(self) -> np.ndarray:
        """Each example as its normal neighbours rebuild it, in the units that `decode` gives."""
        return self._whole(lambda block: block.expected)

    def reasons(self, rows: Rows = slice(None)) -> list[str]:
        """For each of these rows, by default all, a few words on what adds most to its score."""
        return [
            self._scorer.judge.reason(as_float(self.data.values[row].cpu()), where, expected, self.data.categories)
            for block in self._explanations(rows)
            for row, where, expected in zip(*block, strict=True)
        ]

    def _explanations(self, rows: Rows) -> Iterator[Explanation]:
        numbers = np.arange(len(self.data))[rows if isinstance(rows, slice | np.ndarray) else list(rows)]
        return self._scorer.explanations(self.data.values, torch.from_numpy(numbers.copy()))

    def _whole(self, part: Callable[[Explanation], Tensor]) -> np.ndarray:
        whole = torch.empty(self.data.values.shape)
        for block in self._explanations(slice(None)):
            whole[block.rows] = part(block)
        return whole.numpy()

    def _facts(self) -> str:
        count, flagged = len(self.score), int(self.flagged.sum())
        rows = f"{count:,} {self.data.kind.noun}{'' if count == 1 else 's'}"
        return f"{flagged:,} of {rows} flagged ({flagged / max(1, count):.2%}), with a score above {self.threshold:.3g}"

    def __str__(self) -> str:
        return f"{self.data.name}: {self._facts()}" + (f"\n{self.detection}" if self.detection else "")

    def __repr__(self) -> str:
        return f"<Findings in {self}>"

    def _repr_html_(self) -> str:
        oddest, kind = np.argsort(-self.score, kind="stable")[:SHOWN], self._scorer.reference.model.kind
        names = [self.data.files[row] if self.data.files else f"{kind.noun} {row}" for row in oddest]
        heat = [where for block in self._explanations(oddest) for where in block.where]
        tiles = [
            tile(
                self.data.values[row].cpu(),
                _as_example(where, kind),
                caption=f"{self.score[row]:.3g}",
                hint=name,
                kind=kind,
            )
            for row, name, where in zip(oddest, names, heat, strict=True)
        ]
        lines = [
            f"{name}, {self.score[row]:.3g}{', flagged' if self.flagged[row] else ''}: {reason}"
            for row, name, reason in zip(oddest, names, self.reasons(oddest), strict=True)
        ]
        caption = f"The oddest {kind.noun}s, each above what adds to its score."
        return summary(self.data.name, self._facts(), tiles, [caption, *lines]) + _roc(self.detection)


def _as_example(where: Tensor, kind: Kind) -> Tensor:
    """A heat map, as an example that `tile` can draw."""
    heat = where / where.max().clamp(min=1e-30)
    if kind.columns:
        return torch.tensor(kind.centre) + 3 * heat * torch.tensor(kind.scale)
    heat = 3 * heat.amax(0).sqrt() - torch.arange(3)[:, None, None]  # black, red, yellow, white
    return (255 * heat.clamp(0, 1)).byte()


def _roc(detection: Detection | None) -> str:
    """The ROC curve, with a dot at the threshold, and the figures."""
    if detection is None:
        return ""
    drawn = np.unique(np.linspace(0, len(detection.roc) - 1, ROC_POINTS).round().astype(int))
    points = " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in detection.roc[drawn])
    return (
        '<svg role="img" aria-label="ROC curve" viewBox="-16 -5 122 122" width="180" style="margin-top:8px" '
        'fill="currentColor" font-size="8" text-anchor="middle">'
        '<path d="M0 100H100V0H0V100L100 0" fill="none" stroke="currentColor" stroke-width="0.5" opacity="0.4"/>'
        f'<polyline points="{points}" fill="none" stroke="currentColor" stroke-width="1.5"/>'
        f'<circle cx="{100 * detection.false_alarms:.1f}" cy="{100 - 100 * detection.recall:.1f}" r="3"/>'
        '<text x="50" y="112">false alarms, 0 to 1</text>'
        '<text transform="translate(-7 50) rotate(-90)">recall, 0 to 1</text></svg>'
        f"<div>{html.escape(str(detection))}</div>"
    )
