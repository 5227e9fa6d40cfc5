"""A course's Markdown as HTML, with its LaTeX typeset and its pictures inside. HTML in it stays text."""

import base64
import html
import mimetypes
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from aeviz.errors import AevizError
from aeviz.files import past_limit
from aeviz.ui.lecture.formulas import typeset

MAX_PICTURE_BYTES = 2 * 2**20


def _maths(latex: str, options: dict[str, Any]) -> str:
    drawn = typeset(latex, inline=not options["display_mode"])
    style = f"width:{drawn['width']};vertical-align:-{drawn['depth']}"
    return drawn["svg"].replace(
        "<svg ", f'<svg role="img" aria-label="{html.escape(drawn["text"])}" style="{style}" ', 1
    )


def _embed(image: Token, folder: Path) -> None:
    """A picture beside the file goes into the page, which then needs no other file."""
    source = unquote(str(image.attrs["src"]))
    if source.startswith(("http://", "https://", "data:")):
        return
    path, kind = folder / source, mimetypes.guess_type(source)[0] or ""
    if not kind.startswith("image/") or not path.is_file():
        raise AevizError(f"There is no picture {source!r} in {folder}.")
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise AevizError(f"{source} is {past_limit(path.stat().st_size, MAX_PICTURE_BYTES)}.")
    image.attrs["src"] = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def notes_html(markdown: str, folder: Path) -> str:
    """CommonMark with tables, $inline$ and $$displayed$$ LaTeX. Pictures are found from `folder`."""
    reader = MarkdownIt("js-default").use(
        dollarmath_plugin,
        renderer=_maths,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    tokens = reader.parse(markdown)
    for token in [each for block in tokens for each in [block, *(block.children or ())]]:
        if token.type == "image":
            _embed(token, folder)
        elif token.tag == "h1":  # the page's title is the first heading
            token.tag = "h2"
    return reader.renderer.render(tokens, reader.options, {})
