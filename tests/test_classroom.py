"""The class map and questions, in process."""

import base64
from types import SimpleNamespace

import pytest

from aeviz.ui.features.classroom import room as classroom
from aeviz.ui.server.visit import Refused
from tests.apps import hosting

PIXELS = base64.b64encode(bytes(range(196)) * 4).decode()


@pytest.fixture
def host(home):
    with hosting(home, in_room=True) as person:
        yield person


def test_drawings_reach_only_the_host_who_can_hide_freeze_and_clear(host, home):
    one, two = host.visitor(), host.visitor()

    def draw(who, z):
        assert who.status("api/class/drawing", {"z": z, "pixels": PIXELS}) == 200

    def seen(who=host, kind=""):
        return [dot[1:] for dot in who.json(f"api/class?map={kind}")["dots"]]

    def do(what, **more):
        assert one.status("api/class/order", {"do": what}) == 403
        assert host.status("api/class/order", {"do": what, **more}) == 200

    files = set(home.rglob("*"))
    for who, z in [(one, [0, 0]), (two, [2, 2]), (one, [1, 1])]:
        draw(who, z)
    assert seen() == seen(two, "drawings") == [[1, 1], [2, 2]]
    assert seen(kind="drawings")[0] == [1, 1, PIXELS]
    assert two.json("api/class?map=mine")["drawing"] == {"z": [2, 2], "pixels": PIXELS}
    do("freeze")
    draw(two, [3, 3])
    do("hide", seat=one.json("api/class?map")["seat"])
    assert seen() == [[2, 2]]
    do("thaw")
    draw(one, [4, 4])
    assert seen() == seen(two) == [[3, 3]]
    do("clear")
    assert seen() == []
    assert set(home.rglob("*")) == files
    bad = [{"z": [0, 1e9], "pixels": PIXELS}, {"z": [0, 0], "pixels": "<b>"}, {"z": [0, 0]}, {"name": "me"}]
    assert [one.status("api/class/drawing", each) for each in bad] == [400] * 4


def test_the_tally_is_hidden_until_it_is_revealed_and_asking_again_keeps_it(host):
    one, two, ask = host.visitor(), host.visitor(), {"do": "ask", "text": "Which?", "choices": ["a", "b"]}
    host.ask("api/class/order", ask)
    number = one.json("api/class")["question"]["number"]

    def answer(who, choice):
        return who.status("api/class/answer", {"question": number, "choice": choice})

    assert [answer(one, 0), answer(one, 1), answer(two, 1), answer(two, 2)] == [200, 200, 200, 400]
    host.ask("api/class/order", ask)
    asked = [who.json("api/class")["question"] for who in (one, host)]
    assert [(each["answers"], each["tally"]) for each in asked] == [(2, None)] * 2
    assert host.status("api/class/order", {"do": "close", "question": number - 1}) == 409
    host.ask("api/class/order", {"do": "reveal"})
    assert answer(one, 0) == 409
    assert two.json("api/class")["question"]["tally"] == [0, 2]


def test_a_seat_is_rate_limited_and_one_address_cannot_crowd_out_another(monkeypatch):
    room, clock = classroom.Classroom(), [1e12]
    monkeypatch.setattr(classroom, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    for allowed in (classroom.AT_ONCE, classroom.PER_SECOND):
        for _ in range(allowed):
            room.seat("hers", "a phone")
        with pytest.raises(Refused, match="too fast"):
            room.seat("hers", "a phone")
        clock[0] += 1
    for i in range(2 * classroom.MAX_SEATS):
        room.draw(room.seat(str(i), "a script"), classroom.Drawing((0, 0), PIXELS))
    assert "hers" in room.seats
    assert len(room.drawings) == classroom.MAX_SEATS - 1
