"""What lies between examples and the networks, and how a reconstruction is scored: a class for images, one for vectors.

An example `x` is float32: pixels in [0, 1], or values in the file's own units with a category as its number and a
missing cell as NaN. An `output` is what the decoder gives.
"""

import math
from collections.abc import Mapping

import torch
from torch import Generator, Tensor, nn

from aeviz.errors import AevizError
from aeviz.model import terms
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.model.memory import image_batches
from aeviz.model.noise import NOISES, Noise, binarize, vector_noises
from aeviz.recipes.kinds import Kind
from aeviz.recipes.schema import NoiseKind, Recipe

MAX_STANDARDIZED = 1e6  # so that any finite value gives a finite code and score
UNSEEN_NATS = 14.0  # the cost of a category that training never met: one in a million


class ImageScaling(nn.Module):
    """Pixels go in as they are, and come out through a sigmoid unless the model is linear."""

    first_log_sigma, smallest_log_sigma = -2.0, math.log(1 / 255)  # a finer Gaussian would only model rounding
    error_unit, likelihood_of = "mean squared error per pixel", "grey pixels"

    def __init__(self, recipe: Recipe, kind: Kind) -> None:
        super().__init__()
        self.is_linear = bottleneck_of(recipe).is_linear

    @staticmethod
    def suited(recipe: Recipe) -> Recipe:
        """The recipe, without what makes no sense for this kind."""
        return recipe

    @staticmethod
    def fitted(kind: Kind, values: Tensor) -> Kind:
        """The kind with the scaling of these training examples."""
        return kind

    @property
    def noises(self) -> Mapping[NoiseKind, Noise]:
        return NOISES

    def check(self, x: Tensor) -> None:
        """Refuse values that no example can have."""
        low, high = (float(end) for end in x.aminmax())
        if not (low >= -1e-4 and high <= 1 + 1e-4):
            raise AevizError(f"Pixels must be uint8 or lie in 0..1; these run from {low:g} to {high:g}.")

    def inputs(self, x: Tensor) -> Tensor:
        """What the encoder is given."""
        return x

    def examples(self, output: Tensor) -> Tensor:
        """The mean of p(x | z)."""
        return self._mean(output).clamp(0, 1)

    def stored(self, x: Tensor) -> Tensor:
        """Examples as a data set holds them."""
        return (255 * x.nan_to_num()).round().byte()

    def residuals(self, output: Tensor, x: Tensor) -> Tensor:
        """x − x̂, shaped as the examples."""
        return x - self.examples(output)

    def distortion(self, likelihood: str, output: Tensor, x: Tensor, log_sigma: Tensor) -> Tensor:
        """−log p(x | z) in nats, or ‖x − x̂‖², for each example."""
        if likelihood == "bernoulli":
            return terms.bernoulli_nll(output, x)
        if likelihood == "gaussian":
            return terms.gaussian_nll(self._mean(output), log_sigma, x)
        return (self._mean(output) - x).square().flatten(1).sum(-1)

    def sample(self, likelihood: str, output: Tensor, log_sigma: Tensor, generator: Generator) -> Tensor:
        """x ~ p(x | z)."""
        mean = self._mean(output)
        if likelihood == "bernoulli":
            return binarize(mean, generator)
        return mean + log_sigma.exp() * torch.empty_like(mean).normal_(generator=generator)

    def _mean(self, output: Tensor) -> Tensor:
        return output if self.is_linear else output.sigmoid()


class VectorScaling(nn.Module):
    """A number goes in as (x − centre) / scale, a category as one 1 among 0s, and a missing cell as 0.

    The decoder gives the same layout back, with logits for each category.
    """

    first_log_sigma, smallest_log_sigma = -1.0, math.log(0.02)  # or one exact column would take over the loss
    error_unit, likelihood_of = "mean squared error per value, after scaling", "scaled values"
    is_linear = True

    centre: Tensor  # (F,)
    scale: Tensor  # (F,)
    is_number: Tensor  # (F,)
    first_input: Tensor  # (F,): where each column starts among the networks' inputs
    column_of: Tensor  # (inputs,)
    number_of: Tensor  # (inputs,): the category that each input stands for, or −1
    category_columns: Tensor  # (categories,)
    choices: Tensor  # (categories, most names): the inputs of each category, padded with −1

    def __init__(self, recipe: Recipe, kind: Kind) -> None:
        super().__init__()
        self.columns, self.has_categories = kind.columns, bool(kind.categories)
        widths = torch.tensor(kind.widths)
        is_number = torch.tensor([column not in kind.categories for column in kind.columns])
        first_input, column_of = widths.cumsum(0) - widths, torch.arange(len(widths)).repeat_interleave(widths)
        numbers = torch.arange(int(widths.max()))
        buffers = {
            "centre": torch.tensor(kind.centre or [0.0] * len(widths)),
            "scale": torch.tensor(kind.scale or [1.0] * len(widths)),
            "is_number": is_number,
            "first_input": first_input,
            "column_of": column_of,
            "number_of": (torch.arange(len(column_of)) - first_input[column_of]).masked_fill(is_number[column_of], -1),
            "category_columns": (~is_number).nonzero()[:, 0],
            "choices": (first_input[:, None] + numbers).masked_fill(numbers >= widths[:, None], -1)[~is_number],
        }
        for name, value in buffers.items():
            self.register_buffer(name, value, persistent=False)  # the card holds them, in full precision

    @staticmethod
    def suited(recipe: Recipe) -> Recipe:
        """Values are no coin flips, so a Bernoulli likelihood becomes a Gaussian one or a squared error."""
        if recipe.network in ("conv", "spatial") or recipe.mirror:
            needs = "mirror" if recipe.mirror else f"a {recipe.network} network"
            raise AevizError(f'{recipe.name} has {needs}, which is for images. Use the recipe "table" or "signal".')
        usual = "gaussian" if "posterior" in bottleneck_of(recipe).abilities else "squared"
        return recipe.but(binarize=False, likelihood=usual if recipe.likelihood == "bernoulli" else recipe.likelihood)

    @staticmethod
    def fitted(kind: Kind, values: Tensor) -> Kind:
        """Each column's mean and standard deviation, without its missing cells. A signal or vector has one scale."""
        batches = image_batches(values)
        count = torch.stack([batch.isfinite().sum(0).cpu() for batch in batches]).sum(0).clamp(min=1)
        centre = torch.stack([batch.cpu().double().nansum(0) for batch in batches]).sum(0) / count
        variance = torch.stack([(batch.cpu() - centre).square_().nansum(0) for batch in batches]).sum(0) / count
        scale = (variance.mean().expand_as(variance) if kind.shares_scale else variance).sqrt().float()
        is_category = torch.tensor([column in kind.categories for column in kind.columns])
        centre, scale = centre.float().masked_fill(is_category, 0), scale.masked_fill(is_category | (scale == 0), 1)
        return Kind.model_validate(kind.model_dump() | {"centre": centre.tolist(), "scale": scale.tolist()})

    @property
    def noises(self) -> Mapping[NoiseKind, Noise]:
        return vector_noises(self.scale * self.is_number)

    def check(self, x: Tensor) -> None:
        if (is_infinite := x.isinf().any(0)).any():
            column = self.columns[int(is_infinite.nonzero()[0])]
            raise AevizError(f"The column {column!r} holds infinity. Leave such a cell empty, or give it a number.")

    def inputs(self, x: Tensor) -> Tensor:
        scaled = self._standardized(x)
        if self.has_categories:
            scaled = scaled[:, self.column_of]
            scaled = torch.where(self.number_of < 0, scaled, (scaled == self.number_of).float())
        return scaled.nan_to_num_(0)

    def examples(self, output: Tensor) -> Tensor:
        """Each number's mean, and each category's likeliest name."""
        values = self._numbers(output) * self.scale + self.centre
        if self.has_categories:
            values[:, self.category_columns] = self._logits(output).argmax(-1).float()
        return values

    def stored(self, x: Tensor) -> Tensor:
        return x

    def residuals(self, output: Tensor, x: Tensor) -> Tensor:
        """(x − x̂) / scale, and 0 for a missing cell. For a category it is √(−2 log p), as for a unit Gaussian."""
        residuals = self._errors(output, x)
        if self.has_categories:
            residuals[:, self.category_columns] = (2 * self._cross_entropies(output, x)).sqrt()
        return residuals

    def distortion(self, likelihood: str, output: Tensor, x: Tensor, log_sigma: Tensor) -> Tensor:
        """Over the cells that are there: numbers by the likelihood, and categories by their cross-entropy."""
        errors = self._errors(output, x)
        if likelihood == "gaussian":
            counts = self.is_number & ~x.isnan()
            cells = 0.5 * (errors * (-log_sigma).exp()).square() + counts * (log_sigma + terms.LOG_ROOT_TWO_PI)
        else:
            cells = errors.square()
        return cells.sum(-1) + (self._cross_entropies(output, x).sum(-1) if self.has_categories else 0)

    def sample(self, likelihood: str, output: Tensor, log_sigma: Tensor, generator: Generator) -> Tensor:
        gumbel = -(-torch.rand(output.shape, generator=generator, device=output.device).log()).log()
        x = self.examples(output + gumbel * (self.number_of >= 0))
        return x + self.is_number * self.scale * log_sigma.exp() * torch.empty_like(x).normal_(generator=generator)

    def _standardized(self, x: Tensor) -> Tensor:
        return (x - self.centre).div_(self.scale).clamp_(-MAX_STANDARDIZED, MAX_STANDARDIZED)

    def _numbers(self, output: Tensor) -> Tensor:
        return output[:, self.first_input] if self.has_categories else output

    def _errors(self, output: Tensor, x: Tensor) -> Tensor:
        """Of the numbers; 0 elsewhere."""
        return (self._standardized(x) - self._numbers(output)).masked_fill(x.isnan() | ~self.is_number, 0)

    def _logits(self, output: Tensor) -> Tensor:
        return output[:, self.choices].masked_fill(self.choices < 0, -math.inf)  # (N, categories, most names)

    def _cross_entropies(self, output: Tensor, x: Tensor) -> Tensor:
        """−log p of each category's name, (N, categories)."""
        named = x[:, self.category_columns]
        is_named = (named[..., None] == torch.arange(self.choices.shape[1], device=x.device)) & (self.choices >= 0)
        nats = -self._logits(output).log_softmax(-1).masked_fill(~is_named, 0).sum(-1)
        return nats.masked_fill(~is_named.any(-1), UNSEEN_NATS).masked_fill(named.isnan(), 0)


Scaling = ImageScaling | VectorScaling


def scaling_for(kind: Kind) -> type[Scaling]:
    return VectorScaling if kind.columns else ImageScaling
