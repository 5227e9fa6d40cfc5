"""One reading of a data set: what was asked for, and what was decided."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from aeviz.datasets.base import UNLABELLED, Dataset, Split, class_labels
from aeviz.errors import AevizError
from aeviz.recipes.schema import Reading

MAX_FACTORS = 63  # longer rows are masks, or the images again

OnProgress = Callable[[float], object]  # gets the fraction that has been read, which falls if a second pass starts
Marked = tuple[Dataset, torch.Tensor | None]  # all images, and a mask of those that came as the test split


def listed(names: Iterable[object], most: int = 4) -> str:
    """Some names for a sentence, and how many more there are."""
    shown = [str(name) if str(name).isprintable() else ascii(name) for name in names]
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@dataclass
class Task:
    """What every reader is handed."""

    name: str
    options: Reading = field(default_factory=Reading)
    on_progress: OnProgress | None = None
    is_in_memory: bool = False  # then the images keep their size and channels, as the user's model expects them
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def leave_out(self, reason: str, names: Collection[object]) -> None:
        if names:
            self.note(f"Left out, as {reason}: {listed(names, 8)}.")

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

    def labelled(self, data: Dataset, values: Sequence[object], source: str, is_named: bool = True) -> Dataset:
        """The data with a label for each image. `is_named` is false if nothing calls the values of `source` labels."""
        labels, names = class_labels(values)
        if not names or not self.are_classes(values, source, is_named):
            return data
        rest = f" Images without one: {missing:,}." if (missing := int((labels == UNLABELLED).sum())) else ""
        self.note(f"The labels come from {source}: {listed(names)}.{rest}")
        return replace(data, labels=labels, label_names=names)

    def with_targets(self, data: Dataset, values: np.ndarray, source: str, factors: Sequence[str] = ()) -> Dataset:
        """One value for each image, or a one-hot row, is its class. Other rows, or named `factors`, are its factors."""
        if len(values) != len(data):
            raise AevizError(f"There are {len(values):,} rows in {source} for {len(data):,} images.")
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
        if data.labels is None and self.label_column is not None:
            raise AevizError(f"label_column={self.label_column!r} names no column or array of labels in these data.")
        return replace(data, notes=(*self.notes, *(["The images have no labels."] if data.labels is None else [])))
