"""One training step: draw a batch, take the loss, update. It never waits for the device."""

import contextlib
import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from aeviz.devices import has_fast_bfloat16, using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.memory import image_batches
from aeviz.model.networks import aim_projection, initialize, rescale_latents
from aeviz.model.noise import binarize, corrupt_mixed
from aeviz.model.own_networks import Networks
from aeviz.model.scalings import scaling_for
from aeviz.model.spatial import new_model
from aeviz.recipes.kinds import IMAGES, Kind
from aeviz.recipes.schema import Recipe
from aeviz.training.capacity import place_data
from aeviz.training.dictionary import start_from_examples
from aeviz.training.losses import SCALE_FREE, Batch, Loss, Terms, as_trained, loss_of
from aeviz.training.optimizer import Optimizer
from aeviz.training.schedules import learning_rate_factor

SAMPLED_IMAGES = 4096  # enough for a mean or a variance
MAX_SAMPLED_VALUES = 2**27  # of the images from which the first weights are set
MEMORY = "memory."  # before the names, in `Trainer.state`, of what the loss keeps between steps


def _spread(values: Tensor, most: float) -> Tensor:
    return values[:: math.ceil(len(values) / most)]


class Trainer:
    """A model with its loss, its data on the device, its optimizer and its random numbers."""

    def __init__(
        self,
        recipe: Recipe,
        values: Tensor,
        device: torch.device,
        labels: Tensor | None = None,
        networks: Networks | None = None,
        objective: Loss | None = None,
        kind: Kind = IMAGES,
    ) -> None:
        self.device, self.steps_done = device, 0
        shape, kind = tuple(values.shape[1:]), scaling_for(kind).fitted(kind, values)
        if networks is None:
            self.model = new_model(recipe, shape, kind)
            sample = as_float(_spread(values, min(SAMPLED_IMAGES, MAX_SAMPLED_VALUES / values[0].numel())).cpu())
            sample, is_linear = self.model.scaling.inputs(sample), self.model.scaling.is_linear
            initialize(self.model.encoder, self.model.decoder, sample.mean(0), is_linear, recipe.seed)
            aim_projection(self.model.encoder, torch.cat([sample, sample.flip(-1)]) if recipe.mirror else sample)
            if recipe.objective == "dictionary":
                start_from_examples(self.model, sample)
        else:
            self.model = Autoencoder.around(networks, recipe, shape, kind)
        self.recipe = self.model.to(device).recipe
        self.loss = objective or loss_of(self.recipe)
        self.runs_own_code = networks is not None or self.recipe.has_own_objective
        self.values = place_data(recipe, device, values)  # pixels stay uint8 until a batch is drawn
        self.labels = None if labels is None else labels.to(device)
        self.generator = torch.Generator("cpu" if device.type == "meta" else device).manual_seed(recipe.seed)
        self.mixed = has_fast_bfloat16(device) and not self.runs_own_code
        self.optimizer = Optimizer(self.model, self.recipe, torch.bfloat16 if self.mixed else torch.float32)
        self.order = torch.zeros(len(values), dtype=torch.long, device=device)
        self.memory: dict[str, Tensor] = {}

    def step(self) -> dict[str, Tensor]:
        """Update the weights once and return the batch's loss terms, still on the device."""
        done = (self.steps_done + 0.5) / self.recipe.steps
        if not self.model.training:
            self.model.train()
        with using(self.device):
            batch = self._batch()
            with self._precision_and_seed():
                terms = self.loss(self.model, batch, done)
            terms = self._checked(terms) if self.runs_own_code else terms
            if self.steps_done + 1 == self.recipe.steps:
                self.model.recipe = as_trained(self.recipe, terms["loss"])
            self.optimizer.step(terms["loss"], self.recipe.learning_rate * learning_rate_factor(done), self.steps_done)
        self.steps_done += 1
        return {name: value.detach() for name, value in terms.items()}

    @torch.no_grad()
    def fit_codes_to_prior(self) -> None:
        """Shift and scale each latent to mean 0 and variance 1 over the data, and undo that in the decoder.

        No reconstruction changes and the KL is minimized, so this is an exact step on the loss. Gradient descent is
        slow in this direction, and would leave whole classes where the prior hardly ever samples.
        """
        if self.runs_own_code or self.loss not in SCALE_FREE:
            return
        batches = image_batches(_spread(self.values, SAMPLED_IMAGES))
        mu, sigma = torch.cat([self._posterior(batch) for batch in batches]).unbind(1)
        mean, sd = mu.mean(0), (mu.var(0, correction=0) + sigma.square().mean(0)).sqrt()
        rescale_latents(self.model.encoder, self.model.decoder, mean, sd)

    def state(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of everything that the next step depends on."""
        live = self._tensors() | {"generator": self.generator.get_state(), "steps": torch.tensor(self.steps_done)}
        live |= {MEMORY + name: value.detach() for name, value in self.memory.items()}
        return {name: value.to("cpu", copy=True).contiguous() for name, value in live.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Go on exactly where `state` was taken."""
        for name, value in self._tensors().items():
            value.copy_(state[name])
        kept = {name.removeprefix(MEMORY): value for name, value in state.items() if name.startswith(MEMORY)}
        self.memory = {name: value.to(self.device, copy=True) for name, value in kept.items()}
        self.generator.set_state(state["generator"])
        self.steps_done = int(state["steps"])

    def _tensors(self) -> dict[str, Tensor]:
        return self.model.state_dict() | self.optimizer.state | {"order": self.order}

    def _posterior(self, values: Tensor) -> Tensor:
        """(N, 2, D): q's means and deviations for these examples, as training sees them."""
        x = as_float(values.to(self.device))
        x = torch.cat([x, x.flip(-1)]) if self.recipe.mirror else x
        q = self.model.posterior(self._corrupted(binarize(x, self.generator) if self.recipe.binarize else x))
        return torch.stack([q.loc, q.scale], 1).flatten(2)

    def _batch(self) -> Batch:
        size = min(self.recipe.batch_size, len(self.values))
        start = size * (self.steps_done % (len(self.values) // size))
        if start == 0:
            self.order = torch.randperm(len(self.values), generator=self.generator, device=self.device)
        rows = self.order[start : start + size]
        x = as_float(self.values.index_select(0, rows.to(self.values.device)).to(self.device))
        if self.recipe.mirror:
            flipped = torch.rand(size, 1, 1, 1, generator=self.generator, device=self.device) < 0.5
            x = torch.where(flipped, x.flip(-1), x)
        x = binarize(x, self.generator) if self.recipe.binarize else x
        labels = None if self.labels is None else self.labels.index_select(0, rows)
        return Batch(x, labels, self._corrupted(x), self.generator, len(self.values), self.memory)

    def _corrupted(self, x: Tensor) -> Tensor:
        if not self.recipe.noise:
            return x
        return corrupt_mixed(x, self.recipe.noise, self.generator, self.model.scaling.noises)

    @contextlib.contextmanager
    def _precision_and_seed(self) -> Iterator[None]:
        """Mixed precision for our code. For a user's, torch's own random numbers, seeded by the run and the step."""
        if not self.runs_own_code:
            with torch.autocast(self.device.type, torch.bfloat16) if self.mixed else contextlib.nullcontext():
                yield
            return
        on_gpu = self.device.type not in ("cpu", "meta")
        with torch.random.fork_rng([self.device] if on_gpu else [], device_type=self.device.type if on_gpu else "cpu"):
            torch.manual_seed(hash((self.recipe.seed, self.steps_done)) % 2**32)
            yield

    def _checked(self, terms: object) -> Terms:
        """A user's terms as single numbers. One that has a value for each image is averaged."""
        if not isinstance(terms, Mapping) or not getattr(terms.get("loss"), "requires_grad", False):
            raise AevizError('The objective must return a dict whose "loss" is a tensor that depends on the weights.')
        if taken := {"step", "seconds"} & set(terms):
            raise AevizError(f"A term cannot be called {taken.pop()!r}: the history uses that name.")
        return {str(name): torch.as_tensor(value, device=self.device).float().mean() for name, value in terms.items()}
