"""The process that makes one file of a survey from its codes. It answers in lines of JSON, and imports no torch."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy

from aeviz.analysis import neighbours
from aeviz.analysis.neighbours import OnProgress
from aeviz.errors import AevizError
from aeviz.store.surveys import MAX_RANKED, SurveyFiles, read_tensors

Tensors = dict[str, np.ndarray]


def embedding(survey: Tensors, on_progress: OnProgress = float) -> Tensors:
    """`points`: the t-SNE map, with each axis scaled to 16 bits."""
    places = neighbours.embed(survey["codes"].astype(np.float32), on_progress, max(1, (os.cpu_count() or 1) - 1))
    places -= places.min(0)
    return {"points": (65535 * (places / np.maximum(places.max(0), 1e-30))).round().astype(np.uint16)}


def changes(left: Tensors, right: Tensors, on_progress: OnProgress = float) -> Tensors:
    """`kept`: the neighbours that each left point keeps, or −1 if it is not compared; `ranked`: those most changed."""
    rows = [survey.get("rows", np.arange(len(survey["codes"]))) for survey in (left, right)]
    _, *shared = np.intersect1d(rows[0], rows[1], return_indices=True)
    if len(shared[0]) < 2:
        raise AevizError("Neighbours can be compared for 2 images or more.")
    a, b = (points[neighbours.sample(len(points), neighbours.MAX_FITTED)] for points in shared)
    kept = np.full(len(rows[0]), -1, np.int32)
    codes = left["codes"][a].astype(np.float32), right["codes"][b].astype(np.float32)
    kept[a], order = neighbours.changed(*codes, on_progress)
    return {"kept": kept, "ranked": a[order[:MAX_RANKED]].astype(np.int32)}


JOBS: dict[str, Callable[..., Tensors]] = {"embedding": embedding, "changes": changes}


def _say(**message: object) -> None:
    try:
        print(json.dumps(message), flush=True)
    except BrokenPipeError:  # the server is gone
        os._exit(1)


def main() -> None:
    """Do the job that the argument describes."""
    order = json.loads(sys.argv[1])
    try:
        surveys = [read_tensors(Path(path)) for path in order["surveys"]]
        made = JOBS[order["job"]](*surveys, lambda share: _say(share=share))
        SurveyFiles(order["key"]).write(order["name"], safetensors.numpy.save(made))
    except AevizError as error:
        _say(error=str(error))
    except KeyboardInterrupt:
        os._exit(130)


if __name__ == "__main__":
    main()
