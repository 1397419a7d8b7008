"""Routes for the trains that the tickets do not need: for points, the longest path and the end."""

import numpy as np

from fastttr._bots.needs import add_target
from fastttr._bots.planner.network import rivals_near
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.plans import is_planned
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._kernels.dijkstra import NO_ROUTE
from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE
from fastttr._runtime.compiler import inlined, inner

_SHORTLIST = 20
_MOST_AIMS = 4


@inner
def list_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Shortlist them, best first, by all that does not depend on my cards."""
    weights, plan, count = notes.weights, notes.plan, 0
    spare = plan.trains - plan.cars
    for route in range(board.route_count):
        length = board.cars[route]
        if view.mine.open_routes[route] and length <= spare and not is_planned(board, plan, route):
            worth = board.route_points[route] - weights.extra_car * length
            worth -= weights.extra_tunnel * (board.tunnel[route] + board.ferry[route])
            worth += _path_worth(board, view, notes, route)
            place = count
            while place > 0 and notes.extra_worth[place - 1] < worth:
                notes.extras[place] = notes.extras[place - 1]
                notes.extra_worth[place] = notes.extra_worth[place - 1]
                place -= 1
            notes.extras[place], notes.extra_worth[place] = route, worth
            count = min(count + 1, _SHORTLIST)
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
    spare = notes.plan.trains - notes.plan.cars - board.length[route]
    for arc in range(board.first_arc[far], board.first_arc[far + 1] if gain else 0):
        following = board.arcs[arc].route
        if view.mine.open_routes[following] and board.arcs[arc].city != near:
            onward = max(onward, board.length[following] * (board.length[following] <= spare))
    touch = weights.extra_touch * (notes.reach[far] == 0)
    return float(weights.extra_longest * gain + weights.extra_onward * onward + touch)


@inner
def aim_at_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Add to my needs, one by one, those that best fit my spare cards and trains."""
    weights, plan, needs = notes.weights, notes.plan, notes.needs
    spare = plan.trains - plan.cars - max(0, int(weights.extra_reserve * np.sqrt(plan.size)))
    finish = weights.extra_finish + weights.extra_lead * notes.lead
    # With few turns to go, a missing card may never come.
    per_card = weights.extra_short + weights.extra_late * 4 / max(1.0, notes.slack)
    taken = 0
    for _ in range(_MOST_AIMS):
        most = 0
        for kind in range(LOCOMOTIVE):
            most = max(most, needs.spare[kind])
        best, best_worth = NO_ROUTE, -np.inf
        for i in range(notes.extra_count):
            route = notes.extras[i]
            length, color = board.length[route], board.color[route]
            short = max(0, length - (most if color == ANY_COLOR else needs.spare[color]))
            worth = notes.extra_worth[i] - per_card * short
            if spare - board.cars[route] <= board.last_round_trains:
                worth += finish
            is_free = (
                board.cars[route] <= spare and view.mine.open_routes[route] and not taken >> i & 1
            )
            if is_free and worth > best_worth:
                best, best_worth = i, worth
        if best == NO_ROUTE:
            return
        chosen = board.routes[notes.extras[best]]
        for i in range(notes.extra_count):
            other = board.routes[notes.extras[i]]
            taken |= (other.city_a == chosen.city_a and other.city_b == chosen.city_b) << i
        add_target(board, needs, notes.extras[best])
        spare -= chosen.length
