"""Static pages ("light" in the manual): the widgets in plain HTML with no Streamlit."""

import functools
import html
import json
import posixpath
import re
from typing import Any
from urllib.parse import quote

from aeviz.ui.lecture.slides import WIDGETS

ENTRY, BUNDLE = "hosts/site.js", "hosts/bundle.js"
IMPORT = re.compile(r'^(?:import|export|\})[^"\n]* from "(\.[^"]+)";$', re.MULTILINE)
COMMENT_LINE = re.compile(r"^ *(?://.*|/\*\*(?:(?!\*/).)*\*/)$", re.MULTILINE)
PAGE_LINK = re.compile(r'data-page="" href="\./([^"?#]*)([^"]*)"')  # as notes.py writes it
TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<link rel="icon" href="{widgets}/icon.svg">
<script type="application/json" id="page">{data}</script>
{preloads}
<script type="module">import "./{widgets}/{entry}";</script>
<body><noscript>This page draws its pictures with JavaScript.</noscript>
<script>
if (!window.CompressionStream || !document.adoptedStyleSheets)
  document.body.textContent = "This browser is too old for aeviz, which needs Safari 16.4, Firefox 115 or Chrome 120."
else if (location.protocol === "file:")
  document.body.textContent = "A browser cannot run this site from its files. Put the folder on any web host, or " +
    "serve it here: run “aeviz preview FOLDER” or, in the folder, “python -m http.server --bind 127.0.0.1”, and " +
    "open the address that it prints."
</script></body>
</html>
"""


@functools.cache
def _imports(module: str) -> list[str]:
    source = (WIDGETS / module).read_text("utf-8") if (WIDGETS / module).is_file() else ""
    return [posixpath.normpath(f"{posixpath.dirname(module)}/{each}") for each in IMPORT.findall(source)]


def _needed(*modules: str) -> list[str]:
    """These modules and all that they import. Preloading them saves a round trip for each level of imports."""
    found = list(modules)
    for module in found:
        found += [each for each in _imports(module) if each not in found]
    return found


def bundle() -> bytes:
    """All the widgets' modules and style sheets as the one script that the app serves at `BUNDLE`.

    Comment lines, which are a sixth of its download, are emptied. Errors keep their line numbers.
    """
    files = sorted([*WIDGETS.rglob("*.js"), *WIDGETS.rglob("*.css")])
    sources = {path.relative_to(WIDGETS).as_posix(): COMMENT_LINE.sub("", path.read_text("utf-8")) for path in files}
    return sources.pop(BUNDLE).replace("sources = {}", f"sources = {json.dumps(sources)}").encode()


def _link_to_light_pages(data: dict[str, Any]) -> None:
    """Point Markdown's links to other pages at their .html files. A link to a page that has none becomes text."""
    files = {"": "index"} | {quote(each["page"]): quote(each["page"]) for each in data["outline"] if each["scenes"]}
    for given in [scene["given"] for scene in data["slide"]["scenes"] if "html" in scene["given"]]:
        given["html"] = PAGE_LINK.sub(
            lambda link: f'href="./{files[link[1]]}.html{link[2]}"' if link[1] in files else "", given["html"]
        )


def light_page(data: dict[str, Any], bundled_in: str | None = None) -> bytes:
    """The page of `Course.page_data`. Its code is the bundle in a folder beside it, or else the files of `widgets/`."""
    _link_to_light_pages(data)
    slide = data["slide"]
    if bundled_in:
        preloads = [f'<script src="{bundled_in}/{BUNDLE}"></script>']
    else:
        modules = _needed(ENTRY, f"scenes/{slide['scenes'][0]['widget']}.js")
        preloads = [f'<link rel="modulepreload" href="widgets/{html.escape(each)}">' for each in modules]
    return TEMPLATE.format(
        title=html.escape(f"{slide['menu']} · {data['title']}"),
        widgets=bundled_in or "widgets",
        entry=ENTRY,
        data=json.dumps(data).replace("<", "\\u003c"),
        preloads="\n".join(preloads),
    ).encode()
