"""`wrap` gives a model's own results, or asks. It never reads a model as another."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.distributions import Bernoulli, Normal

import aeviz
from aeviz.analysis.evaluation import evaluate
from aeviz.errors import AevizError


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def data(mnist):
    return mnist[:64]


@pytest.fixture(scope="module")
def x(data):
    return data[:7].images


def sigmoid_decoder(latents=4):
    return nn.Sequential(nn.Flatten(), nn.Linear(latents, 784), nn.Sigmoid(), nn.Unflatten(1, (1, 28, 28)))


def dense(outputs=4):
    return nn.Sequential(nn.Flatten(), nn.Linear(784, outputs))


SIGMA_OF = {
    "log_variance": lambda s: (s / 2).exp(),
    "log_sigma": torch.exp,
    "sigma": lambda s: s,
    "variance": torch.sqrt,
    "softplus": F.softplus,
}


class Vae(nn.Module):
    def __init__(self, kind, samples_in_eval=True):
        super().__init__()
        self.front, self.decoder, self.kind, self.samples_in_eval = dense(8), sigmoid_decoder(), kind, samples_in_eval

    def encode(self, x):
        mu, s = self.front(x).chunk(2, 1)
        return mu, s.exp() if self.kind in ("sigma", "variance") else s

    def forward(self, x):
        mu, s = self.encode(x)
        is_random = self.training or self.samples_in_eval
        return self.decoder(Normal(mu, SIGMA_OF[self.kind](s)).rsample() if is_random else mu)


@pytest.mark.parametrize("samples_in_eval", [True, False])
@pytest.mark.parametrize("kind", ["log_variance", "log_sigma", "sigma", "variance"])
def test_the_spread_is_the_one_that_forward_samples_with(kind, samples_in_eval, data, x):
    vae = Vae(kind, samples_in_eval)
    model = aeviz.wrap(vae.encode, vae.decoder, data)
    assert torch.allclose(model.posterior(x).scale, SIGMA_OF[kind](vae.encode(x)[1]), atol=1e-5)


def test_the_spread_is_the_one_of_a_draw_beside_it(data, x):
    vae = Vae("log_sigma")

    def encode(x):
        mu, s = vae.encode(x)
        return mu + s.exp() * torch.randn_like(mu), mu, s

    assert torch.allclose(aeviz.wrap(encode, vae.decoder, data).posterior(x).scale, vae.encode(x)[1].exp(), atol=1e-5)


def test_an_unusual_spread_is_asked_about(data):
    vae = Vae("softplus")
    with pytest.raises(AevizError, match="spread="):
        aeviz.wrap(vae.encode, vae.decoder, data)


@pytest.mark.parametrize("name", ["vae-2", "vae-20", "digits-beta"])
@pytest.mark.parametrize(
    ("kind", "of"), [("sigma", torch.sqrt), ("variance", abs), ("log_sigma", lambda v: v.log() / 2)]
)
def test_a_function_that_returns_another_spread_is_asked_about(name, kind, of, mnist, x):
    data, vae = mnist[:1000], aeviz.load(name, "cpu")

    def encode(x):
        q = vae.q(x)
        return q.loc, of(q.scale.square())

    with pytest.raises(AevizError, match=f'spread=.*"{kind}"'):
        aeviz.wrap(encode, vae.decode, data)
    assert torch.allclose(aeviz.wrap(encode, vae.decode, data, spread=kind).posterior(x).scale, vae.q(x).scale, 1e-3)


@pytest.mark.parametrize("name", ["vae-2", "vae-20", "digits-beta", "digits-beta-8", "iwae"])
def test_log_variance_needs_no_argument(name, mnist, x):
    data, vae = mnist[:1000], aeviz.load(name, "cpu")
    model = aeviz.wrap(lambda x: vae.heads(x).chunk(2, 1), vae.decode, data)
    assert torch.allclose(model.posterior(x).scale, vae.q(x).scale, atol=1e-5)


def test_a_posterior_that_is_not_gaussian_has_no_sigma(data):
    front = dense()
    assert not aeviz.wrap(lambda x: Bernoulli(logits=front(x)), sigmoid_decoder(), data).variational


class Skipping(nn.Module):
    def __init__(self):
        super().__init__()
        self.front, self.back, self.stack = dense(), sigmoid_decoder(), []

    def encode_features(self, x):
        self.h = x
        return self.front(x)

    def decode_features(self, z):
        return (self.back(z) + self.h) / 2

    def encode_stack(self, x):
        self.stack.append(x)
        return self.front(x)

    def decode_stack(self, z):
        return (self.back(z) + self.stack.pop()) / 2

    def encode_indices(self, x):
        pooled, self.where = F.max_pool2d(x, 2, return_indices=True)
        return pooled

    def decode_indices(self, z):
        return F.max_unpool2d(z, self.where, 2)


@pytest.mark.parametrize(("kind", "kept"), [("features", "h"), ("stack", "stack"), ("indices", "where")])
def test_state_between_the_halves_is_refused_by_name(kind, kept, data):
    net = Skipping()
    with pytest.raises(AevizError, match=rf"keeps in Skipping\.{kept}\."):
        aeviz.wrap(getattr(net, f"encode_{kind}"), getattr(net, f"decode_{kind}"), data)


class Quantized(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder, self.decoder, self.codebook = dense(), sigmoid_decoder(), nn.Embedding(16, 1)
        nn.init.uniform_(self.codebook.weight, -0.5, 0.5)

    def indices(self, x):
        return (self.encoder(x)[..., None] - self.codebook.weight[:, 0]).abs().argmin(-1)

    def both(self, x):
        return self.encoder(x), self.codebook(self.indices(x))[..., 0]

    def from_indices(self, indices):
        return self.decoder(self.codebook(indices))

    def forward(self, x):
        return self.from_indices(self.indices(x))


def test_a_step_between_the_halves_is_taken(data, x):
    net = Quantized()
    model = aeviz.wrap(net.encoder, net.decoder, data)
    assert torch.allclose(model.reconstruct(x), net(x), atol=1e-5)
    assert sum(map(torch.numel, model.parameters())) == sum(map(torch.numel, net.parameters()))


def test_integer_codes_stay_integers(data, x):
    net = Quantized()
    model = aeviz.wrap(net.indices, net.from_indices, data)
    assert torch.allclose(model.reconstruct(x), net(x), atol=1e-5)
    assert torch.equal(model.decode(torch.tensor([[-3, 1.2, 2.7, 99]])), model.decode(torch.tensor([[0, 1, 3, 15]])))


@pytest.mark.parametrize(("packed", "code"), [(tuple, 1), (lambda pair: {"z": pair[0], "z_q": pair[1]}, "z_q")])
def test_a_code_before_and_after_quantizing_is_asked_about(packed, code, data, x):
    net = Quantized()
    with pytest.raises(AevizError, match="code="):
        aeviz.wrap(lambda x: packed(net.both(x)), net.decoder, data)
    with pytest.raises(AevizError, match="code=5 is not among"):
        aeviz.wrap(lambda x: packed(net.both(x)), net.decoder, data, code=5)
    model = aeviz.wrap(lambda x: packed(net.both(x)), net.decoder, data, code=code)
    assert torch.allclose(model.reconstruct(x), net(x), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["AE", "VAE", "IWAE", "VQVAE", "SVAE", "VAE_LinNF"])
def test_the_models_of_pythae(kind, data, x, monkeypatch):
    from pythae import models

    theirs = getattr(models, kind)(
        getattr(models, kind + ("_Config" if "_" in kind else "Config"))(input_dim=(1, 28, 28), latent_dim=3)
    ).eval()
    model, code = aeviz.wrap(theirs.encoder, theirs.decoder, data), theirs.encoder(x)
    assert model.variational == (kind in ("VAE", "IWAE"))
    if model.variational:
        assert torch.allclose(model.posterior(x).scale, (code.log_covariance / 2).exp(), atol=1e-4)
    monkeypatch.setattr(theirs, "_sample_gauss", lambda mu, _: (mu, 0 * mu), raising=False)
    monkeypatch.setattr(theirs, "_sample_von_mises", lambda loc, _: loc, raising=False)
    assert torch.allclose(model.reconstruct(x), theirs({"data": x}).recon_x, atol=1e-5)


class Exported(nn.Module):
    def __init__(self, front):
        super().__init__()
        self.front = front

    @torch.jit.export
    def encode(self, x):
        return self.front(x)


COMPILERS = {
    "compiled": torch.compile,
    "compiled inside": lambda net: nn.Sequential(torch.compile(net)),
    "a compiled method": lambda net: torch.compile(net.forward),
    "scripted": torch.jit.script,
    "a scripted method": lambda net: torch.jit.script(Exported(net)).encode,
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", COMPILERS)
def test_compiled_modules_are_copied_like_others(kind, data, x):
    encoder, decoder = dense().append(nn.Dropout()), sigmoid_decoder()
    expected = copy.deepcopy(nn.Sequential(encoder, decoder)).eval()(x)
    model = aeviz.wrap(COMPILERS[kind](encoder), COMPILERS[kind](decoder), data)
    nn.init.zeros_(encoder[1].weight)
    assert torch.allclose(model.reconstruct(x), expected, atol=1e-5)


def test_a_bound_needs_the_likelihood(tiny, data):
    assert "negative_elbo" not in evaluate(aeviz.wrap(tiny.posterior, tiny.decode, data), data).measures
    told = aeviz.wrap(tiny.posterior, tiny.decode, data, likelihood="bernoulli")
    assert evaluate(told, data)["negative_elbo"] == pytest.approx(evaluate(tiny, data)["negative_elbo"], rel=1e-4)


@pytest.mark.parametrize("ends", [(-0.424, 2.821), (-0.8, 0.8), ((-2.118, -2.036, -1.804), (2.249, 2.429, 2.64))])
def test_normalized_data_are_read_in_the_range_given_to_wrap(ends, data):
    black, white = (torch.tensor(end).reshape(-1, 1, 1) for end in ends)
    pixels = data.pixels.expand(-1, 3, -1, -1)
    normalized = black + (white - black) * pixels / 255
    model = aeviz.wrap(nn.AvgPool2d(4), nn.Upsample(scale_factor=4), normalized, pixel_range=ends)
    for found in (model.test_data, model.dataset(normalized), model.dataset(pixels / 255)):
        assert (found.pixels.int() - pixels).abs().max() <= 1


def test_some_rows_are_not_recorded_as_the_whole(mnist):
    assert aeviz.wrap(dense(), sigmoid_decoder(), mnist[::3]).recipe.data == ""
    assert aeviz.wrap(dense(), sigmoid_decoder(), "mnist").recipe.data == "mnist"
