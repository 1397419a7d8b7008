"""Routes and tickets."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass
from typing import Any

from fastttr._board.constants import GRAY
from fastttr._board.names import City


@dataclass(frozen=True, slots=True)
class Route:
    """One claimable route. A double route is two of these."""

    city_a: City
    city_b: City
    length: int
    color: str = GRAY
    locomotives: int = 0
    """How many locomotive cards it needs: more than none makes it a ferry."""
    tunnel: bool = False

    def __str__(self) -> str:
        kind = " tunnel" * self.tunnel + " ferry" * bool(self.locomotives)
        return f"{self.city_a}–{self.city_b} ({self.length} {self.color}{kind})"

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


class Ticket:
    """A destination ticket. Given no points, it is worth its shortest path on the empty board."""

    __slots__ = ("_points", "city_a", "city_b", "long")

    city_a: City
    city_b: City
    long: bool
    """Whether it belongs to the deck of long tickets, which are dealt only at the start."""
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
        return dict(zip(("city_a", "city_b", "points", "long"), self._fields(), strict=True))


def printed_points(ticket: Ticket) -> int | None:
    """The points that a ticket was given; None if it is worth its shortest path."""
    return None if callable(ticket._points) else ticket._points
