"""One file for a colleague: the map of some data, what each latent changes, and the oddest examples."""

import os
from pathlib import Path

import numpy as np
import torch

from aeviz.analysis import metadata
from aeviz.analysis.screening import Findings, screen
from aeviz.analysis.screening.scorer import OnProgress
from aeviz.datasets import Data, Dataset
from aeviz.errors import AevizError
from aeviz.experiments.page import Html, data_block, own_file, page, picture, scrolling, table, tag
from aeviz.files import require_writable, write_file
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.plots import examples
from aeviz.plots.overview import Overview
from aeviz.plots.style import COLOURS, as_text
from aeviz.store.checkpoints import held_out
from aeviz.store.overwriting import require_not_input

ODDEST = 20
MAX_HINTED, MAX_COLOURING, MAX_TEXT = 8, 60, 80  # columns on hover and in the menu; characters of one value
MAX_GROUPS = 100  # categories of a column that colours the map


def _texts(column: metadata.Column) -> list[str]:
    return [text[:MAX_TEXT] for text in column.texts()]


def _names(data: Dataset, rows: np.ndarray) -> list[str]:
    return [data.files[row] if data.files else f"{data.kind.noun} {row}" for row in rows.tolist()]


def _colouring(column: metadata.Column) -> dict[str, object]:
    values = [None if np.isnan(value) else value for value in column.values.tolist()]
    colouring: dict[str, object] = {"name": as_text(column.name), "values": values}
    if column.type == "category":
        colouring["names"] = [as_text(name[:MAX_TEXT]) for name in column.names]
    if column.type == "date":
        ticks = np.linspace(np.nanmin(column.values), np.nanmax(column.values), 5)
        colouring["ticks"] = ticks.tolist(), ticks.astype("datetime64[ms]").astype("datetime64[D]").astype(str).tolist()
    return colouring


def _map(overview: Overview, found: Findings) -> list[Html]:
    score = metadata.Column("oddness", "number", found.score[overview.rows].astype(float).round(2))
    usable = [each for each in overview.columns if each.type != "text" and len(each.names) <= MAX_GROUPS]
    columns = [*(each for each in usable[:MAX_COLOURING] if not np.isnan(each.values).all()), score]
    hinted = [*overview.columns[:MAX_HINTED], score]
    lines = [[as_text(f"{column.name}: {text}") for text in _texts(column)] for column in hinted]
    hints = map("<br>".join, zip(map(as_text, _names(overview.data, overview.rows)), *lines, strict=True))
    points, axes = overview.map
    x, y = points.astype(float).round(4).T.tolist()
    content = {"x": x, "y": y, "hints": list(hints), "axes": list(map(as_text, axes)), "colours": COLOURS}
    noun, count = overview.data.kind.noun, len(overview.data)
    each = f"Each dot is one {noun}" + (f", of {len(x):,} drawn at random" if len(x) < count else "")
    choices = [tag("option", column.name) for column in columns]
    return [
        tag("h2", "Map"),
        tag("p", f"{each}. Dots that lie close are alike to the model. Point at one for its details."),
        tag("label", "Colour by ", tag("select", *choices, id="colour")),
        tag("div", id="map", role="group", aria_label=f"A map of {len(x):,} {noun}s"),
        data_block("points", content | {"columns": list(map(_colouring, columns))}),
        tag("script", own_file("map.js")),
    ]


def _latents(overview: Overview) -> list[Html]:
    noun, (columns, strengths, _) = overview.data.kind.noun, overview.associations
    parts = [
        tag("h2", "What each latent changes"),
        tag(
            "p",
            f"The model describes each {noun} by a few numbers, its latents. From a typical {noun}, each is moved in "
            "turn through the values that it takes on these data, from the 2nd percentile to the 98th.",
        ),
        scrolling("Traversals", picture(overview.traversal_figure(), "A grid with a row for each latent")),
    ]
    if not columns:
        return parts
    rows = [
        [column.name, *(tag("mark", f"{value:.2f}", style=f"--strength:{value**2 / 2:.2f}") for value in line)]
        for column, line in zip(columns[:MAX_COLOURING], strengths[:, overview.swept], strict=False)
    ]
    return [
        *parts,
        tag("h2", "Metadata against latents"),
        tag("p", "How closely each latent follows each column: a rank correlation, or 0 to 1 for a category."),
        table("Metadata against latents", ["Column", *map(overview.name_of, overview.swept)], rows),
    ]


def _comparison(model: Autoencoder, found: Findings, row: int) -> Html:
    """An example beside what its normal neighbours would have it be and, for a picture, where the two part."""
    shown = [as_float(found.data.values[row].cpu()), torch.from_numpy(found.expected[row])]
    if not model.kind.columns:
        where = torch.from_numpy(found.where[row]).sum(0)
        shown = [*(each.clamp(0, 1) for each in shown), (where / where.max().clamp(min=1e-30)).expand_as(shown[0])]
    names = ["found", "expected", "where"][: len(shown)]
    return picture(examples.grid(torch.stack(shown)[None], model.kind, columns=names), " beside ".join(names))


def _oddest(overview: Overview, found: Findings, oddest: Findings, rows: np.ndarray, against: str) -> list[Html]:
    noun = overview.data.kind.noun
    columns = Overview(overview.model, oddest.data, {}).columns[:MAX_HINTED]
    scores = [f"{score:.3g}, flagged" if score > oddest.threshold else f"{score:.3g}" for score in oddest.score]
    cells = {"Oddness": scores, "Why": oddest.reasons()}
    if overview.model.kind.shares_scale:
        cells["Picture"] = [_comparison(overview.model, oddest, row) for row in range(len(rows))]
    lines = zip(_names(overview.data, rows), *cells.values(), *map(_texts, columns), strict=True)
    flagged = f"{int(found.flagged.sum()):,} of {len(found.score):,} {noun}s are flagged, {against}."
    return [
        tag("h2", f"The oddest {noun}s"),
        tag("p", flagged, "" if overview.data.files else f" {noun.capitalize()}s count from 0."),
        *([tag("p", found.detection)] if found.detection else []),
        table(f"The oddest {noun}s", [noun.capitalize(), *cells, *(column.name for column in columns)], lines),
    ]


def report(
    model: Autoencoder,
    path: str | os.PathLike[str],
    data: Data | None = None,
    *,
    normal: Data | None = None,
    false_alarms: float = 0.01,
    names: dict[int, str] | None = None,
    on_progress: OnProgress = None,
) -> str:
    """Write one HTML file on `data`, by default the test data, and return a line that says what of them it holds.

    Oddness is measured against `normal`, or else against the data's own other examples. `names` are of latents.
    """
    path, data = Path(path).expanduser(), held_out(model, None) if data is None else model.dataset(data)
    if path.suffix.lower() not in (".html", ".htm"):
        raise AevizError(f"Cannot write {path.name!r}. Use a name that ends in .html.")
    reference = data if normal is None else model.dataset(normal)
    require_not_input(path, *(each.origin.source for each in (data, reference) if each.origin))
    require_writable(path)
    noun, rate = data.kind.noun, f"{100 * false_alarms:g}%"
    against = f"the oddest {rate} or so, since each is set against the others"
    if normal is not None:
        against = f"against {len(reference):,} normal ones, of which {rate} would be by chance"
    screening = screen(model, reference, false_alarms, on_progress=on_progress)
    found, overview = screening(data, on_progress=on_progress), Overview(model, data, names or {})
    rows = np.argsort(-found.score, kind="stable")[:ODDEST]
    holds = f"the metadata and codes of {len(overview.rows):,} {noun}s, and values of the {len(rows)} oddest"
    content = page(
        f"{data.name}, as {model.recipe.name} sees it",
        tag("p", f"{len(data):,} {noun}s. This file holds real data: {holds}."),
        *_map(overview, found),
        *_latents(overview),
        *_oddest(overview, found, screening(data[rows]), rows, against),
    )
    write_file(path, content)
    return f"It shows your data: {holds}. Send it only to people who may see them."
