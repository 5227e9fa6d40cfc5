"""Routes of the class map and of questions to the class. Pages poll them, which holds no thread and no socket."""

import secrets
from typing import Annotated, Any, Literal

from pydantic import Field
from starlette.responses import JSONResponse, Response

from aeviz.constants import DIGIT_SIDE
from aeviz.errors import AevizError
from aeviz.recipes.schema import Strict
from aeviz.ui.features.classroom.room import Classroom, Drawing, Seat
from aeviz.ui.lecture.course_file import MAX_CHOICES, Words
from aeviz.ui.server.http import get, post
from aeviz.ui.server.state import Server
from aeviz.ui.server.visit import Refused, Visit

COOKIE = "aeviz_seat"

Coordinate = Annotated[float, Field(ge=-1000, le=1000)]


class Drawn(Strict):
    """A digit and its code; with no code, the pad is empty."""

    z: tuple[Coordinate, Coordinate] | None = None
    pixels: str = Field("", pattern=f"^([A-Za-z0-9+/]{{{4 * DIGIT_SIDE**2 // 3 + 1}}}==)?$")


class Answer(Strict):
    """A choice for the question of this number."""

    question: int
    choice: int = Field(ge=0)


class Order(Strict):
    """What the host does."""

    do: Literal["hide", "unhide", "freeze", "thaw", "clear", "ask", "reveal", "close"]
    seat: int = 0
    question: int | None = None  # the one to reveal or close, so that a stale tab cannot end a later one
    text: Words = ""
    choices: tuple[Words, ...] = Field((), max_length=MAX_CHOICES)


def _classroom(_: Server) -> Classroom:
    return Classroom()


def _seat(visit: Visit) -> Seat:
    if (token := visit.token(COOKIE)) is None:
        raise Refused(403, "Taking part needs cookies, to tell your dot from the others. Allow them and reload.")
    return visit.server.state(_classroom).seat(token, str(hash(visit.client.host if visit.client else "")))


async def state(visit: Visit) -> Response:
    """The open question and, with `?map`, the codes on the map.

    `?map=mine` adds the visitor's own drawing. Only the host gets everyone's, with `?map=drawings`.
    """
    room, token = visit.server.state(_classroom), visit.token(COOKIE)
    question = room.question
    seat = room.seats[token].number if token in room.seats else None
    content: dict[str, Any] = {
        "question": question and question.described() | {"mine": question.answers.get(seat or 0)}
    }
    if "map" in visit.query_params:
        wanted = visit.query_params["map"]
        if visit.is_host and wanted == "drawings":
            content["dots"] = [[number, *drawing.z, drawing.pixels] for number, drawing in room.shown.items()]
        else:
            content["dots"] = [[number, *drawing.z] for number, drawing in room.shown.items()]
        if wanted == "mine" and seat in room.drawings:
            content["drawing"] = room.drawings[seat]._asdict()
        content |= {"seat": seat, "isSent": seat in room.drawings}
        content |= {"frozen": room.frozen is not None, "hidden": len(room.hidden) if visit.is_host else 0}
    response = JSONResponse(content, headers={"Cache-Control": "no-store", "Content-Encoding": "identity"})
    if token is None:
        response.set_cookie(COOKIE, secrets.token_hex(16), httponly=True, samesite="strict")
    return response


async def draw(visit: Visit) -> Response:
    """Put the visitor's digit on the map."""
    drawn = await visit.read_json(Drawn)
    if drawn.z and not drawn.pixels:
        raise AevizError("Bad message: a code needs its pixels.")
    drawing = drawn.z and Drawing((round(drawn.z[0], 3), round(drawn.z[1], 3)), drawn.pixels)
    visit.server.state(_classroom).draw(_seat(visit), drawing)
    return JSONResponse({})


async def answer(visit: Visit) -> Response:
    """Answer the open question."""
    given = await visit.read_json(Answer)
    visit.server.state(_classroom).answer(_seat(visit), given.question, given.choice)
    return JSONResponse({})


async def order(visit: Visit) -> Response:
    """The host hides a seat, freezes or clears the map, or asks, reveals or closes a question."""
    visit.require_host()
    room = visit.server.state(_classroom)
    match await visit.read_json(Order):
        case Order(do="hide", seat=seat) if seat in room.shown:
            room.hidden.add(seat)
        case Order(do="unhide"):
            room.hidden.clear()
        case Order(do="freeze") if room.frozen is None:
            room.frozen = dict(room.drawings)
        case Order(do="thaw"):
            room.frozen = None
        case Order(do="clear"):
            room.clear()
        case Order(do="ask", text=text, choices=choices):
            room.ask(text, choices)
        case Order(question=int(number)) if room.question and number != room.question.number:
            raise Refused(409, "That question has ended, and another is open.")
        case Order(do="reveal") if room.question:
            room.question.is_revealed = True
        case Order(do="close"):
            room.question = None
    return JSONResponse({})


ROUTES = [
    get("/api/class", state),
    post("/api/class/drawing", draw),
    post("/api/class/answer", answer),
    post("/api/class/order", order),
]
