"""How long a game has to run, and what to do with a last turn."""

import numpy as np

from fastttr._board.constants import FREE
from fastttr._bots.moves import any_claim, richest_claim, route_claimed
from fastttr._bots.needs import NeedsRecord, build_station
from fastttr._bots.plans import PlanRecord
from fastttr._bots.rewards import claim_points
from fastttr._game.actions import NO_ACTION
from fastttr._game.layout import NOT_LAST_ROUND, BoardRecord, ViewRecord
from fastttr._kernels.dijkstra import NO_ROUTE
from fastttr._runtime.compiler import inlined, inner

_CARDS_PER_TURN = 1.8


@inlined
def cars_per_claim(board: BoardRecord) -> float:
    """A guess. It is 4 with 40 trains or more, and maps with fewer have shorter routes."""
    return float(min(4.0, 1.5 + board.trains / 16))


@inner
def turns_left(board: BoardRecord, view: ViewRecord) -> float:
    """A guess at my turns, with this one, before an opponent's trains end the game."""
    table, fewest = view.table, np.inf
    if table.turns_left != NOT_LAST_ROUND:
        return 1.0
    for seat in range(board.players):
        if seat != view.mine.seat:
            cars = table.trains[seat] - board.last_round_trains
            cards = max(0, cars - table.card_counts[seat])
            fewest = min(fewest, np.ceil(cars / cars_per_claim(board)) + cards / _CARDS_PER_TURN)
    return 1.0 + fewest


@inlined
def turns_for(claims: int, cards_to_draw: int) -> float:
    return float(claims + cards_to_draw / _CARDS_PER_TURN)


@inlined
def turns_needed(plan: PlanRecord, cards_to_draw: int) -> float:
    return turns_for(plan.size + plan.new_station_count, cards_to_draw)


@inner
def last_move(board: BoardRecord, view: ViewRecord, plan: PlanRecord, needs: NeedsRecord) -> int:
    """The claim or station that scores most at once, with any tickets that it completes."""
    best, most = richest_claim(board, view, 1), 0
    if best != NO_ACTION:
        most = claim_points(board, view, route_claimed(board, best))
    for i in range(plan.size):
        action = any_claim(board, view, needs.targets[i].route)
        points = claim_points(board, view, plan.routes[i])
        points += completed_by(board, view, plan, plan.routes[i])
        if action != NO_ACTION and points > most:
            best, most = action, points
    action = build_station(board, view, plan, needs, True)
    if (
        action != NO_ACTION
        and completed_by(board, view, plan, NO_ROUTE) - board.bonuses[0].station_points > most
    ):
        best = action
    return best


@inner
def completed_by(board: BoardRecord, view: ViewRecord, plan: PlanRecord, route: int) -> int:
    """The swing in points from claiming a planned route or, for NO_ROUTE, from the next station."""
    swing = 0
    for i in range(plan.ticket_count):
        gaps = closed = 0
        for step in range(plan.sizes[0, i]):
            part = plan.paths[0, i, step]
            if plan.weights[part] > 1 or view.table.owners[part] == FREE:
                ends = board.routes[part]
                is_lent = view.table.owners[part] != FREE and plan.new_stations[0] in (
                    ends.city_a,
                    ends.city_b,
                )
                gaps += 1
                closed += part == route or (route == NO_ROUTE and is_lent)
        if gaps == closed == 1:
            swing += 2 * board.ticket_points[plan.tickets[i]] + plan.extra_points[i]
    return swing
