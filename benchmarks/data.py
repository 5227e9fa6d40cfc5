"""Time and peak memory to read own data, beside the fastest way that a script would read each format by hand.

python -m benchmarks.data [--large]
That is MNIST's 60,000 images in each format; --large makes them 600,000.
"""

import functools
import io
import sys
import tempfile
import threading
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from PIL import Image
from pyarrow import csv

import aeviz
from aeviz.processes import ProcessPool

FEW = 100  # images, read first so that every library is imported before the clock starts
Reader = Callable[[Path], np.ndarray]


def write_npz(path: Path, pixels: np.ndarray) -> None:
    """One compressed array."""
    np.savez_compressed(path, images=pixels)


def write_csv(path: Path, pixels: np.ndarray) -> None:
    """Kaggle's layout: a header, then a label and the pixels in each row. In `decimals.csv` they are in 0..1."""
    cells = [b"%.4g" % (value / 255 if "decimals" in path.name else value) for value in range(256)]
    with path.open("wb") as file:
        file.write(",".join(["label", *(f"pixel{i}" for i in range(pixels[0].size))]).encode() + b"\n")
        for i, image in enumerate(pixels):
            file.write(b"%d,%s\n" % (i % 10, b",".join([cells[value] for value in image.ravel().tolist()])))


def write_pictures(path: Path, pixels: np.ndarray) -> None:
    """A PNG for each image, in a ZIP or a folder."""
    archive_path = path.with_name(f"{path.stem}.zip")
    with zipfile.ZipFile(archive_path, "w") as archive:
        for i, image in enumerate(pixels):
            Image.fromarray(image).save(file := io.BytesIO(), "PNG")
            archive.writestr(f"{i:06}.png", file.getvalue())
        if path != archive_path:
            archive.extractall(path)


def with_aeviz(path: Path) -> np.ndarray:
    """It is told nothing about the file."""
    return aeviz.load_dataset(path, "all").pixels.numpy()


def with_numpy(path: Path) -> np.ndarray:
    """`np.load`, or `np.loadtxt` told that the cells are bytes."""
    if path.suffix == ".npz":
        return np.load(path)["images"]
    return np.loadtxt(path, np.uint8, delimiter=",", skiprows=1)[:, 1:]


def with_arrow(path: Path) -> np.ndarray:
    """Arrow's threaded reader, told the type of each column."""
    kinds = dict.fromkeys((f"pixel{i}" for i in range(784)), pa.float32())
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=kinds, include_columns=list(kinds)))
    return np.concatenate([(255 * each.to_tensor().to_numpy()).round().astype(np.uint8) for each in table.to_batches()])


def with_pillow(path: Path) -> np.ndarray:
    """A loop over `Image.open`."""
    if path.is_dir():
        return np.stack([np.asarray(Image.open(file)) for file in sorted(path.iterdir())])
    with zipfile.ZipFile(path) as archive:
        return np.stack([np.asarray(Image.open(io.BytesIO(archive.read(name)))) for name in archive.namelist()])


FORMATS: dict[str, tuple[Callable[[Path, np.ndarray], None], Reader]] = {
    "data.npz": (write_npz, with_numpy),
    "data.csv": (write_csv, with_numpy),
    "decimals.csv": (write_csv, with_arrow),
    "pictures.zip": (write_pictures, with_pillow),
    "pictures": (write_pictures, with_pillow),
}


def cost(read: Reader, few: Path, many: Path) -> tuple[str, int]:
    """The time and this process's peak memory above its idle level, and a checksum of the pixels."""
    read(few)
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    pixels = read(many)
    seconds = time.perf_counter() - start
    done.set()
    return f"{seconds:.1f} s, {(max(sizes) - sizes[0]) / 1e6:.0f} MB", zlib.crc32(pixels.tobytes())


def main(scratch: Path, count: int) -> None:
    """Write each format, and read it both ways, each in a new process. They must agree on every pixel."""
    mnist = aeviz.load_dataset("mnist").pixels[:, 0].numpy()
    for name, (write, baseline) in FORMATS.items():
        write(few := scratch / f"few-{name}", mnist[:FEW])
        write(many := scratch / name, np.resize(mnist, (count, 28, 28)))
        results = []
        for read in (baseline, with_aeviz):
            with ProcessPool() as pool, pool.worker(long_call=True) as worker:
                results.append(worker.call(functools.partial(cost, read, few, many)))
        (theirs, their_pixels), (ours, our_pixels) = results
        assert their_pixels == our_pixels, f"{name}: the two readers give different pixels"
        print(f"{name}, {count:,} images: {baseline.__name__} {theirs}; with_aeviz {ours}", flush=True)


if __name__ == "__main__":
    from benchmarks import data  # so that workers find its functions by that name

    with tempfile.TemporaryDirectory() as temporary:
        data.main(Path(temporary), 600_000 if "--large" in sys.argv else 60_000)
