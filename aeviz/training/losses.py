"""The losses, a function each. Yours is a function of the same kind: copy one and pass it as `objective=`.

Each returns its terms by name, in nats per example. "loss" is minimized, and every term is charted and stored.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Generator, Tensor
from torch.distributions import Normal

from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.bottlenecks import bottleneck_of, reparameterize
from aeviz.model.networks import tapped
from aeviz.model.terms import log_prior, rate, sparsity_penalty
from aeviz.recipes.schema import OWN, Recipe
from aeviz.training.dictionary import (
    REVIVE_EVERY,
    REVIVE_UNTIL,
    SILENT_FOR,
    decode_sparsely,
    parts_of,
    revive,
    strongest_units,
)
from aeviz.training.schedules import learning_rate_factor, scheduled_beta, scheduled_k, scheduled_samples

MULTIPLIER_RATE, MULTIPLIER_DAMPING = 0.06, 3.0
CLASS_WEIGHT = 40.0  # α, the weight of the classifier's cross-entropy


@dataclass(frozen=True)
class Batch:
    """What a loss is given at each step, on the training device."""

    x: Tensor  # images (N, C, H, W) in [0, 1], or vectors (N, F) in the file's own units
    labels: Tensor | None  # (N,), if the data have them
    x_tilde: Tensor  # x with the recipe's noise, or x itself
    generator: Generator  # the run's random numbers
    data_size: int  # examples in the whole training set
    memory: dict[str, Tensor] = field(default_factory=dict)  # the loss's own: kept between steps, and in snapshots


Terms = dict[str, Tensor]
Loss = Callable[[Autoencoder, Batch, float], Terms]


def reconstruction(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = distortion of f(g(x̃)) against the clean x. With noise, it denoises (Vincent et al., 2008)."""
    z = model.code(model.heads(batch.x_tilde), scheduled_k(model.recipe, done))
    distortion = model.distortion(model.logits(z), batch.x).mean()
    return {"loss": distortion, "distortion": distortion}


def sparse_reconstruction(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = distortion + β Σₗ Σⱼ KL(ρ ‖ ρ̂ⱼ⁽ˡ⁾), over every hidden layer."""
    recipe = model.recipe
    with tapped(model) as inputs:
        distortion = reconstruction(model, batch, done)["distortion"]
    if not inputs or recipe.rho is None:
        raise AevizError("The sparsity penalty needs rho, and activations that are modules, as nn.Sigmoid is.")
    sparsity = torch.stack([sparsity_penalty(u, recipe.rho, recipe.activation) for u in inputs]).sum()
    return {"loss": distortion + recipe.beta * sparsity, "distortion": distortion, "sparsity": sparsity}


def dictionary(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """`reconstruction` for one untied k-sparse layer, decoded sparsely, with dead units revived. Gao et al., 2024."""
    (mean, encoder, decoder), k = parts_of(model), scheduled_k(model.recipe, done) or model.latents
    x = (model.scaling.inputs(batch.x_tilde) - mean).flatten(1)
    silence = batch.memory.setdefault("silence", torch.zeros_like(encoder.bias))  # in an average unit's firings
    if int(done * model.recipe.steps) % REVIVE_EVERY == 0 and done < REVIVE_UNTIL:
        silence.masked_fill_(revive(model, x, k, silence > SILENT_FOR), 0)
    values, units = strongest_units(encoder, x, k)
    silence.add_(units.numel() / model.latents).index_fill_(0, units.flatten(), 0)
    distortion = model.distortion(decode_sparsely(decoder, values, units), batch.x).mean()
    return {"loss": distortion, "distortion": distortion, "dead": (silence > SILENT_FOR).float().mean()}


def beta_vae(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = −E_q log p(x | z) + β KL(q ‖ p(z)). Higgins et al., 2017; β = 1 is Kingma and Welling's VAE."""
    q = model.q(batch.x_tilde)
    distortion = model.distortion(model.logits(reparameterize(q, batch.generator)), batch.x).mean()
    kl = rate(q).mean()
    beta = torch.full_like(kl, scheduled_beta(model.recipe, done))
    return {"loss": distortion + beta * kl, "distortion": distortion, "rate": kl, "beta": beta}


def constrained_vae(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """The β-VAE with β as the Lagrange multiplier of KL ≤ δ: it climbs while the KL is above δ, and sinks below.

    The term in the current excess damps the oscillation that plain dual ascent would have.
    """
    if model.recipe.delta is None:
        raise AevizError("constrained_vae needs a recipe with delta.")
    terms = beta_vae(model, batch, done)
    excess = (terms["rate"].detach().clamp(min=1e-8) / model.recipe.delta).log().clamp(-1, 1)
    log_beta = batch.memory.setdefault("log_beta", torch.full_like(excess, math.log(model.recipe.beta)))
    log_beta.add_(MULTIPLIER_RATE * learning_rate_factor(done) * excess).clamp_(-12, 12)
    beta = (log_beta + MULTIPLIER_DAMPING * excess).exp()
    return terms | {"loss": terms["distortion"] + beta * terms["rate"], "beta": beta}


def wake_sleep(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """Hinton et al., 1995. Awake, the decoder learns from encoded data; asleep, the encoder learns from dreams."""
    with torch.no_grad():
        q = model.q(batch.x_tilde)
        z_awake = reparameterize(q, batch.generator)
        z_dreamt = torch.empty_like(z_awake).normal_(generator=batch.generator)
        x_dreamt = model.sample(model.logits(z_dreamt), batch.generator)
    torch.clear_autocast_cache()  # the weights cast above carry no gradient
    wake = model.distortion(model.logits(z_awake), batch.x).mean()
    sleep = -model.q(x_dreamt).log_prob(z_dreamt).sum(-1).mean()
    return {"loss": wake + sleep, "distortion": wake, "rate": rate(q).mean()}


def conditional_vae(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = −E_q log p(x | z, y) + β KL(q ‖ p(z)) − α log q(y | x). After Kingma et al., 2014.

    The decoder is given the class y, so the code needs to hold only the style.
    """
    if batch.labels is None:
        raise AevizError("A conditional model needs data with labels.")
    h = model.heads(batch.x_tilde)
    q = model.bottleneck.posterior(h)
    distortion = model.distortion(model.logits(reparameterize(q, batch.generator), batch.labels), batch.x).mean()
    kl = rate(q).mean()
    cross_entropy = F.cross_entropy(model.bottleneck.class_logits(h), batch.labels, label_smoothing=0.05)
    loss = distortion + scheduled_beta(model.recipe, done) * kl + CLASS_WEIGHT * cross_entropy
    return {"loss": loss, "distortion": distortion, "rate": kl, "cross_entropy": cross_entropy}


def iwae(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = −log (1/k) Σᵢ p(x, zᵢ) / q(zᵢ | x), with k rising to `samples`. Burda et al., 2016.

    The encoder's gradient is doubly reparameterized (Tucker et al., 2019): q's density is held fixed, and each
    sample's path is weighted a second time. The plain gradient's signal-to-noise ratio falls as k grows.
    """
    q, k = model.q(batch.x_tilde), scheduled_samples(model.recipe, done)
    z = reparameterize(q.expand((k, *q.batch_shape)), batch.generator)  # (k, N, D)
    distortion = model.distortion(model.logits(z.flatten(0, 1)), torch.cat([batch.x] * k)).view(k, -1)
    fixed_q = Normal(q.loc.detach(), q.scale.detach(), validate_args=False)
    log_weights = log_prior(z) - distortion - fixed_q.log_prob(z).sum(-1)  # (k, N)
    if z.requires_grad:
        normalized = log_weights.detach().softmax(0)[..., None]
        z.register_hook(lambda gradient: normalized * gradient)
    bound = log_weights.logsumexp(0) - math.log(k)
    return {"loss": -bound.mean(), "distortion": distortion.mean(), "rate": rate(q).mean()}


def beta_tcvae(model: Autoencoder, batch: Batch, done: float) -> Terms:
    """L = −ELBO + (β − 1) KL(q(z) ‖ Πⱼ q(zⱼ)): β weighs only the total correlation. Chen et al., 2018.

    q(z) is estimated from the batch: a code's own image weighs 1 / data_size, and the batch's others the remainder.
    """
    q, count = model.q(batch.x_tilde), len(batch.x)
    z = reparameterize(q, batch.generator)
    distortion, kl = model.distortion(model.logits(z), batch.x).mean(), rate(q).mean()
    log_q = q.log_prob(z[:, None])  # (codes, images, D)
    others = max(batch.data_size - 1, 1) / max(count - 1, 1)
    log_weights = (1 - torch.eye(count, device=z.device)) * math.log(others) - math.log(batch.data_size)
    joint, marginals = (log_q.sum(-1) + log_weights).logsumexp(1), (log_q + log_weights[..., None]).logsumexp(1)
    total_correlation = (joint - marginals.sum(-1)).mean()
    loss = distortion + kl + (scheduled_beta(model.recipe, done) - 1) * total_correlation
    return {"loss": loss, "distortion": distortion, "rate": kl, "total_correlation": total_correlation}


# For these, fitting each latent's mean and variance to the prior is an exact step on the loss.
SCALE_FREE: tuple[Loss, ...] = (beta_vae, constrained_vae, conditional_vae, beta_tcvae)
LOSSES = {
    loss.__name__: loss for loss in (reconstruction, sparse_reconstruction, dictionary, *SCALE_FREE, wake_sleep, iwae)
}
__all__ = ["Batch", *LOSSES]


def loss_of(recipe: Recipe) -> Loss:
    """The loss that a recipe names, or else the one that its other fields imply."""
    if recipe.has_own_objective:
        raise AevizError(f"The loss of {recipe.name} is your own code: pass it as objective=.")
    implied = "constrained_vae" if recipe.delta else bottleneck_of(recipe).loss
    name = recipe.objective or ("wake_sleep" if recipe.method == "wake-sleep" else implied)
    if name not in LOSSES:
        raise AevizError(f"No objective is called {name!r}. Choose from {', '.join(LOSSES)}.")
    return LOSSES[name]


def with_objective(recipe: Recipe, objective: Loss) -> Recipe:
    """The recipe, saying that this is its loss."""
    if not callable(objective):
        raise AevizError("objective is a function (model, batch, done). A built-in one can be named in the recipe.")
    if not recipe.has_own_objective and objective is loss_of(recipe):
        return recipe
    name = getattr(getattr(objective, "func", objective), "__name__", type(objective).__name__)[:100]
    return recipe.but(objective=name if LOSSES.get(name) is objective else OWN + name, method="aevb")


def as_trained(recipe: Recipe, loss: Tensor) -> Recipe:
    """The recipe of a VAE whose own `loss` holds no cross-entropy says "squared", so that the model gets no bounds."""
    if not (recipe.has_own_objective and recipe.bottleneck == "gaussian" and recipe.likelihood == "bernoulli"):
        return recipe
    operations, waiting = set(), [loss.grad_fn]
    while waiting:  # back through the graph of the loss
        if (operation := waiting.pop()) and operation not in operations:
            operations.add(operation)
            waiting += [earlier for earlier, _ in operation.next_functions]
    is_bernoulli = any(each.name().startswith(("_BernoulliNLL", "BinaryCrossEntropy")) for each in operations)
    return recipe if is_bernoulli else recipe.but(likelihood="squared")
