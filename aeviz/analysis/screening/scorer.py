"""One score for each row, from its errors at all scales, and the scores of normal rows that nothing was fitted to."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Generator, Tensor

from aeviz.analysis.screening.columns import Columns
from aeviz.analysis.screening.neighbours import NEIGHBOURS
from aeviz.analysis.screening.reference import Reference, Rows, reference_size
from aeviz.analysis.screening.windows import Pictures, Signals
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.memory import rows_per_batch
from aeviz.recipes.schema import KindName

Judge = Columns | Pictures
OnProgress = Callable[[int], object] | None
JUDGES: dict[KindName, type[Judge]] = {"image": Pictures, "signal": Signals, "table": Columns, "vector": Columns}
MAX_BLOCK = 128  # rows
MIN_SPREAD = 0.02  # of the logarithm of normal errors


class Explanation(NamedTuple):
    rows: Tensor  # their numbers
    where: Tensor  # how much each value adds to the score
    expected: Tensor  # the rows as their neighbours rebuild them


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
        self.normal_scores = self._terms(errors).sum(1).sort().values

    def scores(self, values: Tensor, on_progress: OnProgress = None) -> Tensor:
        """(N,), above 0."""
        scores = torch.empty(len(values))
        for rows, numbers in self._blocks(values, torch.arange(len(values)), on_progress):
            scores[numbers] = self._terms(_log(self.judge.errors(rows))).sum(1)[: len(numbers)]
        return scores

    def explanations(self, values: Tensor, chosen: Tensor) -> Iterator[Explanation]:
        """For the `chosen` rows, block by block."""
        for rows, numbers in self._blocks(values, chosen):
            terms = self._terms(_log(self.judge.errors(rows)))
            parts, expected = self.judge.explain(rows, terms)
            parts = (parts.flatten(1) + 1e-20) * ~rows.missing.flatten(1)
            where = parts / parts.sum(1, keepdim=True).clamp(min=1e-20) * terms.sum(1, keepdim=True)
            yield Explanation(numbers, where.view_as(expected)[: len(numbers)], expected[: len(numbers)])

    def _terms(self, log_errors: Tensor) -> Tensor:
        """What each kind of error adds to the score, by how far it lies above those of normal rows."""
        return self.judge.terms(torch.nn.functional.softplus((log_errors - self.middle) / self.spread))

    def _log_errors(
        self, judge: Judge, values: Tensor, chosen: Tensor, on_progress: OnProgress, counted: int = 0
    ) -> Tensor:
        blocks = self._blocks(values, chosen, on_progress, counted)
        return torch.cat([torch.empty(0), *(_log(judge.errors(rows))[: len(numbers)] for rows, numbers in blocks)])

    def _blocks(
        self, values: Tensor, chosen: Tensor, on_progress: OnProgress = None, counted: int = 0
    ) -> Iterator[tuple[Rows, Tensor]]:
        """Blocks of one size, and the numbers of the rows that each begins with.

        The last is filled up, since a product of matrices rounds by its shape, and no score may depend on its batch.
        """
        for start in range(0, len(chosen), self.block):
            numbers = chosen[start : start + self.block]
            filled = numbers[torch.arange(self.block) % len(numbers)]
            yield self.reference.rows(values[filled].cpu(), counted), numbers
            if on_progress:
                on_progress(len(numbers))


def _log(errors: Tensor) -> Tensor:
    return errors.clamp(1e-12, 1e36).log()
