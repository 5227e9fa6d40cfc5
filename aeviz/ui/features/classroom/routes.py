"""Routes of the class map and of questions to the class. Pages poll them, which holds no thread and no socket."""

import re
import secrets
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from aeviz.constants import DIGIT_SIDE
from aeviz.errors import AevizError
from aeviz.recipes.schema import Strict, first_problem
from aeviz.ui.features.classroom.room import Classroom, Drawing, Seat
from aeviz.ui.lecture.course_file import MAX_CHOICES, Words
from aeviz.ui.server.access import Refused, is_host, require_host
from aeviz.ui.server.http import body

COOKIE = "aeviz_seat"
ROOM = Classroom()

Message = TypeVar("Message", bound=Strict)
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


async def _read(request: Request, kind: type[Message]) -> Message:
    try:
        return kind.model_validate_json(await body(request, 2**16))
    except ValidationError as error:
        raise AevizError(f"Bad message: {first_problem(error)}.") from None


def _token(request: Request) -> str | None:
    token = request.cookies.get(COOKIE, "")
    return token if re.fullmatch(r"[0-9a-f]{32}", token) else None


def _seat(request: Request) -> Seat:
    if (token := _token(request)) is None:
        raise Refused(403, "Taking part needs cookies, to tell your dot from the others. Allow them and reload.")
    return ROOM.seat(token, str(hash(request.client.host if request.client else "")))


async def state(request: Request) -> Response:
    """The open question and, with `?map`, the codes on the map.

    `?map=mine` adds the visitor's own drawing. Only the host gets everyone's, with `?map=drawings`.
    """
    token, question, hosts = _token(request), ROOM.question, is_host(request)
    seat = ROOM.seats[token].number if token in ROOM.seats else None
    content: dict[str, Any] = {
        "question": question and question.described() | {"mine": question.answers.get(seat or 0)}
    }
    if "map" in request.query_params:
        wanted = request.query_params["map"]
        if hosts and wanted == "drawings":
            content["dots"] = [[number, *drawing.z, drawing.pixels] for number, drawing in ROOM.shown.items()]
        else:
            content["dots"] = [[number, *drawing.z] for number, drawing in ROOM.shown.items()]
        if wanted == "mine" and seat in ROOM.drawings:
            content["drawing"] = ROOM.drawings[seat]._asdict()
        content |= {"seat": seat, "isSent": seat in ROOM.drawings}
        content |= {"frozen": ROOM.frozen is not None, "hidden": len(ROOM.hidden) if hosts else 0}
    response = JSONResponse(content, headers={"Cache-Control": "no-store", "Content-Encoding": "identity"})
    if token is None:
        response.set_cookie(COOKIE, secrets.token_hex(16), httponly=True, samesite="strict")
    return response


async def draw(request: Request) -> Response:
    """Put the visitor's digit on the map."""
    drawn = await _read(request, Drawn)
    if drawn.z and not drawn.pixels:
        raise AevizError("Bad message: a code needs its pixels.")
    ROOM.draw(_seat(request), drawn.z and Drawing((round(drawn.z[0], 3), round(drawn.z[1], 3)), drawn.pixels))
    return JSONResponse({})


async def answer(request: Request) -> Response:
    """Answer the open question."""
    given = await _read(request, Answer)
    ROOM.answer(_seat(request), given.question, given.choice)
    return JSONResponse({})


async def order(request: Request) -> Response:
    """The host hides a seat, freezes or clears the map, or asks, reveals or closes a question."""
    require_host(request)
    match await _read(request, Order):
        case Order(do="hide", seat=seat) if seat in ROOM.shown:
            ROOM.hidden.add(seat)
        case Order(do="unhide"):
            ROOM.hidden.clear()
        case Order(do="freeze") if ROOM.frozen is None:
            ROOM.frozen = dict(ROOM.drawings)
        case Order(do="thaw"):
            ROOM.frozen = None
        case Order(do="clear"):
            ROOM.clear()
        case Order(do="ask", text=text, choices=choices):
            ROOM.ask(text, choices)
        case Order(question=int(number)) if ROOM.question and number != ROOM.question.number:
            raise Refused(409, "That question has ended, and another is open.")
        case Order(do="reveal") if ROOM.question:
            ROOM.question.is_revealed = True
        case Order(do="close"):
            ROOM.question = None
    return JSONResponse({})


HANDLERS = [
    ("GET", "/api/class", state),
    ("POST", "/api/class/drawing", draw),
    ("POST", "/api/class/answer", answer),
    ("POST", "/api/class/order", order),
]
