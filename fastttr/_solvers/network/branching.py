"""The depth-first search that one lane runs between two meetings with the others."""

from typing import Any

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._graph.weights import leader_of
from fastttr._runtime.compiler import hot, inner, kernel
from fastttr._runtime.intrinsics import bit, has, lowest_bit
from fastttr._runtime.records import copy_record
from fastttr._solvers.network.bounds import (
    ascend,
    bonus_points,
    goal_points,
    is_untouched,
    mark_groups,
    most_bonus_points,
    next_bonus_route,
    price_routes,
    tighten,
    weigh_goals,
)
from fastttr._solvers.network.problem import (
    CLAIMED,
    DEFERRED,
    DROPPED,
    NOTHING,
    OPEN,
    REFUSED,
    TAKEN,
    UNDECIDED,
    LaneRecord,
    NodeRecord,
    ProblemRecord,
    lane_in,
    problem_in,
)


@hot
@kernel
def explore(problem_words: Ints, lane_words: Ints, stack: NDArray[Any], visits: int) -> None:
    """Visit some nodes off the top of the stack, which grows by at most one with each."""
    problem, lane = problem_in(problem_words), lane_in(lane_words)
    while visits > 0 and lane.size > 0:
        lane.size -= 1
        copy_record(lane.node, stack[lane.size])
        if lane.node.bound > lane.best:
            visits -= 1
            lane.visited += 1
            _visit(problem, lane, stack)


@inner
def _visit(problem: ProblemRecord, lane: LaneRecord, stack: NDArray[Any]) -> None:
    node = lane.node
    if not _settle_tickets(problem, lane):
        return
    if problem.has_bonuses:
        lane.most_bonus = most_bonus_points(problem, lane, trains_left(problem, node))
    if node.depth == 0:
        finish(problem, lane)  # So that there is an answer however short the time.
    tighten(problem, lane)
    if node.bound <= lane.best:
        return
    ticket = _next_ticket(problem, lane)
    route = _next_route(problem, lane) if ticket == NOTHING else NOTHING
    if ticket == route == NOTHING:
        node.bound = min(node.bound, finish(problem, lane) + lane.most_bonus)
        if node.bound > lane.best:
            route = next_bonus_route(problem, lane, trains_left(problem, node))
        if route == NOTHING:
            return
    node.depth += 1
    without, with_it = stack[lane.size], stack[lane.size + 1]
    copy_record(without, node)
    copy_record(with_it, node)
    lane.size += 2
    if ticket != NOTHING:
        # Later groups begin in the order of their first tickets, so each is met only once.
        without.tickets[ticket] = DEFERRED if node.is_growing or node.groups == 0 else DROPPED
        _take(problem, with_it, ticket)
    else:
        without.routes[route] = REFUSED
        _claim(problem, with_it, route)


@inner
def _settle_tickets(problem: ProblemRecord, lane: LaneRecord) -> bool:
    """Decide the tickets that earlier choices imply, and close a group that can take no more."""
    node, last = lane.node, lane.node.groups - 1
    if not mark_groups(problem, lane):
        return False
    if node.is_growing:
        for ticket in range(problem.ticket_count):
            if node.tickets[ticket] == OPEN:
                ends = bit(problem.tickets[ticket].city_a) | bit(problem.tickets[ticket].city_b)
                if ends & lane.members[last] == ends:
                    node.tickets[ticket] = TAKEN
                elif ends & lane.banned[last]:
                    node.tickets[ticket] = DEFERRED
    still_open = weigh_goals(problem, lane)
    if node.is_growing and not still_open:
        node.is_growing = 0
        for ticket in range(problem.ticket_count):
            if node.tickets[ticket] == DEFERRED:
                is_free = is_untouched(node, problem.tickets[ticket])
                node.tickets[ticket] = OPEN if is_free else DROPPED
        weigh_goals(problem, lane)
    return True


@inner
def _next_ticket(problem: ProblemRecord, lane: LaneRecord) -> int:
    node = lane.node
    for ticket in range(problem.ticket_count):
        if node.tickets[ticket] == OPEN:
            return ticket
    for ticket in range(problem.ticket_count):
        if node.tickets[ticket] == DEFERRED:  # No first group was begun, so there is none at all.
            node.tickets[ticket] = DROPPED
    return NOTHING


@inner
def _take(problem: ProblemRecord, node: NodeRecord, ticket: int) -> None:
    node.groups += 1 - node.is_growing
    node.is_growing, node.tickets[ticket] = 1, TAKEN
    piece = problem.tickets[ticket]
    node.group_of[piece.city_a] = node.group_of[piece.city_b] = node.groups - 1


@inner
def _claim(problem: ProblemRecord, node: NodeRecord, route: int) -> None:
    node.routes[route] = CLAIMED
    trains = trains_left(problem, node)
    for other in range(problem.route_count):
        is_twin = problem.first_twin[other] == problem.first_twin[route]
        if node.routes[other] == UNDECIDED and (is_twin or problem.length[other] > trains):
            node.routes[other] = REFUSED


@inner
def _next_route(problem: ProblemRecord, lane: LaneRecord) -> int:
    """A route of the tree that the ascent suggests, for a group that is not connected yet."""
    _join_cities(problem, lane, lane.node.routes)
    price_routes(problem, lane, problem.prices[lane.node.price])
    for group in range(lane.node.groups):
        ascend(problem, lane, group, False)
        city = _furthest_loose_member(problem, lane, group)
        while city != NOTHING:
            route = lane.via[city]
            if lane.node.routes[route] == UNDECIDED:
                return int(route)
            city = problem.routes[route].city_a + problem.routes[route].city_b - city
    return NOTHING


@inner
def _furthest_loose_member(problem: ProblemRecord, lane: LaneRecord, group: int) -> int:
    """Grow a tree from the group's root along arcs that are paid in full, into `lane.via`."""
    root = lowest_bit(lane.members[group])
    reached, loose, is_growing = bit(root), NOTHING, True
    while is_growing:
        before = reached
        for city in range(problem.city_count):
            for arc in range(problem.first_arc[city], problem.first_arc[city + 1]):
                is_paid = lane.slack[arc] == 0 and has(before, problem.arcs[arc].city)
                if is_paid and not has(reached, city):
                    reached |= bit(city)
                    lane.via[city] = problem.arcs[arc].route
                    if has(lane.members[group], city) and lane.leaders[city] != lane.leaders[root]:
                        loose = city
        is_growing = reached != before
    return loose


# Finishing a node whose groups are connected: its spare trains go where they score most.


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
    _join_cities(problem, lane, lane.chosen)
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
def _join_cities(problem: ProblemRecord, lane: LaneRecord, states: Ints) -> None:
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
