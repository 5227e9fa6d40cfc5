"""A small data set and a quick model of each kind of vector."""

import functools

import torch

import aeviz
from aeviz.recipes.kinds import Kind

QUICK = aeviz.Recipe(hidden=(24,), latents=2, steps=120, batch_size=64, learning_rate=2e-2, optimizer="adam")
STAFF = Kind(
    name="table",
    columns=("salary", "years", "<b>{data|grade}", "bonus share", "height", "weight"),
    categories={"<b>{data|grade}": ("junior", "middle", "senior")},
)


def numbered(name, count):
    return Kind(name=name, columns=tuple(map(str, range(count))))


@functools.cache
def dataset(kind):
    """Each has two causes. The table's are a career and a body; its first row lacks the years."""
    generator = torch.Generator().manual_seed(0)
    u, v = torch.rand(2, 400, 1, generator=generator)
    if kind == "table":
        values = torch.cat([3e4 + 9e4 * u, 30 * u, (3 * u).floor(), 2e-3 * u, 150 + 50 * v, 50 + 45 * v], 1)
        values[0, 1] = torch.nan
        return aeviz.Dataset("staff", values, (v[:, 0] > 0.5).long(), label_names=("short", "tall"), kind=STAFF)
    if kind == "signal":
        t = torch.linspace(0, 1, 64)
        values = 20 + 5 * u * (-(((t - 0.25) / 0.06) ** 2)).exp() + 3 * v * (-(((t - 0.55) / 0.06) ** 2)).exp()
    else:
        values = torch.cat([u, v], 1) @ torch.randn(2, 48, generator=generator)
    values += 0.02 * torch.randn(values.shape, generator=generator)
    return aeviz.Dataset(kind, values, kind=numbered(kind, values.shape[1]))


@functools.cache
def model(kind):
    return aeviz.train(QUICK.but(name=f"my-{kind}"), data=dataset(kind), device="cpu")


def saved(kind, home):
    """As the app has it: with its weights rounded."""
    return aeviz.load(aeviz.save(model(kind), home / "models" / f"my-{kind}", test=dataset(kind)[:120]), "cpu")
