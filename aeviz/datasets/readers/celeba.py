"""A user's copy of CelebA: the central 148 pixels of each aligned face, at 64×64."""

import re

import torch
from PIL import Image

from aeviz.datasets.base import Dataset
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.folder import decode_all

FOLDER, CROP, SIDE, ALIGNED_WIDTH = "img_align_celeba", 148, 64, 178
CREDIT = "CelebA (Liu et al., 2015)"


def faces_among(name: str, entries: list[Entry]) -> list[Entry]:
    """The files in CelebA's image folder, which may be the folder `name` itself."""
    return [entry for entry in entries if FOLDER in (name, *entry.parts[:-1]) and not entry.is_litter]


def _central(image: Image.Image) -> Image.Image:
    side = min(round(CROP * image.width / ALIGNED_WIDTH), image.height)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    return image.crop((left, top, left + side, top + side))


def read(name: str, entries: list[Entry]) -> tuple[Dataset, torch.Tensor]:
    """All faces, and a mask of the test partition (2). The validation partition (1) is trained on."""
    tested = set()
    for entry in entries:
        if entry.name in ("list_eval_partition.txt", "list_eval_partition.csv"):
            with entry.open() as file:
                tested = set(re.findall(r'(\w+)\.\w+"?[ \t,;]+"?2\b', file.read().decode(errors="replace")))
    files = faces_among(name, entries)
    pixels, faces = decode_all(files, (3, SIDE, SIDE), ALIGNED_WIDTH, _central)
    data = Dataset("celeba", pixels, credit=CREDIT, skipped=len(files) - len(faces))
    return data, torch.tensor([face.name.partition(".")[0] in tested for face in faces])
