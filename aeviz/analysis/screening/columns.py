"""How odd a table's row or an embedding is: how far it is from what its neighbours rebuild, from them, and from all."""

from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from aeviz.analysis.projection import principal_components
from aeviz.analysis.screening.neighbours import Index, rebuild
from aeviz.analysis.screening.reference import Reference, Rows
from aeviz.model.scalings import MAX_STANDARDIZED, VectorScaling

PAIRED_ROWS, PAIRS = 1500, 5  # rows, and the neighbours of each, whose differences give the metric
MAX_AXES = 128
SHRINKAGE = 0.1  # of the mean variance, added to that of every direction
SURPRISE = 10.0  # standard deviations, for any change in what never changed
CODE_WEIGHT = 0.1  # the code's part of a squared distance, against the values'
WEIGHTS = (0.35, 0.65, 0.05)  # in the score, of the three distances of a `Fit`
PLAIN_NEIGHBOURS, PLAIN_LIMIT = 2, 10  # their mean distance counts up to so many times that of the nearest
REFILLS, REFILL_STEPS = 2, 8
USUAL = (0.01, 0.99)  # the quantiles that a reason gives as a column's usual range
MAX_REASONS, MIN_REASON = 3, 0.25  # columns, and the least that one adds against the first


class Whitening(NamedTuple):
    """Σ^(−½) for a covariance with some `axes` and an even remainder. It is symmetric, so a column stays itself."""

    axes: Tensor  # (A, P)
    along: Tensor  # (A,): the gain along each axis, less `elsewhere`
    elsewhere: Tensor

    @classmethod
    def of(cls, differences: Tensor) -> "Whitening":
        axes = principal_components(differences, MAX_AXES)[1]
        variance, total = (differences @ axes.T).square().mean(0), differences.square().sum(1).mean()
        floor = SHRINKAGE * total / differences.shape[1] + 1e-9
        rest = (total - variance.sum()).clamp(min=0) / max(1, differences.shape[1] - len(axes))
        elsewhere = (rest + floor).rsqrt()
        return cls(axes, (variance + floor).rsqrt() - elsewhere, elsewhere)

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.addmm(rows * self.elsewhere, (rows @ self.axes.T) * self.along, self.axes)

    def shortest(self, rows: Tensor, is_free: Tensor) -> Tensor:
        """Whitened rows, made as short as a change of their free values can make them. By conjugate gradients."""
        direction, before = torch.zeros_like(rows), torch.ones(len(rows), 1)
        for _ in range(REFILL_STEPS):
            slope = self(rows) * is_free
            steepness = slope.square().sum(1, keepdim=True)
            direction, before = slope + steepness / before * direction, steepness + 1e-12
            step = self(direction)
            rows = rows - steepness / (step.square().sum(1, keepdim=True) + 1e-12) * step
        return rows


class Fit(NamedTuple):
    """Three squared distances of each row: from its rebuilt self, from its nearest neighbours, and from the mean.

    The first is whitened, and finds a broken relation. The others are plain, and do better where the data are noisy:
    the second sums absolute differences, so that no one noisy column decides it.
    """

    errors: Tensor  # (N, 3)
    squares: Tensor  # (N, 3, inputs): each input's part in them, up to a factor
    neighbours: Tensor  # (N, k), rows of the reference
    weights: Tensor  # (N, k)


class Columns:
    """Nearness is a Mahalanobis distance, by the covariance of the differences between normal neighbours.

    So a step along the data is cheap, and a step off them, such as a broken relation of two columns, is dear. That
    covariance and each column's spread are learned from the reference rows that are `fitted`.
    """

    folds = 10

    def __init__(self, reference: Reference, fitted: Tensor) -> None:
        scaling = reference.model.scaling
        assert isinstance(scaling, VectorScaling)
        self.reference, self.scaling, self.kind = reference, scaling, reference.model.kind
        self.categories = scaling.category_columns.cpu()
        self.column_of = torch.cat([scaling.column_of.cpu(), self.categories])  # for each of `_inputs`
        self.names = torch.tensor(self.kind.widths)[self.categories]
        inputs = reference.each(self._inputs)
        low, high = inputs[fitted].aminmax(dim=0)
        has_own_scale = not self.kind.shares_scale
        self.constant, self.is_constant = low, (low == high) & has_own_scale
        is_scaled = scaling.is_number.cpu()[self.column_of] & ~self.is_constant & has_own_scale
        self.spread = torch.where(is_scaled, inputs[fitted].std(0).clamp(min=1e-6), 1)
        self.scaled = scaled = self._scaled(inputs)
        known, codes, own = scaled[fitted], reference.codes[fitted], torch.arange(min(PAIRED_ROWS, int(fitted.sum())))
        self.mean = known.mean(0)
        near = Index(known).nearest(known[own], own, PAIRS).rows
        self.whiten = Whitening.of(differences := (known[own, None] - known[near]).flatten(0, 1))
        in_code = (codes[own, None] - codes[near]).square().sum(2).mean() + 1e-9
        self.code_gain = (CODE_WEIGHT * self.whiten(differences).square().sum(1).mean() / in_code).sqrt()
        self.points = self._points(scaled, reference.codes)
        self.index, self.plain_index = Index(self.points), Index(scaled)

    def _inputs(self, values: Tensor) -> Tensor:
        """The networks' inputs, and for each category whether its name is a new one."""
        named = values[:, self.categories]
        inputs = self.reference.model.in_batches(self.scaling.inputs, values)
        return torch.cat([inputs, (named < 0) | (named >= self.names)], 1)

    def _scaled(self, inputs: Tensor) -> Tensor:
        scaled = (inputs / self.spread).clamp(-MAX_STANDARDIZED, MAX_STANDARDIZED)
        return torch.where(self.is_constant, SURPRISE * (inputs != self.constant), scaled)

    def _points(self, scaled: Tensor, codes: Tensor) -> Tensor:
        return torch.cat([self.whiten(scaled), codes * self.code_gain], 1)

    def _fit(self, rows: Rows) -> Fit:
        scaled, is_missing = self._scaled(self._inputs(rows.values)), rows.missing[:, self.column_of]
        points, width, has_gaps = self._points(scaled, rows.codes), len(self.column_of), is_missing.any(1)
        near = self.index.nearest(points, rows.own)
        for _ in range(REFILLS if has_gaps.any() else 0):  # a missing cell takes the value that makes its row least odd
            mix = near.closeness / near.closeness.sum(1, keepdim=True)
            refilled = (mix[:, None] @ self.points[near.rows])[:, 0]
            refilled[:, :width] += self.whiten.shortest(points[:, :width] - refilled[:, :width], is_missing)
            points[has_gaps] = refilled[has_gaps]
            near = self.index.nearest(points, rows.own)
        differences = self.points[near.rows].neg_().add_(points[:, None])
        differences[has_gaps, :, width:] = 0  # the code of such a row is a guess
        weights, residual, cost = rebuild(differences, near.closeness)
        candidates = torch.where(has_gaps[:, None], near.rows, self.plain_index.nearest(scaled, rows.own).rows)
        apart = self.scaled[candidates].sub_(scaled[:, None]).mul_(~is_missing[:, None]).abs_()
        distances, nearest = apart.sum(2).topk(min(PLAIN_NEIGHBOURS, apart.shape[1]), largest=False)
        plain = distances.mean(1).minimum(PLAIN_LIMIT * distances[:, 0])  # a common row is in the reference only once
        from_nearest = apart[torch.arange(len(apart))[:, None], nearest].square().sum(1)
        from_mean = (scaled - self.mean).square() * ~is_missing
        errors = torch.stack([cost, plain.square(), from_mean.sum(1)], 1)
        return Fit(errors, torch.stack([residual[:, :width].square(), from_nearest, from_mean], 1), near.rows, weights)

    def errors(self, rows: Rows) -> Tensor:
        return self._fit(rows).errors

    @staticmethod
    def terms(excess: Tensor) -> Tensor:
        """What each error adds to the score."""
        return excess * torch.tensor(WEIGHTS)

    def explain(self, rows: Rows, terms: Tensor) -> tuple[Tensor, Tensor]:
        """Each column's part of the `terms`, and the row as its neighbours rebuild it."""
        _, squares, near, weights = self._fit(rows)
        inputs = (terms[..., None] * squares / squares.sum(2, keepdim=True).clamp(min=1e-20)).sum(1)
        parts = torch.zeros_like(rows.values).index_add_(1, self.column_of, inputs)
        neighbours = self.reference.values[near]
        expected, named = (weights[:, None] @ neighbours)[:, 0], neighbours[..., self.categories]
        votes = ((named[:, :, None] == named[:, None]) * weights[:, None, :, None]).sum(2)
        expected[:, self.categories] = named.gather(1, votes.argmax(1, keepdim=True))[:, 0]
        return parts, expected

    def reason(self, values: Tensor, where: Tensor, expected: Tensor, categories: dict[str, tuple[str, ...]]) -> str:
        """The columns that add most to one row's score, such as `age is 212 (usually 18 to 90)`.

        A value within its usual range is set against what the other columns lead one to expect.
        """
        parts, columns = where.topk(min(MAX_REASONS, len(where)))
        said = []
        for number in columns[(parts >= MIN_REASON * parts[0]) & (parts > 0)].tolist():
            column, value, guess = self.kind.columns[number], float(values[number]), float(expected[number])
            low, high = self._usual[:, number].tolist()
            if names := categories.get(column):
                found = names[int(value)] if 0 <= value < len(names) else "a new name"
                usual = "unusual here" if value == guess else f"expected {names[int(guess)]}"
            elif low < high and not low <= value <= high:
                found, *ends = _texts(value, low, high)
                usual = f"usually {' to '.join(ends)}"
            else:
                found, rebuilt = _texts(value, guess if low < high else low)
                usual = f"expected {rebuilt}"
            said.append(f"{column} is {found} ({usual})")
        return ", ".join(said)

    @cached_property
    def _usual(self) -> Tensor:
        return self.reference.values.quantile(torch.tensor(USUAL), 0)


def _texts(*numbers: float) -> list[str]:
    """With four digits, or as many more as tell them apart."""
    for digits in range(4, 8):
        texts = [f"{each:.0f}" if 10**digits <= abs(each) < 1e9 else f"{each:.{digits}g}" for each in numbers]
        if len(set(texts)) == len(texts):
            break
    return texts
