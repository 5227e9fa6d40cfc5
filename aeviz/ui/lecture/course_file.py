"""A course's TOML file, read and checked for its form. docs/courses.md describes it."""

import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StrictBool, ValidationError

from aeviz.errors import AevizError
from aeviz.files import past_limit
from aeviz.recipes.schema import Strict
from aeviz.ui.lecture.formulas import commands_in, typeset
from aeviz.ui.lecture.slides import no_such
from aeviz.ui.lecture.words import heading, words

MAX_BYTES, MAX_PAGES, MAX_SCENES, MAX_CHOICES = 2**20, 200, 20, 6
USE_SINGLE_QUOTES = "Put text with backslashes, such as LaTeX, in 'single quotes'."
MESSAGES = {  # by the type of pydantic's error
    "missing": "this is missing.",
    "string_type": "this must be text, in quotes.",
    "bool_type": "this must be true or false, with no quotes.",
    "tuple_type": 'this must be a list, such as ["a", "b"]; pages and scenes are written [[page]] and [[page.scene]].',
    "model_type": "this must be a [[page]] or a [[page.scene]], with its keys below it.",
    "too_long": "there are {actual_length}, and at most {max_length} fit.",
    "too_short": "this list is empty.",
    "string_too_long": "this is longer than {max_length} characters.",
    "string_too_short": "this is empty.",
    "string_pattern_mismatch": "it must be able to stand in an address: use up to 60 letters, digits and dashes.",
    "value_error": "{error}",
}


def _checked(convert: Callable[[str], str]) -> AfterValidator:
    """A validator. pydantic tells the place of a ValueError."""

    def validate(text: str) -> str:
        try:
            return convert(text)
        except AevizError as error:
            raise ValueError(error) from None

    return AfterValidator(validate)


Words = Annotated[str, Field(max_length=2000)]
Sentence = Annotated[Words, _checked(words)]
Title = Annotated[Words, _checked(heading)]
Label = Annotated[str, Field(min_length=1, max_length=40), _checked(heading)]
Formula = Annotated[Words, _checked(lambda latex: latex if latex and typeset(latex) else "")]


class SceneEntry(Strict):
    """A [[page.scene]]. What is left out stays as the page has it."""

    name: str | None = None
    link: str | None = None
    tab: Label | None = None
    title: Title | None = None
    formula: Formula | None = None
    idea: Sentence | None = None
    try_this: Sentence | None = None
    predict: Sentence | None = None
    choices: Annotated[tuple[Sentence, ...], Field(max_length=MAX_CHOICES)] | None = None
    answer: Sentence | None = None
    show_me: StrictBool = True
    reading: StrictBool = True


class PageEntry(Strict):
    """A [[page]]: one of the app's, perhaps under another name, or a page of Markdown."""

    name: str = Field(pattern=r"^[^\s/\\?#%.:*\"<>|][^/\\?#%:*\"<>|\x00-\x1f]{0,59}$")
    source: str | None = Field(None, alias="from")
    chapter: Label | None = None
    menu: Label | None = None
    title: Title | None = None
    formula: Formula | None = None
    detail: tuple[Sentence, ...] | None = None
    markdown: str | None = None
    file: str | None = None
    scene: Annotated[tuple[SceneEntry, ...], Field(min_length=1, max_length=MAX_SCENES)] | None = None


class CourseFile(Strict):
    """The whole file."""

    title: Title = "aeviz"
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


def _mistake(path: Path, table: Any, steps: tuple[Any, ...], message: str) -> AevizError:
    """An error that names the entries on the way to a value, and its key."""
    places = [path.name]
    while len(steps) > 1 and steps[0] in ("page", "scene") and isinstance(steps[1], int):
        kind, index, steps = steps[0], steps[1], steps[2:]
        table = table[kind][index]
        places.append(entry_name(kind, index, table.get("name") if isinstance(table, dict) else None))
    places += [f"item {step + 1}" if isinstance(step, int) else step for step in steps]
    return AevizError(f"{', '.join(places)}: {' '.join(message.split())}")


def _lost_backslashes(value: Any, steps: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], str]]:
    r"""The places and commands where a NUL stands for a backslash of LaTeX, and not for the \n of a new line."""
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _lost_backslashes(part, (*steps, key))
    elif isinstance(value, str):
        for found in re.finditer(r"\x00([a-zA-Z]+)", value):
            name, is_formula = found[1], steps[-1] == "formula"
            in_maths = is_formula or value.count("$", 0, found.start()) % 2 == 1
            is_long = len(name) > 3  # outside maths, "\nin" is likelier to be a line that starts with "in"
            if name[0] in "bfr" or (is_formula and is_long) or ((in_maths or is_long) and commands_in(f"\\{name}")):
                yield steps, f"\\{name}"


def read_course(path: Path) -> CourseFile:
    """The entries of a file. A mistake gets a message that names its entry, or its line."""
    text = read_text(path)
    try:
        table = tomllib.loads(text)
        # In double quotes, TOML reads \nabla as a new line and "abla". Only there does this mark become a NUL.
        marked = tomllib.loads(re.sub(r"(?<!\\)((?:\\\\)*)\\(?=[bfnrt][a-zA-Z])", r"\1\\u0000", text))
        for steps, command in _lost_backslashes(marked):
            raise _mistake(path, table, steps, f"the backslash of {command} was lost. {USE_SINGLE_QUOTES}")
        return CourseFile.model_validate(table)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = f" {USE_SINGLE_QUOTES}" if re.search("Unescaped|hex value", str(error)) else ""
        raise AevizError(f"{path.name} is not TOML: {error}.{advice}") from None
    except ValidationError as error:
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key first
        steps = problem["loc"]
        if problem["type"] != "extra_forbidden":
            message = MESSAGES.get(problem["type"], "this value cannot be used.").format(**problem.get("ctx", {}))
            raise _mistake(path, table, steps, message) from None
        entry: type[Strict] = (CourseFile, PageEntry, SceneEntry)[len(steps) // 2]
        keys = [field.alias or key for key, field in entry.model_fields.items()]
        raise _mistake(path, table, steps[:-1], no_such("key", str(steps[-1]), keys)) from None
