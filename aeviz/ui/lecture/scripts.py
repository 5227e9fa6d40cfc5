"""The scripts in `pages/`. One that assigns SLIDE is run to get it. Any other is a Streamlit page, run when visited."""

import ast
import contextlib
import html
import re
import runpy
import traceback
from dataclasses import replace
from pathlib import Path

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.lecture.glossary import Term, read_glossary
from aeviz.ui.lecture.reading import read_readings
from aeviz.ui.lecture.slides import Scene, Slide

PAGES = paths.APP / "pages"


def script_of(page: str) -> Path:
    """The file of a page."""
    return PAGES / f"{page}.py"


def script_names() -> list[str]:
    """The pages that have a script."""
    return [path.stem for path in sorted(PAGES.glob("[!_.]*.py"))]


def file_times() -> dict[Path, int]:
    """When each page's script and text was last changed."""
    return {path: path.stat().st_mtime_ns for path in [*PAGES.glob("[!_.]*.py"), *PAGES.glob("reading/[!_.]*.md")]}


def glossary() -> tuple[Term, ...]:
    """The terms of all the pages' texts."""
    return read_glossary(PAGES / "reading" / "glossary.md")


def html_slide(menu: str, content: str) -> Slide:
    """A page that shows this HTML."""
    return Slide(menu, menu, scenes=(Scene("notes", given={"html": content}),))


def _run(script: Path, menu: str) -> Slide:
    """A script's SLIDE, or else a page that shows its error, so that the other pages still work."""
    try:
        slide: Slide = runpy.run_path(str(script))["SLIDE"]
        texts = read_readings(PAGES / "reading" / f"{script.stem}.md")
        return replace(slide, scenes=tuple(replace(scene, reading=texts.get(scene.key)) for scene in slide.scenes))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
        place = f"pages/{script.name}, line {lines[-1]}" if lines else f"pages/{script.name}"
        message = f"{place}: {error}" if isinstance(error, AevizError) else f"{place}: {type(error).__name__}: {error}"
        return replace(html_slide(menu, f'<p role="alert">{html.escape(message)}</p>'), error=message)


def slide_of(page: str) -> Slide:
    """What a page's script describes, without showing it. A Streamlit script has no scenes."""
    source = script_of(page).read_bytes()
    menu = re.sub(r"^\d+[_ -]+", "", page).replace("_", " ")
    slide = Slide(menu[:1].upper() + menu[1:], "")
    if re.search(rb"(?m)^\s*SLIDE\s*[:=]", source):
        slide = _run(script_of(page), slide.menu)
    else:
        with contextlib.suppress(SyntaxError, ValueError):  # Streamlit shows these when the page is visited
            docstring = ast.get_docstring(ast.parse(source)) or ""
            slide = replace(slide, title=docstring.partition("\n")[0].removesuffix("."))
    return replace(slide, page=page, source=page)
