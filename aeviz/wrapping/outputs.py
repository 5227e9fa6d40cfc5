"""What encoders and decoders return, read as a code or as images."""

import collections
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Distribution, Independent, MultivariateNormal, Normal

from aeviz.errors import AevizError, Ambiguous
from aeviz.recipes.schema import Spread

TO_LOG_VARIANCE: dict[Spread, Callable[[Tensor], Tensor]] = {
    "log_variance": lambda spread: spread,
    "log_sigma": lambda spread: 2 * spread,
    "sigma": lambda spread: 2 * spread.log(),
    "variance": torch.log,
}
SPREAD_FIELDS: dict[str, Spread] = {
    **dict.fromkeys(["logvar", "log_var", "log_variance", "log_covariance", "log_sigma2", "ln_var"], "log_variance"),
    **dict.fromkeys(["log_sigma", "logsigma", "log_std", "logstd", "log_scale", "log_sd"], "log_sigma"),
    **dict.fromkeys(["sigma", "std", "stddev", "scale", "sd"], "sigma"),
    **dict.fromkeys(["var", "variance"], "variance"),
}
POSTERIOR_FIELDS = ("latent_dist", "posterior", "z_dist", "dist", "distribution", "q", "qz", "q_z")
MEAN_FIELDS = ("mu", "mean", "loc", "embedding")
CODE_FIELDS = (*MEAN_FIELDS, "z", "latents", "latent", "code", "codes", "encoding", "latent_sample", "sample")
QUANTIZED_FIELDS = ("z_q", "zq", "quantized", "quantised", "quant", "quantized_vector", "indices")
IMAGE_FIELDS = (
    *("sample", "reconstruction", "recon_x", "x_recon", "recon", "x_hat", "output", "image", "images"),
    *("probs", "mean", "mu", "loc", "x", "logits"),
)


class Code(NamedTuple):
    """z alone, or μ with a spread. `kind` is what the spread's name says that it is."""

    z: Tensor
    spread: Tensor | None = None
    kind: Spread | None = None

    def parts(self, given: Spread | None) -> list[Tensor]:
        """[z], or [μ, log σ²]."""
        to_log_variance = TO_LOG_VARIANCE[given or self.kind or "log_variance"]
        return [self.z] if self.spread is None else [self.z, to_log_variance(self.spread)]


def _tensor(value: Any) -> Tensor | None:
    value = torch.from_numpy(value.copy()) if isinstance(value, np.ndarray) else value
    return value if isinstance(value, Tensor) else None


def _field(output: Any, name: str) -> Any:
    get = output.get if isinstance(output, Mapping) else lambda key: getattr(output, key, None)
    return next((value for key in (name, f"z_{name}", f"{name}_z") if (value := get(key)) is not None), None)


def _first(output: Any, names: Iterable[str]) -> tuple[str, Tensor] | None:
    found = ((name, _tensor(_field(output, name))) for name in names)
    return next(((name, value) for name, value in found if value is not None), None)


def alike(output: Any) -> list[Tensor]:
    """Of a tuple, the tensors of its commonest shape. A loss or a list of indices beside them is passed over."""
    groups = collections.defaultdict(list)
    for part in map(_tensor, output if isinstance(output, tuple | list) else ()):
        if part is not None and part.is_floating_point() and part.ndim:
            groups[part.shape].append(part)
    return max(groups.values(), key=lambda group: (len(group), group[0].ndim > 1), default=[])


def mean_and_spread(first: list[Tensor], second: list[Tensor]) -> tuple[int, int]:
    """Where μ and the spread are among three, from two answers to one input: the third is z, a draw or μ again."""
    steady = [i for i in range(3) if torch.equal(first[i], second[i])]
    if len(steady) == 2:
        return steady[0], steady[1]
    return (0, 1) if torch.equal(first[0], first[2]) else (1, 2)


def _read_distribution(q: Distribution) -> Code:
    """Only a diagonal Gaussian has a σ. Any other gives a plain code."""
    if isinstance(q, Independent):
        return _read_distribution(q.base_dist)
    if isinstance(q, Normal) or (isinstance(q, MultivariateNormal) and not q.scale_tril.tril(-1).any()):
        return Code(q.mean, q.stddev, "sigma")
    return Code(q.mode if q.has_enumerate_support else q.mean)


def read_code(output: Any, places: tuple[int, int]) -> Code:
    """The code in what an encoder returned. `places` are those of μ and the spread, if it is a tuple of three."""
    if (z := _tensor(output)) is not None:
        return Code(z)
    if isinstance(output, Distribution):
        return _read_distribution(output)
    for inner in (_field(output, name) for name in POSTERIOR_FIELDS):
        if inner is not None and _tensor(inner) is None and not callable(inner):
            return read_code(inner, places)
    if (mean := _first(output, MEAN_FIELDS)) and (width := _first(output, SPREAD_FIELDS)):
        return Code(mean[1], width[1], SPREAD_FIELDS[width[0]])
    if isinstance(output, tuple | list):
        for part in output:
            if isinstance(part, Distribution) or (_tensor(part) is None and _first(part, SPREAD_FIELDS)):
                return read_code(part, places)
        if len(parts := alike(output)) in (2, 3):
            mu, spread = parts if len(parts) == 2 else (parts[i] for i in places)
            return Code(mu, spread)
        if len(parts) == 1 or len(output) == 1:
            return read_code((parts or output)[0], places)
    code, quantized = _first(output, CODE_FIELDS), _first(output, QUANTIZED_FIELDS)
    if code and quantized:
        raise Ambiguous(f'Which does the decoder take? Pass code="{quantized[0]}" or code="{code[0]}".')
    if found := code or quantized:
        return Code(found[1])
    raise AevizError(
        f"The encoder returns {_described(output)} that aeviz cannot read. Pass the name or position of the code as "
        "code=, or give a function that returns the pair (mu, log_variance)."
    )


def read_images(output: Any) -> tuple[Tensor, bool]:
    """What a decoder drew, and whether its name says that these are logits."""
    if (drawn := _tensor(output)) is not None:
        return drawn, False
    if isinstance(output, Distribution):
        return output.mean, False
    if found := _first(output, IMAGE_FIELDS):
        return found[1], found[0] == "logits"
    if isinstance(output, tuple | list) and output:
        return read_images(output[0])
    raise AevizError(f"The decoder returns {_described(output)}. Give a function that picks the images out of it.")


def _described(output: Any) -> str:
    keys = f" with the keys {', '.join(map(str, output))}" if isinstance(output, Mapping) else ""
    return f"a {type(output).__name__}{keys}"
