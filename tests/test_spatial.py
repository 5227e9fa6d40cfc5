"""Codes that are small pictures: any size, exact tiles and bounded memory."""

import pytest
import torch
from torch import nn

import aeviz
from aeviz.analysis.evaluation import evaluate
from aeviz.model.convolutions import Conv, Transposed
from aeviz.model.memory import peak_bytes
from aeviz.model.spatial import SpatialAutoencoder
from aeviz.model.tiles import Tiling, in_tiles
from aeviz.store.cards import read_card
from aeviz.training.step import Trainer

SMALL = aeviz.Recipe(name="maps", network="spatial", hidden=(6, 8), latents=3, steps=6, batch_size=8, examples=0)


@pytest.fixture(scope="module")
def model(mnist):
    return aeviz.train(SMALL.but(likelihood="squared"), data=mnist[:32], device="cpu")


@pytest.mark.parametrize(("height", "width"), [(28, 28), (64, 40), (1, 1), (9, 531)])
def test_a_picture_of_any_size_has_a_code_an_eighth_as_large(model, height, width, generator):
    x = torch.rand(2, 1, height, width, generator=generator)
    cells = (-(-height // 8), -(-width // 8))
    assert model.encode(x).shape == (2, 3, *cells)
    assert model.posterior(x).scale.shape == (2, 3, *cells)
    assert model.decode(model.encode(x)).shape == (2, 1, 8 * cells[0], 8 * cells[1])
    assert model.reconstruct(x).shape == x.shape


def test_a_model_says_the_shape_of_its_code(model, tiny):
    assert (model.code_shape, model.cell, model.latents) == ((3, 4, 4), 8, 48)
    assert (tiny.code_shape, tiny.cell) == ((tiny.latents,), 0)


@pytest.mark.parametrize("hidden", [(4,), (4, 4), (4, 4, 4)])
def test_tiles_give_what_one_pass_gives(hidden, generator):
    model = SpatialAutoencoder(SMALL.but(hidden=hidden), (3, 32, 32))
    x = torch.rand(1, 3, 21 * model.cell - 3, 17 * model.cell, generator=generator)
    z = model.encode(x)
    whole = model.decode(z)
    model.tiling = model.tiling._replace(tile=6)
    assert torch.allclose(model.encode(x), z, atol=1e-6)
    assert torch.allclose(model.decode(z), whole, atol=1e-6)


def test_tiles_that_disagree_fade_into_each_other():
    ramp = torch.arange(40.0).expand(1, 1, 4, 40)
    faded = in_tiles(lambda tile: tile.mean().expand_as(tile), ramp, Tiling(1, 1, 3, tile=20), 1, 1)[0, 0, 0]
    assert faded.diff().max() == pytest.approx((faded[-1] - faded[0]) / 6)
    assert torch.allclose(in_tiles(lambda tile: tile, ramp, Tiling(1, 1, 3, tile=7), 1, 1), ramp, atol=1e-5)


def test_memory_beside_the_picture_does_not_grow_with_it(model, monkeypatch):
    monkeypatch.setattr(model, "tiling", model.tiling._replace(tile=8))
    codes = [torch.zeros(1, 3, side, side) for side in (24, 48)]
    small, large = (peak_bytes(lambda z=z: model.decode(z)) - 4 * 64 * z[0, 0].numel() for z in codes)
    assert large <= 1.05 * small


def test_fitting_the_prior_changes_no_picture(mnist):
    trainer = Trainer(SMALL, mnist.pixels[:16], torch.device("cpu"))
    before = trainer.model.reconstruct(mnist.pixels[:4])
    trainer.fit_codes_to_prior()
    q = trainer.model.posterior(mnist.pixels[:16])
    assert torch.allclose(trainer.model.reconstruct(mnist.pixels[:4]), before, atol=1e-5)
    assert torch.allclose((q.loc.square() + q.scale.square()).mean((0, 2, 3)), torch.ones(3), atol=1e-3)


def test_it_is_saved_measured_and_exported_like_any_other(model, mnist, tmp_path):
    folder = aeviz.save(model, test=mnist[:24])
    again = aeviz.load(folder, "cpu")
    assert (read_card(folder).format, read_card(folder).cell) == (3, 8)
    assert torch.allclose(again.encode(mnist.pixels[:2]), model.encode(mnist.pixels[:2]), atol=0.05)
    error = model.residuals(mnist.pixels[:24]).square().mean()
    assert evaluate(model, mnist[:24])["mse"] == pytest.approx(float(error), rel=1e-4)
    aeviz.export_codes(again, tmp_path / "codes.csv", torch.zeros(2, 1, 50, 50, dtype=torch.uint8))
    assert "z48" in (tmp_path / "codes.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.encode(torch.zeros(1, 3, 8, 8)), r"\(N, 1, height, width\)"),
        (lambda model: model.encode(torch.zeros(1, 8, 8)), r"x\[None\]"),
        (lambda model: model.encode(torch.full((1, 1, 8, 8), -1.0)), "0..1"),
        (lambda model: model.decode(torch.zeros(1, 4, 2, 2)), r"\(N, 3, height, width\)"),
        (lambda model: model.decode(torch.full((1, 3, 2, 2), torch.nan)), "NaN"),
        (lambda _: SMALL.but(bottleneck="topk", k=1), "spatial network"),
    ],
)
def test_what_does_not_fit_is_explained(model, call, message):
    with pytest.raises(aeviz.AevizError, match=message):
        call(model)


@pytest.mark.parametrize(
    "window", [(8, 3, 4, 2, 1), (8, 1, 4, 2, 1), (8, 6, 2, 2, 0), (8, 3, 4, 4, 0), (8, 6, 1, 1, 0)]
)
def test_the_quick_convolutions_are_pytorchs(window, generator):
    x = torch.randn(2, 8, 5, 6, generator=generator, requires_grad=True)
    for layer, stock in ((Transposed(*window), nn.ConvTranspose2d), (Conv(*window), nn.Conv2d)):
        ours, theirs = layer(x), stock.forward(layer, x)
        assert torch.allclose(ours, theirs, atol=1e-5)
        slopes = (torch.autograd.grad(each.square().sum(), [x, *layer.parameters()]) for each in (ours, theirs))
        assert all(torch.allclose(a, b, atol=1e-3) for a, b in zip(*slopes, strict=True))
