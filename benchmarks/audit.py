"""How many planted faults `aeviz audit` finds. `--reversed` plants clothes among digits; `--scale` times it."""

import csv
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

import aeviz
from tests.support import run

FASHION = "/usr/share/datasets/fashion-mnist"  # Debian's dataset-fashion-mnist
SEEDS = range(5)  # the method was chosen on 100 to 105, and reversed on 200 to 202
IMAGES, WRONG, FOREIGN, TOP = 6000, 60, 30, 100


def planted(seed: int, ordinary: str, strangers: str) -> aeviz.Dataset:
    """A draw of images: the first have a wrong label, and the next are replaced by strangers."""
    generator = torch.Generator().manual_seed(seed)
    whole, others = aeviz.load_dataset(ordinary, "all"), aeviz.load_dataset(strangers, "test")
    data = whole[torch.randperm(len(whole), generator=generator)[:IMAGES]]
    assert data.labels is not None
    data.labels[:WRONG] = (data.labels[:WRONG] + torch.randint(1, 10, (WRONG,), generator=generator)) % 10
    data.pixels[WRONG : WRONG + FOREIGN] = others.pixels[torch.randperm(len(others), generator=generator)[:FOREIGN]]
    return data


def found(seed: int, ordinary: str, strangers: str) -> tuple[int, int]:
    """Wrong labels in the top 100 by doubt, and strangers in the top 100 by outlier, through the two commands."""
    data = planted(seed, ordinary, strangers)
    with tempfile.TemporaryDirectory() as name:
        file, model, table = Path(name, "draw.npz"), Path(name, "model"), Path(name, "audit.csv")
        np.savez(file, images=data.pixels.numpy(), labels=np.asarray(data.labels))
        run("train", "vae-quick", "--data", file, "--seed", seed, "--out", model, check=True)
        run("audit", model, "--data", file, "--out", table, check=True)
        rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))

    def in_top(column: str, wanted: range) -> int:
        names = {f"draw.npz/images.npy[{row}]" for row in wanted}
        return sum(row["file"] in names for row in sorted(rows, key=lambda row: -float(row[column]))[:TOP])

    return in_top("doubt", range(WRONG)), in_top("outlier", range(WRONG, WRONG + FOREIGN))


def scale() -> None:
    """MNIST, and ten copies of it, in processor time on one thread. The peak of memory is read as Linux gives it."""
    import resource

    torch.set_num_threads(1)
    model, digits = aeviz.load("vae-20", "cpu"), aeviz.load_dataset("mnist", "all")
    for copies in (1, 10):
        data, start = digits[torch.arange(len(digits)).repeat(copies)], time.process_time()
        aeviz.audit(model, data)
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
        pixels = data.pixels.numel() / 2**20
        print(f"{len(data):,} images: {seconds:.1f} s; the process peaks at {peak:.0f} MiB, {pixels:.0f} of pixels")


if __name__ == "__main__":
    if "--scale" in sys.argv:
        scale()
    else:
        sources = ("mnist", FASHION) if "--reversed" in sys.argv else (FASHION, "mnist")
        labels, strangers = zip(*(found(seed, *sources) for seed in SEEDS), strict=True)
        print(f"Of {WRONG} wrong labels: {labels}, mean {statistics.mean(labels):.1f}")
        print(f"Of {FOREIGN} strangers: {strangers}, mean {statistics.mean(strangers):.1f}")
