"""A question to the class keeps its answers until the host ends it."""

import pytest

from aeviz.ui.features.classroom.room import Classroom
from aeviz.ui.server.visit import Refused


@pytest.fixture
def answered():
    room = Classroom()
    room.ask("Which?", ("a", "b"))
    room.answer(room.seat("hers", "a phone"), room.question.number, 1)
    return room


def test_asking_it_again_keeps_its_answers(answered):
    answered.ask("Which?", ("a", "b"))
    assert list(answered.question.answers.values()) == [1]


def test_another_question_does_not_replace_one_with_answers(answered):
    with pytest.raises(Refused, match="End it first"):
        answered.ask("Why?", ("c", "d"))
    assert answered.question.text == "Which?"


def test_another_question_replaces_one_that_nobody_has_answered():
    room = Classroom()
    room.ask("Which?", ("a", "b"))
    room.ask("Why?", ("c", "d"))
    assert room.question.text == "Why?"
