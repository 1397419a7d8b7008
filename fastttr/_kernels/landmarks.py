"""The distances between many unrelated pairs of cities, on an empty board of any size.

Each pair is searched from both ends, and steered by landmarks: two cities are at least as far apart
as their distances to a landmark differ. This is Goldberg and Harrelson's ALT. Landmarks save most
of the work on a flat map, and meeting in the middle saves most of it on a tangled one.
"""

from heapq import heappop, heappush

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_CITIES, UNREACHABLE
from fastttr._board.graph import Graph
from fastttr._runtime.compiler import allocating, hot, inner, kernel
from fastttr._runtime.halting import halted

# A heap entry holds a rank above a city, so that one comparison orders both.
_CITY_BITS = MAX_CITIES.bit_length()
_CITY_MASK = (1 << _CITY_BITS) - 1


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
