"""A recipe: data + network + bottleneck + noise + loss terms + schedule. It imports no torch."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_serializer, model_validator

from aeviz.constants import MAX_LATENTS
from aeviz.errors import AevizError

NAME_PATTERN = r"^\w[\w.+=-]{0,99}$"
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
MAX_SIDE = 2048  # pixels
OWN = "own:"  # before the name of a user's loss function, as a recipe's objective

T = TypeVar("T")
# A stored recipe names such a field only where it uses it, so that every other one is stored as format 1 has it.
LATER = "later than format 1"
Later = Annotated[T, LATER]
FORMAT_3 = "since format 3"
SinceFormat3 = Annotated[T, LATER, FORMAT_3]
Width = Annotated[int, Field(ge=1, le=16384)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Activation = Literal["silu", "relu", "leaky_relu", "tanh", "sigmoid"]
NoiseKind = Literal["gaussian", "masking", "salt_and_pepper", "block"]
Spread = Literal["log_variance", "log_sigma", "sigma", "variance"]
Output = Literal["pixels", "logits"]
Level = float | tuple[float, ...]  # of black or white: for all channels, or for each
KindName = Literal["image", "table", "signal", "vector"]
Likelihood = Literal["squared", "bernoulli", "gaussian"]


def first_problem(error: ValidationError) -> str:
    """A validation error as one line."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return (f"{field}: " if field else "") + message.removeprefix("Value error, ")


class Strict(BaseModel):
    """A frozen pydantic model that refuses unknown fields, NaN and infinity."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Reading(Strict):
    """The options for reading a data set whose files are ambiguous."""

    kind: SinceFormat3[KindName | None] = None
    label_column: Later[str | int | None] = None  # a name, a position counted from 0, or "first", "last" or "none"
    pixel_range: Later[tuple[float, float] | None] = None  # the values of black and of white
    size: Later[tuple[Side, Side] | None] = None  # height, width

    @field_validator("size", mode="before")
    @classmethod
    def _square(cls, size: Any) -> Any:
        return (size, size) if isinstance(size, int) else size

    @field_validator("pixel_range")
    @classmethod
    def _ends_differ(cls, ends: tuple[float, float] | None) -> tuple[float, float] | None:
        if ends and ends[0] == ends[1]:
            raise ValueError("black and white must differ")
        return ends

    @staticmethod
    def checked(**options: Any) -> "Reading":
        """These options, or an error that names the one at fault."""
        try:
            return Reading(**options)
        except ValidationError as error:
            raise AevizError(f"Bad option: {first_problem(error)}.") from None

    @staticmethod
    def from_text(
        label_column: str | None, pixel_range: str | None, size: str | None, kind: str | None = None
    ) -> "Reading":
        """The options as they are typed: `digit`, `-1,1` or `-1..1`, and `32` or `28x20`. Empty ones are not set."""
        ends, sides = (
            re.split(r"\s*(?:\.\.|[,;x×\s])\s*", (text or "").strip("()[] ")) for text in (pixel_range, size)
        )
        if pixel_range and not (len(ends) == 2 and all(re.fullmatch(NUMBER, end) for end in ends)):
            raise AevizError(
                f"Write the pixel range as the values of black and white, such as -1,1, not {pixel_range!r}."
            )
        if size and not (len(sides) <= 2 and all(side.isdecimal() and 1 <= int(side) <= MAX_SIDE for side in sides)):
            raise AevizError(f"Write the size as 32 or 28x20, with 1 to {MAX_SIDE} pixels a side, not {size!r}.")
        return Reading.checked(
            kind=kind or None,
            label_column=label_column or None,
            pixel_range=ends if pixel_range else None,
            size=(sides * 2 if len(sides) == 1 else sides) if size else None,
        )

    @property
    def reading(self) -> dict[str, Any]:
        """Those of these options that are set, as arguments of `load_dataset`."""
        return {name: value for name in Reading.model_fields if (value := getattr(self, name)) is not None}


class Wrapping(Strict):
    """What the numbers of networks that were trained elsewhere mean, as `wrap` was told or found out."""

    spread: Spread | None = None
    code: int | Annotated[str, Field(pattern=r"^[^_].{0,99}$")] | None = None  # which of the encoder's outputs it is
    output: Output = "pixels"
    pixel_range: tuple[Level, Level] = (0, 1)
    output_range: tuple[Level, Level] = (0, 1)
    on_sphere: bool = False  # the code is scaled to length 1
    through_parent: bool = False  # the module that holds both networks takes a step between them

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Recipe(Reading):
    """Everything that decides a trained model. docs/api.md explains each field."""

    name: str = Field("model", pattern=NAME_PATTERN)
    data: str = "mnist"
    split_seed: Later[int] = 0  # of the random train and test split, if the data have none of their own
    binarize: bool = False
    mirror: bool = False
    examples: int = Field(24, ge=0, le=1000)

    network: Literal["dense", "conv", "spatial", "own"] = "dense"  # own: given to `train` or `wrap`
    wrapping: SinceFormat3[Wrapping | None] = None
    hidden: tuple[Width, ...] = (256, 256)
    activation: Activation = "silu"
    tied: bool = False
    components: Later[Width | None] = None

    bottleneck: Literal["gaussian", "plain", "sparse", "topk", "conditional"] = "gaussian"
    latents: int = Field(10, ge=1, le=MAX_LATENTS)  # of a spatial code, its channels
    k: int | None = Field(None, ge=1)
    k_start: int | None = Field(None, ge=1)
    classes: Later[int] = Field(0, ge=0, le=16384)

    noise: dict[NoiseKind, Annotated[float, Field(ge=0, le=1)]] = {}

    likelihood: Likelihood = "bernoulli"
    beta: float = Field(1.0, ge=0)
    beta_start: float | None = Field(None, gt=0)
    delta: float | None = Field(None, gt=0)
    rho: float | None = Field(None, gt=0, lt=1)

    objective: Later[str | None] = Field(None, max_length=200)
    samples: Later[int] = Field(1, ge=1, le=5000)
    method: Literal["aevb", "wake-sleep"] = "aevb"
    optimizer: Literal["soap", "adam"] = "soap"
    one_sided: Later[bool] = False
    steps: int = Field(3000, ge=1)
    batch_size: int = Field(256, ge=1, le=65536)
    learning_rate: float = Field(3e-3, gt=0)
    adam_betas: Later[tuple[Fraction, Fraction]] = (0.9, 0.98)
    weight_decay: float = Field(0.0, ge=0)
    seed: int = Field(0, ge=0, lt=2**32)

    @field_validator("hidden", mode="before")
    @classmethod
    def _one_layer(cls, hidden: Any) -> Any:
        return (hidden,) if isinstance(hidden, int) else hidden

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise AevizError(f"Bad recipe: {first_problem(error)}.") from None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        conditional, topk = self.bottleneck == "conditional", self.bottleneck == "topk"
        variational, is_usual = conditional or self.bottleneck == "gaussian", self.objective is None and not conditional
        scheduled, constrained = self.beta_start is not None, self.delta is not None
        beta_moves = scheduled or constrained
        uses_beta = self.has_own_objective or variational or self.rho is not None
        is_one_layer = self.network == "dense" and not self.hidden and not variational
        is_plain_vae = variational and self.beta == 1 and not beta_moves and self.likelihood != "squared"
        rules = {
            "k and the topk bottleneck need each other": topk == (self.k is not None),
            "k_start needs the topk bottleneck": topk or self.k_start is None,
            "k cannot exceed latents": (self.k or 0) <= self.latents,
            "rho and the sparse bottleneck need each other": (self.bottleneck == "sparse") == (self.rho is not None),
            "beta has no effect on a plain or topk bottleneck": uses_beta or self.beta == 1,
            "beta_start and delta need the gaussian bottleneck": variational or not beta_moves,
            "classes and the conditional bottleneck need each other": conditional == (self.classes > 0),
            "delta and wake-sleep are objectives themselves, and go with no other": is_usual
            or (self.method == "aevb" and (self.has_own_objective or not constrained)),
            "samples has no effect without an objective that uses it": self.objective is not None or self.samples == 1,
            "give beta_start or delta, not both": not (scheduled and constrained),
            "beta must be above 0 with beta_start or delta": self.beta > 0 or not beta_moves,
            "tied weights need a dense network with no hidden layer and no gaussian bottleneck": (
                not self.tied or is_one_layer
            ),
            "a conv network needs at least one hidden layer": self.network != "conv" or bool(self.hidden),
            "wrapping says how own networks are run, and is set by aeviz.wrap": self.network == "own"
            or not self.wrapping,
            "a spatial network needs one to four hidden entries, and a gaussian or plain bottleneck": (
                self.network != "spatial" or (0 < len(self.hidden) <= 4 and self.bottleneck in ("gaussian", "plain"))
            ),
            "wake-sleep needs the gaussian bottleneck, beta 1 and a bernoulli or gaussian likelihood": (
                self.method == "aevb" or is_plain_vae
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(rule)
        return self

    @model_serializer(mode="wrap")
    def _without_unused_later_fields(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        unused = [name for name in LATER_FIELDS if getattr(self, name) == Recipe.model_fields[name].default]
        return {name: value for name, value in dump(self).items() if name not in unused}

    @property
    def has_own_objective(self) -> bool:
        """Whether its loss is a user's function, which only that user's code can supply again."""
        return (self.objective or "").startswith(OWN)

    def but(self, **changes: Any) -> "Recipe":
        """A checked copy with some fields changed: `recipe.but(beta=4, seed=1)`."""
        return Recipe(**(self.model_dump() | changes))

    @property
    def label(self) -> str:
        """What sets this model apart from the others of its kind. A schedule is always named."""
        if self.wrapping:  # nothing is known of how it was trained
            return "wrapped VAE" if self.bottleneck == "gaussian" else "wrapped autoencoder"
        if self.objective and self.has_own_objective:
            return f"own loss: {self.objective.removeprefix(OWN)}"
        beta = f"β = {self.beta:g}"
        if self.beta_start is not None:
            beta = f"β = {self.beta_start:g} → {self.beta:g}, scheduled"
        if self.objective and self.k is None:
            return f"{self.objective}, {f'k = {self.samples}' if self.samples > 1 else beta}"
        return {
            "gaussian": beta if self.delta is None else f"δ = {self.delta:g}, β learned",
            "conditional": f"{beta}, with labels",
            "sparse": f"ρ = {self.rho or 0:g}",
            "topk": f"k = {self.k}",
            "plain": "denoising" if self.noise else "plain",
        }[self.bottleneck]


LATER_FIELDS = [name for name, field in Recipe.model_fields.items() if LATER in field.metadata]
FORMAT_3_FIELDS = [name for name, field in Recipe.model_fields.items() if FORMAT_3 in field.metadata]
