"""What turns the encoder's output into a code: one class for each kind.

The app asks these classes what a model can do before it has imported torch, so nothing here imports it at the top.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from aeviz.constants import LOG_VARIANCE_RANGE
from aeviz.errors import AevizError
from aeviz.recipes.schema import Recipe

if TYPE_CHECKING:
    from torch import Generator, Tensor
    from torch.distributions import Normal

__all__ = ["reparameterize"]

# slide: any code near the data's decodes. sample: so does a draw from the prior. posterior: q(z | x) is a Gaussian.
# denoise: it is scored on noisy input. fire: its units are mostly silent. classify: it reads and is told the class.
Ability = Literal["slide", "sample", "posterior", "denoise", "fire", "classify"]


def top_k(h: Tensor, k: int) -> Tensor:
    """Keep the k largest units of each code and zero the rest (Makhzani and Frey, 2013)."""
    kept = h.topk(min(k, h.shape[-1]), sorted=False)
    return h.new_zeros(h.shape).scatter(-1, kept.indices, kept.values)


def diagonal_gaussian(h: Tensor) -> Normal:
    """q(z | x) from (N, 2D, …) outputs: D means, then D log variances."""
    from torch.distributions import Normal

    mu, log_variance = h.chunk(2, dim=1)
    # Argument validation would wait for the GPU at every step.
    return Normal(mu, (0.5 * log_variance.clamp(*LOG_VARIANCE_RANGE)).exp(), validate_args=False)


def reparameterize(q: Normal, generator: Generator) -> Tensor:
    """z = μ + σ ⊙ ε with ε ~ N(0, I): a sample that gradients can pass through (Kingma and Welling, 2013)."""
    return q.loc + q.scale * q.loc.new_empty(q.loc.shape).float().normal_(generator=generator)


class Bottleneck:
    """The plain one: the encoder's output is the code."""

    abilities: tuple[Ability, ...] = ("slide", "denoise")
    loss = "reconstruction"  # the objective of a recipe that names none
    outputs = 1  # of the encoder: the first so many of μ (or z), log σ² and the class
    is_activated = False  # whether the code is a hidden layer like the others
    decays_encoder = True  # whether weight decay applies to the encoder too

    def __init__(self, recipe: Recipe, cells: int = 1) -> None:
        """A spatial code has the recipe's latents in each of its `cells`, and is flat here, channel after channel."""
        self.recipe, self.latents = recipe, recipe.latents * cells
        self.heads = (self.latents, self.latents, recipe.classes)[: self.outputs]  # the outputs' widths
        self.decoder_width = self.latents + recipe.classes
        may_be_linear = recipe.k is not None or recipe.network == "spatial"
        self.is_linear = may_be_linear and recipe.likelihood != "bernoulli"  # the decoder has no sigmoid

    def code(self, h: Tensor, k: int | None = None) -> Tensor:
        """The code, without sampling, from the encoder's joined outputs."""
        return h[:, : self.latents]

    def posterior(self, h: Tensor) -> Normal:
        raise AevizError(f"{self.recipe.name} is not a VAE, so it has no posterior. Use encode.")

    def class_logits(self, h: Tensor) -> Tensor:
        raise AevizError(f"{self.recipe.name} was not trained with labels, so it cannot classify.")

    def labels(self, h: Tensor) -> Tensor | None:
        """What the decoder must be told, beside the code, to draw these images again."""
        return None

    def decoder_input(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return z


class Sparse(Bottleneck):
    """Wide, with a penalty that keeps each unit's mean firing rate near ρ."""

    abilities = ("fire",)
    loss = "sparse_reconstruction"
    is_activated = True
    # Small decoder weights make the few units that fire do so strongly, and only large encoder weights can keep the
    # others silent.
    decays_encoder = False


class TopK(Bottleneck):
    """Wide and linear, with all but the k largest units set to 0."""

    abilities = ("fire",)

    def code(self, h: Tensor, k: int | None = None) -> Tensor:
        return top_k(h, k or self.recipe.k or self.latents)


class Gaussian(Bottleneck):
    """q(z | x) = N(μ, diag σ²), from the encoder's μ and log σ²."""

    abilities: tuple[Ability, ...] = ("slide", "sample", "posterior")
    loss = "beta_vae"
    outputs = 2

    def posterior(self, h: Tensor) -> Normal:
        return diagonal_gaussian(h[:, : 2 * self.latents])


class Conditional(Gaussian):
    """A Gaussian code beside a class: the encoder also reads the class, and the decoder is told it."""

    abilities = ("slide", "posterior", "classify")
    loss = "conditional_vae"
    outputs = 3

    def class_logits(self, h: Tensor) -> Tensor:
        return h[:, 2 * self.latents :]

    def labels(self, h: Tensor) -> Tensor:
        return self.class_logits(h).argmax(1)

    def decoder_input(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        """The code, then the class as one 1 among 0s."""
        if labels is None:
            raise AevizError(
                f"{self.recipe.name} was trained with labels, so it needs the class to draw. Pass labels=, from 0 to "
                f"{self.recipe.classes - 1}; classify(x) gives those of images."
            )
        joined = z.new_zeros(len(z), self.decoder_width)
        joined[:, : self.latents] = z
        return joined.scatter(1, self.latents + labels[:, None], 1.0)


BOTTLENECKS: dict[str, type[Bottleneck]] = {
    "plain": Bottleneck,
    "sparse": Sparse,
    "topk": TopK,
    "gaussian": Gaussian,
    "conditional": Conditional,
}


def bottleneck_of(recipe: Recipe, cells: int = 1) -> Bottleneck:
    return BOTTLENECKS[recipe.bottleneck](recipe, cells)
