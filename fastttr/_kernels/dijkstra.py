"""Shortest paths on any board, for any weights.

The tie rule: cities at equal distance are settled in order of id, and a city keeps the first
route that reached it, which among parallel routes is the one with the lowest id.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_CITIES, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._kernels.weights import Batch, weigh_row
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import lowest_bit, pick
from fastttr._runtime.masks import MASK_BITS, Mask, bit, without_lowest

FAR = 1 << 46
"""The distance of a city that has not been reached. The weights of a path must sum to less."""
NO_ROUTE = -1
EVERY_CITY = -1

# A heap entry holds a distance above a city, so that one comparison orders both.
_CITY_BITS = MAX_CITIES.bit_length()
_CITY_MASK = (1 << _CITY_BITS) - 1


class Search(NamedTuple):
    """The working memory of a search, and afterwards its result."""

    distance: Ints
    via: Ints
    """The route by which each city was reached."""
    wanted: Ints
    """1 for each city that the search must settle before it may stop."""
    heap: Ints


@allocating
def new_search(graph: Graph) -> Search:
    cities = len(graph.first_arc) - 1
    memory = np.empty(4 * cities + len(graph.arcs), np.int64)
    for city in range(cities):
        memory[2 * cities + city] = 0
    return Search(
        memory[:cities],
        memory[cities : 2 * cities],
        memory[2 * cities : 3 * cities],
        memory[3 * cities :],
    )


@inner
def _push(heap: Ints, size: int, entry: int) -> None:
    while size > 0 and heap[(size - 1) >> 1] > entry:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size] = entry


@inner
def _replace_top(heap: Ints, size: int) -> None:
    """Drop the top of a heap that has `size` entries without it."""
    entry = heap[size]
    place, child = 0, 1
    while child < size:
        child += heap[child + 1] < heap[child]
        if entry <= heap[child]:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = entry


@separate
@inner
def _settle(graph: Graph, weights: Ints, search: Search, size: int, wanted: int) -> None:
    distance, via, is_wanted, heap = search
    while size > 0:
        cost, city = heap[0] >> _CITY_BITS, heap[0] & _CITY_MASK
        size -= 1
        _replace_top(heap, size)
        if cost > distance[city]:
            continue
        wanted -= is_wanted[city]
        if wanted == 0:
            return
        for arc in range(graph.first_arc[city], graph.first_arc[city + 1]):
            neighbour, route = graph.arcs[arc].city, graph.arcs[arc].route
            further = cost + weights[route]
            if further >= cost and further < distance[neighbour]:
                distance[neighbour], via[neighbour] = further, route
                _push(heap, size, further << _CITY_BITS | neighbour)
                size += 1


@inner
def _settle_few(graph: Graph, weights: Ints, search: Search, frontier: Mask, wanted: int) -> None:
    """`_settle` for few cities. A scan without branches beats a heap, whose branches mispredict."""
    distance, via, is_wanted, _ = search
    while frontier:
        nearest, rest = FAR << _CITY_BITS, frontier
        while rest:
            city, rest = np.uint64(lowest_bit(rest)), without_lowest(rest)
            nearest = min(nearest, distance[city] << _CITY_BITS | np.int64(city))
        cost, city = nearest >> _CITY_BITS, np.uint64(nearest & _CITY_MASK)
        frontier ^= np.uint64(1) << city
        wanted -= is_wanted[city]
        if wanted == 0:
            return
        first, last = (
            np.uint32(graph.first_arc[city]),
            np.uint32(graph.first_arc[city + np.uint64(1)]),
        )
        for arc in range(first, last):
            neighbour, route = np.uint32(graph.arcs[arc].city), np.uint32(graph.arcs[arc].route)
            further, known = cost + weights[route], distance[neighbour]
            is_nearer = (further >= cost) & (further < known)
            distance[neighbour] = pick(is_nearer, further, known)
            via[neighbour] = pick(is_nearer, route, via[neighbour])
            frontier |= np.uint64(is_nearer) << neighbour


@separate
@inner
def search_from(graph: Graph, weights: Ints, start: int, wanted: int, search: Search) -> None:
    """Search until the `wanted` marked cities are settled, or EVERY_CITY."""
    for city in range(len(search.distance)):
        search.distance[city] = FAR
    search.distance[start], search.via[start], search.heap[0] = 0, NO_ROUTE, start
    if len(search.distance) <= MASK_BITS:
        _settle_few(graph, weights, search, bit(start), wanted)
    else:
        _settle(graph, weights, search, 1, wanted)


@inner
def spread(graph: Graph, weights: Ints, search: Search) -> None:
    """Search from every city whose distance is set, starting at that distance."""
    size = 0
    for city in range(len(search.distance)):
        search.via[city] = NO_ROUTE
        if search.distance[city] < FAR:
            _push(search.heap, size, search.distance[city] << _CITY_BITS | city)
            size += 1
    _settle(graph, weights, search, size, EVERY_CITY)


@inner
def across(graph: Graph, route: int, city: int) -> int:
    """The city at the other end of a route."""
    other: int = graph.routes[route].city_a + graph.routes[route].city_b - city
    return other


@inner
def find_path(graph: Graph, weights: Ints, start: int, end: int, search: Search, path: Ints) -> int:
    """Put the routes from `end` back to `start` in `path`. Returns their number, or NO_ROUTE."""
    search.wanted[end] = 1
    search_from(graph, weights, start, 1, search)
    search.wanted[end] = 0
    if search.distance[end] == FAR:
        return NO_ROUTE
    count = 0
    while end != start:
        path[count] = search.via[end]
        end = across(graph, path[count], end)
        count += 1
    return count


@kernel
def one_path(graph: Graph, weights: Ints, start: int, end: int, path: Ints) -> int:
    """`find_path`, for callers in Python."""
    return find_path(graph, weights, start, end, new_search(graph), path)


@kernel
def pair_costs(graph: Graph, pairs: NDArray[Any], batch: Batch, costs: Ints, halt: Ints) -> bool:
    """Give each column of `costs` its cheapest pair. False if an owner is out of range."""
    search = new_search(graph)
    weights = np.empty(len(graph.routes), np.int64)
    for row in range(len(costs)):
        if not weigh_row(graph, batch, row, weights):
            return False
        for column in range(costs.shape[1]):
            costs[row, column] = UNREACHABLE
        first = 0
        while first < len(pairs) and not halted(halt):
            first = _costs_from(graph, weights, pairs, first, search, costs[row])
    return True


@inner
def _costs_from(
    graph: Graph, weights: Ints, pairs: NDArray[Any], first: int, search: Search, costs: Ints
) -> int:
    """Answer the pairs that share the start of pairs[first]. Returns the index of the next."""
    start = pairs[first].start
    last, wanted = first, 0
    while last < len(pairs) and pairs[last].start == start:
        wanted += 1 - search.wanted[pairs[last].end]
        search.wanted[pairs[last].end] = 1
        last += 1
    search_from(graph, weights, start, wanted, search)
    for i in range(first, last):
        search.wanted[pairs[i].end] = 0
        costs[pairs[i].column] = min(search.distance[pairs[i].end], costs[pairs[i].column])
    return last
