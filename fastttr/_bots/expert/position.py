"""A position, as the inputs of the expert's networks."""

from typing import Any

import numpy as np

from fastttr._bots.clock import cars_per_claim, turns_for
from fastttr._bots.expert.inputs import CARS, POINTS, TURNS, InputsRecord
from fastttr._bots.expert.mind import MindRecord
from fastttr._bots.expert.rivals import need_of
from fastttr._bots.needs import cards_to_draw
from fastttr._bots.planner.network import detour
from fastttr._bots.planner.notes import NotesRecord
from fastttr._game.layout import (
    NOT_LAST_ROUND,
    OPENING,
    SECOND_CARD,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.tickets import tickets_left
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.compiler import inlined, inner, separate

_LONGEST_CLAIM = 6
_POINTS_PER_SPARE_CAR = 1.7
_LARGE_PILE = 10


@separate
@inner
def describe_position(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, into: InputsRecord
) -> None:
    describe_standing(board, view, mind.notes, mind.scores[view.mine.seat], into)
    _describe_board(board, view, mind.notes, into)
    _describe_time(board, view, mind.notes, into)
    _describe_risks(board, mind, into)
    _describe_leader(board, view, mind, into)
    _describe_closer(board, view, mind, into)
    _describe_draw(board, view, mind, into)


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
    claims = max(plan.size, int(np.ceil(cars / cars_per_claim(board))))
    into.turns_to_finish = turns_for(claims, max(0, cars - view.table.card_counts[me])) / TURNS
    into.score, into.hoped_score = (
        score.total / (3 * POINTS),
        hoped_score(board, notes, score) / (3 * POINTS),
    )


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
    into.size, into.crowd, into.closes_twins = (
        traits.size,
        (board.players - 2) / 2,
        board.closes_twins,
    )
    into.stations_left = (board.stations - view.table.stations_built[view.mine.seat]) / 3
    into.wild_share, into.choice_share = traits.wild_share, traits.choice_share
    into.longest_path_bonus, into.most_tickets_bonus = traits.longest_path, traits.most_tickets
    into.has_rare_bonuses = board.bonuses[0].has_rare_measures != 0
    into.has_passengers = board.passenger_count > 0


@inlined
def is_near_the_end(board: BoardRecord, trains: int) -> bool:
    """Whether one claim could start the last round."""
    longest = min(_LONGEST_CLAIM, int(1.5 * cars_per_claim(board)))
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
def _describe_risks(board: BoardRecord, mind: MindRecord, into: InputsRecord) -> None:
    plan = mind.notes.plan
    into.worst_detour = into.all_detours = into.risk = into.worst_risk = 0.0
    for place in range(plan.size):
        loss = detour(board, mind.notes, place) / CARS
        risk = loss * need_of(mind.surveys[plan.routes[place]])
        into.worst_detour, into.worst_risk = (
            max(into.worst_detour, loss),
            max(into.worst_risk, risk),
        )
        into.all_detours += loss / 4
        into.risk += risk / 2


@inner
def _their_hope(view: ViewRecord, mind: MindRecord, seat: int) -> float:
    rival = mind.rivals[seat]
    tickets = rival.done_points + rival.open_points
    return float(
        mind.scores[seat].total + tickets + _POINTS_PER_SPARE_CAR * view.table.trains[seat]
    )


@inner
def _describe_leader(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, into: InputsRecord
) -> None:
    table, me = view.table, view.mine.seat
    leader, longest, most_tickets = (me + 1) % board.players, 0, 0
    for seat in range(board.players):
        if seat != me:
            longest = max(longest, mind.scores[seat].longest_path)
            most_tickets = max(most_tickets, table.ticket_counts[seat])
            if _their_hope(view, mind, seat) > _their_hope(view, mind, leader):
                leader = seat
    mine, rival = mind.scores[me], mind.rivals[leader]
    lead = mine.total - mind.scores[leader].total - rival.done_points
    into.lead = (lead - rival.open_points) / (2 * POINTS)
    into.lead_if_i_end_it = (lead + rival.open_points) / (2 * POINTS)
    hope = hoped_score(board, mind.notes, mine)
    into.hoped_lead = (hope - _their_hope(view, mind, leader)) / POINTS
    into.path_lead = (mine.longest_path - longest) / CARS
    into.planned_path_lead = (mind.notes.longest - longest) / CARS
    into.ticket_lead = (table.ticket_counts[me] - most_tickets) / 2
    into.their_open_points, into.their_cars_left = (
        rival.open_points / POINTS,
        rival.cars_left / CARS,
    )
    into.their_spare_trains = (table.trains[leader] - rival.cars_left) / CARS
    into.their_tickets = table.ticket_counts[leader] / 3


@inner
def _describe_closer(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, into: InputsRecord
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
        into.best_block = max(into.best_block, need_of(mind.surveys[route]))


@inlined
def _describe_draw(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, into: InputsRecord
) -> None:
    draw, none_fits = mind.draw, 1.0
    for _ in range(board.later_tickets):
        none_fits *= 1 - draw.fitting
    into.free_tickets, into.near_tickets = 3 * draw.free, 2 * draw.near
    into.fitting_tickets, into.chance_of_no_fit = draw.fitting, none_fits
    into.free_points, into.near_points = draw.free_points / 3, draw.near_points / 5
    into.fitting_points, into.misfit_points = draw.fitting_points / 5, draw.misfit_points / CARS
    into.pile = min(tickets_left(view.table), _LARGE_PILE) / _LARGE_PILE
