"""A position as one weight per route, and the groups of cities that routes join."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import FREE, OTHER
from fastttr._graph.twins import mark_closed_twins
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.vectors import CUT_OFF

CLOSED = -1
"""The weight of a route that the player cannot use. Their own routes weigh 0."""
ANY_WEIGHT = 1 << 62


class Batch(NamedTuple):
    """Positions, as the batch kernels take them. An array with a single row serves all the rows."""

    owners: Ints
    seats: Ints
    close_twins: bool
    prices: Ints
    """What each free route costs: int32, or uint8 for the lanes. With no rows, its length."""
    fits_bytes: bool
    """Whether every path and network is sure to cost less than CUT_OFF."""


@inner
def row_of(rows: Ints, row: int) -> int:
    """Where a row of the batch lies in an array that may have only one."""
    return min(row, len(rows) - 1)


@allocating
def one_row(batch: Batch, row: int) -> Batch:
    owner, seat = row_of(batch.owners, row), row_of(batch.seats, row)
    price = max(0, row_of(batch.prices, row))
    return Batch(
        batch.owners[owner : owner + 1],
        batch.seats[seat : seat + 1],
        batch.close_twins,
        batch.prices[price : price + 1],
        batch.fits_bytes,
    )


@allocating
def with_byte_prices(batch: Batch) -> Batch:
    """The batch for the lanes, where a price that is too big saturates."""
    prices = np.empty(batch.prices.shape, np.uint8)
    for row in range(len(prices)):
        for route in range(batch.prices.shape[1]):
            prices[row, route] = min(batch.prices[row, route], CUT_OFF)
    return Batch(batch.owners, batch.seats, batch.close_twins, prices, batch.fits_bytes)


@kernel
def dearest_network(graph: Graph, prices: Ints) -> int:
    """No path or network costs more than this: the sum of each city's dearest route."""
    total = 0
    for city in range(len(graph.first_arc) - 1):
        dearest = 0
        for arc in range(graph.first_arc[city], graph.first_arc[city + 1]):
            dearest = max(dearest, prices[graph.arcs[arc].route])
        total += dearest
    return total


@inner
def weigh_row(graph: Graph, batch: Batch, row: int, weights: Ints) -> bool:
    """`weigh_routes` for a row of a batch, with the free routes at their prices."""
    owners, seat = batch.owners[row_of(batch.owners, row)], batch.seats[row_of(batch.seats, row)]
    valid = weigh_routes(graph, owners, seat, batch.close_twins, weights)
    if len(batch.prices):
        prices = batch.prices[row_of(batch.prices, row)]
        for route in range(len(weights)):
            weights[route] = prices[route] if weights[route] > 0 else weights[route]
    return valid


@kernel
def weigh_routes(graph: Graph, owners: Ints, seat: int, close_twins: bool, weights: Ints) -> bool:
    """Fill `weights` with the cars that each route takes. False if an owner is out of range."""
    routes = graph.routes
    valid = True
    for route in range(len(owners)):
        owner = owners[route]
        valid &= (owner >= FREE) & (owner <= OTHER)
        # Arithmetic, because branches on random owners are mispredicted.
        is_free = owner == FREE
        weights[route] = routes[route].length * is_free + CLOSED * ((owner != seat) & ~is_free)
    if close_twins:
        mark_closed_twins(routes, owners, weights, CLOSED)
    return valid


@inner
def leader_of(leaders: Ints, city: int) -> int:
    while leaders[city] != city:
        leaders[city] = leaders[leaders[city]]
        city = leaders[city]
    return city


@kernel
def label_groups(graph: Graph, weights: Ints, heaviest: int, leaders: Ints) -> None:
    """Label each city with the lowest city that open routes up to this weight join it to."""
    for city in range(len(leaders)):
        leaders[city] = city
    for route in range(len(weights)):
        if 0 <= weights[route] <= heaviest:
            a = leader_of(leaders, graph.routes[route].city_a)
            b = leader_of(leaders, graph.routes[route].city_b)
            leaders[max(a, b)] = min(a, b)
    for city in range(len(leaders)):
        leaders[city] = leaders[leaders[city]]
