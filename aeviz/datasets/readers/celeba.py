"""A user's copy of CelebA: the central 148 pixels of each aligned face, at 64×64."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from aeviz.datasets.readers import text
from aeviz.datasets.readers.entries import Entry, file_entry
from aeviz.datasets.readers.folder import decode_files
from aeviz.datasets.readers.listing import Listing
from aeviz.datasets.readers.task import Marked, Task, each_image, listed

FOLDER, CROP, SIDE, ALIGNED_WIDTH = "img_align_celeba", 148, 64, 178
PARTITIONS = ("list_eval_partition.txt", "list_eval_partition.csv")
CREDIT = "CelebA (Liu et al., 2015)"


def faces_among(name: str, pictures: list[Entry]) -> list[Entry]:
    """The pictures in CelebA's image folder, which may be the folder `name` itself."""
    return [entry for entry in pictures if name == FOLDER or f"/{FOLDER}/" in f"/{entry.path}"]


def lists_beside(path: Path) -> list[Entry]:
    """CelebA's lists, where its image folder or ZIP was given itself. Kaggle's copy nests that folder twice."""
    path = path.absolute()
    above = path.parent.parent if path.parent.name in (FOLDER, "Img") else path.parent
    found = [*above.glob("list_*"), *above.glob("Eval/list_*"), *above.glob("Anno/list_*")]
    return [file_entry(each) for each in sorted(found) if each.suffix in (".txt", ".csv") and each.is_file()]


def read(task: Task, faces: list[Entry], partition: Entry | None, listing: Listing | None) -> Marked:
    """All faces, and a mask of the test partition (2). The validation partition (1) is trained on."""
    task.note(f"This is CelebA, so the central {CROP} pixels of each face are kept.")
    sized = replace(
        task, name="celeba", options=task.options.model_copy(update={"size": task.options.size or (SIDE,) * 2})
    )
    data, counts = decode_files(faces, sized, CROP / ALIGNED_WIDTH)
    labels = each_image([listing.labels.get(face.path) for face in faces], counts) if listing else None
    data = task.labelled(replace(data, credit=CREDIT), labels, listed(listing.sources if listing else []))
    if partition is None:
        task.note(f"No {PARTITIONS[0]} lies beside the faces.")
        return data, None
    task.note(f"The test images are partition 2 of {partition.path}.")
    found = (re.match(r'\W*(\w+)\.\w+"?[ \t,;]+"?2\b', line) for _, line in text.lines(partition))
    tested = {match[1] for match in found if match}
    return data, torch.from_numpy(np.repeat([face.name.partition(".")[0] in tested for face in faces], counts))
