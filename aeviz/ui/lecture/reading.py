"""The text that explains a scene to someone who reads alone, from pages/reading/PAGE.md. See docs/reading.md."""

import re
from dataclasses import dataclass
from pathlib import Path

LISTING = re.compile(r"^```python\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
CHOICE = re.compile(r"^- \[([ x])\] (.*)((?:\n +.*)*)", re.MULTILINE)
ROLE = re.compile(r"\{\w+\|((?:[^{}]|\{[^}]*\})*)\}")
DEFINED = re.compile(r"\*\*(.+?)\*\*")


@dataclass(frozen=True)
class Question:
    """A scene's choices, for a reader who answers alone."""

    choices: tuple[str, ...]
    reasons: tuple[str, ...]  # why each wrong one is wrong
    right: int


@dataclass(frozen=True)
class Reading:
    """What stands below a scene."""

    paragraphs: tuple[str, ...] = ()
    today: str = ""  # why it matters today
    listing: str = ""  # the PyTorch lines of its formula, with colour roles
    questions: tuple[Question, ...] = ()  # the one with the scene's choices is asked

    @property
    def defined(self) -> list[str]:
        """The terms that it introduces, which it sets in bold."""
        return DEFINED.findall(without_roles(" ".join([*self.paragraphs, self.today])))


def markdown_of(path: Path) -> str:
    """A file's text with no space at the ends of its lines, or "" if there is no such file."""
    return re.sub(r"(?m)[ \t]+$", "", path.read_text("utf-8-sig", "replace")) if path.is_file() else ""


def without_roles(text: str) -> str:
    """Text without its {role|colours}."""
    return ROLE.sub(r"\1", text)


def one_line(text: str) -> str:
    """Text that was wrapped, as one line."""
    return " ".join(text.split())


def _question(block: str) -> Question:
    marks, choices, reasons = zip(*CHOICE.findall(block), strict=True)
    return Question(tuple(map(one_line, choices)), tuple(map(one_line, reasons)), marks.index("x"))


def _reading(section: str, usual_listing: str) -> Reading:
    blocks = [block.strip() for block in re.split(r"\n\s*\n", LISTING.sub("", section)) if block.strip()]
    return Reading(
        paragraphs=tuple(one_line(block) for block in blocks if not block.startswith((">", "- ["))),
        today=one_line(" ".join(re.findall(r"(?m)^>(.*)", "\n".join(blocks)))),
        listing="\n".join(LISTING.findall(section)) or usual_listing,
        questions=tuple(_question(block) for block in blocks if block.startswith("- [") and "- [x] " in block),
    )


def read_readings(path: Path) -> dict[str, Reading]:
    """A page's texts, by the scene that each `## heading` names. Lines above the first serve all that have none."""
    top, *parts = re.split(r"(?m)^## +(\S+)$", markdown_of(path))
    usual = "\n".join(LISTING.findall(top))
    return {scene: _reading(section, usual) for scene, section in zip(parts[::2], parts[1::2], strict=True)}
