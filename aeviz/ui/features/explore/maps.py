"""What is computed from codes alone: the t-SNE map, and how two models' neighbours differ. It imports no torch."""

import os
from typing import TYPE_CHECKING

from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.store.dataset_encodings import CODES, MAX_RANKED, TSNE, EncodingFiles

if TYPE_CHECKING:
    import numpy as np

Arrays = dict[str, "np.ndarray"]


def _report(fraction: float) -> None:
    report_progress(fraction=fraction)


def tsne_map(encoding: Arrays) -> Arrays:
    """`points`: the map, with each axis scaled to 16 bits."""
    from aeviz.analysis import neighbours

    places = neighbours.embed(encoding["codes"].astype("float32"), _report, max(1, (os.cpu_count() or 1) - 1))
    places -= places.min(0)
    return {"points": (65535 * (places / places.max(0).clip(min=1e-30))).round().astype("uint16")}


def comparison(left: Arrays, right: Arrays) -> Arrays:
    """`kept`: the neighbours that each left point keeps, or −1 if it is not compared; `ranked`: those most changed."""
    import numpy as np

    from aeviz.analysis import neighbours

    rows = [encoding.get("rows", np.arange(len(encoding["codes"]))) for encoding in (left, right)]
    _, *shared = np.intersect1d(rows[0], rows[1], return_indices=True)
    if len(shared[0]) < 2:
        raise AevizError("Neighbours can be compared for 2 examples or more.")
    a, b = (points[neighbours.sample(len(points), neighbours.MAX_FITTED)] for points in shared)
    kept = np.full(len(rows[0]), -1, np.int32)
    codes = left["codes"][a].astype(np.float32), right["codes"][b].astype(np.float32)
    kept[a], order = neighbours.changed(*codes, _report)
    return {"kept": kept, "ranked": a[order[:MAX_RANKED]].astype(np.int32)}


def write_tsne_map(files: EncodingFiles) -> None:
    files.write_arrays(TSNE, tsne_map(files.read_arrays(CODES)))


def write_comparison(files: EncodingFiles, other: EncodingFiles) -> None:
    files.write_arrays(other.comparison_name, comparison(files.read_arrays(CODES), other.read_arrays(CODES)))
