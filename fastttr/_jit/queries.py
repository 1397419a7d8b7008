"""The queries and scoring, for one position or a batch.

Get a board's `tables` in Python, and pass them in as an argument. Arrays are of any signed integer
type. An argument without the batch axis serves every row. Bad values raise `FastTTRError`.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, MAX_DRAW, MAX_SEATS, NO_TICKET, OTHER
from fastttr._board.holdings import HELD, HOLDINGS_SIZE
from fastttr._bots.moves import is_free
from fastttr._game.layout import ROUTE_SLOTS, ViewRecord
from fastttr._graph.aiming import TOO_MANY_CHOICES, aim_higher
from fastttr._graph.blocks import OVERFLOW, lane_ticket_costs
from fastttr._graph.dijkstra import EVERY_CITY, FAR, new_search, pair_costs, search_from
from fastttr._graph.ends import ANY_CHOICE
from fastttr._graph.forests import PAST_THE_LIMIT
from fastttr._graph.gains import (
    BEST_MIX,
    CHANCE_OF_LOSS,
    ERROR,
    EXTRA_COST,
    GAIN_FIELDS,
    IS_LOWER_BOUND,
    MAX_SAMPLES,
    MEAN_POINTS,
    Deal,
    gain_rows,
)
from fastttr._graph.keeping import (
    BUILT,
    CHOICE_FIELDS,
    COST,
    KEPT,
    MAY_SCORE_MORE,
    POINTS,
    best_subsets,
)
from fastttr._graph.networks import NO_ROW, detour_rows, network_rows, subset_costs
from fastttr._graph.weights import Batch, one_row, with_byte_prices
from fastttr._jit.batches import as_rows, batch_axis, owner_rows, row_count, shaped
from fastttr._jit.games import GameArray
from fastttr._jit.games import holdings as holdings_of_game
from fastttr._jit.small_draws import small_draw_costs, suits_lanes
from fastttr._jit.tables import (
    Tables,
    check_tables,
    checked_seed,
    draw_rows,
    graph_in,
    position_of,
    programs_in,
    stakes_in,
    ticket_program_in,
    ticket_rows,
    train_rows,
    twins_depend_on_players,
)
from fastttr._map_rules.passengers import PASSENGER_KINDS
from fastttr._map_rules.passengers import RULE as PASSENGERS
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
from fastttr._rules.hooks import SHOWS_ROUTES
from fastttr._rules.worth import UNKNOWN
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.halting import never_halt

_TOO_MANY_ENDPOINTS = f"the tickets have {TOO_MANY_ENDPOINTS}"
_TOO_MANY_GROUPS = f"the tickets have {TOO_MANY_GROUPS}"
_TOO_MANY_WITH_AREAS = f"the tickets have {TOO_MANY_WITH_AREAS}"
_TOO_MANY_CHOICES = f"a draw has {TOO_MANY_CHOICES}"
_BAD_KEEP = f"keep_at_least must be 0 to {MAX_DRAW}"
_BAD_SAMPLES = f"samples must be 2 to {MAX_SAMPLES:,}"
_BAD_MIX = "long_tickets must be 0 to the size of a draw, and 0 without the rule mixed_tickets"
_NO_PLAYERS = (
    "players must be the number of players, not 0: it decides whether an opponent's claim would "
    "close a twin, and so what a detour costs"
)
_CHOICE_COLUMNS, _GAIN_COLUMNS = len(CHOICE_FIELDS), len(GAIN_FIELDS)
_PASSENGERS_BIT = 1 << PASSENGERS.number
_FIRST_PASSENGER = HELD.fields["passengers"][1] // np.int16().itemsize  # type: ignore[index]
_MOST_PASSENGERS = np.iinfo(np.int8).max


@exported
@kernel
def ticket_costs(
    tables: Tables, owners: Ints, player: int | Ints, players: int, weights: Ints | None = None
) -> NDArray[np.int32]:
    """As `fastttr.ticket_costs`, in compiled code: int32[tickets], or [n, tickets] for a batch.

    `tables` comes from `jit.tables`, and stands for the board. `players` may be 0 for an unknown
    number, which is refused where the number decides whether a parallel route is closed.

    `owners`, `player` and `weights` may each have a batch axis in front, as may the tickets and
    trains of the other queries. An argument without it serves every row.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> int(jit.ticket_costs(tables, owners, 0, 4)[usa.ticket_id("Denver", "El Paso")])
    4
    """
    sizes = _position_axes(owners, player, weights)
    costs, graph = np.empty((row_count(sizes), len(tables.ends)), np.int32), graph_in(tables)
    position = position_of(tables, owners, player, players, weights)
    if tables.ticket_cell_bytes:
        lane_ticket_costs(graph, ticket_program_in(tables), with_byte_prices(position), costs)
    if costs.size and not (tables.ticket_cell_bytes and position.fits_bytes):
        for row in range(len(costs)):
            if tables.ticket_cell_bytes == 0 or costs[row, 0] == OVERFLOW:
                exact = costs[row : row + 1]
                pair_costs(graph, tables.pairs, one_row(position, row), exact, never_halt())
    return shaped(costs, sizes)


@inner
def _position_axes(owners: Ints, player: int | Ints, weights: Ints | None) -> Any:
    return batch_axis(owners, 1) + batch_axis(player, 0) + batch_axis(weights, 1)


@exported
@kernel
def draw_costs(
    tables: Tables,
    draw: Ints,
    owners: Ints,
    held: Ints,
    player: int | Ints,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.draw_costs`, for draws of k tickets: int32[2^k], or [n, 2^k] for a batch.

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
    sizes = _position_axes(owners, player, weights) + batch_axis(draw, 1) + batch_axis(held, 1)
    count, position = row_count(sizes), position_of(tables, owners, player, players, weights)
    draws, hands = draw_rows(tables, draw), ticket_rows(tables, held)
    return shaped(draw_cost_rows(tables, position, draws, hands, count), sizes)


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
        owners[route] = FREE if is_free(view, route) else OTHER
        if table.owners[route] == mine.seat:
            owners[route] = mine.seat
    draw = draw_rows(tables, mine.offer[: table.offer_sizes[mine.seat]])
    held = ticket_rows(tables, mine.tickets[: table.ticket_counts[mine.seat]])
    # The view has closed its twins already, and a full table closes no more.
    position = position_of(tables, owners, mine.seat, tables.max_players, weights)
    return draw_cost_rows(tables, position, draw, held, 1)[0]  # type: ignore[no-any-return]


@allocating
def draw_cost_rows(tables: Tables, position: Batch, draws: Ints, held: Ints, count: int) -> Ints:
    """int32[count, 2^k], for rows that have passed the gate."""
    programs, costs = programs_in(tables), np.empty((count, 1 << draws.shape[1]), np.int32)
    if suits_lanes(programs, count, draws.shape[1] + held.shape[1]):
        small_draw_costs(programs, position, draws, held, costs)
    elif count:
        subset_costs(programs, position, draws, held, costs, never_halt())
    for row in range(count):
        if costs[row, 0] == PAST_THE_LIMIT:
            _refuse_if(True, tables)
    return costs


@exported
@kernel
def choose_tickets(
    tables: Tables,
    draw: Ints,
    owners: Ints,
    held: Ints,
    player: int | Ints,
    players: int,
    trains: int | Ints,
    keep_at_least: int | None = None,
    weights: Ints | None = None,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], Any, Any, NDArray[np.int32]]:
    """As `fastttr.choose_tickets`, for one draw of k tickets or a batch.

    The arguments are given as for `jit.draw_costs`, and `trains` has no default. `keep_at_least` is
    by default the board's rule for draws during the game, so give it for the opening.

    Returns
    -------
    keep, build, cost, points, aim
        The fields of `TicketChoice`. For one draw, `cost` and `points` are numbers.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> draw = np.array([usa.ticket_id("Boston", "Miami"), usa.ticket_id("Montreal", "Atlanta")])
    >>> keep, _, cost, points, _ = jit.choose_tickets(tables, draw, owners, draw[:0], 0, 4, 14)
    >>> keep.tolist(), cost, points
    ([True, False], 12, 12)
    """
    sizes = _position_axes(owners, player, weights) + batch_axis(draw, 1) + batch_axis(held, 1)
    all_sizes = sizes + batch_axis(trains, 0)
    count, position = row_count(all_sizes), position_of(tables, owners, player, players, weights)
    draws, hands, budgets = draw_rows(tables, draw), ticket_rows(tables, held), train_rows(trains)
    fewest = tables.later_keep if keep_at_least is None else keep_at_least | 0
    if not 0 <= fewest <= MAX_DRAW:
        raise FastTTRError(_BAD_KEEP)
    keep, build, cost, net, aim = _choices(tables, position, draws, hands, budgets, fewest, count)
    return (
        shaped(keep, all_sizes),
        shaped(build, all_sizes),
        shaped(cost, all_sizes),
        shaped(net, all_sizes),
        shaped(aim, all_sizes),
    )


@allocating
def _choices(
    tables: Tables, position: Batch, draws: Ints, held: Ints, trains: Ints, fewest: int, count: int
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    size, is_drawn = draws.shape[1], np.zeros(len(tables.ends), np.bool_)
    for row in range(len(draws)):
        for i in range(size):
            if draws[row, i] != NO_TICKET:
                is_drawn[draws[row, i]] = True
    programs, stakes = programs_in(tables), stakes_in(tables, _points_of(tables, is_drawn), fewest)
    costs = draw_cost_rows(tables, position, draws, held, count)
    choices, aim = np.empty((count, _CHOICE_COLUMNS), np.int64), np.empty((count, size), np.int32)
    for row in range(count):
        for i in range(size):
            aim[row, i] = ANY_CHOICE
    if best_subsets(programs.graph, stakes, position, draws, costs, trains, choices, aim):
        aim_higher(
            programs, stakes, position, draws, held, costs, trains, choices, aim, never_halt()
        )
    keep, build = np.empty((count, size), np.bool_), np.empty((count, size), np.bool_)
    cost, net = np.empty(count, np.int32), np.empty(count, np.int32)
    for row in range(count):
        if choices[row, MAY_SCORE_MORE]:
            raise FastTTRError(_TOO_MANY_CHOICES)
        cost[row], net[row] = choices[row, COST], choices[row, POINTS]
        for i in range(size):
            keep[row, i], build[row, i] = choices[row, KEPT] >> i & 1, choices[row, BUILT] >> i & 1
    return keep, build, cost, net, aim


@exported
@kernel
def network_routes(
    tables: Tables,
    tickets: Ints,
    owners: Ints,
    player: int | Ints,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.bool_]:
    """As `fastttr.network_routes`, in compiled code: bool[routes], or [n, routes] for a batch.

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> int(jit.network_routes(tables, hand, owners, 0, 4).sum())
    2
    """
    sizes = _position_axes(owners, player, weights) + batch_axis(tickets, 1)
    count, position = row_count(sizes), position_of(tables, owners, player, players, weights)
    held = ticket_rows(tables, tickets)
    routes = np.zeros((count, len(tables.routes)), np.bool_)
    refused = network_rows(programs_in(tables), position, held, routes, never_halt())
    _refuse_if(refused != NO_ROW, tables)
    return shaped(routes, sizes)


@exported
@kernel
def detour_costs(
    tables: Tables,
    tickets: Ints,
    owners: Ints,
    player: int | Ints,
    players: int,
    weights: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.detour_costs`, in compiled code: int32[routes], or [n, routes] for a batch.

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> int(jit.detour_costs(tables, hand, owners, 0, 4).max())
    8
    """
    sizes = _position_axes(owners, player, weights) + batch_axis(tickets, 1)
    count, position = row_count(sizes), position_of(tables, owners, player, players, weights)
    held = ticket_rows(tables, tickets)
    costs = _detour_costs(tables, position, held, count)
    if players == 0 and twins_depend_on_players(tables):
        few = Batch(position.owners, position.seats, True, position.prices, position.fits_bytes)
        with_few = _detour_costs(tables, few, held, count)
        for row in range(count):
            for route in range(costs.shape[1]):
                if costs[row, route] != with_few[row, route]:
                    raise FastTTRError(_NO_PLAYERS)
    return shaped(costs, sizes)


@allocating
def _detour_costs(tables: Tables, position: Batch, held: Ints, count: int) -> Ints:
    costs = np.empty((count, len(tables.routes)), np.int32)
    refused = detour_rows(programs_in(tables), position, held, costs, never_halt())
    _refuse_if(refused != NO_ROW, tables)
    return costs


@exported
@kernel
def draw_gains(
    tables: Tables,
    owners: Ints,
    held: Ints,
    player: int | Ints,
    players: int,
    trains: int | Ints,
    samples: int = 64,
    seed: int = 0,
    gone: Ints | None = None,
    weights: Ints | None = None,
    long_tickets: int | None = None,
) -> tuple[Any, Any, Any, Any]:
    """As `fastttr.draw_gains`, for one position or a batch.

    Tickets are ids, where -1 is no ticket. The position is given as for `jit.ticket_costs`.
    `trains` has no default.

    Returns
    -------
    points, error, extra_cost, chance_of_loss : float, or float64[n] for a batch
        The fields of `DrawGains`. Unless every possible draw was tried, they are estimates.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> hand = np.array([usa.ticket_id("Denver", "El Paso")])
    >>> points, error, extra_cost, chance_of_loss = jit.draw_gains(tables, owners, hand, 0, 4, 45)
    >>> points > 20, chance_of_loss
    (True, 0.0)
    """
    sizes = _position_axes(owners, player, weights) + batch_axis(held, 1) + batch_axis(gone, 1)
    all_sizes = sizes + batch_axis(trains, 0)
    count, position = row_count(all_sizes), position_of(tables, owners, player, players, weights)
    hand, budget = ticket_rows(tables, held), train_rows(trains)
    if not 2 <= samples <= MAX_SAMPLES:
        raise FastTTRError(_BAD_SAMPLES)
    unavailable = hand if gone is None else ticket_rows(tables, gone)
    mix = BEST_MIX
    if long_tickets is not None:
        mix = long_tickets | 0
        if not 0 <= mix <= (tables.later_tickets if tables.mixed_tickets else 0):
            raise FastTTRError(_BAD_MIX)
    can_be_drawn = np.empty(len(tables.is_long), np.bool_)
    for ticket in range(len(can_be_drawn)):
        can_be_drawn[ticket] = tables.mixed_tickets or not tables.is_long[ticket]
    gains = np.empty((count, _GAIN_COLUMNS))
    refused = gain_rows(
        programs_in(tables),
        stakes_in(tables, _points_of(tables, can_be_drawn), tables.later_keep),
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
    for row in range(count):
        if gains[row, IS_LOWER_BOUND]:
            raise FastTTRError(_TOO_MANY_CHOICES)
    return (
        shaped(gains[:, MEAN_POINTS], all_sizes),
        shaped(gains[:, ERROR], all_sizes),
        shaped(gains[:, EXTRA_COST], all_sizes),
        shaped(gains[:, CHANCE_OF_LOSS], all_sizes),
    )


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
def longest_paths(
    tables: Tables, owners: Ints, players: int, holdings: Ints | None = None
) -> NDArray[np.int32]:
    """As `fastttr.longest_paths`, in compiled code: int32[players], or [n, players] for a batch.

    `tables` comes from `jit.tables`, and stands for the board. A board where several may hold a
    route needs `holdings`, from `jit.holdings`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.longest_paths(tables, owners, 2).tolist()
    [0, 2]
    """
    sizes, position = batch_axis(owners, 1) + batch_axis(holdings, 1), owner_rows(owners)
    paths = _new_result(tables, position, players, row_count(sizes))
    sharing, taken = tables.scored_rules & SHOWS_ROUTES, np.zeros((1, 0), np.int16)
    if holdings is not None:
        taken = _holding_rows(as_rows(holdings, 1))
    elif sharing:
        raise FastTTRError("several may hold a route on this board, so holdings must be given")
    graph, places = graph_in(tables), np.arange(taken.shape[1])
    _raise_for(longest_path_rows(graph, position, sharing, places, taken, paths, never_halt())[0])
    return shaped(paths, sizes)


@exported
@kernel
def final_scores(
    tables: Tables,
    owners: Ints,
    ticket_owners: Ints,
    players: int,
    station_owners: Ints | None = None,
    passengers: Ints | None = None,
    holdings: Ints | None = None,
) -> NDArray[np.int32]:
    """As `fastttr.final_scores`, in compiled code: int32[players], or [n, players] for a batch.

    `tables` comes from `jit.tables`, and stands for the board. `passengers` is [players, 6]. A
    board with any other rule that scores needs `holdings` in its place, from `jit.holdings`.
    Each array may have a batch axis in front.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables, owners = jit.tables(usa), np.full(100, ttr.FREE, np.int8)
    >>> owners[usa.route_id("Denver", "Santa Fe")] = 1
    >>> jit.final_scores(tables, owners, np.full(30, ttr.FREE, np.int8), 2).tolist()
    [0, 12]
    """
    sizes = batch_axis(owners, 1) + batch_axis(ticket_owners, 1) + batch_axis(station_owners, 1)
    all_sizes = sizes + batch_axis(passengers, 2) + batch_axis(holdings, 1)
    graph, position, holders = graph_in(tables), owner_rows(owners), owner_rows(ticket_owners)
    totals = _new_result(tables, position, players, row_count(all_sizes))
    if holders.shape[1] != len(tables.ends):
        raise FastTTRError("ticket_owners must have one entry for each ticket")
    cities = len(graph.first_arc) - 1
    builders = _nobody(cities) if station_owners is None else owner_rows(station_owners)
    if builders.shape[1] != cities:
        raise FastTTRError("station_owners must have one entry for each city")
    is_held = np.zeros(len(tables.ends), np.bool_)
    for row in range(len(holders)):
        for ticket in range(len(is_held)):
            is_held[ticket] |= holders[row, ticket] != FREE
    table = points_with_tickets(tables, is_held)
    taken, first, missing = np.zeros((1, 0), np.int16), 0, tables.scored_rules
    if passengers is not None:
        taken, first = _passenger_rows(as_rows(passengers, 2), players), _FIRST_PASSENGER
        missing &= ~_PASSENGERS_BIT
    if holdings is not None:
        taken, first, missing = _holding_rows(as_rows(holdings, 1)), 0, 0
    if missing == _PASSENGERS_BIT:
        raise FastTTRError("this board scores passengers, so passengers must be given")
    if missing:
        raise FastTTRError("this board has rules of its own that score, so holdings must be given")
    places = np.arange(first, first + taken.shape[1])
    outcome, _ = final_score_rows(
        graph, table, position, holders, builders, places, taken, totals, never_halt()
    )
    _raise_for(outcome)
    return shaped(totals, all_sizes)


@allocating
def _new_result(tables: Tables, position: Ints, players: int, count: int) -> Ints:
    if position.shape[1] != len(tables.routes):
        raise FastTTRError("owners must have one entry for each route")
    if not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be a number of players that the board allows")
    result = np.empty((count, players), np.int32)
    for row in range(count):
        result[row, 0] = PENDING
    return result


@kernel
def passengers(game: GameArray) -> NDArray[np.int8]:
    """The passengers that each seat has taken, as `Game.passengers` gives them: int8[players, 6].

    The columns are red, black, green, yellow, blue and white. All are 0 on a board without
    passengers. `game` is as for `jit.step`.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("germany"), 2)
    >>> jit.passengers(jit.new_game(board, 0)).tolist()
    [[0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]]
    """
    held = holdings_of_game(game)
    taken = np.empty((game[0].players, PASSENGER_KINDS), np.int8)
    for seat in range(len(taken)):
        for color in range(PASSENGER_KINDS):
            taken[seat, color] = held[_FIRST_PASSENGER + seat * PASSENGER_KINDS + color]
    return taken


@allocating
def _passenger_rows(passengers: Ints, players: int) -> Ints:
    if passengers.shape[1] != players or passengers.shape[2] != PASSENGER_KINDS:
        raise FastTTRError("passengers must have a row for each seat, and 6 columns")
    taken = np.empty((len(passengers), players * PASSENGER_KINDS), np.int16)
    for row in range(len(taken)):
        for seat in range(players):
            for color in range(PASSENGER_KINDS):
                if not 0 <= passengers[row, seat, color] <= _MOST_PASSENGERS:
                    raise FastTTRError("passengers holds a number that is negative or too large")
                taken[row, seat * PASSENGER_KINDS + color] = passengers[row, seat, color] | 0
    return taken


@allocating
def _holding_rows(holdings: Ints) -> Ints:
    if holdings.shape[1] != HOLDINGS_SIZE:
        raise FastTTRError("holdings must be as jit.holdings gives them")
    taken = np.empty(holdings.shape, np.int16)
    for row in range(len(taken)):
        for i in range(HOLDINGS_SIZE):
            taken[row, i] = holdings[row, i] | 0
    return taken


@allocating
def _nobody(size: int) -> Ints:
    row = np.empty((1, size), np.int8)
    for i in range(size):
        row[0, i] = FREE
    return row


@allocating
def _points_of(tables: Tables, is_wanted: Ints) -> Ints:
    """Each ticket's lowest points, which only the wanted ones are sure to have."""
    return points_with_tickets(tables, is_wanted)[len(tables.scoring) - len(is_wanted) :]


@allocating
def points_with_tickets(tables: Tables, is_wanted: Ints) -> Ints:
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
