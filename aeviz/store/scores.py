"""What an audit or a screen found, as a table with the user's metadata."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np

from aeviz.analysis.audit import Audit
from aeviz.analysis.screening import Findings
from aeviz.datasets import Dataset
from aeviz.store.spreadsheets import write_table


def write_audit(path: Path, found: Audit, train: Dataset, test: Dataset) -> None:
    """A row for each example of both splits, which were audited in this order."""
    labels, names = train.label_texts() + test.label_texts(), train.label_names
    columns: dict[str, Iterable[object]] = {
        "file": [*_files(train, "/train"), *_files(test, "/test")],
        "split": ["train"] * len(train) + ["test"] * len(test),
        "label": labels,
        "error": found.error.tolist(),
        "outlier": found.outlier.tolist(),
        "doubt": [doubt if label else "" for doubt, label in zip(found.doubt.tolist(), labels, strict=True)],
        "suspected": ["" if rival < 0 else names[rival] if names else rival for rival in found.suspected.tolist()],
    }
    _write(path, columns, train, test)


def write_findings(path: Path, found: Findings) -> None:
    """A row for each example, in the order of the data. Those that are flagged have their reasons."""
    flagged = np.flatnonzero(found.flagged)
    reasons = dict(zip(flagged.tolist(), found.reasons(flagged), strict=True))
    columns: dict[str, Iterable[object]] = {
        "file": _files(found.data),
        "score": found.score.tolist(),
        "flagged": found.flagged.tolist(),
        "reasons": [reasons.get(row, "") for row in range(len(found.data))],
    }
    _write(path, columns | ({} if found.data.labels is None else {"label": found.data.label_texts()}), found.data)


def _files(data: Dataset, split: str = "") -> Sequence[str]:
    return data.files or [f"{data.name}{split}[{row}]" for row in range(len(data))]  # built-in data have none


def _write(path: Path, columns: Mapping[str, Iterable[object]], *parts: Dataset) -> None:
    """These columns, then the metadata. One of the user's that has the name of one of ours gets another."""
    table = dict(columns)
    for column in parts[0].meta.columns:
        name = str(column)
        if name == "label" and list(map(str, _cells(parts, column))) == table.get(name):
            continue
        while name in table:
            name += " (data)"
        table[name] = _cells(parts, column)
    write_table(path, itertools.chain([list(table)], zip(*table.values(), strict=True)))


def _cells(parts: Iterable[Dataset], column: str) -> Iterator[object]:
    """A column of metadata with every digit that it has, and a missing cell empty."""
    for cells in (part.meta[column] for part in parts):
        for cell, is_missing in zip(cells.array, cells.isna(), strict=True):
            is_fraction = isinstance(cell, float | np.floating)
            yield "" if is_missing else Decimal(str(cell).removesuffix(".0")) if is_fraction else str(cell)
