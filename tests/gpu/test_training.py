"""Each kind of recipe trains as it does on the CPU, and checkpoints move both ways."""

import pytest
import torch
from torch import nn

import aeviz
from aeviz.training import capacity
from aeviz.training.step import Trainer
from tests.gpu.conftest import needs_device, trains
from tests.support import TINY
from tests.test_training import VARIANTS

pytestmark = pytest.mark.slow


def error_of(model, data):
    return (model.reconstruct(data.pixels) - data.images).square().mean()


@trains
@pytest.mark.parametrize("recipe", VARIANTS.values(), ids=VARIANTS)
def test_recipe(recipe, device, mnist, agree):
    """A GPU draws other random numbers, so the runs differ as those of two seeds do. On the CPU it is two seeds."""
    data = mnist[:512]
    there = aeviz.train(recipe.but(seed=1), data=data, device=device)
    assert there.device.type == device.type
    assert error_of(there, data) < 0.95 * data.images.var(0).mean()
    agree(error_of(there, data), error_of(aeviz.train(recipe, data=data, device="cpu"), data), 0.2)


@trains
def test_own_networks_and_loss(device, mnist):
    def loss(model, batch, done):
        return {"loss": model.distortion(model.decoder(model.encoder(batch.x)), batch.x).mean()}

    torch.manual_seed(0)
    networks, data = (nn.Sequential(nn.Flatten(), nn.Dropout(0.1), nn.Linear(784, 8)), nn.Linear(8, 784)), mnist[:512]
    model = aeviz.train(TINY.but(steps=150), data=data, networks=networks, objective=loss, device=device)
    assert model.device.type == device.type
    assert error_of(model, data) < 0.9 * data.images.var(0).mean()


@trains
def test_an_interrupted_run_resumes(device, mnist, tmp_path, agree):
    def interrupt(progress):
        if progress.step == 30:
            raise KeyboardInterrupt

    options = {"data": mnist[:512], "device": device}
    with pytest.raises(KeyboardInterrupt):
        aeviz.train(TINY, on_progress=interrupt, snapshot=tmp_path / "snapshot", **options)
    resumed = aeviz.train(TINY, snapshot=tmp_path / "snapshot", **options)
    agree(resumed.history[-1]["loss"], aeviz.train(TINY, **options).history[-1]["loss"], 0.01)


@trains
def test_batches_of_data_too_large_to_index_there(device, mnist, monkeypatch, agree):
    expected = Trainer(TINY, mnist.pixels[:128], device).step()["loss"]
    monkeypatch.setitem(capacity.MAX_ELEMENTS, device.type, 784)
    trainer = Trainer(TINY, mnist.pixels[:128], device)
    assert trainer.values.is_cpu
    agree(trainer.step()["loss"], expected)


@needs_device
@pytest.mark.parametrize("name", ["vae-20", "ksparse-25", "digits-style"])
def test_a_checkpoint_moves_there_and_back(name, device, mnist, agree):
    data, there, here = mnist[:64], aeviz.load(name, device), aeviz.load(name, "cpu")
    assert there.device.type == device.type
    agree(there.reconstruct(data.pixels), here.reconstruct(data.pixels))
    there.recipe = there.recipe.but(name="copy")
    back = aeviz.load(aeviz.save(there, test=data), "cpu")
    assert all(torch.equal(back.state_dict()[key], value) for key, value in here.state_dict().items())


def test_float64_is_cast_before_it_is_moved(device, mnist, agree):
    there, x = aeviz.load("vae-2", device), mnist[:4].images.double()
    agree(z := there.encode(x.numpy()), aeviz.load("vae-2", "cpu").encode(x))
    agree(there.decode(z.double()), there.reconstruct(x))


def test_a_wrapped_model(device, mnist, agree):
    torch.manual_seed(0)
    encoder, decoder = nn.Sequential(nn.Flatten(), nn.Linear(784, 3)), nn.Sequential(nn.Linear(3, 784), nn.Sigmoid())
    x = mnist[:64].images.double()
    wrapped = aeviz.wrap(encoder.double(), decoder.double(), mnist[:64], device=device)
    assert wrapped.device.type == device.type
    agree(wrapped.reconstruct(x).flatten(1), decoder(encoder(x)))
