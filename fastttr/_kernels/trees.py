"""The cheapest tree for every set of some endpoints, by Dreyfus-Wagner.

A table has a row for each set of endpoints, and in it an entry for each city: the cheapest tree
that joins the set and the city. A row is the best split of its set at each city, spread along
shortest paths. The last endpoint needs no rows, since its trees are read off at its own city.

An endpoint that is an area starts at all of its cities, and is read off at the cheapest.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.graph import Graph
from fastttr._kernels.dijkstra import FAR, NO_ROUTE, Search, across, spread
from fastttr._kernels.ends import cheapest_city
from fastttr._programs.ends import Ends
from fastttr._runtime.compiler import allocating, hot, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.lanes import least, load, new_cells, plus, splat, store
from fastttr._runtime.vectors import CUT_OFF, LANES

NO_TREE = (1 << 30) - 1
"""The cost of a set that cannot be joined. Two of them add up within an int32."""


@inner
def fill_byte_distances(graph: Graph, weights: Ints, distances: Ints) -> None:
    """Floyd-Warshall for a board of at most LANES cities, with one cell for each."""
    cities = len(graph.first_arc) - 1
    for city in range(cities):
        store(distances, city * LANES, splat(CUT_OFF))
        distances[city * LANES + city] = 0
    for route in range(len(weights)):
        a, b = graph.routes[route].city_a, graph.routes[route].city_b
        weight = min(distances[a * LANES + b], weights[route] & CUT_OFF)  # CLOSED is CUT_OFF.
        distances[a * LANES + b] = distances[b * LANES + a] = weight
    for pivot in range(cities):
        onward = load(distances, pivot * LANES)
        for city in range(cities):
            # The matrix is symmetric, so the pivot's own row also holds the way to it.
            through = plus(splat(distances[np.uint64(pivot * LANES + city)]), onward)
            store(distances, city * LANES, least(through, load(distances, city * LANES)))


@allocating
def byte_trees(distances: Ints, ends: Ends, endpoints: Ints, trees: Ints) -> None:
    """Fill `trees`, with the cities across the lanes."""
    table = new_cells(len(trees) // 2 * LANES)
    for subset in range(1, len(trees) // 2):
        part = rest = subset & (subset - 1)
        best = splat(CUT_OFF)
        if rest == 0:
            end = endpoints[lowest_bit(subset)]
            for i in range(ends.first_city[end], ends.first_city[end + 1]):
                best = least(best, load(distances, ends.cities[i] * LANES))
            store(table, subset * LANES, best)
            continue
        while part:
            split = plus(load(table, part * LANES), load(table, (subset ^ part) * LANES))
            best = least(best, split)
            part = (part - 1) & rest
        store(table, subset * LANES, best)
        for city in range(len(distances) // LANES):
            at_city = splat(table[np.uint64(subset * LANES + city)])
            best = least(best, plus(at_city, load(distances, city * LANES)))
        store(table, subset * LANES, best)
    for root in range(len(endpoints)):
        first, stop = ends.first_city[endpoints[root]], ends.first_city[endpoints[root] + 1]
        for subset in range(1, 1 << root):
            cost = table[np.uint64(subset * LANES + ends.cities[first])]
            for i in range(first + 1, stop):
                cost = min(cost, table[subset * LANES + ends.cities[i]])
            trees[subset | 1 << root] = NO_TREE if cost == CUT_OFF else cost


@allocating
def wide_trees(
    graph: Graph,
    weights: Ints,
    ends: Ends,
    endpoints: Ints,
    search: Search,
    trees: Ints,
    halt: Ints,
) -> Ints:
    """Fill `trees` on any board, and return the table."""
    table = np.empty((len(trees) // 2, len(search.distance)), np.int32)
    for subset in range(1, len(table)):
        if halted(halt):
            return table
        _fill_row(graph, weights, ends, endpoints, subset, search, table, halt)
    for root in range(len(endpoints)):
        for subset in range(1, 1 << root):
            trees[subset | 1 << root] = table[
                subset, cheapest_city(ends, endpoints[root], table[subset])
            ]
    return table


@hot
@separate
@inner
def _fill_row(
    graph: Graph,
    weights: Ints,
    ends: Ends,
    endpoints: Ints,
    subset: int,
    search: Search,
    table: Ints,
    halt: Ints,
) -> None:
    row = table[subset]
    for city in range(len(row)):
        row[city] = NO_TREE
    part = rest = subset & (subset - 1)
    if rest == 0:
        end = endpoints[lowest_bit(subset)]
        for i in range(ends.first_city[end], ends.first_city[end + 1]):
            row[ends.cities[i]] = 0
    while part and not halted(halt):
        left, right = table[part], table[subset ^ part]
        for city in range(len(row)):
            row[city] = min(row[city], np.int32(left[city] + right[city]))
        part = (part - 1) & rest
    for city in range(len(row)):
        search.distance[city] = FAR if row[city] == NO_TREE else row[city]
    spread(graph, weights, search)
    for city in range(len(row)):
        row[city] = min(search.distance[city], NO_TREE)


@allocating
def mark_tree(
    graph: Graph,
    weights: Ints,
    ends: Ends,
    endpoints: Ints,
    subset: int,
    search: Search,
    table: Ints,
    chosen: Ints,
    halt: Ints,
) -> None:
    """Mark in `chosen` the routes of the cheapest tree for a set, by retracing the table."""
    sets, cities = np.empty(len(endpoints), np.int64), np.empty(len(endpoints), np.int64)
    root = len(endpoints) - 1
    while not subset >> root:
        root -= 1
    sets[0], pending = subset ^ 1 << root, 1
    cities[0] = cheapest_city(ends, endpoints[root], table[sets[0]])
    while pending:
        pending -= 1
        subset, city = sets[pending], cities[pending]
        _fill_row(graph, weights, ends, endpoints, subset, search, table, halt)
        while search.via[city] != NO_ROUTE:
            chosen[search.via[city]] = True
            city = across(graph, search.via[city], city)
        part = rest = subset & (subset - 1)
        while part and table[part, city] + table[subset ^ part, city] != table[subset, city]:
            part = (part - 1) & rest
        if part:
            sets[pending], sets[pending + 1] = part, subset ^ part
            cities[pending] = cities[pending + 1] = city
            pending += 2
