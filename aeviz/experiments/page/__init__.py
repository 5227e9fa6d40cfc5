"""One HTML file that opens offline. Text is escaped wherever it goes in; only `Html` is taken as it is."""

import base64
import html
import json
from collections.abc import Iterable, Sequence
from importlib import resources

from matplotlib.figure import Figure
from plotly.offline import get_plotlyjs

from aeviz.plots import paper

# The page can ask no server for anything, whatever its data hold.
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


class Html(str):
    """Markup."""


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """An element. Write `class_` for `class`, and `aria_label` for `aria-label`."""
    given = "".join(f' {key.strip("_").replace("_", "-")}="{html.escape(str(v))}"' for key, v in attributes.items())
    inside = "".join(each if isinstance(each, Html) else html.escape(str(each)) for each in children)
    return Html(f"<{name}{given}>" + ("" if name in ("img", "meta") else f"{inside}</{name}>"))


def scrolling(title: str, content: Html) -> Html:
    return tag("div", content, class_="scrolling", tabindex=0, role="region", aria_label=title)


def table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    lines = [tag("tr", *(tag("td", cell) for cell in row)) for row in rows]
    return scrolling(title, tag("table", tag("tr", *(tag("th", cell) for cell in header)), *lines))


def picture(figure: Figure, description: str) -> Html:
    drawn = base64.b64encode(paper.drawn_as(figure, "svg")).decode()
    return tag("img", src=f"data:image/svg+xml;base64,{drawn}", alt=description)


def data_block(name: str, content: object) -> Html:
    """JSON for a script to read."""
    return tag("script", Html(json.dumps(content).replace("<", "\\u003c")), type="application/json", id=name)


def own_file(name: str) -> Html:
    return Html(resources.files(__name__).joinpath(name).read_text("utf-8"))


def page(title: str, *parts: Html) -> bytes:
    """The whole file, with Plotly in it."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", own_file("page.css")),
        tag("script", Html(get_plotlyjs())),
    )
    whole = tag("html", head, tag("body", tag("main", tag("h1", title), *parts)), lang="en")
    return f"<!doctype html>\n{whole}".encode(errors="replace")
