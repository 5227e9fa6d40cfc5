"""Which models each scene can show. The catalog tells the browser, and the static site leaves out what none fits."""

from collections.abc import Callable
from typing import Any

Summary = dict[str, Any]
Fits = Callable[[Summary], bool]


def _can(*abilities: str) -> Fits:
    return lambda model: all(ability in model["can"] for ability in abilities)


def _all(*tests: Fits) -> Fits:
    return lambda model: all(test(model) for test in tests)


def _unlabelled(model: Summary) -> bool:
    return "map" in model["can"] and "classify" not in model["can"]


def _flat(model: Summary) -> bool:
    return bool(model["recipe"]["latents"] == 2)


_generates = _can("input", "sample", "map")
_has_plane = _all(_unlabelled, lambda model: model["recipe"]["latents"] >= 2)
_large_threes = _all(_can("draw", "map"), lambda model: model["shipped"] and model["source"] == "threes-100")

FITS: dict[str, Fits] = {
    "map": _all(_unlabelled, _can("input"), _flat),
    **dict.fromkeys(["blend", "count"], _large_threes),
    "reconstruct": _can("input"),
    "denoise": lambda model: _can("input", "denoise")(model) or _can("input", "noise")(model),
    "sparsity": _can("input", "penalty"),
    "topk": _can("input", "top"),
    **dict.fromkeys(["sampling", "samples", "codes"], _generates),
    "holes": _all(_generates, _flat),
    **dict.fromkeys(["estimate", "gap"], _all(_can("input", "evidence"), _flat)),
    "gradient": _all(_generates, _can("evidence"), lambda model: bool(model["layers"])),
    **dict.fromkeys(["manifold", "rotate"], _has_plane),
    "traverse": _can("map"),
    **dict.fromkeys(["latents", "factors", "scores"], _unlabelled),
    "match": _all(_unlabelled, _can("draw"), lambda model: model["shape"][0] == 3),
    # A falling β is no price.
    "budget": _all(_unlabelled, _can("posterior"), lambda model: model["recipe"].get("beta_start", 0) is None),
    "style": _can("input", "classify"),
    "tighter": _can("input", "evidence"),
    **dict.fromkeys(["explore", "morph", "directions", "linked", "ranked"], _can("run")),
}


def scenes_for(model: Summary) -> list[str]:
    """The names of the scenes that can show a model."""
    return [scene for scene, fits in FITS.items() if fits(model)]
