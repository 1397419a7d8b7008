"""Who may claim a parallel route.

Nobody may own two routes between the same cities. With few players, one claim closes the others to
everybody. The routes between two cities form a ring, in which `twin` is the next one.
"""

from typing import Any

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, OTHER
from fastttr._runtime.compiler import inlined, portable

NO_TWIN = -1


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
