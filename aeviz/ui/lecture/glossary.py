"""The terms and symbols of the course, from pages/reading/glossary.md. widgets/reading/terms.js finds them in text."""

import re
from dataclasses import dataclass
from pathlib import Path

from aeviz.ui.lecture.reading import markdown_of, one_line

ENTRY = re.compile(r"^- \*\*(.+?)\*\*((?:, [^,:]+)*): (.*(?:\n +.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Term:
    """A word or a symbol, and every way in which it is written."""

    name: str
    spellings: tuple[str, ...]
    definition: str


def _spellings(form: str) -> list[str]:
    """A word may start a sentence, or be a plural. A symbol has one spelling."""
    if not re.search("[A-Za-z]{2}$", form):
        return [form]
    starts = [form, form[0].upper() + form[1:]] if re.match("[a-z]{2}", form) else [form]
    return [start + ending for start in starts for ending in ("", "s")]


def read_glossary(path: Path) -> tuple[Term, ...]:
    """From lines of the form `- **term**, other form: definition`. Without the file there are no terms."""
    return tuple(
        Term(name, tuple(each for form in (name + others).split(", ") for each in _spellings(form)), one_line(text))
        for name, others, text in ENTRY.findall(markdown_of(path))
    )
