"""Questions about hands' cheapest networks, on any board: costs, routes, detours and losses."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, OTHER, UNREACHABLE
from fastttr._graph.dijkstra import cut_off_tickets
from fastttr._graph.forests import (
    NO_TREE,
    PAST_THE_LIMIT,
    SMALL_HAND,
    exact_network,
    row_draw_costs,
)
from fastttr._graph.programs import Programs
from fastttr._graph.tree_draws import is_one_hand, tree_draw_costs
from fastttr._graph.twins import NO_TWIN, next_lost
from fastttr._graph.weights import (
    Batch,
    dearest_network,
    one_row,
    row_of,
    weigh_row,
)
from fastttr._runtime.compiler import allocating, inner, kernel, portable, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.vectors import LANES

NO_ROW = -1
ZERO_BESIDE_HUGE = (
    "on a board this big, routes cannot be listed under weights that mix 0 with such large "
    "numbers; scale them down"
)

_ROW, _ROUTE = range(2)
"""The columns of a list of opponents' claims."""
_MANY_DRAWS = 16 * LANES
_DETOURS_AT_ONCE = 8 * LANES
_DETOUR_ENTRIES = 1 << 20
"""The most owners that the positions of a round of detours may hold."""


@portable
def wants_trees(tickets: int, sharing: int) -> bool:
    """Whether the tree program is quickest, where so many draws share one hand and position."""
    return tickets > SMALL_HAND or (tickets == SMALL_HAND and sharing >= _MANY_DRAWS)


@allocating
def subset_costs(
    programs: Programs, batch: Batch, draws: Ints, held: Ints, costs: Ints, halt: Ints
) -> None:
    """`tree_draw_costs` or `row_draw_costs`, for checked input."""
    sharing = len(costs) if is_one_hand(batch, held) else 0
    if programs.trees.cells and wants_trees(draws.shape[1] + held.shape[1], sharing):
        tree_draw_costs(programs, batch, draws, held, costs, np.empty((0, 0), np.bool_), halt)
    else:
        row_draw_costs(programs.graph, programs.ends, batch, draws, held, costs, halt)


@separate
@kernel
def network_rows(programs: Programs, batch: Batch, held: Ints, routes: Ints, halt: Ints) -> int:
    """Mark each row's free routes, for checked input. Gives a row past the limit, or NO_ROW."""
    batch = _without_zero_prices(programs.graph, batch)
    if programs.trees.cells:
        costs = np.empty((len(routes), 1), np.int32)
        tree_draw_costs(programs, batch, np.empty((1, 0), np.int64), held, costs, routes, halt)
        for row in range(len(costs)):
            if costs[row, 0] == PAST_THE_LIMIT:
                return row
        return NO_ROW
    weights = np.empty(len(programs.graph.routes), np.int64)
    for row in range(len(routes)):
        weigh_row(programs.graph, batch, row, weights)
        hand = held[row_of(held, row)]
        is_exact = exact_network(programs.graph, weights, programs.ends, hand, routes[row], halt)
        if halted(halt) or not is_exact:
            return row
        for route in range(len(weights)):
            routes[row, route] &= weights[route] > 0
    return NO_ROW


@kernel
def can_count_routes(cities: int, dearest: int) -> bool:
    """Whether one weight can hold a network's cost, and below that its number of routes."""
    return (dearest + 1) * cities < NO_TREE


@allocating
def _without_zero_prices(graph: Graph, batch: Batch) -> Batch:
    """A route that costs nothing must still be claimed, so a row with one counts routes too."""
    prices, fits_bytes, cities = batch.prices.copy(), batch.fits_bytes, len(graph.first_arc) - 1
    for row in range(len(prices)):
        has_zero = False
        for route in range(prices.shape[1]):
            has_zero |= prices[row, route] == 0
        if has_zero:
            if not can_count_routes(cities, dearest_network(graph, prices[row])):
                raise FastTTRError(ZERO_BESIDE_HUGE)
            fits_bytes = False
            for route in range(prices.shape[1]):
                prices[row, route] = prices[row, route] * cities + 1
    return Batch(batch.owners, batch.seats, batch.close_twins, prices, fits_bytes)


@separate
@kernel
def detour_rows(programs: Programs, batch: Batch, held: Ints, detours: Ints, halt: Ints) -> int:
    """Fill `detours` [n, routes], for checked input. Gives a row past the limit, or NO_ROW."""
    graph, routes = programs.graph, np.zeros(detours.shape, np.bool_)
    refused = network_rows(programs, batch, held, routes, halt)
    at_once = max(1, min(_DETOURS_AT_ONCE, _DETOUR_ENTRIES // len(graph.routes)))
    claims, count = np.empty((at_once, 2), np.int64), 0
    for row in range(len(detours)):
        cost = _cost_of(graph, batch, row, routes[row])
        owners = batch.owners[row_of(batch.owners, row)]
        for route in range(len(owners)):
            detours[row, route] = cost
            if owners[route] == FREE and _hurts(graph, routes[row], route, batch.close_twins):
                claims[count, _ROW], claims[count, _ROUTE] = row, route
                count += 1
            is_last = row == len(detours) - 1 and route == len(owners) - 1
            if count == len(claims) or (is_last and count > 0):
                if refused != NO_ROW or halted(halt):
                    return refused
                refused = _cost_claims(programs, batch, held, claims[:count], detours, halt)
                count = 0
    return refused


@inner
def _cost_of(graph: Graph, batch: Batch, row: int, network: Ints) -> int:
    cost = 0
    for route in range(len(network)):
        if network[route] and len(batch.prices):
            cost += batch.prices[row_of(batch.prices, row), route]
        elif network[route]:
            cost += graph.routes[route].length
    return cost


@inner
def _hurts(graph: Graph, network: Ints, route: int, close_twins: bool) -> bool:
    """Whether claiming this route takes one of the network's. If not, the network still stands."""
    lost = route
    while lost != NO_TWIN and not network[lost]:
        lost = next_lost(graph.routes, route, lost, close_twins)
    return lost != NO_TWIN


@allocating
def _cost_claims(
    programs: Programs, batch: Batch, held: Ints, claims: Ints, detours: Ints, halt: Ints
) -> int:
    """Solve again with each of these routes claimed by an opponent."""
    graph, count = programs.graph, len(claims)
    prices = _rows_for(batch.prices, claims) if len(batch.prices) > 1 else batch.prices
    owners, seats = _rows_for(batch.owners, claims), np.empty(count, np.int8)
    for i in range(count):
        owners[i, claims[i, _ROUTE]] = OTHER
        seats[i] = batch.seats[row_of(batch.seats, claims[i, _ROW])]
    after, hands = (
        Batch(owners, seats, batch.close_twins, prices, batch.fits_bytes),
        _rows_for(held, claims),
    )
    costs, lost = np.empty((count, 1), np.int32), np.empty(hands.shape, np.bool_)
    subset_costs(programs, after, np.empty((1, 0), np.int64), hands, costs, halt)
    cut_off_tickets(graph, programs.ends, after, hands, lost)
    lost_before = np.empty((1, hands.shape[1]), np.bool_)
    for i in range(count):
        row = claims[i, _ROW]
        if costs[i, 0] == PAST_THE_LIMIT:
            return int(row)
        if i == 0 or row != claims[i - 1, _ROW]:
            cut_off_tickets(
                graph, programs.ends, one_row(batch, row), hands[i : i + 1], lost_before
            )
        for ticket in range(hands.shape[1]):
            if lost[i, ticket] and not lost_before[0, ticket]:
                costs[i, 0] = UNREACHABLE
        detours[row, claims[i, _ROUTE]] = costs[i, 0]
    return NO_ROW


@allocating
def _rows_for(rows: Ints, claims: Ints) -> Ints:
    copies = np.empty((len(claims), rows.shape[1]), rows.dtype)
    for i in range(len(claims)):
        source = rows[row_of(rows, claims[i, _ROW])]
        for column in range(len(source)):
            copies[i, column] = source[column]
    return copies
