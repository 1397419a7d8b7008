"""A good network for any number of tickets and any route weights, with no proof that it is best.

Tickets are laid one by one along shortest paths on which earlier tickets' routes are free. Then
each route in turn is closed and its tickets are laid again; a change is kept if it is cheaper.
"""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._graph.dijkstra import NO_ROUTE, Search, find_path, new_search
from fastttr._graph.weights import CLOSED
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.halting import halted

_NOT_LIFTED = -2


class Layout(NamedTuple):
    """The working memory of `lay_tickets`, and afterwards its result."""

    uses: Ints
    """How many tickets' paths take each route."""
    prices: Ints
    """What each route costs the next ticket."""
    paths: Ints
    sizes: Ints
    """The number of routes in each ticket's row of `paths`; NO_ROUTE if it is cut off."""
    old_paths: Ints
    old_sizes: Ints


@allocating
def new_layout(graph: Graph, tickets: int) -> Layout:
    routes, cities = len(graph.routes), len(graph.first_arc) - 1
    return Layout(
        np.empty(routes, np.int64),
        np.empty(routes, np.int64),
        np.empty((tickets, cities), np.int32),
        np.empty(tickets, np.int64),
        np.empty((tickets, cities), np.int32),
        np.empty(tickets, np.int64),
    )


@kernel
def good_network(
    graph: Graph, weights: Ints, ends: Ints, starts: int, chosen: Ints, halt: Ints
) -> None:
    """Mark the cheapest of `starts` networks, each begun with another ticket and then improved."""
    search, layout = new_search(graph), new_layout(graph, len(ends))
    best = -1
    for start in range(starts):
        cost = lay_tickets(graph, weights, ends, start * len(ends) // starts, search, layout, halt)
        saved = 1
        while saved and not halted(halt):
            saved = improve(graph, weights, ends, search, layout, halt)
            cost -= saved
        if best < 0 or cost < best:
            best = cost
            for route in range(len(chosen)):
                chosen[route] = layout.uses[route] > 0


@inner
def lay_tickets(
    graph: Graph, weights: Ints, ends: Ints, first: int, search: Search, layout: Layout, halt: Ints
) -> int:
    """Lay every pair of `ends`, going round from `first`. Returns the network's weight."""
    for route in range(len(weights)):
        layout.uses[route], layout.prices[route] = 0, weights[route]
    cost = 0
    for i in range(len(ends)):
        cost += _lay(graph, weights, ends, (first + i) % len(ends), search, layout, halt)
    return cost


@inner
def improve(
    graph: Graph, weights: Ints, ends: Ints, search: Search, layout: Layout, halt: Ints
) -> int:
    """Try once to do without each route of the network. Returns the weight saved."""
    saved = 0
    for route in range(len(weights)):
        if layout.uses[route] and weights[route] > 0 and not halted(halt):
            saved += _try_without(graph, weights, ends, route, search, layout, halt)
    return saved


@inner
def _try_without(
    graph: Graph, weights: Ints, ends: Ints, route: int, search: Search, layout: Layout, halt: Ints
) -> int:
    saved = 0
    for ticket in range(len(ends)):
        layout.old_sizes[ticket] = _NOT_LIFTED
        for i in range(layout.sizes[ticket]):
            layout.old_paths[ticket, i] = layout.paths[ticket, i]
            if layout.paths[ticket, i] == route:
                layout.old_sizes[ticket] = layout.sizes[ticket]
        if layout.old_sizes[ticket] != _NOT_LIFTED:
            saved -= _count_path(weights, ticket, -1, layout)
    layout.prices[route] = CLOSED
    complete = True
    for ticket in range(len(ends)):
        if layout.old_sizes[ticket] != _NOT_LIFTED:
            saved -= _lay(graph, weights, ends, ticket, search, layout, halt)
            complete &= layout.sizes[ticket] != NO_ROUTE
    layout.prices[route] = weights[route]
    if complete and saved > 0:
        return saved
    for ticket in range(len(ends)):
        if layout.old_sizes[ticket] != _NOT_LIFTED:
            _count_path(weights, ticket, -1, layout)
            layout.sizes[ticket] = layout.old_sizes[ticket]
            for i in range(layout.sizes[ticket]):
                layout.paths[ticket, i] = layout.old_paths[ticket, i]
            _count_path(weights, ticket, 1, layout)
    return 0


@inner
def _lay(
    graph: Graph, weights: Ints, ends: Ints, ticket: int, search: Search, layout: Layout, halt: Ints
) -> int:
    layout.sizes[ticket] = NO_ROUTE
    if not halted(halt):
        start, end, path = ends[ticket, 0], ends[ticket, 1], layout.paths[ticket]
        layout.sizes[ticket] = find_path(graph, layout.prices, start, end, search, path)
    return _count_path(weights, ticket, 1, layout)


@inner
def _count_path(weights: Ints, ticket: int, change: int, layout: Layout) -> int:
    """Add a ticket's path to the network, or lift it. Returns the change in weight."""
    cost = 0
    for i in range(layout.sizes[ticket]):
        route = layout.paths[ticket, i]
        layout.uses[route] += change
        price = 0 if layout.uses[route] else weights[route]
        cost += layout.prices[route] - price
        layout.prices[route] = price
    return cost
