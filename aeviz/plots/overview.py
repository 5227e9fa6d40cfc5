"""A model on some data at a glance: the map of their codes, and what each latent changes. For reports and for paper."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from torch import Tensor

from aeviz.analysis import metadata, projection
from aeviz.analysis.neighbours import sample
from aeviz.datasets import Data, Dataset
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.plots import examples, paper
from aeviz.plots.style import COLOURS
from aeviz.store.checkpoints import held_out
from aeviz.store.overwriting import require_not_input

MAX_POINTS, MAX_CODE_VALUES = 5000, 2**24
MIN_FOR_TSNE = 50  # points
MAX_SWEPT, MAX_KEYED = 10, 30  # latents; categories
QUANTILES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)


@dataclass(frozen=True, eq=False)
class Overview:
    """Of a seeded sample of the data. A spatial code counts as the mean of each of its channels."""

    model: Autoencoder
    data: Dataset
    given_names: dict[int, str]  # of latents

    @cached_property
    def rows(self) -> np.ndarray:
        size = self.model.encode(self.data.values[:1]).numel()
        return sample(len(self.data), min(MAX_POINTS, max(MIN_FOR_TSNE, MAX_CODE_VALUES // size)))

    @cached_property
    def shown(self) -> Dataset:
        return self.data[self.rows]

    @cached_property
    def codes(self) -> Tensor:
        codes = self.model.encode(self.shown.values).cpu()
        return codes.reshape(*codes.shape[:2], -1).mean(2)

    @cached_property
    def columns(self) -> list[metadata.Column]:
        """The labels, factors and metadata. The labels are left out where a column of the metadata repeats them."""
        columns = metadata.known_columns(self.shown)
        if self.shown.labels is not None and any(each.texts() == columns[0].texts() for each in columns[1:]):
            repeated = next(each for each in columns[1:] if each.texts() == columns[0].texts())
            renamed = metadata.Column(repeated.name, "category", columns[0].values, columns[0].names)
            return [renamed, *(each for each in columns[1:] if each is not repeated)]
        return columns

    @cached_property
    def associations(self) -> metadata.Associations:
        return metadata.associations(self.codes.numpy(), self.columns)

    @cached_property
    def swept(self) -> list[int]:
        """The latents in use, those that vary most first."""
        spreads, order = self.codes.std(0, correction=0).sort(descending=True, stable=True)
        return order[spreads >= metadata.USED_FROM * spreads[0]][:MAX_SWEPT].tolist()

    def name_of(self, latent: int) -> str:
        name = self.given_names.get(latent)
        return f"z{latent + 1}" + (f": {name}" if name else "")

    @cached_property
    def map(self) -> tuple[np.ndarray, tuple[str, str]]:
        """Points (N, 2), and the names of the axes."""
        if self.codes.shape[1] == 2:
            return self.codes.numpy(), (self.name_of(0), self.name_of(1))
        if len(self.codes) < MIN_FOR_TSNE or self.codes.shape[1] == 1:
            return projection.pca(self.codes).numpy(), ("principal axis 1", "principal axis 2")
        return projection.tsne(self.codes).numpy(), ("t-SNE 1", "t-SNE 2")

    def map_figure(self, colour: str | None = None) -> Figure:
        """Coloured by the column of that name, or else by the first that can be."""
        usable = {each.name: each for each in self.columns if each.type != "text"}
        if colour is not None and colour not in usable:
            raise AevizError(f"No column {colour!r} can colour the map. These can: {', '.join(usable) or 'none'}.")
        column = usable[colour] if colour else next(iter(usable.values()), None)
        points, (across, up) = self.map
        figure, (axes,) = paper.panels(1, 1, 6.5, 5.2)
        size = float(np.clip(12_000 / len(points), 3, 25))
        is_known = np.zeros(len(points), bool) if column is None else ~np.isnan(column.values)

        def draw(rows: np.ndarray, colours: str | np.ndarray) -> PathCollection:
            return axes.scatter(points[rows, 0], points[rows, 1], size, c=colours, linewidths=0)

        draw(~is_known, "#9a9ca6" if column else paper.FIRST)
        if column and column.type == "category":
            numbers = np.unique(column.values[is_known]).astype(int)
            dots = [draw(column.values == n, COLOURS[n % len(COLOURS)]) for n in numbers]
            names = [paper.as_text(column.names[n]) for n in numbers[:MAX_KEYED]]
            look = {"frameon": False, "markerscale": 6 / size**0.5, "ncols": 1 + (len(names) > 15)}
            figure.legend(dots[:MAX_KEYED], names, title=paper.as_text(column.name), loc="outside right upper", **look)
        elif column:
            shades = draw(is_known, column.values[is_known])
            key = figure.colorbar(shades, label=paper.as_text(column.name))
            if column.type == "date":
                ticks = np.linspace(*shades.get_clim(), 5)
                days = ticks.astype("datetime64[ms]").astype("datetime64[D]")
                key.set_ticks(ticks.tolist(), labels=[str(day) for day in days])
        title = f"{len(points):,} {self.data.kind.noun}s of {self.data.name}, by {self.model.recipe.name}"
        axes.set(title=paper.as_text(title), xlabel=paper.as_text(across), ylabel=paper.as_text(up))
        return figure

    def traversal_figure(self) -> Figure:
        """From the most typical example, each latent in turn runs through the values that it takes on the data."""
        typical = int((self.codes - self.codes.median(0).values).square().sum(1).argmin())
        x, model = self.shown.values[typical, None], self.model
        start, lines = model.encode(x).cpu(), []
        labels = model.classify(x) if model.can("classify") else None
        for latent in self.swept:
            values = self.codes[:, latent]
            steps = values.quantile(torch.tensor(QUANTILES)) - values[typical]
            z = torch.cat([start] * len(steps))
            z[:, latent] += steps.reshape(-1, *[1] * (z.ndim - 2))
            lines.append(model.decode(z, labels))
        names, columns = list(map(self.name_of, self.swept)), [f"{quantile:.0%}" for quantile in QUANTILES]
        return examples.grid(torch.stack(lines), model.kind, names, columns)


def _overview(model: Autoencoder, path: Path, data: Data | None) -> Overview:
    shown = held_out(model, data)
    require_not_input(path, shown.origin.source if shown.origin else "")
    return Overview(model, shown, {})


def save_map(
    model: Autoencoder, path: str | os.PathLike[str], data: Data | None = None, colour: str | None = None
) -> None:
    """Write the map of up to 5,000 codes, by default of the test data, as SVG, PDF or PNG. `colour` names a column."""
    path = Path(path).expanduser()
    paper.write_plot(_overview(model, path, data).map_figure(colour), path)


def save_traversals(model: Autoencoder, path: str | os.PathLike[str], data: Data | None = None) -> None:
    """Write a grid with a row for each latent in use, as SVG, PDF or PNG."""
    path = Path(path).expanduser()
    paper.write_plot(_overview(model, path, data).traversal_figure(), path)
