"""Lower bounds on the cars that a path must leave unused.

Take any set of cities of which an odd number are odd. Either the path ends inside it, or it leaves
out a route across its border. So a moat grows round each such set, all at one pace, and moats that
meet become one. No stretch of route lies under two moats, and all but two moats cost the path
their width. This is the dual of the least T-join, grown as by Goemans and Williamson.

Widths are in half cars, which keeps them whole.
"""

from typing import Any

from numpy.typing import NDArray

from fastttr._rules.network import (
    CROSSING,
    END,
    ENDS,
    HUGE,
    OPEN,
    REACHED,
    Network,
    Survey,
)
from fastttr._runtime.compiler import inlined, inner


@inner
def least_unused(network: Network, found: Survey) -> int:
    """In half cars, for the latest survey; HUGE if no path has all the routes that are kept.

    Leaving a route out costs its `slack` on top of this.
    """
    cities, arcs, crossing = network.cities, network.arcs, network.lists[CROSSING]
    count = _start_moats(network, found.cities)
    growing, unused = found.odd_cities, 0
    while growing > ENDS:
        width = HUGE
        for i in range(count):
            pace = _pace(cities, arcs, crossing[i])
            if pace > 0:
                width = min(width, arcs[crossing[i]].slack // pace)
        if width == HUGE:
            return HUGE
        unused += width * (growing - ENDS)
        for i in range(count):
            arcs[crossing[i]].slack -= width * _pace(cities, arcs, crossing[i])
        count, growing = _join_moats(network, count, growing)
    return unused


@inlined
def _start_moats(network: Network, size: int) -> int:
    """Give each city its own moat. Lists the routes that may be left out, and counts them."""
    count = 0
    for i in range(size):
        city = network.cities[network.lists[REACHED, i]]
        city.moat, city.is_growing = network.lists[REACHED, i], city.is_odd
        number = city.first_arc
        while number != END:
            arc = network.arcs[number]
            if number & 1 == 0 and arc.state == OPEN:
                arc.slack = 2 * arc.length
                network.lists[CROSSING, count] = number
                count += 1
            number = arc.following
    return count


@inlined
def _moat_of(cities: NDArray[Any], city: int) -> int:
    while cities[city].moat != city:
        cities[city].moat = cities[cities[city].moat].moat
        city = cities[city].moat
    return city


@inlined
def _pace(cities: NDArray[Any], arcs: NDArray[Any], arc: int) -> int:
    """How many moats are growing along a route."""
    one, other = _moat_of(cities, arcs[arc].city), _moat_of(cities, arcs[arc ^ 1].city)
    return 0 if one == other else cities[one].is_growing + cities[other].is_growing


@inlined
def _join_moats(network: Network, count: int, growing: int) -> tuple[int, int]:
    """Join those that have met. Returns the routes still between moats, and the moats growing."""
    cities, arcs, crossing = network.cities, network.arcs, network.lists[CROSSING]
    left = 0
    for i in range(count):
        arc = crossing[i]
        one, other = _moat_of(cities, arcs[arc].city), _moat_of(cities, arcs[arc ^ 1].city)
        if one != other and arcs[arc].slack > 0:
            crossing[left] = arc
            left += 1
        elif one != other:
            growing -= 2 * (cities[one].is_growing & cities[other].is_growing)
            cities[one].is_growing ^= cities[other].is_growing
            cities[other].moat = one
    return left, growing


@inlined
def least_unused_at_spokes(network: Network, size: int) -> int:
    """Another bound in half cars, for the latest survey. Moats are weak round a few big hubs.

    An odd city leaves a route out. Here the whole of it is charged to the quieter odd city.
    """
    unused = heaviest = second = 0
    for i in range(size):
        city = network.cities[network.lists[REACHED, i]]
        following, least = city.first_arc, HUGE
        while city.is_odd and following != END:
            arc = network.arcs[following]
            following, neighbour = arc.following, network.cities[arc.city]
            if arc.state != OPEN:
                continue
            if not neighbour.is_odd or neighbour.degree > city.degree:
                least = min(least, 2 * arc.length)
            elif neighbour.degree == city.degree:
                least = min(least, arc.length)
            else:
                least = 0
        if city.is_odd:
            unused += least
            heaviest, second = max(heaviest, least), max(second, min(heaviest, least))
    return unused - heaviest - second
