"""What the folders of a data set mean: splits, classes, annotations, or nothing."""

import collections
import os
import posixpath
from collections.abc import Collection, Iterable

from aeviz.datasets.base import Split
from aeviz.datasets.readers import names
from aeviz.datasets.readers.entries import Entry
from aeviz.datasets.readers.task import Task, listed

Parts = tuple[str, ...]
Places = dict[str, tuple[Split | None, str | None]]  # the split and the class of each folder that is read
MAX_STRAY_FOLDERS = 2  # beside a split; among more, `train` is a class like `truck`
PICTURE_FOLDERS = {"images", "image", "imgs", "img", "rgb", "color", "colour", "frames", "input", "inputs"}
PLAIN_WORDS = {*PICTURE_FOLDERS, *names.SPLIT_WORDS, "jpeg", "jpg", "png", "raw", "left", "bit"}  # that name no class


def _subject(entry: Entry) -> Parts:
    """What the names of a picture and of its mask have in common."""
    found = names.words(posixpath.splitext(entry.name)[0])
    return tuple(word for word in found if word not in PICTURE_FOLDERS and not names.ANNOTATION.fullmatch(word))


def _annotates(entry: Entry, subjects: set[Parts]) -> bool:
    return _subject(entry) in subjects or _subject(entry)[:-1] in subjects  # the latter for `7_mask_2` and `7_L`


def _annotation_folders(folders: dict[str, list[Entry]]) -> list[str]:
    """Of folders that lie side by side, those that annotate the others.

    Any two of three signs decide: a name such as `masks`, a neighbour such as `images`, and files that pair with the
    neighbours'. A class called `mask` has only the first.
    """
    marked = [name for name in folders if names.is_annotation(name)]
    plain = [name for name in folders if all(word in PLAIN_WORDS or word.isdecimal() for word in names.words(name))]
    pictures = [name for name in plain if names.has_word(name, PICTURE_FOLDERS)]
    main = pictures or [name for name in folders if name not in marked and "mask" not in name.lower()]  # or `nomask`
    doubtful = [name for name in folders if name in marked or (pictures and name not in plain)]
    subjects = {_subject(entry) for name in main if doubtful for entry in folders[name]}

    def pairs_up(name: str) -> bool:
        return sum(_annotates(entry, subjects) for entry in folders[name]) > len(folders[name]) / 2

    return [name for name in doubtful if (pictures and name in marked) or pairs_up(name)]


def without_annotations(entries: list[Entry], task: Task) -> list[Entry]:
    """The pictures without their masks or depth maps: those in folders of their own, and such as `7_mask.png`."""
    by_folder, below = collections.defaultdict(list), collections.defaultdict[str, dict[str, list[Entry]]](dict)
    for entry in entries:
        by_folder[entry.folder].append(entry)
    left_out: dict[str, list[Entry]] = {}
    for folder, inside in by_folder.items():
        parts = folder.split("/") if folder else []
        for depth, name in enumerate(parts):
            below["/".join(parts[:depth])].setdefault(name, []).extend(inside)
        likely = (each for each in inside if names.ANNOTATION.search(each.name.lower()))  # quicker than its words
        marked = {each for each in likely if names.is_annotation(each.name)}
        subjects = {_subject(each) for each in inside if each not in marked} if marked else set()
        left_out |= {each.path: [each] for each in marked if _annotates(each, subjects)}
    for above, folders in below.items():
        left_out |= {posixpath.join(above, name, ""): folders[name] for name in _annotation_folders(folders)}
    task.leave_out("masks or other annotations of the pictures", sorted(left_out))
    annotations = {entry for inside in left_out.values() for entry in inside}
    return [entry for entry in entries if entry not in annotations]


def _shared(folders: Iterable[Parts]) -> int:
    return len(os.path.commonprefix(list(folders)))  # noqa: RUF071 (of tuples)


def _splits_at(folders: Collection[Parts], depth: int) -> bool:
    """Whether the folders at this depth are the splits."""
    here = {parts[depth]: names.split_named(parts[depth]) for parts in folders if len(parts) > depth}
    train, test, others = ([name for name in here if here[name] == kind] for kind in ("train", "test", None))
    are_paired = bool(set(map(names.stem, train)) & set(map(names.stem, test)))
    if are_paired or names.OMNIGLOT_TRAINING in train or (len(here) > 1 and not others):
        return True
    holds_classes = any(len(parts) > depth + 1 and parts[depth] in train for parts in folders)
    is_bare = any(names.stem(name) in ((), ("set",)) for name in train)
    return bool(train) and len(others) <= MAX_STRAY_FOLDERS and [bool(test), holds_classes, is_bare].count(True) >= 2


def _classes(below: dict[str, Parts]) -> dict[str, str | None]:
    """The first folder in which they differ. `images` and numbered pieces such as `part-2` name no class."""
    found = {part for parts in below.values() for part in parts}
    classes = {part for part in found if part.lower() not in ("images", "imgs", "img") and not names.is_shard(part)}
    below = {folder: tuple(part for part in parts if part in classes) for folder, parts in below.items()}
    shared = _shared(parts for parts in below.values() if parts)
    return {folder: next(iter(parts[shared:]), None) for folder, parts in below.items()}


def read_tree(folders: set[str], task: Task) -> Places:
    """Decide once what these folders, each of which holds images, mean. Any that is not in the result is left out."""
    whole = {folder: tuple(filter(None, folder.split("/"))) for folder in sorted(folders)}
    shared = _shared(whole.values())
    below = {folder: parts[shared:] for folder, parts in whole.items()}
    depth = next((each for each in range(3) if _splits_at(below.values(), each)), None)
    if depth is None:
        return {folder: (None, label) for folder, label in _classes(below).items()}

    splits = {folder: names.split_named("".join(parts[depth : depth + 1])) for folder, parts in below.items()}
    kept = {folder: parts for folder, parts in below.items() if splits[folder]}
    train, test = (sorted({kept[each][depth] for each in kept if splits[each] == kind}) for kind in ("train", "test"))
    task.note(f"The split comes from the folders {listed(train + test)}.")
    strays = {"/".join(whole[each][: shared + depth + 1]) or "the top folder" for each in below if not splits[each]}
    task.leave_out("neither training nor test images", sorted(strays))

    inside: dict[str, Parts] = {}
    are_classes = len({names.title(name) for name in train if not names.is_shard(name)}) > 1  # trainA and trainB
    for name in train + test:
        repeated = name.partition(".")[0]  # an archive often unpacks to `seg_train/seg_train/`
        rests = {folder: parts[depth + 1 :] for folder, parts in kept.items() if parts[depth] == name}
        rests = {folder: tuple(part for part in rest if part != repeated) for folder, rest in rests.items()}
        wrappers = _shared(rests.values()) if len(set(rests.values())) > 1 and not depth else 0
        own = (names.title(name),) if are_classes and not any(rests.values()) else ()
        inside |= {folder: kept[folder][:depth] + own + rest[wrappers:] for folder, rest in rests.items()}
    classes = _classes(inside)
    known = {label for folder, label in classes.items() if splits[folder] == "train"}
    tested = {label for folder, label in classes.items() if splits[folder] == "test"}
    nameless = tested - known if len(tested) == 1 else set()  # such as test/unknown/, made to please ImageFolder
    return {each: (splits[each], None if classes[each] in nameless else classes[each]) for each in kept}
