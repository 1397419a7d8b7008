"""The routes of cheapest networks, what losing each would cost, and which method a hand takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board, require_board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import MAX_ENDPOINTS, MAX_GROUPS, MAX_TICKETS, UNREACHABLE
from fastttr._board.names import City
from fastttr._board.pieces import Ticket, places_of
from fastttr._board.rows import RowError, check_rows
from fastttr._graph.dijkstra import cut_off_tickets, nearest_pair
from fastttr._graph.ends import areas_of, cities_in
from fastttr._graph.forests import MAX_BUNDLES, SMALL_HAND, exact_network
from fastttr._graph.greedy_forest import good_network
from fastttr._graph.networks import NO_ROW, ZERO_BESIDE_HUGE, can_count_routes, network_rows
from fastttr._graph.programs import Programs, fits_a_cell, programs_of
from fastttr._graph.weights import Batch, dearest_network
from fastttr._queries.inputs import INT32, Positions, distinct_tickets, lone_position
from fastttr._queries.paths import SECONDS_PER_ARC, distances
from fastttr._runtime.intrinsics import MASK_BITS
from fastttr._runtime.threads import run_rows
from fastttr._runtime.vectors import LANES

# Which method a hand takes, roughly how long that is, and where its limit lies.

TOO_MANY_ENDPOINTS = f"more than {MAX_ENDPOINTS} distinct endpoints, the limit of exact networks"
TOO_MANY_WITH_AREAS = (
    f"more than {MAX_ENDPOINTS} distinct endpoints, or more than {MAX_BUNDLES} groups of tickets "
    "that share no city, which is too many for an exact network on this board"
)
TOO_MANY_GROUPS = (
    f"more than {MAX_GROUPS} groups of tickets that share no city, or more than {MASK_BITS} "
    "distinct endpoints, which is too many for an exact network on this board"
)

_SECONDS_PER_VECTOR_STEP = 1.5e-9
_SECONDS_PER_MERGED_CITY = 2e-10
_SECONDS_PER_ROW = 4e-6
_SECONDS_PER_SEARCH = 2.0
_WORD_SLOWDOWN = 5
_ROUNDS_OF_SPLITS = 3


class Effort(NamedTuple):
    """The seconds that a row takes."""

    usual: float
    worst: float


def programs_for(compiled: Compiled, tickets: int) -> Programs:
    """Small hands do without the tree program, and so never wait for it."""
    programs = programs_of(compiled)
    return programs.with_trees if tickets > SMALL_HAND else programs.without_trees


def limit_of(programs: Programs) -> str:
    """What a row that was refused has."""
    if programs.trees.cells:
        return TOO_MANY_GROUPS
    return TOO_MANY_WITH_AREAS if areas_of(programs.ends) else TOO_MANY_ENDPOINTS


def effort_of(compiled: Compiled, programs: Programs, tickets: int, drawn: int) -> Effort:
    """For a row of this many tickets, of which some are drawn."""
    if programs.trees.cells:
        tree = len(programs.trees.steps) * 2 * _SECONDS_PER_VECTOR_STEP / LANES
        usual = _SECONDS_PER_ROW + 2**drawn * tree
        if tickets > MAX_GROUPS:
            return Effort(usual, _SECONDS_PER_SEARCH)
        splits = 3.0**tickets * _SECONDS_PER_VECTOR_STEP * _ROUNDS_OF_SPLITS
        return Effort(usual, usual + 2**tickets * tree * _WORD_SLOWDOWN + splits)
    most_bundles = MAX_BUNDLES if compiled.has_choices else drawn + MAX_ENDPOINTS // 2
    splits = 3.0 ** min(tickets, most_bundles) * _SECONDS_PER_VECTOR_STEP
    wide = _SECONDS_PER_ROW + splits + wide_seconds(compiled, tickets)
    if not fits_a_cell(compiled):
        return Effort(wide, wide)
    return Effort(_SECONDS_PER_ROW + splits + _merges(tickets) * _SECONDS_PER_VECTOR_STEP, wide)


def lane_effort(compiled: Compiled, tickets: int) -> Effort:
    seconds = (_merges(tickets) + 100) * _SECONDS_PER_VECTOR_STEP * compiled.cities / LANES
    return Effort(seconds, seconds)


def wide_seconds(compiled: Compiled, tickets: int) -> float:
    """Roughly the longest that Dreyfus-Wagner takes without the help of byte lanes."""
    searches = 2.0 ** min(2 * tickets, MAX_ENDPOINTS)
    merging = _merges(tickets) * compiled.cities * _SECONDS_PER_MERGED_CITY
    return merging + searches * len(compiled.graph.arcs) * SECONDS_PER_ARC


def _merges(tickets: int) -> float:
    return 3.0 ** (min(2 * tickets, MAX_ENDPOINTS) - 1)


# The routes of the cheapest network for a set of tickets.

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
    """The ids of the tickets that cannot be completed, and are left out.

    Tickets that are not in the deck are numbered on from its end, in the order given.
    """
    exact: bool
    _board: Board = field(repr=False, compare=False)
    _is_weighted: bool = field(repr=False, compare=False)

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
    tickets: ArrayLike | Sequence[int | Ticket | tuple[City, City]],
    owners: ArrayLike | None = None,
    player: int = 0,
    players: int | None = None,
    *,
    allow_bound: bool = False,
    weights: ArrayLike | None = None,
) -> Network:
    """The routes that complete some tickets with the fewest further cars, in one position.

    Ties go to the fewest routes. Any of a ticket's choices completes it. A ticket that is cut off
    is left out, and the result says so.

    Parameters
    ----------
    tickets : array_like [h]
        Ticket ids, where -1 is no ticket. A list may also hold `Ticket` objects, and pairs of names
        of cities or countries. Those need not be in the deck.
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
    >>> ttr.cheapest_network(ttr.load_board("switzerland"), [("Bern", "Italia")]).cost
    8
    """
    board, given = _with_tickets(require_board(board), tickets)
    position = lone_position(board, owners, player, players, weights)
    cars, ids = position.cars(0), distinct_tickets(board, given)
    prices, compiled = position.priced(0, cars), board._compiled
    routes = _exact_routes(position, ids, cars, prices)
    exact = routes is not None
    if routes is None:
        if not allow_bound:
            limit = limit_of(programs_for(compiled, len(ids)))
            raise FastTTRError(f"the tickets have {limit}; allow_bound=True gives a bound")
        routes = good_routes(compiled, cars, prices, ids)
    cut_off = tuple(ids[is_cut_off(compiled, position.part(0, 1), ids)].tolist())
    cost = int(prices[routes].sum())
    return Network(cost, tuple(routes.tolist()), cut_off, exact, board, weights is not None)


def _with_tickets(board: Board, given: Any) -> tuple[Board, Any]:
    """The tickets as ids, and a board whose deck has them all."""
    if not isinstance(given, list | tuple) or not any(map(_is_spelt_out, given)):
        return board, given
    added: list[Ticket] = []

    def id_of(item: Any) -> Any:
        if not _is_spelt_out(item):
            return item
        ticket = item
        if not hasattr(item, "points"):
            pair = places_of(item)[0] if isinstance(item, Ticket) else item
            ticket = _ticket_between(board, pair)
        for i in board._tickets_between(ticket.city_a, ticket.city_b):
            if board.tickets[i] == ticket:
                return i
        added.append(ticket)
        return len(board.tickets) + len(added) - 1

    distinct_tickets(board, [item for item in given if not _is_spelt_out(item)])
    ids = check_rows("tickets", given, id_of, MAX_TICKETS)
    if not added:
        return board, ids
    try:
        return board.replace(tickets=[*board.tickets, *added]), ids
    except RowError as error:
        raise RowError("tickets", ids.index(error.index), error.reason) from None


def _is_spelt_out(item: object) -> bool:
    """A pair of integers is not, because it could as well be a row of a batch of ids."""
    is_named = isinstance(item, list | tuple) and any(isinstance(end, str) for end in item)
    return is_named or isinstance(item, Ticket)


def _ticket_between(board: Board, pair: Sequence[City]) -> Ticket:
    """The deck's ticket with just this choice, or else a new one worth its shortest path."""
    if len(pair) != 2:
        raise FastTTRError(f"expected two cities or countries, not {quoted(pair)}")
    start, end = map(board._place, pair)
    for i in board._tickets_between(start, end):
        if len(places_of(board.tickets[i])) == 1:
            return board.tickets[i]
    cars = int(distances(board, [(start, end)])[0])
    return Ticket(start, end, 0 if cars == UNREACHABLE else cars)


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
        graph, ends = programs.graph, programs.ends
        within_limit.append(exact_network(graph, ranked, ends, ids, chosen[0], halt))

    if programs.trees.cells:
        run_rows(by_program, 1, effort_of(compiled, programs, len(ids), 0).worst)
    else:
        run_rows(by_endpoints, 1, wide_seconds(compiled, len(ids)))
    return np.flatnonzero(chosen[0] & (cars > 0)) if within_limit[0] else None


def good_routes(
    compiled: Compiled, cars: Ints, prices: Ints, tickets: Ints, halt: Ints | None = None
) -> Ints:
    """Routes that complete some tickets, with no proof. A caller on a thread passes its `halt`."""
    chosen = np.zeros(len(cars), np.bool_)
    ranked = _prefer_fewer_routes(compiled, cars, prices)

    def work(_start: int, _stop: int, halt: Ints) -> None:
        ends = _nearest_pairs(compiled, ranked, tickets, halt)
        good_network(compiled.graph, ranked, ends, min(_STARTS, len(ends)), chosen, halt)

    if halt is None:
        searches = _STARTS * (len(tickets) + 1) * compiled.cities
        run_rows(work, 1, searches * len(compiled.graph.arcs) * SECONDS_PER_ARC)
    else:
        work(0, 1, halt)
    return np.flatnonzero(chosen & (cars > 0))


def _nearest_pairs(compiled: Compiled, weights: Ints, tickets: Ints, halt: Ints) -> Ints:
    """For each ticket, the pair of cities that would complete it most cheaply on its own."""
    ends, pairs = programs_of(compiled).ends, compiled.tickets[tickets]
    for i, sides in enumerate(ends.of_ticket[tickets].tolist()):
        if max(sides) >= ends.first_area and not halt[0]:
            starts, finishes = (cities_in(ends, end).copy() for end in sides)
            pairs[i] = nearest_pair(compiled.graph, weights, starts, finishes)
    return pairs


def is_cut_off(compiled: Compiled, position: Batch, tickets: Ints) -> Ints:
    """For each checked ticket id, whether no open routes complete it."""
    cut_off = np.empty((1, len(tickets)), np.bool_)
    ends = programs_of(compiled).ends
    cut_off_tickets(compiled.graph, ends, position, tickets[np.newaxis], cut_off)
    return cut_off[0]  # type: ignore[no-any-return]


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
