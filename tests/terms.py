"""Which terms of the glossary a text uses, and which the course has defined by each scene."""

import functools
import re

from aeviz.ui.lecture.course import CLASS, load_course
from aeviz.ui.lecture.reading import without_roles

COURSE = load_course()
PAGES = list(COURSE.chapters)
PAGES.insert(1, CLASS)  # which a class may open as soon as it has seen Home
SCENES = [(COURSE.slides[page], scene) for page in PAGES for scene in COURSE.slides[page].scenes]
TERM_OF = {spelling: term.name for term in COURSE.glossary for spelling in term.spellings}


def _whole(spelling):
    before, after = (re.fullmatch("[A-Za-z]", letter) for letter in (spelling[0], spelling[-1]))
    return ("(?<![A-Za-z])" if before else "") + re.escape(spelling) + ("(?![A-Za-z])" if after else "")


SPELLING = re.compile("|".join(map(_whole, sorted(TERM_OF, key=len, reverse=True))))


def as_read(text):
    """Without its colours, code, live numbers and the targets of its links."""
    return re.sub(r"`.*?`|\{=\w+\}|(?<=\])\(\S+?\)", " ", without_roles(text))


def terms_in(text):
    return {TERM_OF[spelling] for spelling in SPELLING.findall(as_read(text))}


@functools.cache
def known_at():
    """By page and scene. A scene's own new terms count: the scene before ends with their definitions."""
    known, found = set(), {}
    for slide, scene in SCENES:
        known = known | terms_in(" , ".join(scene.reading.defined if scene.reading else ()))
        found[slide.page, scene.key] = known
    return found
