"""A course's words as the markup that the browser shows: {role|text}, _{subscript} and ^{superscript}."""

import re
import xml.etree.ElementTree as ET

from aeviz.errors import AevizError
from aeviz.ui.lecture.formulas import ACCENTS, ROLE_OF, ROLES, commands_in, mathml
from aeviz.ui.lecture.slides import one_of

MARKUP = re.compile(r"[_^]\{[^{}]*\}|\{(\w+)\|((?:[^{}]|\{[^}]*\})*)\}")  # as `rich` in widgets/parts/dom.js reads it
BROKEN_MARKUP = re.compile(rf"[_^]\{{|\{{\w+\||\{{\s*(?:{'|'.join(ROLES)})\s*[|:]")
MATHS = re.compile(r"(?<![\\\d])\$\$?([^\s$](?:[^$]*[^\s$])?)\$\$?(?!\d)|\\\((.+?)\\\)")  # but not "$5 or $6"
MARKDOWN = re.compile(r"\[[^]]+\]\(\S*\w[./][a-zA-Z]\S*\)|(?<!\S)\*\*\S.*?\*\*")  # a link, or bold
SCRIPTS = {"msub": "{}_{{{}}}", "msup": "{}^{{{}}}", "msubsup": "{}_{{{}}}^{{{}}}"}


def _as_markup(node: ET.Element) -> str:
    parts, text = [_as_markup(child) for child in node], node.text or ""
    if node.tag in SCRIPTS:
        return SCRIPTS[node.tag].format(*(part.strip() for part in parts))
    if node.tag == "mover" and len(parts[0]) == 1 and parts[1].strip() in ACCENTS:
        return parts[0] + ACCENTS[parts[1].strip()]
    if node.tag not in ("math", "mrow", "mstyle", "mi", "mn", "mo", "mtext", "mspace"):
        raise AevizError("This LaTeX does not fit in a line of words. Put it in `formula`, or on a page of Markdown.")
    if role := ROLE_OF.get(node.get("mathcolor", "")):
        return f"{{{role}|{''.join(parts)}}}"
    if text and text in "=≠≈<>≤≥∼~∣∈∝→+×⊙":
        return f" {text} "
    is_followed_by_space = node.tag == "mspace" or text == "," or (len(text) > 1 and text.islower())  # such as log
    return text + "".join(parts) + (" " if is_followed_by_space else "")


def _check_markup(text: str) -> None:
    for role, inner in MARKUP.findall(text):
        if role:
            one_of("colour role", role, ROLES)
            _check_markup(inner)
    if broken := BROKEN_MARKUP.search(MARKUP.sub("", text)):
        raise AevizError(
            f"Cannot read {broken[0]!r}. Write {{role|text}}, _{{…}} or ^{{…}}, with no script in a script."
        )


def words(text: str) -> str:
    """A sentence, with its $LaTeX$ turned into markup. Whatever would be shown as raw code is refused."""
    text = MATHS.sub(lambda found: " ".join(_as_markup(mathml(found[1] or found[2], inline=True)).split()), text)
    if commands := commands_in(text):
        raise AevizError(f"{commands[0]} is LaTeX. Put it between dollar signs, with no space next to them.")
    if found := MARKDOWN.search(text):
        raise AevizError(f"{found[0]} is Markdown, which only a page with `markdown` or `file` can show.")
    _check_markup(text)
    return text


def heading(text: str) -> str:
    """Like `words`, for a title or a label, where the browser shows no markup."""
    if found := MARKUP.search(text := words(text)):
        raise AevizError(
            f"A title or label cannot show {found[0]}. Leave colours out, and type characters such as ₁ or ²."
        )
    return text
