"""Routes, tickets and districts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import FrozenInstanceError, dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import plain_values
from fastttr._base.text import counted
from fastttr._board.constants import GRAY
from fastttr._board.names import City
from fastttr._map_rules import ROUTE_COLUMNS, with_fields

Choice: TypeAlias = tuple[City, City, int]
"""Two places to join, each a city or a country, and the points for that."""

RARE_ROUTE_FIELDS = ("mountains", "any_cards")
"""Few maps use these, so a table of routes may leave them out."""
USUAL_ROUTE_FIELDS = (
    *("city_a", "city_b", "length", "color", "locomotives", "tunnel"),
    *RARE_ROUTE_FIELDS,
)


@dataclass(frozen=True, slots=True, repr=False)
@with_fields((column.name, column.default) for column in ROUTE_COLUMNS)
class Route:
    """One claimable route. A double route is two of these.

    Its fields are checked when a `Board` is built from it.

    Attributes
    ----------
    city_a, city_b : str or int
        Its two ends.
    length : int
        Its spaces. Each takes a card and a train.
    color : str
        One of `COLORS`, or "gray" if any one colour will pay for it.
    locomotives : int
        How many locomotive cards it needs. More than none makes it a ferry.
    tunnel : bool
        Whether claiming it turns up cards that may raise its cost.
    mountains : int
        How many of its spaces are crossed. Each takes one more train, and scores for it.
    any_cards : int
        If not 0, any this many cards can stand for one of its cards.

    Notes
    -----
    A map's rule may add fields of its own, which are given by keyword. docs/boards.md lists them.

    Examples
    --------
    >>> print(ttr.Route("Dieppe", "London", 2, locomotives=1))
    Dieppe–London (2 gray ferry)
    """

    city_a: City
    city_b: City
    length: int
    color: str = GRAY
    locomotives: int = 0
    tunnel: bool = False
    mountains: int = 0
    any_cards: int = 0

    if TYPE_CHECKING:

        def __init__(self, *fields: Any, **more: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    @property
    def trains(self) -> int:
        """The trains that it takes. This is what a cost "in cars" counts."""
        return self.length + self.mountains

    def __str__(self) -> str:
        tunnel = " tunnel" if self.tunnel else ""
        ferry = " ferry" if self.locomotives else ""
        crossed = f", {counted(self.mountains, 'mountain')}" if self.mountains else ""
        return f"{self.city_a}–{self.city_b} ({self.length} {self.color}{tunnel}{ferry}{crossed})"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values, which `Board` takes as a row."""
        usual = {name: getattr(self, name) for name in USUAL_ROUTE_FIELDS}
        return usual | {name: plain_values(value) for name, value in rule_cells(self).items()}

    def __repr__(self) -> str:
        fields = self.to_dict() | rule_cells(self)
        return f"Route({', '.join(f'{name}={value!r}' for name, value in fields.items())})"


@dataclass(frozen=True, slots=True)
class District:
    """Some cities that score `points` for a player who links them all in one network.

    Examples
    --------
    >>> ttr.load_board("london").districts[0]
    District(name='1', points=1, cities=('British Museum', 'Covent Garden'))
    """

    name: str
    points: int
    cities: tuple[City, ...]

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values, which `Board` takes as a row."""
        return {"name": self.name, "points": self.points, "cities": list(self.cities)}


class Ticket:
    """A destination ticket. Its fields are checked when a `Board` is built from it.

    Parameters
    ----------
    city_a, city_b : str or int
        The cities to join. Either may be a country of the board, and then points are needed.
    points : int, optional
        What it is worth. Given none, it is worth its shortest path on the empty board.
    long : bool, optional
        Whether it belongs to the deck of long tickets.

    Examples
    --------
    >>> ticket = ttr.Ticket("Ayr", "Cork")
    >>> board = ttr.Board([("Ayr", "Bath", 2), ("Bath", "Cork", 3)], [ticket])
    >>> print(board.tickets[0])
    Ayr–Cork (5)
    """

    __slots__ = ("_choices", "_points", "city_a", "city_b", "long")

    city_a: City
    city_b: City
    long: bool
    # A board puts a function here, so that no path is searched until its points are asked for.
    _points: int | Callable[[], int] | None
    _choices: tuple[Choice, ...]  # Empty unless there are several.

    def __init__(
        self, city_a: City, city_b: City, points: int | None = None, long: bool = False
    ) -> None:
        values = {"city_a": city_a, "city_b": city_b, "_points": points, "long": long}
        for name, value in (values | {"_choices": ()}).items():
            object.__setattr__(self, name, value)

    @staticmethod
    def one_of(choices: Iterable[Choice], long: bool = False) -> Ticket:
        """A ticket from one place to any of several, each given as (start, end, points).

        It scores its best choice that is connected, or else loses its lowest. Its `city_a`,
        `city_b` and `points` are those of that lowest choice.

        Examples
        --------
        >>> ticket = ttr.Ticket.one_of([("Bern", "Italia", 8), ("Bern", "France", 5)])
        >>> print(ticket, ticket.points)
        Bern–Italia (8) or France (5) 5
        """
        try:
            rows = tuple((start, end, points) for start, end, points in choices)
            ticket = Ticket(*min(rows, key=lambda choice: choice[2]), long)
        except (TypeError, ValueError):
            raise FastTTRError(
                f"a ticket's choices must be a list of (start, end, points), not {quoted(choices)}"
            ) from None
        object.__setattr__(ticket, "_choices", rows if len(rows) > 1 else ())
        return ticket

    @property
    def choices(self) -> tuple[Choice, ...]:
        """Each way to complete it, as (start, end, points). A plain ticket has one."""
        return self._choices or ((self.city_a, self.city_b, self.points),)

    @property
    def points(self) -> int:
        """What it scores if it is completed, and costs if it is not. A choice may score more."""
        if self._points is None:
            raise AttributeError("this ticket has no points until it is on a board")
        return self._points() if callable(self._points) else self._points

    def _fields(self) -> tuple[City, City, int | None, bool]:
        return self.city_a, self.city_b, None if self._points is None else self.points, self.long

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        if self._choices:
            return Ticket.one_of, (self._choices, self.long)
        return Ticket, self._fields()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ticket):
            return False
        return self._fields() == other._fields() and self._choices == other._choices

    def __hash__(self) -> int:
        return hash((self.city_a, self.city_b, self.long))

    def __repr__(self) -> str:
        if self._choices:
            return f"Ticket.one_of({self._choices!r}, long={self.long!r})"
        return f"Ticket({', '.join(f'{k}={v!r}' for k, v in self.to_dict().items())})"

    def __str__(self) -> str:
        if self._choices:
            ends = " or ".join(f"{end} ({points})" for _, end, points in self._choices)
            return f"{self.city_a}–{ends}"
        worth = "" if self._points is None else f" ({self.points})"
        return f"{self.city_a}–{self.city_b}{worth}"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values, which `Board` takes as a row."""
        values = dict(zip(("city_a", "city_b", "points", "long"), self._fields(), strict=True))
        return values | {"choices": list(map(list, self._choices))} if self._choices else values


def kind_of(route: Route) -> tuple[Any, ...]:
    """Its colour, and all else but its ends. Parallel routes of one kind are alike."""
    return (
        route.color,
        route.length,
        route.locomotives,
        route.tunnel,
        route.mountains,
        route.any_cards,
        *rule_cells(route).items(),
    )


def rule_cells(route: Route) -> dict[str, Any]:
    """What a route has in the columns of the maps' rules, where it has anything."""
    cells = ((column, getattr(route, column.name)) for column in ROUTE_COLUMNS)
    return {column.name: cell for column, cell in cells if cell != column.default}


def ticket_row(ticket: Ticket) -> list[Any] | dict[str, Any]:
    """Plain values that build a ticket again. One without printed points stays without."""
    if ticket._choices:
        return ticket.to_dict()
    return [ticket.city_a, ticket.city_b, printed_points(ticket), ticket.long]


def places_of(ticket: Ticket) -> list[tuple[City, City]]:
    """The two places of each choice. Unlike `choices`, it never searches for a ticket's points."""
    return [(a, b) for a, b, _ in ticket._choices] or [(ticket.city_a, ticket.city_b)]


def printed_points(ticket: Ticket) -> int | None:
    """The points that a ticket was given; None if it is worth its shortest path."""
    return None if callable(ticket._points) else ticket._points
