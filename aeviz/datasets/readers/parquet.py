"""Parquet files with a column of pictures or arrays, as Hugging Face publishes data sets."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from aeviz.datasets.base import Dataset
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import limits, names, pieces
from aeviz.datasets.readers.columns import SPLIT_TITLES, label_position
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.memory import read_items
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError


def read(task: Task, entries: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All pictures, and the files that were used."""
    import pyarrow.parquet as pq

    train, test = pieces.by_split(entries)
    if len(folders := sorted({entry.folder for entry in train})) > 1:
        raise AevizError(f"It has several data sets: {listed(folders)}. Give one of them.")
    rows, splits = dict[str, int](), list[Any]()
    for entry in reversed(train + test):
        with entry.open() as file:
            about = pq.read_metadata(file)
        limits.require_within(max([0, *(about.row_group(i).total_byte_size for i in range(about.num_row_groups))]))
        rows = {entry.path: about.num_rows} | rows
    # The `datasets` library stores the names of classes beside their numbers, where −1 is a hidden label.
    features = json.loads((about.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    classes = {key: dict(enumerate(each["names"])) for key, each in features.items() if "names" in each}
    schema = about.schema.to_arrow_schema()
    pictures = [each.name for each in schema if "binary" in str(each.type)]
    if len(classes) == 1 and label_position(schema.names, task.label_column) is None:
        task = task.but(label_column=task.options.label_column or next(iter(classes)))

    def items() -> Iterator[dict[str, Any]]:
        splits.clear()
        for entry in train + test:
            with entry.open() as file:
                batches = pq.ParquetFile(file).iter_batches(64, use_threads=False)
                for row in (row for batch in batches for row in batch.to_pylist()):
                    row |= {key: titles.get(row.get(key)) for key, titles in classes.items()}
                    cells = [names.split_named(str(row[key])) for key in row if SPLIT_TITLES.fullmatch(key)]
                    splits.append("test" if entry in test or "test" in cells else "train")
                    row |= {key: cell.get("bytes") for key, cell in row.items() if isinstance(cell, dict)}
                    yield row | {key: row.get(key) or b"" for key in pictures}

    task.note(f"The images are the rows of {listed(rows)}.")
    (pixels, counts), labels = read_items(items, sum(rows.values()), task)
    kept = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    data = Dataset(task.name, pixels, files=FileSources(list(rows), list(rows.values()), kept))
    return task.marked(task.with_targets(data, labels, "their column"), [splits[i] for i in kept]), train + test
