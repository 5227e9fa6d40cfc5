"""What an answer leads to: the same real computation, with the student's function and with the right one."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from aeviz.analysis.likelihood import log_likelihood_of, log_weights
from aeviz.datasets import Dataset, load_dataset
from aeviz.lab import solutions
from aeviz.lab.running import Function
from aeviz.lab.tasks import Task
from aeviz.model.autoencoder import Autoencoder
from aeviz.plots import paper
from aeviz.recipes import named_recipe
from aeviz.store.checkpoints import load
from aeviz.training import TrainingDiverged, train
from aeviz.training.losses import Batch, Terms

SHOWN, GRID = 8, 12  # digits in a row; tiles a side
BRIEF = named_recipe("vae-quick").but(name="lab", latents=10, hidden=(96, 96), steps=140, batch_size=192, binarize=True)
SAMPLE_COUNTS = [1, 2, 5, 10, 20, 50, 100]


class Picture(NamedTuple):
    caption: str
    draw: Callable[[Axes, Function], None]


@functools.cache
def _digits() -> Dataset:
    return load_dataset("mnist", "test")


@functools.cache
def _shipped(name: str) -> Autoencoder:
    return load(name, "cpu")


def _show(axes: Axes, *rows: Tensor) -> None:
    paper.show_tiles(axes, torch.stack(rows).detach().nan_to_num().clamp(0, 1))


def _draws(axes: Axes, reparameterize: Function) -> None:
    model = _shipped("digits-beta")
    q = model.posterior(_digits().pixels[:3].repeat_interleave(SHOWN, 0))
    _show(axes, *model.logits(reparameterize(q.loc, 2 * q.scale.log()).float()).sigmoid().split(SHOWN))


def _on_either_layout(function: Function, logits: Tensor, x: Tensor, *rest: object, shape: tuple[int, ...]) -> Tensor:
    """An answer may take its images flat, or not."""
    try:
        if (found := function(logits.flatten(1), x.flatten(1), *rest)).shape == shape:
            return found
    except (IndexError, RuntimeError, ValueError):
        pass
    return function(logits, x, *rest)


def _train_with(axes: Axes, vae_loss: Function) -> None:
    def objective(model: Autoencoder, batch: Batch, done: float) -> Terms:
        q = model.q(batch.x)
        logits = model.logits(q.rsample())
        loss = _on_either_layout(vae_loss, logits, batch.x, q.loc, 2 * q.scale.log(), 1.0, shape=())
        return {"loss": loss + 0 * logits.sum()}  # an answer without gradients trains too, and learns nothing

    try:
        model = train(BRIEF, data=_digits(), objective=objective, device="cpu")
    except TrainingDiverged:
        axes.text(0.5, 0.5, "Training diverged to NaN or infinity.", ha="center")
        axes.set_axis_off()
        return
    x = _digits()[:SHOWN].images
    _show(axes, x, model.reconstruct(x), *model.decode(torch.randn(2 * SHOWN, BRIEF.latents)).split(SHOWN))


def _train_with_kl(axes: Axes, kl: Function) -> None:
    _train_with(axes, lambda logits, x, mu, log_var, _: (solutions.reconstruction(logits, x) + kl(mu, log_var)).mean())


def _train_with_reconstruction(axes: Axes, reconstruction: Function) -> None:
    def vae_loss(logits: Tensor, x: Tensor, mu: Tensor, log_var: Tensor, beta: float) -> Tensor:
        images = (each.view(-1, *_digits().shape) for each in (logits, x))
        return (_on_either_layout(reconstruction, *images, shape=(len(x),)) + solutions.kl(mu, log_var)).mean()

    _train_with(axes, vae_loss)


def _manifold(axes: Axes, manifold_grid: Function) -> None:
    z = torch.as_tensor(manifold_grid(GRID)).float()
    columns = z[z[:, 0].argsort(stable=True)].view(GRID, GRID, 2)
    z = columns.take_along_dim(columns[..., 1:].argsort(1, descending=True), 1).transpose(0, 1).flatten(0, 1)
    _show(axes, *_shipped("vae-2").logits(z).sigmoid().split(GRID))


def _bounds(axes: Axes, iwae_bound: Function) -> None:
    model, generator = _shipped("vae-5"), torch.Generator().manual_seed(0)
    x = _digits()[0:1].images.round()
    q = model.posterior(x)
    log_w = log_weights(log_likelihood_of(model, x[0]), type(q)(q.loc[0], q.scale[0]), 4000, generator)
    axes.axhline(float(solutions.iwae_bound(log_w)), color=paper.SECOND, label="log p(x), from 4,000 samples")
    axes.plot(SAMPLE_COUNTS, [float(iwae_bound(log_w.view(k, -1)).mean()) for k in SAMPLE_COUNTS], "o-", c=paper.FIRST)
    axes.set(xscale="log", xlabel="k", ylabel="nats")
    axes.legend(frameon=False)


def _sparse_codes(axes: Axes, top_k: Function) -> None:
    model, x = _shipped("ksparse-25"), _digits()[: 4 * SHOWN].images
    _show(axes, x[:SHOWN], model.logits(top_k(model.heads(x), 25).float())[:SHOWN])


def _penalties(axes: Axes, sparsity_penalty: Function) -> None:
    rates, wobble = torch.linspace(0.01, 0.5, 50), torch.linspace(0.2, 1.8, 40)[:, None].expand(-1, 10)
    axes.axvline(0.1, color=paper.SECOND)
    axes.plot(rates, [float(sparsity_penalty(rate * wobble, 0.1)) for rate in rates], color=paper.FIRST)
    axes.set(xlabel="mean activation of each unit", ylabel="penalty")


TRAINED = "A small VAE, trained briefly with each: digits, their reconstructions, and two rows drawn from the prior."
PICTURES = {
    "reparameterize": Picture("Three digits are encoded, and eight draws of each code are decoded.", _draws),
    "kl": Picture(TRAINED, _train_with_kl),
    "reconstruction": Picture(TRAINED, _train_with_reconstruction),
    "vae_loss": Picture(TRAINED, _train_with),
    "manifold_grid": Picture("The grid's codes, decoded by a VAE with two latents.", _manifold),
    "iwae_bound": Picture("The bound on one digit should rise with k, and never pass log p(x).", _bounds),
    "top_k": Picture("Digits, rebuilt from the 25 units of 1,000 that are kept.", _sparse_codes),
    "sparsity_penalty": Picture("The penalty of ten units should be 0 at ρ = 0.1, and above 0 elsewhere.", _penalties),
}


def picture(task: Task, function: Function) -> Figure:
    """The student's result beside the right one. It uses torch's global generator."""
    figure, panels = paper.panels(1, 2, 4, 3)
    for axes, title, answer in zip(panels, ("With yours", "With a right one"), (function, task.solution), strict=True):
        torch.manual_seed(0)
        PICTURES[task.name].draw(axes, answer)
        axes.set_title(title)
    if panels[0].lines:
        panels[0].sharey(panels[1])
        panels[0].autoscale()
    return figure
