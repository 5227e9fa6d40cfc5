"""A variant of SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

Neighbouring pixels move together, so a few directions of a layer get nearly all of the gradient and plain Adam learns
the others slowly. In the eigenbasis every direction has a step size of its own.

Unlike the authors' code, it updates the covariances only every fourth step, and before the step; takes each basis from
a full eigendecomposition, not from one power iteration; and then converts the second moment by the squared change of
basis, where they only reorder it. docs/training.md lists all differences.

`torch.optim`'s classes are not used: building one imports the compiler, which takes much of a quick recipe's time.
"""

import contextlib
import functools

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from aeviz.errors import AevizError
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.recipes.schema import Recipe

MAX_SIDE = 512  # a longer side of a matrix is left unrotated: its basis would cost more than it saves
COVARIANCE_EVERY, COVARIANCE_DECAY = 4, 0.9
BASIS_EVERY = 64  # steps; before that, at every power of two

fused_adam = functools.partial(adam, fused=True, amsgrad=False, weight_decay=0.0, eps=1e-8, maximize=False)


def _eigenvectors(covariance: Tensor) -> Tensor:
    if covariance.device.type == "mps":  # which has no eigh
        return _eigenvectors(covariance.cpu()).to(covariance.device)
    scaled = (covariance / covariance.trace()).nan_to_num(0, 0, 0)  # the loop, not this, reports a diverged run
    ridge = torch.linspace(1e-8, 2e-8, len(scaled), device=scaled.device)  # separates eigenvalues of unused units
    with contextlib.suppress(RuntimeError):  # in float32, CUDA can fail to converge on a low rank
        vectors = torch.linalg.eigh(scaled + ridge.diag()).eigenvectors
        if vectors.is_meta or vectors.isfinite().all():
            return vectors
    return torch.linalg.eigh(scaled.double() + ridge.diag()).eigenvectors.float()


def _rotate(matrix: Tensor, basis: Tensor, side: int) -> Tensor:
    """The matrix with its rows (side 0) or its columns (side 1) expressed in `basis`."""
    return matrix @ basis if side else basis.T @ matrix


def _rotated_sides(recipe: Recipe, sizes: torch.Size) -> list[int]:
    """Those that are short enough. With `one_sided`, only the last of them, which for a dense layer is its inputs."""
    sides = [side for side in (0, 1) if recipe.optimizer == "soap" and sizes[side] <= MAX_SIDE]
    return sides[-1:] if recipe.one_sided else sides


class Optimizer:
    """Steps a model's parameters. `state` holds every tensor needed to resume."""

    def __init__(self, model: nn.Module, recipe: Recipe, dtype: torch.dtype) -> None:
        self.betas, self.weight_decay, self.dtype = recipe.adam_betas, recipe.weight_decay, dtype
        self.parameters = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        if not self.parameters:
            raise AevizError("The networks have no weights to train.")
        self.sides: dict[str, list[int]] = {}
        self.state: dict[str, Tensor] = {}
        for name, weight in self.parameters.items():
            weight.data = weight.data.contiguous()
            if weight.ndim > 1 and weight.shape != getattr(model, "shape", None):  # a matrix, not a learned image
                sizes = weight.flatten(1).shape
                self.sides[name] = _rotated_sides(recipe, sizes)
                for side in self.sides[name]:
                    self.state[f"covariance{side}.{name}"] = weight.new_zeros(sizes[side], sizes[side])
                    self.state[f"basis{side}.{name}"] = torch.eye(sizes[side], dtype=dtype, device=weight.device)
            self.state[f"first.{name}"] = torch.zeros_like(weight)
            self.state[f"second.{name}"] = torch.zeros_like(weight)
            self.state[f"count.{name}"] = weight.new_zeros(())
        half = "" if bottleneck_of(recipe).decays_encoder else "decoder"
        self.decaying = [name for name in self.sides if self.weight_decay and name.startswith(half)]
        # Adam writes its step for each rotated matrix here, in the basis.
        self.updates = {name: torch.zeros_like(self.parameters[name]) for name, sides in self.sides.items() if sides}

    def step(self, loss: Tensor, learning_rate: float, number: int) -> None:
        """Update `number`, counted from 0, to lower `loss`. Only a change of basis waits for the device."""
        found = torch.autograd.grad(loss, list(self.parameters.values()), materialize_grads=True)
        gradients = {name: gradient.to_dense() for name, gradient in zip(self.parameters, found, strict=True)}
        with torch.no_grad():
            for name in self.decaying:
                self.parameters[name].mul_(1 - learning_rate * self.weight_decay)
            for name, update in self.updates.items():
                gradients[name] = self._into_basis(name, gradients[name].flatten(1).to(self.dtype), number)
                update.zero_()
            self._adam(self.parameters | self.updates, gradients, learning_rate)
            for name, update in self.updates.items():
                self._add_from_basis(name, update.flatten(1).to(self.dtype))

    def _into_basis(self, name: str, gradient: Tensor, number: int) -> Tensor:
        rotated = gradient
        for side in self.sides[name]:
            if number % COVARIANCE_EVERY == 0:
                product = gradient.T @ gradient if side else gradient @ gradient.T
                self.state[f"covariance{side}.{name}"].lerp_(product.float(), 1 - COVARIANCE_DECAY)
                if number % BASIS_EVERY == 0 or (number < BASIS_EVERY and number.bit_count() == 1):
                    self._renew_basis(name, side)
            rotated = _rotate(rotated, self.state[f"basis{side}.{name}"], side)
        return rotated.float().view_as(self.parameters[name])

    def _add_from_basis(self, name: str, update: Tensor) -> None:
        for side in self.sides[name]:
            update = _rotate(update, self.state[f"basis{side}.{name}"].T, side)
        self.parameters[name].add_(update.view_as(self.parameters[name]))

    def _renew_basis(self, name: str, side: int) -> None:
        """Take the covariance's eigenvectors as the basis, and carry Adam's moments over to it."""
        basis, new = self.state[f"basis{side}.{name}"], _eigenvectors(self.state[f"covariance{side}.{name}"])
        change = basis.float().T @ new
        first, second = self.state[f"first.{name}"].flatten(1), self.state[f"second.{name}"].flatten(1)
        first.copy_(_rotate(first, change, side))
        second.copy_(_rotate(second, change.square(), side))
        basis.copy_(new)

    def _adam(self, moved: dict[str, Tensor], gradients: dict[str, Tensor], learning_rate: float) -> None:
        weights, given = list(moved.values()), [gradients[name].contiguous() for name in moved]
        first, second, count = ([self.state[f"{key}.{name}"] for name in moved] for key in ("first", "second", "count"))
        fused_adam(weights, given, first, second, [], count, beta1=self.betas[0], beta2=self.betas[1], lr=learning_rate)
