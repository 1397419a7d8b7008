"""The board's routes as lists, with their owners."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from fastttr._advisor.claims import obstacle
from fastttr._base.results import Listing, Result
from fastttr._board.constants import FREE
from fastttr._board.pieces import Route
from fastttr._game.knowledge import Knowledge


@dataclass(frozen=True)
class RouteState(Result):
    """A route of the board, and who owns it.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
    >>> _ = advisor.claim("Denver", "Omaha", player="Ann")
    >>> state = advisor.claimed_routes()[0]
    >>> print(state.owner, state)
    1 Denver–Omaha (4 pink): Ann
    """

    id: int
    route: Route
    owner: int | None
    """A seat, `OTHER`, or None if it is unclaimed."""
    closed: bool
    """Whether it is unclaimed, yet the double-route rule keeps me from it."""
    _note: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.route}: {self._note}" if self._note else str(self.route)


def list_routes(
    table: Knowledge, ids: Iterable[int], if_empty: str, show_owner: bool = False
) -> Listing[RouteState]:
    found = []
    for i in ids:
        if table.owners[i] == FREE:
            owner, closed = None, bool(obstacle(table, i, table.seat))
            note = "closed" if closed else "free"
        else:
            owner, closed = int(table.owners[i]), False
            note = table.name_of(owner)
        found.append(
            RouteState(i, table.board.routes[i], owner, closed, note if show_owner else "")
        )
    return Listing(found, "routes", if_empty)
