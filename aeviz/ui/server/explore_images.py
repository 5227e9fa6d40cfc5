"""The images that a model is explored on. Reading them may take minutes, so a thread of its own does it."""

import contextlib
import hashlib
import itertools
import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading, Recipe
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.summaries import built_in_data

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Dataset

MAX_IDLE_BYTES = 2**28  # of pixels that stay in memory beside those read last
THUMBNAIL_SIDE = 64
SECONDS_A_FAULT_STANDS = 3  # so that everyone who waits is told; after that, asking tries again


class Working(Exception):
    """What is asked for is under way. `soon` means that it advances only while it is asked for."""

    def __init__(self, working: str, share: float | None = None, soon: bool = False) -> None:
        self.progress = {"working": working, "share": share, "soon": soon}


@dataclass(frozen=True, eq=False)
class Images:
    """Every split of a data set."""

    data: "Dataset"
    splits: dict[str, int]  # how many images each has, in the order of the rows
    files: list[Sequence[str]]  # of each split; empty for images that came from none
    digest: str  # of the pixels, labels, factors and file names
    trained_on: str | None  # the fingerprint of the training split
    name: str = ""  # of built-in data
    order: "Tensor | None" = None  # each image's row in `load_dataset(source, "all")`, unless that is its own

    def file(self, row: int) -> str:
        """Where an image came from."""
        for files in self.files:
            if row < len(files):
                return files[row]
            row -= len(files)
        return ""


def thumbnail_shape(shape: tuple[int, int, int]) -> tuple[int, int, int]:
    """The shape at which images of this shape travel to the map and the galleries."""
    channels, height, width = shape
    scale = min(1, THUMBNAIL_SIDE / max(height, width))
    return channels, max(1, round(scale * height)), max(1, round(scale * width))


def pixels_of(images: Images, rows: list[int], shape: tuple[int, int, int]) -> bytes:
    """Some images at this shape, a byte for each value."""
    from torch.nn.functional import interpolate

    each = (images.data.pixels[row : row + 1].cpu() for row in rows)
    if shape != images.data.shape:
        each = (interpolate(image.float(), shape[1:], mode="area").round().byte() for image in each)
    return b"".join(image.numpy().tobytes() for image in each)


def is_built_in(item: Item) -> bool:
    """Whether its images are a data set that comes with aeviz, and so are nobody's own."""
    recipe = item.card.recipe
    return item.data is None and not recipe.size and built_in_data(item.card) == recipe.data


def _described(data: "Dataset", parts: "dict[str, Dataset]") -> Images:
    splits, files = {name: len(part) for name, part in parts.items()}, [part.files for part in parts.values()]
    pixels = [part.fingerprint for part in parts.values()]
    digest = hashlib.sha256(repr((data.shape, data.label_names, splits, pixels)).encode())
    for column in (data.labels, data.factors):
        digest.update(b"-" if column is None else column.cpu().numpy().tobytes())
    for file in itertools.chain(*files):
        digest.update(repr(file).encode())
    trained_on = parts["train"].fingerprint if "train" in parts else None
    return Images(data, splits, [*files] if all(files) else [], digest.hexdigest()[:32], trained_on)


@dataclass(eq=False)
class _Reading:
    share: float | None = None
    images: Images | None = None
    fault: str = "The images cannot be read, perhaps for lack of memory."  # if there are none in the end
    asked: float = field(default_factory=time.monotonic)
    ended: float = 0.0


_from_files: dict[Any, _Reading] = {}
_given: "weakref.WeakKeyDictionary[Item, _Reading]" = weakref.WeakKeyDictionary()
_lists, _one_at_a_time = threading.Lock(), threading.Lock()


def _in_memory(item: Item) -> "Dataset | None":
    """A live model's images, unless a name or a path gives them."""
    if item.data is None and item.live and not item.card.recipe.data:
        return item.live[0].test_data
    return None if isinstance(item.data, str | os.PathLike) else cast("Dataset | None", item.data)


def _recipe(item: Item) -> Recipe:
    """The model's own, or one that names the data that `aeviz.show` was given."""
    recipe, given = item.card.recipe, item.data
    if not isinstance(given, str | os.PathLike) or recipe.data in (
        str(given),
        str(Path(given).expanduser().absolute()),
    ):
        return recipe
    return Recipe(data=str(given), size=recipe.size)


def _from_path(recipe: Recipe, on_progress: Callable[[float], None]) -> Images:
    """In the order in which `aeviz audit` takes them, so that both rank alike."""
    import torch

    from aeviz.datasets.base import joined, split_by
    from aeviz.datasets.readers.detect import read_path

    if not os.path.exists(path := Path(recipe.data).expanduser()):
        raise AevizError(f"{path.name} has been moved, renamed or removed. To give them, call aeviz.show(model, data).")
    whole, held_out = read_path(path, Reading.checked(**recipe.reading), on_progress)
    numbers = split_by(replace(whole, pixels=torch.arange(len(whole))), held_out, recipe.split_seed)
    train, test = split_by(whole, held_out, recipe.split_seed)
    whole.pixels[len(train) :] = test.pixels  # the training images have moved up in place, so none is held twice
    images = _described(replace(joined(*numbers), pixels=whole.pixels), {"train": train, "test": test})
    return replace(images, order=joined(*numbers).pixels)


def _read(item: Item, on_progress: Callable[[float], None]) -> Images:
    from aeviz.datasets import NAMED, as_dataset, splits_of
    from aeviz.datasets.base import joined

    if (given := _in_memory(item)) is not None:
        data = as_dataset(given, "all", size=item.card.recipe.size)
        return _described(data, {data.origin.split if data.origin else "all": data})
    if (recipe := _recipe(item)).data not in NAMED:
        return _from_path(recipe, on_progress)
    train, test = splits_of(recipe)
    return replace(_described(joined(train, test), {"train": train, "test": test}), name=recipe.data)


def _make_room() -> None:
    with _lists:
        held = 0
        for key, reading in sorted(_from_files.items(), key=lambda entry: -entry[1].asked):
            if reading.images and (held := held + reading.images.data.pixels.numel()) > MAX_IDLE_BYTES:
                del _from_files[key]


def _work(item: Item, reading: _Reading) -> None:
    with _one_at_a_time:
        _make_room()
        try:
            reading.images = _read(item, lambda share: setattr(reading, "share", share))
        except AevizError as error:
            reading.fault = f"The images of {item.name} cannot be read. {error}"
        finally:
            reading.ended = time.monotonic()


def _source(item: Item) -> tuple[Any, ...]:
    """What tells one reading of a model's files from another."""
    recipe, changed = _recipe(item), None
    if not recipe.data:
        raise AevizError(
            f"{item.name} was trained on images in memory, which are not saved with it. "
            "To explore them, call aeviz.show(model, images)."
        )
    if not is_built_in(item):
        with contextlib.suppress(OSError, ValueError):  # reading them then says what is wrong
            changed = os.stat(os.path.expanduser(recipe.data)).st_mtime_ns
    return recipe.data, recipe.split_seed, repr(recipe.reading), changed


def images_of(item: Item) -> Images:
    """Those that `aeviz.show` was given, or else those that the model's card names. It raises `Working` meanwhile."""
    readings: Any = _from_files if _in_memory(item) is None else _given
    key = _source(item) if readings is _from_files else item
    with _lists:
        reading, now = readings.get(key), time.monotonic()
        if not reading or (reading.ended and not reading.images and now - reading.ended > SECONDS_A_FAULT_STANDS):
            reading = readings[key] = _Reading()
            threading.Thread(target=_work, args=(item, reading), daemon=True).start()
        reading.asked = now
    if not reading.ended:
        raise Working("Reading the images", reading.share)
    if not reading.images:
        raise AevizError(reading.fault)
    if reading.images.data.shape != item.card.shape:
        found, wanted = ("×".join(map(str, shape)) for shape in (reading.images.data.shape, item.card.shape))
        raise AevizError(f"The images of {item.name} have changed: they are {found}, and it takes {wanted}.")
    return reading.images
