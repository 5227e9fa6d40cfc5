"""A course's Markdown as HTML that holds its formulas, pictures and linked files. HTML in it stays text."""

import base64
import html
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from aeviz.errors import AevizError
from aeviz.files import past_limit
from aeviz.ui.lecture.formulas import ROLES, commands_in, typeset

MAX_PICTURE_BYTES, MAX_FILE_BYTES = 2 * 2**20, 10 * 2**20
PICTURES = ("png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico", "svg")
ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]+:|//|[#?]|$")  # an address that names no file or page of the course


def _maths(latex: str, options: dict[str, Any]) -> str:
    drawn = typeset(latex, inline=not options["display_mode"])
    label, style = html.escape(drawn["text"]), f"width:{drawn['width']};vertical-align:-{drawn['depth']}"
    return drawn["svg"].replace("<svg ", f'<svg role="img" aria-label="{label}" style="{style}" ', 1)


def _data_url(path: Path, kind: str, limit: int) -> str:
    if path.stat().st_size > limit:
        raise AevizError(
            f"{path.name} is {past_limit(path.stat().st_size, limit)}. Put it on the web, and link to that."
        )
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _embed(token: Token, folder: Path, course_folder: Path, pages: Collection[str]) -> None:
    """Put a picture or a linked file into the page, so that it works wherever the page does."""
    address = str(token.attrs.get("src") or token.attrs.get("href", ""))
    if ELSEWHERE.match(address):
        return
    target = re.split("[?#]", address)[0]
    name = unquote(target).replace("\\", "/")
    path, page = (folder / name).resolve(), name.removeprefix("./").strip("/").removesuffix(".html")
    if token.type == "image":
        suffix = path.suffix[1:].lower()
        if suffix not in PICTURES or not path.is_file():
            raise AevizError(f"There is no picture {name!r} in {folder}. Browsers show {', '.join(PICTURES)}.")
        token.attrs["src"] = _data_url(path, f"image/{'svg+xml' if suffix == 'svg' else suffix}", MAX_PICTURE_BYTES)
    elif page in (*pages, "", "index"):
        token.attrs = {
            "data-page": "",
            "href": f"./{quote(page) if page in pages else ''}{address.removeprefix(target)}",
        }
    elif path.is_file() and path.is_relative_to(course_folder.resolve()):
        token.attrs |= {"href": _data_url(path, "application/octet-stream", MAX_FILE_BYTES), "download": path.name}
    else:
        raise AevizError(f"The link {name!r} is no page of the course, no file in its folder, and no https:// address.")


def notes_html(markdown: str, folder: Path, course_folder: Path, pages: Collection[str]) -> str:
    """CommonMark with tables, $inline$ and $$displayed$$ LaTeX. Links lead to `pages`, or to files from `folder`."""
    options: dict[str, Any] = {
        "allow_labels": False,
        "allow_space": False,
        "allow_digits": False,
        "double_inline": True,
    }
    reader = MarkdownIt("js-default").use(dollarmath_plugin, renderer=_maths, **options)
    tokens = reader.parse(markdown)
    for token in [each for block in tokens for each in [block, *(block.children or ())]]:
        if token.type in ("image", "link_open"):
            _embed(token, folder, course_folder, pages)
        elif token.tag == "h1":  # the page's title is the first heading
            token.tag = "h2"
        elif token.type == "text":
            for raw in commands_in(token.content) + re.findall(rf"\{{(?:{'|'.join(ROLES)})\|", token.content):
                raise AevizError(rf"{raw} would be shown as it is. Write $\encoder{{\mu}}$, with no space next to a $.")
    return reader.renderer.render(tokens, reader.options, {})
