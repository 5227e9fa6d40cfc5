"""A recipe: data + network + bottleneck + noise + loss terms + schedule. It imports no torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from aeviz.errors import AevizError

NAME_PATTERN = r"^\w[\w.+=-]{0,99}$"

Width = Annotated[int, Field(ge=1, le=16384)]
Activation = Literal["silu", "relu", "leaky_relu", "tanh", "sigmoid"]
NoiseKind = Literal["gaussian", "masking", "salt_and_pepper", "block"]
Likelihood = Literal["squared", "bernoulli", "gaussian"]


def first_problem(error: ValidationError) -> str:
    """A validation error as one line."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return (f"{field}: " if field else "") + message.removeprefix("Value error, ")


class Recipe(BaseModel):
    """Everything that decides a trained model. docs/api.md explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field("model", pattern=NAME_PATTERN)
    data: str = "mnist"
    binarize: bool = False
    mirror: bool = False
    examples: int = Field(24, ge=0, le=1000)

    network: Literal["dense", "conv", "custom"] = "dense"
    hidden: tuple[Width, ...] = (256, 256)
    activation: Activation = "silu"
    tied: bool = False

    bottleneck: Literal["gaussian", "plain", "sparse", "topk"] = "gaussian"
    latents: Width = 10
    k: int | None = Field(None, ge=1)
    k_start: int | None = Field(None, ge=1)

    noise: dict[NoiseKind, Annotated[float, Field(ge=0, le=1)]] = {}

    likelihood: Likelihood = "bernoulli"
    beta: float = Field(1.0, ge=0)
    beta_start: float | None = Field(None, gt=0)
    delta: float | None = Field(None, gt=0)
    rho: float | None = Field(None, gt=0, lt=1)

    method: Literal["aevb", "wake-sleep"] = "aevb"
    optimizer: Literal["soap", "adam"] = "soap"
    steps: int = Field(3000, ge=1)
    batch_size: int = Field(256, ge=1, le=65536)
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(0.0, ge=0)
    seed: int = Field(0, ge=0, lt=2**32)

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise AevizError(f"Bad recipe: {first_problem(error)}.") from None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        variational, topk = self.bottleneck == "gaussian", self.bottleneck == "topk"
        scheduled, constrained = self.beta_start is not None, self.delta is not None
        rules = {
            "k and the topk bottleneck need each other": topk == (self.k is not None),
            "k_start needs the topk bottleneck": topk or self.k_start is None,
            "k cannot exceed latents": (self.k or 0) <= self.latents,
            "rho and the sparse bottleneck need each other": (self.bottleneck == "sparse") == (self.rho is not None),
            "beta has no effect on a plain or topk bottleneck": variational or self.rho is not None or self.beta == 1,
            "beta_start and delta need the gaussian bottleneck": variational or not (scheduled or constrained),
            "give beta_start or delta, not both": not (scheduled and constrained),
            "beta must be above 0 with beta_start or delta": self.beta > 0 or not (scheduled or constrained),
            "tied weights need a dense network with no hidden layer and no gaussian bottleneck": not self.tied
            or (self.network == "dense" and not self.hidden and not variational),
            "a conv network needs at least one hidden layer": self.network != "conv" or bool(self.hidden),
            "wake-sleep needs the gaussian bottleneck, beta 1 and a bernoulli or gaussian likelihood": self.method
            == "aevb"
            or (variational and self.beta == 1 and not (scheduled or constrained) and self.likelihood != "squared"),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(rule)
        return self

    def but(self, **changes: Any) -> "Recipe":
        """A checked copy with some fields changed: `recipe.but(beta=4, seed=1)`."""
        return Recipe(**(self.model_dump() | changes))

    @property
    def label(self) -> str:
        """What sets this model apart from the others of its kind. A schedule is always named."""
        if self.bottleneck == "gaussian":
            if self.delta is not None:
                return f"δ = {self.delta:g}, β learned"
            if self.beta_start is not None:
                return f"β = {self.beta_start:g} → {self.beta:g}, scheduled"
            return f"β = {self.beta:g}"
        if self.bottleneck == "sparse":
            return f"ρ = {self.rho:g}"
        if self.bottleneck == "topk":
            return f"k = {self.k}"
        return "denoising" if self.noise else "plain"
