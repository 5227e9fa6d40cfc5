"""One training step: draw a batch, take the recipe's loss, update. It never waits for the device."""

import contextlib
import math

import torch
from torch import Tensor

from aeviz import objectives
from aeviz.bottlenecks import diagonal_gaussian, reparameterize
from aeviz.devices import has_fast_bfloat16
from aeviz.model import SMALLEST_LOG_SIGMA, Autoencoder, as_float
from aeviz.networks import rescale_latents, run_tapped
from aeviz.noise import binarize, corrupt_mixed
from aeviz.optimizer import Optimizer
from aeviz.recipe import Recipe

WARM_UP, DECAY = 0.03, 0.7  # shares of the run during which the learning rate rises, and falls to 0
BETA_RAMP, K_RAMP = 0.8, 0.5  # shares of the run after which β and k have reached their final values
SAMPLED_IMAGES = 4096  # enough for a mean or a variance
MULTIPLIER_RATE, MULTIPLIER_DAMPING = 0.03, 3.0


def pace(done: float) -> float:
    """The share of the full learning rate in force when a share `done` of the run has passed."""
    return min(done / WARM_UP, 1.0, (1 - done) / DECAY)


def scheduled_beta(recipe: Recipe, done: float) -> float:
    """β moves geometrically from `beta_start` to `beta`."""
    if recipe.beta_start is None:
        return recipe.beta
    return float(recipe.beta_start * (recipe.beta / recipe.beta_start) ** min(done / BETA_RAMP, 1.0))


def scheduled_k(recipe: Recipe, done: float) -> int | None:
    """k falls linearly from `k_start`, so that every unit gets trained before few may fire."""
    if recipe.k is None or recipe.k_start is None:
        return recipe.k
    return round(recipe.k_start + (recipe.k - recipe.k_start) * min(done / K_RAMP, 1.0))


class Trainer:
    """A model with its data on the device, its optimizer and its random numbers."""

    def __init__(self, recipe: Recipe, pixels: Tensor, device: torch.device) -> None:
        self.recipe, self.device, self.steps_done = recipe, device, 0
        _, channels, height, width = pixels.shape
        self.model = Autoencoder(recipe, (channels, height, width))
        mean = as_float(pixels[:: math.ceil(len(pixels) / SAMPLED_IMAGES)]).mean(0)
        self.model.start_from(mean, torch.Generator().manual_seed(recipe.seed))
        self.model.to(device)
        self.pixels = pixels.to(device)  # uint8 until a batch is drawn
        self.generator = torch.Generator("cpu" if device.type == "meta" else device).manual_seed(recipe.seed)
        self.mixed = has_fast_bfloat16(device)
        self.optimizer = Optimizer(self.model, recipe, torch.bfloat16 if self.mixed else torch.float32)
        self.order = torch.zeros(len(pixels), dtype=torch.long, device=device)
        self.log_beta = torch.full((), math.log(recipe.beta) if recipe.delta else 0.0, device=device)

    def step(self) -> dict[str, Tensor]:
        """Update the weights once and return the batch's loss terms, still on the device."""
        done = (self.steps_done + 0.5) / self.recipe.steps
        x = self._batch()
        with torch.autocast(self.device.type, torch.bfloat16) if self.mixed else contextlib.nullcontext():
            if self.recipe.method == "wake-sleep":
                terms = self._wake_sleep(x)
            else:
                terms = self._variational(x, done) if self.model.variational else self._deterministic(x, done)
        self.optimizer.step(terms["loss"], self.recipe.learning_rate * pace(done), self.steps_done)
        self.steps_done += 1
        return {name: value.detach() for name, value in terms.items()}

    @torch.no_grad()
    def fit_codes_to_prior(self) -> None:
        """Shift and scale each latent to mean 0 and variance 1 over the data, and undo that in the decoder.

        No reconstruction changes and the KL falls to its least, so this is an exact step on the loss. Gradient descent
        is slow in just this direction, and would leave whole classes where the prior hardly ever samples.
        """
        if not self.model.variational or self.recipe.method != "aevb":
            return
        x = as_float(self.pixels[:: math.ceil(len(self.pixels) / SAMPLED_IMAGES)])
        x = torch.cat([x, x.flip(-1)]) if self.recipe.mirror else x
        q = self.model.posterior(self._corrupted(binarize(x, self.generator) if self.recipe.binarize else x))
        mean, sd = q.loc.mean(0), (q.loc.var(0, correction=0) + q.scale.square().mean(0)).sqrt()
        rescale_latents(self.model.encoder, self.model.decoder, mean, sd)

    def state(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of everything that the next step depends on."""
        live = self._tensors() | {"generator": self.generator.get_state(), "steps": torch.tensor(self.steps_done)}
        return {name: value.to("cpu", copy=True) for name, value in live.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Go on exactly where `state` was taken."""
        for name, value in self._tensors().items():
            value.copy_(state[name])
        self.generator.set_state(state["generator"])
        self.steps_done = int(state["steps"])

    def _tensors(self) -> dict[str, Tensor]:
        return self.model.state_dict() | self.optimizer.state | {"order": self.order, "log_beta": self.log_beta}

    def _batch(self) -> Tensor:
        size = min(self.recipe.batch_size, len(self.pixels))
        start = size * (self.steps_done % (len(self.pixels) // size))
        if start == 0:
            self.order = torch.randperm(len(self.pixels), generator=self.generator, device=self.device)
        x = as_float(self.pixels.index_select(0, self.order[start : start + size]))
        if self.recipe.mirror:
            flipped = torch.rand(size, 1, 1, 1, generator=self.generator, device=self.device) < 0.5
            x = torch.where(flipped, x.flip(-1), x)
        return binarize(x, self.generator) if self.recipe.binarize else x

    def _corrupted(self, x: Tensor) -> Tensor:
        return corrupt_mixed(x, self.recipe.noise, self.generator) if self.recipe.noise else x

    def _deterministic(self, x: Tensor, done: float) -> dict[str, Tensor]:
        """L = distortion + β Σₗ Σⱼ KL(ρ ‖ ρ̂ⱼ⁽ˡ⁾); the target is the clean x even when the input is noisy."""
        model, recipe = self.model, self.recipe
        taps: list[Tensor] = []
        z = model.code(run_tapped(model.encoder, self._corrupted(x), taps), scheduled_k(recipe, done))
        distortion = model.distortion(run_tapped(model.decoder, z, taps).float(), x).mean()
        if recipe.rho is None:
            return {"loss": distortion, "distortion": distortion}
        sparsity = torch.stack([objectives.sparsity_penalty(u, recipe.rho, recipe.activation) for u in taps]).sum()
        return {"loss": distortion + recipe.beta * sparsity, "distortion": distortion, "sparsity": sparsity}

    def _variational(self, x: Tensor, done: float) -> dict[str, Tensor]:
        """L = −E_q log p(x | z) + β KL(q ‖ p(z))."""
        q = diagonal_gaussian(self.model.encoder(self._corrupted(x)).float())
        z = reparameterize(q, self.generator)
        distortion = self.model.distortion(self.model.decoder(z).float(), x).mean()
        rate = objectives.rate(q).mean()
        if self.recipe.delta is None:
            beta = torch.full_like(rate, scheduled_beta(self.recipe, done))
        else:
            beta = self._multiplier(rate.detach(), self.recipe.delta, done)
        return {"loss": distortion + beta * rate, "distortion": distortion, "rate": rate, "beta": beta}

    def _multiplier(self, rate: Tensor, delta: float, done: float) -> Tensor:
        """β as the Lagrange multiplier of KL ≤ δ: it climbs while the KL is above δ and sinks while it is below.

        The term in the current excess damps the oscillation that plain dual ascent would have.
        """
        excess = (rate.clamp(min=1e-8) / delta).log().clamp(-1, 1)
        self.log_beta.add_(MULTIPLIER_RATE * pace(done) * excess).clamp_(-12, 12)
        return (self.log_beta + MULTIPLIER_DAMPING * excess).exp()

    def _wake_sleep(self, x: Tensor) -> dict[str, Tensor]:
        """Hinton et al., 1995. Awake, the decoder learns from encoded data; asleep, the encoder learns from dreams."""
        model = self.model
        with torch.no_grad():
            q = diagonal_gaussian(model.encoder(self._corrupted(x)).float())
            z_awake = reparameterize(q, self.generator)
            z_dreamt = torch.randn(z_awake.shape, generator=self.generator, device=self.device)
            x_dreamt = model.mean_image(model.decoder(z_dreamt).float())
            if self.recipe.likelihood == "bernoulli":
                x_dreamt = binarize(x_dreamt, self.generator)
            else:
                epsilon = torch.randn(x_dreamt.shape, generator=self.generator, device=self.device)
                x_dreamt = x_dreamt + model.log_sigma.clamp(min=SMALLEST_LOG_SIGMA).exp() * epsilon
        torch.clear_autocast_cache()  # the weights cast above carry no gradient
        wake = model.distortion(model.decoder(z_awake).float(), x).mean()
        sleep = -diagonal_gaussian(model.encoder(x_dreamt).float()).log_prob(z_dreamt).sum(-1).mean()
        return {"loss": wake + sleep, "distortion": wake, "rate": objectives.rate(q).mean()}
