import collections
import csv
import functools
import re
import threading
import types
from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.distributions import Bernoulli, Independent, Normal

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


def drawn_from(mu, log_variance):
    return mu + torch.randn_like(mu) * (log_variance / 2).exp()


def flat_only(mu, log_variance, x):
    assert x.ndim == 2
    return mu, log_variance


Posterior = collections.namedtuple("Posterior", "z log_std mean")
ENCODINGS = {
    "z first": (lambda mu, lv, x: (drawn_from(mu, lv), mu, lv), {}),
    "z last": (lambda mu, lv, x: [mu, lv, drawn_from(mu, lv)], {}),
    "z is the mean, and last": (lambda mu, lv, x: (mu, lv, mu), {}),
    "z is the mean, and first": (lambda mu, lv, x: (mu, mu, lv), {}),
    "a loss beside them": (lambda mu, lv, x: (mu.sum(), mu, lv), {}),
    "log sigma": (lambda mu, lv, x: (mu, lv / 2), {"spread": "log_sigma"}),
    "variance": (lambda mu, lv, x: (mu, lv.exp()), {"spread": "variance"}),
    "a dict": (lambda mu, lv, x: {"z": drawn_from(mu, lv), "z_mean": mu, "z_log_var": lv}, {}),
    "an object": (lambda mu, lv, x: types.SimpleNamespace(loc=mu, scale=(lv / 2).exp()), {}),
    "a named tuple": (lambda mu, lv, x: Posterior(drawn_from(mu, lv), lv / 2, mu), {}),
    "a draw and its distribution": (lambda mu, lv, x: (mu, Independent(Normal(mu, (lv / 2).exp()), 1)), {}),
    "spatial": (lambda mu, lv, x: (mu.view(-1, 1, 2, 2), lv.view(-1, 1, 2, 2)), {}),
    "squeezed": (lambda mu, lv, x: (mu.squeeze(), lv.squeeze()), {}),
    "NumPy": (lambda mu, lv, x: (mu.numpy(), lv.numpy()), {}),
    "asserts flat input": (flat_only, {}),
}


@pytest.mark.parametrize("kind", ENCODINGS)
def test_encoders_as_they_are_written(kind, tiny, mnist):
    shaped, options = ENCODINGS[kind]

    def encode(x):
        return shaped(*tiny.heads(x.view(-1, 1, 28, 28)).chunk(2, 1), x)

    model = aeviz.wrap(encode, lambda z: tiny.decode(z.flatten(1)), mnist[:64], **options)
    for x in (mnist[:5].images, mnist[:1].images):
        q, expected = model.posterior(x), tiny.posterior(x)
        assert torch.allclose(q.loc, expected.loc, atol=1e-4)
        assert torch.allclose(q.scale, expected.scale, atol=1e-4)
    assert model.recipe.label == "wrapped VAE"


DECODINGS = {
    "a tuple": lambda x: (x, None),
    "a dict of logits": lambda x: {"logits": x.logit()},
    "a distribution": lambda x: Bernoulli(x.flatten(1)),
    "an object": lambda x: types.SimpleNamespace(reconstruction=x[:, 0]),
    "channels last": lambda x: x.permute(0, 2, 3, 1),
}


@pytest.mark.parametrize("kind", DECODINGS)
def test_decoders_as_they_are_written(kind, tiny, mnist):
    model = aeviz.wrap(tiny.encode, lambda z: DECODINGS[kind](tiny.decode(z)), mnist[:64])
    assert torch.allclose(model.reconstruct(mnist[:5].images), tiny.reconstruct(mnist[:5].images), atol=1e-4)


def named_fix(finding):
    """The arguments that a finding tells its reader to pass."""
    return eval("dict({})".format(re.search(r'Pass (.*?[)"])(, with|[.]$)', finding)[1]))


MISREAD = {
    "-1 to 1": (lambda x: (x + 1) / 2, lambda x: 2 * x - 1),
    "only the output in -1 to 1": (lambda x: x, lambda x: 2 * x - 1),
    "0 to 255": (lambda x: x / 255, lambda x: 255 * x),
    "standardized input": (lambda x: x * 0.3081 + 0.1307, lambda x: x),
    "logits": (lambda x: x, torch.logit),
    "32 pixels": (lambda x: x.view(-1, 1, 32, 32)[..., 2:30, 2:30], lambda x: nn.functional.pad(x, (2, 2, 2, 2))),
}


@pytest.mark.parametrize("kind", MISREAD)
def test_a_finding_names_a_fix_that_works(kind, mnist):
    (before, after), vae = MISREAD[kind], aeviz.load("vae-5", "cpu")
    networks = (lambda x: vae.heads(before(x)).chunk(2, 1), lambda z: after(vae.decode(z)))
    fix = named_fix(next(finding for finding in aeviz.check(*networks, mnist[:1000]) if "Pass" in finding))
    assert aeviz.check(*networks, mnist[:1000], **fix) == []
    drawn, x = aeviz.wrap(*networks, mnist[:1000], **fix).reconstruct(mnist[:50].images), mnist[:50].images
    assert (drawn - vae.reconstruct(x)).abs().mean() < (0.06 if "size" in fix else 0.01)


def test_log_sigma_is_told_from_log_variance(mnist):
    for name in ("vae-5", "digits-beta"):
        model = aeviz.load(name, "cpu")
        for scale, is_flagged in ((1, False), (0.5, True)):

            def encode(x, model=model, scale=scale):
                mu, log_variance = model.heads(x).chunk(2, 1)
                return mu, scale * log_variance

            assert ('spread="log_sigma"' in " ".join(aeviz.check(encode, model.decode, mnist))) == is_flagged


def test_halves_may_differ_in_precision_or_insist_on_their_range(tiny, mnist):
    coarse = nn.Linear(784, 4).bfloat16()
    assert aeviz.wrap(lambda x: coarse(x), sigmoid_decoder(), mnist[:8]).reconstruct(mnist.pixels[:1]).isfinite().all()
    assert aeviz.check(tiny.posterior, tiny.decode, mnist[:500]) == []


def test_a_slight_overshoot_is_clamped_with_a_note(tiny, mnist):
    with pytest.warns(UserWarning, match="clamped"):
        model = aeviz.wrap(tiny.encode, lambda z: 1.1 * tiny.decode(z) - 0.05, mnist[:64])
    x = mnist[:5].images
    assert torch.allclose(model.reconstruct(x), (1.1 * tiny.reconstruct(x) - 0.05).clamp(0, 1), atol=1e-4)


class Tutorial(nn.Module):
    """As many tutorials write it: it samples in the encoder, and keeps the KL of its last pass."""

    def __init__(self):
        super().__init__()
        self.front = nn.Sequential(nn.Flatten(), nn.Linear(784, 8), nn.BatchNorm1d(8), nn.Dropout())
        self.decoder = sigmoid_decoder()

    def encode(self, x):
        self.q = Normal(*(lambda mu, s: (mu, s.exp()))(*self.front(x).chunk(2, 1)))
        self.kl = self.q.scale.sum()
        return self.q.loc, 2 * self.q.scale.log()


@pytest.mark.parametrize("route", ["method", "lambda", "partial", "dict", "uncopyable"])
def test_the_users_model_is_left_as_it_is(route, mnist):
    vae, x = Tutorial(), mnist[:64].images
    vae.encode(x)
    vae.lock, held = threading.Lock() if route == "uncopyable" else None, {"vae": vae}
    encode = {
        "lambda": lambda x: vae.encode(x),
        "partial": functools.partial(Tutorial.encode, vae),
        "dict": lambda x: held["vae"].encode(x),
    }.get(route, vae.encode)
    state = {name: value.clone() for name, value in vae.state_dict().items()}
    model = aeviz.wrap(encode, vae.decoder, mnist[:64])
    z = model.encode(x)
    assert all(each.training for each in vae.modules())
    assert all(torch.equal(value, vae.state_dict()[name]) for name, value in state.items())
    assert torch.allclose(z, vae.eval().encode(x)[0], atol=1e-5)
    nn.init.zeros_(vae.front[1].weight)
    follows = route in ("dict", "uncopyable")
    assert torch.equal(model.encode(x), z) != follows
    assert ("follows" in " ".join(model.notes)) == follows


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
        (lambda x: drawn_from(x.flatten(1)[:, :4], torch.zeros(4)), sigmoid_decoder(), "sampled z"),
        (lambda x: x.view(64, 784)[:, :4], sigmoid_decoder(), "batch of one"),
        (lambda x: x.flatten(1)[:, 400:404].softmax(0), sigmoid_decoder(), "others in its batch"),
        (lambda x: {"features": x}, sigmoid_decoder(), "keys features"),
    ],
)
def test_the_check_says_what_is_wrong(encoder, decoder, finding, mnist):
    assert finding in " ".join(aeviz.check(encoder, decoder, mnist))


def test_codes_quote_what_any_spreadsheet_would_split(tiny, mnist, tmp_path):
    aeviz.export_codes(
        tiny, tmp_path / "a.csv", replace(mnist[:2], labels=torch.tensor([0, -1]), label_names=("a;=2+2",))
    )
    _, labelled, unlabelled = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert re.fullmatch(r'(-?[\d.e-]{1,13},){4}"a;=2\+2"', labelled)
    assert unlabelled.endswith(",")


def test_codes_export_with_labels_that_stay_text(tiny, mnist, tmp_path):
    data = replace(mnist[:3], labels=torch.arange(3), label_names=("=1+1", 'a,"b"', "-1"))
    aeviz.export_codes(tiny, tmp_path / "codes.csv", data)
    header, *rows = csv.reader((tmp_path / "codes.csv").read_text("utf-8-sig").splitlines())
    assert header == ["z1", "z2", "z3", "z4", "label"]
    assert [row[4] for row in rows] == ["'=1+1", 'a,"b"', "-1"]
    assert torch.allclose(torch.tensor([list(map(float, row[:4])) for row in rows]), tiny.encode(data.pixels))


def test_audit_check_and_plots_read_data_in_the_range_given_to_wrap(mnist):
    images, parts = mnist[:40].images, (lambda x: x.flatten(1)[:, 400:410], lambda z: z.repeat(1, 79)[:, :784])
    normalized = 4 * images - 1
    model = aeviz.wrap(*parts, normalized, pixel_range=(-1, 3))
    assert aeviz.audit(model, normalized).error == pytest.approx(aeviz.audit(model, images).error)
    assert aeviz.check(*parts, normalized, pixel_range=(-1, 3)) == aeviz.check(*parts, images, pixel_range=(-1, 3))
    found, expected = (aeviz.plots.latent_map(model, each).data[0].x for each in (normalized, images))
    assert found == pytest.approx(expected)
