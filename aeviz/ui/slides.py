"""A page as data: its prose and its scenes. The app and the static site both show these."""

import functools
import runpy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from aeviz import paths

LECTURE = (
    "home",
    "dimensions",
    "reconstruct",
    "denoise",
    "sparse",
    "generate",
    "elbo",
    "reparameterize",
    "learning",
    "manifold",
    "traverse",
    "compare",
    "train",
)


@dataclass(frozen=True)
class Scene:
    """One thing to drag. `widget` names a module in `widgets/scenes`."""

    widget: str
    tab: str
    idea: str
    try_this: str


@dataclass(frozen=True)
class Slide:
    """One page. In `formula`, _{…} is a subscript and ^{…} a superscript."""

    page: str
    menu: str
    title: str
    formula: str
    scenes: tuple[Scene, ...]
    detail: tuple[str, ...]
    opens_on: int = 0


def script_of(page: str) -> Path:
    """The file in `pages/` that describes a page."""
    return paths.APP / "pages" / f"{page}.py"


@functools.cache
def slide_of(page: str) -> Slide:
    """What a page's script describes, without showing it."""
    return runpy.run_path(str(script_of(page)))["SLIDE"]


def page_data(slide: Slide, pages: tuple[str, ...] = LECTURE) -> dict[str, Any]:
    """What the browser needs to draw a page and to step on from it."""
    outline = [
        {"page": each.page, "menu": each.menu, "title": each.title, "scenes": len(each.scenes)}
        for each in map(slide_of, pages)
    ]
    return {"slide": asdict(slide), "outline": outline}
