"""One player's routes, laid out for the searches for the longest path."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.graph import Graph
from fastttr._runtime.compiler import allocating, inlined, inner
from fastttr._runtime.intrinsics import pick
from fastttr._runtime.records import Record, dtype_of, field

END = -1
"""The arc after a city's last."""
ENDS = 2
"""A path has two ends, and only there can it use an odd number of a city's routes."""
HUGE = 1 << 40
OPEN, GONE, KEPT = range(3)
"""What a search has made of a route. One that is GONE has been walked along, or dropped."""


class _CityRecord(Record):
    first_arc: int = field(np.int64)
    survey: int = field(np.int64)  # The number of the latest survey that reached it; 0 if none has.
    degree: int = field(np.int64)
    is_odd: int = field(np.int64)
    reach: int = field(np.int64)  # In a tree, its longest branch.
    moat: int = field(np.int64)  # The next city on the way to the one that stands for its moat.
    is_growing: int = field(np.int64)  # For the city that stands for a moat.


_CITY = dtype_of(_CityRecord)


class _ArcRecord(Record):
    following: int = field(np.int32)
    # At the far end. Unsigned, so that indexing with it needs no test of its sign.
    city: int = field(np.uint32)
    length: int = field(np.int32)
    state: int = field(np.int32)
    # The half cars of it that no moat covers. Only the even arc has this.
    slack: int = field(np.int64)


_ARC = dtype_of(_ArcRecord)


class Network(NamedTuple):
    """Each city has a linked list of arcs. A route is an even arc; `arc ^ 1` is the way back."""

    cities: NDArray[Any]
    arcs: NDArray[Any]
    lists: Ints
    """The rows below."""


REACHED, MEMBERS, STACK, CROSSING = range(4)
"""The cities of the latest survey; those of the piece in hand; a search's arcs; the moats' arcs."""


class Survey(NamedTuple):
    """What is joined to a city by routes that are not gone."""

    cities: int
    routes: int
    cars: int
    odd_cities: int
    ceiling: int
    """No path on these routes is longer."""


@allocating
def new_network(graph: Graph) -> Network:
    cities, arcs = len(graph.first_arc), len(graph.arcs)  # With the spare city that a survey needs.
    lists = np.empty((CROSSING + 1, max(cities, len(graph.routes))), np.int64)
    return Network(np.empty(cities, _CITY), np.empty(arcs, _ARC), lists)


@inlined
def lay_out(graph: Graph, routes: Ints, network: Network) -> None:
    """Only the cities on these routes are set up."""
    for i in range(len(routes)):
        route = graph.routes[routes[i]]
        one, other = network.cities[route.city_a], network.cities[route.city_b]
        one.first_arc = other.first_arc = END
        one.survey = other.survey = 0
    for i in range(len(routes)):
        route = graph.routes[routes[i]]
        _add_arc(network, 2 * i, route.city_a, route.city_b, route.spaces)
        _add_arc(network, 2 * i + 1, route.city_b, route.city_a, route.spaces)


@inlined
def _add_arc(network: Network, number: int, start: int, end: int, length: int) -> None:
    arc = network.arcs[number]
    arc.following, arc.city, arc.length = network.cities[start].first_arc, end, length
    arc.state = OPEN
    network.cities[start].first_arc = number


@inlined
def set_state(arcs: NDArray[Any], arc: int, state: int) -> None:
    arcs[arc].state = arcs[arc ^ 1].state = state


@inner
def survey(network: Network, root: int, number: int) -> Survey:
    """List the cities in reach of `root`, and mark them with a number that is new to them.

    All odd cities but a path's two ends leave a route unused, and one route serves two of them.
    """
    cities, arcs, reached = network.cities, network.arcs, network.lists[REACHED]
    reached[0], cities[root].survey = root, number
    size, done = 1, 0
    odd = half_cars = degrees = unused = heaviest = second = 0
    while done < size:
        city = cities[reached[done]]
        done += 1
        degree, lightest = 0, HUGE
        following = city.first_arc
        while following != END:
            arc = arcs[following]
            following = arc.following
            if arc.state != GONE:
                degree += 1
                half_cars += arc.length
                lightest = min(lightest, arc.length)
                # Without a branch, which would be mispredicted. A new city alone stays listed.
                reached[size] = arc.city
                size += cities[arc.city].survey != number
                cities[arc.city].survey = number
        degrees += degree
        city.degree, city.is_odd = degree, degree & 1
        odd += degree & 1
        least = pick(degree & 1 == 1, lightest, 0)
        unused += least
        heaviest, second = max(heaviest, least), max(second, min(heaviest, least))
    ceiling = (half_cars - (unused - heaviest - second)) // 2
    return Survey(size, degrees // 2, half_cars // 2, odd, ceiling)
