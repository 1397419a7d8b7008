"""Attractions and the mandala, which depend on all the routes and not only on what they connect.

Bounds count all that these could still give. The search then goes on deciding routes for as long
as that is more than they do give.
"""

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inner
from fastttr._runtime.masks import NONE, Mask, bit, has
from fastttr._solvers.mandala import close_links, count_circled, most_points, offer_link
from fastttr._solvers.network.layout import (
    CLAIMED,
    NOTHING,
    REFUSED,
    UNDECIDED,
    LaneRecord,
    ProblemRecord,
)


@inner
def bonus_points(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> int:
    """What the claimed routes give."""
    points = _attraction_points(problem, _cities_on(problem, states, CLAIMED))
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        points += lane.mandala.points[count_circled(lane.mandala, 0)]
    return points


@inner
def most_bonus_points(problem: ProblemRecord, lane: LaneRecord, trains: int) -> int:
    """The most that they could give below the lane's node, which has these trains left."""
    states = lane.node.routes
    cities = _cities_on(problem, states, CLAIMED) | _cities_on(problem, states, UNDECIDED)
    points = _attraction_points(problem, cities)
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        points += most_points(lane.mandala, 0, count_circled(lane.mandala, trains))
    return points


@inner
def next_bonus_route(problem: ProblemRecord, lane: LaneRecord, trains: int) -> int:
    """An undecided route, if there is any: first one that leads to a bonus."""
    states = lane.node.routes
    visited = _cities_on(problem, states, CLAIMED)
    if lane.mandala.steps:
        _offer_routes(problem, lane, states)
        count_circled(lane.mandala, trains)
    choice, most = NOTHING, -1
    for route in range(problem.route_count):
        if states[route] == UNDECIDED:
            ends = bit(problem.routes[route].city_a) | bit(problem.routes[route].city_b)
            promise = _attraction_points(problem, ends & ~visited)
            promise += lane.mandala.steps > 0 and problem.link[route] == lane.mandala.wanted
            if promise > most:
                choice, most = route, promise
    return choice


@inner
def _cities_on(problem: ProblemRecord, states: Ints, state: int) -> Mask:
    cities = NONE
    for route in range(problem.route_count):
        if states[route] == state:
            cities |= bit(problem.routes[route].city_a) | bit(problem.routes[route].city_b)
    return cities


@inner
def _attraction_points(problem: ProblemRecord, cities: Mask) -> int:
    points = 0
    for city in range(problem.city_count):
        points += problem.attraction[city] * has(cities, city)
    return points


@inner
def _offer_routes(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> None:
    close_links(lane.mandala)
    for route in range(problem.route_count):
        if states[route] != REFUSED:
            cost = 0 if states[route] == CLAIMED else problem.length[route]
            offer_link(lane.mandala, problem.link[route], cost)
