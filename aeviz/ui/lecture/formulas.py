"""LaTeX as SVG, with no font to load. Each symbol's role is marked, and the browser gives it that role's colour."""

import itertools
import json
import re
import threading
import xml.etree.ElementTree as ET

from aeviz.errors import AevizError

ROLES = ("data", "encoder", "code", "decoder", "noise", "prior", "truth", "gap", "loss")
SIZE = 20  # units of the SVG in one em
MATHML = "http://www.w3.org/1998/Math/MathML"
ROLE = re.compile(rf"\\({'|'.join(ROLES)})\{{")

_setting = threading.Lock()  # the typesetter keeps its font's glyphs in shared caches


def _in_words(node: ET.Element) -> str:
    """MathML as a line of text, for screen readers."""
    parts = [_in_words(child) for child in node]
    joints = {"mfrac": [" over "], "msub": [" sub "], "msup": [" to the "], "msubsup": [" sub ", " to the "]}.get(
        node.tag
    )
    if joints:
        return "".join(itertools.chain(*zip(parts, [*joints, " "], strict=True)))
    return " ".join([node.text or "", *parts])


def typeset(latex: str, inline: bool = False) -> dict[str, str]:
    """The formula as `svg`, its `width` and its `depth` below the line in CSS, and as `text`."""
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise AevizError(f"The braces do not match in the LaTeX {latex}")
    try:
        drawn = _typeset(latex, "inline" if inline else "block")
    except Exception as error:  # the two libraries have no common one
        raise AevizError(f"Cannot typeset the LaTeX {latex}") from error
    if unknown := re.search(r"\\[A-Za-z]+", drawn["text"]):
        raise AevizError(f"{unknown[0]} is unknown, in the LaTeX {latex}")
    return drawn


def _typeset(latex: str, display: str) -> dict[str, str]:
    from latex2mathml.converter import convert
    from ziamath.config import config
    from ziamath.zmath import Math

    # A role travels through the typesetter as a colour that stands for its number.
    coloured = ROLE.sub(lambda found: rf"\textcolor{{#00000{ROLES.index(found[1]) + 1}}}{{", latex)
    maths = ET.fromstring(convert(coloured, display=display).replace(f' xmlns="{MATHML}"', ""))
    for parent in maths.iter():
        for child in parent:  # a bracket would not inherit the colour, and would grow to the height of the whole line
            child.attrib.setdefault("mathcolor", parent.get("mathcolor", "black"))
            child.attrib |= {"stretchy": "false"} if child.tag == "mo" else {}
    text = " ".join(_in_words(maths).split())
    with _setting:
        config.svg2, config.precision = False, 2
        drawn = Math(maths, size=SIZE).svgxml()
    root = ET.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": drawn.attrib["viewBox"]})
    for colour, glyphs in itertools.groupby(drawn, lambda glyph: glyph.attrib.pop("fill", "")):
        marked = re.fullmatch(r"#00000(\d)", colour)
        ET.SubElement(root, "g", {"data-symbol": ROLES[int(marked[1]) - 1]} if marked else {}).extend(list(glyphs))
    _, top, width, height = (float(each) / SIZE for each in drawn.attrib["viewBox"].split())
    return {
        "svg": ET.tostring(root, "unicode"),
        "text": text,
        "width": f"{width:.2f}em",
        "depth": f"{top + height:.2f}em",
    }


def formulas_file(formulas: list[str]) -> bytes:
    """The formulas of a page, by their LaTeX."""
    return json.dumps({latex: typeset(latex) for latex in dict.fromkeys(formulas)}, separators=(",", ":")).encode()
