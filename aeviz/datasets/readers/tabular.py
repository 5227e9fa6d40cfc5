"""Text and Parquet files as a table, as signals or as vectors: one file, or several with the same columns."""

import contextlib
from dataclasses import replace

import numpy as np
import pyarrow.parquet
import torch

from aeviz.datasets.base import image_names
from aeviz.datasets.readers import kinds, pieces, sheets, text, vectors
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.sheets import Sheet
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError


def decided(entry: Entry, task: Task) -> Task:
    """The task, with the kind that this file's titles and first rows show."""
    if task.kind:
        return task
    if entry.suffix == ".parquet":
        with entry.open() as file:
            first = next(pyarrow.parquet.ParquetFile(file).iter_batches(8, use_threads=False), None)
        titles, rows = (first.schema.names, [list(row.values()) for row in first.to_pylist()]) if first else ([], [])
    elif entry.suffix == ".jsonl":
        titles, *rows = text.rows(entry, text.OPENING_ROWS)
    else:
        titles, rows = (head := sheets.head_of(entry, task)).titles, head.rows
    if not rows:
        raise AevizError("It has no rows.")
    return kinds.decided(titles, rows, task)


def _sheets(entries: list[Entry], task: Task, stack: contextlib.ExitStack) -> dict[Entry, Sheet]:
    ends = np.cumsum([0, *(entry.stored_size() for entry in entries)]).tolist()

    def sheet(entry: Entry, done: int) -> Sheet:
        try:
            if entry.suffix == ".parquet":
                return sheets.of_parquet(entry, stack)
            return sheets.of_text(entry, task, lambda at: task.report(done + at, ends[-1]), vectors.sure_values)
        except AevizError as error:
            raise AevizError(f"{entry.path}: {error}") from None

    return {entry: sheet(entry, done) for entry, done in zip(entries, ends, strict=False)}


def read(task: Task, entries: list[Entry], texts: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All rows, and the files that were used. `texts` may hold the labels."""
    train, test = pieces.by_split(entries)
    with contextlib.ExitStack() as stack:
        found = _sheets(train + test, task, stack)
        titles = set(found[train[0]].titles)
        if any(set(found[entry].titles) != titles for entry in train):
            raise AevizError(f"It has several tables: {listed([each.path for each in train], 8)}. Give one of them.")
        # A competition keeps one column of its test table to itself.
        needed = titles - {vectors.label_title(found[train[0]].titles, task)}
        lacking = [entry for entry in test if not needed <= set(found[entry].titles)]
        task.leave_out(f"it lacks columns of {train[0].path}", [entry.path for entry in lacking])
        kept = {entry.path: sheet for entry, sheet in found.items() if entry not in lacking}
        data, held_out = vectors.from_sheet(sheets.stacked(kept), task)
    counts = {path: sheet.count for path, sheet in kept.items()}
    data, label_files = replace(data, files=image_names(counts.items())), list[Entry]()
    if len(kept) > 1:
        task.note(f"The rows come from {listed(kept)}.")
        data = data.with_metadata({"file": np.repeat(list(counts), list(counts.values()))})
    if data.labels is None and task.label_column is None and (len(kept) > 1 or texts):
        data, label_files = pieces.labelled(data, task, counts, [each for each in texts if each not in entries])
    if held_out is None:
        held_out = torch.arange(len(data)) >= sum(found[entry].count for entry in train)
    return (data, held_out), [*found, *label_files]
