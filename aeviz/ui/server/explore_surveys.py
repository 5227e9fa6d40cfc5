"""A model's survey of its images: found on disk, or made in short turns while a page asks for it."""

import functools
import gzip
import hashlib
import json
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aeviz.store.surveys import MAX_RANKED, SHIPPED_FOLDER, SurveyFiles
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.explore_images import Images, Working, images_of, is_built_in, thumbnail_shape

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.analysis.survey import Surveyor

VERSION = 1  # of a survey's files; another makes the cache start afresh
MAX_POINTS, MAX_VALUES = 1_000_000, 2**25  # images, and images times latents; past either, a sample is shown
SECONDS_PER_TURN, MAX_UNDER_WAY = 0.4, 8

_surveyors: "weakref.WeakKeyDictionary[Item, tuple[str, Surveyor]]" = weakref.WeakKeyDictionary()
_live_keys: "weakref.WeakKeyDictionary[Item, str]" = weakref.WeakKeyDictionary()


def _key(*parts: object) -> str:
    return hashlib.sha256(repr((VERSION, MAX_POINTS, MAX_VALUES, *parts)).encode()).hexdigest()[:32]


def files_of(item: Item) -> SurveyFiles | None:
    """Where its survey is, or will be. A live model's weights have no hash, so its place follows from its codes."""
    if item.live:
        return SurveyFiles(_live_keys[item]) if item in _live_keys else None
    shipped = item.folder / SHIPPED_FOLDER if item.folder and item.is_shipped else None
    images = item.card.recipe.data if is_built_in(item) else images_of(item).digest
    return SurveyFiles(_key(item.card.weights_sha256, images, item.card.recipe.k), shipped)


def surveyed(item: Item) -> SurveyFiles | None:
    """Its files, once the survey is whole."""
    files = files_of(item)
    return files if files and files.find("about.json") else None


def changes_name(other: SurveyFiles) -> str:
    """The file that compares a survey's neighbours with another's."""
    return f"changes-{other.key}.bin"


def about(item: Item, files: SurveyFiles) -> dict[str, Any]:
    """What the page is told first."""
    told = json.loads(gzip.decompress(files.read("about.json")))
    is_other = told.pop("trainedOn") != item.card.data.fingerprint and not item.live and not is_built_in(item)
    warning = f"{item.name} was not trained on exactly these images: they have changed since, or it saw only some."
    return told | {"key": files.key, "warning": warning if is_other else ""}


@functools.lru_cache(maxsize=8)
def rows_of(total: int, latents: int) -> "Tensor":
    """The rows of the data that are on the map."""
    import torch

    if total <= (most := min(MAX_POINTS, MAX_VALUES // latents)):
        return torch.arange(total)
    from aeviz.analysis.neighbours import sample

    return torch.from_numpy(sample(total, most))


def _finish(item: Item, images: Images, surveyor: "Surveyor") -> None:
    import safetensors.torch
    import torch

    from aeviz.analysis.survey import basis_of

    data, rows = images.data, surveyor.rows
    known = {
        "basis": basis_of(surveyor.columns["codes"]),
        "labels": None if data.labels is None else data.labels.cpu()[rows].int(),
        "factors": None if data.factors is None else data.factors.cpu()[rows].float(),
        "rows": None if len(rows) == len(data) else rows.to(torch.uint32),
        "order": None if images.order is None else images.order[rows].to(torch.uint32),
    }
    content = safetensors.torch.save(surveyor.columns | {name: it for name, it in known.items() if it is not None})
    if item.live:
        _live_keys[item] = _key(hashlib.sha256(content).hexdigest(), images.digest)
    files = files_of(item)
    assert files
    classes = 0 if data.labels is None else int(data.labels.max()) + 1
    factors = 0 if data.factors is None else data.factors.shape[1]
    words = {
        "labels": data.label_names or [str(label) for label in range(classes)],
        "factors": data.factor_names or [f"factor {k + 1}" for k in range(factors)],
    }
    told = {"images": images.digest, "count": len(rows), "total": len(data), "words": words}
    told |= {
        "name": images.name,
        "splits": list(images.splits.items()),
        "trainedOn": images.trained_on,
    }
    told |= {"hasFiles": bool(images.files), "thumbnail": thumbnail_shape(data.shape)}
    files.write("survey.bin", content)
    if images.files:
        files.write("files.json", json.dumps([images.file(row) for row in rows.tolist()]).encode())
    files.write("about.json", json.dumps(told).encode())  # last, since it says that the survey is whole


def next_turn(item: Item) -> Callable[[], Working | None]:
    """The work that advances a survey for a moment, and says how far it is unless it is done. It runs the model."""
    images = images_of(item)

    def turn() -> Working | None:
        from aeviz.analysis.survey import Surveyor

        digest, surveyor = _surveyors.pop(item, ("", None))
        if not surveyor or digest != images.digest:
            rows = rows_of(len(images.data), item.card.recipe.latents)
            surveyor = Surveyor(item.model(), images.data.pixels, rows)
        until = time.monotonic() + SECONDS_PER_TURN
        while surveyor.share < 1 and time.monotonic() < until:
            surveyor.step()
        if surveyor.share == 1:
            _finish(item, images, surveyor)
            return None
        for abandoned in list(_surveyors)[:-MAX_UNDER_WAY]:
            _surveyors.pop(abandoned, None)
        _surveyors[item] = images.digest, surveyor
        return Working("Encoding the images", surveyor.share, soon=True)

    return turn


def rankings(item: Item, images: Images, on_progress: Callable[[float], object] = float) -> bytes:
    """For each score of the audit, the `points` that rank highest and their `scores`. It runs the model."""
    import numpy as np
    import safetensors.numpy

    from aeviz.analysis.audit import audit
    from aeviz.devices import using

    data, rows, done = images.data, rows_of(len(images.data), item.card.recipe.latents), 0
    data = data if len(rows) == len(data) else data[rows]

    def count(batch: int) -> None:
        nonlocal done
        done += batch
        on_progress(done / len(data))

    with using((model := item.model()).device):
        found = audit(model, data, count)
    tensors: dict[str, np.ndarray] = {}
    for name, scores in {"error": found.error, "outlier": found.outlier, "doubt": found.doubt}.items():
        points = np.argsort(-scores, kind="stable")
        if name == "doubt" and data.labels is not None:
            points = points[data.labels.cpu().numpy()[points] >= 0]
        points = points[:MAX_RANKED]
        tensors |= {f"{name}.points": points.astype(np.int32), f"{name}.scores": scores[points]}
    return safetensors.numpy.save(tensors)
