"""Studying the board again after something is built or kept: the scores, the rivals, a draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._board.constants import FREE
from fastttr._bots.clues import nearest_pair
from fastttr._bots.distances import all_distances
from fastttr._bots.expert.mind import ChoiceRecord, MindRecord
from fastttr._bots.expert.rivals import survey_rivals, weigh_harm
from fastttr._bots.guess import ticket_odds
from fastttr._game.halting import halt_of
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.sampling import unseen_tickets
from fastttr._game.score import scoring_of, tally_for
from fastttr._kernels.dijkstra import NO_ROUTE
from fastttr._kernels.weights import CLOSED
from fastttr._rules.scoring import score_table
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.records import clear_record

_QUICK_ROUNDS = 6
_NEAR_CARS = 4


@separate
@allocating
def study_board(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord
) -> None:
    """Bring the mind up to date. Its notes must be so already."""
    table, theirs = view.table, 1
    for seat in range(board.players):
        if seat != view.mine.seat:
            theirs += _progress(board, view, seat)
    stamp = theirs + _progress(board, view, view.mine.seat)
    if stamp == mind.stamp:
        return
    if theirs != mind.odds_stamp or table.turn < board.players:
        ticket_odds(board, view, mind.odds[:], _QUICK_ROUNDS)
    mind.stamp, mind.odds_stamp = stamp, theirs
    survey_rivals(board, view, mind)
    _score(board, view, choice, NO_ROUTE, mind.scores[: board.players])
    _survey_draw(board, view, mind)


@inner
def _progress(board: BoardRecord, view: ViewRecord, seat: int) -> int:
    """A number that grows whenever a seat builds or keeps something."""
    table = view.table
    laid = board.trains - table.trains[seat]
    return int(laid + table.stations_built[seat] + table.ticket_counts[seat])


@separate
@allocating
def weigh_claim(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord, route: int
) -> None:
    """Fill in the second half of a route's survey."""
    survey, me = mind.surveys[route], view.mine.seat
    if survey.is_weighed:
        return
    survey.is_weighed = True
    weigh_harm(board, view, mind, route)
    after = choice.trial_scores[: board.players]
    _score(board, view, choice, route, after)
    survey.gain = after[me].total - mind.scores[me].total
    loss = 0
    for seat in range(board.players):
        if seat != me:
            loss += mind.scores[seat].total - after[seat].total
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
        table.passengers[:],
        scores,
        tally_for(board),
        halt_of(board),
    )


@allocating
def _survey_draw(board: BoardRecord, view: ViewRecord, mind: MindRecord) -> None:
    plan, draw = mind.notes.plan, mind.draw
    costs = np.empty(board.route_count, np.int64)
    for route in range(board.route_count):
        costs[route] = board.cars[route] if view.mine.open_routes[route] else CLOSED
        if view.table.owners[route] == view.mine.seat or plan.uses[route]:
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
