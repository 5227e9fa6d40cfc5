"""How odd a picture or a signal is: the worst window, of each size, of what its neighbours cannot rebuild."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from aeviz.analysis.screening.neighbours import Index, rebuild
from aeviz.analysis.screening.reference import Reference, Rows
from aeviz.model.autoencoder import as_float
from aeviz.model.scalings import MAX_STANDARDIZED

THUMBNAIL_VALUES = 200  # in one channel, at most
FLOOR_ROWS, FLOOR = 128, 8.0  # no value's variance counts as less than so many times the mean squared residual
CODE_WEIGHT = 0.15  # against the thumbnail; with more, what an encoder learned by heart raises the false alarms
SURROUND = 0.6  # of the mean over a slightly wider window, which is subtracted
MIN_ENERGY_SIDE = 8
SPOT = 0.1  # of the peak of a heat map: what is above this belongs to the place that a reason names


class Window(NamedTuple):
    """A mean over each window, taken before squaring for a stain or a shift, and after it for noise or a scratch.

    The first is set against the window's surroundings and the whole residual, so that a busy picture is no stained one.
    """

    size: tuple[int, int]
    is_signed: bool

    def errors(self, residual: Tensor) -> Tensor:
        """(N, C, H, W) -> (N, 1, windows down, windows across)."""
        stride = [max(1, side // 4) for side in self.size]
        if not self.is_signed:
            return functional.avg_pool2d(residual.square().mean(1, keepdim=True), self.size, stride, ceil_mode=True)
        down, across = (step if length > 1 else 0 for step, length in zip(stride, residual.shape[2:], strict=True))
        wider = (self.size[0] + 2 * down, self.size[1] + 2 * across)
        padded = functional.pad(residual, (across, across, down, down))
        around = functional.avg_pool2d(padded, wider, stride, ceil_mode=True)
        contrast = functional.avg_pool2d(residual, self.size, stride, ceil_mode=True) - SURROUND * around
        return contrast.square().mean(1, keepdim=True) / (residual.abs().mean((1, 2, 3), keepdim=True) + 1e-3)

    def focus(self, residual: Tensor) -> Tensor:
        """(N, 1, H, W): for each value, the worst window that holds it, against the worst of all."""
        errors = self.errors(residual)
        errors = (errors / errors.amax((2, 3), keepdim=True).clamp(min=1e-30)).square()
        for axis, side in zip((2, 3), self.size, strict=True):
            stride = max(1, side // 4)
            reach = math.ceil(side / stride)
            spread = functional.pad(errors.movedim(axis, 3), (reach - 1, reach - 1)).unfold(3, reach, 1).amax(4)
            errors = spread.repeat_interleave(stride, 3)[..., : residual.shape[axis]].movedim(3, axis)
        return errors


def windows_of(height: int, width: int) -> list[Window]:
    """Sides of 1, 2, 4… up to half the longer side, and the whole."""
    sides = [2**power for power in range(max(height, width).bit_length() - 1)]
    sizes = {side: (min(side, height), min(side, width)) for side in sides}
    signed = [Window(size, True) for size in sizes.values()]
    energies = [Window(size, False) for side, size in sizes.items() if side >= MIN_ENERGY_SIDE]
    return [*signed, *energies, Window((height, width), False)]


class Pictures:
    """Neighbours are near in the code and as thumbnails. Each residual is divided by how much they differ there."""

    folds = 1  # nothing is learned that could favour the normal rows

    def __init__(self, reference: Reference, fitted: Tensor) -> None:
        self.reference = reference
        height, width = self._grid(as_float(reference.values[:1])).shape[2:]
        self.windows, self.shrink = windows_of(height, width), 1
        while math.ceil(height / self.shrink) * math.ceil(width / self.shrink) > THUMBNAIL_VALUES:
            self.shrink += 1
        thumbnails = reference.each(self._thumbnails)
        self.code_gain = (CODE_WEIGHT * thumbnails.var(0).sum() / (reference.codes.var(0).sum() + 1e-9)).sqrt()
        self.index = Index(torch.cat([thumbnails, reference.codes * self.code_gain], 1))
        squares = []
        for row in torch.arange(min(FLOOR_ROWS, len(reference))).split(1):
            values = as_float(reference.values[row])
            squares.append(self._fit(Rows(values, values.isnan(), reference.codes[row], row))[0].square().mean())
        self.floor = FLOOR * torch.stack(squares).median() + 1e-6

    def _grid(self, values: Tensor) -> Tensor:
        """Examples as (…, C, H, W)."""
        return values

    def _thumbnails(self, values: Tensor) -> Tensor:
        grid = self._grid(values)
        cell = [min(self.shrink, side) for side in grid.shape[2:]]
        return functional.avg_pool2d(grid, cell, ceil_mode=True).flatten(1)

    def _fit(self, rows: Rows) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The residual and the neighbours' variance, both as grids; the neighbours, and their weights."""
        grid = self._grid(rows.values)
        near = self.index.nearest(torch.cat([self._thumbnails(rows.values), rows.codes * self.code_gain], 1), rows.own)
        neighbours = self._grid(as_float(self.reference.values[near.rows])).flatten(2)
        mix = (near.closeness / near.closeness.sum(1, keepdim=True))[:, None]
        differences = grid.flatten(1)[:, None] - neighbours
        if rows.missing.any():
            differences *= ~rows.missing.flatten(1)[:, None]
        weights, residual, _ = rebuild(differences, near.closeness)
        variance = mix @ neighbours.sub_(mix @ neighbours).square_()
        return residual.view_as(grid), variance.view_as(grid), near.rows, weights

    def errors(self, rows: Rows) -> Tensor:
        """(N, kinds of window): the worst of each."""
        residual, variance, *_ = self._fit(rows)
        residual *= (variance + self.floor).rsqrt()
        return torch.stack([window.errors(residual).amax((1, 2, 3)) for window in self.windows], 1)

    @staticmethod
    def terms(excess: Tensor) -> Tensor:
        """What each error adds to the score: only the greatest counts."""
        return excess * functional.one_hot(excess.argmax(1), excess.shape[1])

    def explain(self, rows: Rows, terms: Tensor) -> tuple[Tensor, Tensor]:
        """Each value's part of the error in the windows that count, and the example as its neighbours rebuild it."""
        residual, variance, near, weights = self._fit(rows)
        residual *= (variance + self.floor).rsqrt()
        parts, worst = residual.square(), terms.argmax(1)
        for number in worst.unique().tolist():
            parts[worst == number] *= self.windows[number].focus(residual[worst == number])
        expected = weights[:, None] @ as_float(self.reference.values[near]).flatten(2)
        return parts.view_as(rows.values), self._possible(expected.view_as(rows.values))

    def _possible(self, expected: Tensor) -> Tensor:
        return expected.clamp(0, 1)

    def reason(self, values: Tensor, where: Tensor, expected: Tensor, categories: dict[str, tuple[str, ...]]) -> str:
        """The place that adds most to one picture's score, counted from 0."""
        heat = where.sum(0)
        down = _stretch(heat.amax(1))
        across = _stretch(heat[down[0] : down[1] + 1].amax(0))
        change = (where * (values - expected)).sum(0)[down[0] : down[1] + 1, across[0] : across[1] + 1].sum()
        place = f"rows {down[0]} to {down[1]}, columns {across[0]} to {across[1]}"
        return f"{'lighter' if change > 0 else 'darker'} than expected in {place}"


class Signals(Pictures):
    """A signal is a picture of one line."""

    def _grid(self, values: Tensor) -> Tensor:
        kind = self.reference.model.kind
        scaled = (values - torch.tensor(kind.centre)).div_(kind.scale[0]).clamp_(-MAX_STANDARDIZED, MAX_STANDARDIZED)
        return scaled[..., None, None, :]

    def _possible(self, expected: Tensor) -> Tensor:
        return expected

    def reason(self, values: Tensor, where: Tensor, expected: Tensor, categories: dict[str, tuple[str, ...]]) -> str:
        """The stretch that adds most to one signal's score, counted from 0."""
        first, last = _stretch(where)
        change = (values - expected).nan_to_num()[first : last + 1]
        how = "rougher" if change.sum().abs() < change.abs().sum() / 2 else "higher" if change.sum() > 0 else "lower"
        return f"{how} than expected in " + (f"samples {first} to {last}" if last > first else f"sample {first}")


def _stretch(heat: Tensor, gap: int = 3) -> tuple[int, int]:
    """The first and last place of the hot run around the peak, which may have short gaps."""
    hot = (heat >= SPOT * heat.max()).nonzero()[:, 0]
    run = (hot.diff(prepend=hot[:1]) > gap).cumsum(0)
    places = hot[run == run[heat[hot].argmax()]]
    return int(places[0]), int(places[-1])
