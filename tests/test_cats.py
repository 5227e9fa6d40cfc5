"""The cats, and the measure of how many factors a latent moves."""

import pytest
import torch

import aeviz
from aeviz.analysis import changes, disentanglement
from aeviz.datasets import STAGES
from aeviz.datasets.builtin.cats import strokes

CATS = STAGES["cats"]()


class Drawn:
    """A model whose code is the true factors, with two of its axes turned."""

    def __init__(self, data, degrees):
        self.read, self.degrees = changes.reader_of(data), degrees

    def encode(self, x):
        return disentanglement.rotate(self.read(x) - 0.5, 0, 3, self.degrees)

    def decode(self, z):
        return CATS.draw((disentanglement.rotate(z, 0, 3, -self.degrees) + 0.5).clamp(0, 1))


@pytest.mark.slow
def test_they_are_seeded_independent_and_drawn_from_their_factors(cats):
    assert cats.pixels.shape == (10_000, 3, 48, 48)
    assert cats.fingerprint == aeviz.load_dataset("cats", "test").fingerprint
    assert (disentanglement.correlation(cats.factors) - torch.eye(5)).abs().max() < 0.03
    assert (CATS.draw(cats.factors[:3]) - cats[:3].images).abs().max() < 0.003
    with pytest.raises(aeviz.AevizError, match="backdrop, fur, ears, smile, gaze"):
        CATS.draw(torch.zeros(2, 4))


def test_the_matrix_of_strokes_is_the_drawing(generator):
    values = torch.rand(5, generator=generator)
    base, *slopes = torch.tensor(CATS.described()["strokes"])
    assert torch.allclose(base + values @ torch.stack(slopes), torch.tensor(strokes(*values)).flatten(), atol=1e-3)


@pytest.mark.parametrize("factor", range(5))
def test_every_factor_shows_without_any_colour(factor, cats):
    ends = cats.factors[:200].repeat(2, 1, 1)
    ends[0, :, factor], ends[1, :, factor] = 0, 1
    low, high = (torch.einsum("nchw,c->nhw", CATS.draw(end), torch.tensor([0.2126, 0.7152, 0.0722])) for end in ends)
    assert ((high - low).abs() > 0.2).sum((1, 2)).min() >= 30


def test_factors_are_read_off_unseen_cats(cats, generator):
    factors = torch.rand(300, 5, generator=generator)
    assert (changes.reader_of(cats)(CATS.draw(factors)) - factors).abs().mean(0).max() < 0.02


@pytest.mark.parametrize(("degrees", "expected"), [(0, 1), (45, 1.4), (90, 1)])
def test_factors_moved_of_a_perfect_and_a_rotated_code(degrees, expected, cats):
    assert changes.factors_moved(Drawn(cats, degrees), cats) == pytest.approx(expected, abs=0.05)
