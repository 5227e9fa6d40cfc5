"""One score for each row, from its errors at all scales, and the scores of normal rows that nothing was fitted to."""

from collections.abc import Callable, Iterator

import torch
from torch import Generator, Tensor

from aeviz.analysis.screening.columns import Columns
from aeviz.analysis.screening.neighbours import NEIGHBOURS
from aeviz.analysis.screening.reference import Reference, Rows, reference_size
from aeviz.analysis.screening.windows import Pictures, Signals
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.memory import rows_per_batch
from aeviz.recipes.kinds import KindName

Judge = Columns | Pictures
OnProgress = Callable[[int], object] | None
JUDGES: dict[KindName, type[Judge]] = {"image": Pictures, "signal": Signals, "table": Columns, "vector": Columns}
MAX_BLOCK = 256  # rows
MIN_SPREAD = 0.02  # of the logarithm of normal errors


class Scorer:
    """`normal_scores` are those of up to `most` of the normal rows, each scored as a new row would be."""

    def __init__(self, model: Autoencoder, normal: Tensor, most: int, on_progress: OnProgress = None) -> None:
        order = torch.randperm(len(normal), generator=Generator().manual_seed(0))
        kept, others = order[: (size := reference_size(model, normal))], order[size:most]
        self.reference, judge = Reference(model, sample := normal[kept].cpu()), JUDGES[model.kind.name]
        fits = rows_per_batch(16 * NEIGHBOURS * (torch.Size(model.network_shape).numel() + model.latents))
        self.block = min(MAX_BLOCK, 2 ** (fits.bit_length() - 1))
        fold = torch.arange(len(self.reference)) % judge.folds
        self.judge = judge(self.reference, fold >= 0)
        errors = torch.empty(0)
        for number in fold.unique().tolist():
            unfitted = judge(self.reference, fold != number) if judge.folds > 1 else self.judge
            rows = (fold[self.reference.places] == number).nonzero()[:, 0]
            errors = torch.cat([errors, self._log_errors(unfitted, sample, rows, on_progress, counted=1)])
        errors = torch.cat([errors, self._log_errors(self.judge, normal, others, on_progress)])
        self.middle, high = errors.quantile(torch.tensor([0.5, 0.9]), 0)
        self.spread = (high - self.middle).clamp(min=MIN_SPREAD)
        self.normal_scores = self._worst(errors)[0].sort().values

    def scores(self, values: Tensor, on_progress: OnProgress = None) -> Tensor:
        """(N,), above 0. Half of the normal rows have less than about 0.7, and nine in ten less than about 1.3."""
        scores, start = torch.empty(len(values)), 0
        for rows, count in self._blocks(values, torch.arange(len(values)), on_progress):
            scores[start : (start := start + count)] = self._worst(_log(self.judge.errors(rows)))[0][:count]
        return scores

    def explanations(self, values: Tensor, chosen: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """For each block of the `chosen` rows: how much each value adds to the score, and the rows as rebuilt."""
        for rows, count in self._blocks(values, chosen):
            score, worst = self._worst(_log(self.judge.errors(rows)))
            parts, expected = self.judge.explain(rows, worst)
            parts = (parts.flatten(1) + 1e-20) * ~rows.missing.flatten(1)
            where = parts / parts.sum(1, keepdim=True).clamp(min=1e-20) * score[:, None]
            yield where.view_as(expected)[:count], expected[:count]

    def _worst(self, log_errors: Tensor) -> tuple[Tensor, Tensor]:
        """The score, and the scale that decides it: the one whose error is furthest above those of normal rows."""
        excess, scale = ((log_errors - self.middle) / self.spread).max(1)
        return torch.nn.functional.softplus(excess), scale

    def _log_errors(
        self, judge: Judge, values: Tensor, chosen: Tensor, on_progress: OnProgress, counted: int = 0
    ) -> Tensor:
        blocks = self._blocks(values, chosen, on_progress, counted)
        return torch.cat([torch.empty(0), *(_log(judge.errors(rows))[:count] for rows, count in blocks)])

    def _blocks(
        self, values: Tensor, chosen: Tensor, on_progress: OnProgress = None, counted: int = 0
    ) -> Iterator[tuple[Rows, int]]:
        """Blocks of one size, and how many rows of each are real. The last is filled up, since a product of matrices
        rounds by its shape, and a score must not depend on the rows that came with it."""
        for start in range(0, len(chosen), self.block):
            rows = chosen[start : start + self.block]
            yield self.reference.rows(values[rows[torch.arange(self.block) % len(rows)]].cpu(), counted), len(rows)
            if on_progress:
                on_progress(len(rows))


def _log(errors: Tensor) -> Tensor:
    return errors.clamp(1e-12, 1e36).log()
