"""A dictionary's training beside EleutherAI's sparsify: python -m benchmarks.words MODEL TEXT FILE

FILE keeps the activations for the next run. Both sides get the same ones, already in memory and standardized, and the
same width, k and batch. sparsify's own trainer would run the language model again at every step, so its `SparseCoder`
is stepped here as that trainer does it. It needs `pip install eai-sparsify`. Times are CPU seconds on one thread.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from schedulefree import ScheduleFreeWrapper
from sparsify import SparseCoder, SparseCoderConfig
from sparsify.sign_sgd import SignSGD
from torch import Tensor

import aeviz
from aeviz.cli.words import TOKENS
from aeviz.words.activations import Activations
from aeviz.words.language_model import LanguageModel
from aeviz.words.quality import variance_explained
from aeviz.words.run import dictionary_recipe
from aeviz.words.text import Text

STEPS, RIVAL_STEPS, CHECK_EVERY = 300, 900, 25
RIVALS = {"signum (its default)": 5e-3 * 8**0.5, "Adam": 2e-3}  # the first is its learning rate for 2,048 features


def sparsify_steps(recipe: aeviz.Recipe, x: Tensor, test: Tensor, rival: str) -> Iterator[tuple[int, float, float]]:
    """Now and then: the steps and seconds so far, and the held-out variance explained."""
    torch.manual_seed(0)
    coder = SparseCoder(x.shape[1], SparseCoderConfig(num_latents=recipe.latents, k=recipe.k))
    optimizer: Any
    if is_adam := rival == "Adam":
        optimizer = torch.optim.Adam(coder.parameters(), RIVALS[rival], fused=True)
    else:
        optimizer = ScheduleFreeWrapper(SignSGD(coder.parameters(), lr=RIVALS[rival]), momentum=0.95)
        optimizer.train()
    seconds, order = 0.0, torch.randperm(RIVAL_STEPS * recipe.batch_size) % len(x)
    for step, rows in enumerate(order.split(recipe.batch_size), 1):
        start = time.process_time()
        if is_adam:
            optimizer.param_groups[0]["lr"] = RIVALS[rival] * min(step / 10, 1 - (step - 1) / RIVAL_STEPS)
        coder.set_decoder_norm_to_unit_norm()
        coder(x[rows]).fvu.backward()
        coder.remove_gradient_parallel_to_decoder_directions()
        optimizer.step()
        optimizer.zero_grad()
        seconds += time.process_time() - start
        if step % CHECK_EVERY == 0:
            if not is_adam:
                optimizer.eval()  # schedule-free keeps other weights for measuring
            yield step, seconds, variance_explained(test, coder(test).sae_out.detach())
            if not is_adam:
                optimizer.train()


def main(name: str, text: str, file: str) -> None:
    torch.set_num_threads(1)
    model = LanguageModel.load(name, None, torch.device("cpu"))
    activations = Activations(
        Path(file), Text.open(Path(text)).passages(model.tokens, model.context, TOKENS)[0], model.width
    )
    activations.collect(model, lambda *_: None)
    data, held_out = activations.splits("activations")
    x, test = data.values[:], held_out.values[::4]
    mean, scale = x.mean(0), x[::16].var(0).mean().sqrt()
    x, test = x.sub_(mean).div_(scale), (test - mean) / scale
    recipe = dictionary_recipe("benchmark", model.width, len(x)).but(steps=STEPS)

    def report(trainer: str, steps: int, seconds: float, explained: float) -> None:
        print(f"| {trainer} | {steps * recipe.batch_size / seconds:,.0f} | {steps} | {seconds:.1f} | {explained:.1%} |")

    print("| Trainer | Tokens per second | Steps | Seconds | Variance explained |\n|---|---|---|---|---|")
    in_memory, start = replace(held_out, values=x), time.process_time()
    ours = aeviz.train(recipe, data=in_memory, device="cpu", report_every=STEPS)
    seconds = time.process_time() - start
    report("aeviz, with its set-up", STEPS, seconds, target := variance_explained(test, ours.reconstruct(test)))
    for rival in RIVALS:
        for reached in sparsify_steps(recipe, x, test, rival):
            if reached[2] >= target:
                break
        report(f"sparsify, {rival}", *reached)


if __name__ == "__main__":
    main(*sys.argv[1:])
