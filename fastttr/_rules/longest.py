"""The longest continuous path: no route twice, but cities may repeat."""

from typing import NamedTuple

import numpy as np

from fastttr._board.graph import Graph, Ints
from fastttr._compiler import allocating, inner
from fastttr._kernels.intrinsics import halted

_END = -1
_USED = 0
"""The length that an arc has while the trail runs along its route."""
_UNSEEN, _SURVEYED, _IN_REACH = range(3)
_STEPS_BEFORE_PRUNING = 2000


class Trails(NamedTuple):
    """One player's routes as linked lists of arcs, where arc ^ 1 is the way back."""

    first: Ints
    following: Ints
    far_end: Ints
    length: Ints
    stack: Ints
    queue: Ints
    seen: Ints
    starts: Ints
    spare: Ints


@allocating
def new_trails(graph: Graph) -> Trails:
    size = max(len(graph.arcs), len(graph.first_arc))
    rows = np.empty((9, size), np.int64)
    return Trails(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[8])


@inner
def longest_path(graph: Graph, routes: Ints, trails: Trails, group: Ints, halt: Ints) -> int:
    """The longest trail on these routes. Also labels the cities that they connect, in `group`."""
    cities = len(graph.first_arc) - 1
    for city in range(cities):
        trails.first[city], trails.seen[city], group[city] = _END, _UNSEEN, city
    for i in range(len(routes)):
        route = graph.routes[routes[i]]
        _add_arc(trails, 2 * i, route.city_a, route.city_b, route.length)
        _add_arc(trails, 2 * i + 1, route.city_b, route.city_a, route.length)
    best = 0
    for arc in range(0, 2 * len(routes), 2):
        root = trails.far_end[arc]
        if trails.seen[root] == _UNSEEN:
            size, odd, ceiling, has_loop = _survey(trails, root, _SURVEYED, trails.starts)
            for i in range(size):
                group[trails.queue[i]] = root
            if odd <= 2:
                best = max(best, ceiling)  # Euler: one trail covers it all.
            elif best < ceiling and not has_loop:
                best = ceiling = max(best, _longest_in_tree(trails, size))
            # Any other longest trail ends at two odd cities, or else it could go on.
            for i in range(odd - 1):
                if best < ceiling:
                    best = _longest_from(trails, trails.starts[i], best, ceiling, halt)
    return best


@inner
def _add_arc(trails: Trails, arc: int, start: int, end: int, length: int) -> None:
    trails.following[arc], trails.far_end[arc], trails.length[arc] = (
        trails.first[start],
        end,
        length,
    )
    trails.first[start] = arc


@inner
def _survey(trails: Trails, root: int, mark: int, odd_cities: Ints) -> tuple[int, int, int, bool]:
    """Flood the unused routes from a city: its cities, odd cities, a bound on trails, any loop.

    All odd cities but a trail's two ends leave a route unused, and one route serves two of them.
    """
    trails.queue[0], trails.seen[root] = root, mark
    size, done = 1, 0
    odd = total = degrees = wasted = heaviest = second = 0
    while done < size:
        city = trails.queue[done]
        done += 1
        degree, lightest = 0, 1 << 40
        arc = trails.first[city]
        while arc != _END:
            if trails.length[arc] != _USED:
                degree, total = degree + 1, total + trails.length[arc]
                lightest = min(lightest, trails.length[arc])
                if trails.seen[trails.far_end[arc]] != mark:
                    trails.seen[trails.far_end[arc]] = mark
                    trails.queue[size] = trails.far_end[arc]
                    size += 1
            arc = trails.following[arc]
        degrees += degree
        if degree & 1:
            odd_cities[odd], odd, wasted = city, odd + 1, wasted + lightest
            heaviest, second = max(heaviest, lightest), max(second, min(heaviest, lightest))
    return size, odd, (total - (wasted - heaviest - second)) // 2, degrees >= 2 * size


@inner
def _longest_in_tree(trails: Trails, size: int) -> int:
    """For the cities just surveyed. Backwards through the flood, each comes after its branches."""
    reach, best = trails.spare, 0
    for i in range(size):
        reach[trails.queue[i]] = _END
    for i in range(size - 1, -1, -1):
        arc, furthest = trails.first[trails.queue[i]], 0
        while arc != _END:
            if reach[trails.far_end[arc]] != _END:
                branch = reach[trails.far_end[arc]] + trails.length[arc]
                best, furthest = max(best, furthest + branch), max(furthest, branch)
            arc = trails.following[arc]
        reach[trails.queue[i]] = furthest
    return best


@inner
def _longest_from(trails: Trails, start: int, best: int, ceiling: int, halt: Ints) -> int:
    depth = walked = steps = 0
    arc = trails.first[start]
    while True:
        if arc == _END:
            if depth == 0:
                return best
            depth -= 1
            arc, length = trails.stack[2 * depth], trails.stack[2 * depth + 1]
            trails.length[arc] = trails.length[arc ^ 1] = length
            walked -= length
            arc = trails.following[arc]
        elif trails.length[arc] == _USED or best == ceiling:
            arc = trails.following[arc]
        else:
            trails.stack[2 * depth], trails.stack[2 * depth + 1] = arc, trails.length[arc]
            depth, walked, steps = depth + 1, walked + trails.length[arc], steps + 1
            trails.length[arc] = trails.length[arc ^ 1] = _USED
            best = max(best, walked)
            city = trails.far_end[arc]
            arc = trails.first[city]
            # A survey costs more than it saves, except in a network full of loops.
            if steps > _STEPS_BEFORE_PRUNING and (
                halted(halt) or walked + _bound_from(trails, city) <= best
            ):
                arc = _END


@inner
def _bound_from(trails: Trails, city: int) -> int:
    size, _, bound, _ = _survey(trails, city, _IN_REACH, trails.spare)
    for i in range(size):
        trails.seen[trails.queue[i]] = _SURVEYED
    return bound
