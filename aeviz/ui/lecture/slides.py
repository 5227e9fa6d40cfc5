"""A page as data: its words and its scenes. docs/extending.md builds one, and docs/courses.md has the words' markup."""

import difflib
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.lecture.reading import Reading

__all__ = ["Scene", "Slide", "Version", "derivation", "draw", "press", "put", "without_question"]

WIDGETS = paths.PACKAGE / "ui" / "widgets"

Ability = Literal[
    "run", "input", "digits", "draw", "slide", "map", "posterior", "sample", "evidence",
    "denoise", "noise", "fire", "penalty", "top", "classify", "spatial",
]  # fmt: skip
Summary = dict[str, Any]  # a model's entry in the catalog
Need = Ability | Callable[[Summary], bool]


def no_such(kind: str, name: str, known: Collection[str]) -> str:
    """The message for an unknown name. It gives the nearest names, and all of them."""
    nearest = " or ".join(map(repr, difflib.get_close_matches(name, known)))
    guess = f" Did you mean {nearest}?" if nearest else ""
    return f"There is no {kind} {name!r}.{guess} Choose from {', '.join(known)}."


def one_of(kind: str, name: str, known: Collection[str]) -> str:
    """The name, which must be known."""
    if name not in known:
        raise AevizError(no_such(kind, name, known))
    return name


def unlabelled(model: Summary) -> bool:
    """A need: the decoder takes the code alone, with no class."""
    return "classify" not in model["can"]


def two_latents(model: Summary) -> bool:
    """A need: the code is a point in the plane."""
    return bool(model["recipe"]["latents"] == 2)


@dataclass(frozen=True)
class Step:
    """One thing that Show me does: give a setting a value, draw on the pad, or press a button."""

    do: Literal["set", "draw", "press"]
    what: str
    to: Any = None
    seconds: float = 0.0


def put(setting: str, value: Any, seconds: float = 0.8) -> Step:
    """Move a setting to a value. A number, or a list of them, glides there."""
    return Step("set", setting, value, seconds)


def draw(strokes: list[list[int]]) -> Step:
    """Clear the pad and draw these strokes: x, y, x, y… from 0 to 255."""
    return Step("draw", "digit", strokes, 1.6)


def press(button: str, seconds: float = 0.6) -> Step:
    """Press the scene's button of this name. The next step waits for its work, unless it is a press too."""
    return Step("press", button, None, seconds)


@dataclass(frozen=True)
class Version:
    """A scene's words for some models. What is None stays as the scene has it."""

    title: str | None = None
    idea: str | None = None
    try_this: str | None = None
    predict: str | None = None
    choices: tuple[str, ...] | None = None
    answer: str | None = None
    show_me: tuple[Step, ...] | None = None


def without_question(try_this: str, *show_me: Step, **words: str) -> Version:
    """For a model of which the scene's answer is not known to hold: something to try, and nothing claimed."""
    return Version(try_this=try_this, predict="", choices=(), answer="", show_me=show_me, **words)


@dataclass(frozen=True)
class Scene:
    """One idea, and one thing to touch. `widget` names a module in `widgets/scenes`, which receives `given`."""

    widget: str
    tab: str = ""  # by default the widget's name
    idea: str = ""  # the scene's one sentence
    try_this: str = ""
    title: str = ""  # by default the page's, as is the formula
    formula: str = ""
    predict: str = ""  # a question to answer before looking
    answer: str = ""
    show_me: tuple[Step, ...] = ()  # performs `try_this`
    given: dict[str, Any] = field(default_factory=dict)
    name: str = ""  # in links; by default the widget's
    choices: tuple[str, ...] = ()  # for the class to answer `predict` with
    start: str = ""  # a link, whose settings it opens with
    needs: tuple[Need, ...] = field(default=(), compare=False)  # what a model must have to be offered in it
    needs_server: bool = False  # if so, the static site leaves it out
    any_kind: bool = False  # whether it shows tables, signals and embeddings too
    # By a model's name, source or kind, or "other". The first key that matches the model shown counts.
    versions: dict[str, Version] = field(default_factory=dict)
    reading: Reading | None = None  # from pages/reading/PAGE.md

    def __post_init__(self) -> None:
        one_of("widget", self.widget, sorted(name.removesuffix(".js") for name in os.listdir(WIDGETS / "scenes")))
        if not isinstance(self.needs, tuple | list):
            raise AevizError('`needs` must be a tuple, such as ("input",).')
        for need in self.needs:
            if isinstance(need, str):
                one_of("ability", need, get_args(Ability))

    def fits(self, model: Summary) -> bool:
        """Whether a model meets all of its needs. A wrapped model lacks most of a recipe's keys."""
        try:
            meets = (need in model["can"] if isinstance(need, str) else need(model) for need in self.needs)
            return (self.any_kind or model["kind"]["name"] == "image") and all(meets)
        except KeyError:
            return False

    @property
    def key(self) -> str:
        return self.name or self.widget

    @property
    def label(self) -> str:
        return self.tab or self.widget.capitalize()

    @property
    def asks(self) -> bool:
        """Whether its question can be answered alone."""
        return any(question.choices == self.choices for question in self.reading.questions) if self.reading else False


def derivation(
    name: str, tab: str, title: str, idea: str, *lines: tuple[str, str], widget: str = "derivation", **words: Any
) -> Scene:
    """A scene that shows a line of LaTeX at a time, each with the reason for the step.

    Another `widget` puts a picture beside the lines. `words` are other fields of the scene.
    """
    given = words.pop("given", {}) | {"lines": [{"formula": formula, "reason": reason} for formula, reason in lines]}
    steps = tuple(put("line", line, 0.9) for line in range(1, len(lines)))
    try_this = "Guess each line before you step to it."
    return Scene(widget, tab, idea, try_this, title, show_me=steps, given=given, name=name, **words)


@dataclass(frozen=True)
class Slide:
    """One page. A script in `pages/` assigns one to SLIDE."""

    menu: str
    title: str
    formula: str = ""
    scenes: tuple[Scene, ...] = ()
    detail: tuple[str, ...] = ()  # paragraphs, for Details
    page: str = ""  # its address: the script's name, unless a course gives another
    source: str = ""  # the script's name
    error: str = ""  # why the script could not be read

    @property
    def topic(self) -> dict[str, Any]:
        """Its line in a course's outline."""
        scenes = [
            {"name": each.key, "tab": each.label, "lines": len(each.given.get("lines", "1")), "asks": each.asks}
            for each in self.scenes
        ]
        return {"page": self.page, "source": self.source, "menu": self.menu, "title": self.title, "scenes": scenes}

    @property
    def formulas(self) -> list[str]:
        """All of its LaTeX."""
        lines = [line["formula"] for scene in self.scenes for line in scene.given.get("lines", ())]
        return [each for each in dict.fromkeys([self.formula, *(s.formula for s in self.scenes), *lines]) if each]
