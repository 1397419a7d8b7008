"""The longest continuous path: no route twice, but cities may repeat."""

from fastttr._base.arrays import Ints
from fastttr._board.graph import Graph
from fastttr._rules.dropping import longest_by_dropping
from fastttr._rules.network import (
    END,
    ENDS,
    GONE,
    MEMBERS,
    OPEN,
    REACHED,
    STACK,
    Network,
    Survey,
    lay_out,
    set_state,
    survey,
)
from fastttr._runtime.compiler import hot, inlined, inner, separate
from fastttr._runtime.halting import halted

_QUICK_STEPS = 2000
"""A walk goes this far even if it is halted. That settles nearly every network of a real game."""


@hot
@separate
@inner
def longest_path(
    graph: Graph, routes: Ints, network: Network, group: Ints, halt: Ints
) -> tuple[int, bool]:
    """The longest path on these routes, and True; if halted, the longest so far, and False.

    Also labels the cities that the routes connect, in `group`.
    """
    lay_out(graph, routes, network)
    for city in range(len(graph.first_arc) - 1):
        group[city] = city
    best, is_exact = 0, True
    for arc in range(0, 2 * len(routes), 2):
        root = network.arcs[arc].city
        if network.cities[root].survey != 0:
            continue
        piece = survey(network, root, 1)
        for i in range(piece.cities):
            city = network.lists[MEMBERS, i] = network.lists[REACHED, i]
            group[city] = root
        if piece.odd_cities <= ENDS:
            best = max(best, piece.cars)  # Euler: one path covers it all.
        elif best < piece.ceiling and piece.routes < piece.cities:
            best = max(best, _longest_in_tree(network, piece.cities))
        elif best < piece.ceiling:
            best, is_done = _longest_by_walking(network, piece, best, halt)
            if not is_done:
                best, is_done = longest_by_dropping(
                    network, piece.cities, best, piece.ceiling, halt
                )
            is_exact &= is_done
    return best, is_exact


@inlined
def _longest_in_tree(network: Network, size: int) -> int:
    """Backwards through the survey, each city comes after its branches."""
    cities, members = network.cities, network.lists[MEMBERS]
    best = 0
    for i in range(size):
        cities[members[i]].reach = END
    for i in range(size - 1, -1, -1):
        following, furthest = cities[members[i]].first_arc, 0
        while following != END:
            arc = network.arcs[following]
            following = arc.following
            if cities[arc.city].reach != END:
                branch = cities[arc.city].reach + arc.length
                best, furthest = max(best, furthest + branch), max(furthest, branch)
        cities[members[i]].reach = furthest
    return best


@inlined
def _longest_by_walking(network: Network, piece: Survey, best: int, halt: Ints) -> tuple[int, bool]:
    """Try every walk, which is quickest with few loops. False if there were too many walks."""
    arcs, stack = network.arcs, network.lists[STACK]
    # With a loop or two, each city is reached a few times from each start.
    most_steps = _QUICK_STEPS + piece.routes * piece.routes
    steps, starts = 0, piece.odd_cities - 1
    for i in range(piece.cities):
        start = network.cities[network.lists[MEMBERS, i]]
        # A longest path ends at two odd cities, or else it could go on. So one need not be tried.
        if not start.is_odd or starts == 0:
            continue
        starts -= 1
        arc, depth, walked = start.first_arc, 0, 0
        while arc != END or depth > 0:
            if arc == END:
                depth -= 1
                arc = stack[depth]
                set_state(arcs, arc, OPEN)
                walked -= arcs[arc].length
                arc = arcs[arc].following
            elif arcs[arc].state == GONE:
                arc = arcs[arc].following
            else:
                stack[depth] = arc
                depth, steps = depth + 1, steps + 1
                set_state(arcs, arc, GONE)
                walked += arcs[arc].length
                best = max(best, walked)
                arc = network.cities[arcs[arc].city].first_arc
                if best == piece.ceiling or (
                    steps > _QUICK_STEPS and (steps > most_steps or halted(halt))
                ):
                    for step in range(depth):
                        set_state(arcs, stack[step], OPEN)
                    return best, best == piece.ceiling
    return best, True
