"""A compiled board as one flat tuple, and the gate between users' values and the kernels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError
from fastttr._base.values import yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, MAX_DRAW, MAX_SEATS, NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.holdings import terms_of
from fastttr._game.layout import PLAYER_BITS, BoardRecord, ViewRecord
from fastttr._game.setup import board_mark
from fastttr._graph.elimination import Program, SpreadProgram, TicketProgram
from fastttr._graph.ends import Aims, Ends
from fastttr._graph.keeping import Stakes
from fastttr._graph.programs import Programs, programs_of
from fastttr._graph.tree_program import TreeProgram
from fastttr._graph.twins import NO_DOUBT, first_doubt, has_few_players
from fastttr._graph.weights import Batch, dearest_network
from fastttr._jit.batches import as_rows, owner_rows
from fastttr._queries.choices import aims_of, long_tickets_of
from fastttr._queries.inputs import WEIGHT_VALUES
from fastttr._rules.worth import points_table
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.vectors import CUT_OFF
from fastttr._values.draw_values import route_terms
from fastttr._values.model import built_in_network

_TOO_DEAR = (
    f"the weights are too big: each city's dearest route must add up to less than {UNREACHABLE:,}"
)
_TOO_MANY_DRAWN = f"a draw has at most {MAX_DRAW} tickets"
_BAD_TRAINS = f"trains must be 0 to {UNREACHABLE - 1:,}"
_NO_PLAYERS = (
    "players must be the number of players, not 0: a claimed route has a free twin, which is "
    "closed only in a game of few players"
)


# It is flat, because Numba cannot pass a nested tuple into a `prange` loop.
class Tables(NamedTuple):
    """A compiled board. Its fields are private, and may change in any release.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> isinstance(jit.tables(usa), jit.Tables)
    True
    """

    # The Graph, and the tickets.
    first_arc: Ints
    arcs: NDArray[Any]
    routes: NDArray[Any]
    ends: Ints
    pairs: NDArray[Any]
    # The Aims.
    first_aim: Ints
    aim_extra: Ints
    aim_choice: Ints
    aim_ends: Ints
    # The Ends.
    ticket_ends: Ints
    first_area: int
    first_city: Ints
    end_cities: Ints
    # The TicketProgram.
    ticket_cell_bytes: int
    ticket_links: NDArray[Any]
    ticket_runs: NDArray[Any]
    ticket_steps: NDArray[Any]
    answers: Ints
    # The SpreadProgram.
    path_cell_bytes: int
    path_links: NDArray[Any]
    shortcut_runs: NDArray[Any]
    shortcut_steps: NDArray[Any]
    spread_runs: NDArray[Any]
    spread_steps: NDArray[Any]
    # The TreeProgram.
    tree_cells: int
    tree_runs: NDArray[Any]
    tree_steps: NDArray[Any]
    traced_steps: NDArray[Any]
    # The rules.
    scoring: Ints
    is_long: Ints
    fits_bytes: bool
    min_players: int
    max_players: int
    double_routes_from: int
    later_tickets: int
    later_keep: int
    mixed_tickets: bool
    most_long_kept: int
    terms: NDArray[Any]
    scored_rules: int
    """A bit for each of the maps' rules whose holdings the scores need."""
    board_mark: int
    # The rest of the Model of draws.
    prices: NDArray[Any]
    is_tunnel: Ints
    trains: int
    last_round_trains: int
    first_keep: int
    value_network: NDArray[Any]


def new_tables(board: Board, *, large_hands: bool = True) -> Tables:
    compiled, rules = require_board(board)._compiled, board.rules
    programs, with_trees = programs_of(compiled), yes_or_no(large_hands, "large_hands")
    _, ends, paths, trees = programs.with_trees if with_trees else programs.without_trees
    if programs.fits_lanes:
        paths = programs.spread_program  # Batches of small hands need it, and no tree program.
    tickets, aims = programs.ticket_program, aims_of(board)
    fields: tuple[Any, ...] = (
        *compiled.graph,
        compiled.tickets,
        programs.ticket_pairs,
        *(aims.first, aims.extra, aims.choice, aims.ends.of_ticket),
        *ends,
        *(tickets.cell_bytes, tickets.link_routes, *tickets.program, tickets.answers),
        *(paths.cell_bytes, paths.link_routes, *paths.shortcuts, *paths.spread),
        *trees,
        frozen(points_table(board).copy()),
        long_tickets_of(board),
        compiled.heaviest_forest < CUT_OFF,
        rules.min_players,
        rules.max_players,
        rules.double_routes_from,
        rules.later_tickets,
        rules.later_keep,
        rules.mixed_tickets,
        rules.most_long_kept,
        frozen(terms_of(board, rules.max_players)),
        sum(1 << rule.number for rule in board._map_rules if rule.scored(board, MAX_SEATS)),
        board_mark(board),
        *route_terms(board),
        rules.trains,
        rules.last_round_trains,
        rules.first_keep,
        built_in_network(),
    )
    return Tables(*fields)


@allocating
def graph_in(tables: Tables) -> Graph:
    return Graph(tables.first_arc, tables.arcs, tables.routes)


@allocating
def ticket_program_in(tables: Tables) -> TicketProgram:
    program = Program(tables.ticket_runs, tables.ticket_steps)
    return TicketProgram(tables.ticket_cell_bytes, tables.ticket_links, program, tables.answers)


@allocating
def programs_in(tables: Tables) -> Programs:
    shortcuts = Program(tables.shortcut_runs, tables.shortcut_steps)
    spread = Program(tables.spread_runs, tables.spread_steps)
    paths = SpreadProgram(tables.path_cell_bytes, tables.path_links, shortcuts, spread)
    trees = TreeProgram(tables.tree_cells, tables.tree_runs, tables.tree_steps, tables.traced_steps)
    ends = Ends(tables.ticket_ends, tables.first_area, tables.first_city, tables.end_cities)
    return Programs(graph_in(tables), ends, paths, trees)


@allocating
def stakes_in(tables: Tables, points: Ints, keep_at_least: int) -> Stakes:
    ends = Ends(tables.aim_ends, tables.first_area, tables.first_city, tables.end_cities)
    aims = Aims(tables.first_aim, tables.aim_extra, tables.aim_choice, ends)
    return Stakes(points, tables.is_long, aims, keep_at_least, tables.most_long_kept)


# The gate between the values of users' compiled code and the kernels. It takes one value or a
# batch, and gives rows.


@inlined
def check_view(board: BoardRecord, view: ViewRecord) -> None:
    if view.table.mark != board.mark:
        raise FastTTRError("this view is of another board, deck, rules or number of players")


@inlined
def check_tables(tables: Tables, view: ViewRecord) -> None:
    if view.table.mark >> PLAYER_BITS != tables.board_mark:
        raise FastTTRError("these tables are of another board, deck or rules than the view")


@allocating
def position_of(
    tables: Tables, owners: Ints, player: int | Ints, players: int, weights: Ints | None
) -> Batch:
    """The batch axes must have passed `row_count`."""
    position, given = owner_rows(owners), as_rows(player, 0)
    if position.shape[1] != len(tables.routes):
        raise FastTTRError("owners must have one entry for each route")
    if players != 0 and not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be 0, or a number of players that the board allows")
    seats = np.empty(len(given), np.int8)
    for row in range(len(seats)):
        if not 0 <= given[row] < (players if players else MAX_SEATS):
            raise FastTTRError("player is not a seat at this table")
        seats[row] = given[row] | 0  # Floats have no `|`, so they do not compile.
    if not _are_owners(position.reshape(position.size)):
        raise FastTTRError("owners holds a value that is not FREE, a seat or OTHER")
    if players == 0 and twins_depend_on_players(tables) and len(position) and len(seats):
        row, _ = first_doubt(tables.routes, position, seats, tables.double_routes_from)
        if row != NO_DOUBT:
            raise FastTTRError(_NO_PLAYERS)
    # With 0 for `players`, a claim closes its twins only if it does so at every table.
    most = players if players else tables.max_players
    close_twins = has_few_players(most, tables.double_routes_from)
    if weights is None:
        return Batch(position, seats, close_twins, np.empty((0, 0), np.int32), tables.fits_bytes)
    prices, dearest = _price_rows(graph_in(tables), as_rows(weights, 1))
    return Batch(position, seats, close_twins, prices, dearest < CUT_OFF)


@hot
@separate
@inner
def _are_owners(owners: Ints) -> bool:
    highest = np.uint8(0)
    for i in range(len(owners)):
        highest = max(highest, np.uint8(owners[i] - FREE))  # Anything below FREE wraps round.
    return bool(highest <= OTHER - FREE)


@inner
def twins_depend_on_players(tables: Tables) -> bool:
    return tables.min_players < tables.double_routes_from <= tables.max_players


@allocating
def prices_of(graph: Graph, weights: Ints) -> tuple[Ints, int]:
    """The weights as int32[1, routes], and a cost that no network passes."""
    return _price_rows(graph, weights[np.newaxis])


@allocating
def _price_rows(graph: Graph, weights: Ints) -> tuple[Ints, int]:
    if weights.shape[1] != len(graph.routes):
        raise FastTTRError("weights must have one entry for each route")
    prices, dearest = np.empty(weights.shape, np.int32), 0
    for row in range(len(weights)):
        for route in range(weights.shape[1]):
            weight = weights[row, route]
            if not 0 <= weight < UNREACHABLE or weight != int(weight):
                raise FastTTRError(WEIGHT_VALUES)
            prices[row, route] = weight
        dearest = max(dearest, dearest_network(graph, prices[row]))
    if dearest >= UNREACHABLE:
        raise FastTTRError(_TOO_DEAR)
    return prices, dearest


@allocating
def ticket_rows(tables: Tables, tickets: Ints) -> Ints:
    given = as_rows(tickets, 1)
    rows = np.empty(given.shape, np.int64)
    for row in range(len(rows)):
        for i in range(rows.shape[1]):
            if not NO_TICKET <= given[row, i] < len(tables.ends):
                raise FastTTRError("a ticket id is not in the deck, and is not -1")
            rows[row, i] = given[row, i] | 0
    return rows


@allocating
def draw_rows(tables: Tables, draws: Ints) -> Ints:
    rows = ticket_rows(tables, draws)
    if rows.shape[1] > MAX_DRAW:
        raise FastTTRError(_TOO_MANY_DRAWN)
    return rows


@allocating
def train_rows(trains: int | Ints) -> Ints:
    given = as_rows(trains, 0)
    rows = np.empty(len(given), np.int64)
    for row in range(len(rows)):
        if not 0 <= given[row] < UNREACHABLE:
            raise FastTTRError(_BAD_TRAINS)
        rows[row] = given[row] | 0
    return rows


@inner
def checked_seed(seed: int) -> np.uint64:
    if seed >> 0 < 0:  # Floats have no `>>`, so they do not compile.
        raise FastTTRError("a seed must not be negative")
    return np.uint64(seed)
