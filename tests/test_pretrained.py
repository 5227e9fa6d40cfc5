"""Autoencoders of diffusers, with small random weights. Nothing is downloaded."""

import json
import shutil
import warnings

import pytest
import torch

import aeviz
from aeviz.store.checkpoints import load

pytestmark = pytest.mark.slow
BLOCKS = {"down_block_types": ["DownEncoderBlock2D"] * 4, "up_block_types": ["UpDecoderBlock2D"] * 4}
SMALL = BLOCKS | {"block_out_channels": [4] * 4, "norm_num_groups": 2, "layers_per_block": 1}


def small_vae(**settings):
    from diffusers import AutoencoderKL

    torch.manual_seed(0)
    return AutoencoderKL(**SMALL, **settings).eval().requires_grad_(False)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Hugging Face's cache, empty and offline."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return tmp_path / "cache"


@pytest.fixture
def x(generator):
    return torch.rand(2, 3, 32, 48, generator=generator)


def test_its_conventions_are_honoured(tmp_path, x):
    vae = small_vae(latent_channels=16, scaling_factor=0.3611, shift_factor=0.1159)
    vae.quant_conv.bias[16:18] = torch.tensor([-26.0, -50.0])
    vae.save_pretrained(tmp_path / "pipeline" / "vae")
    with warnings.catch_warnings(action="error"):
        model = aeviz.load(f"hf:{tmp_path / 'pipeline'}", "cpu")
    q = vae.encode(2 * x - 1).latent_dist
    assert torch.allclose(model.encode(x), (q.mean - 0.1159) * 0.3611, atol=1e-5)
    assert torch.allclose(model.posterior(x).scale.log(), (q.std * 0.3611).log(), atol=1e-4)
    assert torch.allclose(model.reconstruct(x), (vae.decode(q.mean).sample / 2 + 0.5).clamp(0, 1), atol=1e-4)
    assert model.reconstruct(x[..., :29, :13]).shape == (2, 3, 29, 13)
    assert "<img" in model._repr_html_()
    with pytest.raises(aeviz.AevizError, match="stored already"):
        aeviz.save(model)


def test_other_classes_load_too(tmp_path, x):
    import diffusers

    tiny = {f"{half}_block_out_channels": [4] * 4 for half in ("encoder", "decoder")}
    video = {"base_dim": 4, "z_dim": 2, "num_res_blocks": 1, "latents_mean": [1.0, 2.0], "latents_std": [2.0, 4.0]}
    others = [diffusers.AutoencoderTiny(**tiny), diffusers.VQModel(**SMALL), diffusers.AutoencoderKLWan(**video)]
    for i, other in enumerate(others):
        other.eval().save_pretrained(tmp_path / str(i))
        model = aeviz.load(f"hf:{tmp_path / str(i)}", "cpu")
        assert model.encode(x).shape[2:] == (4, 6)
        assert model.reconstruct(x).shape == x.shape
    mean = others[2].encode(2 * x[:, :, None] - 1).latent_dist.mean[:, 1, 0]
    assert torch.allclose(model.encode(x)[:, 1], (mean - 2) / 4, atol=1e-5)


def test_offline_a_downloaded_model_opens_and_a_missing_one_is_named(cache):
    repository = cache / "models--someone--small"
    small_vae().save_pretrained(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    assert aeviz.load("hf:someone/small").recipe.name == "small"
    shutil.rmtree(repository)
    with pytest.raises(aeviz.AevizError, match=r"someone/small is not downloaded yet.*safetensors"):
        aeviz.load("hf:someone/small")


def test_pickles_code_and_damage_are_refused(tmp_path):
    small_vae().save_pretrained(tmp_path, safe_serialization=False)
    with pytest.raises(aeviz.AevizError, match="only safetensors"):
        aeviz.load(f"hf:{tmp_path}")
    (tmp_path / "diffusion_pytorch_model.safetensors").write_bytes(b"cut short")
    with pytest.raises(aeviz.AevizError, match="damaged"):
        aeviz.load(f"hf:{tmp_path}")
    (tmp_path / "config.json").write_text(json.dumps({"_class_name": "UNet2DModel"}))
    with pytest.raises(aeviz.AevizError, match="not an autoencoder"):
        aeviz.load(f"hf:{tmp_path}")


def test_without_diffusers_the_extra_is_named(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(aeviz.AevizError, match="pip install diffusers"):
        load("hf:someone/small")


def test_wrap_knows_the_same_conventions_and_warns_of_nothing(mnist):
    vae = small_vae()
    vae.quant_conv.bias[4], vae.decoder.conv_out.bias[0] = -26.0, 1.0
    with warnings.catch_warnings(action="error"):
        model = aeviz.wrap(vae.encode, vae.decode, mnist[:4], size=32, device="cpu")
    x = model.test_data.images
    q = vae.encode(2 * x.expand(-1, 3, -1, -1) - 1).latent_dist
    drawn = (vae.decode(q.mean).sample.mean(1) / 2 + 0.5).clamp(0, 1)
    assert torch.allclose(model.encode(x), 0.18215 * q.mean.flatten(1), atol=1e-5)
    assert torch.allclose(model.posterior(x).scale.log(), (0.18215 * q.std).log().flatten(1), atol=1e-4)
    assert torch.allclose(model.reconstruct(x)[:, 0], drawn, atol=1e-4)
    fresh = small_vae()
    again = aeviz.load(aeviz.save(model), "cpu", networks=(fresh.encode, fresh.decode))
    assert torch.equal(again.encode(x), model.encode(x))
