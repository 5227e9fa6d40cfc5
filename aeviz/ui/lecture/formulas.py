"""LaTeX as SVG, with no font to load. Each symbol's role is marked, and the browser gives it that role's colour."""

import html
import itertools
import json
import re
import threading
import xml.etree.ElementTree as ET
from typing import Any

from aeviz.errors import AevizError

ROLES = ("data", "encoder", "code", "decoder", "noise", "prior", "truth", "gap", "loss", "entangled", "disentangled")
ROLE_OF = {f"#0001{i:02}": role for i, role in enumerate(ROLES)}  # a role passes through the typesetter as a colour
ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0305", "˙": "\u0307", "→": "\u20d7"}
SIZE = 20  # units of the SVG in one em
REWRITES: dict[str, Any] = {  # common LaTeX, and the form in which latex2mathml knows it
    r"^\s*(?:\$+|\\[(\[])(.*?)(?:\$+|\\[)\]])\s*$": r"\1",
    r"\\label\{[^}]*\}|\\nonumber|\\notag|(?<=\{aligned\})\[[tbc]\]": "",
    r"(?<=\\\\)\[-?[\d.]+[a-z]{2}\]|(?<=\\operatorname)\*": "",
    r"\\(begin|end)\{(?:aligned|flalign\*?)\}": r"\\\1{align*}",
    r"\\begin\{eqnarray\*?\}(.*?)\\end\{eqnarray\*?\}": r"\\begin{array}{rcl}\1\\end{array}",
    r"\\math(?:ds|bbm)\b": r"\\mathbb",
    r"\\not\s*=": r"\\neq ",
    r"\\text\{(?:[^{}]|\{[^{}]*\})*\}": lambda text: re.sub(r"(?<!\\)\$(.+?)\$", r"}\1\\text{", text[0]),
    r"\\text\{\}": "",
    **{rf"\\{role}\s*\{{": rf"\\textcolor{{{colour}}}{{" for colour, role in ROLE_OF.items()},
}

_typesetter_lock = threading.Lock()  # ziamath keeps its font's glyphs in shared caches


def commands_in(text: str) -> list[str]:
    """The LaTeX commands in some text. Words that only look like one, as in a Windows path, are left out."""
    from latex2mathml import commands, symbols_parser

    known = [*vars(commands).values(), *commands.FUNCTIONS, *(f"\\{role}" for role in ROLES)]
    found = re.findall(r"\\[A-Za-z]+", re.sub(r"\b[A-Za-z]:\\\S*", "", text))
    return [name for name in found if name in known or symbols_parser.convert_symbol(name) or name.startswith(r"\math")]


def mathml(latex: str, inline: bool) -> ET.Element:
    """LaTeX as MathML, in which a role is a `mathcolor` of ROLE_OF."""
    from latex2mathml.converter import convert_to_element

    bare, source = re.sub(r"\\.", "", latex), latex
    if bare.count("{") != bare.count("}"):
        raise AevizError(f"The braces do not match in the LaTeX {latex}")
    if role := re.search(rf"(?<![\w}}])\{{({'|'.join(ROLES)})\|", latex):
        raise AevizError(f"In LaTeX, a colour is written \\{role[1]}{{…}}.")
    for pattern, replacement in REWRITES.items():
        source = re.sub(pattern, replacement, source, flags=re.DOTALL)
    if re.search(r"(?<!\\)\$", source):
        raise AevizError(f"Put words in \\text{{…}}, and leave out the dollar signs, in the LaTeX {latex}")
    if "&" in bare and r"\begin" not in source:
        source = rf"\begin{{align*}}{source}\end{{align*}}"
    try:
        maths = convert_to_element(source, display="inline" if inline else "block")
    except Exception as error:  # its errors have no common base
        raise AevizError(f"Cannot typeset the LaTeX {latex}") from error
    del maths.attrib["xmlns"]  # or ziamath would not know the tags
    for node in maths.iter():
        if unknown := re.search(r"\\[A-Za-z]+|^&$", node.text or ""):
            raise AevizError(f"{unknown[0]} is unknown, in the LaTeX {latex}")
        if node.text:  # \text and \operatorname keep their backslashes
            node.text = re.sub(
                r"\\(.)", lambda found: " " if found[1] in ",;:!" else found[1], html.unescape(node.text)
            )
        if node.tag == "mo" and len(node):  # of \mathop, which ziamath would leave out
            node.tag = "mrow"
    return maths


def _in_words(node: ET.Element) -> str:
    """MathML as a line of text, for screen readers."""
    parts = [_in_words(child) for child in node]
    joints = {"mfrac": [" over "], "msub": [" sub "], "msup": [" to the "], "msubsup": [" sub ", " to the "]}
    if node.tag in joints:
        return "".join(itertools.chain(*zip(parts, [*joints[node.tag], " "], strict=True)))
    if node.tag == "mover" and len(parts[0].strip()) == 1 and parts[1].strip() in ACCENTS:
        return parts[0].strip() + ACCENTS[parts[1].strip()]
    if len(node) and all(child.tag == "mtext" or child.get("mathvariant") == "normal" for child in node):  # as in KL
        return "".join(parts)
    return " ".join([node.text or "", *parts])


def typeset(latex: str, inline: bool = False) -> dict[str, str]:
    """The formula as `svg`, its `width` and its `depth` below the line in CSS, and as `text`."""
    from ziamath.config import config
    from ziamath.zmath import Math

    maths = mathml(latex, inline)
    for parent in maths.iter():
        for child in parent:
            child.attrib.setdefault("mathcolor", parent.get("mathcolor", "black"))  # a bracket would not inherit it
            if child.tag == "mo" and parent.find("mtable") is None:  # or a bracket grows as high as the whole line
                child.attrib.setdefault("stretchy", "false")
    try:
        text = " ".join(_in_words(maths).split())
        with _typesetter_lock:
            config.svg2, config.precision = False, 2
            laid_out = Math(maths, size=SIZE)
            drawn = laid_out.svgxml()
    except Exception as error:  # ziamath has no errors of its own
        raise AevizError(f"Cannot typeset the LaTeX {latex}") from error
    if missing := [
        letter for letter in "".join(maths.itertext()) if not letter.isspace() and not laid_out.font.glyphindex(letter)
    ]:
        raise AevizError(f"The formulas' font has no {missing[0]!r}, in the LaTeX {latex}")
    for outline in drawn.iterfind("*[@stroke]"):  # of \boxed and \cancel
        outline.set("style", "fill:none;stroke:currentColor")
    root = ET.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": drawn.attrib["viewBox"]})
    for role, glyphs in itertools.groupby(drawn, lambda glyph: ROLE_OF.get(glyph.attrib.pop("fill", ""))):
        ET.SubElement(root, "g", {"data-symbol": role} if role else {}).extend(list(glyphs))
    _, top, width, height = (float(each) / SIZE for each in drawn.attrib["viewBox"].split())
    svg = ET.tostring(root, "unicode")
    return {"svg": svg, "text": text, "width": f"{width:.2f}em", "depth": f"{top + height:.2f}em"}


def formulas_file(formulas: list[str]) -> bytes:
    """The formulas of a page, by their LaTeX."""
    return json.dumps({latex: typeset(latex) for latex in dict.fromkeys(formulas)}, separators=(",", ":")).encode()
