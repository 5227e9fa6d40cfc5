"""Outside training, a model is given as many examples at once as fit in memory."""

import threading

import pytest
import torch
from torch import nn

import aeviz
from aeviz import devices
from aeviz.analysis.evaluation import evaluate
from aeviz.analysis.likelihood import log_likelihood_of
from aeviz.model import memory

WIDTH = 2**15  # 128 kB an example, where an image takes 256 bytes
SHAPE = (1, 8, 8)


class Wide(nn.Linear):
    """Small at both ends and large inside. It notes the size of each batch."""

    def __init__(self, inputs, outputs, seen):
        super().__init__(inputs, outputs)
        self.note = lambda count: seen.append(count)

    def forward(self, x):
        self.note(len(x))
        h = super().forward(x.flatten(1))
        h = h + h.new_zeros(len(h), WIDTH)[:, :1]
        return h.chunk(2, 1) if self.out_features == 4 else h


@pytest.fixture
def seen():
    return []


@pytest.fixture
def wide(seen, monkeypatch):
    monkeypatch.setattr(memory, "BATCH_BYTES", 2**20)
    return aeviz.Autoencoder.around((Wide(64, 4, seen), Wide(2, 64, seen)), aeviz.Recipe(), SHAPE)


JOBS = {
    "encode": lambda model, x: model.encode(x),
    "decode": lambda model, x: model.decode(torch.zeros(len(x), 2)),
    "reconstruct": lambda model, x: model.reconstruct(x),
    "evaluate": evaluate,
    "likelihood": lambda model, x: log_likelihood_of(model, x[0])(torch.zeros(len(x), 2)),
    "check": lambda model, x: aeviz.check(model.encoder, model.decoder, x, output="logits", spread="log_variance"),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_batch_is_sized_by_the_activations(job, wide, seen, generator):
    JOBS[job](wide, torch.rand(40, *SHAPE, generator=generator))
    assert max(seen) == 7


def test_the_peak_counts_what_is_alive_at_once_and_no_view():
    weights = torch.zeros(10**6)

    def work():
        for _ in range(5):
            torch.zeros(1000).add(weights.view(1000, -1)[0])

    assert memory.peak_bytes(work) == 8000


def test_the_devices_lock_is_held_for_each_batch_and_not_between(wide, monkeypatch):
    monkeypatch.setitem(devices.LOCKS, "cpu", lock := threading.RLock())
    held = [(inside, lock._is_owned()) for inside in wide.batches(lambda _: lock._is_owned(), torch.zeros(20))]
    assert held == [(True, False)] * 3
