"""Time and peak memory to load own data and draw a first batch, at MNIST's size and at ten times it.

python -m benchmarks.data [--celeba]    # adds 202,599 JPEGs in CelebA's layout, which takes minutes
"""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import aeviz

CELEBA_IMAGES = 202_599
LOAD = """
import resource, sys, time
import aeviz, aeviz.datasets.own, aeviz.training
from aeviz.datasets import load_splits
start = time.perf_counter()
data, test = load_splits(sys.argv[1])
aeviz.train(aeviz.Recipe(steps=1, hidden=(16,)), data=data)
unit = 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - start, unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


def write_npz(path: Path, pixels: np.ndarray, copies: int) -> None:
    """One compressed array."""
    np.savez_compressed(path, images=np.tile(pixels, (copies, 1, 1)))


def write_csv(path: Path, pixels: np.ndarray, copies: int) -> None:
    """A row for each image."""
    text = io.BytesIO()
    np.savetxt(text, pixels.reshape(len(pixels), -1), "%d", ",")
    with path.open("wb") as file:
        file.writelines([text.getvalue()] * copies)


def write_zip(path: Path, pixels: np.ndarray, copies: int) -> None:
    """A PNG for each image, with a sub-folder for each copy."""
    with zipfile.ZipFile(path, "w") as archive:
        for i, image in enumerate(pixels):
            file = io.BytesIO()
            Image.fromarray(image).save(file, "PNG")
            for copy in range(copies):
                archive.writestr(f"{copy}/{i}.png", file.getvalue())


def cost(path: Path) -> tuple[float, float]:
    """Seconds, and the process's peak memory in MB."""
    # Through a shell, since a process that is forked from this one would inherit its peak.
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", LOAD, str(path)]
    seconds, megabytes = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    return seconds, megabytes


WRITERS: dict[str, Callable[[Path, np.ndarray, int], None]] = {"npz": write_npz, "csv": write_csv, "zip": write_zip}

if __name__ == "__main__":
    mnist = aeviz.load_dataset("mnist").pixels[:, 0].numpy()
    with tempfile.TemporaryDirectory() as temporary:
        write_npz(Path(temporary, "few.npz"), mnist[:100], 1)
        idle = cost(Path(temporary, "few.npz"))[1]
        print(f"With 100 images the process peaks at {idle:.0f} MB, which is left out below.")
        for kind, write in WRITERS.items():
            path, costs = Path(temporary, f"data.{kind}"), []
            for copies in (1, 10):
                write(path, mnist, copies)
                costs.append(cost(path))
            path.unlink()
            (short, small), (long, large) = costs
            print(f"{kind}: {short:.1f} → {long:.1f} s; {small - idle:.0f} → {large - idle:.0f} MB", flush=True)
        if "--celeba" in sys.argv:
            faces = Path(temporary, "img_align_celeba")
            faces.mkdir()
            for i in range(CELEBA_IMAGES):
                if i < 100:
                    Image.fromarray(mnist[i]).resize((178, 218)).convert("RGB").save(faces / f"{i + 1:06}.jpg")
                else:
                    os.link(faces / f"{i % 100 + 1:06}.jpg", faces / f"{i + 1:06}.jpg")
            print("CelebA's layout: {:.0f} s; {:.0f} MB in all".format(*cost(faces)))
