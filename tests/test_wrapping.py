import csv
from dataclasses import replace

import pytest
import torch
from torch import nn

import aeviz


class Pair(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, x):
        return self.network(x).chunk(2, 1)


def test_a_wrapped_model_answers_as_the_original(tiny, mnist):
    x = mnist[:100].images
    for decoder, output in [(tiny.decoder, "logits"), (nn.Sequential(tiny.decoder, nn.Sigmoid()), "pixels")]:
        model = aeviz.wrap(Pair(tiny.encoder), decoder, output=output)
        assert torch.allclose(model.reconstruct(x), tiny.reconstruct(x), atol=1e-4)
        assert torch.allclose(model.posterior(x).scale, tiny.posterior(x).scale, atol=1e-4)
    assert aeviz.check(Pair(tiny.encoder), tiny.decoder, output="logits") == []


def silent():
    layer = nn.Linear(784, 4)
    nn.init.zeros_(layer.weight)
    return layer


def sigmoid_decoder(pixels=784):
    return nn.Sequential(nn.Linear(4, pixels), nn.Sigmoid())


@pytest.mark.parametrize(
    ("encoder", "decoder", "finding"),
    [
        (nn.Linear(100, 4), sigmoid_decoder(), "encoder fails"),
        (nn.Linear(784, 8), sigmoid_decoder(), "decoder fails"),
        (nn.Linear(784, 4), sigmoid_decoder(100), "decoder returns shape"),
        (nn.Linear(784, 4), nn.Linear(4, 784), "logits"),
        (silent(), sigmoid_decoder(), "collapsed"),
        (nn.Linear(784, 4), nn.Sequential(sigmoid_decoder(), nn.Sigmoid()), "twice"),
        (nn.Linear(784, 4), sigmoid_decoder(), "Is it trained"),
    ],
)
def test_the_check_says_what_is_wrong(encoder, decoder, finding, mnist):
    assert finding in " ".join(aeviz.check(encoder, decoder, mnist))


def test_codes_export_with_labels_that_stay_text(tiny, mnist, tmp_path):
    data = replace(mnist[:3], labels=torch.arange(3), label_names=("=1+1", 'a,"b"', "-1"))
    aeviz.export_codes(tiny, tmp_path / "codes.csv", data)
    header, *rows = csv.reader((tmp_path / "codes.csv").read_text("utf-8-sig").splitlines())
    assert header == ["z1", "z2", "z3", "z4", "label"] and [row[4] for row in rows] == ["'=1+1", 'a,"b"', "-1"]
    assert torch.allclose(torch.tensor([list(map(float, row[:4])) for row in rows]), tiny.encode(data.pixels))
