"""A course: which pages there are, in which order and with which words. The lecture is one, pages/lecture.toml."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from aeviz.errors import AevizError
from aeviz.store.cards import list_models
from aeviz.ui.lecture.course_file import CourseFile, PageEntry, SceneEntry, entry_name, read_course, read_text
from aeviz.ui.lecture.formulas import typeset
from aeviz.ui.lecture.links import read_link
from aeviz.ui.lecture.scripts import PAGES, html_slide, script_times, slide_of
from aeviz.ui.lecture.slides import Scene, Slide, Summary, one_of

LECTURE_FILE = PAGES / "lecture.toml"
CLASS = "class"  # the class map, which every course has, though not in its menu unless it is listed
RESERVED = ("index", "aeviz", "static", "media", "component", "_stcore")  # addresses that are taken


@dataclass(frozen=True)
class Course:
    """Its pages by name. Those of the menu have a chapter, which for an opening page may be empty."""

    title: str
    slides: dict[str, Slide]
    chapters: dict[str, str]
    scripts: dict[str, Slide] = field(repr=False)  # every page in `pages/`, whether or not the course shows it
    origin: tuple[CourseFile, Path, dict[str, int]] = field(repr=False, compare=False)  # and the scripts' times

    def refreshed(self) -> "Course":
        """Itself, or the course built again if a script in `pages/` has changed. Its own file is not read again."""
        file, path, times = self.origin
        return self if times == script_times() else _build(file, path)

    @property
    def first(self) -> str:
        return next(iter(self.chapters))

    def opening_page(self, wanted: str | None, default: str) -> str:
        """The page that a user named, in any case; else `default` if the course has it; else "" for its first."""
        if wanted:
            return {page.lower(): page for page in self.slides}.get(wanted.lower()) or one_of(
                "page", wanted, self.slides
            )
        return default if default in self.slides else ""

    @property
    def models(self) -> list[str]:
        """Those that its links name."""
        links = [scene.start for slide in self.slides.values() for scene in slide.scenes if scene.start]
        return [name for link in links for name in read_link(link).models]

    def keeping(self, works: Callable[[Slide, Scene], bool]) -> "Course":
        """With only these scenes, and only the pages that then have one."""
        slides = {}
        for page, slide in self.slides.items():
            if scenes := tuple(scene for scene in slide.scenes if works(slide, scene)):
                opening = slide.scenes[slide.opens_on]
                slides[page] = replace(slide, scenes=scenes, opens_on=scenes.index(opening) if opening in scenes else 0)
        return replace(self, slides=slides, chapters={p: name for p, name in self.chapters.items() if p in slides})

    def without_scripts(self) -> "Course":
        """Without the pages that need Streamlit."""
        return self.keeping(lambda *_: True)

    @property
    def model_scenes(self) -> list[Scene]:
        """The scenes of all scripts that need something of a model."""
        return [scene for slide in self.scripts.values() for scene in slide.scenes if scene.needs]

    def scenes_for(self, model: Summary) -> list[str]:
        """The names of the scenes that can show a model. Scenes that have one name must all accept it."""
        unfit = {scene.key for scene in self.model_scenes if not scene.fits(model)}
        return sorted({scene.key for scene in self.model_scenes} - unfit)

    def scene_slide(self, name: str) -> Slide:
        """A slide of one scene, named "SCENE" or "PAGE/SCENE": in the course's words, or else in its script's."""
        found: dict[str, Slide] = {}
        for slide in [*self.slides.values(), *self.scripts.values()]:
            for scene in slide.scenes:
                key = f"{slide.page}/{scene.key}" if "/" in name else scene.key
                found.setdefault(key, replace(slide, scenes=(scene,), opens_on=0))
        return found[one_of("scene", name, found)]

    def formulas(self, page: str) -> list[str]:
        """The LaTeX that a page, or a `scene_slide` of it, may ask for."""
        return [latex for slides in (self.slides, self.scripts) if page in slides for latex in slides[page].formulas]

    def page_data(self, page: str | Slide) -> dict[str, Any]:
        """What the browser needs to draw a page, or a `scene_slide`, and to step on from it."""
        slide = asdict(self.slides[page] if isinstance(page, str) else page)
        for scene in slide["scenes"]:
            del scene["needs"]
        outline = [self.slides[each].topic | {"chapter": chapter} for each, chapter in self.chapters.items()]
        return {"title": self.title, "slide": slide, "outline": outline}


@contextlib.contextmanager
def _in(entry: str) -> Iterator[None]:
    """A mistake in this block is told with the entry that has it."""
    try:
        yield
    except AevizError as error:
        inner = str(error)
        raise AevizError(f"{entry}{', ' if inner.startswith(('page ', 'scene ')) else ': '}{inner}") from None


def _words(entry: PageEntry | SceneEntry, *keys: str) -> dict[str, Any]:
    if entry.formula:
        typeset(entry.formula)
    return {key: value for key in keys if (value := getattr(entry, key)) is not None}


def _scene(entry: SceneEntry, slide: Slide, page: PageEntry) -> Scene:
    link, own = read_link(entry.link) if entry.link else None, {scene.key: scene for scene in slide.scenes}
    if link and link.page not in (slide.page, page.name):
        raise AevizError(f"The link is of the page {link.page!r}, not of {slide.page!r}.")
    only = next(iter(own)) if len(own) == 1 else None
    name = entry.name or (link.scene if link else None) or only
    if not name:
        raise AevizError(f"Give the scene's name. Choose from {', '.join(own)}.")
    scene = own[one_of("scene", name, own)]
    if link and link.scene not in (None, scene.key):
        raise AevizError(f"The link is of the scene {link.scene!r}.")
    if link and (missing := [name for name in link.models if name not in list_models()]):
        raise AevizError(f"The link names the model {missing[0]!r}, which `aeviz list` does not have.")
    if entry.choices and len(entry.choices) < 2:
        raise AevizError("A question needs two choices or more.")
    if entry.predict is not None:  # the old question's choices and answer do not fit another
        scene = replace(scene, choices=(), answer="")
    scene = replace(scene, title="" if page.title else scene.title, start=link.text if link else "")
    words = _words(entry, "tab", "title", "formula", "idea", "try_this", "predict", "choices", "answer")
    return replace(scene, show_me=scene.show_me if entry.show_me else (), **words)


def _notes(entry: PageEntry, folder: Path) -> Slide:
    from aeviz.ui.lecture.notes import notes_html

    if entry.source or entry.scene or (entry.file and entry.markdown is not None):
        raise AevizError("A page has one of these: markdown, a file of it, or scenes.")
    path = folder / (entry.file or "").replace("\\", "/")
    shown = notes_html(read_text(path), path.parent) if entry.file else notes_html(entry.markdown or "", folder)
    return replace(html_slide(entry.menu or entry.name.replace("-", " ").capitalize(), shown), page=entry.name)


def _slide(entry: PageEntry, folder: Path, scripts: dict[str, Slide]) -> Slide:
    is_notes = entry.file or entry.markdown is not None
    slide = _notes(entry, folder) if is_notes else scripts[one_of("page", entry.source or entry.name, scripts)]
    if entry.scene and slide.error:
        raise AevizError(slide.error)
    if entry.scene and not slide.scenes:
        raise AevizError("This is a Streamlit script, which has no scenes.")
    scenes: list[Scene] = []
    for i, each in enumerate(entry.scene or ()):
        with _in(entry_name("scene", i, each.name)):
            scenes.append(_scene(each, slide, entry))
            if scenes[-1].key in [scene.key for scene in scenes[:-1]]:
                raise AevizError(f'It is on this page already. Put it on another, with from = "{slide.page}".')
    if scenes:
        slide = replace(slide, scenes=tuple(scenes), opens_on=0)
    elif entry.title:
        slide = replace(slide, scenes=tuple(replace(scene, title="") for scene in slide.scenes))
    if entry.formula is not None:
        own = [each.formula for each in entry.scene] if entry.scene else [None] * len(slide.scenes)
        slide = replace(
            slide, scenes=tuple(replace(s, formula=f or "") for s, f in zip(slide.scenes, own, strict=True))
        )
    return replace(slide, page=entry.name, **_words(entry, "menu", "title", "formula", "detail"))


def _build(file: CourseFile, path: Path) -> Course:
    times = script_times()
    scripts = {name: slide_of(name) for name in times}
    entries = [each for each in file.page if path != LECTURE_FILE or each.name in scripts]  # a script may be deleted
    if file.other_pages:
        listed = [CLASS, *(name for each in entries for name in (each.name, each.source))]
        entries += [PageEntry.model_construct(name=name) for name in scripts if name not in listed]
    chapter = ""
    slides: dict[str, Slide] = {}
    chapters: dict[str, str] = {}
    for i, entry in enumerate(entries):
        with _in(path.name), _in(entry_name("page", i, entry.name)):
            if entry.name.lower() in (*RESERVED, *map(str.lower, slides)):
                raise AevizError('This name is taken. To show a page twice, give it another, and from = "its own".')
            slides[entry.name] = _slide(entry, path.parent, scripts)
        chapter = entry.chapter or chapter
        chapters[entry.name] = chapter or (slides[entry.name].menu if i else "")
    if CLASS in scripts:
        slides.setdefault(CLASS, scripts[CLASS])
    return Course(file.title, slides, chapters, scripts, (file, path, times))


def load_course(path: str | os.PathLike[str] | None = None) -> Course:
    """The course in a file, by default the lecture."""
    file = Path(path or LECTURE_FILE).expanduser().absolute()
    return _build(read_course(file), file)
