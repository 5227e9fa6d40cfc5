"""A course: which pages there are, in which order and with which words. The lecture is one, pages/lecture.toml."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from aeviz.errors import AevizError
from aeviz.store.cards import list_models
from aeviz.ui.lecture.course_file import CourseFile, PageEntry, SceneEntry, entry_name, read_course, read_text
from aeviz.ui.lecture.glossary import Term
from aeviz.ui.lecture.links import read_link
from aeviz.ui.lecture.scripts import PAGES, file_times, glossary, html_slide, script_names, slide_of
from aeviz.ui.lecture.slides import Scene, Slide, Summary, one_of

LECTURE_FILE = PAGES / "lecture.toml"
CLASS = "class"  # the class map, which every course has, though not in its menu unless it is listed
RESERVED = ("index", "aeviz", "static", "media", "component", "_stcore")  # addresses that are taken


@dataclass(frozen=True)
class Course:
    """The pages of a course by name. Those in the menu have a chapter, which is empty for the opening page."""

    title: str
    slides: dict[str, Slide]
    chapters: dict[str, str]
    scripts: dict[str, Slide] = field(repr=False)  # every page in `pages/`, whether or not the course shows it
    glossary: tuple[Term, ...] = field(repr=False)
    origin: tuple[CourseFile, Path, dict[Path, int]] = field(repr=False, compare=False)  # and the pages' times

    def refreshed(self) -> "Course":
        """Itself, or the course built again if a file in `pages/` has changed. Its own file is not read again."""
        file, path, times = self.origin
        return self if times == file_times() else _build(file, path)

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
        """The models that its scenes' links name."""
        links = [scene.start for slide in self.slides.values() for scene in slide.scenes if scene.start]
        return [name for link in links for name in read_link(link).models]

    def keeping(self, works: Callable[[Slide, Scene], bool]) -> "Course":
        """With only these scenes, and only the pages that then have one."""
        slides = {}
        for page, slide in self.slides.items():
            if scenes := tuple(scene for scene in slide.scenes if works(slide, scene)):
                slides[page] = replace(slide, scenes=scenes)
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
                found.setdefault(key, replace(slide, scenes=(scene,)))
        return found[one_of("scene", name, found)]

    def formulas(self, page: str) -> list[str]:
        """The LaTeX that a page, or a `scene_slide` of it, may ask for."""
        return [latex for slides in (self.slides, self.scripts) if page in slides for latex in slides[page].formulas]

    def _following(self, page: str, scene: Scene) -> dict[str, Any] | None:
        """The scene after this one, and the terms that its text introduces."""
        order = [(self.slides[name], each) for name in self.chapters for each in self.slides[name].scenes]
        for (slide, each), (next_slide, following) in itertools.pairwise(order):
            if (slide.page, each.key) == (page, scene.key):
                title = following.label if next_slide is slide else next_slide.menu
                return {"title": title, "defined": following.reading.defined if following.reading else []}
        return None

    def page_data(self, page: str | Slide) -> dict[str, Any]:
        """What the browser needs to draw a page, or a `scene_slide`, and to step on from it."""
        slide = self.slides[page] if isinstance(page, str) else page
        data = asdict(slide)
        for scene, fields in zip(slide.scenes, data["scenes"], strict=True):
            del fields["needs"]
            fields["tab"] = scene.label
            if scene.reading:
                fields["reading"]["next"] = self._following(slide.page, scene)
        terms = [vars(term) for term in self.glossary] if any(scene.reading for scene in slide.scenes) else []
        outline = [self.slides[each].topic | {"chapter": chapter} for each, chapter in self.chapters.items()]
        return {"title": self.title, "slide": data, "outline": outline, "glossary": terms}


@contextlib.contextmanager
def _errors_in(entry: str) -> Iterator[None]:
    """Put the name of a file, page or scene before the message of an error in this block."""
    try:
        yield
    except AevizError as error:
        inner = str(error)
        raise AevizError(f"{entry}{', ' if inner.startswith(('page ', 'scene ')) else ': '}{inner}") from None


def _words(entry: PageEntry | SceneEntry, *keys: str) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(entry, key)) is not None}


def _still_true(scene: Scene, entry: PageEntry | SceneEntry) -> Scene:
    """Without what the entry's words outdate: the PyTorch lines of another formula, the reasons of another question."""
    reading, is_reworded = (
        scene.reading,
        isinstance(entry, SceneEntry) and _words(entry, "predict", "choices", "answer"),
    )
    if reading and entry.formula is not None:
        reading = replace(reading, listing="")
    if reading and is_reworded:
        reading = replace(reading, questions=())
    return replace(scene, reading=reading)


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
    words = _words(entry, "tab", "title", "formula", "idea", "try_this", "predict", "choices", "answer")
    if words.keys() - {"tab", "formula"} or not entry.show_me:  # the versions would bring the script's back
        scene = replace(scene, versions={})
    scene = _still_true(scene, entry) if entry.reading else replace(scene, reading=None)
    return replace(scene, show_me=scene.show_me if entry.show_me else (), start=link.text if link else "", **words)


def _notes(entry: PageEntry, folder: Path, pages: list[str]) -> Slide:
    from aeviz.ui.lecture.notes import notes_html

    if entry.source or entry.scene or (entry.file and entry.markdown is not None):
        raise AevizError("A page has one of these: markdown, a file of it, or scenes.")
    path = folder / (entry.file or "").replace("\\", "/")
    markdown, beside = (read_text(path), path.parent) if entry.file else (entry.markdown or "", folder)
    return html_slide(
        entry.menu or entry.name.replace("-", " ").capitalize(), notes_html(markdown, beside, folder, pages)
    )


def _reworded(slide: Slide, entry: PageEntry) -> Slide:
    """A page with the entry's scenes and words. Its title and formula replace those of the script's scenes too."""
    if entry.scene and (slide.error or not slide.scenes):
        raise AevizError(slide.error or "This is a Streamlit script, which has no scenes.")
    cleared: dict[str, Any] = dict.fromkeys(_words(entry, "title", "formula"), "")
    slide = replace(slide, scenes=tuple(replace(_still_true(scene, entry), **cleared) for scene in slide.scenes))
    scenes: list[Scene] = []
    for i, each in enumerate(entry.scene or ()):
        with _errors_in(entry_name("scene", i, each.name)):
            scenes.append(_scene(each, slide, entry))
            if scenes[-1].key in [scene.key for scene in scenes[:-1]]:
                raise AevizError(f'It is on this page already. Put it on another, with from = "{slide.page}".')
    if scenes:
        slide = replace(slide, scenes=tuple(scenes))
    return replace(slide, page=entry.name, **_words(entry, "menu", "title", "formula", "detail"))


def _build(file: CourseFile, path: Path) -> Course:
    times = file_times()
    scripts = {name: slide_of(name) for name in script_names()}
    entries = list(file.page)
    if path == LECTURE_FILE:  # it does without a page whose script has been deleted
        entries = [each for each in entries if each.name in scripts or each.source or each.file or each.markdown]
    if file.other_pages:
        listed = [CLASS, *(name for each in entries for name in (each.name, each.source))]
        entries += [PageEntry.model_construct(name=name) for name in scripts if name not in listed]
    chapter = ""
    slides: dict[str, Slide] = {}
    chapters: dict[str, str] = {}
    for i, entry in enumerate(entries):
        with _errors_in(path.name), _errors_in(entry_name("page", i, entry.name)):
            if entry.name.lower() in (*RESERVED, *map(str.lower, slides)):
                raise AevizError('This name is taken. To show a page twice, give it another, and from = "its own".')
            if entry.file or entry.markdown is not None:
                slide = _notes(entry, path.parent, [CLASS, *(each.name for each in entries)])
            else:
                slide = scripts[one_of("page", entry.source or entry.name, scripts)]
            slides[entry.name] = _reworded(slide, entry)
        chapter = entry.chapter or chapter
        chapters[entry.name] = chapter or (slides[entry.name].menu if i else "")
    if CLASS in scripts:
        slides.setdefault(CLASS, scripts[CLASS])
    return Course(file.title, slides, chapters, scripts, glossary(), (file, path, times))


def load_course(path: str | os.PathLike[str] | None = None) -> Course:
    """The course in a file, by default the lecture."""
    file = Path(path or LECTURE_FILE).expanduser().absolute()
    return _build(read_course(file), file)
