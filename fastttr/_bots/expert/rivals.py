"""Which routes the opponents probably need, and what losing one would do to them."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.clues import nearest_pair, nearness, price_routes
from fastttr._bots.distances import NO_WAY, all_distances
from fastttr._bots.expert.mind import MOST_AIMS, MindRecord, RivalRecord, SurveyRecord
from fastttr._game.layout import CITY_SLOTS, BoardRecord, ViewRecord
from fastttr._kernels.twins import NO_TWIN, next_lost
from fastttr._kernels.weights import CLOSED
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.records import clear_record

_SLIGHT_ODDS = 0.03
_SLIGHT_NEED = 0.05
_ONE_MORE_ROUTE = 0.3
"""How much a route counts if it lies on a path of one route more than the fewest."""
_WORST_CARS, _WORST_ROUTES = 15, 5


@hot
@separate
@allocating
def survey_rivals(board: BoardRecord, view: ViewRecord, mind: MindRecord) -> None:
    """From `mind.odds`, fill in the rivals, and the first half of each route's survey."""
    for route in range(board.route_count):
        clear_record(mind.surveys[route])
    costs, laid = np.empty(board.route_count, np.int64), np.empty(board.route_count, np.int64)
    degrees = np.empty(CITY_SLOTS, np.int16)
    for seat in range(board.players):
        if seat != view.mine.seat:
            rival = mind.rivals[seat]
            price_routes(board, view.table, seat, costs, laid, degrees)
            for route in range(board.route_count):
                rival.costs[route] = costs[route]
            cars, routes = _both_distances(board, costs)
            _list_aims(board, view.table.trains[seat], mind.odds[seat], cars, routes, rival)
            for route in range(board.route_count):
                if costs[route] > 0 and view.mine.open_routes[route]:
                    _add_needs(board, route, seat, rival, cars, routes, mind.surveys[route])
                    _add_ends(board, route, degrees, cars, mind.surveys[route])


@allocating
def _both_distances(board: BoardRecord, costs: Ints) -> tuple[Ints, Ints]:
    """In cars and in routes. It uses up `costs`, all but their signs."""
    cars = all_distances(board, costs)
    for route in range(len(costs)):
        costs[route] = min(costs[route], 1)
    return cars, all_distances(board, costs)


@inner
def _list_aims(
    board: BoardRecord, trains: int, odds: Ints, cars: Ints, routes: Ints, rival: RivalRecord
) -> None:
    rival.done_points = rival.open_points = rival.cars_left = 0.0
    rival.aim_count = 0
    for ticket in range(board.ticket_count):
        pair = nearest_pair(board, ticket, cars)
        left, points = cars[pair.city_a, pair.city_b], board.ticket_points[ticket] + pair.extra
        if left == 0:
            rival.done_points += odds[ticket] * points
        elif left > trains:
            rival.done_points -= odds[ticket] * board.ticket_points[ticket]
        else:
            rival.open_points += odds[ticket] * points
            rival.cars_left += odds[ticket] * left
            if odds[ticket] > _SLIGHT_ODDS and rival.aim_count < MOST_AIMS:
                aim = rival.aims[rival.aim_count]
                aim.city_a, aim.city_b, aim.points = pair.city_a, pair.city_b, points
                aim.odds, aim.cars, aim.routes = odds[ticket], left, routes[aim.city_a, aim.city_b]
                rival.aim_count += 1


@inlined
def _beside(distances: Ints, a: int, b: int, near: int, far: int) -> int:
    """From a to b through a route between `near` and `far`, without the route itself."""
    return int(min(distances[a, near] + distances[b, far], distances[a, far] + distances[b, near]))


@inner
def _add_needs(
    board: BoardRecord,
    route: int,
    seat: int,
    rival: RivalRecord,
    cars: Ints,
    routes: Ints,
    survey: SurveyRecord,
) -> None:
    near, far = board.routes[route].city_a, board.routes[route].city_b
    by_cars = by_routes = 0.0
    for i in range(rival.aim_count if cars[near, far] else 0):
        aim = rival.aims[i]
        more_cars = _beside(cars, aim.city_a, aim.city_b, near, far) + board.cars[route] - aim.cars
        more_routes = _beside(routes, aim.city_a, aim.city_b, near, far) + 1 - aim.routes
        by_cars += aim.odds * nearness(more_cars)
        if more_routes <= 1:
            by_routes += aim.odds * (_ONE_MORE_ROUTE if more_routes else 1.0)
    survey.need_by_cars += by_cars
    survey.need_by_routes += by_routes
    if by_cars + by_routes > survey.keenest_need:
        survey.keenest, survey.keenest_need = seat, by_cars + by_routes


@inlined
def _add_ends(
    board: BoardRecord, route: int, degrees: Ints, cars: Ints, survey: SurveyRecord
) -> None:
    near, far = board.routes[route].city_a, board.routes[route].city_b
    ends = int(degrees[near] > 0) + int(degrees[far] > 0)
    dead_ends = int(degrees[near] == 1) + int(degrees[far] == 1)
    survey.their_ends = max(survey.their_ends, ends)
    survey.their_dead_ends = max(survey.their_dead_ends, dead_ends)
    survey.joins_theirs |= ends == 2 and cars[near, far] > 0


@hot
@separate
@allocating
def weigh_harm(board: BoardRecord, view: ViewRecord, mind: MindRecord, route: int) -> None:
    """What my claim of a route should cost the opponent who needs it most."""
    survey = mind.surveys[route]
    if survey.keenest_need < _SLIGHT_NEED:
        return
    rival, trains = mind.rivals[survey.keenest], view.table.trains[survey.keenest]
    costs, lost = rival.costs[: board.route_count].astype(np.int64), route
    while lost != NO_TWIN:
        costs[lost] = CLOSED
        lost = next_lost(board.routes, route, lost, board.closes_twins)
    cars, routes = _both_distances(board, costs)
    for i in range(rival.aim_count):
        aim = rival.aims[i]
        left = cars[aim.city_a, aim.city_b]
        survey.harm_cars += aim.odds * min(left - aim.cars, _WORST_CARS)
        more_routes = routes[aim.city_a, aim.city_b] - aim.routes
        survey.harm_routes += aim.odds * min(more_routes, _WORST_ROUTES)
        if left > min(trains, NO_WAY - 1):
            survey.harm_points += aim.odds * aim.points


@inlined
def need_of(survey: SurveyRecord) -> float:
    return float(survey.need_by_cars + survey.need_by_routes) / 2
