"""The routes of the cheapest network for a set of tickets."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import MAX_ENDPOINTS
from fastttr._board.graph import Ints
from fastttr._errors import FastTTRError
from fastttr._kernels.dijkstra import FAR
from fastttr._kernels.forests import exact_network
from fastttr._kernels.greedy_forest import good_network
from fastttr._kernels.trees import NO_TREE
from fastttr._kernels.weights import label_groups
from fastttr._queries.batches import run_rows
from fastttr._queries.costs import SECONDS_PER_ARC
from fastttr._queries.inputs import distinct_tickets, position_weights
from fastttr._text import counted

PAST_THE_LIMIT = f"more than {MAX_ENDPOINTS} distinct endpoints, the limit of exact networks"
_STARTS = 8
_SECONDS_PER_MERGED_CITY = 2e-10


@dataclass(frozen=True)
class Network:
    """The routes that complete a set of tickets."""

    cost: int
    """The cars still to lay; an upper bound if the network is not exact."""
    routes: tuple[int, ...]
    """The ids of the routes still to claim."""
    cut_off: tuple[int, ...]
    """The ids of the tickets that cannot be completed, and are left out."""
    exact: bool
    _board: Board = field(repr=False, compare=False)

    def __str__(self) -> str:
        bound = "" if self.exact else "at most "
        lines = [f"{bound}{counted(self.cost, 'car')} on {counted(len(self.routes), 'route')}"]
        lines += [f"  {self._board.routes[route]}" for route in self.routes]
        lines += [f"  cut off: {self._board.tickets[ticket]}" for ticket in self.cut_off]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "cost": self.cost,
            "routes": list(self.routes),
            "cut_off": list(self.cut_off),
            "exact": self.exact,
        }


def cheapest_network(
    board: Board,
    tickets: ArrayLike,
    owners: ArrayLike | None = None,
    player: int = 0,
    players: int | None = None,
    *,
    allow_bound: bool = False,
) -> Network:
    """The routes that complete all these tickets (ids) with the fewest further cars.

    Past MAX_ENDPOINTS the call is refused or, with `allow_bound`, gives a good network that is
    marked as not exact.
    """
    weights = position_weights(board, owners, player, players)
    ids = distinct_tickets(board, tickets)
    compiled = board._compiled
    ends = compiled.tickets[ids]
    routes = exact_routes(compiled, weights, ends)
    exact = routes is not None
    if routes is None:
        if not allow_bound:
            raise FastTTRError(f"the tickets have {PAST_THE_LIMIT}; allow_bound=True gives a bound")
        routes = good_routes(compiled, weights, ends)
    cut_off = ids[is_cut_off(compiled, weights, ends)]
    cost = int(weights[routes].sum())
    return Network(cost, tuple(routes.tolist()), tuple(cut_off.tolist()), exact, board)


def exact_routes(compiled: Compiled, weights: Ints, ends: Ints) -> Ints | None:
    """The routes to claim to join these pairs of cities; None past the limit."""
    chosen = np.zeros(len(weights), np.bool_)
    ranked = _prefer_fewer_routes(compiled, weights)
    within_limit = []

    def work(_start: int, _stop: int, halt: Ints) -> None:
        within_limit.append(exact_network(compiled.graph, ranked, ends, chosen, halt))

    run_rows(work, 1, wide_seconds(compiled, len(ends)))
    return np.flatnonzero(chosen & (weights > 0)) if within_limit[0] else None


def good_routes(compiled: Compiled, weights: Ints, ends: Ints, halt: Ints | None = None) -> Ints:
    """Like `exact_routes`, with no limit and no proof. A caller on a thread passes its `halt`."""
    chosen = np.zeros(len(weights), np.bool_)
    ranked = _prefer_fewer_routes(compiled, weights)

    def work(_start: int, _stop: int, halt: Ints) -> None:
        good_network(compiled.graph, ranked, ends, min(_STARTS, len(ends)), chosen, halt)

    if halt is None:
        searches = _STARTS * (len(ends) + 1) * compiled.cities
        run_rows(work, 1, searches * len(compiled.graph.arcs) * SECONDS_PER_ARC)
    else:
        work(0, 1, halt)
    return np.flatnonzero(chosen & (weights > 0))


def is_cut_off(compiled: Compiled, weights: Ints, ends: Ints) -> Ints:
    """For each pair of cities, whether no open routes join them."""
    region = np.empty(compiled.cities, np.int64)
    label_groups(compiled.graph, weights, FAR, region)
    apart: Ints = region[ends[:, 0]] != region[ends[:, 1]]
    return apart


def wide_seconds(compiled: Compiled, tickets: int) -> float:
    """Roughly the longest that an exact network takes without the help of byte lanes."""
    endpoints = min(2 * tickets, MAX_ENDPOINTS)
    merging = 3.0 ** (endpoints - 1) * compiled.cities * _SECONDS_PER_MERGED_CITY
    return merging + 2.0**endpoints * len(compiled.graph.arcs) * SECONDS_PER_ARC


def _prefer_fewer_routes(compiled: Compiled, weights: Ints) -> Ints:
    """Among networks of equal cars, fewer claims take fewer turns. Skipped if it would overflow."""
    if (compiled.heaviest_forest + 1) * compiled.cities >= NO_TREE:
        return weights
    return np.where(weights > 0, weights * compiled.cities + 1, weights)
