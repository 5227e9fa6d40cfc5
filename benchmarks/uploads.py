"""How many real digits a plain MNIST classifier reads after `read_digit`, beside a plain resize.

python -m benchmarks.uploads FOLDER    # images, and a labels.csv with the columns file and digit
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
from aeviz.images.opening import open_image


def mnist_classifier(images: int = 60_000) -> Pipeline:
    """50 principal components, then an SVM, trained on MNIST alone."""
    data = aeviz.load_dataset("mnist")[:images]
    return make_pipeline(PCA(50, random_state=0), SVC()).fit(data.images.flatten(1).numpy(), data.labels)


def labelled(folder: Path) -> dict[Path, int]:
    """The digit in each file."""
    with (folder / "labels.csv").open(newline="") as file:
        return {folder / row["file"]: int(row["digit"]) for row in csv.DictReader(file)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    truth, classifier = labelled(parser.parse_args().folder), mnist_classifier()
    prepared = {
        "resize": [np.asarray(ImageOps.invert(open_image(p, 28).convert("L")).resize((28, 28))) / 255 for p in truth],
        "read_digit": [aeviz.read_digit(path).numpy() for path in truth],
    }
    for way, digits in prepared.items():
        read = classifier.predict(np.stack(digits).reshape(len(truth), -1))
        print(f"{way}: {(read == list(truth.values())).sum()} of {len(truth)}")
