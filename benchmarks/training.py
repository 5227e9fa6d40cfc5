"""`aeviz train vae-quick` beside the baseline: whole commands, less the time to import torch."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time

import torch
from torch.utils.flop_counter import FlopCounterMode

import aeviz
from aeviz.devices import describe_device, pick_device
from aeviz.training.step import Trainer

SEEDS = range(8)


def timed(*arguments: str) -> tuple[float, str]:
    """The seconds that a Python command takes, and what it prints."""
    with tempfile.TemporaryDirectory() as home:
        start, environment = time.perf_counter(), os.environ | {"AEVIZ_HOME": home}
        done = subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True, text=True)
        return time.perf_counter() - start, done.stdout


def share_of_matmul_rate() -> str:
    """The loop's multiplications per second, against large products in the same number type."""
    recipe, device, pixels = aeviz.named_recipe("vae-quick"), pick_device(), aeviz.load_dataset("mnist").pixels
    counted, trainer = Trainer(recipe, pixels, device), Trainer(recipe, pixels, device)
    with FlopCounterMode(display=False) as counter:
        for _ in range(recipe.steps):
            counted.step()
    start = time.perf_counter()
    float([trainer.step() for _ in range(recipe.steps)][-1]["loss"])
    loop = counter.get_total_flops() / (time.perf_counter() - start)
    square, rates = torch.randn(2048, 2048, device=device, dtype=trainer.optimizer.dtype), []
    for _ in range(10):
        start = time.perf_counter()
        float((square @ square)[0, 0])
        rates.append(2 * 2048**3 / (time.perf_counter() - start))
    return f"{loop / 1e9:.0f} of {max(rates) / 1e9:.0f} GFLOP/s in {square.dtype}: {loop / max(rates):.0%}"


if __name__ == "__main__":
    importing = statistics.median(timed("-c", "import torch")[0] for _ in range(5))
    print(f"On {describe_device(pick_device())}, {torch.get_num_threads()} threads; import torch: {importing:.2f} s")

    def measured(name: str, *arguments: str) -> float:
        seconds, printed = timed(*arguments)
        loss = re.findall(r"negative_elbo +(\S+)", printed)[0]
        print(f"{name}: {seconds - importing:.2f} s, test loss {loss}", flush=True)
        return seconds - importing

    quick = [measured(f"seed {seed}", "-m", "aeviz", "train", "vae-quick", "--seed", str(seed)) for seed in SEEDS]
    for name, flags in [("baseline", []), ("preloaded baseline", ["--preloaded"])]:
        slow = measured(name, "-m", "benchmarks.baseline", *flags)
        print(f"  {slow / statistics.median(quick):.1f} times sooner; the slowest seed {slow / max(quick):.1f}")
    print(f"The loop reaches {share_of_matmul_rate()}")
