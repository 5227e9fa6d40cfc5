"""What the names of files, folders, arrays and columns say."""

import functools
import re

from aeviz.datasets.base import Split

VALIDATION_WORDS = {"val", "valid", "validation", "dev"}
SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(["train", "training", "trainset", "trainval", "tra"], "train"),
    **dict.fromkeys(["test", "testing", "testset", "tes", "t10k", "eval", "evaluation", *VALIDATION_WORDS], "test"),
}
OMNIGLOT_TRAINING = "images_background"
IMAGE_WORDS = {"x", "images", "image", "imgs", "img", "pixels", "data"}
LABEL_WORDS = {"y", "labels", "label", "targets", "target", "lbls"}
FORMAT_WORDS = {"npy", "npz", "gz", "idx", "ubyte", "csv", "tsv", "txt", "parquet", "arr", "zip", "tar", "tgz"}
LABEL_COLUMNS = ("label", "labels", "class", "target", "digit", "category", "fine_label", "y")  # likeliest first
SPLIT_COLUMNS = {"split", "usage", "set", "subset", "partition"}
TRANSPOSED = "EMNIST stores its images transposed, so they are turned upright."


@functools.lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name such as `trainingSet`, `train2017` or `x_test.npy`, in lower case."""
    return tuple(re.findall(r"t10k|[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def split_named(*names: str) -> Split | None:
    """The split that the last of these names to speak of one speaks of. One that names both says nothing."""
    for name in reversed(names):
        if name == OMNIGLOT_TRAINING:
            return "train"
        if len(splits := {SPLIT_WORDS[word] for word in words(name) if word in SPLIT_WORDS}) == 1:
            return splits.pop()
    return None


def is_validation(path: str) -> bool:
    """Whether a held-out file is the validation split rather than the test split."""
    return not VALIDATION_WORDS.isdisjoint(words(path))


def stem(name: str) -> tuple[str, ...]:
    """The words of a name that say neither its split, its format nor whether it holds images or labels."""
    known = {*SPLIT_WORDS, *IMAGE_WORDS, *LABEL_WORDS, *FORMAT_WORDS}
    return tuple(word for word in words(re.sub(r"(idx|arr_)\d", "", name)) if word not in known)


def is_shard(name: str) -> bool:
    """Whether it is a numbered piece of a whole, such as `part-3.npy` or `train-00001-of-00004.parquet`."""
    pieces = {"part", "batch", "shard", "chunk", "of"}
    is_numbered = any(word.isdecimal() for word in stem(name))
    is_bare = all(word.isdecimal() for word in stem(name)) and bool({*words(name)} & {*SPLIT_WORDS, *IMAGE_WORDS})
    return is_numbered and (is_bare or bool(pieces & {*words(name)}))


def is_transposed(name: str) -> bool:
    """Whether this is one of EMNIST's files, which store each image column by column and say so nowhere else."""
    return name.lower().startswith("emnist-")


def title(name: str) -> str:
    """A file's name as the name of a class: without its endings or a word for its split."""
    bare = re.sub(rf"(\.({'|'.join(FORMAT_WORDS)}))+$", "", name, flags=re.IGNORECASE)
    return re.sub(rf"(^|[-_ .])({'|'.join(SPLIT_WORDS)})(?=$|[-_ .])", "", bare).strip("-_ .")
