"""Studying a position, for the inputs of the expert's networks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, FREE, LOCOMOTIVE
from fastttr._bots.expert.memory import (
    MOST_AIMS,
    AnalysisRecord,
    ChoiceRecord,
    RivalRecord,
    SurveyRecord,
)
from fastttr._bots.expert.network import CARS, HAS_LEARNED_RULE, POINTS, TURNS
from fastttr._bots.moves import any_claim, is_free, weigh_by_cars
from fastttr._bots.needs import cards_to_draw
from fastttr._bots.planner.network import detour
from fastttr._bots.planner.notes import NotesRecord
from fastttr._game.actions import NO_ACTION
from fastttr._game.entries import scoring_of, tally_for
from fastttr._game.guess import (
    NO_WAY,
    all_distances,
    nearest_pair,
    nearness,
    price_routes,
    ticket_odds,
    unseen_tickets,
)
from fastttr._game.halting import halt_of
from fastttr._game.layout import (
    CITY_SLOTS,
    NOT_LAST_ROUND,
    OPENING,
    SECOND_CARD,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.piles import tickets_left
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._graph.twins import NO_TWIN, next_lost
from fastttr._graph.weights import CLOSED
from fastttr._rules.hooks import LEARNED, holdings_in
from fastttr._rules.scoring import score_table
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.networks import InputsRecord
from fastttr._runtime.records import clear_record
from fastttr._values.pace import cars_in_a_claim, turns_for

_SLIGHT_ODDS = 0.03
_SLIGHT_NEED = 0.05
_ONE_MORE_ROUTE = 0.3
"""How much a route counts if it lies on a path of one route more than the fewest."""
_WORST_CARS, _WORST_ROUTES = 15, 5

_QUICK_ROUNDS = 6
_NEAR_CARS = 4
_LONGEST_CLAIM = 6
_POINTS_PER_SPARE_CAR = 1.7
_LARGE_PILE = 10

# Which routes the opponents probably need, and what losing one would do to them.


@hot
@separate
@allocating
def _survey_rivals(board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord) -> None:
    """From `analysis.odds`, fill in the rivals, and the first half of each route's survey."""
    for route in range(board.route_count):
        clear_record(analysis.surveys[route])
    costs, laid = np.empty(board.route_count, np.int64), np.empty(board.route_count, np.int64)
    degrees = np.empty(CITY_SLOTS, np.int16)
    for seat in range(board.players):
        if seat != view.mine.seat:
            rival = analysis.rivals[seat]
            price_routes(board, view.table, seat, costs, laid, degrees)
            for route in range(board.route_count):
                rival.costs[route] = costs[route]
            cars, routes = _both_distances(board, costs)
            _list_aims(board, view.table.trains[seat], analysis.odds[seat], cars, routes, rival)
            for route in range(board.route_count):
                if costs[route] > 0 and is_free(view, route):
                    _add_needs(board, route, seat, rival, cars, routes, analysis.surveys[route])
                    _add_ends(board, route, degrees, cars, analysis.surveys[route])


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
def _weigh_harm(board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, route: int) -> None:
    """What my claim of a route should cost the opponent who needs it most."""
    survey = analysis.surveys[route]
    if survey.keenest_need < _SLIGHT_NEED:
        return
    rival, trains = analysis.rivals[survey.keenest], view.table.trains[survey.keenest]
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


# Studying the board again after something is built or kept: the scores, the rivals, a draw.


@separate
@allocating
def study_board(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    """Bring the analysis up to date. Its notes must be so already."""
    table, theirs = view.table, 1
    for seat in range(board.players):
        if seat != view.mine.seat:
            theirs += progress_of(board, view, seat)
    stamp = theirs + progress_of(board, view, view.mine.seat)
    if stamp == analysis.stamp:
        return
    if theirs != analysis.odds_stamp or table.turn < board.players:
        ticket_odds(board, view, analysis.odds[:], _QUICK_ROUNDS)
    analysis.stamp, analysis.odds_stamp = stamp, theirs
    _survey_rivals(board, view, analysis)
    _score(board, view, choice, NO_ROUTE, analysis.scores[: board.players])
    _survey_draw(board, view, analysis)


@inner
def progress_of(board: BoardRecord, view: ViewRecord, seat: int) -> int:
    """A number that grows whenever a seat builds or keeps something."""
    table = view.table
    laid = board.trains - table.trains[seat]
    return int(laid + table.stations_built[seat] + table.ticket_counts[seat])


@separate
@allocating
def weigh_claim(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord, route: int
) -> None:
    """Fill in the second half of a route's survey."""
    survey, me = analysis.surveys[route], view.mine.seat
    if survey.is_weighed:
        return
    survey.is_weighed = True
    _weigh_harm(board, view, analysis, route)
    after = choice.trial_scores[: board.players]
    _score(board, view, choice, route, after)
    survey.gain = after[me].total - analysis.scores[me].total
    loss = 0
    for seat in range(board.players):
        if seat != me:
            loss += analysis.scores[seat].total - after[seat].total
    survey.swing = survey.gain + loss // (board.players - 1)


@allocating
def _score(
    board: BoardRecord, view: ViewRecord, choice: ChoiceRecord, claim: int, scores: NDArray[Any]
) -> None:
    """As if the game ended now, after one more claim of mine, and only I had tickets."""
    table, me = view.table, view.mine.seat
    for route in range(board.route_count):
        choice.owners[route] = me if route == claim else table.owners[route]
    for ticket in range(board.ticket_count):
        choice.holders[ticket] = FREE
    for i in range(table.ticket_counts[me]):
        choice.holders[view.mine.tickets[i]] = me
    score_table(
        scoring_of(board),
        choice.owners[: board.route_count],
        choice.holders[: board.ticket_count],
        table.station_owners[: board.city_count],
        holdings_in(table),
        scores,
        tally_for(board),
        halt_of(board),
    )


@allocating
def _survey_draw(board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord) -> None:
    plan, draw = analysis.notes.plan, analysis.draw
    costs = np.empty(board.route_count, np.int64)
    weigh_by_cars(board, view, costs)
    for route in range(board.route_count):
        if plan.uses[route]:
            costs[route] = 0
    cars, unseen = all_distances(board, costs), unseen_tickets(board, view, False)
    clear_record(draw)
    for ticket in unseen:
        pair, share = nearest_pair(board, ticket, cars), 1 / len(unseen)
        extra, points = cars[pair.city_a, pair.city_b], board.ticket_points[ticket] + pair.extra
        if extra > plan.trains - plan.cars:
            draw.misfit_points += share * board.ticket_points[ticket]
            continue
        draw.fitting += share
        draw.fitting_points += share * max(0, points - extra)
        if extra <= _NEAR_CARS:
            draw.near += share
            draw.near_points += share * points
        if extra == 0:
            draw.free += share
            draw.free_points += share * points


# A position, as the inputs of the expert's networks.


@separate
@inner
def describe_position(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, into: InputsRecord
) -> None:
    describe_standing(board, view, analysis.notes, analysis.scores[view.mine.seat], into)
    _describe_board(board, view, analysis.notes, into)
    _describe_time(board, view, analysis.notes, into)
    _describe_risks(board, analysis, into)
    _describe_leader(board, view, analysis, into)
    _describe_closer(board, view, analysis, into)
    _describe_draw(board, view, analysis, into)
    _describe_race(board, view, analysis, into)


@inner
def describe_standing(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, score: Any, into: InputsRecord
) -> None:
    """`score` is the seat's SCORE if the game ended now."""
    plan, hand, me = notes.plan, view.mine.hand, view.mine.seat
    lacking = spare = largest = 0
    for kind in range(CARD_KINDS):
        lacking += notes.plan_lacking[kind]
    for color in range(LOCOMOTIVE):
        spare, largest = spare + notes.needs.spare[color], max(largest, hand[color])
    into.plan_routes, into.plan_cars = plan.size / 5, plan.cars / CARS
    into.plan_stations, into.cards_lacking = plan.new_station_count, lacking / CARS
    into.slack, into.spare_trains = notes.slack / TURNS, (plan.trains - plan.cars) / CARS
    into.done_points = (score.tickets + plan.points + plan.lost) / POINTS
    into.open_points, into.lost_points = plan.points / POINTS, plan.lost / POINTS
    into.locomotives, into.spare_cards = hand[LOCOMOTIVE] / 3, spare / CARS
    into.largest_pile = largest / 5
    cars = max(0, view.table.trains[me] - board.last_round_trains)
    claims = max(plan.size, int(np.ceil(cars / cars_in_a_claim(board.trains))))
    into.turns_to_finish = turns_for(claims, max(0, cars - view.table.card_counts[me])) / TURNS
    into.score = score.total / (3 * POINTS)
    into.hoped_score = hoped_score(board, notes, score) / (3 * POINTS)


@inner
def hoped_score(board: BoardRecord, notes: NotesRecord, score: Any) -> float:
    """If the plan works out, and the spare trains score as usual."""
    plan, points = notes.plan, score.total + 2 * notes.plan.points
    for i in range(plan.size):
        points += board.route_points[plan.routes[i]]
    return float(points + _POINTS_PER_SPARE_CAR * (plan.trains - plan.cars))


@inlined
def _describe_board(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, into: InputsRecord
) -> None:
    traits = notes.traits
    into.size, into.crowd = traits.size, (board.players - 2) / 2
    into.closes_twins = board.closes_twins
    into.stations_left = (board.stations - view.table.stations_built[view.mine.seat]) / 3
    into.wild_share, into.choice_share = traits.wild_share, traits.choice_share
    into.longest_path_bonus, into.most_tickets_bonus = traits.longest_path, traits.most_tickets
    into.has_rare_bonuses = board.bonuses[0].has_rare_measures != 0
    into.values[HAS_LEARNED_RULE] = board.rule_bits & LEARNED != 0


@inlined
def is_near_the_end(board: BoardRecord, trains: int) -> bool:
    """Whether one claim could start the last round."""
    longest = min(_LONGEST_CLAIM, int(1.5 * cars_in_a_claim(board.trains)))
    return bool(trains <= board.last_round_trains + longest)


@inlined
def _describe_time(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, into: InputsRecord
) -> None:
    table, me = view.table, view.mine.seat
    into.is_opening, into.is_second_card = table.phase == OPENING, table.phase == SECOND_CARD
    into.is_keeping = table.offer_sizes[me] > 0
    into.is_last_round = table.turns_left != NOT_LAST_ROUND
    into.turns, into.urgency = notes.turns / TURNS, 3 / notes.turns
    into.trains = table.trains[me] / (2 * CARS)
    into.is_near_my_end = is_near_the_end(board, table.trains[me])
    into.cards, into.tickets = table.card_counts[me] / CARS, table.ticket_counts[me] / 3
    into.cards_lacking_for_extras = cards_to_draw(notes.needs) / CARS


@inner
def _describe_risks(board: BoardRecord, analysis: AnalysisRecord, into: InputsRecord) -> None:
    plan = analysis.notes.plan
    into.worst_detour = into.all_detours = into.risk = into.worst_risk = 0.0
    for place in range(plan.size):
        loss = detour(board, analysis.notes, place) / CARS
        risk = loss * need_of(analysis.surveys[plan.routes[place]])
        into.worst_detour = max(into.worst_detour, loss)
        into.worst_risk = max(into.worst_risk, risk)
        into.all_detours += loss / 4
        into.risk += risk / 2


@inner
def _their_hope(view: ViewRecord, analysis: AnalysisRecord, seat: int) -> float:
    rival, trains = analysis.rivals[seat], view.table.trains[seat]
    tickets = rival.done_points + rival.open_points
    return float(analysis.scores[seat].total + tickets + _POINTS_PER_SPARE_CAR * trains)


@inner
def _describe_leader(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, into: InputsRecord
) -> None:
    table, me = view.table, view.mine.seat
    leader, longest, most_tickets = (me + 1) % board.players, 0, 0
    for seat in range(board.players):
        if seat != me:
            longest = max(longest, analysis.scores[seat].longest_path)
            most_tickets = max(most_tickets, table.ticket_counts[seat])
            if _their_hope(view, analysis, seat) > _their_hope(view, analysis, leader):
                leader = seat
    mine, rival = analysis.scores[me], analysis.rivals[leader]
    lead = mine.total - analysis.scores[leader].total - rival.done_points
    into.lead = (lead - rival.open_points) / (2 * POINTS)
    into.lead_if_i_end_it = (lead + rival.open_points) / (2 * POINTS)
    hope = hoped_score(board, analysis.notes, mine)
    into.hoped_lead = (hope - _their_hope(view, analysis, leader)) / POINTS
    into.path_lead = (mine.longest_path - longest) / CARS
    into.planned_path_lead = (analysis.notes.longest - longest) / CARS
    into.ticket_lead = (table.ticket_counts[me] - most_tickets) / 2
    into.their_open_points = rival.open_points / POINTS
    into.their_cars_left = rival.cars_left / CARS
    into.their_spare_trains = (table.trains[leader] - rival.cars_left) / CARS
    into.their_tickets = table.ticket_counts[leader] / 3


@inner
def _describe_closer(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, into: InputsRecord
) -> None:
    table, me = view.table, view.mine.seat
    closer = (me + 1) % board.players
    for seat in range(board.players):
        if seat != me and table.trains[seat] < table.trains[closer]:
            closer = seat
    largest = 0
    for color in range(LOCOMOTIVE):
        largest = max(largest, table.seen_cards[closer, color])
    into.fewest_trains = table.trains[closer] / (2 * CARS)
    into.is_near_their_end = is_near_the_end(board, table.trains[closer])
    into.their_cards, into.their_largest_pile = table.card_counts[closer] / CARS, largest / 5
    into.best_block = 0.0
    for route in range(board.route_count):
        into.best_block = max(into.best_block, need_of(analysis.surveys[route]))


@inlined
def _describe_draw(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, into: InputsRecord
) -> None:
    draw, none_fits = analysis.draw, 1.0
    for _ in range(board.later_tickets):
        none_fits *= 1 - draw.fitting
    into.free_tickets, into.near_tickets = 3 * draw.free, 2 * draw.near
    into.fitting_tickets, into.chance_of_no_fit = draw.fitting, none_fits
    into.free_points, into.near_points = draw.free_points / 3, draw.near_points / 5
    into.fitting_points, into.misfit_points = draw.fitting_points / 5, draw.misfit_points / CARS
    into.pile = min(tickets_left(view.table), _LARGE_PILE) / _LARGE_PILE


@inner
def _describe_race(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, into: InputsRecord
) -> None:
    """After the standing and the time."""
    table, me, notes = view.table, view.mine.seat, analysis.notes
    into.plan_chance, into.their_turns_to_end = notes.plan.chance, min(notes.turns, 8.0) / 4
    into.turns_to_end_lead = max(-2.0, min(2.0, (into.turns - into.turns_to_finish) * TURNS / 3))
    into.can_end = into.long_routes_left = 0.0
    for route in range(board.route_count):
        if is_free(view, route):
            into.long_routes_left += (board.length[route] >= _LONGEST_CLAIM - 1) / 10
            if table.trains[me] - board.cars[route] <= board.last_round_trains:
                into.can_end = max(into.can_end, any_claim(board, view, route) != NO_ACTION)
    into.their_locomotives = into.their_seen_cards = 0.0
    into.their_blockable_points = into.their_route_points = 0.0
    for seat in range(board.players):
        if seat == me:
            continue
        seen, rival, share = 0, analysis.rivals[seat], 1 / (board.players - 1)
        for kind in range(CARD_KINDS):
            seen += table.seen_cards[seat, kind]
        into.their_seen_cards += share * seen / CARS
        into.their_locomotives += share * table.seen_cards[seat, LOCOMOTIVE] / 2
        into.their_route_points += share * table.route_points[seat] / (2 * POINTS)
        for i in range(rival.aim_count):
            aim = rival.aims[i]
            is_tight = aim.cars + _NEAR_CARS > table.trains[seat]
            into.their_blockable_points += share * is_tight * aim.odds * aim.points / CARS
