"""A data set in memory."""

import hashlib
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import torch
from torch import Tensor

from aeviz.errors import AevizError
from aeviz.images.display import summary, tile
from aeviz.recipes.kinds import IMAGES, Kind, Shape
from aeviz.recipes.schema import Reading

if TYPE_CHECKING:
    import pandas as pd

Split = Literal["train", "test"]
Part = Literal["train", "test", "all"]
TEST_FRACTION, MAX_TEST_IMAGES = 0.1, 10_000
UNLABELLED = -1
MAX_DISPLAYED, MAX_NAMED = 24, 12


@dataclass(frozen=True)
class Origin:
    """The arguments of the `load_dataset` call that some images were taken from."""

    source: str  # a name, or a full path
    split: Part
    seed: int = 0
    options: Reading = field(default_factory=Reading)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images or vectors with, where they are known, their class, their metadata and the factors that caused them."""

    name: str
    values: Tensor  # images (N, C, H, W) uint8, or vectors (N, F) float32 in the file's units with NaN where missing
    labels: Tensor | None = None  # (N,) int64, an index into label_names, or −1 for an image without one
    factors: Tensor | None = None  # (N, F) float32
    label_names: tuple[str, ...] = ()
    factor_names: tuple[str, ...] = ()
    credit: str = ""
    origin: Origin | None = None  # what these rows were taken from, perhaps among others; None for images in memory
    files: list[str] = field(default_factory=list)  # where each image came from, if from a file
    notes: tuple[str, ...] = ()  # each decision that the reader took
    kind: Kind = IMAGES
    metadata: "pd.DataFrame | None" = None  # see `meta`
    # Whether `origin` gives exactly these rows, in this order. No slice or `dataclasses.replace` inherits it.
    is_reloadable: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.files and len(self.files) != len(self):  # the values were replaced by others
            object.__setattr__(self, "files", [])
        if self.metadata is not None and len(self.metadata) != len(self):
            object.__setattr__(self, "metadata", None)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Tensor | np.ndarray | list[int]) -> "Dataset":
        if isinstance(rows, np.ndarray | list):  # such as an audit's order, or a view's selection
            rows = torch.from_numpy(np.array(rows, None if len(rows) else int))
        return self.with_rows(rows, self.values[rows])

    def loaded_from(self, origin: Origin) -> "Dataset":
        """The same images, marked as exactly those that `origin` gives."""
        data = replace(self, origin=origin)
        object.__setattr__(data, "is_reloadable", True)
        return data

    def with_rows(self, rows: slice | Tensor, values: Tensor) -> "Dataset":
        """These values, with the labels, factors, files and metadata of these rows."""
        numbers = torch.arange(len(self))[rows].flatten().numpy()
        return replace(
            self,
            values=values,
            labels=None if self.labels is None else self.labels[rows],
            factors=None if self.factors is None else self.factors[rows],
            files=[self.files[i] for i in numbers] if self.files else [],
            metadata=None if self.metadata is None else self.metadata.iloc[numbers].reset_index(drop=True),
        )

    def with_metadata(self, *parts: Mapping[str, Any]) -> "Dataset":
        """With these columns among its metadata too. Several parts hold the rows in turn."""
        if not any(parts):
            return self
        import pandas as pd

        frames = [pd.DataFrame({title: getattr(each, "array", each) for title, each in part.items()}) for part in parts]
        columns = dict(self.meta.items()) | dict(pd.concat(frames, ignore_index=True).items())
        return replace(self, metadata=pd.DataFrame(columns, copy=False))

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each of a vector's values."""
        return self.kind.columns

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """For each column of text, the names that its values number."""
        return self.kind.categories

    @property
    def meta(self) -> "pd.DataFrame":
        """Every column of the user's table that is not among the values, with a row for each example."""
        import pandas as pd

        return pd.DataFrame(index=range(len(self))) if self.metadata is None else self.metadata

    @property
    def pixels(self) -> Tensor:
        """The values of images: (N, C, H, W) uint8."""
        if self.columns:
            raise AevizError(f"This needs images, and {self.name} holds {self.kind.noun}s.")
        return self.values

    @property
    def images(self) -> Tensor:
        """The pixels as float32 in [0, 1], made on each call."""
        return self.pixels.float().div_(255)

    @property
    def shape(self) -> Shape:
        return tuple(self.values.shape[1:])

    def label_texts(self) -> list[str]:
        """The name of each image's label, or an empty text."""
        labels = [UNLABELLED] * len(self) if self.labels is None else self.labels.tolist()
        return ["" if label < 0 else self.label_names[label] if self.label_names else str(label) for label in labels]

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the values."""
        return hashlib.sha256(self.values.contiguous().numpy().data).hexdigest()

    def _facts(self) -> str:
        if self.values.ndim % 2:  # as `data[0]` is
            return f"{self.kind.part}s of {'×'.join(map(str, self.values.shape))}"
        facts = [f"{len(self):,} {self.kind.noun}{'' if len(self) == 1 else 's'} of {'×'.join(map(str, self.shape))}"]
        for kind, names in (("labels", self.label_names), ("factors", self.factor_names)):
            more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
            facts += [f"{kind} {', '.join(names[:MAX_NAMED])}{more}"] if names else []
        return "; ".join(facts)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {self._facts()}>"

    def _repr_html_(self) -> str:
        if self.columns:
            return summary(self.name, self._facts(), [], [*self.notes, self.credit])
        if self.pixels.ndim == 3:
            return summary(self.name, self._facts(), [tile(self.pixels)], [])
        some = self[fair_rows(self, MAX_DISPLAYED)] if len(self) > MAX_DISPLAYED else self
        described = zip(some.pixels, some.label_texts(), some.files or [""] * len(some), strict=True)
        tiles = [tile(pixels, caption=label, hint=file) for pixels, label, file in described]
        return summary(self.name, self._facts(), tiles, [*self.notes, self.credit])


Splits = tuple[Dataset, Dataset]  # train, test


def spread_rows(count: int, most: int) -> slice | Tensor:
    """At most `most` rows from all over a data set, which may be sorted by class."""
    stride = max(1, count // most)
    if most * stride > 0.98 * count:
        return slice(0, most * stride, stride)
    return torch.arange(most) * count // most  # a whole stride would stop short of the last classes


def fair_rows(data: Dataset, most: int) -> slice | Tensor:
    """`spread_rows`, unless the classes take turns in step with them: then a seeded draw, in order."""
    rows = spread_rows(len(data), most)
    if data.labels is None or len(data.labels[rows].unique()) == len(data.labels.unique()):
        return rows
    return torch.randperm(len(data), generator=torch.Generator().manual_seed(0))[:most].sort().values


def image_names(counts: Iterable[tuple[str, int]]) -> list[str]:
    """From how many images each file gave: `cats/1.png`, or `train.csv[12]` for a row or page, counted from 0."""
    return [path if count == 1 else f"{path}[{row}]" for path, count in counts for row in range(count)]


def _label_name(value: object) -> str:
    if isinstance(value, float):
        value = None if math.isnan(value) else int(value) if value.is_integer() else value
    return "" if value is None else unicodedata.normalize("NFC", str(value))  # macOS stores ä as a and ¨


def class_order(name: str) -> tuple[float, str]:
    return int(name) if name.removeprefix("-").isdecimal() else math.inf, name


def class_labels(values: Sequence[object]) -> tuple[Tensor, tuple[str, ...]]:
    """Any labels as indices and the names that they index. Numbers sort as numbers; None, NaN and "" are −1."""
    named = {value: name for value in set(values) if (name := _label_name(value))}
    names = sorted(set(named.values()), key=class_order)
    number = {name: i for i, name in enumerate(names)}
    index = {value: number[name] for value, name in named.items()}
    return torch.tensor([index.get(value, UNLABELLED) for value in values], dtype=torch.long), tuple(names)


def split_by(whole: Dataset, held_out: Tensor | None, seed: int) -> Splits:
    """Split at the mask `held_out`, or else hold out a seeded tenth, at most 10,000, in random order.

    The training pixels move up in place, so that a large data set is never held twice. `whole` is used up.
    """
    if len(whole) < 2:
        needs = f"A data set needs at least 2 {whole.kind.noun}s, to train and to test on"
        raise AevizError(f"{needs}; {whole.name} has {len(whole)}.")
    if held_out is None or held_out.all() or not held_out.any():
        order = torch.randperm(len(whole), generator=torch.Generator().manual_seed(seed))
        test_rows = order[: min(max(1, round(TEST_FRACTION * len(whole))), MAX_TEST_IMAGES)]
        how = f"They do not come split, so the test {whole.kind.noun}s are drawn at random, with seed {seed}"
    else:
        test_rows, how = held_out.nonzero()[:, 0], "They keep their own split"
    counts = f"{len(whole) - len(test_rows):,} to train on and {len(test_rows):,} to test on"
    whole = replace(whole, notes=(*whole.notes, f"{how}: {counts}."))
    test = whole[test_rows]
    rows = torch.ones(len(whole), dtype=torch.bool).index_fill_(0, test_rows, False).nonzero()[:, 0]
    # Through NumPy, since torch would wake its threads for each part, which on a busy machine takes far longer.
    pixels: Any = whole.values.numpy() if whole.values.is_cpu else whole.values
    for start in range(0, len(rows), 1024):
        part = rows[start : start + 1024].tolist()
        pixels[start : start + len(part)] = pixels[part]
    return whole.with_rows(rows, whole.values[: len(rows)]), test


def joined(train: Dataset, test: Dataset) -> Dataset:
    """Both splits as one, the training split first."""
    known = [name for name in ("values", "labels", "factors") if getattr(train, name) is not None]
    tensors: dict[str, Any] = {name: torch.cat([getattr(train, name), getattr(test, name)]) for name in known}
    whole = replace(train, **tensors, origin=None, files=[], notes=(), metadata=None)
    return whole if train.metadata is None else whole.with_metadata(dict(train.meta.items()), dict(test.meta.items()))
