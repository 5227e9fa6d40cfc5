"""What the browser is told of a model: what it can do, its layers, and words for it. It needs no torch."""

import hashlib
from dataclasses import asdict
from typing import Any, NamedTuple

from aeviz import constants, paths
from aeviz.model.bottlenecks import bottleneck_of
from aeviz.model.layers import layers_of
from aeviz.recipes.schema import Recipe
from aeviz.store.cards import Card

LADDER_FIELDS = {"name", "seed", "examples", "beta", "beta_start", "delta", "rho", "k"}
KNOWN_OF_WRAPPED = {"name", "network", "bottleneck", "latents", "size"}
PORTRAITS_CAVEAT = "The 819 portraits are mostly of older, light-skinned men on one backdrop."
MNIST_FINGERPRINT = "741c988805d008ac6e4c904b69001ba184c24b2c540a4ef403f4c71b676cf757"


class BuiltIn(NamedTuple):
    """Words for a built-in data set."""

    title: str
    noun: str  # for one example
    is_drawable: bool = False  # from its factors
    caveat: str = ""


BUILT_IN = {
    "mnist": BuiltIn("Digits", "digit"),
    "cats": BuiltIn("Cats", "cat", is_drawable=True),
    "threes": BuiltIn("Threes", "3", is_drawable=True),
    "threes-100": BuiltIn("Large threes", "3", is_drawable=True),
    "sprites": BuiltIn("Sprites", "sprite", is_drawable=True),
    "frey": BuiltIn("Frey faces", "face"),
    "portraits": BuiltIn("Portraits", "face", caveat=PORTRAITS_CAVEAT),
    "photos": BuiltIn("Photos", "photo"),
    "tumours": BuiltIn("Tumours", "tumour"),
    "heartbeats": BuiltIn("Heartbeats", "heartbeat"),
}
# A ladder is a set of models that differ only in β, ρ or k. Its sliders take their order from these.
# Links store slider positions, so drop none.
LEADERS = ("digits-beta", "threes-beta", "sprites-beta", "cats-beta")


def built_in_data(card: Card) -> str | None:
    """The built-in data set that a model was trained on. A user's file is never one, whatever it is called."""
    if card.data.fingerprint == MNIST_FINGERPRINT:
        return "mnist"
    return card.recipe.data if card.recipe.data in BUILT_IN and card.data.credit and not card.recipe.size else None


def abilities(card: Card) -> list[str]:
    """Those of its bottleneck, and those that its data and stored codes add. A spatial code has a page of its own."""
    if card.cell:
        return ["spatial"]
    recipe, source, own = card.recipe, built_in_data(card), bottleneck_of(card.recipe).abilities
    digits = source == "mnist" and card.shape == (1, constants.DIGIT_SIDE, constants.DIGIT_SIDE)
    more = {
        "run": True,
        "digits": digits,  # takes what the pad draws
        "input": digits or recipe.examples > 0,
        "draw": source is not None and BUILT_IN[source].is_drawable,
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
    kinds = {  # the first that holds
        f"VAE, a code of {recipe.latents} channels": recipe.network == "spatial",
        "style VAE": recipe.classes,
        "IWAE": recipe.samples > 1,
        f"k-sparse, {recipe.label}": recipe.k,
        f"sparse, {recipe.label}": recipe.rho,
        "denoising autoencoder": recipe.noise,
        f"autoencoder, {size}": "posterior" not in bottleneck_of(recipe).abilities,
        f"β-VAE, {recipe.label.removesuffix(', scheduled')}": recipe.beta != 1 or recipe.beta_start,
        f"VAE, {size}": True,
    }
    return f"{BUILT_IN[source].title}: {next(kind for kind, holds in kinds.items() if holds)}"


def summary_of(name: str, card: Card, *, shipped: bool, in_browser: bool, runs: bool) -> dict[str, Any]:
    """A model's line in the catalog. It names no path of the server."""
    recipe, source, bottleneck = card.recipe, built_in_data(card), bottleneck_of(card.recipe)
    is_wrapped = recipe.wrapping is not None
    rest = recipe.model_dump_json(exclude=LADDER_FIELDS) + (name if is_wrapped else str(card.data.fingerprint))
    stored_codes = constants.SCORED_POINTS if card.data.factor_names else constants.MAP_POINTS
    halves = dict(zip(("encoder", "decoder"), layers_of(recipe, card.kind.network_shape(card.shape)), strict=True))
    return {
        "name": name,
        "title": plain_title(recipe, source) if shipped and source else name,
        "label": recipe.label,
        "shipped": shipped,
        "can": abilities(card) if runs else [],
        "recipe": recipe.model_dump(include=KNOWN_OF_WRAPPED if is_wrapped else None, exclude={"data"}),
        "shape": card.shape,
        "kind": card.kind.model_dump(),
        "code": {"keeps": recipe.k, "classes": recipe.classes, "cell": card.cell, "linear": bottleneck.is_linear},
        "layers": {half: list(map(asdict, layers)) for half, layers in halves.items()} if in_browser else None,
        "data": card.data.model_dump(),
        "dataKey": f"{card.data.fingerprint or name:.100} {card.data.name} {card.data.test_images}",
        "sampled": card.data.test_images > stored_codes,
        "source": source,
        "noun": BUILT_IN[source].noun if source else card.kind.noun,
        "caveat": BUILT_IN[source].caveat if source else "",
        "seeds": f"{source}-seeds" if shipped and (paths.STUDIES / f"{source}-seeds.json").exists() else None,
        "measures": {key: measure.value for key, measure in card.measures.items()},
        "warnings": card.warnings,
        "ladder": hashlib.sha256(rest.encode()).hexdigest()[:8],  # shared by models that differ in β, ρ or k only
        "rung": recipe.rho or recipe.k or recipe.beta,
        "leads": shipped and name in LEADERS,
        "weights": card.weights_sha256 if in_browser else None,
        "atlas": card.atlas_sha256,
    }
