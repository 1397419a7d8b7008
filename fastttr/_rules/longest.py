"""The longest continuous path: no route twice, but cities may repeat."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import Graph
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import pick
from fastttr._runtime.records import Record, dtype_of, field

END = -1
"""The arc after a city's last."""
ENDS = 2
"""A path has two ends, and only there can it use an odd number of a city's routes."""
HUGE = 1 << 40
OPEN, GONE, KEPT = range(3)
"""What a search has made of a route. One that is GONE has been walked along, or dropped."""

REACHED, MEMBERS, STACK, CROSSING = range(4)
"""The cities of the latest survey; those of the piece in hand; a search's arcs; the moats' arcs."""

_QUICK_STEPS = 2000
"""A walk goes this far even if it is halted. That settles nearly every network of a real game."""


class _CityRecord(Record):
    first_arc: int = field(np.int64)
    survey: int = field(np.int64)  # The number of the latest survey that reached it; 0 if none has.
    degree: int = field(np.int64)
    is_odd: int = field(np.int64)
    tail: int = field(np.int64)  # The longest of the trees that hang from it.
    second_tail: int = field(np.int64)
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
    """Its rows are REACHED, MEMBERS, STACK and CROSSING."""


class Survey(NamedTuple):
    """What is joined to a city by routes that are not gone."""

    cities: int
    routes: int
    cars: int
    odd_cities: int
    ceiling: int
    """No path on these routes is longer."""


@hot
@separate
@inner
def longest_path(
    graph: Graph, routes: Ints, network: Network, group: Ints, halt: Ints
) -> tuple[int, bool]:
    """The longest path on these routes, and True; if halted, the longest so far, and False.

    Also labels the cities that the routes connect, in `group`.
    """
    _lay_out(graph, routes, network)
    for city in range(len(graph.first_arc) - 1):
        group[city] = city
    best, is_exact = 0, True
    for arc in range(0, 2 * len(routes), 2):
        root = network.arcs[arc].city
        if network.cities[root].survey != 0:
            continue
        piece = _survey(network, root, 1)
        for i in range(piece.cities):
            city = network.lists[MEMBERS, i] = network.lists[REACHED, i]
            group[city] = root
        if piece.odd_cities <= ENDS:
            best = max(best, piece.cars)  # Euler: one path covers it all.
        elif best < piece.ceiling:
            best = max(best, _prune_trees(network, piece.cities))
            if piece.routes < piece.cities:
                continue  # It has no loops.
            best, is_done = _longest_by_walking(network, piece, best, halt)
            if not is_done:
                _reopen(network, piece.cities)
                best, is_done = _longest_by_dropping(network, piece, best, halt)
            is_exact &= is_done
    return best, is_exact


@inlined
def _prune_trees(network: Network, size: int) -> int:
    """Drop the routes that lead to no loop, and note them as tails. Returns their longest path."""
    cities, arcs, members = network.cities, network.arcs, network.lists[MEMBERS]
    best = 0
    for i in range(size):
        cities[members[i]].tail = cities[members[i]].second_tail = 0
    for i in range(size - 1, -1, -1):
        leaf = cities[members[i]]
        while leaf.degree == 1:
            arc = leaf.first_arc
            while arcs[arc].state == GONE:
                arc = arcs[arc].following
            _set_state(arcs, arc, GONE)
            stem, tail = cities[arcs[arc].city], leaf.tail + arcs[arc].length
            best = max(best, stem.tail + tail)
            stem.second_tail = max(stem.second_tail, min(stem.tail, tail))
            stem.tail = max(stem.tail, tail)
            leaf.degree, stem.degree = 0, stem.degree - 1
            leaf = stem
    return best


@inlined
def _longest_by_walking(network: Network, piece: Survey, best: int, halt: Ints) -> tuple[int, bool]:
    """Try every walk on what pruning left, with a tail at each end. False if there are too many."""
    cities, arcs, stack = network.cities, network.arcs, network.lists[STACK]
    # With a loop or two, each city is reached a few times from each start.
    most_steps, steps = _QUICK_STEPS + piece.routes * piece.routes, 0
    for i in range(piece.cities):
        root = network.lists[MEMBERS, i]
        start = cities[root]
        # A longest path ends in a tail or at an odd city, or else it could go on.
        if start.degree == 0 or not (start.tail or start.degree & 1):
            continue
        arc, depth, walked = start.first_arc, 0, start.tail
        while arc != END or depth > 0:
            if arc == END:
                depth -= 1
                arc = stack[depth]
                _set_state(arcs, arc, OPEN)
                walked -= arcs[arc].length
                arc = arcs[arc].following
            elif arcs[arc].state == GONE:
                arc = arcs[arc].following
            else:
                stack[depth] = arc
                depth, steps = depth + 1, steps + 1
                _set_state(arcs, arc, GONE)
                walked += arcs[arc].length
                end = cities[arcs[arc].city]
                best = max(best, walked + pick(arcs[arc].city == root, end.second_tail, end.tail))
                arc = end.first_arc
                if best == piece.ceiling or (
                    steps > _QUICK_STEPS and (steps > most_steps or halted(halt))
                ):
                    return best, best == piece.ceiling
    return best, True


@separate
@inner
def _reopen(network: Network, size: int) -> None:
    for i in range(size):
        arc = network.cities[network.lists[MEMBERS, i]].first_arc
        while arc != END:
            network.arcs[arc].state = OPEN
            arc = network.arcs[arc].following


# One player's routes, laid out for the searches for the longest path.


@allocating
def new_network(graph: Graph) -> Network:
    cities, arcs = len(graph.first_arc), len(graph.arcs)  # With the spare city that a survey needs.
    lists = np.empty((CROSSING + 1, max(cities, len(graph.routes))), np.int64)
    return Network(np.empty(cities, _CITY), np.empty(arcs, _ARC), lists)


@inlined
def _lay_out(graph: Graph, routes: Ints, network: Network) -> None:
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
def _set_state(arcs: NDArray[Any], arc: int, state: int) -> None:
    arcs[arc].state = arcs[arc ^ 1].state = state


@inner
def _survey(network: Network, root: int, number: int) -> Survey:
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


# Lower bounds on the cars that a path must leave unused. Take any set of cities of which an odd
# number are odd. Either the path ends inside it, or it leaves out a route across its border. So a
# moat grows round each such set, all at one pace, and moats that meet become one. No stretch of
# route lies under two moats, and all but two moats cost the path their width. This is the dual of
# the least T-join, grown as by Goemans and Williamson. Widths are in half cars, which keeps them
# whole.


@inner
def _least_unused(network: Network, found: Survey) -> int:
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
def _least_unused_at_spokes(network: Network, size: int) -> int:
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


# The longest path in a network full of loops, by choosing the routes to leave out. One path covers
# any connected routes with at most two odd cities. So the search drops or keeps a route at an odd
# city, until that is what is left. The order of the walk never comes into it.


@separate
@inner
def _longest_by_dropping(
    network: Network, piece: Survey, best: int, halt: Ints
) -> tuple[int, bool]:
    """Improve on `best` in the piece in hand, and use up its routes. False if it was halted."""
    surveys = 1
    while best < piece.ceiling:
        hub = _busiest_city(network, piece.cities)
        if hub == END:
            break
        best, surveys = _longest_around(network, hub, best, piece.ceiling, surveys, halt)
        if halted(halt):
            return best, False
        # Any longer path avoids this city.
        arc = network.cities[hub].first_arc
        while arc != END:
            _set_state(network.arcs, arc, GONE)
            arc = network.arcs[arc].following
    return best, True


@inlined
def _busiest_city(network: Network, size: int) -> int:
    """The one with the most cars of routes, which a long path is the likeliest to pass."""
    busiest, most = END, 0
    for i in range(size):
        city, cars = network.lists[MEMBERS, i], 0
        arc = network.cities[city].first_arc
        while arc != END:
            if network.arcs[arc].state != GONE:
                cars += network.arcs[arc].length
            arc = network.arcs[arc].following
        if cars > most:
            busiest, most = city, cars
    return busiest


@inlined
def _longest_around(
    network: Network, hub: int, best: int, ceiling: int, surveys: int, halt: Ints
) -> tuple[int, int]:
    """Try every path through `hub`. Each route chosen is first dropped, and then kept."""
    arcs, stack = network.arcs, network.lists[STACK]
    depth = 0
    while best < ceiling and not halted(halt):
        surveys += 1
        found, arc = _survey(network, hub, surveys), END
        if found.odd_cities <= ENDS:
            best = max(best, found.cars)
        elif found.ceiling > best and _reaches_all_kept(network, depth, surveys):
            affordable = 2 * (found.cars - best - 1)  # Half cars that a longer path may leave out.
            spare = affordable - _least_unused(network, found)
            if spare >= 0 and _least_unused_at_spokes(network, found.cities) <= affordable:
                arc, depth = _choose_route(network, found.cities, spare, depth)
        if arc != END:
            _set_state(arcs, arc, GONE)
            stack[depth] = arc
            depth += 1
            continue
        while depth > 0 and arcs[stack[depth - 1]].state == KEPT:
            depth -= 1
            _set_state(arcs, stack[depth], OPEN)
        if depth == 0:
            break
        _set_state(arcs, stack[depth - 1], KEPT)
    return best, surveys


@inlined
def _reaches_all_kept(network: Network, depth: int, latest: int) -> bool:
    for i in range(depth):
        arc = network.arcs[network.lists[STACK, i]]
        if arc.state == KEPT and network.cities[arc.city].survey != latest:
            return False
    return True


@inlined
def _choose_route(network: Network, size: int, spare: int, depth: int) -> tuple[int, int]:
    """The cheapest route to drop at the odd city with the fewest to choose from; END if none.

    Routes with more slack than is `spare` are kept on the way, so the new depth is returned too.
    """
    cities, arcs = network.cities, network.arcs
    chosen, fewest = END, HUGE
    for i in range(size):
        city = cities[network.lists[REACHED, i]]
        choices, cheapest, lowest = 0, END, HUGE
        arc = city.first_arc
        while arc != END:
            slack = arcs[arc & ~1].slack
            if arcs[arc].state == OPEN and slack > spare:
                _set_state(arcs, arc, KEPT)
                network.lists[STACK, depth] = arc
                depth += 1
            elif arcs[arc].state == OPEN:
                choices += 1
                price = 2 * (slack + arcs[arc].length) - cities[arcs[arc].city].is_odd
                if price < lowest:
                    cheapest, lowest = arc, price
            arc = arcs[arc].following
        if city.is_odd and 0 < choices < fewest:
            chosen, fewest = cheapest, choices
    return chosen, depth
