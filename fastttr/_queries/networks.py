"""The routes of cheapest networks, what losing each would cost, and which method a hand takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints, new_rows
from fastttr._base.errors import FastTTRError, RowError, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import MAX_ENDPOINTS, MAX_GROUPS, MAX_TICKETS, OTHER, UNREACHABLE
from fastttr._board.names import City
from fastttr._board.pieces import Ticket, places_of
from fastttr._board.rows import check_rows
from fastttr._graph.dijkstra import cut_off_tickets, nearest_pair
from fastttr._graph.ends import areas_of, cities_in
from fastttr._graph.forests import MAX_BUNDLES, exact_network
from fastttr._graph.greedy_forest import good_network
from fastttr._graph.networks import (
    NO_ROW,
    ZERO_BESIDE_HUGE,
    can_count_routes,
    detour_rows,
    network_rows,
    wants_trees,
)
from fastttr._graph.programs import Programs, fits_a_cell, programs_of
from fastttr._graph.tree_draws import FEWEST_SHARING
from fastttr._graph.weights import Batch, dearest_network
from fastttr._queries.barred import barred_among, barred_text
from fastttr._queries.inputs import Query, require_players, single_query, twins_depend_on_players
from fastttr._queries.paths import SECONDS_PER_ARC, distances
from fastttr._queries.position import Owners, Position, position_of
from fastttr._queries.rows import (
    INT32,
    INT64,
    Tickets,
    as_ticket,
    deck_id,
    distinct_tickets,
    is_ticket,
    most_tickets,
    ticket_rows,
)
from fastttr._runtime.intrinsics import MASK_BITS
from fastttr._runtime.lanes import WORD_LANES
from fastttr._runtime.threads import run_rows
from fastttr._runtime.vectors import LANES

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
_GAIN_OF_SHARING = 25
_STARTS = 8
_USUAL_ROUTES = 8
"""In a network. Each takes a network of its own to find its detour."""


@dataclass(frozen=True)
class Network(Result):
    """The routes that complete a set of tickets.

    Attributes
    ----------
    cost : int
        The cars, or the weight, still to lay; an upper bound if the network is not exact.
    routes : tuple of int
        The ids of the routes still to claim.
    cut_off : tuple of int
        The ids of the tickets that cannot be completed, and are left out. Tickets that are not in
        the deck are numbered on from its end, in the order given.
    exact : bool
        False only with `allow_bound`, past the exact limit.
    barred : tuple of int
        Its routes that a map's rule does not let the player claim yet. They count like any others,
        unless the position is from `Position.buildable`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> network = ttr.cheapest_network(usa, [usa.ticket_id("Denver", "El Paso")])
    >>> network.cost, len(network.routes), network.exact
    (4, 2, True)
    """

    cost: int
    routes: tuple[int, ...]
    cut_off: tuple[int, ...]
    exact: bool
    barred: tuple[int, ...]
    _board: Board = field(repr=False, compare=False)
    _is_weighted: bool = field(repr=False, compare=False)

    def __str__(self) -> str:
        bound = "" if self.exact else "at most "
        cost = f"a weight of {self.cost:,}" if self._is_weighted else counted(self.cost, "car")
        lines = [f"{bound}{cost} on {counted(len(self.routes), 'route')}"]
        lines[0] += f", {barred_text(self.barred)}" if self.barred else ""
        lines += [f"  {self._board.routes[route]}" for route in self.routes]
        lines += [f"  cut off: {self._board.tickets[ticket]}" for ticket in self.cut_off]
        return "\n".join(lines)


def cheapest_network(
    board: Board,
    tickets: Tickets | None,
    owners: Owners | None = None,
    player: int | None = None,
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
    tickets : tickets [h], or None
        Ticket ids, where -1 is no ticket. A list may also hold `Ticket`s, a view's tickets, and
        pairs of names of cities or countries. Those need not be in the deck. None stands for
        those that the position holds.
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
    position = position_of(board, owners, player, players)
    board, ids = _with_tickets(position, tickets)
    position.board = board
    query = single_query(position, weights)
    cars, compiled = query.cars(0), board._compiled
    prices = query.priced(0, cars)
    routes = _exact_routes(query, ids, cars, prices)
    exact = routes is not None
    if routes is None:
        if not allow_bound:
            limit = limit_of(programs_for(compiled, len(ids)))
            raise FastTTRError(f"the tickets have {limit}; allow_bound=True gives a bound")
        routes = good_routes(compiled, cars, prices, ids)
    cut_off = tuple(ids[is_cut_off(compiled, query.part(0, 1), ids)].tolist())
    cost = int(prices[routes].sum())
    barred = barred_among(position, routes.tolist())
    return Network(cost, tuple(routes.tolist()), cut_off, exact, barred, board, weights is not None)


def network_routes(
    board: Board,
    tickets: Tickets | None,
    owners: Owners | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.bool_]:
    """The free routes of a cheapest network that completes each hand of tickets.

    A ticket that is cut off is left out. Where several networks are cheapest, a row always gets
    the same one, whatever else is in the batch.

    Parameters
    ----------
    tickets : tickets, [n, h] or [h], or None
        Ids, `Ticket`s or a view's tickets. -1 is no ticket. None stands for those that the position
        holds.
    board, owners, player, players, threads, weights
        As for `ticket_costs`.

    Returns
    -------
    bool[n, routes], or [routes] for one hand.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> hand = [usa.ticket_id("Denver", "El Paso")]
    >>> [str(usa.routes[i]) for i in np.flatnonzero(ttr.network_routes(usa, hand))]
    ['Denver–Santa Fe (2 gray)', 'El Paso–Santa Fe (2 gray)']
    """
    query = _HandQuery(position_of(board, owners, player, players), tickets, weights)
    return query.networks(threads)


def detour_costs(
    board: Board,
    tickets: Tickets | None,
    owners: Owners | None = None,
    player: ArrayLike | None = None,
    players: int | None = None,
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """For each free route, what a hand's cheapest network would cost if an opponent claimed it.

    A claim that cuts off one more ticket gives UNREACHABLE. A ticket that is cut off already is
    left out, and a route that is not free has the cost of the network as it is.

    Parameters
    ----------
    board, tickets, owners, player, players, threads, weights
        As for `network_routes`. With few `players`, the opponent's claim closes its twin too. So
        their number must also be given if a route of the network has a free twin.

    Returns
    -------
    int32[n, routes], or [routes] for one hand.

    Raises
    ------
    FastTTRError
        For bad input, or a row past the exact limit.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> hand = [usa.ticket_id("Denver", "El Paso")]
    >>> int(ttr.detour_costs(usa, hand)[usa.route_id("Denver", "Santa Fe")])
    8
    """
    query = _HandQuery(position_of(board, owners, player, players), tickets, weights)
    return query.detours(threads)


def _with_tickets(position: Position, given: Any) -> tuple[Board, Ints]:
    """The tickets' distinct ids, and a board whose deck has them all."""
    board = position.board
    if given is None and position.held is not None:
        given = position._tickets("held")
    if not isinstance(given, list | tuple) or not any(map(_is_spelt_out, given)):
        return board, distinct_tickets(ticket_rows(board, given, "tickets"))
    added: list[Ticket] = []

    def id_of(item: Any) -> Any:
        if not _is_spelt_out(item):
            return item
        ticket = item
        if isinstance(item, Ticket | list | tuple) and not hasattr(item, "points"):
            pair = places_of(item)[0] if isinstance(item, Ticket) else item
            ticket = _ticket_between(board, pair)
        if (found := deck_id(board, ticket)) is not None:
            return found
        added.append(as_ticket(ticket))
        return len(board.tickets) + len(added) - 1

    numbers = [item for item in given if not _is_spelt_out(item)]
    distinct_tickets(ticket_rows(board, numbers, "tickets"))
    ids = check_rows("tickets", given, id_of, MAX_TICKETS)
    try:
        board = board.replace(tickets=[*board.tickets, *added]) if added else board
    except RowError as error:
        raise RowError("tickets", ids.index(error.index), error.reason) from None
    return board, distinct_tickets(ticket_rows(board, ids, "tickets"))


def _is_spelt_out(item: object) -> bool:
    """A pair of integers is not, because it could as well be a row of a batch of ids."""
    is_named = isinstance(item, list | tuple) and any(isinstance(end, str) for end in item)
    return is_named or is_ticket(item)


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


def _exact_routes(query: Query, ids: Ints, cars: Ints, prices: Ints) -> Ints | None:
    """The routes to claim for these tickets; None past the limit."""
    compiled = query.board._compiled
    programs = programs_for(compiled, len(ids))
    ranked = _prefer_fewer_routes(compiled, cars, prices)
    chosen = np.zeros((1, len(cars)), np.bool_)
    within_limit = []

    def work(_start: int, _stop: int, halt: Ints) -> None:
        if programs.trees.cells:
            free_prices = np.maximum(ranked, 1).astype(INT32)[np.newaxis]
            batch = query.part(0, 1)._replace(prices=free_prices, fits_bytes=False)
            is_solved = network_rows(programs, batch, ids[np.newaxis], chosen, halt) == NO_ROW
        else:
            is_solved = exact_network(programs.graph, ranked, programs.ends, ids, chosen[0], halt)
        within_limit.append(is_solved)

    run_rows(work, 1, _network_effort(compiled, programs, len(ids)).worst)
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


class _HandQuery(Query):
    """A query with a hand of tickets for each position, and an answer for each route."""

    def __init__(self, position: Position, tickets: Any, weights: ArrayLike | None) -> None:
        if tickets is None and position.held is not None:
            self.held = position._hands()
        else:
            self.held = ticket_rows(position.board, tickets, "tickets")
        super().__init__(position, self.held, weights=weights)

    def networks(self, threads: int | None) -> NDArray[np.bool_]:
        return self._run(network_rows, np.bool_, 1, threads)

    def detours(self, threads: int | None) -> NDArray[np.int32]:
        if self.position.players is None and twins_depend_on_players(self.board) and self.count:
            # Refuse if a claim of one of a network's routes might or might not leave its twin open.
            networks, batch = self.networks(threads), self.part(0, self.count)
            claimed = np.where(networks, np.int8(OTHER), batch.owners)
            require_players(self.board, claimed, batch.seats, 0 if self.batched else None)
        return self._run(detour_rows, np.int32, _USUAL_ROUTES, threads)

    def _run(
        self, fill: Callable[..., int], dtype: Any, networks: int, threads: int | None
    ) -> Ints:
        """`fill` is the kernel, which solves about this many networks a row."""
        compiled = self.board._compiled
        programs = programs_of(compiled).with_trees
        result = new_rows((self.count, len(compiled.graph.routes)), dtype)

        def work(start: int, stop: int, halt: Ints) -> None:
            batch, hands = self.checked_part(start, stop), self.held.part(start, stop, INT64)
            result[start:stop] = 0
            refused = fill(programs, batch, hands, result[start:stop], halt)
            if refused != NO_ROW and not halt[0]:
                raise FastTTRError(
                    f"row {start + refused} has {limit_of(programs)}; "
                    "cheapest_network with allow_bound=True gives a good network"
                )

        usual, worst = _network_effort(compiled, programs, most_tickets(self.held))
        worst *= 1 if networks == 1 else compiled.cities
        run_rows(work, self.count, usual * networks, threads, 2 * self.row_bytes, worst)
        return self.shaped(result)


# Which method a hand takes, roughly how long that is, and where its limit lies.


class Effort(NamedTuple):
    """The seconds that a row takes."""

    usual: float
    worst: float


def programs_for(compiled: Compiled, tickets: int, sharing: int = 0) -> Programs:
    """Small hands do without the tree program, and so never wait for it.

    `sharing` is how many draws there are beside one hand, in one position.
    """
    programs = programs_of(compiled)
    return programs.with_trees if wants_trees(tickets, sharing) else programs.without_trees


def limit_of(programs: Programs) -> str:
    """What a row that was refused has."""
    if programs.trees.cells:
        return TOO_MANY_GROUPS
    return TOO_MANY_WITH_AREAS if areas_of(programs.ends) else TOO_MANY_ENDPOINTS


def effort_of(
    compiled: Compiled, programs: Programs, tickets: int, drawn: int, sharing: int = 0
) -> Effort:
    """For a row of this many tickets, of which some are drawn."""
    if programs.trees.cells:
        tree = len(programs.trees.steps) * 2 * _SECONDS_PER_VECTOR_STEP / LANES
        usual = _SECONDS_PER_ROW + 2**drawn * tree
        if sharing >= FEWEST_SHARING:
            usual /= _GAIN_OF_SHARING
        if tickets > MAX_GROUPS:
            return Effort(usual, _SECONDS_PER_SEARCH)
        splits = 3.0**tickets * _SECONDS_PER_VECTOR_STEP * _ROUNDS_OF_SPLITS
        if sharing >= FEWEST_SHARING:  # Only the sets with the whole draw are a row's own.
            return Effort(usual, usual + 2 ** (tickets - drawn) * tree + splits / WORD_LANES)
        return Effort(usual, usual + 2**tickets * tree * _WORD_SLOWDOWN + splits)
    most_bundles = MAX_BUNDLES if compiled.has_choices else drawn + MAX_ENDPOINTS // 2
    splits = 3.0 ** min(tickets, most_bundles) * _SECONDS_PER_VECTOR_STEP
    wide = _SECONDS_PER_ROW + splits + _wide_seconds(compiled, tickets)
    if not fits_a_cell(compiled):
        return Effort(wide, wide)
    return Effort(_SECONDS_PER_ROW + splits + _merges(tickets) * _SECONDS_PER_VECTOR_STEP, wide)


def lane_effort(compiled: Compiled, tickets: int) -> Effort:
    seconds = (_merges(tickets) + 100) * _SECONDS_PER_VECTOR_STEP * compiled.cities / LANES
    return Effort(seconds, seconds)


def _network_effort(compiled: Compiled, programs: Programs, tickets: int) -> Effort:
    """For a row whose routes are wanted too. Only a tree program can trace them on the lanes."""
    if programs.trees.cells:
        return effort_of(compiled, programs, tickets, 0)
    seconds = _wide_seconds(compiled, tickets)
    return Effort(seconds, seconds)


def _wide_seconds(compiled: Compiled, tickets: int) -> float:
    """Roughly the longest that Dreyfus-Wagner takes without the help of byte lanes."""
    searches = 2.0 ** min(2 * tickets, MAX_ENDPOINTS)
    merging = _merges(tickets) * compiled.cities * _SECONDS_PER_MERGED_CITY
    return merging + searches * len(compiled.graph.arcs) * SECONDS_PER_ARC


def _merges(tickets: int) -> float:
    return 3.0 ** (min(2 * tickets, MAX_ENDPOINTS) - 1)
