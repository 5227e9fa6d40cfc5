"""What the browser is told of a model: what it can do, its layers, and words for it. It needs no torch."""

import hashlib
from dataclasses import asdict
from typing import Any

from aeviz import constants, paths
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.model.layers import dense_layers
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import Card

LADDER_FIELDS = {"name", "seed", "examples", "beta", "beta_start", "delta", "rho", "k"}
KNOWN_OF_WRAPPED = {"name", "network", "bottleneck", "latents", "size"}
MNIST_FINGERPRINT = "741c988805d008ac6e4c904b69001ba184c24b2c540a4ef403f4c71b676cf757"

# Of each built-in data set: its plain name, the word for one image, and whether it can be drawn from its factors.
BUILT_IN = {
    "mnist": ("Digits", "digit", False),
    "cats": ("Cats", "cat", True),
    "threes": ("Threes", "3", True),
    "threes-100": ("Large threes", "3", True),
    "sprites": ("Sprites", "sprite", True),
    "frey": ("Frey faces", "face", False),
    "portraits": ("Portraits", "face", False),
}
# The sliders of a ladder take their order from these. Links store slider positions, so none may be dropped.
LEADERS = ("digits-beta", "threes-beta", "sprites-beta", "cats-beta")
CAVEATS = {"portraits": "The 819 portraits are mostly of older, light-skinned men on one backdrop."}


def built_in_data(card: Card) -> str | None:
    """The built-in data set that a model was trained on. A user's file is never one, whatever it is called."""
    if card.data.fingerprint == MNIST_FINGERPRINT:
        return "mnist"
    return card.recipe.data if card.recipe.data in BUILT_IN and card.data.credit and not card.recipe.size else None


def abilities(card: Card) -> list[str]:
    """Those of its bottleneck, and those that its data and its stored codes add."""
    recipe, source, own = card.recipe, built_in_data(card), bottleneck_of(card.recipe).abilities
    digits = source == "mnist" and card.shape == (1, constants.DIGIT_SIDE, constants.DIGIT_SIDE)
    more = {
        "run": True,
        "digits": digits,  # takes what the pad draws
        "input": digits or recipe.examples > 0,
        "draw": source is not None and BUILT_IN[source][2],
        "map": "slide" in own and recipe.latents <= constants.MAX_MAPPED_LATENTS,
        "noise": bool(recipe.noise),  # was trained on corrupted images
        "evidence": "sample" in own and recipe.likelihood == "bernoulli",  # log p(x) of a binary image
        "penalty": recipe.rho is not None,
        "top": recipe.k is not None,
    }
    return [*own, *(name for name, holds in more.items() if holds)]


def plain_title(recipe: Recipe, source: str) -> str:
    """A shipped model in the lecture's words."""
    size = f"{recipe.latents} latents"
    kinds = {
        "style VAE": recipe.classes,
        "IWAE": recipe.samples > 1,
        f"k-sparse, {recipe.label}": recipe.k,
        f"sparse, {recipe.label}": recipe.rho,
        "denoising autoencoder": recipe.noise,
        f"autoencoder, {size}": "posterior" not in bottleneck_of(recipe).abilities,
        f"β-VAE, {recipe.label.removesuffix(', scheduled')}": recipe.beta != 1 or recipe.beta_start,
        f"VAE, {size}": True,
    }
    return f"{BUILT_IN[source][0]}: {next(kind for kind, holds in kinds.items() if holds)}"


def summary_of(name: str, card: Card, *, shipped: bool, in_browser: bool, runs: bool) -> dict[str, Any]:
    """A model's line in the catalog. It names no path of the server."""
    recipe, source, bottleneck = card.recipe, built_in_data(card), bottleneck_of(card.recipe)
    is_wrapped = recipe.network == "custom"
    rest = recipe.model_dump_json(exclude=LADDER_FIELDS) + (name if is_wrapped else str(card.data.fingerprint))
    halves = dict(zip(("encoder", "decoder"), dense_layers(recipe, card.shape), strict=True))
    return {
        "name": name,
        "title": plain_title(recipe, source) if shipped and source else name,
        "label": recipe.label,
        "shipped": shipped,
        "can": abilities(card) if runs else [],
        "recipe": recipe.model_dump(include=KNOWN_OF_WRAPPED if is_wrapped else None, exclude={"data"}),
        "shape": card.shape,
        "code": {"keeps": recipe.k, "classes": recipe.classes, "linear": bottleneck.is_linear},
        "layers": {half: list(map(asdict, layers)) for half, layers in halves.items()} if in_browser else None,
        "data": card.data.model_dump(),
        "dataKey": f"{card.data.fingerprint or name:.100} {card.data.name} {card.data.test_images}",
        "sampled": card.data.test_images
        > (constants.SCORED_POINTS if card.data.factor_names else constants.MAP_POINTS),
        "source": source,
        "noun": BUILT_IN[source][1] if source else "image",
        "caveat": CAVEATS.get(source or "", ""),
        "seeds": f"{source}-seeds" if shipped and (paths.STUDIES / f"{source}-seeds.json").exists() else None,
        "measures": {key: measure.value for key, measure in card.measures.items()},
        "warnings": card.warnings,
        "ladder": hashlib.sha256(rest.encode()).hexdigest()[:8],  # shared by models that differ in β, ρ or k only
        "rung": recipe.rho or recipe.k or recipe.beta,
        "leads": shipped and name in LEADERS,
        "weights": card.weights_sha256 if in_browser else None,
        "atlas": card.atlas_sha256,
    }
