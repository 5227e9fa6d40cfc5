"""What the folders of a data set mean: splits, classes, or neither."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from aeviz.datasets.base import Split
from aeviz.datasets.readers.names import OMNIGLOT_TRAINING, split_named, stem
from aeviz.datasets.readers.task import Task, listed

Parts = tuple[str, ...]
MAX_STRAY_FOLDERS = 2  # beside a split; among more, `train` is a class like `truck`


@dataclass(frozen=True)
class Tree:
    """The split and the class of each folder that is read."""

    places: dict[str, tuple[Split | None, str | None]]

    @property
    def has_split(self) -> bool:
        return any(split == "test" for split, _ in self.places.values())

    @property
    def has_classes(self) -> bool:
        return any(label for _, label in self.places.values())


def _shared(folders: Iterable[Parts]) -> int:
    return len(os.path.commonprefix(list(folders)))  # noqa: RUF071 (of tuples)


def _splits_at(folders: Collection[Parts], depth: int) -> bool:
    """Whether the folders at this depth are the splits."""
    here = {parts[depth]: split_named(parts[depth]) for parts in folders if len(parts) > depth}
    train, test, others = ([name for name in here if here[name] == kind] for kind in ("train", "test", None))
    if OMNIGLOT_TRAINING in train or {stem(name) for name in train} & {stem(name) for name in test}:
        return True
    holds_classes = any(len(parts) > depth + 1 and parts[depth] in train for parts in folders)
    is_bare = any(not stem(name) or stem(name) == ("set",) for name in train)
    return bool(train) and len(others) <= MAX_STRAY_FOLDERS and bool(test) + holds_classes + is_bare >= 2


def _classes(below: dict[str, Parts]) -> dict[str, str | None]:
    """The first folder in which they differ."""
    shared = _shared(parts for parts in below.values() if parts)
    if any(not parts for parts in below.values()) and all(len(parts) <= shared for parts in below.values()):
        return dict.fromkeys(below)
    return {folder: next(iter(parts[shared:]), None) for folder, parts in below.items()}


def _unwrapped(parts: Parts, split: str) -> Parts:
    """An archive often unpacks to `seg_train/seg_train/`, or to `val/images/`, and neither names a class."""
    while parts and (parts[0] == split.partition(".")[0] or parts[0].lower() in ("images", "imgs", "img")):
        parts = parts[1:]
    return parts


def read_tree(folders: set[str], task: Task) -> Tree:
    """Decide once what these folders, each of which holds images, mean. Any that is not in the tree is left out."""
    whole = {folder: tuple(filter(None, folder.split("/"))) for folder in sorted(folders)}
    shared = _shared(whole.values())
    below = {folder: parts[shared:] for folder, parts in whole.items()}
    depth = next((each for each in range(3) if _splits_at(below.values(), each)), None)
    if depth is None:
        return Tree({folder: (None, label) for folder, label in _classes(below).items()})

    splits = {folder: split_named(*parts[depth : depth + 1]) for folder, parts in below.items()}
    kept = {folder: parts for folder, parts in below.items() if splits[folder]}
    train, test = (
        listed(sorted({kept[each][depth] for each in kept if splits[each] == kind})) for kind in ("train", "test")
    )
    task.note(f"The training images are in {train}{f', and the test images in {test}' if test else ''}.")
    if strays := {
        "/".join(whole[each][: shared + depth + 1]) or "the top folder" for each in below if not splits[each]
    }:
        task.note(f"Left out, as neither training nor test images: those in {listed(sorted(strays))}.")

    inside: dict[str, Parts] = {}
    for name in {parts[depth] for parts in kept.values()}:
        rests = {folder: _unwrapped(parts[depth + 1 :], name) for folder, parts in kept.items() if parts[depth] == name}
        wrappers = _shared(rests.values()) if len(set(rests.values())) > 1 and not depth else 0
        inside |= {folder: kept[folder][:depth] + rest[wrappers:] for folder, rest in rests.items()}
    classes = _classes(inside)
    known = {label for folder, label in classes.items() if splits[folder] == "train"}
    tested = {label for folder, label in classes.items() if splits[folder] == "test"}
    nameless = tested - known if len(tested) == 1 else set()  # such as test/unknown/, made to please ImageFolder
    return Tree({each: (splits[each], None if classes[each] in nameless else classes[each]) for each in kept})
