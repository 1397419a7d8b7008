"""Finding a claim whose effect on its twins depends on the number of players."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE
from fastttr._runtime.compiler import inner, kernel

NO_DOUBT = -1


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
