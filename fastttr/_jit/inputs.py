"""The gate between the values of users' compiled code and the kernels."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.constants import FREE, MAX_SEATS, NO_TICKET, OTHER, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._jit.tables import Tables, graph_in
from fastttr._kernels.twins import has_few_players
from fastttr._kernels.weights import Batch, dearest_network
from fastttr._queries.inputs import WEIGHT_VALUES
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.vectors import CUT_OFF

_TOO_DEAR = (
    f"the weights are too big: each city's dearest route must add up to less than {UNREACHABLE:,}"
)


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
    close_twins = has_few_players(players, tables.double_routes_from)
    if weights is None:
        return Batch(position, seat, close_twins, np.empty((0, 0), np.int32), tables.fits_bytes)
    prices, dearest = prices_of(graph_in(tables), weights)
    return Batch(position, seat, close_twins, prices, dearest < CUT_OFF)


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
