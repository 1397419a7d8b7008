"""The routes of the cheapest network for a set of tickets."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._kernels.forests import exact_network
from fastttr._kernels.greedy_forest import good_network
from fastttr._kernels.networks import NO_ROW, ZERO_BESIDE_HUGE, can_count_routes, network_rows
from fastttr._kernels.weights import ANY_WEIGHT, dearest_network, label_groups
from fastttr._queries.costs import SECONDS_PER_ARC
from fastttr._queries.effort import effort_of, limit_of, programs_for, wide_seconds
from fastttr._queries.inputs import INT32, Positions, distinct_tickets, lone_position
from fastttr._runtime.threads import run_rows

_STARTS = 8


@dataclass(frozen=True)
class Network:
    """The routes that complete a set of tickets.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> network = ttr.cheapest_network(usa, [usa.ticket_id("Denver", "El Paso")])
    >>> network.cost, len(network.routes), network.exact
    (4, 2, True)
    """

    cost: int
    """The cars, or the weight, still to lay; an upper bound if the network is not exact."""
    routes: tuple[int, ...]
    """The ids of the routes still to claim."""
    cut_off: tuple[int, ...]
    """The ids of the tickets that cannot be completed, and are left out."""
    exact: bool
    _board: Board = field(repr=False, compare=False)
    _is_weighted: bool = field(repr=False, compare=False, default=False)

    def __str__(self) -> str:
        bound = "" if self.exact else "at most "
        cost = f"a weight of {self.cost:,}" if self._is_weighted else counted(self.cost, "car")
        lines = [f"{bound}{cost} on {counted(len(self.routes), 'route')}"]
        lines += [f"  {self._board.routes[route]}" for route in self.routes]
        lines += [f"  cut off: {self._board.tickets[ticket]}" for ticket in self.cut_off]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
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
    weights: ArrayLike | None = None,
) -> Network:
    """The routes that complete some tickets with the fewest further cars, in one position.

    Ties go to the fewest routes. A ticket that is cut off is left out, and the result says so.

    Parameters
    ----------
    tickets : array_like [h]
        Ticket ids. -1 is no ticket.
    allow_bound : bool
        Past the exact limit, give a good network that is marked as not exact.
    board, owners, player, players, weights
        As for `ticket_costs`, but for one position.

    Returns
    -------
    Network

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit that docs/queries.md states.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> hand = [usa.ticket_id("Denver", "El Paso")]
    >>> print(ttr.cheapest_network(usa, hand))
    4 cars on 2 routes
      Denver–Santa Fe (2 gray)
      El Paso–Santa Fe (2 gray)
    """
    position = lone_position(board, owners, player, players, weights)
    cars, ids = position.cars(0), distinct_tickets(board, tickets)
    prices, compiled = position.priced(0, cars), board._compiled
    ends = compiled.tickets[ids]
    routes = _exact_routes(position, ids, cars, prices)
    exact = routes is not None
    if routes is None:
        if not allow_bound:
            limit = limit_of(programs_for(compiled, len(ids)))
            raise FastTTRError(f"the tickets have {limit}; allow_bound=True gives a bound")
        routes = good_routes(compiled, cars, prices, ends)
    cut_off = tuple(ids[is_cut_off(compiled, cars, ends)].tolist())
    cost = int(prices[routes].sum())
    return Network(cost, tuple(routes.tolist()), cut_off, exact, board, weights is not None)


def _exact_routes(position: Positions, ids: Ints, cars: Ints, prices: Ints) -> Ints | None:
    """The routes to claim for these tickets; None past the limit."""
    compiled = position.board._compiled
    programs = programs_for(compiled, len(ids))
    ranked = _prefer_fewer_routes(compiled, cars, prices)
    chosen = np.zeros((1, len(cars)), np.bool_)
    within_limit = []

    def by_program(_start: int, _stop: int, halt: Ints) -> None:
        free_prices = np.maximum(ranked, 1).astype(INT32)[np.newaxis]
        batch = position.part(0, 1)._replace(prices=free_prices, fits_bytes=False)
        within_limit.append(network_rows(programs, batch, ids[np.newaxis], chosen, halt) == NO_ROW)

    def by_endpoints(_start: int, _stop: int, halt: Ints) -> None:
        ends = compiled.tickets[ids]
        within_limit.append(exact_network(compiled.graph, ranked, ends, chosen[0], halt))

    if programs.trees.cells:
        run_rows(by_program, 1, effort_of(compiled, programs, len(ids), 0).worst)
    else:
        run_rows(by_endpoints, 1, wide_seconds(compiled, len(ids)))
    return np.flatnonzero(chosen[0] & (cars > 0)) if within_limit[0] else None


def good_routes(
    compiled: Compiled, cars: Ints, prices: Ints, ends: Ints, halt: Ints | None = None
) -> Ints:
    """Routes that join pairs of cities, with no proof. A caller on a thread passes its `halt`."""
    chosen = np.zeros(len(cars), np.bool_)
    ranked = _prefer_fewer_routes(compiled, cars, prices)

    def work(_start: int, _stop: int, halt: Ints) -> None:
        good_network(compiled.graph, ranked, ends, min(_STARTS, len(ends)), chosen, halt)

    if halt is None:
        searches = _STARTS * (len(ends) + 1) * compiled.cities
        run_rows(work, 1, searches * len(compiled.graph.arcs) * SECONDS_PER_ARC)
    else:
        work(0, 1, halt)
    return np.flatnonzero(chosen & (cars > 0))


def is_cut_off(compiled: Compiled, weights: Ints, ends: Ints) -> Ints:
    """For each pair of cities, whether no open routes join them."""
    region = np.empty(compiled.cities, np.int64)
    label_groups(compiled.graph, weights, ANY_WEIGHT, region)
    apart: Ints = region[ends[:, 0]] != region[ends[:, 1]]
    return apart


def _prefer_fewer_routes(compiled: Compiled, cars: Ints, prices: Ints) -> Ints:
    """Among networks of equal cost, fewer claims take fewer turns. Skipped if it would overflow."""
    dearest = compiled.heaviest_forest
    if prices is not cars:
        dearest = dearest_network(compiled.graph, prices.astype(INT32))
    if can_count_routes(compiled.cities, dearest):
        return np.where(cars > 0, prices * compiled.cities + 1, cars)
    if (prices[cars > 0] == 0).any():
        raise FastTTRError(ZERO_BESIDE_HUGE)
    return prices
