"""Good networks for the mandala, whose bound is too loose to lead the search to them.

Each try lays the tickets in a random order, some along one cheapest path and some along two. Most
routes of the best network so far are cheap for it, so a try changes only a part of that network.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._runtime.chance import below, shuffle
from fastttr._runtime.compiler import inner, kernel
from fastttr._solvers.mandala import close_links, is_on_paths, lay_paths, offer_link
from fastttr._solvers.network.problem import (
    CLAIMED,
    NOTHING,
    UNDECIDED,
    LaneRecord,
    ProblemRecord,
    lane_in,
    problem_in,
)
from fastttr._solvers.network.search import finish, trains_left


@kernel
def try_loops(problem_words: Ints, lane_words: Ints, work: int, drift: int) -> None:
    """Raise the lane's best network, until it has done this much work.

    The worth to beat sinks by `drift` with each try, so that it does not stay with one network.
    """
    problem, lane = problem_in(problem_words), lane_in(lane_words)
    stream, order = np.zeros(1, np.uint64), np.arange(lane.mandala.pair_count)
    costs = np.empty(problem.route_count, np.int64)
    best, best_routes = lane.best, lane.best_routes.copy()
    while lane.work + lane.mandala.work < work:
        lane.work += problem.route_count + 1
        _vary_costs(problem, lane, stream, costs)
        shuffle(order, stream)
        to_circle = 1 + below(stream, len(order) + 1)
        for i in range(len(order)):
            is_circled = i < to_circle and _lay(problem, lane, costs, order[i], 2)
            if not is_circled:
                _lay(problem, lane, costs, order[i], 1)
        lane.best -= drift
        finish(problem, lane)
        if lane.best > best:
            best, best_routes = lane.best, lane.best_routes.copy()
    for route in range(problem.route_count):
        lane.best_routes[route] = best_routes[route]


@inner
def _vary_costs(problem: ProblemRecord, lane: LaneRecord, stream: Ints, costs: Ints) -> None:
    """It also clears the lane's node."""
    effort, loyalty = problem.effort, below(stream, 5)
    thrift = effort.car_rate * below(stream, 3) // 2  # Where trains are short, cars matter more.
    for route in range(problem.route_count):
        lane.node.routes[route] = UNDECIDED
        cost = effort.card_rate * effort.missing[route] - problem.routes[route].points
        cost += thrift * problem.length[route]
        is_kept = lane.best_routes[route] and below(stream, 5) <= loyalty
        costs[route] = 1 + cost * (1 if is_kept else 4 + below(stream, 5)) // 8


@inner
def _lay(problem: ProblemRecord, lane: LaneRecord, costs: Ints, pair: int, paths: int) -> bool:
    """Claim the routes of a ticket's paths, if there are any and the trains suffice."""
    states, mandala = lane.node.routes, lane.mandala
    close_links(mandala)
    for route in range(problem.route_count):
        if problem.length[route]:
            offer_link(
                mandala, problem.link[route], 0 if states[route] == CLAIMED else costs[route]
            )
    if not lay_paths(mandala, pair, paths):
        return False
    count, cars, last_link = 0, 0, NOTHING
    for route in range(problem.route_count):
        link = problem.link[route]
        is_cheapest = problem.length[route] > 0 and mandala.links[link].cost == costs[route]
        if is_cheapest and link != last_link and is_on_paths(mandala, link):
            lane.cut[count], last_link = route, link
            count, cars = count + 1, cars + problem.length[route]
    if cars > trains_left(problem, lane.node):
        return False
    for i in range(count):
        states[lane.cut[i]] = CLAIMED
    return True
