"""Routes for the trains that the tickets do not need: for points, bonuses and the end."""

import numpy as np

from fastttr._bots.needs import add_target
from fastttr._bots.planner.network import passengers_at, rivals_near
from fastttr._bots.planner.notes import SHORTLIST, NotesRecord
from fastttr._bots.planner.projects import is_in_project
from fastttr._bots.plans import is_planned
from fastttr._bots.rewards import new_attraction
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._kernels.dijkstra import NO_ROUTE
from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE
from fastttr._runtime.compiler import inlined, inner, separate

_MOST_AIMS = 4


@inner
def list_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Shortlist them, best first, by all that does not depend on my cards."""
    weights, plan, count = notes.weights, notes.plan, 0
    spare = plan.trains - plan.cars
    for route in range(board.route_count):
        length, cars = board.length[route], board.cars[route]
        if view.mine.open_routes[route] and cars <= spare and not is_planned(board, plan, route):
            worth = board.route_points[route] - weights.extra_car * length
            worth -= weights.extra_tunnel * (board.tunnel[route] + board.ferry[route])
            worth -= weights.extra_mountain * (cars - length)
            worth += notes.traits.longest_path * _path_worth(board, view, notes, route)
            if board.bonuses[0].has_rare_measures:
                worth += _bonus_worth(board, view, notes, route)
            place = count
            while place > 0 and notes.extra_worth[place - 1] < worth:
                notes.extras[place] = notes.extras[place - 1]
                notes.extra_worth[place] = notes.extra_worth[place - 1]
                place -= 1
            notes.extras[place], notes.extra_worth[place] = route, worth
            count = min(count + 1, SHORTLIST)
    notes.extra_count = count
    for i in range(count):
        notes.extra_worth[i] += weights.extra_block * rivals_near(board, view, notes.extras[i])


@inlined
def _path_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    near, far = board.routes[route].city_a, board.routes[route].city_b
    if notes.reach[near] < notes.reach[far]:
        near, far = far, near
    if notes.reach[near] == 0:
        return 0.0
    weights, onward = notes.weights, 0
    gain = max(0, notes.reach[near] + board.length[route] - notes.longest)
    spare = notes.plan.trains - notes.plan.cars - board.cars[route]
    for arc in range(board.first_arc[far], board.first_arc[far + 1] if gain else 0):
        following = board.arcs[arc].route
        if view.mine.open_routes[following] and board.arcs[arc].city != near:
            onward = max(onward, board.length[following] if board.cars[following] <= spare else 0)
    touch = weights.extra_touch if notes.reach[far] == 0 else 0.0
    return float(weights.extra_longest * gain + weights.extra_onward * onward + touch)


@separate
@inner
def _bonus_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    weights, project, new_cities = notes.weights, notes.project, 0
    worth = weights.extra_passenger * passengers_at(board, view, notes, route)
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        if notes.reach[city] == 0:
            worth += weights.extra_attraction * new_attraction(board, view, city)
            new_cities += 1
    if new_cities == 1:  # It grows my network, where a route between two new cities would not.
        worth += weights.extra_city * notes.traits.most_cities
    if is_in_project(project, route):
        worth += weights.project_share * project.gain / project.size
    return worth


@inner
def aim_at_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Add to my needs, one by one, those that best fit my spare cards and trains."""
    plan = notes.plan
    reserve = notes.weights.extra_reserve * notes.traits.size * np.sqrt(plan.size)
    spare, taken = plan.trains - plan.cars - max(0, int(reserve)), 0
    for _ in range(_MOST_AIMS):
        best = _best_extra(board, view, notes, spare, taken)
        if best == NO_ROUTE:
            return
        chosen = board.routes[notes.extras[best]]
        for i in range(notes.extra_count):
            other = board.routes[notes.extras[i]]
            taken |= (other.city_a == chosen.city_a and other.city_b == chosen.city_b) << i
        add_target(board, notes.needs, notes.extras[best])
        spare -= chosen.length


@inlined
def _best_extra(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, spare: int, taken: int
) -> int:
    """A place in the shortlist whose bit is not set in `taken`, or NO_ROUTE."""
    weights, needs = notes.weights, notes.needs
    finish = weights.extra_finish + weights.extra_lead * notes.lead
    # With few turns to go, a missing card may never come.
    per_card = weights.extra_short + weights.extra_late * 4 / max(1.0, notes.slack)
    most = 0
    for kind in range(LOCOMOTIVE):
        most = max(most, needs.spare[kind])
    outside_project = spare - _project_cars(board, notes)
    best, best_worth = NO_ROUTE, -np.inf
    for i in range(notes.extra_count):
        route = notes.extras[i]
        length, cars, color = board.length[route], board.cars[route], board.color[route]
        short = max(0, length - (most if color == ANY_COLOR else needs.spare[color]))
        worth = notes.extra_worth[i] - per_card * short
        if notes.traits.wild_share < 1 and board.prices[route].wilds < length:
            worth -= weights.extra_no_wilds * short
        if spare - cars <= board.last_round_trains:
            worth += finish
        room = spare if is_in_project(notes.project, route) else outside_project
        is_free = cars <= room and view.mine.open_routes[route] and not taken >> i & 1
        if is_free and worth > best_worth:
            best, best_worth = i, worth
    return best


@inlined
def _project_cars(board: BoardRecord, notes: NotesRecord) -> int:
    """Those of the project's routes that are not yet among my needs."""
    cars = 0
    for i in range(notes.project.size):
        route, is_aimed_at = notes.project.routes[i], False
        for place in range(notes.plan.size, notes.needs.size):
            is_aimed_at |= notes.needs.targets[place].route == route
        if not is_aimed_at:
            cars += board.cars[route]
    return cars
