"""Peak memory and time to load, train on and screen a large table, and the time from a small one's file to its map.

python -m benchmarks.scale [map] [csv] [parquet] [array] [frame]
Each form is run at 100,000 rows and at a million, in a new process. The array is float32 and the frame float64; each
counts towards the peak. Times are CPU seconds.
"""

import functools
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv, parquet

import aeviz
from aeviz.processes import ProcessPool
from tests.apps import hosting

COLUMNS, CAUSES, BLOCK = 100, 6, 50_000
TITLES = [f"sensor {i}" for i in range(COLUMNS)]
SIZES, SMALL = (100_000, 1_000_000), 10_000
FORMS = ("map", "csv", "parquet", "array", "frame")


def blocks(count: int) -> Iterator[np.ndarray]:
    """Rows with six causes and some noise, to five digits, in columns whose units differ by up to 10,000."""
    rng = np.random.default_rng(0)
    mixing, units = rng.normal(size=(CAUSES, COLUMNS)), 10.0 ** rng.integers(0, 5, COLUMNS)
    for start in range(0, count, BLOCK):
        rows = min(BLOCK, count - start)
        signal = np.tanh(rng.normal(size=(rows, CAUSES)) @ mixing / 2) + rng.uniform(-0.1, 0.1, (rows, COLUMNS))
        yield (1e5 * signal).round() * units / 1e5


def write(path: Path, count: int) -> Path:
    """A CSV or Parquet file, with an id before the values."""
    schema = pa.schema([("id", pa.int64()), *((title, pa.float64()) for title in TITLES)])
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, schema) as writer:
        for i, block in enumerate(blocks(count)):
            writer.write_table(pa.table([i * BLOCK + np.arange(len(block)), *block.T], schema=schema))
    return path


def in_memory(form: str, count: int) -> Any:
    """An array of float32, or a data frame of float64 as pandas makes it unasked."""
    values = np.empty((count, COLUMNS), np.float32) if form == "array" else np.empty((count, COLUMNS), order="F")
    for i, block in enumerate(blocks(count)):
        values[i * BLOCK : i * BLOCK + len(block)] = block
    return values if form == "array" else pd.DataFrame(values, columns=TITLES, copy=False)


def cost(form: str, count: int, path: Path | None) -> None:
    """Load the table, train on it, fit a screen on it, and say of every row how odd it is and where."""
    process, done = psutil.Process(), threading.Event()
    sizes, watching = [process.memory_info().rss], [0.0]

    def watch() -> None:
        while not done.wait(0.05):
            sizes.append(process.memory_info().rss)
            watching[0] = time.thread_time()

    def timed(step: str, work: Callable[[], Any]) -> Any:
        start, result = time.process_time() - watching[0], work()
        figures = f"{time.process_time() - watching[0] - start:.1f} s; the peak so far is {max(sizes) / 1e9:.2f} GB"
        print(f"{form}, {count:,} rows, {step}: {figures}", file=sys.stderr, flush=True)
        return result

    source = path or in_memory(form, count)
    threading.Thread(target=watch, daemon=True).start()
    data = timed("load", lambda: aeviz.load_dataset(source, "all", kind="table"))
    model = timed("train", lambda: aeviz.train("table", data=data))
    screen = timed("fit a screen", lambda: aeviz.screen(model, data))
    found = timed("score", lambda: screen(data))
    assert timed("where", lambda: found.where).shape == (count, COLUMNS)
    done.set()


def to_map(scratch: Path) -> Iterator[str]:
    """`aeviz train` on a file, and then the requests of Explore's map. This process's start stands for the app's."""
    process = psutil.Process()

    def spent() -> str:
        cpu = sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))
        return f"{cpu:.1f} s of CPU, {time.time() - process.create_time():.1f} s by the clock"

    command = ["train", "table", "--data", str(write(scratch / "small.csv", SMALL)), "--name", "small"]
    environment = os.environ | {"AEVIZ_HOME": str(scratch)}
    subprocess.run([sys.executable, "-m", "aeviz", *command], env=environment, check=True, capture_output=True)
    yield f"trained and saved after {spent()}"
    with hosting(scratch) as host:
        for name, file in (("the map of the codes", "survey.bin"), ("t-SNE", "embedding.bin")):
            while (status := host.status(f"explore/small/{file}")) == 202:
                time.sleep(0.25)
            assert status == 200
            yield f"{name} after {spent()}"


def main(scratch: Path, forms: list[str]) -> None:
    """Each measurement has a process of its own, whose whole memory is counted."""
    for line in to_map(scratch) if "map" in forms else ():
        print(f"{SMALL:,} rows: {line}", flush=True)
    for form in (form for form in forms if form != "map"):
        for count in SIZES:
            path = write(scratch / f"table.{form}", count) if form in ("csv", "parquet") else None
            with ProcessPool() as pool, pool.worker(long_call=True) as worker:
                worker.call(functools.partial(cost, form, count, path))


if __name__ == "__main__":
    from benchmarks import scale  # so that workers find its functions by that name

    with tempfile.TemporaryDirectory() as temporary:
        scale.main(Path(temporary), sys.argv[1:] or list(FORMS))
