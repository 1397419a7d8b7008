"""The exact cheapest network for a hand of tickets, on any board, one position at a time.

Its time triples with each endpoint, so larger hands take the tree program where there is one.
"""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import MAX_DRAW, MAX_ENDPOINTS, NO_TICKET, UNREACHABLE
from fastttr._graph.dijkstra import (
    FAR,
    NO_ROUTE,
    Search,
    across,
    cheapest_city,
    is_split,
    new_search,
    spread,
)
from fastttr._graph.ends import Ends
from fastttr._graph.hands import in_deck, join_group
from fastttr._graph.weights import Batch, label_groups, row_of, weigh_row
from fastttr._runtime.compiler import allocating, hot, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import lowest_bit
from fastttr._runtime.lanes import differs, least, load, new_cells, plus, splat, store, zero_lanes
from fastttr._runtime.vectors import CUT_OFF, LANES

# The cheapest tree for every set of some endpoints, by Dreyfus-Wagner. A table has a row for each
# set of endpoints, and in it an entry for each city: the cheapest tree that joins the set and the
# city. A row is the best split of its set at each city, spread along shortest paths. The last
# endpoint needs no rows, since its trees are read off at its own city. An endpoint that is an area
# starts at all of its cities, and is read off at the cheapest.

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


# The exact cheapest network for a hand of tickets, on any board, one position at a time.

PAST_THE_LIMIT = -1
"""Stands in the first column of a row that is past the limit."""
SMALL_HAND = 4
"""Up to this many tickets, Dreyfus-Wagner is quicker than a tree program."""
MAX_BUNDLES = MAX_ENDPOINTS // 2 + MAX_DRAW
"""Only tickets to areas can make more bundles than this out of so few endpoints."""

_CUT_OFF_TICKET = -1
_NO_ROOM = -2
_UNUSED = -1


class _Hand(NamedTuple):
    group: Ints
    """For each city, a label shared by the cities that the player has connected."""
    region: Ints
    """Likewise, for the cities that the player could connect."""
    endpoints: Ints
    """The distinct groups and areas that open tickets end in, then _UNUSED."""
    bundles: Ints
    """Sets of endpoints that must share a tree: held tickets that meet, then drawn tickets."""


@hot
@separate
@kernel
def row_draw_costs(
    graph: Graph, ends: Ends, batch: Batch, draws: Ints, held: Ints, costs: Ints, halt: Ints
) -> bool:
    """Fill `costs` [n, 2**k]. False if an owner or a ticket id is out of range."""
    weights = np.empty(len(graph.routes), np.int64)
    hand = _new_hand(graph)
    in_bytes = batch.fits_bytes and len(hand.group) <= LANES
    distances = new_cells(len(hand.group) * LANES if in_bytes else 0)
    for row in range(len(costs)):
        if halted(halt):
            break
        draw, kept = draws[row_of(draws, row)], held[row_of(held, row)]
        if not (in_deck(draw, len(ends.of_ticket)) and in_deck(kept, len(ends.of_ticket))):
            return False
        if row < max(len(batch.owners), len(batch.seats), len(batch.prices)):
            if not weigh_row(graph, batch, row, weights):
                return False
            if in_bytes:
                fill_byte_distances(graph, weights, distances)
                _label_from_distances(distances, hand)
            else:
                _label_from_weights(graph, weights, hand)
        _subset_costs(graph, weights, distances, ends, draw, kept, hand, costs[row], halt)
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
    hand = _new_hand(graph)
    _label_from_weights(graph, weights, hand)
    bundles = _bundle_held(ends, tickets, hand)
    if bundles == _NO_ROOM:
        return False
    endpoints = hand.endpoints[: _count_endpoints(hand)]
    search = new_search(graph)
    trees = _new_trees(endpoints)
    table = wide_trees(graph, weights, ends, endpoints, search, trees, halt)
    unions, forests = _best_forests(trees, hand.bundles[:bundles], halt)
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
    draw: Ints,
    held: Ints,
    hand: _Hand,
    costs: Ints,
    halt: Ints,
) -> None:
    holding = _bundle_held(ends, held, hand)
    cut_off = _NO_ROOM if holding == _NO_ROOM else _bundle_drawn(ends, draw, holding, hand)
    if cut_off == _NO_ROOM:
        costs[0] = PAST_THE_LIMIT
        return
    endpoints = hand.endpoints[: _count_endpoints(hand)]
    trees = _new_trees(endpoints)
    if len(distances):
        byte_trees(distances, ends, endpoints, trees)
    else:
        wide_trees(graph, weights, ends, endpoints, new_search(graph), trees, halt)
    _, forests = _best_forests(trees, hand.bundles[: holding + len(draw)], halt)
    for subset in range(len(costs)):
        costs[subset] = UNREACHABLE if subset & cut_off else forests[((subset + 1) << holding) - 1]


@allocating
def _new_hand(graph: Graph) -> _Hand:
    cities = len(graph.first_arc) - 1
    memory = np.empty(2 * cities + MAX_ENDPOINTS + MAX_BUNDLES, np.int64)
    labels, lists = memory[: 2 * cities], memory[2 * cities :]
    return _Hand(labels[:cities], labels[cities:], lists[:MAX_ENDPOINTS], lists[MAX_ENDPOINTS:])


@allocating
def _new_trees(endpoints: Ints) -> Ints:
    trees = np.empty(1 << len(endpoints), np.int64)
    trees[0] = 0
    return trees


@allocating
def _best_forests(trees: Ints, bundles: Ints, halt: Ints) -> tuple[Ints, Ints]:
    """For each set of bundles: its endpoints, and the cheapest way to share it among trees."""
    memory = np.empty(2 << len(bundles), np.int64)
    unions, forests = memory[: len(memory) // 2], memory[len(memory) // 2 :]
    unions[0] = forests[0] = 0
    for subset in range(1, len(forests)):
        part = rest = subset & (subset - 1)
        unions[subset] = unions[rest] | bundles[lowest_bit(subset)]
        best = min(trees[unions[subset]], NO_TREE)
        if halted(halt):
            part = 0
        while part:
            best = min(best, forests[part] + forests[subset ^ part])
            part = (part - 1) & rest
        forests[subset] = best
    return unions, forests


@inner
def _label_from_weights(graph: Graph, weights: Ints, hand: _Hand) -> None:
    label_groups(graph, weights, 0, hand.group)
    label_groups(graph, weights, FAR, hand.region)


@inner
def _label_from_distances(distances: Ints, hand: _Hand) -> None:
    for city in range(len(hand.group)):
        row = load(distances, city * LANES)
        hand.group[city] = lowest_bit(zero_lanes(row))
        hand.region[city] = lowest_bit(~zero_lanes(differs(row, splat(CUT_OFF))))


@inner
def _count_endpoints(hand: _Hand) -> int:
    count = 0
    while count < MAX_ENDPOINTS and hand.endpoints[count] != _UNUSED:
        count += 1
    return count


@inner
def _ticket_bits(ends: Ends, ticket: int, hand: _Hand) -> int:
    """A ticket's set of endpoints, which are added if new. Empty if it is absent or done."""
    if ticket == NO_TICKET or not is_split(ends, ticket, hand.group):
        return 0
    if is_split(ends, ticket, hand.region):
        return _CUT_OFF_TICKET
    bits = 0
    for side in range(2):
        end, slot = ends.of_ticket[ticket, side], 0
        if end < ends.first_area:
            end = hand.group[end]
        while hand.endpoints[slot] != end and hand.endpoints[slot] != _UNUSED:
            slot += 1
            if slot == MAX_ENDPOINTS:
                return _NO_ROOM
        hand.endpoints[slot] = end
        bits |= 1 << slot
    return bits


@inner
def _bundle_held(ends: Ends, held: Ints, hand: _Hand) -> int:
    """Start the hand afresh with the held tickets. Returns the number of bundles, or _NO_ROOM."""
    for slot in range(MAX_ENDPOINTS):
        hand.endpoints[slot] = _UNUSED
    count = 0
    for i in range(len(held)):
        bits = _ticket_bits(ends, held[i], hand)
        if bits == _NO_ROOM or (bits > 0 and count == MAX_BUNDLES):
            return _NO_ROOM
        if bits > 0:
            count = join_group(hand.bundles, count, bits, _areas_of(ends, hand))
    return count


@inner
def _areas_of(ends: Ends, hand: _Hand) -> int:
    areas = 0
    for slot in range(MAX_ENDPOINTS):
        areas |= (hand.endpoints[slot] >= ends.first_area) << slot
    return areas


@inner
def _bundle_drawn(ends: Ends, draw: Ints, holding: int, hand: _Hand) -> int:
    """Give each drawn ticket a bundle. Returns the set of those cut off, or _NO_ROOM."""
    if holding + len(draw) > MAX_BUNDLES:
        return _NO_ROOM
    cut_off = 0
    for i in range(len(draw)):
        bits = _ticket_bits(ends, draw[i], hand)
        if bits == _NO_ROOM:
            return _NO_ROOM
        cut_off |= (bits == _CUT_OFF_TICKET) << i
        hand.bundles[holding + i] = max(bits, 0)
    return cut_off
