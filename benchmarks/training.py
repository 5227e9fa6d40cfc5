"""`aeviz train vae-quick` beside PyTorch's example, and a convolutional step.

python -m benchmarks.training [--published] [--convolutions]
Everything is in float32. --published adds the example with its own data loader, which takes minutes.
--convolutions runs only those. On one thread the clock is CPU time, which other programs disturb less.
"""

import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import torch
from torch.utils.flop_counter import FlopCounterMode

import aeviz
from aeviz.devices import describe_device, pick_device
from aeviz.training.losses import Batch, beta_vae
from aeviz.training.step import Trainer
from benchmarks.plain_loop import PlainLoop

SEEDS, SEEDS_PER_EXAMPLE, CONV_ROUNDS = range(8), 3, 64
PLAIN_STEPS, PLAIN_RATES = 480, (1e-3, 3e-3, 6e-3)
ROOT = Path(__file__).parents[1]
COMMAND = "import aeviz.devices as d; d.has_fast_bfloat16 = lambda _: False; from aeviz.cli import main; main()"
# aeviz's command also spares Python its last garbage collection. That gain is left out of what is compared.
IMPORTS = {"plain": "import torch", "frozen": "import gc, torch; gc.freeze()"}


class Run(NamedTuple):
    """Of one command."""

    seconds: float
    loss: float | None


def timed(*arguments: str) -> Run:
    """Run Python with an empty aeviz folder."""
    with tempfile.TemporaryDirectory() as home:
        start, environment = time.perf_counter(), os.environ | {"AEVIZ_HOME": home}
        printed = subprocess.check_output(
            [sys.executable, *arguments], cwd=ROOT, env=environment, stderr=subprocess.DEVNULL
        )
        loss = re.search(rb"negative_elbo +(\S+)", printed)
        return Run(time.perf_counter() - start, float(loss[1]) if loss else None)


def commands(device: torch.device, published: bool) -> None:
    """Time whole commands in turns, so that a slow spell of the machine falls on all of them."""
    runs = defaultdict(list)
    timed("-c", COMMAND, "train", "vae-quick", "--set", "steps=1")  # so that Python has compiled it
    for seed in SEEDS:
        for name, program in IMPORTS.items():
            runs[name].append(timed("-c", program))
        runs["aeviz"].append(timed("-c", COMMAND, "train", "vae-quick", "--seed", str(seed)))
        if seed % SEEDS_PER_EXAMPLE == 0:
            runs["the example, preloaded"].append(
                timed("-m", "benchmarks.baseline", "--preloaded", f"--device={device}")
            )
    if published:
        runs["the example as published"].append(timed("-m", "benchmarks.baseline", f"--device={device}"))

    whole = {name: statistics.median(run.seconds for run in each) for name, each in runs.items()}
    importing = {name: whole["frozen" if name == "aeviz" else "plain"] for name in runs if name not in IMPORTS}
    print(f"Importing torch takes {whole['plain']:.2f} s, or {whole['frozen']:.2f} s without the last collection")
    print("Medians (ranges) of whole commands, less that import; then with it")
    for name, less in importing.items():
        seconds, losses = [run.seconds - less for run in runs[name]], [run.loss or 0 for run in runs[name]]
        ratio = (whole[name] - less) / (whole["aeviz"] - importing["aeviz"])
        print(
            f"  {name:<25}{_spread(seconds)} s, {ratio:.2f} times aeviz's; test loss {_spread(losses)};"
            f" {whole[name]:.2f} s, {whole[name] / whole['aeviz']:.2f} times",
            flush=True,
        )


def _spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def seconds_of(work: Callable[[], Any], device: torch.device) -> float:
    clock = time.process_time if device.type == "cpu" and torch.get_num_threads() == 1 else time.perf_counter
    start = clock()
    work()
    torch.get_device_module(device).synchronize()
    return clock() - start


def _time_steps(step: Callable[[], object], count: int, device: torch.device) -> float:
    return seconds_of(lambda: [step() for _ in range(count)], device)


def loop(device: torch.device) -> None:
    """Where the time of vae-quick's steps goes, and their multiplications against those of large products."""
    recipe, pixels = aeviz.named_recipe("vae-quick"), aeviz.load_dataset("mnist").pixels
    counted, split, *trainers = (Trainer(recipe, pixels, device) for _ in range(5))

    def steps(trainer: Trainer) -> float:
        return seconds_of(lambda: [trainer.step() for _ in range(recipe.steps)], device)

    with FlopCounterMode(display=False) as counter:
        steps(counted)
    seconds, square = statistics.median(map(steps, trainers)), torch.randn(2048, 2048, device=device)
    rate = counter.get_total_flops() / seconds
    best = 2 * 2048**3 / min(seconds_of(lambda: square @ square, device) for _ in range(10))
    print(f"The steps take {seconds:.2f} s, at {rate / 1e9:.0f} of {best / 1e9:.0f} GFLOP/s: {rate / best:.0%}")

    spent: dict[str, float] = defaultdict(float)

    def clocked(part: str, owner: object, name: str) -> Any:
        def call(*arguments: Any, inner: Any = getattr(owner, name), **options: Any) -> Any:  # noqa: B008
            results = []
            spent[part] += seconds_of(lambda: results.append(inner(*arguments, **options)), device)
            return results[0]

        return mock.patch.object(owner, name, call)

    with (
        clocked("batches", split, "_batch"),
        clocked("forward", split, "loss"),
        clocked("backward", torch.autograd, "grad"),
        clocked("Adam", split.optimizer, "_adam"),
        clocked("SOAP's bases", split.optimizer, "_into_basis"),
        clocked("SOAP's bases", split.optimizer, "_add_from_basis"),
    ):
        total = steps(split)
    spent["the rest"] = total - sum(spent.values())
    print("  " + ", ".join(f"{part} {taken / total:.0%}" for part, taken in spent.items()), flush=True)


def convolutions(device: torch.device) -> None:
    """A step of celeba-beta, on random pixels, beside plain loops of the same network.

    Each takes 256 steps, four at a turn. Their mean holds changes of SOAP's bases as often as a run does.
    """
    recipe = aeviz.named_recipe("celeba-beta")
    pixels = torch.randint(256, (1024, 3, 64, 64), dtype=torch.uint8)
    trainer = Trainer(recipe, pixels, device)
    trainer.steps_done = 64
    loops: dict[str, Callable[[], object]] = {
        "aeviz": trainer.step,
        "aeviz with optimizer=adam": Trainer(recipe.but(optimizer="adam"), pixels, device).step,
        "a plain loop": PlainLoop(recipe, pixels, device, tuned=False).step,
        "the loop with channels last and fused Adam": PlainLoop(recipe, pixels, device, tuned=True).step,
    }
    rounds = defaultdict(list)
    for step in loops.values():
        step()
    for _, (name, step) in itertools.product(range(CONV_ROUNDS), loops.items()):
        rounds[name].append(statistics.mean(seconds_of(step, device) for _ in range(4)))
    print("A step of celeba-beta's network on 64 images of 3×64×64")
    for name, times in rounds.items():
        ratio = statistics.mean(times) / statistics.mean(rounds["aeviz"])
        print(f"  {name:<45}{1e3 * statistics.mean(times):.1f} ms, {ratio:.2f} times aeviz's")


def time_to_loss(device: torch.device) -> None:
    """How soon celeba-beta, with its defaults but for fewer steps, reaches the test loss of the tuned loop.

    The loop has the best of several learning rates. The data are crops of photographs, shrunk to 64×64.
    """
    recipe, crops = aeviz.named_recipe("celeba-beta"), aeviz.load_dataset("photos", size=64).pixels
    is_test = torch.arange(len(crops)) % 20 == 0
    pixels, test = crops[~is_test], crops[is_test].to(device) / 255
    loops = [PlainLoop(recipe, pixels, device, True, rate) for rate in PLAIN_RATES]
    seconds = [_time_steps(each.step, PLAIN_STEPS, device) for each in loops]
    with torch.no_grad():
        target, taken, rate = min(zip((float(each.loss(test)) for each in loops), seconds, PLAIN_RATES, strict=True))
    print(f"The tuned loop reaches {target:.0f} in {PLAIN_STEPS} steps and {taken:.1f} s, at a learning rate of {rate}")
    for fraction in (0.2, 0.25, 0.33, 0.5, 1):
        trainer = Trainer(recipe.but(steps=round(fraction * PLAIN_STEPS)), pixels, device)
        ours = _time_steps(trainer.step, trainer.recipe.steps, device)
        with torch.no_grad():
            loss = float(beta_vae(trainer.model, Batch(test, None, test, trainer.generator, len(test)), 1)["loss"])
        print(f"  aeviz: {loss:.0f} in {trainer.steps_done} steps and {ours:.1f} s, {taken / ours:.2f} times as soon")
        if loss <= target:
            return


if __name__ == "__main__":
    chosen = pick_device()
    print(f"On {describe_device(chosen)}, {torch.get_num_threads()} threads, in float32", flush=True)
    with mock.patch("aeviz.training.step.has_fast_bfloat16", return_value=False):
        if "--convolutions" not in sys.argv:
            commands(chosen, "--published" in sys.argv)
            loop(chosen)
        convolutions(chosen)
        time_to_loss(chosen)
