"""CodinGame's "Ticket to Ride: Europe" puzzle."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._base.values import checked_seconds, whole_number
from fastttr._board.cards import CARD_NAMES
from fastttr._board.constants import COLORS, GRAY, MAX_NAME_LENGTH, MAX_POINTS
from fastttr._board.names import City, city_label
from fastttr._board.pieces import Route, Ticket
from fastttr._board.rules import Rules
from fastttr._solvers.objective import Objective
from fastttr._solvers.play.problem import BestPlay, Problem, best_play
from fastttr._solvers.play.search import MAX_ROUTES, MAX_TICKETS

_POINTS = {1: 1, 2: 2, 3: 4, 4: 7, 5: 10, 6: 15, 8: 21}
_RULES = Rules(route_points=tuple(_POINTS.items()))
_CARD_ORDER = ("red", "yellow", "green", "blue", "white", "black", "orange", "pink", "locomotive")
_COLOR_WORDS = {color: color for color in (*COLORS, GRAY)} | {"grey": GRAY}
_MAX_COUNT = 1_000_000
_MAX_CHARACTERS = 1 << 20
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}")


@dataclass(frozen=True, init=False, repr=False)
class Puzzle(Result):
    """Trains, cards, tickets and free routes, as `Puzzle.from_text` reads them.

    Examples
    --------
    >>> puzzle = ttr.Puzzle.from_text("3 1 1  2 0 0 0 0 0 0 0 1  5 A B  3 0 Red A B")
    >>> puzzle
    <Puzzle: 3 trains, 3 cards, 1 ticket, 1 route>
    >>> puzzle.solve().score
    9
    """

    trains: int
    cards: dict[str, int]
    tickets: tuple[Ticket, ...]
    routes: tuple[Route, ...]

    def __init__(self, *_: Any, **__: Any) -> None:
        raise FastTTRError("make a puzzle with Puzzle.from_text(text)")

    @classmethod
    def from_text(cls, text: str) -> Puzzle:
        """Read a puzzle in CodinGame's format, which docs/solvers.md describes.

        Parameters
        ----------
        text : str

        Returns
        -------
        Puzzle

        Raises
        ------
        FastTTRError
            If the text has a mistake or is over a limit. The message gives the line.
        """
        if not isinstance(text, str):
            raise FastTTRError(f"expected the text of a puzzle, not {quoted(text)}")
        if len(text) > _MAX_CHARACTERS:
            raise FastTTRError(f"the puzzle is over the limit of {_MAX_CHARACTERS:,} characters")
        words = _Words(text)
        trains = words.number("the number of trains", _MAX_COUNT)
        ticket_count = words.number("the number of tickets", MAX_TICKETS)
        route_count = words.number("the number of routes", MAX_ROUTES)
        cards = {c: words.number(f"the number of {c} cards", _MAX_COUNT) for c in _CARD_ORDER}
        tickets = tuple(
            _ticket(words, f"ticket {i + 1} of {ticket_count}") for i in range(ticket_count)
        )
        routes = tuple(_route(words, f"route {i + 1} of {route_count}") for i in range(route_count))
        words.end(f"{counted(ticket_count, 'ticket')} and {counted(route_count, 'route')}")
        puzzle = cls.__new__(cls)
        vars(puzzle).update(trains=trains, cards=cards, tickets=tickets, routes=routes)
        return puzzle

    def solve(self, time_limit: float = 60) -> BestPlay:
        """Find the play that scores most.

        Parameters
        ----------
        time_limit : float
            In seconds, after compiling.

        Returns
        -------
        BestPlay
            If time ran out, it is the best play found, and `proven` is False.

        Raises
        ------
        FastTTRError
            If the time limit is not a number of seconds, or over 2,048 cars could be laid.
        """
        seconds = checked_seconds(time_limit)
        hand = [self.cards[name] for name in CARD_NAMES]
        routes = dict(enumerate(self.routes))
        problem = Problem(routes, Objective(self.tickets), hand, self.trains, rules=_RULES)
        return best_play(problem, seconds)

    def __repr__(self) -> str:
        sizes = self.trains, sum(self.cards.values()), len(self.tickets), len(self.routes)
        return f"<Puzzle: {', '.join(map(counted, sizes, ('train', 'card', 'ticket', 'route')))}>"


class _Words:
    """The text, word by word, with the line of the word last taken."""

    def __init__(self, text: str) -> None:
        lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        self._words: Iterator[tuple[int, str]] = (
            (number, word) for number, line in enumerate(lines, 1) for word in line.split()
        )
        self._line = 1

    def refuse(self, reason: str) -> NoReturn:
        raise FastTTRError(f"line {self._line}: {reason}") from None

    def word(self, what: str) -> str:
        self._line, word = next(self._words, (self._line, ""))
        if not word:
            self.refuse(f"the puzzle ends before {what}")
        if len(word) > MAX_NAME_LENGTH:
            self.refuse(f"{what} is over the limit of {MAX_NAME_LENGTH} characters")
        return word

    def number(self, what: str, high: int) -> int:
        word = self.word(what)
        try:
            return whole_number(int(word) if _NUMBER.fullmatch(word) else word, what, 0, high)
        except FastTTRError as error:
            self.refuse(str(error))

    def city(self, what: str) -> City:
        word = self.word(what)
        try:
            return city_label(word)
        except FastTTRError as error:
            self.refuse(str(error))

    def cities(self, what: str) -> tuple[City, City]:
        return self.city(f"the first city of {what}"), self.city(f"the second city of {what}")

    def end(self, announced: str) -> None:
        for self._line, word in self._words:  # noqa: B020
            self.refuse(f"{quoted(word)} is left over after the {announced} announced")


def _ticket(words: _Words, what: str) -> Ticket:
    points = words.number(f"the points of {what}", MAX_POINTS)
    return Ticket(*words.cities(what), points)


def _route(words: _Words, what: str) -> Route:
    length = words.number(f"the length of {what}", _MAX_COUNT)
    if length not in _POINTS:
        lengths = ", ".join(map(str, _POINTS))
        words.refuse(f"{what} has length {length}, which has no score; use {lengths}")
    engines = words.number(f"the engines of {what}", _MAX_COUNT)
    if engines > length:
        words.refuse(f"{what} needs {engines} engines, more than its length of {length}")
    color = words.word(f"the colour of {what}")
    if color.lower() not in _COLOR_WORDS:
        known = ", ".join(name.title() for name in (*COLORS, GRAY))
        words.refuse(f"{what} has the unknown colour {quoted(color)}; use {known}")
    return Route(*words.cities(what), length, _COLOR_WORDS[color.lower()], engines)
