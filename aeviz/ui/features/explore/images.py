"""The images that a model is explored on. Reading them may take minutes."""

import hashlib
import itertools
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.recipes.schema import Reading, Recipe
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.models.summaries import built_in_data

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Dataset

THUMBNAIL_SIDE = 64


@dataclass(frozen=True, eq=False)
class Images:
    """Every split of a data set, the training images first."""

    data: "Dataset"
    splits: dict[str, int]  # how many images each has
    files: list[Sequence[str]]  # of each split; empty for images that came from none
    digest: str  # of the pixels, labels, factors and file names
    fingerprints: dict[str, str]  # of "train" and of "all", as a card would have them
    name: str = ""  # of built-in data
    order: "Tensor | None" = None  # each image's row in `load_dataset(source, "all")`, unless that is its own

    @classmethod
    def of(cls, data: "Dataset", parts: "dict[str, Dataset]") -> "Images":
        splits, files = {name: len(part) for name, part in parts.items()}, [part.files for part in parts.values()]
        fingerprints = {name: part.fingerprint for name, part in parts.items()}
        digest = hashlib.sha256(repr((data.shape, data.label_names, splits, [*fingerprints.values()])).encode())
        for column in (data.labels, data.factors):
            digest.update(b"-" if column is None else column.cpu().numpy().tobytes())
        for file in itertools.chain(*files):
            digest.update(repr(file).encode())
        return cls(data, splits, [*files] if all(files) else [], digest.hexdigest()[:32], fingerprints)

    def file(self, row: int) -> str:
        """Where an image came from."""
        for files in self.files:
            if row < len(files):
                return files[row]
            row -= len(files)
        return ""

    def pixels(self, rows: list[int], shape: tuple[int, int, int]) -> bytes:
        """Some images at this shape, a byte for each value."""
        from torch.nn.functional import interpolate

        each = (self.data.pixels[row : row + 1].cpu() for row in rows)
        if shape != self.data.shape:
            each = (interpolate(image.float(), shape[1:], mode="area").round().byte() for image in each)
        return b"".join(image.numpy().tobytes() for image in each)


def thumbnail_shape(shape: tuple[int, int, int]) -> tuple[int, int, int]:
    """The shape at which images of this shape travel to the map and the galleries."""
    channels, height, width = shape
    scale = min(1, THUMBNAIL_SIDE / max(height, width))
    return channels, max(1, round(scale * height)), max(1, round(scale * width))


def is_built_in(entry: ModelEntry) -> bool:
    """Whether its images are a data set that comes with aeviz, and so are nobody's own."""
    recipe, is_given = entry.card.recipe, entry.live and entry.live.data is not None
    return not is_given and not recipe.size and built_in_data(entry.card) == recipe.data


def _source(entry: ModelEntry) -> "Dataset | Recipe":
    """The images that `aeviz.show` was given or else the model's own, or a recipe that says how to read them."""
    from aeviz.datasets import Dataset

    recipe, given = entry.card.recipe, entry.live.data if entry.live else None
    if isinstance(given, Dataset):
        return given
    if isinstance(given, str | os.PathLike):
        is_its_own = recipe.data in (str(given), str(Path(given).expanduser().absolute()))
        return recipe if is_its_own else Recipe(data=str(given), size=recipe.size)
    if recipe.data:
        return recipe
    if entry.live and entry.live.model.test_data:
        return entry.live.model.test_data
    raise AevizError(
        f"{entry.name} does not know where its images are: they were in memory, or it came from someone else. "
        "To explore them, call aeviz.show(model, images)."
    )


def _read(recipe: Recipe) -> Images:
    """In the order in which `aeviz audit` takes them, so that both rank alike."""
    import torch

    from aeviz.datasets import NAMED, splits_of
    from aeviz.datasets.base import joined, split_by
    from aeviz.datasets.readers.detect import read_path

    def report(fraction: float | None) -> None:
        report_progress(working="Reading the images", fraction=fraction)

    report(None)
    if recipe.data in NAMED:
        train, test = splits_of(recipe)
        return replace(Images.of(joined(train, test), {"train": train, "test": test}), name=recipe.data)
    if not os.path.exists(path := Path(recipe.data).expanduser()):
        raise AevizError(f"{path.name} has been moved, renamed or removed. To give them, call aeviz.show(model, data).")
    whole, held_out = read_path(path, Reading.checked(**recipe.reading), report)
    fingerprint = whole.fingerprint
    numbered = joined(*split_by(replace(whole, values=torch.arange(len(whole))), held_out, recipe.split_seed))
    train, test = split_by(whole, held_out, recipe.split_seed)
    whole.pixels[len(train) :] = test.pixels  # the training images have moved up in place, so none is held twice
    images = Images.of(replace(numbered, values=whole.pixels), {"train": train, "test": test})
    return replace(images, order=numbered.pixels, fingerprints=images.fingerprints | {"all": fingerprint})


def images_key(entry: ModelEntry) -> Hashable:
    """The cache's key for its images as they are now. For a path it looks at every file, so ask once per page."""
    if is_built_in(entry):
        return "images", entry.card.recipe.data
    from aeviz.datasets import files_stamp

    source = _source(entry)
    if not isinstance(source, Recipe):
        return "images", source
    try:
        stamp = files_stamp(source.data)
    except (OSError, AevizError):  # reading them says what is wrong
        stamp = None
    return "images", source.data, source.split_seed, repr(source.reading), stamp


def load_images(entry: ModelEntry, key: Hashable) -> Images:
    """Its images, from the cache if that has them under `key`."""
    source = _source(entry)

    def make() -> Images:
        if not isinstance(source, Recipe):
            return Images.of(source, {source.origin.split if source.origin else "all": source})
        try:
            return _read(source)
        except AevizError as error:
            raise AevizError(f"The images of {entry.name} cannot be read. {error}") from None

    is_read = isinstance(source, Recipe)  # else they are in memory anyway, and cost the cache nothing
    images = entry.server.cache.get_or_make(key, make, lambda made: made.data.pixels.nbytes if is_read else 0)
    if images.data.shape != entry.card.shape:
        found, wanted = ("×".join(map(str, shape)) for shape in (images.data.shape, entry.card.shape))
        raise AevizError(f"The images of {entry.name} have changed: they are {found}, and it takes {wanted}.")
    return images
