"""The queries and scoring, one position at a time.

Get a board's `tables` in Python, and pass them in as an argument. Arrays are one-dimensional, of
any signed integer type. Bad values raise `FastTTRError`.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, MAX_DRAW, MAX_SEATS, OTHER, UNREACHABLE
from fastttr._game.layout import ROUTE_SLOTS, ViewRecord
from fastttr._graph.blocks import OVERFLOW, lane_ticket_costs
from fastttr._graph.dijkstra import EVERY_CITY, FAR, new_search, pair_costs, search_from
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.keeping import (
    BEST_MIX,
    CHANCE_OF_LOSS,
    ERROR,
    EXTRA_COST,
    GAIN_FIELDS,
    MAX_SAMPLES,
    MEAN_POINTS,
    Deal,
    gain_rows,
)
from fastttr._graph.networks import NO_ROW, detour_rows, network_rows, subset_costs
from fastttr._graph.weights import Batch, with_byte_prices
from fastttr._jit.tables import (
    Tables,
    check_tables,
    checked_seed,
    graph_in,
    position_of,
    programs_in,
    stakes_in,
    ticket_program_in,
    ticket_row,
    twins_depend_on_players,
)
from fastttr._queries.networks import TOO_MANY_ENDPOINTS, TOO_MANY_GROUPS, TOO_MANY_WITH_AREAS
from fastttr._rules.batched import (
    BAD_BUILDER,
    BAD_HOLDER,
    BAD_OWNER,
    NO_POINTS,
    PENDING,
    TOO_BIG,
    TOO_MANY_STATIONS,
    final_score_rows,
    longest_path_rows,
)
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._rules.worth import UNKNOWN
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.halting import never_halt

_TOO_MANY_ENDPOINTS = f"the tickets have {TOO_MANY_ENDPOINTS}"
_TOO_MANY_GROUPS = f"the tickets have {TOO_MANY_GROUPS}"
_TOO_MANY_WITH_AREAS = f"the tickets have {TOO_MANY_WITH_AREAS}"
_TOO_MANY_DRAWN = f"a draw has at most {MAX_DRAW} tickets"
_BAD_SAMPLES = f"samples must be 2 to {MAX_SAMPLES:,}"
_BAD_TRAINS = f"trains must be 0 to {UNREACHABLE - 1:,}"
_BAD_MIX = "long_tickets must be 0 to the size of a draw, and 0 without the rule mixed_tickets"
_NO_PLAYERS = (
    "players must be the number of players, not 0: it decides whether an opponent's claim would "
    "close a twin, and so what a detour costs"
)
_GAIN_COLUMNS = len(GAIN_FIELDS)
_MOST_PASSENGERS = np.iinfo(np.int8).max


@exported
@kernel
def ticket_costs(
    tables: Tables, owners: Ints, player: int, players: int, weights: Ints | None = None
) -> NDArray[np.int32]:
    """As `fastttr.ticket_costs`, for one position: int32[tickets].

    `tables` comes from `jit.tables`, and stands for the board. `players` may be 0 for an unknown
    number, which is refused where the number decides whether a parallel route is closed.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> int(jit.ticket_costs(tables, owners, 0, 4)[usa.ticket_id("Denver", "El Paso")])
    4
    """
    position, graph = position_of(tables, owners, player, players, weights), graph_in(tables)
    costs = np.empty((1, len(tables.ends)), np.int32)
    if tables.ticket_cell_bytes:
        lane_ticket_costs(graph, ticket_program_in(tables), with_byte_prices(position), costs)
    if costs.size and (tables.ticket_cell_bytes == 0 or costs[0, 0] == OVERFLOW):
        pair_costs(graph, tables.pairs, position, costs, never_halt())
    return costs[0]  # type: ignore[no-any-return]


@exported
@kernel
def draw_costs(
    tables: Tables,
    draw: Ints,
    owners: Ints,
    held: Ints,
    player: int,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.draw_costs`, for one draw of k tickets: int32[2^k].

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.
    `draw` and `held` may be empty.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> jit.draw_costs(tables, hand, owners, hand[:0], 0, 4).tolist()
    [0, 4]
    """
    position = position_of(tables, owners, player, players, weights)
    return _draw_costs(tables, position, ticket_row(tables, draw), ticket_row(tables, held))


@exported
@kernel
def offer_costs(tables: Tables, view: ViewRecord, weights: Ints | None = None) -> NDArray[np.int32]:
    """`draw_costs` for the k tickets that a bot's view offers, and those it holds.

    The action that keeps the subset in column s is `KEEP + s`. With no offer, k is 0.

    Parameters
    ----------
    tables : Tables
        Of the view's board.
    view : record
        As a bot is given it.
    weights : integers [routes], optional
        What each free route costs, in place of its length.

    Returns
    -------
    int32[2^k]

    Raises
    ------
    FastTTRError
        For tables of another board, deck or rules, bad weights, or a row past the exact limit
        that docs/queries.md states.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> len(jit.offer_costs(jit.tables(usa), jit.view(game, 0)))  # three tickets on offer
    8
    """
    check_tables(tables, view)
    table, mine = view.table, view.mine
    if len(tables.routes) > ROUTE_SLOTS or not 0 <= mine.seat < MAX_SEATS:
        raise FastTTRError("the tables and the view must be of one board")
    owners = np.empty(len(tables.routes), np.int8)
    for route in range(len(owners)):
        owners[route] = FREE if mine.open_routes[route] else OTHER
        if table.owners[route] == mine.seat:
            owners[route] = mine.seat
    draw = ticket_row(tables, mine.offer[: table.offer_sizes[mine.seat]])
    held = ticket_row(tables, mine.tickets[: table.ticket_counts[mine.seat]])
    # The view has closed its twins already, and a full table closes no more.
    position = position_of(tables, owners, mine.seat, tables.max_players, weights)
    return _draw_costs(tables, position, draw, held)


@allocating
def _draw_costs(tables: Tables, position: Batch, draw: Ints, held: Ints) -> NDArray[np.int32]:
    if draw.shape[1] > MAX_DRAW:
        raise FastTTRError(_TOO_MANY_DRAWN)
    costs = np.empty((1, 1 << draw.shape[1]), np.int32)
    subset_costs(programs_in(tables), position, draw, held, costs, never_halt())
    _refuse_if(costs[0, 0] == PAST_THE_LIMIT, tables)
    return costs[0]  # type: ignore[no-any-return]


@exported
@kernel
def network_routes(
    tables: Tables,
    tickets: Ints,
    owners: Ints,
    player: int,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.bool_]:
    """As `fastttr.network_routes`, for one hand: bool[routes].

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> int(jit.network_routes(tables, hand, owners, 0, 4).sum())
    2
    """
    position = position_of(tables, owners, player, players, weights)
    held = ticket_row(tables, tickets)
    routes = np.zeros((1, len(owners)), np.bool_)
    refused = network_rows(programs_in(tables), position, held, routes, never_halt())
    _refuse_if(refused != NO_ROW, tables)
    return routes[0]  # type: ignore[no-any-return]


@exported
@kernel
def detour_costs(
    tables: Tables,
    tickets: Ints,
    owners: Ints,
    player: int,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.detour_costs`, for one hand: int32[routes].

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> int(jit.detour_costs(tables, hand, owners, 0, 4).max())
    8
    """
    position = position_of(tables, owners, player, players, weights)
    held = ticket_row(tables, tickets)
    costs = _detour_costs(tables, position, held)
    if players == 0 and twins_depend_on_players(tables):
        few = Batch(position.owners, position.seats, True, position.prices, position.fits_bytes)
        if (costs != _detour_costs(tables, few, held)).any():
            raise FastTTRError(_NO_PLAYERS)
    return costs


@allocating
def _detour_costs(tables: Tables, position: Batch, held: Ints) -> NDArray[np.int32]:
    costs = np.empty((1, len(tables.routes)), np.int32)
    refused = detour_rows(programs_in(tables), position, held, costs, never_halt())
    _refuse_if(refused != NO_ROW, tables)
    return costs[0]  # type: ignore[no-any-return]


@exported
@kernel
def draw_gains(
    tables: Tables,
    owners: Ints,
    held: Ints,
    player: int,
    players: int,
    trains: int,
    samples: int = 64,
    seed: int = 0,
    gone: Ints | None = None,
    weights: Ints | None = None,
    long_tickets: int | None = None,
) -> tuple[float, float, float, float]:
    """As `fastttr.draw_gains`, for one position.

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.
    `trains` has no default.

    Returns
    -------
    points, error, extra_cost, chance_of_loss : float
        The fields of `DrawGains`. Unless every possible draw was tried, they are estimates.
        Where a ticket's choices differ in points, `points` is a lower bound.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> points, error, extra_cost, chance_of_loss = jit.draw_gains(tables, owners, hand, 0, 4, 45)
    >>> points > 20, chance_of_loss
    (True, 0.0)
    """
    position, hand = position_of(tables, owners, player, players, weights), ticket_row(tables, held)
    if not 2 <= samples <= MAX_SAMPLES:
        raise FastTTRError(_BAD_SAMPLES)
    if not 0 <= trains < UNREACHABLE:
        raise FastTTRError(_BAD_TRAINS)
    unavailable = hand if gone is None else ticket_row(tables, gone)
    mix = BEST_MIX
    if long_tickets is not None:
        mix = long_tickets | 0
        if not 0 <= mix <= (tables.later_tickets if tables.mixed_tickets else 0):
            raise FastTTRError(_BAD_MIX)
    can_be_drawn = np.empty(len(tables.is_long), np.bool_)
    for ticket in range(len(can_be_drawn)):
        can_be_drawn[ticket] = tables.mixed_tickets or not tables.is_long[ticket]
    points = _points_with_tickets(tables, can_be_drawn)[len(tables.scoring) - len(can_be_drawn) :]
    budget, gains = np.full(1, trains | 0, np.int64), np.empty((1, _GAIN_COLUMNS))
    refused = gain_rows(
        programs_in(tables),
        stakes_in(tables, points),
        Deal(tables.later_tickets, tables.mixed_tickets, mix),
        position,
        hand,
        unavailable,
        budget,
        samples | 0,
        checked_seed(seed),
        gains,
        never_halt(),
    )
    _refuse_if(refused != NO_ROW, tables)
    return gains[0, MEAN_POINTS], gains[0, ERROR], gains[0, EXTRA_COST], gains[0, CHANCE_OF_LOSS]


@allocating
def _refuse_if(is_past_the_limit: bool, tables: Tables) -> None:
    if is_past_the_limit and tables.tree_cells:
        raise FastTTRError(_TOO_MANY_GROUPS)
    if is_past_the_limit and len(tables.first_city) > len(tables.first_arc):
        raise FastTTRError(_TOO_MANY_WITH_AREAS)
    if is_past_the_limit:
        raise FastTTRError(_TOO_MANY_ENDPOINTS)


# Scoring.


@exported
@kernel
def longest_paths(tables: Tables, owners: Ints, players: int) -> NDArray[np.int32]:
    """As `fastttr.longest_paths`, for one position: int32[players].

    `tables` comes from `jit.tables`, and stands for the board.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.longest_paths(tables, owners, 2).tolist()
    [0, 2]
    """
    paths = _new_result(tables, len(owners), players)
    _raise_for(longest_path_rows(graph_in(tables), _as_row(owners), paths, never_halt())[0])
    return paths[0]  # type: ignore[no-any-return]


@exported
@kernel
def final_scores(
    tables: Tables,
    owners: Ints,
    ticket_owners: Ints,
    players: int,
    station_owners: Ints | None = None,
    passengers: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.final_scores`, for one position: int32[players].

    `tables` comes from `jit.tables`, and stands for the board. `passengers` is [players, 6].

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.final_scores(tables, owners, np.full(30, ttr.FREE, np.int8), 2).tolist()
    [0, 12]
    """
    totals = _new_result(tables, len(owners), players)
    graph, ends = graph_in(tables), tables.ends
    if len(ticket_owners) != len(ends):
        raise FastTTRError("ticket_owners must have one entry for each ticket")
    cities = len(graph.first_arc) - 1
    builders = _nobody(cities) if station_owners is None else _as_row(station_owners)
    if builders.shape[1] != cities:
        raise FastTTRError("station_owners must have one entry for each city")
    position, holders = _as_row(owners), _as_row(ticket_owners)
    table = _points_with_tickets(tables, holders[0] != FREE)
    taken = np.zeros((1, players, PASSENGER_KINDS), np.int8)
    if passengers is not None:
        _copy_passengers(passengers, taken[0])
    elif tables.has_passengers:
        raise FastTTRError("this board scores passengers, so passengers must be given")
    outcome, _ = final_score_rows(
        graph, table, position, holders, builders, taken, totals, never_halt()
    )
    _raise_for(outcome)
    return totals[0]  # type: ignore[no-any-return]


@allocating
def _new_result(tables: Tables, routes: int, players: int) -> Ints:
    if routes != len(tables.routes):
        raise FastTTRError("owners must have one entry for each route")
    if not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be a number of players that the board allows")
    result = np.empty((1, players), np.int32)
    result[0, 0] = PENDING
    return result


@allocating
def _as_row(owners: Ints) -> Ints:
    """As int8[1, n]. A value that is out of range stays so, and does not wrap."""
    row = np.empty((1, len(owners)), np.int8)
    for i in range(len(owners)):
        owner = owners[i] | 0  # Floats have no `|`, so they do not compile.
        row[0, i] = min(max(owner, FREE - 1), OTHER + 1)
    return row


@allocating
def _copy_passengers(passengers: Ints, taken: Ints) -> None:
    if passengers.shape != taken.shape:
        raise FastTTRError("passengers must have a row for each seat, and 6 columns")
    for seat in range(len(taken)):
        for color in range(PASSENGER_KINDS):
            if not 0 <= passengers[seat, color] <= _MOST_PASSENGERS:
                raise FastTTRError("passengers holds a number that is negative or too large")
            taken[seat, color] = passengers[seat, color] | 0


@allocating
def _nobody(size: int) -> Ints:
    row = np.empty((1, size), np.int8)
    for i in range(size):
        row[0, i] = FREE
    return row


@allocating
def _points_with_tickets(tables: Tables, is_wanted: Ints) -> Ints:
    """A copy of the `points_table`, in which every wanted ticket has its points."""
    table, ends = tables.scoring.copy(), tables.ends
    first_ticket = len(table) - len(ends)
    for ticket in range(len(ends)):
        if is_wanted[ticket] and table[first_ticket + ticket] == UNKNOWN:
            points = _distance(graph_in(tables), ends[ticket, 0], ends[ticket, 1])
            table[first_ticket + ticket] = points
    return table


@allocating
def _distance(graph: Graph, start: int, end: int) -> int:
    """On the empty board; 0 if no routes join the cities."""
    lengths, search = np.empty(len(graph.routes), np.int64), new_search(graph)
    for route in range(len(lengths)):
        lengths[route] = graph.routes[route].length
    search_from(graph, lengths, start, EVERY_CITY, search)
    return 0 if search.distance[end] == FAR else int(search.distance[end])


@inner
def _raise_for(outcome: int) -> None:
    if outcome == BAD_OWNER:
        raise FastTTRError("owners holds a value that is not FREE, a seat at this table or OTHER")
    if outcome == BAD_HOLDER:
        raise FastTTRError("ticket_owners holds a value that is not FREE or a seat at this table")
    if outcome == BAD_BUILDER:
        raise FastTTRError("station_owners holds a value that is not FREE or a seat at this table")
    if outcome == TOO_MANY_STATIONS:
        raise FastTTRError("a seat has more stations than this board allows")
    if outcome == NO_POINTS:
        raise FastTTRError("the rules give no score for the length of a claimed route")
    if outcome == TOO_BIG:
        raise FastTTRError("a score does not fit 32 bits")
