"""A model's encoding of all its images: found on disk, or made."""

import hashlib
import json
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from aeviz.processes import report_progress
from aeviz.store.dataset_encodings import ABOUT, CODES, FILE_NAMES, MAX_RANKED, RANKINGS, SHIPPED_FOLDER, EncodingFiles
from aeviz.ui.features.explore.images import Images, images_key, is_built_in, load_images, thumbnail_shape
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.server.visit import Refused

if TYPE_CHECKING:
    from torch import Tensor

VERSION = 1  # of an encoding's files; another makes the cache start afresh
MAX_POINTS, MAX_VALUES = 1_000_000, 2**25  # images, and images times latents; past either, a sample is shown


def outdated(entry: ModelEntry) -> Refused:
    return Refused(409, f"{entry.name} or its images have changed. Reload the page.")


@dataclass(frozen=True)
class Encoding:
    """One model on one set of images. A point is an image's place in it."""

    entry: ModelEntry
    files: EncodingFiles
    images_key: Hashable

    def about(self) -> dict[str, Any]:
        """What the page is told first. Images count as held out only if this very model was not trained on them."""
        about, card = json.loads(self.files.read(ABOUT)), self.entry.card
        training_split, whole = about.pop("trainedOn"), about.pop("whole", None)
        is_split_true = card.data.held_out if is_built_in(self.entry) else card.data.fingerprint == training_split
        if len(about["splits"]) > 1 and not is_split_true:
            about["splits"] = [["all", about["total"]]]
        warning = f"{self.entry.name} was not trained on exactly these images: they have changed, or it saw only some."
        is_quiet = card.data.fingerprint in (training_split, whole) or self.entry.live or is_built_in(self.entry)
        return about | {"key": self.files.key, "warning": "" if is_quiet else warning}

    def images(self) -> Images:
        """Read again if the cache has dropped them. It may take minutes."""
        images = load_images(self.entry, self.images_key)
        if not is_built_in(self.entry) and images.digest != self.about()["images"]:
            raise outdated(self.entry)
        return images


def rows_on_map(entry: ModelEntry, total: int) -> "Tensor":
    """The row of the data for each point."""
    import torch

    from aeviz.analysis.neighbours import sample

    most = min(MAX_POINTS, MAX_VALUES // entry.card.recipe.latents)

    def make() -> "Tensor":
        return torch.arange(total) if total <= most else torch.from_numpy(sample(total, most))

    return entry.server.cache.get_or_make(("rows on map", total, most), make)


def _files(entry: ModelEntry, *identity: object) -> EncodingFiles:
    key = hashlib.sha256(repr((VERSION, MAX_POINTS, MAX_VALUES, *identity)).encode()).hexdigest()[:32]
    shipped = entry.folder / SHIPPED_FOLDER if entry.folder and entry.is_shipped else None
    return EncodingFiles(key, entry.server.settings.home, shipped)


def saved_files(entry: ModelEntry, images: Images | None = None) -> EncodingFiles:
    """Where a saved model's encoding is, or will be. Built-in data go by their name, and need not be read for this."""
    data = images.digest if images and not is_built_in(entry) else entry.card.recipe.data
    return _files(entry, entry.card.weights_sha256, data, entry.card.recipe.k)


def stored_encoding(entry: ModelEntry) -> Encoding | None:
    """That of a saved model on built-in data, if it is on disk. This takes no time, and no torch."""
    if entry.folder and is_built_in(entry) and (files := saved_files(entry)).find(ABOUT):
        return Encoding(entry, files, images_key(entry))
    return None


def open_encoding(entry: ModelEntry) -> Encoding:
    """The encoding of its images as they are now. It reads and encodes them if they are new."""
    if stored := stored_encoding(entry):
        return stored
    key = images_key(entry)
    images = load_images(entry, key)
    files = saved_files(entry, images) if entry.folder else None
    if (earlier := entry.server.cache.get(("encoding", entry))) and earlier.images_key == key:
        files = earlier.files
    if files is None or not files.find(ABOUT):
        files = _encode(entry, images)
    return entry.server.cache.put(("encoding", entry), Encoding(entry, files, key))


def _encode(entry: ModelEntry, images: Images) -> EncodingFiles:
    import safetensors.torch
    import torch

    from aeviz.analysis.dataset_encoding import basis_of, encode_rows

    def report(fraction: float) -> None:
        report_progress(working="Encoding the images", fraction=fraction)

    data, rows = images.data, rows_on_map(entry, len(images.data))
    columns = encode_rows(entry.model(), data.pixels, rows, report)
    known = {
        "basis": basis_of(columns["codes"]),
        "labels": None if data.labels is None else data.labels.cpu()[rows].int(),
        "factors": None if data.factors is None else data.factors.cpu()[rows].float(),
        "rows": None if len(rows) == len(data) else rows.to(torch.uint32),
        "order": None if images.order is None else images.order[rows].to(torch.uint32),
    }
    content = safetensors.torch.save(columns | {name: values for name, values in known.items() if values is not None})
    if entry.live:  # it may be any function, so it is known by what it computes
        files = _files(entry, hashlib.sha256(content).hexdigest(), images.digest)
    else:
        files = saved_files(entry, images)
    files.write(CODES, content)
    if images.files:
        files.write(FILE_NAMES, json.dumps([images.file(row) for row in rows.tolist()]).encode())
    files.write(ABOUT, json.dumps(_about(images, len(rows))).encode())  # last, since it says that the rest is there
    return files


def _about(images: Images, points: int) -> dict[str, Any]:
    data = images.data
    classes = 0 if data.labels is None else int(data.labels.max()) + 1
    factors = 0 if data.factors is None else data.factors.shape[1]
    return {
        "images": images.digest,
        "count": points,
        "total": len(data),
        "words": {
            "labels": data.label_names or [str(label) for label in range(classes)],
            "factors": data.factor_names or [f"factor {k + 1}" for k in range(factors)],
        },
        "name": images.name,
        "splits": list(images.splits.items()),
        "trainedOn": images.fingerprints.get("train"),
        "whole": images.fingerprints.get("all"),
        "hasFiles": bool(images.files),
        "thumbnail": thumbnail_shape(data.shape),
    }


def write_rankings(encoding: Encoding) -> None:
    """For each score of the audit, the `points` that rank highest and their `scores`."""
    import numpy as np

    from aeviz.analysis.audit import audit

    data, done = encoding.images().data, 0
    rows = rows_on_map(encoding.entry, len(data))
    data = data if len(rows) == len(data) else data[rows]

    def count(batch: int) -> None:
        nonlocal done
        done += batch
        report_progress(working="Ranking the images", fraction=done / len(data) if done < len(data) else None)

    found = audit(encoding.entry.model(), data, count)
    arrays: dict[str, np.ndarray] = {}
    for name, scores in {"error": found.error, "outlier": found.outlier, "doubt": found.doubt}.items():
        points = np.argsort(-scores, kind="stable")
        if name == "doubt" and data.labels is not None:
            points = points[data.labels.cpu().numpy()[points] >= 0]
        points = points[:MAX_RANKED]
        arrays |= {f"{name}.points": points.astype(np.int32), f"{name}.scores": scores[points]}
    encoding.files.write_arrays(RANKINGS, arrays)
