"""The gate between the values of users' compiled code and the kernels."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._game.layout import PLAYER_BITS, BoardRecord, ViewRecord
from fastttr._jit.tables import Tables, graph_in
from fastttr._kernels.twins import NO_TWIN, blocking_twin
from fastttr._kernels.weights import Batch, dearest_network
from fastttr._queries.inputs import WEIGHT_VALUES
from fastttr._runtime.compiler import allocating, inlined, inner
from fastttr._runtime.vectors import CUT_OFF

_TOO_DEAR = (
    f"the weights are too big: each city's dearest route must add up to less than {UNREACHABLE:,}"
)
_NO_PLAYERS = (
    "players must be the number of players, not 0: a claimed route has a free twin, which is "
    "closed only in a game of few players"
)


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
    tables: Tables, owners: Ints, player: int, players: int, weights: Ints | None
) -> Batch:
    if len(owners) != len(tables.routes):
        raise FastTTRError("owners must have one entry for each route")
    if players != 0 and not tables.min_players <= players <= tables.max_players:
        raise FastTTRError("players must be 0, or a number of players that the board allows")
    if not 0 <= player < (players if players else MAX_SEATS):
        raise FastTTRError("player is not a seat at this table")
    position, seat = np.empty((1, len(owners)), np.int8), np.empty(1, np.int8)
    valid = True
    for route in range(len(owners)):
        valid &= (owners[route] >= FREE) & (owners[route] <= OTHER)
        position[0, route] = owners[route] | 0  # Floats have no `|`, so they do not compile.
    if not valid:
        raise FastTTRError("owners holds a value that is not FREE, a seat or OTHER")
    seat[0] = player | 0
    close_twins = _closes_twins(tables, position[0], seat[0], players)
    if weights is None:
        return Batch(position, seat, close_twins, np.empty((0, 0), np.int32), tables.fits_bytes)
    prices, dearest = prices_of(graph_in(tables), weights)
    return Batch(position, seat, close_twins, prices, dearest < CUT_OFF)


@inner
def _closes_twins(tables: Tables, owners: Ints, seat: int, players: int) -> bool:
    """With 0 for `players`, the answer must hold for every number that the board allows."""
    if players:
        return players < tables.double_routes_from
    if twins_depend_on_players(tables):
        routes = tables.routes
        for route in range(len(owners)):
            if (
                owners[route] == FREE
                and blocking_twin(routes, owners, route, seat, True) != NO_TWIN
                and blocking_twin(routes, owners, route, seat, False) == NO_TWIN
            ):
                raise FastTTRError(_NO_PLAYERS)
    return tables.max_players < tables.double_routes_from


@inner
def twins_depend_on_players(tables: Tables) -> bool:
    return tables.min_players < tables.double_routes_from <= tables.max_players


@allocating
def prices_of(graph: Graph, weights: Ints) -> tuple[Ints, int]:
    """The weights as int32[1, routes], and a cost that no network passes."""
    if len(weights) != len(graph.routes):
        raise FastTTRError("weights must have one entry for each route")
    prices = np.empty((1, len(weights)), np.int32)
    for route in range(len(weights)):
        if not 0 <= weights[route] < UNREACHABLE or weights[route] != int(weights[route]):
            raise FastTTRError(WEIGHT_VALUES)
        prices[0, route] = weights[route]
    dearest = dearest_network(graph, prices[0])
    if dearest >= UNREACHABLE:
        raise FastTTRError(_TOO_DEAR)
    return prices, dearest


@allocating
def ticket_row(tables: Tables, tickets: Ints) -> Ints:
    row = np.empty((1, len(tickets)), np.int64)
    for i in range(len(tickets)):
        if not NO_TICKET <= tickets[i] < len(tables.ends):
            raise FastTTRError("a ticket id is not in the deck, and is not -1")
        row[0, i] = tickets[i] | 0
    return row


@inner
def checked_seed(seed: int) -> np.uint64:
    if seed >> 0 < 0:  # Floats have no `>>`, so they do not compile.
        raise FastTTRError("a seed must not be negative")
    return np.uint64(seed)
