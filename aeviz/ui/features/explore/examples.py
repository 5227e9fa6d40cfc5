"""The examples that a model is explored on: its own, or an upload. Reading them may take minutes."""

import hashlib
import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aeviz.analysis.metadata import Column, frame_columns
from aeviz.analysis.neighbours import sample
from aeviz.errors import AevizError
from aeviz.processes import report_progress
from aeviz.recipes.kinds import Shape
from aeviz.recipes.schema import Reading, Recipe
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.models.summaries import built_in_data

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Dataset

THUMBNAIL_SIDE = 64
LABELS_COMPARED = 1000


@dataclass(frozen=True, eq=False)
class Examples:
    """Every split of a data set, the training examples first."""

    data: "Dataset"
    splits: dict[str, int]  # how many examples each has
    fingerprints: dict[str, str]  # of each split and of "all", as a card would have them
    name: str = ""  # of built-in data
    order: "Tensor | None" = None  # each example's row in `load_dataset(source, "all")`, unless that is its own

    @classmethod
    def of(cls, data: "Dataset", parts: "dict[str, Dataset]") -> "Examples":
        splits = {name: len(part) for name, part in parts.items()}
        return cls(data, splits, {name: part.fingerprint for name, part in parts.items()})

    @cached_property
    def _columns(self) -> list[Column]:
        return [] if self.data.metadata is None else frame_columns(self.data.metadata)

    @cached_property
    def label_column(self) -> Column | None:
        """The column of the metadata that the labels were taken from."""
        if self.data.labels is None or not self._columns:
            return None
        rows = sample(len(self.data), LABELS_COMPARED)
        labels = self.data[rows].label_texts()
        return next((column for column in self._columns if column[rows].texts() == labels), None)

    @cached_property
    def metadata(self) -> list[Column]:
        """All other columns."""
        return [column for column in self._columns if column is not self.label_column]

    @cached_property
    def digest(self) -> str:
        """Of the values, labels, factors, file names and metadata."""
        data, fingerprints = self.data, [self.fingerprints[name] for name in self.splits]
        digest = hashlib.sha256(repr((data.shape, data.label_names, self.splits, fingerprints)).encode())
        for values in (data.labels, data.factors):
            digest.update(b"-" if values is None else values.cpu().numpy().tobytes())
        for text in (*data.files, *data.columns, *data.categories.values()):
            digest.update(repr(text).encode())
        for column in self.metadata:
            digest.update(repr((column.name, column.names)).encode() + column.values.tobytes())
        return digest.hexdigest()[:32]

    @property
    def nbytes(self) -> int:
        metadata = self.data.metadata
        return self.data.values.nbytes + (0 if metadata is None else 2 * int(metadata.memory_usage().sum()))

    def content(self, rows: list[int], shape: Shape) -> bytes:
        """Some examples at this shape, as the data set holds them: a byte for a pixel, a float32 for a value."""
        from torch.nn.functional import interpolate

        each = (self.data.values[row : row + 1].cpu() for row in rows)
        if shape != self.data.shape:
            each = (interpolate(image.float(), shape[1:], mode="area").round().byte() for image in each)
        return b"".join(example.numpy().tobytes() for example in each)


def thumbnail_shape(shape: Shape) -> Shape:
    """The shape at which examples travel to the map and the galleries. Only a height and a width are reduced."""
    scale = THUMBNAIL_SIDE / max(THUMBNAIL_SIDE, *shape[1:], 0)
    return shape[0], *(max(1, round(scale * side)) for side in shape[1:])


def is_built_in(entry: ModelEntry) -> bool:
    """Whether its examples are a data set that comes with aeviz, and so are nobody's own."""
    recipe, is_given = entry.card.recipe, entry.live and entry.live.data is not None
    return not is_given and not recipe.size and built_in_data(entry.card) == recipe.data


def _source(entry: ModelEntry) -> "Dataset | Recipe":
    """The examples that `aeviz.show` was given or else the model's own, or a recipe that says how to read them."""
    from aeviz.datasets import Dataset

    recipe, kind, given = entry.card.recipe, entry.card.kind, entry.live.data if entry.live else None
    if isinstance(given, Dataset):
        return given
    if isinstance(given, str | os.PathLike):
        like_its_own = {"kind": kind.name, "label_column": recipe.label_column} if kind.columns else {}
        is_its_own = recipe.data in (str(given), str(Path(given).expanduser().absolute()))
        return recipe if is_its_own else Recipe(data=str(given), size=recipe.size, **like_its_own)
    if recipe.data:
        return recipe
    if entry.live and entry.live.model.test_data:
        return entry.live.model.test_data
    nouns = f"{kind.noun}s"
    raise AevizError(
        f"{entry.name} does not know where its {nouns} are: they were in memory, or it came from someone else. "
        f"To explore them, call aeviz.show(model, {nouns})."
    )


def _report(fraction: float | None) -> None:
    report_progress(working="Reading the data", fraction=fraction)


def _read(entry: ModelEntry, recipe: Recipe) -> Examples:
    """In the order in which `aeviz audit` takes them, so that both rank alike."""
    import torch

    from aeviz.datasets import NAMED, splits_of
    from aeviz.datasets.base import joined, split_by
    from aeviz.datasets.readers.detect import read_path

    _report(None)
    known = entry.card.kind if entry.card.kind.columns else None
    if recipe.data in NAMED:
        train, test = splits_of(recipe, kind=known)
        return replace(Examples.of(joined(train, test), {"train": train, "test": test}), name=recipe.data)
    if not os.path.exists(path := Path(recipe.data).expanduser()):
        raise AevizError(f"{path.name} has been moved, renamed or removed. To give them, call aeviz.show(model, data).")
    whole, held_out = read_path(path, Reading.checked(**recipe.reading), _report, known)
    fingerprint = whole.fingerprint
    numbered = replace(whole, values=torch.arange(len(whole)), files=[], metadata=None)
    order = joined(*split_by(numbered, held_out, recipe.split_seed)).values
    train, test = split_by(whole, held_out, recipe.split_seed)
    whole.values[len(train) :] = test.values  # the training examples have moved up in place, so none is held twice
    examples = Examples.of(whole.with_rows(order, whole.values), {"train": train, "test": test})
    return replace(examples, order=order, fingerprints=examples.fingerprints | {"all": fingerprint})


def examples_key(entry: ModelEntry, upload: str = "") -> Hashable:
    """The cache's key for the examples as they are now. For a path it looks at every file, so ask once per page."""
    if is_built_in(entry) and not upload:
        return "examples", entry.card.recipe.data
    from aeviz.datasets import files_stamp

    source = Recipe(data=upload) if upload else _source(entry)
    if not isinstance(source, Recipe):
        return "examples", source
    try:
        stamp = files_stamp(source.data)
    except (OSError, AevizError):  # reading them says what is wrong
        stamp = None
    kind = entry.card.kind
    read_for = entry if upload else repr((kind.columns, kind.categories))
    return "examples", source.data, source.split_seed, repr(source.reading), read_for, stamp


def _misfit(entry: ModelEntry, data: "Dataset") -> str:
    """How the examples' shape differs from the one that the model takes, if it does."""
    found, wanted = ("×".join(map(str, shape)) for shape in (data.shape, entry.card.shape))
    return "" if found == wanted else f"they are {found}, and it takes {wanted}"


def read_upload(entry: ModelEntry, path: Path) -> Examples:
    """All that a file holds, in its order, as the model takes it."""
    _report(None)
    data = entry.model().dataset(path)
    if misfit := _misfit(entry, data):
        raise AevizError(f"The {data.kind.noun}s of {path.name} do not fit {entry.name}: {misfit}.")
    return Examples.of(data, {"all": data})


def load_examples(entry: ModelEntry, key: Hashable, upload: str = "") -> Examples:
    """The model's examples, or those at the path `upload`, from the cache if that has them under `key`."""
    source, nouns = Path(upload) if upload else _source(entry), f"{entry.card.kind.noun}s"

    def make() -> Examples:
        if isinstance(source, Path):
            return read_upload(entry, source)
        if not isinstance(source, Recipe):
            return Examples.of(source, {source.origin.split if source.origin else "all": source})
        try:
            return _read(entry, source)
        except AevizError as error:
            raise AevizError(f"The {nouns} of {entry.name} cannot be read. {error}") from None

    is_read = isinstance(source, Recipe | Path)  # else they are in memory anyway, and cost the cache nothing
    examples = entry.server.cache.get_or_make(key, make, lambda made: made.nbytes if is_read else 0)
    if misfit := _misfit(entry, examples.data):
        raise AevizError(f"The {nouns} of {entry.name} have changed: {misfit}.")
    return examples
