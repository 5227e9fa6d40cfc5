"""One reading of a data set: what was asked for, and what was decided."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from torch import Tensor

from aeviz.datasets.base import UNLABELLED, Dataset, class_labels
from aeviz.recipes.schema import Reading

OnProgress = Callable[[float], object]  # gets the share that has been read, which falls back if a second pass starts
Marked = tuple[Dataset, Tensor | None]  # all images, and a mask of those that came as the test split


def listed(names: Iterable[object], most: int = 4) -> str:
    """Some names for a sentence, and how many more there are."""
    shown = [str(name) if str(name).isprintable() else ascii(name) for name in names]
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "2,000 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def each_image(values: Sequence[object], counts: Sequence[int]) -> list[object]:
    """A value for each image, from one for each file."""
    return [value for value, count in zip(values, counts, strict=True) for _ in range(count)]


@dataclass
class Task:
    """What every reader is handed."""

    name: str
    options: Reading = field(default_factory=Reading)
    on_progress: OnProgress | None = None
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        """Record a decision, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def report(self, done: float, total: float) -> None:
        if self.on_progress and total:
            self.on_progress(min(done / total, 1))

    @property
    def wants_labels(self) -> bool:
        return self.options.label_column != "none"

    def labelled(self, data: Dataset, values: Sequence[object] | None, source: str) -> Dataset:
        """The data with these labels, one for each image, which came from `source`."""
        labels, names = class_labels(values if values and self.wants_labels else [])
        if not names:
            self.note("The images have no labels.")
            return data
        missing = int((labels == UNLABELLED).sum())
        rest = f" Unlabelled: {counted(missing, 'image')}." if missing else ""
        self.note(f"The labels come from {source}: {counted(len(names), 'class')} ({listed(names)}).{rest}")
        return replace(data, labels=labels, label_names=names)
