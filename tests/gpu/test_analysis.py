"""Every function of aeviz.analysis gives, for models and tensors on the device, what it gives on the CPU."""

import dataclasses
import functools
import importlib
import inspect
import pkgutil

import numpy as np
import pytest
import torch
from torch.distributions import Normal
from torch.utils._pytree import tree_leaves

import aeviz
from aeviz import analysis
from aeviz.analysis.evaluation import Report
from aeviz.analysis.likelihood import log_likelihood_of
from aeviz.analysis.measure import Measure
from tests.gpu.conftest import needs_device

FUNCTIONS = {
    f"{module.name}.{name}": function
    for module in pkgutil.iter_modules(analysis.__path__)
    for name, function in vars(importlib.import_module(f"aeviz.analysis.{module.name}")).items()
    if inspect.isfunction(function) and function.__module__.endswith(f"analysis.{module.name}") and name[0] != "_"
}
TAKE_NO_TENSOR = (
    {"manifold.steps"}
    | {f"neighbours.{name}" for name in ("sample", "nearest", "embed", "changed")}
    | {f"tsne.{name}" for name in ("affinities", "attraction", "repulsion", "descend")}
    | {name for name in FUNCTIONS if name.startswith("metadata.")}
)
# The arguments of each, as attributes of `Given` or as they are.
CALLS = {
    "audit.audit": ("vae", "digits"),
    "audit.neighbour_distance": ("codes",),
    "changes.reader_of": ("threes",),
    "changes.factor_changes": ("threes_vae", "threes"),
    "changes.factors_moved": ("threes_vae", "threes"),
    "changes.count_moved": ("codes",),
    "disentanglement.information": ("codes", "factors"),
    "disentanglement.mig": ("codes", "factors"),
    "disentanglement.mig_ceiling": ("factors",),
    "disentanglement.correlation": ("codes", "factors"),
    "disentanglement.spearman": ("codes", "factors"),
    "disentanglement.active": ("codes",),
    "disentanglement.mean_correlation": ("codes",),
    "disentanglement.total_correlation": ("posteriors", "generator"),
    "disentanglement.dci": ("codes", "factors"),
    "disentanglement.higgins_score": ("codes", "factors"),
    "disentanglement.rotate": ("codes", 0, 1, 30),
    "doubt.label_doubt": ("views", "labels"),
    "evaluation.pixel_error": ("vae", "pixels", ("masking", 0.3)),
    "evaluation.modelled_pixels": ("vae", "pixels", "generator"),
    "evaluation.bound_terms": ("vae", "pixels"),
    "evaluation.add_log_likelihood": ("report", "vae", "digits", 20, 2, int),
    "evaluation.evaluate": ("vae", "digits"),
    "gradients.score_function": ("likelihood", "q", "epsilon"),
    "gradients.reparameterized": ("bowl", "q", "epsilon"),
    "likelihood.has_likelihood": ("vae",),
    "likelihood.log_likelihood_of": ("vae", "image"),
    "likelihood.log_weights": ("likelihood", "q", 20, "generator"),
    "likelihood.log_mean_exp": ("values",),
    "likelihood.importance_estimate": ("likelihood", "q", 20, "generator"),
    "likelihood.elbo": ("likelihood", "q"),
    "likelihood.true_posterior": ("bowl",),
    "manifold.manifold": ("vae", 3),
    "manifold.prior_codes": (3, 2, "generator"),
    "projection.principal_components": ("codes", 2),
    "projection.pca": ("codes",),
    "projection.tsne": ("epsilon",),
    "projection.explained_variance": ("codes",),
    "projection.intrinsic_dimension": ("codes",),
    "screening.screen": ("vae", "digits"),
    "dataset_encoding.encode_rows": ("vae", "pixels", torch.arange(50)),
    "dataset_encoding.basis_of": ("codes",),
    "traversal.traverse": ("vae", "z", [0, 1]),
}
load, data = functools.cache(aeviz.load), functools.cache(lambda name: aeviz.load_dataset(name, "test")[:120])


class Given:
    """The same inputs on any device."""

    def __init__(self, device):
        self.device, self.generator, self.report = device, torch.Generator().manual_seed(0), Report()
        self.vae, self.threes_vae = load("vae-2", device), load("threes-beta", device)
        self.digits, self.threes = self.moved(data("mnist")), self.moved(data("threes"))
        self.pixels, self.labels, self.factors = self.digits.pixels, self.digits.labels, self.threes.factors
        self.codes = load("threes-beta", "cpu").encode(data("threes").pixels).to(device)
        self.views, self.values, self.epsilon = [self.codes], self.codes[:, 0], self.codes[:20, :2]
        self.posteriors, self.z = Normal(self.codes, self.codes.sigmoid()), self.codes[0, :2]
        self.image, self.q = self.pixels[0], Normal(self.z, self.z.sigmoid())
        self.likelihood, self.bowl = log_likelihood_of(self.vae, self.image), lambda z: -z.square().sum(-1)

    def moved(self, images):
        tensors = {name: value for name, value in vars(images).items() if isinstance(value, torch.Tensor)}
        return dataclasses.replace(images, **{name: value.to(self.device) for name, value in tensors.items()})

    def call(self, name):
        result = FUNCTIONS[name](*(getattr(self, each) if isinstance(each, str) else each for each in CALLS[name]))
        if name == "likelihood.true_posterior":
            return [result.log_evidence, result.gap(self.q)]
        if name == "screening.screen":
            return [result.threshold, (found := result(self.digits[:5])).score, found.expected]
        if callable(result):
            return result(self.threes.images if name == "changes.reader_of" else self.epsilon)
        return self.report if result is None else result


def numbers(result):
    """All of them, part by part."""
    if dataclasses.is_dataclass(result):
        return numbers(vars(result))
    if isinstance(result, Measure):
        return [result.value]
    if isinstance(result, dict | list | tuple):
        return [part for each in tree_leaves(result) for part in numbers(each)]
    return [result] if isinstance(result, torch.Tensor | np.ndarray | float | bool) else []


def test_no_function_is_left_out():
    assert set(FUNCTIONS) == set(CALLS) | TAKE_NO_TENSOR


@needs_device
@pytest.mark.parametrize("name", CALLS)
def test_function(name, device, agree):
    found, expected = (numbers(Given(where).call(name)) for where in (device, torch.device("cpu")))
    assert len(found) == len(expected) > 0
    for part, twin in zip(found, expected, strict=True):
        agree(part, twin, 0.01)


@needs_device
@pytest.mark.parametrize("name", ["threes-beta", "dae", "sparse", "ksparse-25", "digits-style"])
def test_each_kind_of_model_is_evaluated(name, device, agree):
    images = data(load(name, "cpu").recipe.data)
    found = FUNCTIONS["evaluation.evaluate"](load(name, device), Given(device).moved(images))
    for key, measure in FUNCTIONS["evaluation.evaluate"](load(name, "cpu"), images).measures.items():
        agree(found[key], measure.value, 0.1)


def test_a_generator_of_the_device_serves_too(device):
    if device.type == "standin":
        pytest.skip("the stand-in device has no random numbers of its own")
    given, generator = Given(device), torch.Generator(device).manual_seed(0)
    prior = Normal(torch.zeros(2, device=device), torch.ones(2, device=device))
    estimate = FUNCTIONS["likelihood.importance_estimate"](given.bowl, prior, 20_000, generator)
    assert estimate == pytest.approx(-np.log(3), abs=0.03)  # ∫ exp(−‖z‖²) N(z; 0, I) dz = ⅓
    twins = Normal(given.values[:, None].repeat(1, 2), torch.full((120, 2), 0.1, device=device))
    assert FUNCTIONS["disentanglement.total_correlation"](twins, generator) > 1
    assert FUNCTIONS["manifold.prior_codes"](3, 2, generator).device.type == device.type
