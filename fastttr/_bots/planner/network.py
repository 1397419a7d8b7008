"""The planner's network: what routes cost it, its longest path, and what it cannot spare."""

import numpy as np

from fastttr._bots.moves import search_in
from fastttr._bots.planner.notes import UNKNOWN, NotesRecord
from fastttr._bots.plans import POINT, is_theirs, make_plan, tick_off
from fastttr._bots.rewards import new_attraction, passenger_worth
from fastttr._game.layout import NO_PASSENGER, BoardRecord, ViewRecord
from fastttr._game.score import graph_of
from fastttr._kernels.dijkstra import EVERY_CITY, FAR, find_path, search_from
from fastttr._kernels.twins import NO_TWIN, next_lost
from fastttr._kernels.weights import CLOSED
from fastttr._rules.measures import PASSENGER_KINDS
from fastttr._rules.paying import ANY_COLOR
from fastttr._runtime.compiler import inner, separate

_DEAREST_DETOUR = 15 * POINT


@inner
def set_costs(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """A route costs its cars and a turn, less its points and the cards already held for it."""
    weights, plan = notes.weights, notes.plan
    plan.station_cost = max(2, int(POINT * weights.station))
    plan.point_worth = max(0, int(POINT * weights.choice_point))
    for route in range(board.route_count):
        length, color = board.length[route], board.color[route]
        held = weights.held_card * min(length, view.mine.hand[color])
        cost = weights.car * length + weights.claim - board.route_points[route]
        cost += weights.gray * length if color == ANY_COLOR else -held
        cost += weights.tunnel * board.tunnel[route] + weights.ferry * board.ferry[route]
        if board.routes[route].twin != route:
            cost += weights.twin
        if notes.traits.wild_share < 1 and board.prices[route].wilds < length:
            cost += (
                weights.no_wilds * length**2
            )  # Each further card of one colour is harder to find.
        cost += weights.mountain * (board.cars[route] - length)
        if board.bonuses[0].has_rare_measures:
            cost -= _bonus_on_the_way(board, view, notes, route)
        plan.route_costs[route] = max(2 + length, int(POINT * cost))


@separate
@inner
def _bonus_on_the_way(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int
) -> float:
    weights, ends = notes.weights, board.routes[route]
    attractions = new_attraction(board, view, ends.city_a) + new_attraction(
        board, view, ends.city_b
    )
    bonus = weights.attraction * attractions + weights.city * notes.traits.most_cities
    return bonus + weights.passenger * passengers_at(board, view, notes, route)


@separate
@inner
def rate_passengers(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    for color in range(PASSENGER_KINDS):
        notes.passenger_worth[color] = passenger_worth(board, view, color)


@inner
def passengers_at(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    """The worth of the best passenger at each end of a route."""
    total = 0.0
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        best = 0.0
        for slot in range(board.first_waiting[city], board.waiting_stop[city]):
            if view.table.waiting[slot] != NO_PASSENGER:
                best = max(best, notes.passenger_worth[view.table.waiting[slot]])
        total += best
    return total


@inner
def replan(board: BoardRecord, view: ViewRecord, notes: NotesRecord, is_outdated: bool) -> None:
    if is_outdated or not tick_off(board, view, notes.plan):
        set_costs(board, view, notes)
        make_plan(board, view, notes.plan, 0, is_outdated)
    notes.draw_gain = np.nan
    for i in range(notes.plan.size):
        notes.detour[i] = UNKNOWN
    _measure_reach(board, view, notes)


@inner
def _measure_reach(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """In a tree, the furthest city from any other is an end of the longest path."""
    plan, start, longest = notes.plan, 0, 0
    for route in range(board.route_count):
        is_mine = view.table.owners[route] == view.mine.seat
        is_used = is_mine or (plan.uses[route] > 0 and view.mine.open_routes[route] == 1)
        notes.lengths[route] = board.length[route] if is_used else CLOSED
        rank = 3 * board.length[route] if plan.uses[route] else board.length[route]
        if is_used and rank > longest:
            start, longest = board.routes[route].city_a, rank
    search = search_in(board, plan.search)
    for sweep in range(3):
        search_from(graph_of(board), notes.lengths[:], start, EVERY_CITY, search)
        for city in range(board.city_count):
            distance = search.distance[city] if search.distance[city] < FAR else 0
            notes.reach[city] = max(notes.reach[city], distance) if sweep else distance
            if FAR > search.distance[city] > search.distance[start]:
                start = city
        notes.longest = search.distance[start]


@separate
@inner
def detour(board: BoardRecord, notes: NotesRecord, place: int) -> float:
    """The points that it would cost to go round the plan's route in this place."""
    plan, route = notes.plan, notes.plan.routes[place]
    if notes.detour[place] == UNKNOWN:
        ends, search = board.routes[route], search_in(board, plan.search)
        lost = route
        while lost != NO_TWIN:
            notes.lengths[lost], plan.prices[lost] = plan.prices[lost], CLOSED
            lost = next_lost(board.routes, route, lost, board.closes_twins)
        find_path(graph_of(board), plan.prices[:], ends.city_a, ends.city_b, search, notes.path[:])
        lost = route
        while lost != NO_TWIN:
            plan.prices[lost] = notes.lengths[lost]
            lost = next_lost(board.routes, route, lost, board.closes_twins)
        notes.detour[place] = max(
            0, min(search.distance[ends.city_b] - plan.route_costs[route], _DEAREST_DETOUR)
        )
    return float(notes.detour[place] / POINT)


@inner
def rivals_near(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """At how many of its two cities an opponent has built."""
    count = 0
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        is_there = False
        for arc in range(board.first_arc[city], board.first_arc[city + 1]):
            is_there |= is_theirs(view, view.table.owners[board.arcs[arc].route])
        count += is_there
    return count
