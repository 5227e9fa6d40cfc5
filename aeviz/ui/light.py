"""Light pages: the widgets in plain HTML, with no Streamlit. The app serves them, and so does the static site."""

import functools
import html
import json
import posixpath
import re
from typing import Any

from aeviz.ui.server.assets import WIDGETS

ENTRY = "shell/site.js"
IMPORT = re.compile(r'^(?:import|export|\})[^"\n]* from "(\.[^"]+)";$', re.MULTILINE)
TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<link rel="icon" href="{widgets}/icon.svg">
<script type="application/json" id="page">{data}</script>
<script type="module" src="{widgets}/{entry}"></script>
{preloads}
<body><noscript>This page draws its pictures with JavaScript.</noscript>
<script>
if (!window.CompressionStream || !document.adoptedStyleSheets)
  document.body.textContent = "This browser is too old for aeviz, which needs Safari 16.4, Firefox 115 or Chrome 111."
</script></body>
</html>
"""


@functools.cache
def _imports(module: str) -> list[str]:
    source = (WIDGETS / module).read_text("utf-8") if (WIDGETS / module).is_file() else ""
    return [posixpath.normpath(f"{posixpath.dirname(module)}/{each}") for each in IMPORT.findall(source)]


def _needed(*modules: str) -> list[str]:
    """These and all that they import. A browser that is told at once saves a round trip for each level."""
    found = list(modules)
    for module in found:
        found += [each for each in _imports(module) if each not in found]
    return found


def light_page(data: dict[str, Any], widgets: str = "widgets") -> bytes:
    """The page of `Course.page_data`, with its code in the folder `widgets` beside it."""
    slide = data["slide"]
    modules = _needed(ENTRY, f"scenes/{slide['scenes'][slide['opens_on']]['widget']}.js")
    return TEMPLATE.format(
        title=html.escape(f"{slide['menu']} · {data['title']}"),
        widgets=widgets,
        entry=ENTRY,
        data=json.dumps(data).replace("<", "\\u003c"),
        preloads="\n".join(f'<link rel="modulepreload" href="{widgets}/{html.escape(each)}">' for each in modules[1:]),
    ).encode()
