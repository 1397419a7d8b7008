"""Finishing a node whose groups are connected: its spare trains go where they score most."""

from fastttr._base.arrays import Ints
from fastttr._kernels.weights import leader_of
from fastttr._runtime.compiler import inner
from fastttr._solvers.network.bonuses import bonus_points
from fastttr._solvers.network.goals import goal_points
from fastttr._solvers.network.layout import (
    CLAIMED,
    UNDECIDED,
    LaneRecord,
    NodeRecord,
    ProblemRecord,
)


@inner
def trains_left(problem: ProblemRecord, node: NodeRecord) -> int:
    left: int = problem.trains
    for route in range(problem.route_count):
        left -= problem.length[route] * (node.routes[route] == CLAIMED)
    return left


@inner
def finish(problem: ProblemRecord, lane: LaneRecord) -> int:
    """Fill up the lane's node, and keep the network if it is the best so far.

    Returns its score without attractions and the mandala, for which the filling does not look.
    """
    _fill(problem, lane, trains_left(problem, lane.node))
    join_cities(problem, lane, lane.chosen)
    score = goal_points(problem, lane)
    for route in range(problem.route_count):
        score += problem.routes[route].points * (lane.chosen[route] == CLAIMED)
    bonus = bonus_points(problem, lane, lane.chosen) if problem.has_bonuses else 0
    if score + bonus > lane.best:
        lane.best = score + bonus
        for route in range(problem.route_count):
            lane.best_routes[route] = lane.chosen[route] == CLAIMED
    return score


@inner
def join_cities(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> None:
    """Give equal `leaders` to the cities that claimed routes join."""
    for city in range(problem.city_count):
        lane.leaders[city] = city
    for route in range(problem.route_count):
        if states[route] == CLAIMED:
            a = leader_of(lane.leaders, problem.routes[route].city_a)
            lane.leaders[a] = leader_of(lane.leaders, problem.routes[route].city_b)
    for city in range(problem.city_count):
        lane.leaders[city] = leader_of(lane.leaders, city)


@inner
def _fill(problem: ProblemRecord, lane: LaneRecord, trains: int) -> None:
    """A knapsack: `filled[r, t]` is the most that t trains score on the routes before r."""
    filled = lane.filled
    for spent in range(trains + 1):
        filled[0, spent] = 0
    for route in range(problem.route_count):
        for spent in range(trains + 1):
            filled[route + 1, spent] = filled[route, spent]
        if lane.node.routes[route] == UNDECIDED:
            length, before = problem.length[route], problem.first_twin[route]
            for spent in range(length, trains + 1):
                with_it = filled[before, spent - length] + problem.routes[route].points
                filled[route + 1, spent] = max(filled[route, spent], with_it)
        lane.chosen[route] = lane.node.routes[route]
    route = problem.route_count - 1
    while route >= 0:
        if filled[route + 1, trains] > filled[route, trains]:
            lane.chosen[route] = CLAIMED
            trains -= problem.length[route]
            route = problem.first_twin[route]
        route -= 1
