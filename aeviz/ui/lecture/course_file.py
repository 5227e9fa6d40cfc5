"""A course's TOML file, read and checked for its form. docs/courses.md describes it."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictBool, ValidationError

from aeviz.errors import AevizError
from aeviz.files import past_limit
from aeviz.recipes.schema import Strict

MAX_BYTES, MAX_PAGES, MAX_SCENES, MAX_CHOICES = 2**20, 200, 20, 6

Label = Annotated[str, Field(min_length=1, max_length=40)]
Words = Annotated[str, Field(max_length=2000)]


class SceneEntry(Strict):
    """A [[page.scene]]. What is left out stays as the page has it."""

    name: str | None = None
    link: str | None = None
    tab: Label | None = None
    title: Words | None = None
    formula: Words | None = None
    idea: Words | None = None
    try_this: Words | None = None
    predict: Words | None = None
    choices: Annotated[tuple[Words, ...], Field(max_length=MAX_CHOICES)] | None = None
    answer: Words | None = None
    show_me: StrictBool = True


class PageEntry(Strict):
    """A [[page]]: one of the app's, perhaps under another name, or a page of Markdown."""

    name: str = Field(pattern=r"^[^\s/\\?#%.:*\"<>|][^/\\?#%:*\"<>|\x00-\x1f]{0,59}$")
    source: str | None = Field(None, alias="from")
    chapter: Label | None = None
    menu: Label | None = None
    title: Words | None = None
    formula: Words | None = None
    detail: tuple[Words, ...] | None = None
    markdown: str | None = None
    file: str | None = None
    scene: Annotated[tuple[SceneEntry, ...], Field(min_length=1, max_length=MAX_SCENES)] | None = None


class CourseFile(Strict):
    """The whole file."""

    title: Words = "aeviz"
    other_pages: StrictBool = False
    page: tuple[PageEntry, ...] = Field(min_length=1, max_length=MAX_PAGES)


def entry_name(kind: str, index: int, name: object) -> str:
    """How a message names a page or a scene."""
    return f"{kind} {index + 1}" + (f" ({name!r})" if name and isinstance(name, str) else "")


def read_text(path: Path) -> str:
    """A course's file, or one that it names."""
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise AevizError(f"{path.name} is {past_limit(size, MAX_BYTES)}.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise AevizError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise AevizError(f"{path.name} is not in UTF-8. Save it again with that encoding.") from None


def _place(table: Any, steps: tuple[Any, ...]) -> list[str]:
    """The entries on the way to a value, and its key."""
    if len(steps) > 1 and steps[0] in ("page", "scene") and isinstance(steps[1], int):
        entry = table[steps[0]][steps[1]]
        name = entry.get("name") if isinstance(entry, dict) else None
        return [entry_name(steps[0], steps[1], name), *_place(entry, steps[2:])]
    return [str(step) for step in steps[:1]]


def _swallowed(value: Any, steps: tuple[Any, ...] = ()) -> tuple[Any, ...] | None:
    r"""Where double quotes have made a control character of LaTeX, as of \beta or \theta."""
    if isinstance(value, str):
        return steps if re.search(r"[\x08\x0c]|\r(?!\n)|\t(heta|ext|ilde|imes|au\b|o\b|frac|op\b)", value) else None
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return next(filter(None, (_swallowed(part, (*steps, key)) for key, part in parts)), None)


def read_course(path: Path) -> CourseFile:
    """The entries of a file. A mistake gets a message that names its entry, or its line."""
    quotes = "Put text with backslashes, such as LaTeX, in 'single quotes'."
    try:
        table = tomllib.loads(read_text(path))
        if steps := _swallowed(table):
            raise AevizError(f"{path.name}, {', '.join(_place(table, steps))}: a backslash was lost. {quotes}")
        return CourseFile.model_validate(table)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = f" {quotes}" if re.search("Unescaped|hex value", str(error)) else ""
        raise AevizError(f"{path.name} is not TOML: {error}.{advice}") from None
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key first
        message = {
            "extra_forbidden": "there is no such key",
            "missing": "this is missing",
            "string_pattern_mismatch": "it must be able to stand in an address: use letters, digits and dashes",
            "tuple_type": "this must be a list; pages and scenes are written [[page]] and [[page.scene]]",
        }.get(problem["type"], problem["msg"])
        raise AevizError(f"{path.name}, {', '.join(_place(table, problem['loc']))}: {message}.") from None
