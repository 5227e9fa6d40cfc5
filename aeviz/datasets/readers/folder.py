"""Image files, with sub-folders as labels. `train` and `test` folders are taken as the split."""

import collections
import os
from collections.abc import Callable

import numpy as np
import torch
from PIL import ExifTags, Image

from aeviz.datasets.base import Dataset, class_labels
from aeviz.datasets.readers import limits
from aeviz.datasets.readers.entries import SPLIT_WORDS, Entry
from aeviz.errors import AevizError
from aeviz.images.opening import GREY_MODES, ImageTooLarge, fit_picture, header_of, open_image

Shape = tuple[int, int, int]


def decode_all(
    entries: list[Entry], shape: Shape, enough: int, prepare: Callable[[Image.Image], Image.Image] = lambda image: image
) -> tuple[torch.Tensor, list[Entry]]:
    """The pixels of the files that can be read, and which those are. One image is unpacked at a time."""
    limits.require_holdable(len(entries) * shape[0] * shape[1] * shape[2])
    pixels = np.empty((len(entries), *shape), np.uint8)
    read: list[Entry] = []
    for entry in entries:
        try:
            with entry.open() as file:
                pixels[len(read)] = fit_picture(prepare(open_image(file, enough)), shape)
        except AevizError:
            continue
        read.append(entry)
    if not read:
        raise AevizError("None of its images can be read: they are damaged or cut off.")
    return torch.from_numpy(pixels[: len(read)]), read


def _survey(entries: list[Entry]) -> tuple[list[Entry], Shape]:
    """From the headers alone: which files are images, and the shape to hold them in, which is the commonest."""
    images, colour = [], False
    sizes: collections.Counter[tuple[int, int]] = collections.Counter()
    for entry in entries:
        try:
            with entry.opener() as file, header_of(file) as image:
                sideways = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
                sizes[(image.width, image.height) if sideways else (image.height, image.width)] += 1
                colour |= image.mode not in GREY_MODES
        except ImageTooLarge as error:
            raise ImageTooLarge(f"{'/'.join(entry.parts)}: {error}") from None
        except AevizError:
            continue
        images.append(entry)
    if not images:
        raise AevizError(f"None of its {len(entries)} files is an image, an array or a table of pixels.")
    (height, width), count = sizes.most_common(1)[0]
    if count <= len(images) / 2:  # no size leads: a square of the typical shorter side
        height = width = min(int(np.median([min(size) for size in sizes.elements()])), limits.REDUCED_SIDE)
    return images, (3 if colour else 1, *limits.held_size(height, width))


def read(name: str, entries: list[Entry]) -> tuple[Dataset, torch.Tensor]:
    """All images, and a mask of those in a test folder. Other files and damaged images are skipped and counted."""
    images, shape = _survey([entry for entry in entries if not entry.is_litter])
    pixels, images = decode_all(images, shape, 2 * max(shape[1:]))
    if shape[0] == 3 and all((part[:, :1] == part[:, 1:]).all() for part in pixels.split(1024)):
        pixels = pixels[:, :1].contiguous()  # grey pictures that were saved as colour
    shared = len(os.path.commonprefix([entry.parts[:-1] for entry in images]))  # noqa: RUF071 (of tuples)
    folders = [entry.parts[shared:-1] for entry in images]
    splits = [SPLIT_WORDS.get(folder[0].lower()) if folder else None for folder in folders]
    if "train" not in splits:
        splits = [None] * len(images)
    classes = [next(iter(folder[bool(split) :]), "(none)") for folder, split in zip(folders, splits, strict=True)]
    labels, label_names = class_labels(classes) if len(set(classes)) > 1 else (None, ())
    data = Dataset(name, pixels, labels, label_names=label_names, skipped=len(entries) - len(images))
    return data, torch.tensor([split == "test" for split in splits])
