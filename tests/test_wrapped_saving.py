"""A wrapped model is saved without its code, and opens again around networks of the same build."""

import pytest
import torch
from torch import nn

import aeviz
from aeviz.store.cards import read_card


class Vae(nn.Module):
    """In −1..1, with running statistics, and with log σ as its second output."""

    def __init__(self, activation=torch.tanh, latents=4):
        super().__init__()
        self.front = nn.Sequential(nn.Flatten(), nn.Linear(784, 2 * latents), nn.BatchNorm1d(2 * latents))
        self.back, self.activation = nn.Linear(latents, 784), activation

    def encode(self, x):
        return self.front(x).chunk(2, 1)

    def decode(self, z):
        return self.activation(self.back(z))

    def forward(self, x):
        mu, log_sigma = self.encode(x)
        return self.decode(mu + log_sigma.exp() * torch.randn_like(mu))


class Rounding(nn.Module):
    """It takes a step between its two halves."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Flatten(), nn.Linear(784, 4))
        self.decoder = nn.Sequential(nn.Linear(4, 784), nn.Sigmoid())
        self.step = nn.Parameter(torch.rand(4) / 10 + 0.01)

    def forward(self, x):
        return self.decoder((self.encoder(x) / self.step).round() * self.step)


@pytest.fixture
def wrapped(mnist):
    torch.manual_seed(0)
    vae = Vae()
    vae(mnist[:64].images)  # so that the running statistics are not those of a new model
    return aeviz.wrap(vae.encode, vae.decode, mnist[:32], name="mine", pixel_range=(-1, 1), device="cpu")


def test_it_is_listed_and_opens_as_it_was(wrapped, mnist):
    folder, fresh, x = aeviz.save(wrapped), Vae(), mnist[:8].images
    untouched = fresh.back.weight.clone()
    again = aeviz.load("mine", "cpu", networks=(fresh.encode, fresh.decode))
    assert "mine" in aeviz.list_models()
    assert torch.equal(again.reconstruct(x), wrapped.reconstruct(x))
    assert torch.equal(again.posterior(x).scale, wrapped.posterior(x).scale)
    assert torch.equal(fresh.back.weight, untouched)
    assert read_card(folder).recipe.wrapping.spread == "log_sigma"
    assert aeviz.save(again, test=mnist[:32]).name == "mine-run2"


def test_its_files_name_no_code(wrapped):
    content = b"".join(file.read_bytes() for file in aeviz.save(wrapped).iterdir())
    assert [name for name in (b"Vae", b"test_wrapped", b"Linear", b"front") if name in content] == []


def test_a_step_between_the_halves_is_kept(mnist):
    first, second, x = Rounding(), Rounding(), mnist[:8].images
    folder = aeviz.save(aeviz.wrap(first.encoder, first.decoder, mnist[:32], device="cpu"))
    again = aeviz.load(folder, "cpu", networks=(second.encoder, second.decoder))
    assert torch.allclose(again.reconstruct(x).flatten(1), first(x), atol=1e-6)


@pytest.mark.parametrize(
    ("other", "message"),
    [(None, "pass networks="), (Vae(latents=5), "do not fit these networks"), (Vae(torch.cos), "do not compute what")],
)
def test_other_networks_are_refused(wrapped, other, message):
    with pytest.raises(aeviz.AevizError, match=message):
        aeviz.load(aeviz.save(wrapped), networks=other and (other.encode, other.decode))


def test_a_code_as_long_as_fluxs_at_1024_pixels_is_taken():
    pixels = torch.randint(256, (2, 1, 512, 512), dtype=torch.uint8)
    assert aeviz.wrap(lambda x: x.flatten(1), lambda z: z, pixels).latents == 16 * 128 * 128
