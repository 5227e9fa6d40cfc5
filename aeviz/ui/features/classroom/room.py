"""What a class has drawn and answered. It is in memory only, and a seat is a random number with no name."""

import collections
import itertools
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aeviz.ui.server.visit import Refused

MAX_SEATS = 600
PER_SECOND, AT_ONCE = 5, 15  # messages from one seat

_numbers = itertools.count(int(time.time()))  # a restarted server repeats none that a phone remembers


class Drawing(NamedTuple):
    """Its code, and its pixels in base64."""

    z: tuple[float, float]
    pixels: str


@dataclass
class Seat:
    """One browser."""

    network: str  # a keyed hash of its address, only to share out the seats
    number: int = field(default_factory=lambda: next(_numbers))
    allowance: float = AT_ONCE
    heard: float = field(default_factory=time.monotonic)


@dataclass
class Question:
    """A scene's prediction, put to the class."""

    text: str
    choices: tuple[str, ...]
    number: int = field(default_factory=lambda: next(_numbers))
    answers: dict[int, int] = field(default_factory=dict)  # by seat
    is_revealed: bool = False

    def described(self) -> dict[str, Any]:
        """Until it is revealed the tally goes to no one, since the host's screen is the projector."""
        counts = collections.Counter(self.answers.values())
        tally = [counts[i] for i in range(len(self.choices))] if self.is_revealed else None
        about = {"number": self.number, "text": self.text, "choices": self.choices}
        return about | {"answers": len(self.answers), "tally": tally}


class Classroom:
    """Only the event loop touches it, so it needs no lock."""

    def __init__(self) -> None:
        self.seats: dict[str, Seat] = {}
        self.drawings: dict[int, Drawing] = {}
        self.frozen: dict[int, Drawing] | None = None  # what the map shows meanwhile
        self.hidden: set[int] = set()
        self.question: Question | None = None

    def seat(self, token: str, network: str) -> Seat:
        """The seat that sends a message, if it may. In a full room, the address with the most seats gives one up."""
        if token not in self.seats:
            if len(self.seats) >= MAX_SEATS:
                [(crowded, _)] = collections.Counter(seat.network for seat in self.seats.values()).most_common(1)
                idlest = min((seat.heard, each) for each, seat in self.seats.items() if seat.network == crowded)[1]
                self._forget(self.seats.pop(idlest).number)
            self.seats[token] = Seat(network)
        seat, now = self.seats[token], time.monotonic()
        seat.allowance, seat.heard = min(AT_ONCE, seat.allowance + PER_SECOND * (now - seat.heard)), now
        if seat.allowance < 1:
            raise Refused(429, "That is too fast. Wait a moment.")
        seat.allowance -= 1
        return seat

    def _forget(self, seat: int) -> None:
        self.drawings.pop(seat, None)
        if seat not in (self.frozen or ()):
            self.hidden.discard(seat)
        if self.question:
            self.question.answers.pop(seat, None)

    def draw(self, seat: Seat, drawing: Drawing | None) -> None:
        """Replace a seat's drawing, or take it away."""
        if drawing:
            self.drawings[seat.number] = drawing
        else:
            self.drawings.pop(seat.number, None)

    @property
    def shown(self) -> dict[int, Drawing]:
        """What is on the map. A seat that is hidden stays so, whatever it draws next."""
        drawings = self.drawings if self.frozen is None else self.frozen
        return {seat: drawing for seat, drawing in drawings.items() if seat not in self.hidden}

    def clear(self) -> None:
        """Start afresh."""
        self.drawings, self.frozen, self.hidden = {}, None, set()

    def ask(self, text: str, choices: tuple[str, ...]) -> None:
        """Open a question. Asking it again changes nothing, and one that has answers stays until the host ends it."""
        if self.question and (self.question.text, self.question.choices) == (text, choices):
            return
        if self.question and self.question.answers:
            raise Refused(409, "Another question is still open. End it first.")
        self.question = Question(text, choices)

    def answer(self, seat: Seat, number: int, choice: int) -> None:
        """A seat has one answer, which it can change until the tally is revealed."""
        question = self.question
        if question is None or question.number != number or question.is_revealed:
            raise Refused(409, "This question is closed.")
        if choice >= len(question.choices):
            raise Refused(400, "There is no such choice.")
        question.answers[seat.number] = choice
