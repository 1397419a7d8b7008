"""A few routes beyond the plan that earn a bonus together: a loop, a district, or a join.

Each idea is laid on trial, and judged by the measures that score a game. The best is pursued with
the trains that the tickets leave, and is chosen afresh with each plan.
"""

from fastttr._bots.clock import turns_for, turns_left
from fastttr._bots.moves import search_in
from fastttr._bots.pairs import best_pair
from fastttr._bots.planner.notes import NotesRecord, ProjectRecord
from fastttr._bots.plans import is_planned
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.score import graph_of, scoring_of
from fastttr._kernels.dijkstra import find_path
from fastttr._kernels.weights import CLOSED, label_groups
from fastttr._rules.measures import measure_mandala, measure_places
from fastttr._rules.worth import NO_CITY
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.records import clear_record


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
        is_open = view.mine.open_routes[route] == 1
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


@inner
def is_in_project(project: ProjectRecord, route: int) -> bool:
    is_in = False
    for i in range(project.size):
        is_in |= project.routes[i] == route
    return is_in
