"""The measures that only some maps score: networks, districts, mandalas and passengers."""

from typing import Any

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import PASSENGER_COLORS
from fastttr._board.graph import Graph
from fastttr._board.rules import MAX_LADDER
from fastttr._kernels.dijkstra import NO_ROUTE, across
from fastttr._rules.worth import NO_CITY, Scoring
from fastttr._runtime.compiler import inlined, inner, separate

PASSENGER_KINDS = len(PASSENGER_COLORS)
SCRATCH_ROWS = 4
"""The working memory of these measures: rows with an entry for each city."""
_IS_TOUCHED, _SIZE = range(2)
_DEPTH, _VIA, _QUEUE, _LOOP = range(SCRATCH_ROWS)
_UNSEEN = -1


@separate
@inner
def measure_places(scoring: Scoring, routes: Ints, group: Ints, scratch: Ints, score: Any) -> None:
    """From a seat's routes, and the `group` of each city that they connect."""
    is_touched, size = scratch[_IS_TOUCHED], scratch[_SIZE]
    for city in range(len(scoring.places)):
        is_touched[city] = size[city] = 0
    for i in range(len(routes)):
        route = scoring.graph.routes[routes[i]]
        is_touched[route.city_a] = is_touched[route.city_b] = 1
        score.mountain_routes += route.length > route.spaces
    for city in range(len(scoring.places)):
        if is_touched[city]:
            size[group[city]] += 1
            score.largest_network = max(score.largest_network, size[group[city]])
            score.attraction_worth += scoring.places[city].attraction
            if _leads_linked_district(scoring.places, group, city):
                score.district_worth += scoring.places[city].district_points


@inlined
def _leads_linked_district(places: NDArray[Any], group: Ints, city: int) -> bool:
    """Whether a district is all in one network, and this is its first city."""
    other = places[city].next_in_district
    if other == NO_CITY:
        return False
    while other > city and group[other] == group[city]:
        other = places[other].next_in_district
    return bool(other == city)


@separate
@inner
def measure_mandala(
    scoring: Scoring, owners: Ints, routes: Ints, tickets: Ints, scratch: Ints, score: Any
) -> None:
    """Count the tickets whose cities two paths of a seat's own routes join, sharing no route."""
    loop, choices = scratch[_LOOP], scoring.choices
    _grow_forest(scoring.graph, owners, routes, scratch)
    if not _merge_loops(scoring.graph, routes, scratch):
        return
    for i in range(len(tickets)):
        is_circled = False
        for k in range(choices.first[tickets[i]], choices.first[tickets[i] + 1]):
            pair = choices.pairs[k]
            is_circled |= _loop_of(loop, pair.city_a) == _loop_of(loop, pair.city_b)
        score.mandala_tickets += is_circled
    score.mandala_worth = scoring.bonuses[0].mandala[min(score.mandala_tickets, MAX_LADDER)]


@inner
def _grow_forest(graph: Graph, owners: Ints, routes: Ints, scratch: Ints) -> None:
    """Give each city on these routes, which have one owner, its depth and its way to a root."""
    depth, via, queue, loop = scratch[_DEPTH], scratch[_VIA], scratch[_QUEUE], scratch[_LOOP]
    for city in range(len(graph.first_arc) - 1):
        depth[city], loop[city] = _UNSEEN, city
    for i in range(len(routes)):
        root = graph.routes[routes[i]].city_a
        if depth[root] != _UNSEEN:
            continue
        depth[root], via[root], queue[0] = 0, NO_ROUTE, root
        size, done = 1, 0
        while done < size:
            city = queue[done]
            done += 1
            for k in range(graph.first_arc[city], graph.first_arc[city + 1]):
                arc = graph.arcs[k]
                if owners[arc.route] == owners[routes[i]] and depth[arc.city] == _UNSEEN:
                    depth[arc.city], via[arc.city] = depth[city] + 1, arc.route
                    queue[size] = arc.city
                    size += 1


@inner
def _merge_loops(graph: Graph, routes: Ints, scratch: Ints) -> bool:
    """A route outside the forest closes a loop. Its cities merge into the one nearest the root."""
    depth, via, loop = scratch[_DEPTH], scratch[_VIA], scratch[_LOOP]
    has_loops = False
    for i in range(len(routes)):
        ends = graph.routes[routes[i]]
        if via[ends.city_a] == routes[i] or via[ends.city_b] == routes[i]:
            continue
        has_loops = True
        deeper, other = _loop_of(loop, ends.city_a), _loop_of(loop, ends.city_b)
        while deeper != other:
            if depth[deeper] < depth[other]:
                deeper, other = other, deeper
            loop[deeper] = across(graph, via[deeper], deeper)
            deeper = _loop_of(loop, deeper)
    return has_loops


@inner
def _loop_of(loop: Ints, start: int) -> int:
    city = int(start)
    while loop[city] != city:
        loop[city] = loop[loop[city]]
        city = loop[city]
    return city


@inner
def measure_passengers(points: Ints, taken: Ints, seats: int, seat: int, score: Any) -> None:
    """Seats that tie share a rank, and use up those after it. With none of a colour, no rank."""
    for color in range(PASSENGER_KINDS):
        rank = 0
        for other in range(seats):
            rank += taken[other, color] > taken[seat, color]
        score.passengers += taken[seat, color]
        score.passenger_worth += points[rank] if taken[seat, color] else 0
