"""Keeping tickets, as a move."""

import numpy as np

from fastttr._bots.clock import turns_needed
from fastttr._bots.expert.choices import add_move, begin_move
from fastttr._bots.expert.inputs import CARS, POINTS, TURNS, InputsRecord
from fastttr._bots.expert.mind import ChoiceRecord, MindRecord
from fastttr._bots.expert.rivals import need_of
from fastttr._bots.moves import take_best
from fastttr._bots.planner.network import set_costs
from fastttr._bots.planner.tickets import keep_worth
from fastttr._bots.plans import POINT
from fastttr._game.actions import KEEP
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._game.tickets import may_keep
from fastttr._runtime.compiler import allocating, inner
from fastttr._runtime.intrinsics import bit_count

_MOST_KEEPS = 10


@allocating
def add_keeps(board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord) -> None:
    """Those that the planner likes best, in its order."""
    notes = mind.notes
    set_costs(board, view, notes)
    worth = np.empty(1 << view.table.offer_sizes[view.mine.seat])
    for kept in range(len(worth)):
        is_allowed = may_keep(board, view.table, view.mine, kept)
        worth[kept] = keep_worth(board, view, notes, kept) if is_allowed else -np.inf
    best = -np.inf
    for _ in range(_MOST_KEEPS):
        kept = take_best(worth)
        if kept >= 0 and begin_move(choice, KEEP + kept):
            own = keep_worth(board, view, notes, kept)  # This leaves its plan in the notes.
            best = max(best, own)
            choice.move.is_keep, choice.move.keep_regret = 1, min(2.0, (best - own) / POINTS)
            choice.move.keep_count = bit_count(np.uint64(kept)) / 2
            _describe_plan(board, view, mind, choice.move)
            add_move(choice)


@inner
def _describe_plan(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, move: InputsRecord
) -> None:
    plan = mind.notes.plan
    move.keep_points, move.keep_lost = plan.points / POINTS, plan.lost / POINTS
    move.keep_cars, move.keep_routes = plan.cars / (2 * CARS), plan.size / 5
    move.keep_cost, move.keep_stations = plan.cost / POINT / (3 * POINTS), plan.new_station_count
    needed = turns_needed(plan, max(0, plan.cars - view.table.card_counts[view.mine.seat]))
    move.keep_slack = (mind.notes.turns - needed) / TURNS
    move.keep_spare_trains = (plan.trains - plan.cars) / CARS
    for i in range(plan.size):
        route = plan.routes[i]
        move.keep_route_points += board.route_points[route] / (2 * POINTS)
        move.keep_twins += (board.routes[route].twin != route) / 5
        move.keep_need += need_of(mind.surveys[route]) / 2
