"""The exact cheapest network for a hand of tickets, on any board, one position at a time.

Its time triples with each endpoint, so larger hands take the tree program where there is one.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import MAX_DRAW, MAX_ENDPOINTS, UNREACHABLE
from fastttr._graph.dijkstra import (
    FAR,
    NO_ROUTE,
    Search,
    across,
    cheapest_city,
    end_count,
    new_search,
    spread,
)
from fastttr._graph.ends import Ends
from fastttr._graph.hands import (
    ENDPOINT,
    HAND,
    JOINED,
    NO_ENDPOINT,
    POSITION,
    REGION,
    HandRecord,
    Labels,
    PositionRecord,
    groups_of,
    reduce_hand,
)
from fastttr._graph.weights import Batch, label_groups, row_of, weigh_row
from fastttr._runtime.compiler import allocating, hot, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.lanes import differs, least, load, new_cells, plus, splat, store, zero_lanes
from fastttr._runtime.vectors import CUT_OFF, LANES

NO_TREE = (1 << 30) - 1
"""The cost of a set that cannot be joined. Two of them add up within an int32."""

PAST_THE_LIMIT = -1
"""Stands in the first column of a row that is past the limit."""
SMALL_HAND = 4
"""Up to this many tickets, Dreyfus-Wagner is quicker than a tree program."""
MAX_BUNDLES = MAX_ENDPOINTS // 2 + MAX_DRAW
"""Only tickets to areas can make more groups than this out of so few endpoints."""


@hot
@separate
@kernel
def row_draw_costs(
    graph: Graph, ends: Ends, batch: Batch, draws: Ints, held: Ints, costs: Ints, halt: Ints
) -> bool:
    """Fill `costs` [n, 2**k]. False if an owner or a ticket id is out of range."""
    weights = np.empty(len(graph.routes), np.int64)
    labels, positions, hands = _new_labels(ends), np.empty(1, POSITION), np.empty(1, HAND)
    position, hand = positions[0], hands[0]
    in_bytes = batch.fits_bytes and labels.width <= LANES
    distances = new_cells(labels.width * LANES if in_bytes else 0)
    for row in range(len(costs)):
        if halted(halt):
            break
        if row < max(len(batch.owners), len(batch.seats), len(batch.prices)):
            if not weigh_row(graph, batch, row, weights):
                return False
            if in_bytes:
                fill_byte_distances(graph, weights, distances)
                _label_from_distances(distances, labels)
            else:
                _label_from_weights(graph, weights, labels)
        _forget_endpoints(labels)
        draw, kept = draws[row_of(draws, row)], held[row_of(held, row)]
        if not reduce_hand(ends, draw, kept, labels, position, hand):
            return False
        if _is_too_big(position, hand):
            costs[row, 0] = PAST_THE_LIMIT
        else:
            endpoints = _endpoints_of(position)
            _subset_costs(graph, weights, distances, ends, endpoints, hand, costs[row], halt)
    return True


@hot
@separate
@kernel
def exact_network(
    graph: Graph, weights: Ints, ends: Ends, tickets: Ints, chosen: Ints, halt: Ints
) -> bool:
    """Mark the routes that complete these tickets most cheaply, leaving out those cut off.

    False if they have too many endpoints. Every forest must weigh less than NO_TREE.
    """
    labels, positions, hands = _new_labels(ends), np.empty(1, POSITION), np.empty(1, HAND)
    position, hand = positions[0], hands[0]
    _label_from_weights(graph, weights, labels)
    _forget_endpoints(labels)
    if not reduce_hand(ends, tickets[:0], tickets, labels, position, hand) or _is_too_big(
        position, hand
    ):
        return False
    endpoints = _endpoints_of(position)
    search = new_search(graph)
    trees = _new_trees(endpoints)
    table = wide_trees(graph, weights, ends, endpoints, search, trees, halt)
    unions, forests = _best_forests(trees, hand, halt)
    left = len(forests) - 1
    while left and not halted(halt):
        part = left
        while trees[unions[part]] + forests[left ^ part] != forests[left]:
            part = (part - 1) & left
        mark_tree(graph, weights, ends, endpoints, unions[part], search, table, chosen, halt)
        left ^= part
    return True


@allocating
def _subset_costs(
    graph: Graph,
    weights: Ints,
    distances: Ints,
    ends: Ends,
    endpoints: Ints,
    hand: HandRecord,
    costs: Ints,
    halt: Ints,
) -> None:
    trees = _new_trees(endpoints)
    if len(distances):
        byte_trees(distances, ends, endpoints, trees)
    else:
        wide_trees(graph, weights, ends, endpoints, new_search(graph), trees, halt)
    _, forests = _best_forests(trees, hand, halt)
    for subset in range(len(costs)):
        costs[subset] = UNREACHABLE if subset & hand.cut_off else forests[groups_of(hand, subset)]


@inner
def _is_too_big(position: PositionRecord, hand: HandRecord) -> bool:
    return position.endpoint_count > MAX_ENDPOINTS or hand.group_count > MAX_BUNDLES


@allocating
def _endpoints_of(position: PositionRecord) -> Ints:
    endpoints = np.empty(position.endpoint_count, np.int64)
    for i in range(len(endpoints)):
        endpoints[i] = position.ends[i]
    return endpoints


@allocating
def _new_trees(endpoints: Ints) -> Ints:
    trees = np.empty(1 << len(endpoints), np.int64)
    trees[0] = 0
    return trees


@allocating
def _best_forests(trees: Ints, hand: HandRecord, halt: Ints) -> tuple[Ints, Ints]:
    """For each set of groups: its endpoints, and the cheapest way to share it among trees."""
    memory = np.empty(2 << hand.group_count, np.int64)
    unions, forests = memory[: len(memory) // 2], memory[len(memory) // 2 :]
    unions[0] = forests[0] = 0
    for subset in range(1, len(forests)):
        part = rest = subset & (subset - 1)
        unions[subset] = unions[rest] | np.int64(hand.groups[lowest_bit(subset)])
        best = min(trees[unions[subset]], NO_TREE)
        if halted(halt):
            part = 0
        while part:
            best = min(best, forests[part] + forests[subset ^ part])
            part = (part - 1) & rest
        forests[subset] = best
    return unions, forests


@allocating
def _new_labels(ends: Ends) -> Labels:
    cities = ends.first_area
    return Labels(np.empty(ENDPOINT * cities + end_count(ends), np.int64), cities, 1)


@inner
def _label_from_weights(graph: Graph, weights: Ints, labels: Labels) -> None:
    cells, width, _ = labels
    label_groups(graph, weights, 0, cells[JOINED * width : (JOINED + 1) * width])
    label_groups(graph, weights, FAR, cells[REGION * width : (REGION + 1) * width])


@inner
def _label_from_distances(distances: Ints, labels: Labels) -> None:
    cells, width, _ = labels
    for city in range(width):
        row = load(distances, city * LANES)
        cells[JOINED * width + city] = lowest_bit(zero_lanes(row))
        cells[REGION * width + city] = lowest_bit(~zero_lanes(differs(row, splat(CUT_OFF))))


@inner
def _forget_endpoints(labels: Labels) -> None:
    for place in range(ENDPOINT * labels.width, len(labels.cells)):
        labels.cells[place] = NO_ENDPOINT


# The cheapest tree for every set of some endpoints, by Dreyfus-Wagner. A table has a row for each
# set of endpoints, and in it an entry for each city: the cheapest tree that joins the set and the
# city. A row is the best split of its set at each city, spread along shortest paths. The last
# endpoint needs no rows, since its trees are read off at its own city. An endpoint that is an area
# starts at all of its cities, and is read off at the cheapest.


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
