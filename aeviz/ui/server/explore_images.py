"""The images that a model is explored on. Reading them may take minutes, so a thread of its own does it."""

import contextlib
import hashlib
import itertools
import os
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from aeviz.errors import AevizError
from aeviz.ui.server.catalog import Item
from aeviz.ui.server.summaries import built_in_data

if TYPE_CHECKING:
    from aeviz.datasets import Data, Dataset

MOST_IDLE_BYTES = 2**28  # of pixels that stay in memory beside those read last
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
    return item.data is None and built_in_data(item.card) == item.card.recipe.data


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


def _given_to(item: Item) -> "Data | None":
    """A live model's images, unless its recipe names them."""
    has_own = item.data is None and item.live and not item.card.recipe.data
    return item.live[0].test_data if has_own and item.live else item.data


def _read(item: Item, reading: _Reading) -> Images:
    from aeviz.datasets import NAMED, as_dataset, splits_of
    from aeviz.datasets.base import joined

    recipe = item.card.recipe
    if (given := _given_to(item)) is not None:
        data = as_dataset(given, "all", size=recipe.size)
        return _described(data, {data.origin.split if data.origin else "all": data})
    train, test = splits_of(recipe, lambda share: setattr(reading, "share", share))
    if recipe.data in NAMED:
        return _described(joined(train, test), {"train": train, "test": test})
    # Splitting moved the training images up in place. The test images go behind them, so that none is held twice.
    pixels = train.pixels.as_strided((len(train) + len(test), *train.shape), train.pixels.stride())
    pixels[len(train) :] = test.pixels
    bare = (replace(part, pixels=part.pixels[:, :0]) for part in (train, test))
    return _described(replace(joined(*bare), pixels=pixels), {"train": train, "test": test})


def _make_room() -> None:
    with _lists:
        held = 0
        for key, reading in sorted(_from_files.items(), key=lambda entry: -entry[1].asked):
            if reading.images and (held := held + reading.images.data.pixels.numel()) > MOST_IDLE_BYTES:
                del _from_files[key]


def _work(item: Item, reading: _Reading) -> None:
    with _one_at_a_time:
        _make_room()
        try:
            reading.images = _read(item, reading)
        except AevizError as error:
            reading.fault = f"The images of {item.name} cannot be read. {error}"
        finally:
            reading.ended = time.monotonic()


def _source(item: Item) -> tuple[Any, ...]:
    """What tells one reading of a model's files from another."""
    recipe, changed = item.card.recipe, None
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
    readings: Any = _from_files if _given_to(item) is None else _given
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
