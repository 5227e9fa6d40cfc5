"""A page as data: its words and its scenes. The app and the static site both show these.

In words, {role|text} has a symbol's colour, and _{…} and ^{…} are a subscript and a superscript. Formulas are LaTeX,
in which \\role{…} does the same. `aeviz.ui.lecture.formulas.ROLES` lists the roles.
"""

import ast
import functools
import os
import re
import runpy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from aeviz import paths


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
class Scene:
    """One idea, and one thing to touch. `widget` names a module in `widgets/scenes`, which receives `given`."""

    widget: str
    tab: str
    idea: str  # the scene's one sentence
    try_this: str
    title: str = ""  # by default the page's, as is the formula
    formula: str = ""
    predict: str = ""  # a question to answer before looking
    answer: str = ""
    show_me: tuple[Step, ...] = ()  # performs `try_this`
    given: dict[str, Any] = field(default_factory=dict)
    name: str = ""  # in links; by default the widget's
    choices: tuple[str, ...] = ()  # for the class to answer `predict` with
    start: str = ""  # a link, whose settings it opens with

    @property
    def key(self) -> str:
        return self.name or self.widget


def derivation(name: str, tab: str, title: str, idea: str, *lines: tuple[str, str], **words: Any) -> Scene:
    """A scene that shows a line of LaTeX at a time, each with the reason for the step."""
    given = {"lines": [{"formula": formula, "reason": reason} for formula, reason in lines]}
    steps = tuple(put("line", line, 0.9) for line in range(1, len(lines)))
    try_this = "Guess each line before you step to it."
    return Scene("derivation", tab, idea, try_this, title, show_me=steps, given=given, name=name, **words)


@dataclass(frozen=True)
class Slide:
    """One page."""

    page: str
    menu: str
    title: str
    formula: str
    scenes: tuple[Scene, ...]
    detail: tuple[str, ...]
    opens_on: int = 0
    source: str = ""  # the script that it came from, which a course may show under another name

    @property
    def topic(self) -> dict[str, Any]:
        """Its line in a course's outline."""
        scenes = [{"name": each.key, "lines": len(each.given.get("lines", "1"))} for each in self.scenes]
        return {"page": self.page, "source": self.source, "menu": self.menu, "title": self.title, "scenes": scenes}

    @property
    def formulas(self) -> list[str]:
        """All of its LaTeX."""
        lines = [line["formula"] for scene in self.scenes for line in scene.given.get("lines", ())]
        return [each for each in dict.fromkeys([self.formula, *(s.formula for s in self.scenes), *lines]) if each]


def script_of(page: str) -> Path:
    """The file in `pages/` that is a page."""
    return paths.APP / "pages" / f"{page}.py"


def scripts() -> dict[str, int]:
    """Every page that has a script, and when that was last changed."""
    files = [each for each in os.scandir(script_of("*").parent) if re.fullmatch(r"[^_.].*\.py", each.name)]
    return dict(sorted((each.name.removesuffix(".py"), each.stat().st_mtime_ns) for each in files))


@functools.lru_cache(maxsize=256)
def _read(page: str, _version: int) -> Slide:
    """A script that assigns SLIDE is run for it. Any other is a plain Streamlit page, and is not run until visited."""
    script, title = script_of(page), ""
    try:
        tree = ast.parse(script.read_bytes())
        title = (ast.get_docstring(tree) or "").partition("\n")[0].removesuffix(".")
        if any(isinstance(node, ast.Name) and node.id == "SLIDE" for node in ast.walk(tree)):
            return runpy.run_path(str(script))["SLIDE"]
    except Exception:  # a broken script shows its own error when it is visited, and harms no other page
        pass
    menu = re.sub(r"^\d+[_ -]+", "", page).replace("_", " ")
    return Slide(page, menu[:1].upper() + menu[1:], title, "", (), ())


def slide_of(page: str) -> Slide:
    """What a page's script describes, without showing it. A plain Streamlit script has no scenes."""
    return _read(page, script_of(page).stat().st_mtime_ns)


def __getattr__(name: str) -> tuple[str, ...]:
    """`LECTURE` has the names of the lecture's pages, in order. Its file is read when they are asked for."""
    if name != "LECTURE":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from aeviz.ui.lecture.course import load_course

    return tuple(load_course().chapters)
