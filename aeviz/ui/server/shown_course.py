"""The course that this server shows."""

import os

from aeviz.ui.lecture.course import Course, load_course

COURSE = "AEVIZ_COURSE"

_courses: dict[str | None, Course] = {}


def current() -> Course:
    """Its file is read once; a change in `pages/` shows at once."""
    path = os.environ.get(COURSE)
    _courses[path] = _courses[path].refreshed() if path in _courses else load_course(path)
    return _courses[path]
