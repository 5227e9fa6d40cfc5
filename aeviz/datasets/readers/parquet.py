"""Parquet files with a column of pictures or arrays, as Hugging Face publishes data sets."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from aeviz.datasets.base import Dataset, Split, image_names
from aeviz.datasets.readers import limits, pieces
from aeviz.datasets.readers.columns import SPLIT_TITLES, label_position, splits_in
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.memory import read_items
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError


def _plain_columns(schema: Any) -> list[str]:
    return [each.name for each in schema if not re.search("binary|list|struct|map|extension", str(each.type))]


def as_text(entry: Entry) -> Entry | None:
    """A file of plain cells, or `metadata.parquet` without its nested columns, as a text table. None for any other."""
    import pyarrow.parquet as pq
    from pyarrow import csv

    with entry.open() as file:
        stored, content = pq.ParquetFile(file), io.BytesIO()
        about, schema = stored.metadata, stored.schema_arrow
        limits.require_within(max([0, *(about.row_group(i).total_byte_size for i in range(about.num_row_groups))]))
        if (plain := _plain_columns(schema)) != schema.names and entry.name != "metadata.parquet":
            return None
        limits.require_within(held=about.num_rows * len(plain))
        csv.write_csv(stored.read(plain), content)
    return Entry(entry.path, content.getvalue(), io.BytesIO, content.tell())


def read(task: Task, entries: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All pictures, and the files that were used."""
    import pandas as pd
    import pyarrow.parquet as pq

    train, test = pieces.by_split(entries)
    if len(folders := sorted({entry.folder for entry in train})) > 1:
        raise AevizError(f"It has several data sets: {listed(folders)}. Give one of them.")
    rows, splits, schemas, others = dict[str, int](), list[Split | None](), [], []
    for entry in train + test:
        with entry.open() as file:
            stored = pq.ParquetFile(file)
            others.append(stored.read(_plain_columns(stored.schema_arrow)).to_pandas(ignore_metadata=True))
        columns = {title: column.tolist() for title, column in others[-1].items() if SPLIT_TITLES.fullmatch(title)}
        schemas.append(stored.schema_arrow)
        rows[entry.path] = stored.metadata.num_rows
        splits += splits_in(columns, rows[entry.path], "test" if entry in test else "train", task)
    # The `datasets` library stores the names of classes beside their numbers, where −1 is a hidden label.
    features = json.loads((schemas[0].metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    classes = {key: dict(enumerate(each["names"])) for key, each in features.items() if "names" in each}
    pictures = [each.name for each in schemas[0] if "binary" in str(each.type)]
    if len(classes) == 1 and label_position(schemas[0].names, task.label_column) is None:
        task = task.but(label_column=task.options.label_column or next(iter(classes)))

    def items() -> Iterator[dict[str, Any]]:
        for entry in train + test:
            with entry.open() as file:
                batches = pq.ParquetFile(file).iter_batches(64, use_threads=False)
                for row in (row for batch in batches for row in batch.to_pylist()):
                    row |= {key: titles.get(row.get(key)) for key, titles in classes.items()}
                    row |= {key: cell.get("bytes") for key, cell in row.items() if isinstance(cell, dict)}
                    yield row | {key: row.get(key) or b"" for key in pictures}

    task.note(f"The images are the rows of {listed(rows)}.")
    (pixels, counts), labels = read_items(items, sum(rows.values()), task)
    kept, files = np.repeat(np.arange(len(counts)), counts), image_names(rows.items())
    data = Dataset(task.name, pixels, files=[files[i] for i in kept])
    metadata = pd.concat(others, ignore_index=True)
    named = {title: column.map(classes[title]) if title in classes else column for title, column in metadata.items()}
    data = data.with_metadata({title: column.iloc[kept] for title, column in named.items()})
    task.note_metadata(named)
    return task.marked(task.with_targets(data, labels, "their column"), [splits[i] for i in kept]), train + test
