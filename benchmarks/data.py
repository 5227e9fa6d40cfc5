"""Time and peak memory to read own data, at MNIST's size and at ten times it, beside the first release's reader.

python -m benchmarks.data [--small] [--celeba]
--small leaves out the larger size. --celeba adds 202,599 JPEGs in CelebA's layout, which takes minutes.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import aeviz
from aeviz import paths

BASELINE = "c591ef8"
CELEBA_IMAGES = 202_599
FEW = 100  # images, read first so that every library is imported before the clock starts
LOAD = """
import os, resource, sys, time
from aeviz.datasets import load_splits
def peak(who): return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
load_splits(sys.argv[1])
idle, before, start = peak(resource.RUSAGE_SELF), sum(os.times()[:4]), time.perf_counter()
data, test = load_splits(sys.argv[2])
costs = time.perf_counter() - start, sum(os.times()[:4]) - before, peak(resource.RUSAGE_SELF) - idle
print(*costs, data.fingerprint + test.fingerprint)
"""


class Cost(NamedTuple):
    """Of one reading."""

    seconds: float
    cpu_seconds: float  # with those of any helper processes
    megabytes: float  # the peak of the reading process, above its peak after a few images
    pixels: str  # the hashes of both splits

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:.0f} MB"


def write_npz(path: Path, pixels: np.ndarray, copies: int) -> None:
    """One compressed array."""
    np.savez_compressed(path, images=np.tile(pixels, (copies, 1, 1)))


def _write_rows(path: Path, cells: list[bytes], pixels: np.ndarray, copies: int) -> None:
    rows = pixels.reshape(len(pixels), -1).tolist()
    text = b"".join(b"%d,%s\n" % (i % 10, b",".join([cells[value] for value in row])) for i, row in enumerate(rows))
    header = ",".join(["label", *(f"pixel{i}" for i in range(pixels[0].size))])
    with path.open("wb") as file:
        file.writelines([f"{header}\n".encode(), *[text] * copies])


def write_csv(path: Path, pixels: np.ndarray, copies: int) -> None:
    """Kaggle's layout: a header, then a label and whole numbers in each row."""
    _write_rows(path, [b"%d" % value for value in range(256)], pixels, copies)


def write_decimal_csv(path: Path, pixels: np.ndarray, copies: int) -> None:
    """The same in 0..1."""
    _write_rows(path, [b"%.4g" % (value / 255) for value in range(256)], pixels, copies)


def _pngs(pixels: np.ndarray) -> list[bytes]:
    files = [io.BytesIO() for _ in pixels]
    for file, image in zip(files, pixels, strict=True):
        Image.fromarray(image).save(file, "PNG")
    return [file.getvalue() for file in files]


def write_zip(path: Path, pixels: np.ndarray, copies: int) -> None:
    """A PNG for each image, with a sub-folder for each copy."""
    with zipfile.ZipFile(path, "w") as archive:
        for i, content in enumerate(_pngs(pixels)):
            for copy in range(copies):
                archive.writestr(f"{copy}/{i}.png", content)


def write_pictures(path: Path, pixels: np.ndarray, copies: int) -> None:
    """The same as a folder."""
    for copy in range(copies):
        (path / str(copy)).mkdir(parents=True, exist_ok=True)
    for i, content in enumerate(_pngs(pixels)):
        (path / "0" / f"{i}.png").write_bytes(content)
        for copy in range(1, copies):
            os.link(path / "0" / f"{i}.png", path / str(copy) / f"{i}.png")


def cost(checkout: Path, few: Path, many: Path) -> Cost:
    """Of the reader in this checkout."""
    # Through a shell, since a process that is forked from this one would inherit its peak.
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", LOAD, str(few), str(many)]
    *figures, pixels = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, cwd=checkout
    ).stdout.split()
    seconds, cpu_seconds, megabytes = map(float, figures)
    return Cost(seconds, cpu_seconds, megabytes, pixels)


def compare(title: str, baseline: Path, few: Path, many: Path) -> None:
    """Print both readers' costs. They must agree on every pixel of both splits."""
    then, now = cost(baseline, few, many), cost(paths.PACKAGE.parent, few, many)
    assert then.pixels == now.pixels, f"{title}: the two readers give different splits"
    print(f"{title}: {then} → {now}; {then.seconds / now.seconds:.1f} times as fast", flush=True)


def write_celeba(path: Path, pixels: np.ndarray, count: int) -> None:
    """JPEGs of CelebA's size, in its layout."""
    (faces := path / "img_align_celeba").mkdir(parents=True)
    for i in range(count):
        if i < FEW:
            Image.fromarray(pixels[i]).resize((178, 218)).convert("RGB").save(faces / f"{i + 1:06}.jpg")
        else:
            os.link(faces / f"{i % FEW + 1:06}.jpg", faces / f"{i + 1:06}.jpg")


WRITERS: dict[str, Callable[[Path, np.ndarray, int], None]] = {
    "data.npz": write_npz,
    "data.csv": write_csv,
    "decimals.csv": write_decimal_csv,
    "pictures.zip": write_zip,
    "pictures": write_pictures,
}
LARGE = ("data.npz", "data.csv", "pictures.zip")


def main(scratch: Path) -> None:
    """Write each format, and read it with both readers."""
    mnist, baseline = aeviz.load_dataset("mnist").pixels[:, 0].numpy(), scratch / BASELINE
    archive = subprocess.check_output(["git", "archive", BASELINE, "aeviz"], cwd=paths.PACKAGE.parent)
    tarfile.open(fileobj=io.BytesIO(archive)).extractall(baseline, filter="data")  # noqa: SIM115
    for name, write in WRITERS.items():
        write(few := scratch / f"few-{name}", mnist[:FEW], 1)
        for copies in (1, 10) if name in LARGE and "--small" not in sys.argv else (1,):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                write(Path(folder, name), mnist, copies)
                compare(f"{name}, {copies * len(mnist):,} images", baseline, few, Path(folder, name))
    if "--celeba" in sys.argv:
        write_celeba(scratch / "few", mnist, FEW)
        write_celeba(scratch / "celeba", mnist, CELEBA_IMAGES)
        compare("CelebA's layout", baseline, scratch / "few", scratch / "celeba")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
