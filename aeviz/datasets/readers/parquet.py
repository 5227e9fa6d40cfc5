"""Parquet files with a column of encoded pictures, as Hugging Face publishes data sets."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from aeviz.datasets.base import Dataset
from aeviz.datasets.file_sources import FileSources
from aeviz.datasets.readers import limits, names
from aeviz.datasets.readers.columns import chosen_column, named_label
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.pictures import SAMPLED, decode_all
from aeviz.datasets.readers.task import Marked, Task, counted, listed
from aeviz.errors import AevizError
from aeviz.images.decoding import Source

ROWS_PER_BATCH = 64


def _holds_pictures(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return kind.get_field_index("bytes") >= 0
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _picture_column(schema: pa.Schema) -> str:
    found = [each.name for each in schema if _holds_pictures(each.type)]
    if not found:
        raise AevizError(f"None of its columns holds encoded pictures. It has {listed(schema.names)}.")
    return next((name for name in found if name.lower() in names.IMAGE_WORDS), found[0])


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """For each column of classes, the names that the `datasets` library stores beside their numbers."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    return {name: each["names"] for name, each in features.items() if isinstance(each, dict) and "names" in each}


def _label_column(schema: pa.Schema, task: Task) -> str | None:
    header = tuple(schema.names)
    if (wanted := task.options.label_column) is not None and task.wants_labels:
        return header[chosen_column(wanted, header, len(header))]
    plain = [i for i, each in enumerate(schema) if not pa.types.is_nested(each.type) and not _holds_pictures(each.type)]
    classes = [header[i] for i in plain if header[i] in _class_names(schema)]
    named = named_label(header, plain)
    return header[named] if named is not None else classes[0] if len(classes) == 1 else None


def _labels(entry: Entry, column: str | None) -> list[object]:
    with entry.open() as file:
        table = pq.ParquetFile(file)
        if column not in table.schema_arrow.names:
            return [None] * table.metadata.num_rows
        if pa.types.is_nested(table.schema_arrow.field(column).type):
            raise AevizError(f"The column {column!r} has several values for each image, so it gives no classes.")
        values = table.read([column])[0].to_pylist()
    if titles := dict(enumerate(_class_names(table.schema_arrow).get(column or "", []))):
        return [titles.get(value) for value in values]  # a hidden label is −1
    return values


def _chosen(entries: list[Entry]) -> tuple[list[Entry], list[bool]]:
    """The pieces of one data set, and whether each is held out."""
    splits = {entry: names.split_named(*entry.path.split("/")) for entry in entries}
    train = [entry for entry in entries if splits[entry] == "train"]
    first = train or entries
    if len({entry.folder for entry in first}) > 1:
        raise AevizError(
            f"It has several data sets: {listed(sorted({each.folder for each in first}))}. Give one of them."
        )
    test = [entry for entry in entries if train and splits[entry] == "test"]
    return first + test, [False] * len(first) + [True] * len(test)


def read(task: Task, entries: list[Entry]) -> tuple[Marked, list[Entry]]:
    """All pictures, and the files that were used."""
    entries, tested = _chosen(entries)
    rows, schemas, unpacked = [], [], 0
    for entry in entries:
        with entry.open() as file:
            about = pq.read_metadata(file)
        rows.append(about.num_rows)
        schemas.append(about.schema.to_arrow_schema())
        unpacked = max([unpacked, *(about.row_group(i).total_byte_size for i in range(about.num_row_groups))])
    limits.require_unpackable(unpacked)
    column, label = _picture_column(schemas[0]), _label_column(schemas[0], task)

    def every() -> Iterator[Source]:
        for entry in entries:
            with entry.open() as file:
                for batch in pq.ParquetFile(file).iter_batches(ROWS_PER_BATCH, columns=[column], use_threads=False):
                    for cell in batch[0].to_pylist():
                        yield entry.path, (cell["bytes"] if isinstance(cell, dict) else cell) or b""

    def sources(step: int) -> Iterator[Source]:
        """Rows cannot be skipped cheaply, so the sample is the first ones."""
        return (source for _, source in zip(range(sum(rows) if step == 1 else SAMPLED), every(), strict=False))

    paths = [entry.path for entry in entries]
    task.note(f"The {sum(rows):,} images are the column {column!r} of {listed(paths)}.")
    pixels, counts = decode_all(sources, sum(rows), task)
    kept = np.repeat(np.arange(sum(rows), dtype=np.int32), counts)
    data = Dataset(task.name, pixels, files=FileSources(paths, rows, kept), skipped=counts.count(0))
    if data.skipped:
        task.note(f"Left out, as damaged or empty: {counted(data.skipped, 'row')}.")
    if unused := [name for name in schemas[0].names if name not in (column, label)]:
        advice = "; label_column= makes one the label" if label is None else ""
        task.note(f"Left out, as neither the pictures nor the label: the columns {listed(unused)}{advice}.")
    values = [value for entry in entries for value in _labels(entry, label)]
    data = task.labelled(data, [values[row] for row in kept], f"the column {label!r}")
    return (data, torch.from_numpy(np.repeat(tested, rows)[kept])), entries
