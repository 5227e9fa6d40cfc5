"""One reading of a data set: what was asked for, and what was decided."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from aeviz.datasets.base import UNLABELLED, Dataset, Split, class_labels
from aeviz.errors import AevizError, Ambiguous
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import KindName, Reading

MAX_FACTORS = 63  # longer rows are masks, or the images again
FEW_CLASSES, ROWS_PER_CLASS = 20, 5  # more numbers than these, that repeat less, are measurements
KINDS = "kind='table', 'signal' or 'vector'"

OnProgress = Callable[[float], object]  # gets the fraction that has been read, which falls if a second pass starts
Marked = tuple[Dataset, torch.Tensor | None]  # all examples, and a mask of those that came as the test split


def listed(names: Iterable[object], most: int = 4) -> str:
    """Some names for a sentence, and how many more there are."""
    shown = [str(name) if str(name).isprintable() else ascii(name) for name in names]
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def are_bytes(values: np.ndarray) -> bool:
    """Whether all are whole numbers in 0..255."""
    return values.dtype.kind in "buif" and bool(((values >= 0) & (values <= 255) & (values == np.floor(values))).all())


@dataclass
class Task:
    """What every reader is handed."""

    name: str
    options: Reading = field(default_factory=Reading)
    on_progress: OnProgress | None = None
    is_in_memory: bool = False  # then the images keep their size and channels, as the user's model expects them
    notes: list[str] = field(default_factory=list)
    known: Kind | None = None  # the columns of the model that these vectors are read for

    @property
    def kind(self) -> KindName | None:
        """As it was asked for or has been decided. A size or a pixel range asks for images."""
        return self.options.kind or ("image" if self.options.size or self.options.pixel_range else None)

    @property
    def wants_vectors(self) -> bool:
        return self.kind not in (None, "image")

    @property
    def other_kinds(self) -> str:
        """The end of a message about rows that were taken for images unasked."""
        return "" if self.kind else f" If they are no images, give {KINDS}."

    def require_bytes(self, rows: np.ndarray) -> None:
        """Unnamed rows are taken for images unasked only if they hold whole numbers in 0..255."""
        if not self.kind and not are_bytes(rows):
            choices = f"Give {KINDS}, or kind='image' if each is a flat picture"
            raise Ambiguous(f"Nothing says what these unnamed rows of numbers are. {choices}.")

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def leave_out(self, reason: str, names: Collection[object]) -> None:
        if names:
            self.note(f"Left out, as {reason}: {listed(names, 8)}.")

    def note_metadata(self, titles: Collection[object]) -> None:
        if titles:
            self.note(f"Metadata: {listed(titles, 40)}.")

    def report(self, done: float, total: float) -> None:
        if self.on_progress and total:
            self.on_progress(min(done / total, 1))

    def but(self, **options: object) -> "Task":
        return replace(self, options=self.options.model_copy(update=options))

    @property
    def label_column(self) -> str | int | None:
        """The column that the user chose, if she chose one."""
        return None if self.options.label_column == "none" else self.options.label_column

    def are_classes(self, values: Iterable[object], source: str, is_named: bool) -> bool:
        """Captions and ids hardly repeat, and measurements have fractions. A column named `label` may do either."""
        labels = [str(value) for value in values if value is not None]
        hardly_repeat = len(set(labels)) > min(len(labels) - 1, max(10, 0.6 * len(labels)))
        have_fractions = any(re.fullmatch(r"-?\d+\.\d*[1-9].*", label) for label in set(labels))
        is_doubtful = (hardly_repeat and have_fractions) if is_named else (hardly_repeat or have_fractions)
        if labels and is_doubtful and self.options.label_column is None:
            self.note(f"Left out, as not classes: the values of {source}; label_column= makes them the labels.")
            return False
        return bool(labels) and self.options.label_column != "none"

    def _are_measurements(self, names: Sequence[str], count: int) -> bool:
        """The target of a table is often a price or a dose."""
        are_many = len(names) > max(FEW_CLASSES, count / ROWS_PER_CLASS) and self.label_column is None
        are_fine = len(names) > FEW_CLASSES and any("." in name for name in names)
        return (are_many or are_fine) and all(re.fullmatch(r"[-+\d.e]+", name) for name in names)

    def labelled(self, data: Dataset, values: Sequence[object], source: str, is_named: bool = True) -> Dataset:
        """The data with a label for each example. `is_named` is false if nothing calls those of `source` labels."""
        labels, names = class_labels(values)
        if data.columns and self._are_measurements(names, len(data)):
            self.note(f"Metadata, as measurements rather than classes: the values of {source}.")
            return data
        if not names or not self.are_classes(values, source, is_named):
            return data
        rest = (
            f" {data.kind.noun.capitalize()}s without one: {missing:,}."
            if (missing := int((labels == UNLABELLED).sum()))
            else ""
        )
        self.note(f"The labels come from {source}: {listed(names)}.{rest}")
        return replace(data, labels=labels, label_names=names)

    def with_targets(self, data: Dataset, values: np.ndarray, source: str, factors: Sequence[str] = ()) -> Dataset:
        """One value for each image, or a one-hot row, is its class. Other rows, or named `factors`, are its factors."""
        if len(values) != len(data):
            raise AevizError(f"There are {len(values):,} rows in {source} for {len(data):,} {data.kind.noun}s.")
        rows = (values.astype(str) if values.dtype.kind == "S" else values).reshape(len(data), -1)
        if rows.shape[1] == 1 and not factors:
            return self.labelled(data, rows[:, 0].tolist(), source)
        are_numbers = values.ndim <= 2 and rows.dtype.kind in "buif" and np.isfinite(rows).all()
        if are_numbers and not factors and rows.min() >= 0 and np.allclose(rows.sum(1), 1):
            return self.labelled(data, rows.argmax(1).tolist(), source)
        if not are_numbers or rows.shape[1] > (len(factors) or MAX_FACTORS):
            self.leave_out("neither classes nor a few finite factors", [f"the values in {source}"])
            return data
        if not (varying := [i for i, column in enumerate(rows.T) if column.min() < column.max()]):
            return data
        self.note(f"The true factors come from {source}.")
        names = tuple(factors[i] if factors else f"factor {i + 1}" for i in varying)
        return replace(data, factors=torch.from_numpy(rows[:, varying].astype(np.float32)), factor_names=names)

    def marked(self, data: Dataset, splits: Sequence[Split | None]) -> Marked:
        """The data and their test mask. Beside a training split, an image of no known split may be a test image."""
        held_out = torch.tensor([split == "test" for split in splits])
        if None not in splits or "train" not in splits:
            return data, held_out
        unknown = [data.files[i] if data.files else f"row {i}" for i, split in enumerate(splits) if not split]
        self.leave_out("of an empty or unknown split", unknown)
        known = torch.tensor([split is not None for split in splits])
        return data[known], held_out[known]

    def finished(self, data: Dataset) -> Dataset:
        if data.labels is None and self.label_column is not None and not data.columns:
            raise AevizError(f"label_column={self.label_column!r} names no column or array of labels in these data.")
        advice = "; label_column= makes a column the labels" if data.columns else ""
        unlabelled = [f"The {data.kind.noun}s have no labels{advice}."] if data.labels is None else []
        return replace(data, notes=(*self.notes, *unlabelled))
