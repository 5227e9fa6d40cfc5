"""A model that only works on the CPU wraps on a machine with a GPU."""

import pytest
import torch
from torch import nn

import aeviz


class OnlyOnTheCpu(nn.Linear):
    def forward(self, x):
        mu = super().forward(x.flatten(1))
        return mu + 0 * torch.randn(mu.shape)


def test_it_runs_where_it_was(device, mnist, agree):
    encoder, decoder, x = OnlyOnTheCpu(784, 3), nn.Sequential(nn.Linear(3, 784), nn.Sigmoid()), mnist[:9].images
    model = aeviz.wrap(encoder, decoder, mnist[:64])
    assert model.device.type == "cpu"
    agree(model.reconstruct(x).flatten(1), decoder(encoder(x)))
    if device.type != "cpu":
        with pytest.raises(aeviz.AevizError, match="Leave out device="):
            aeviz.wrap(encoder, decoder, mnist[:64], device=device)


def test_one_that_can_move_does(device, mnist):
    whole = nn.Sequential(nn.Linear(784, 3), nn.Sequential(nn.Linear(3, 784), nn.Sigmoid()))
    assert aeviz.wrap(*whole, mnist[:64]).device.type == device.type
