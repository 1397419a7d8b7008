"""Shortest paths on any board, for any weights."""

from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._board.constants import MAX_CITIES, NO_TICKET, UNREACHABLE
from fastttr._graph.ends import Ends
from fastttr._graph.weights import ANY_WEIGHT, Batch, label_groups, row_of, weigh_row
from fastttr._runtime.compiler import allocating, hot, inlined, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import MASK_BITS, Mask, bit, lowest_bit, pick, without_lowest

# Shortest paths on any board, for any weights. The tie rule: cities at equal distance are settled
# in order of id, and a city keeps the first route that reached it, which among parallel routes is
# the one with the lowest id.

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


# The distances between many unrelated pairs of cities, on an empty board of any size. Each pair is
# searched from both ends, and steered by landmarks: two cities are at least as far apart as their
# distances to a landmark differ. This is Goldberg and Harrelson's ALT. Landmarks save most of the
# work on a flat map, and meeting in the middle saves most of it on a tangled one.

# A heap entry holds a rank above a city, so that one comparison orders both.


@hot
@kernel
def pair_distances(graph: Graph, landmarks: Ints, pairs: Ints, cars: Ints, halt: Ints) -> None:
    """Fill `cars`. `landmarks` is [cities, landmarks], the distances to each."""
    reached = np.full((2, len(landmarks)), UNREACHABLE, np.int32)
    for row in range(len(pairs)):
        if halted(halt):
            return
        cars[row] = _distance(graph, landmarks, pairs[row], reached)


@allocating
def _distance(graph: Graph, landmarks: Ints, ends: Ints, reached: Ints) -> int:
    """`reached` has each side's distances. It is all UNREACHABLE before, and again after."""
    if ends[0] == ends[1]:
        return 0
    lead = _at_least(landmarks, ends[0], ends[1]) << _CITY_BITS
    heaps = [lead | ends[0]], [lead | ends[1]]
    touched = [ends[0], ends[1]]
    reached[0, ends[0]] = reached[1, ends[1]] = 0
    best = _at_most(landmarks, ends[0], ends[1])
    while heaps[0] and heaps[1]:
        if (heaps[0][0] >> _CITY_BITS) + (heaps[1][0] >> _CITY_BITS) >= 2 * best:
            break
        side = 0 if len(heaps[0]) <= len(heaps[1]) else 1
        heap, origin, goal = heaps[side], ends[side], ends[1 - side]
        city = heappop(heap) & _CITY_MASK
        for arc in range(graph.first_arc[city], graph.first_arc[city + 1]):
            neighbour: int = np.int64(graph.arcs[arc].city)  # type: ignore[assignment]
            further = reached[side, city] + graph.routes[graph.arcs[arc].route].length
            if further < reached[side, neighbour]:
                reached[side, neighbour] = further
                touched.append(neighbour)
                best = min(best, further + reached[1 - side, neighbour])
                # Both sides steer by the mean of the two bounds, so ranks are in half cars.
                rank = 2 * further + _at_least(landmarks, neighbour, goal)
                rank -= _at_least(landmarks, neighbour, origin)
                heappush(heap, rank << _CITY_BITS | neighbour)
    for city in touched:
        reached[0, city] = reached[1, city] = UNREACHABLE
    return best


@inner
def _at_most(landmarks: Ints, city_a: int, city_b: int) -> int:
    """The shortest way through a landmark. On a long thin map, that often settles it."""
    bound = UNREACHABLE
    for landmark in range(landmarks.shape[1]):
        bound = min(bound, landmarks[city_a, landmark] + landmarks[city_b, landmark])
    return bound


@inner
def _at_least(landmarks: Ints, city_a: int, city_b: int) -> int:
    bound = 0
    for landmark in range(landmarks.shape[1]):
        bound = max(bound, abs(landmarks[city_a, landmark] - landmarks[city_b, landmark]))
    return bound


# Whether a ticket's two ends are joined, and where they come nearest, if either may be an area.


@inlined
def end_count(ends: Ends) -> int:
    return len(ends.first_city) - 1


@inlined
def are_apart(ends: Ends, a: int, b: int, labels: Ints, offset: int, stride: int) -> bool:
    """Whether two ends share no label. City c has its label at `offset + c * stride`."""
    if max(a, b) < ends.first_area:
        return bool(labels[offset + a * stride] != labels[offset + b * stride])
    for i in range(ends.first_city[a], ends.first_city[a + 1]):
        label = labels[offset + ends.cities[i] * stride]
        for j in range(ends.first_city[b], ends.first_city[b + 1]):
            if labels[offset + ends.cities[j] * stride] == label:
                return False
    return True


@inlined
def is_split(ends: Ends, ticket: int, labels: Ints) -> bool:
    """`are_apart` for a ticket's ends, where each city has one label."""
    return are_apart(ends, ends.of_ticket[ticket, 0], ends.of_ticket[ticket, 1], labels, 0, 1)


@inlined
def cheapest_city(ends: Ends, end: int, costs: Ints) -> int:
    """The first of an end's cities that has the least cost."""
    best: int = ends.cities[ends.first_city[end]]
    for i in range(ends.first_city[end] + 1, ends.first_city[end + 1]):
        if costs[ends.cities[i]] < costs[best]:
            best = ends.cities[i]
    return best


@kernel
def cut_off_tickets(graph: Graph, ends: Ends, batch: Batch, tickets: Ints, cut_off: Ints) -> None:
    """Fill `cut_off` [n, h], for checked input: whether each ticket's ends are apart."""
    weights = np.empty(len(graph.routes), np.int64)
    region = np.empty(len(graph.first_arc) - 1, np.int64)
    for row in range(len(cut_off)):
        if row < max(len(batch.owners), len(batch.seats)):
            weigh_row(graph, batch, row, weights)
            label_groups(graph, weights, ANY_WEIGHT, region)
        hand = tickets[row_of(tickets, row)]
        for i in range(len(hand)):
            cut_off[row, i] = hand[i] != NO_TICKET and is_split(ends, hand[i], region)


@kernel
def nearest_pair(graph: Graph, weights: Ints, starts: Ints, finishes: Ints) -> tuple[int, int]:
    """The start and the finish with the lightest path between them; the first, if none has one."""
    search = new_search(graph)
    for city in range(len(search.distance)):
        search.distance[city] = FAR
    for i in range(len(starts)):
        search.distance[starts[i]] = 0
    spread(graph, weights, search)
    finish = finishes[0]
    for i in range(len(finishes)):
        if search.distance[finishes[i]] < search.distance[finish]:
            finish = finishes[i]
    if search.distance[finish] == FAR:
        return starts[0], finish
    start = finish
    while search.via[start] != NO_ROUTE:
        start = across(graph, search.via[start], start)
    return start, finish
