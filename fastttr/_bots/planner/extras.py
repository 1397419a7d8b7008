"""Routes for the trains that the tickets do not need: for points, bonuses and the longest path."""

import numpy as np

from fastttr._board.constants import LOCOMOTIVE
from fastttr._bots.moves import is_among, is_free, new_attraction, search_in
from fastttr._bots.needs import add_target, turns_left
from fastttr._bots.planner.network import prize_cars, rivals_near, worth_by_rules
from fastttr._bots.planner.notes import AS_EXTRA, SHORTLIST, NotesRecord
from fastttr._bots.plans import best_pair, is_planned
from fastttr._game.entries import graph_of, scoring_of
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._graph.dijkstra import NO_ROUTE, find_path
from fastttr._graph.weights import CLOSED, label_groups
from fastttr._rules.paying import ANY_COLOR
from fastttr._rules.scoring import measure_mandala, measure_places
from fastttr._rules.worth import NO_CITY
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.records import clear_record
from fastttr._values.pace import turns_for

_MOST_AIMS = 4


@inner
def list_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Shortlist them, best first, by all that does not depend on my cards."""
    weights, plan, count = notes.weights, notes.plan, 0
    spare = plan.trains - plan.cars
    for route in range(board.route_count):
        length, cars = board.length[route], board.cars[route]
        is_extra = route != notes.traits.prize and not is_planned(board, plan, route)
        if is_extra and is_free(view, route) and cars <= spare:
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
def path_gain(board: BoardRecord, notes: NotesRecord, route: int) -> int:
    """What a route would add to my longest path, with the plan built."""
    reach = max(notes.reach[board.routes[route].city_a], notes.reach[board.routes[route].city_b])
    return int(max(0, reach + board.length[route] - notes.longest)) if reach else 0


@inlined
def _path_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    near, far = board.routes[route].city_a, board.routes[route].city_b
    if notes.reach[near] < notes.reach[far]:
        near, far = far, near
    if notes.reach[near] == 0:
        return 0.0
    weights, gain, onward = notes.weights, path_gain(board, notes, route), 0
    spare = notes.plan.trains - notes.plan.cars - board.cars[route]
    for arc in range(board.first_arc[far], board.first_arc[far + 1] if gain else 0):
        following = board.arcs[arc].route
        if is_free(view, following) and board.arcs[arc].city != near:
            onward = max(onward, board.length[following] if board.cars[following] <= spare else 0)
    touch = weights.extra_touch if notes.reach[far] == 0 else 0.0
    return float(weights.extra_longest * gain + weights.extra_onward * onward + touch)


@separate
@inner
def _bonus_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    weights, project, new_cities = notes.weights, notes.project, 0
    worth = worth_by_rules(board, view, notes, route, AS_EXTRA)
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        if notes.reach[city] == 0:
            worth += weights.extra_attraction * new_attraction(board, view, city)
            new_cities += 1
    if new_cities == 1:  # It grows my network, where a route between two new cities would not.
        worth += weights.extra_city * notes.traits.most_cities
    if is_among(route, project.routes, project.size):
        worth += weights.project_share * project.gain / project.size
    return worth


@inner
def aim_at_extras(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Add to my needs, one by one, those that best fit my spare cards and trains."""
    plan = notes.plan
    reserve = notes.weights.extra_reserve * notes.traits.size * np.sqrt(plan.size)
    spare, taken = plan.trains - plan.cars - max(0, int(reserve)), 0
    spare -= prize_cars(board, view, notes)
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
    weights, needs, project = notes.weights, notes.needs, notes.project
    finish = weights.extra_finish + weights.extra_lead * notes.lead
    # With few turns to go, a missing card may never come.
    per_card = weights.extra_short + weights.extra_late * 4 / max(1.0, notes.slack)
    most = 0
    for kind in range(LOCOMOTIVE):
        most = max(most, needs.spare[kind])
    outside_project = spare - _project_cars(board, notes) if project.size else spare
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
        room = spare if is_among(route, project.routes, project.size) else outside_project
        fits = cars <= room and is_free(view, route) and not taken >> i & 1
        if fits and worth > best_worth:
            best, best_worth = i, worth
    return best


@separate
@inner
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


# A *project* is a few routes beyond the plan that earn a bonus together: a loop, a district, or a
# join. Each idea is laid on trial, and judged by the measures that score a game. The best is
# pursued with the trains that the tickets leave, and is chosen afresh with each plan.


@separate
@inner
def choose_project(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    project, plan = notes.project, notes.plan
    project.size, project.appeal = 0, 0.0
    _start_trial(board, view, notes)
    project.worth_without = _network_worth(board, view, notes)
    if board.bonuses[0].has_mandala:
        for i in range(view.table.ticket_counts[view.mine.seat]):
            _try_loop(board, view, notes, view.mine.tickets[i])
    for city in range(board.city_count):
        # Once for each district: at the city where its ring turns back.
        if NO_CITY < board.places[city].next_in_district < city:
            _try_district(board, view, notes, city)
    if notes.traits.most_cities:
        hub = int(notes.reach[: board.city_count].argmax())
        for route in range(board.route_count):
            is_mine = view.table.owners[route] == view.mine.seat
            if (is_mine or plan.uses[route]) and not notes.reach[board.routes[route].city_a]:
                _start_trial(board, view, notes)
                if _join(board, notes, hub, board.routes[route].city_a):
                    _judge(board, view, notes)


@inner
def _start_trial(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """My own routes and the planned ones are free, and make the network."""
    plan, project = notes.plan, notes.project
    project.trial_size = 0
    for route in range(board.route_count):
        is_open = is_free(view, route) == 1
        if view.table.owners[route] == view.mine.seat or (is_open and plan.uses[route]):
            project.prices[route] = 0
        elif is_open and not is_planned(board, plan, route):
            project.prices[route] = plan.route_costs[route]
        else:
            project.prices[route] = CLOSED


@inner
def _join(board: BoardRecord, notes: NotesRecord, start: int, end: int) -> bool:
    """Add to the trial what it takes to join two cities. False if nothing can."""
    project, search = notes.project, search_in(board, notes.plan.search)
    size = find_path(graph_of(board), project.prices[:], start, end, search, notes.path[:])
    for step in range(size):
        route = notes.path[step]
        if project.prices[route]:
            project.prices[route], project.trial[project.trial_size] = 0, route
            project.trial_size += 1
    return size >= 0


@inner
def _try_loop(board: BoardRecord, view: ViewRecord, notes: NotesRecord, ticket: int) -> None:
    """A second path for a ticket, which shares no route with its first."""
    _start_trial(board, view, notes)
    project, search = notes.project, search_in(board, notes.plan.search)
    start, end, _ = best_pair(board, project.prices[:], ticket, 0, search)
    first_path = notes.lengths[:]
    size = find_path(graph_of(board), project.prices[:], start, end, search, first_path)
    if search.distance[end]:  # The plan has given it up.
        return
    for step in range(size):
        project.prices[first_path[step]] = CLOSED
    if _join(board, notes, start, end):
        for step in range(size):
            project.prices[first_path[step]] = 0
        _judge(board, view, notes)


@inner
def _try_district(board: BoardRecord, view: ViewRecord, notes: NotesRecord, city: int) -> None:
    _start_trial(board, view, notes)
    other = board.places[city].next_in_district
    while other != city:
        if not _join(board, notes, city, other):
            return
        other = board.places[other].next_in_district
    _judge(board, view, notes)


@inner
def _judge(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Take up the trial if it fits the trains and the time, and is the best so far."""
    weights, plan, project = notes.weights, notes.plan, notes.project
    size, cars, points = project.trial_size, 0, 0
    for i in range(size):
        cars += board.cars[project.trial[i]]
        points += board.route_points[project.trial[i]]
    cards = max(0, plan.cars + cars - view.table.card_counts[view.mine.seat])
    slack = turns_left(board, view) - turns_for(plan.size + size, cards)
    if size == 0 or plan.cars + cars > plan.trains or slack < weights.project_slack:
        return
    gain = _network_worth(board, view, notes) - project.worth_without
    appeal = gain + points - weights.project_car * cars - weights.project_claim * size
    if gain > 0 and appeal > project.appeal:
        project.size, project.gain, project.appeal = size, gain, appeal
        for i in range(size):
            project.routes[i] = project.trial[i]


@inner
def gain_at_once(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    """What one claim adds to these bonuses, with none of the plan built."""
    prices = notes.project.prices
    for other in range(board.route_count):
        prices[other] = 0 if view.table.owners[other] == view.mine.seat else CLOSED
    without = _network_worth(board, view, notes)
    prices[route] = 0
    return _network_worth(board, view, notes) - without


@inner
def _network_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> float:
    """The mandala, the districts and the cities of the routes whose price is 0."""
    project, graph, size = notes.project, graph_of(board), 0
    for route in range(board.route_count):
        project.is_built[route] = project.prices[route] == 0
        if project.is_built[route]:
            project.network[size] = route
            size += 1
    scoring = scoring_of(board)
    score, routes, group = project.score, project.network[:size], project.group[: board.city_count]
    clear_record(score)
    label_groups(graph, project.prices[: board.route_count], 0, group)
    measure_places(scoring, routes, group, project.scratch[:], score)
    if board.bonuses[0].has_mandala:
        tickets = view.mine.tickets[: view.table.ticket_counts[view.mine.seat]]
        measure_mandala(scoring, project.is_built[:], routes, tickets, project.scratch[:], score)
    cities = notes.weights.extra_city * notes.traits.most_cities * score.largest_network
    return float(score.mandala_worth + score.district_worth + cities)
