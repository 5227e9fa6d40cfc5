"""What the names of files, folders, arrays and columns say."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable

from aeviz.datasets.base import Split

VALIDATION_WORDS = {"val", "valid", "validation", "dev"}
TEST_WORDS = {"test", "testing", "testset", "tes", "t10k", "eval", "evaluation", "holdout", *VALIDATION_WORDS}
SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(["train", "training", "trainset", "trainval", "tra"], "train"),
    **dict.fromkeys(TEST_WORDS, "test"),
}
OMNIGLOT_TRAINING = "images_background"
IMAGE_WORDS = {"x", "images", "image", "imgs", "img", "pixels", "pixel", "data"}
LABEL_WORDS = {"y", "labels", "label", "targets", "target", "lbls"}
FORMAT_WORDS = {"npy", "npz", "gz", "idx", "ubyte", "csv", "tsv", "txt", "parquet", "arr", "zip", "tar", "tgz"}
PIECE_WORDS = {"part", "batch", "shard", "chunk", "of"}
# What is made from a picture or drawn over it, and stored beside it
ANNOTATION = re.compile(
    r"(mask|label(id)?|ann(ot(ation)?)?|seg(ment(ation)?)?|trimap|matte|depth|disparity|thumb(nail)?|instance)s?"
    r"|gt|(ground)?truth|semantic|manual"
)
FILE_NAME = re.compile(r".+\.(png|jpe?g|webp|gif|bmp|tiff?|p[gpb]m|heic|avif|npy|dcm)", re.IGNORECASE)
TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
STATISTICS = {"sum", "mean", "average", "avg", "median", "std", "min", "max", "count"}  # or else names of classes
TRANSPOSED = "EMNIST stores its images transposed, so they are turned upright."


def plain(value: object) -> str:
    """A title or a cell as text: trimmed, with 7.0 as 7 and with accents in one form."""
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return unicodedata.normalize("NFC", str(whole)).replace("\xa0", " ").strip()


def distinct_titles(titles: Iterable[object]) -> list[str]:
    """As pandas makes them: `Unnamed: 0` for none, and `a.1` for a second `a`."""
    found = dict[str, None]()
    for i, each in enumerate(titles):
        title = plain(" ".join(map(str, each)) if isinstance(each, tuple) else each) or f"Unnamed: {i}"
        found[next(t for n in itertools.count() if (t := f"{title}.{n}" if n else title) not in found)] = None
    return list(found)


@functools.lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name such as `trainingSet`, `JPEGImages` or `x_test.npy`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return tuple(re.findall(r"t10k|[^\W\d_]+|\d+", spaced.lower()))


def has_word(name: str, wanted: set[str]) -> bool:
    """Whether any of its words is one of these."""
    return not wanted.isdisjoint(words(name))


def is_annotation(name: str) -> bool:
    """Whether it speaks of masks, depth maps or the like."""
    return any(map(ANNOTATION.fullmatch, words(name)))


def split_named(path: str) -> Split | None:
    """The split that the last part of a path to name one names. A part that names both says nothing."""
    for name in reversed(path.split("/")):
        if name == OMNIGLOT_TRAINING:
            return "train"
        if len(splits := {SPLIT_WORDS[word] for word in words(name) if word in SPLIT_WORDS}) == 1:
            return splits.pop()
    return None


def stem(name: str) -> tuple[str, ...]:
    """The words of a name that say neither its split, its format nor whether it holds images or labels."""
    known = {*SPLIT_WORDS, *IMAGE_WORDS, *LABEL_WORDS, *FORMAT_WORDS}
    return tuple(word for word in words(re.sub(r"(idx|arr_)\d", "", name)) if word not in known)


def pair_key(path: str) -> object:
    """What the paths of some images and of their labels have in common."""
    return stem(path), {word for word in words(path) if word in SPLIT_WORDS}


def is_numbered(name: str) -> bool:
    """Whether it has a number, other than that of its format."""
    return any(word.isdecimal() for word in stem(name))


def is_shard(name: str) -> bool:
    """Whether it is a numbered piece of a whole, such as `part-3.npy`, `images_001` or `train-00001-of-00004`."""
    is_bare = all(word.isdecimal() for word in stem(name)) and has_word(name, {*SPLIT_WORDS, *IMAGE_WORDS})
    return is_numbered(name) and (is_bare or has_word(name, PIECE_WORDS))


def is_transposed(name: str) -> bool:
    """Whether this is one of EMNIST's files, which store each image column by column and say so nowhere else."""
    return name.lower().startswith("emnist-")


def title(name: str) -> str:
    """A file's name as the name of a class: without its endings or a word for its split."""
    bare = re.sub(rf"(\.({'|'.join(FORMAT_WORDS)}))+$", "", name, flags=re.IGNORECASE)
    return re.sub(rf"(^|[-_ .])({'|'.join(SPLIT_WORDS)})(?=$|[-_ .]|[A-Z]$)", "", bare).strip("-_ .")
