"""A model's encoding of all its examples, or of an upload: found on disk, or made."""

import hashlib
import json
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from aeviz.analysis.neighbours import sample
from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.store.dataset_encodings import (
    ABOUT,
    CODES,
    FILE_NAMES,
    MAX_RANKED,
    METADATA_BLOCK,
    RANKINGS,
    SHIPPED_FOLDER,
    EncodingFiles,
)
from aeviz.ui.features.explore.examples import Examples, examples_key, is_built_in, load_examples, thumbnail_shape
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.visit import Refused

VERSION = 1  # of an encoding's files; another makes the cache start afresh
MAX_POINTS, MAX_VALUES = 1_000_000, 2**25  # examples, and examples times latents; past either, a sample is shown


def outdated(entry: ModelEntry) -> Refused:
    return Refused(409, f"{entry.name} or its {entry.card.kind.noun}s have changed. Reload the page.")


@dataclass(frozen=True)
class Encoding:
    """One model on one set of examples. A point is an example's place in it."""

    entry: ModelEntry
    files: EncodingFiles
    examples_key: Hashable
    upload: str = ""  # the path of examples that are not the model's own

    @property
    def is_built_in(self) -> bool:
        return is_built_in(self.entry) and not self.upload

    def about(self) -> dict[str, Any]:
        """What the page is told first. Examples count as held out only if this very model was not trained on them."""
        about, card = {"columns": []} | json.loads(self.files.read(ABOUT)), self.entry.card
        training_split, whole = about.pop("trainedOn"), about.pop("whole", None)
        is_split_true = card.data.held_out if self.is_built_in else card.data.fingerprint == training_split
        if len(about["splits"]) > 1 and not is_split_true:
            about["splits"] = [["all", about["total"]]]
        is_quiet = card.data.fingerprint in (training_split, whole) or self.entry.live or self.is_built_in
        changed = f"exactly these {card.kind.noun}s: they have changed, or it saw only some"
        warning = "" if is_quiet or self.upload else f"{self.entry.name} was not trained on {changed}."
        return about | {"key": self.files.key, "warning": warning, "metadataBlock": METADATA_BLOCK}

    def examples(self) -> Examples:
        """Read again if the cache has dropped them. It may take minutes."""
        examples = load_examples(self.entry, self.examples_key, self.upload)
        if not self.is_built_in and examples.digest != self.about()["images"]:
            raise outdated(self.entry)
        return examples

    def rows(self) -> np.ndarray:
        """The row of the examples for each point."""
        return _rows_on_map(self.entry, self.about()["total"])

    def rows_of(self, points: list[int]) -> list[int]:
        rows = self.rows()
        if points and max(points) >= len(rows):
            raise AevizError(f"The map has {len(rows):,} points, counted from 0.")
        return rows[points].tolist()


def _rows_on_map(entry: ModelEntry, total: int) -> np.ndarray:
    most = min(MAX_POINTS, MAX_VALUES // entry.card.recipe.latents)
    return entry.server.cache.get_or_make(("rows on map", total, most), lambda: sample(total, most))


def _files(entry: ModelEntry, *identity: object, may_be_shipped: bool = False) -> EncodingFiles:
    key = hashlib.sha256(repr((VERSION, MAX_POINTS, MAX_VALUES, *identity)).encode()).hexdigest()[:32]
    shipped = entry.folder / SHIPPED_FOLDER if may_be_shipped and entry.folder and entry.is_shipped else None
    return EncodingFiles(key, entry.server.settings.home, shipped)


def saved_files(entry: ModelEntry, digest: str = "") -> EncodingFiles:
    """Where a saved model's encoding of the examples with this digest is, or will be. Built-in data need none."""
    card = entry.card
    return _files(entry, card.weights_sha256, digest or card.recipe.data, card.recipe.k, may_be_shipped=not digest)


def stored_encoding(entry: ModelEntry, upload: str = "") -> Encoding | None:
    """That of a saved model on built-in data, if it is on disk. This takes no time, and no torch."""
    if entry.folder and is_built_in(entry) and not upload and (files := saved_files(entry)).find(ABOUT):
        return Encoding(entry, files, examples_key(entry))
    return None


def open_encoding(entry: ModelEntry, upload: str = "") -> Encoding:
    """The encoding of the examples as they are now. It reads and encodes them if they are new."""
    if stored := stored_encoding(entry, upload):
        return stored
    key = examples_key(entry, upload)
    examples = load_examples(entry, key, upload)
    files = saved_files(entry, "" if is_built_in(entry) and not upload else examples.digest) if entry.folder else None
    if (earlier := entry.server.cache.get(("encoding", entry, upload))) and earlier.examples_key == key:
        files = earlier.files
    if files is None or not files.find(ABOUT):
        files = _encode(entry, examples, None if entry.live else files)
    return entry.server.cache.put(("encoding", entry, upload), Encoding(entry, files, key, upload))


def _encode(entry: ModelEntry, examples: Examples, files: EncodingFiles | None) -> EncodingFiles:
    import safetensors.torch
    import torch

    from aeviz.analysis.dataset_encoding import basis_of, encode_rows

    def report(fraction: float) -> None:
        report_progress(working=f"Encoding the {entry.card.kind.noun}s", fraction=fraction)

    data, rows = examples.data, torch.from_numpy(_rows_on_map(entry, len(examples.data)))
    columns = encode_rows(entry.model(), data.values, rows, report)
    known = {
        "basis": basis_of(columns["codes"]),
        "labels": None if data.labels is None else data.labels.cpu()[rows].int(),
        "factors": None if data.factors is None else data.factors.cpu()[rows].float(),
        "rows": None if len(rows) == len(data) else rows.to(torch.uint32),
        "order": None if examples.order is None else examples.order[rows].to(torch.uint32),
    }
    content = safetensors.torch.save(columns | {name: values for name, values in known.items() if values is not None})
    # A live model may be any function, so it is known by what it computes.
    files = files or _files(entry, hashlib.sha256(content).hexdigest(), examples.digest)
    files.write(CODES, content)
    if data.files:
        files.write(FILE_NAMES, json.dumps([data.files[row] for row in rows.tolist()]).encode())
    files.write(ABOUT, json.dumps(_about(examples, len(rows))).encode())  # last, since it says that the rest is there
    return files


def _listed_columns(examples: Examples) -> list[dict[str, Any]]:
    """The metadata and then, where each has a unit of its own, the inputs."""
    listed = [
        {"name": each.name, "type": each.type, "role": "metadata", "names": () if each.type == "text" else each.names}
        for each in examples.metadata
    ]
    for name in () if examples.data.kind.shares_scale else examples.data.columns:
        names = examples.data.categories.get(name, ())
        listed.append({"name": name, "type": "category" if names else "number", "role": "input", "names": names})
    return listed


def _about(examples: Examples, points: int) -> dict[str, Any]:
    data = examples.data
    classes = 0 if data.labels is None else int(data.labels.max()) + 1
    factors = 0 if data.factors is None else data.factors.shape[1]
    return {
        "images": examples.digest,
        "count": points,
        "total": len(data),
        "words": {
            "label": examples.label_column.name if examples.label_column else "label",
            "labels": data.label_names or [str(label) for label in range(classes)],
            "factors": data.factor_names or [f"factor {k + 1}" for k in range(factors)],
        },
        "columns": _listed_columns(examples),
        "name": examples.name,
        "splits": list(examples.splits.items()),
        "trainedOn": examples.fingerprints.get("train"),
        "whole": examples.fingerprints.get("all"),
        "hasFiles": bool(data.files),
        "thumbnail": thumbnail_shape(data.shape),
    }


def write_rankings(encoding: Encoding) -> None:
    """For each score of the audit, the `points` that rank highest and their `scores`; for doubt, their `rivals` too."""
    from aeviz.analysis.audit import audit

    data, rows, done = encoding.examples().data, encoding.rows(), 0
    data = data if len(rows) == len(data) else data[rows]

    def count(batch: int) -> None:
        nonlocal done
        done += batch
        report_progress(
            working=f"Ranking the {data.kind.noun}s", fraction=done / len(data) if done < len(data) else None
        )

    found = audit(encoding.entry.model(), data, count)
    arrays: dict[str, np.ndarray] = {}
    for name, scores in {"error": found.error, "outlier": found.outlier, "doubt": found.doubt}.items():
        points = np.argsort(-scores, kind="stable")
        if name == "doubt" and data.labels is not None:
            points = points[data.labels.cpu().numpy()[points] >= 0]
        points = points[:MAX_RANKED]
        arrays |= {f"{name}.points": points.astype(np.int32), f"{name}.scores": scores[points]}
    arrays["doubt.rivals"] = found.suspected[arrays["doubt.points"]].astype(np.int32)
    encoding.files.write_arrays(RANKINGS, arrays)
