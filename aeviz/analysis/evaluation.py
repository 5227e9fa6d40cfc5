"""A model's figures on held-out data. Every mean is over images, so none depends on a batch size."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Generator, Tensor
from torch.distributions import Normal

from aeviz.analysis import changes, disentanglement
from aeviz.analysis.likelihood import has_likelihood, log_likelihood_of, log_mean_exp, log_weights
from aeviz.analysis.measure import Measure
from aeviz.constants import ACTIVE_VARIANCE, MAX_MAPPED_LATENTS, MIN_DIAGNOSED, MIN_SCORED, SCORED_POINTS
from aeviz.datasets import Data, Dataset
from aeviz.datasets.base import spread_rows
from aeviz.errors import AevizError
from aeviz.model import terms
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import image_batches
from aeviz.model.networks import tapped
from aeviz.model.noise import NOISES, binarize
from aeviz.recipes.schema import NoiseKind

__all__ = ["evaluate"]

STANDARD_NOISE: dict[NoiseKind, float] = {"gaussian": 0.5, "masking": 0.5, "salt_and_pepper": 0.2, "block": 0.25}
NOISE_LEVELS = [level / 10 for level in range(11)]
CURVE_IMAGES = 500
FRACTION = "0 to 1"


@dataclass
class Report:
    """Single figures, figures per latent or per noise level, and what the user should know."""

    measures: dict[str, Measure] = field(default_factory=dict)
    profiles: dict[str, list[float]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, name: str, value: float | Tensor, unit: str) -> None:
        if not torch.as_tensor(value).isfinite():
            raise AevizError(f"The model gives NaN or infinity on this data, so its {name} cannot be measured.")
        self.measures[name] = Measure(value=float(value), unit=unit)

    def __getitem__(self, name: str) -> float:
        return self.measures[name].value


def pixel_error(model: Autoencoder, pixels: Tensor, noise: tuple[NoiseKind, float] | None = None) -> float:
    """The mean squared error against the clean examples, of reconstructions from clean or corrupted ones."""

    def squared_error(given: Tensor, clean: Tensor) -> float:
        return float(model.scaling.residuals(model.round_trip(given)[1], clean).square().sum())

    generator, total = Generator().manual_seed(0), 0.0
    for batch in image_batches(pixels):
        x = as_float(batch.cpu())
        given = model.scaling.noises[noise[0]](x, noise[1], generator) if noise else x
        total += sum(model.batches(squared_error, given, x))
    return total / pixels.numel()


def modelled_pixels(model: Autoencoder, pixels: Tensor, generator: Generator) -> Tensor:
    """The images as the model's likelihood sees them: binarized afresh if it was trained that way."""
    x = as_float(pixels)
    return binarize(x.to(generator.device), generator).to(x.device) if model.recipe.binarize else x


def bound_terms(model: Autoencoder, pixels: Tensor) -> tuple[float, Tensor]:
    """−E_q log p(x | z), from one draw per image, and the KL of each latent. Together they are −ELBO."""
    pixel_generator, generator = Generator().manual_seed(0), Generator().manual_seed(1)
    epsilon = torch.randn(len(pixels), model.latents, generator=generator)

    def sums(batch: Tensor, noise: Tensor) -> tuple[float, Tensor]:
        x = modelled_pixels(model, batch, pixel_generator)
        h = model.heads(x)
        q = model.bottleneck.posterior(h)
        drawn = model.logits(q.loc + q.scale * noise, model.bottleneck.labels(h))
        return float(model.distortion(drawn, x).sum()), terms.kl_per_latent(q).sum(0).cpu()

    distortions, kls = zip(*model.batches(sums, pixels, epsilon), strict=True)
    return sum(distortions) / len(pixels), torch.stack(kls).sum(0) / len(pixels)


def add_log_likelihood(
    report: Report, model: Autoencoder, data: Dataset, samples: int, images: int, on_image: Callable[[], object]
) -> None:
    """Add the importance-sampled log p(x) of some of the images, and their ELBO to compare it with."""
    generator = Generator().manual_seed(0)
    x = modelled_pixels(model, data.values[spread_rows(len(data), images)], generator)
    q = model.posterior(x)
    evidence, bound = 0.0, 0.0
    for image, mu, sigma in zip(x, q.loc.flatten(1), q.scale.flatten(1), strict=True):
        weights = log_weights(log_likelihood_of(model, image), Normal(mu, sigma), samples, generator)
        evidence += log_mean_exp(weights)
        bound += float(weights.mean())
        on_image()
    unit = f"{_nats(model)}; {len(x):,} {model.kind.noun}s"
    report.add("log_likelihood", evidence / len(x), f"{unit}, {samples:,} importance samples each")
    report.add("elbo_same_images", bound / len(x), unit)


def evaluate(model: Autoencoder, data: Data) -> Report:
    """Every figure that fits the model, but for log p(x), which is slow."""
    report, data = Report(), model.dataset(data, "test")
    codes = model.encode(data.values).flatten(1).cpu()
    report.add("mse", pixel_error(model, data.values), model.scaling.error_unit)
    report.profiles["code_mean"], report.profiles["code_sd"] = codes.mean(0).tolist(), codes.std(0, False).tolist()
    if model.variational:
        _variational(report, model, data, codes)
    if model.can("denoise"):
        _denoising(report, model, data)
    if model.can("fire"):
        _sparse(report, model, data, codes)
    if model.can("classify") and data.labels is not None:
        is_right = model.classify(data.values).cpu() == data.labels.cpu()
        report.add("accuracy", is_right.float().mean(), "fraction of classes read")
    if data.factors is not None and len(data) >= MIN_SCORED:
        rows = spread_rows(len(data), SCORED_POINTS)
        _disentanglement(report, codes[rows], data.factors[rows])
        if model.can("slide") and model.latents <= MAX_MAPPED_LATENTS:
            found = changes.factor_changes(model, data)
            moved = changes.count_moved(found[disentanglement.active(codes)])
            report.add("factors_moved", moved, "per active latent; 1 is best")
            report.profiles["factor_changes"] = found.mean(1).flatten().tolist()
    return report


def _nats(model: Autoencoder) -> str:
    if model.recipe.likelihood == "squared":
        return f"squared error per {model.kind.noun}"
    modelled = "dynamically binarized pixels" if model.recipe.binarize else model.scaling.likelihood_of
    return f"nats per {model.kind.noun}, {modelled}"


def _variational(report: Report, model: Autoencoder, data: Dataset, codes: Tensor) -> None:
    distortion, kl = bound_terms(model, data.values)
    if has_likelihood(model):
        report.add("negative_elbo", distortion + kl.sum(), _nats(model))
    report.add("distortion", distortion, _nats(model))
    report.add("kl", kl.sum(), f"nats per {model.kind.noun}")
    report.profiles["kl_per_latent"] = kl.tolist()
    if len(data) < MIN_DIAGNOSED:  # the KL of an active latent is at least half the variance of its mean
        report.add("active_units", (kl > ACTIVE_VARIANCE / 2).sum(), f"of {model.latents} latents, judged by their KL")
        return
    report.add("active_units", disentanglement.active(codes).sum(), f"of {model.latents} latents")
    report.add("code_correlation", disentanglement.mean_correlation(codes), "mean |r| over pairs of active latents")
    if report["active_units"] == 0:
        collapse = f"Posterior collapse: no latent is active, so every {model.kind.noun} gets the same code. Lower β."
        report.warnings.append(collapse)


def _denoising(report: Report, model: Autoencoder, data: Dataset) -> None:
    unit = f"{model.scaling.error_unit} against the clean {model.kind.noun}"
    for kind, level in STANDARD_NOISE.items():
        error = pixel_error(model, data.values, (kind, level))
        report.add(f"mse_{kind}", error, f"{unit}, at level {level}")
    some = data.values[spread_rows(len(data), CURVE_IMAGES)]
    for kind in NOISES:
        report.profiles[f"mse_{kind}"] = [pixel_error(model, some, (kind, level)) for level in NOISE_LEVELS]


def _sparse(report: Report, model: Autoencoder, data: Dataset, codes: Tensor) -> None:
    def firing_rates(batch: Tensor) -> Tensor:
        """Of the code's units, (N, D), as the sparsity penalty sees them."""
        with tapped(model.encoder) as taps:
            model.heads(as_float(batch))
        return (terms.FIRING_GAIN[model.recipe.activation] * taps[-1]).sigmoid()

    rates = (codes != 0).float() if model.recipe.k else model.in_batches(firing_rates, data.values).cpu()
    fires = rates > 0.5
    report.add("mean_activation", rates.mean(), "mean firing rate of the code's units")
    noun = model.kind.noun
    report.add("firing_units", fires.sum(1).float().mean(), f"of {model.latents} per {noun}, at a rate above ½")
    report.add("dead_units", (~fires.any(0)).float().mean(), f"fraction of the units that fire for no test {noun}")
    report.profiles["rho_hat"] = rates.mean(0).tolist()
    report.profiles["dead"] = (~fires.any(0)).nonzero()[:, 0].tolist()


def _disentanglement(report: Report, codes: Tensor, factors: Tensor) -> None:
    report.add("mig", disentanglement.mig(codes, factors), f"{FRACTION}; {len(codes):,} codes, 20 bins, all factors")
    report.add("mig_ceiling", disentanglement.mig_ceiling(factors), "the MIG of a perfect code that follows the prior")
    for name, value in disentanglement.dci(codes, factors).items():
        report.add(f"dci_{name}", value, FRACTION)
    if factors.shape[1] > 1:
        report.add("higgins", disentanglement.higgins_score(codes, factors), f"chance is {1 / factors.shape[1]:.2f}")
    strength, latent = disentanglement.spearman(codes, factors).abs().max(1)
    report.profiles["spearman_per_factor"], report.profiles["latent_per_factor"] = strength.tolist(), latent.tolist()
