"""How many digits a plain MNIST classifier reads after `read_digit`, beside a plain resize.

python -m benchmarks.uploads FOLDER    # images, and a labels.csv with the columns file and digit
python -m benchmarks.uploads           # generated photos of desks, thumbs, shadows and forms, and plots
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from PIL import ImageOps
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import aeviz
from aeviz.images.digit import find_digit
from aeviz.images.opening import open_image
from tests.scenes import KINDS, scene


def mnist_classifier(images: int = 60_000) -> Pipeline:
    """50 principal components, then an SVM, trained on MNIST alone."""
    data = aeviz.load_dataset("mnist")[:images]
    return make_pipeline(PCA(50, random_state=0), SVC()).fit(data.images.flatten(1).numpy(), data.labels)


def labelled(folder: Path) -> dict[Path, int]:
    """The digit in each file."""
    with (folder / "labels.csv").open(newline="") as file:
        return {folder / row["file"]: int(row["digit"]) for row in csv.DictReader(file)}


def report(name: str, pictures: list[tuple[bytes, int]], classifier: Pipeline) -> None:
    """Print how many of these files are read as their digit, and how often the reading was in doubt."""
    truth, readings = np.array([digit for _, digit in pictures]), [find_digit(file) for file, _ in pictures]
    resized = [ImageOps.invert(open_image(file, 28).convert("L")).resize((28, 28)) for file, _ in pictures]
    plain = classifier.predict(np.array(resized).reshape(len(truth), -1) / 255) == truth
    read = [-1 if each.pixels is None else classifier.predict(each.pixels.reshape(1, -1))[0] for each in readings]
    right, doubted = np.equal(read, truth), np.array([bool(each.doubt) for each in readings])
    print(
        f"{name}: read_digit {right.sum()} of {len(truth)}, resize {plain.sum()}; "
        f"in doubt about {(doubted & right).sum()} right and {(doubted & ~right).sum()} wrong ones"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs=2, default=(2000, 2030), metavar=("FIRST", "STOP"))
    arguments, classifier = parser.parse_args(), mnist_classifier()
    if folder := arguments.folder:
        report(folder.name, [(path.read_bytes(), digit) for path, digit in labelled(folder).items()], classifier)
    else:
        for kind in KINDS:
            report(kind, [scene(kind, seed) for seed in range(*arguments.seeds)], classifier)
