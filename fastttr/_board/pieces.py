"""Routes and tickets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass
from typing import Any

from fastttr._board.constants import GRAY
from fastttr._board.names import City


@dataclass(frozen=True, slots=True)
class Route:
    """One claimable route. A double route is two of these.

    Its fields are checked when a `Board` is built from it.

    Attributes
    ----------
    city_a, city_b : str or int
        Its two ends.
    length : int
        The trains, and the cards, that it takes.
    color : str
        One of `COLORS`, or "gray" if any one colour will pay for it.
    locomotives : int
        How many locomotive cards it needs. More than none makes it a ferry.
    tunnel : bool
        Whether claiming it turns up cards that may raise its cost.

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

    def __str__(self) -> str:
        tunnel = " tunnel" if self.tunnel else ""
        ferry = " ferry" if self.locomotives else ""
        return f"{self.city_a}–{self.city_b} ({self.length} {self.color}{tunnel}{ferry})"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values, which `Board` takes as a row."""
        return {name: getattr(self, name) for name in self.__slots__}


class Ticket:
    """A destination ticket. Its fields are checked when a `Board` is built from it.

    Parameters
    ----------
    city_a, city_b : str or int
        The cities to join.
    points : int, optional
        What it is worth. Given none, it is worth its shortest path on the empty board.
    long : bool, optional
        Whether it belongs to the deck of long tickets, which are dealt only at the start.

    Examples
    --------
    >>> ticket = ttr.Ticket("Ayr", "Cork")
    >>> board = ttr.Board([("Ayr", "Bath", 2), ("Bath", "Cork", 3)], [ticket])
    >>> print(board.tickets[0])
    Ayr–Cork (5)
    """

    __slots__ = ("_points", "city_a", "city_b", "long")

    city_a: City
    city_b: City
    long: bool
    # A board puts a function here, so that no path is searched until its points are asked for.
    _points: int | Callable[[], int] | None

    def __init__(
        self, city_a: City, city_b: City, points: int | None = None, long: bool = False
    ) -> None:
        values = {"city_a": city_a, "city_b": city_b, "_points": points, "long": long}
        for name, value in values.items():
            object.__setattr__(self, name, value)

    @property
    def points(self) -> int:
        """What it scores if it is completed, and costs if it is not."""
        if self._points is None:
            raise AttributeError("this ticket has no points until it is on a board")
        return self._points() if callable(self._points) else self._points

    def _fields(self) -> tuple[City, City, int | None, bool]:
        return self.city_a, self.city_b, None if self._points is None else self.points, self.long

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Ticket, self._fields()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ticket) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash((self.city_a, self.city_b, self.long))

    def __repr__(self) -> str:
        return f"Ticket({', '.join(f'{k}={v!r}' for k, v in self.to_dict().items())})"

    def __str__(self) -> str:
        worth = "" if self._points is None else f" ({self.points})"
        return f"{self.city_a}–{self.city_b}{worth}"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain JSON values, which `Board` takes as a row."""
        return dict(zip(("city_a", "city_b", "points", "long"), self._fields(), strict=True))


def printed_points(ticket: Ticket) -> int | None:
    """The points that a ticket was given; None if it is worth its shortest path."""
    return None if callable(ticket._points) else ticket._points
