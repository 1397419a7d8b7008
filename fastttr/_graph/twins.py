"""Who may claim a parallel route, and when that depends on the number of players."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, OTHER
from fastttr._runtime.compiler import inlined, inner, kernel, portable

# Who may claim a parallel route. Nobody may own two routes between the same cities. With few
# players, one claim closes the others to everybody. The routes between two cities form a ring, in
# which `twin` is the next one.

NO_TWIN = -1

NO_DOUBT = -1


@portable
def has_few_players(players: int, double_routes_from: int) -> bool:
    """Whether one claim closes its twins to everybody. 0 players stands for an unknown number."""
    return 0 < players < double_routes_from


@portable
def shuts_out(owner: int, seat: int, close_twins: bool) -> bool:
    """Whether a route's owner keeps a seat off its twins. OTHER may stand for several players."""
    return owner != FREE and (close_twins or (owner == seat and seat != OTHER))


@portable
def blocking_twin(
    routes: NDArray[Any], owners: Ints, route: int, seat: int, close_twins: bool
) -> int:
    """A claimed twin that keeps a seat off this route, or NO_TWIN."""
    twin: int = routes[route]["twin"]
    while twin != route:
        if shuts_out(owners[twin], seat, close_twins):
            return twin
        twin = routes[twin]["twin"]
    return NO_TWIN


@inlined
def next_lost(routes: NDArray[Any], claimed: int, last: int, is_shut_out: bool) -> int:
    """Step through the routes that a seat loses by a claim, from `claimed` itself to NO_TWIN."""
    twin: int = routes[last].twin
    return twin if is_shut_out and twin != claimed else NO_TWIN


@inlined
def close_route(routes: NDArray[Any], claimed: int, is_shut_out: bool, is_open: Ints) -> None:
    """Clear `is_open` for the routes that a seat loses by a claim."""
    lost = claimed
    while lost != NO_TWIN:
        is_open[lost] = 0
        lost = next_lost(routes, claimed, lost, is_shut_out)


@inlined
def mark_closed_twins(routes: NDArray[Any], owners: Ints, marks: Ints, mark: int) -> None:
    """With few players, mark each free route that a claim has closed. It passes each ring once."""
    for route in range(len(owners)):
        twin = routes[route].twin
        if twin != route and owners[route] != FREE:
            while owners[twin] == FREE:
                marks[twin] = mark
                twin = routes[twin].twin


# Finding a claim whose effect on its twins depends on the number of players.


@kernel
def first_doubt(
    routes: NDArray[Any], owners: Ints, seats: Ints, double_routes_from: int
) -> tuple[int, int]:
    """The first row and route where an opponent's claim has a free twin that the seat might take.

    `owners` and `seats` each have a row for every position, or one for them all.
    """
    pairs, count = np.empty((len(routes), 2), np.uint32), 0
    for route in range(len(routes)):
        pairs[count, 0], pairs[count, 1] = route, routes[route].twin
        count += routes[route].twin != route
    cleared_in = np.full(len(routes), NO_DOUBT, np.int64)
    for row in range(max(len(owners), len(seats)) if count else 0):
        position, seat = owners[min(row, len(owners) - 1)], seats[min(row, len(seats) - 1)]
        if seat + 1 >= double_routes_from:
            continue  # Only a table that is large enough has this seat.
        for i in range(count):
            owner, twins_owner = position[pairs[i, 0]], position[pairs[i, 1]]
            if (owner != FREE) & (owner != seat) & (twins_owner == FREE):
                claimed: Any = np.int64(pairs[i, 0])
                is_new = cleared_in[claimed] != row
                if is_new and not _owns_a_twin(routes, position, claimed, seat, cleared_in, row):
                    return row, claimed
    return NO_DOUBT, NO_DOUBT


@inner
def _owns_a_twin(
    routes: NDArray[Any], owners: Ints, route: int, seat: int, cleared_in: Ints, row: int
) -> bool:
    """It marks the whole ring, so that a row passes each ring once."""
    found = False
    while cleared_in[route] != row:
        cleared_in[route] = row
        found |= owners[route] == seat
        route = routes[route].twin
    return found
