"""The longest path in a network full of loops, by choosing the routes to leave out.

One path covers any connected routes with at most two odd cities. So the search drops or keeps a
route at an odd city, until that is what is left. The order of the walk never comes into it.
"""

from fastttr._base.arrays import Ints
from fastttr._rules.moats import least_unused, least_unused_at_spokes
from fastttr._rules.network import (
    END,
    ENDS,
    GONE,
    HUGE,
    KEPT,
    MEMBERS,
    OPEN,
    REACHED,
    STACK,
    Network,
    set_state,
    survey,
)
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.halting import halted


@separate
@inner
def longest_by_dropping(
    network: Network, size: int, best: int, ceiling: int, halt: Ints
) -> tuple[int, bool]:
    """Improve on `best` in the piece in hand, and use up its routes. False if it was halted."""
    surveys = 1
    while best < ceiling:
        hub = _busiest_city(network, size)
        if hub == END:
            break
        best, surveys = _longest_around(network, hub, best, ceiling, surveys, halt)
        if halted(halt):
            return best, False
        # Any longer path avoids this city.
        arc = network.cities[hub].first_arc
        while arc != END:
            set_state(network.arcs, arc, GONE)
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
        found, arc = survey(network, hub, surveys), END
        if found.odd_cities <= ENDS:
            best = max(best, found.cars)
        elif found.ceiling > best and _reaches_all_kept(network, depth, surveys):
            affordable = 2 * (found.cars - best - 1)  # Half cars that a longer path may leave out.
            spare = affordable - least_unused(network, found)
            if spare >= 0 and least_unused_at_spokes(network, found.cities) <= affordable:
                arc, depth = _choose_route(network, found.cities, spare, depth)
        if arc != END:
            set_state(arcs, arc, GONE)
            stack[depth] = arc
            depth += 1
            continue
        while depth > 0 and arcs[stack[depth - 1]].state == KEPT:
            depth -= 1
            set_state(arcs, stack[depth], OPEN)
        if depth == 0:
            break
        set_state(arcs, stack[depth - 1], KEPT)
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
                set_state(arcs, arc, KEPT)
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
