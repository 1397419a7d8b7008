"""Which tickets to keep, and whether to draw more, given the trains and the time left."""

import numpy as np

from fastttr._bots.clock import turns_needed
from fastttr._bots.moves import search_in
from fastttr._bots.planner.network import set_costs
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.plans import POINT, make_plan
from fastttr._game.layout import UNSEEN, BoardRecord, ViewRecord
from fastttr._game.score import graph_of
from fastttr._game.tickets import may_keep
from fastttr._kernels.dijkstra import FAR, spread
from fastttr._kernels.weights import CLOSED
from fastttr._runtime.compiler import inner

_SLACK_THAT_COUNTS = 12.0


@inner
def best_keep(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    set_costs(board, view, notes)
    best, most = 0, -np.inf
    for kept in range(1 << view.table.offer_sizes[view.mine.seat]):
        if may_keep(board, view.table, view.mine, kept):
            worth = keep_worth(board, view, notes, kept)
            if worth > most:
                best, most = kept, worth
    return best


@inner
def keep_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, kept: int) -> float:
    weights, plan = notes.weights, notes.plan
    make_plan(board, view, plan, kept, False)
    plan.is_made = 0
    needed = turns_needed(plan, max(0, plan.cars - view.table.card_counts[view.mine.seat]))
    worth = plan.points - weights.keep_lost * plan.lost
    worth -= weights.keep_cost * plan.cost / POINT + weights.keep_car * plan.cars
    if plan.size:
        worth -= weights.keep_tight * max(0.0, plan.cars + weights.keep_spare - plan.trains)
        worth -= weights.keep_late * max(0.0, needed + weights.keep_slack - notes.turns)
    return float(worth)


@inner
def ticket_urge(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> float:
    """Above 0 if a draw is worth its turn."""
    weights, plan = notes.weights, notes.plan
    if not view.table.pile_size or notes.slack < weights.more_turns:
        return -np.inf
    if np.isnan(notes.draw_gain):
        notes.draw_gain = _gain_of_a_draw(board, view, notes)
    urge = notes.draw_gain - weights.more_threshold - weights.more_plan * plan.size
    urge += (
        weights.more_slack * min(notes.slack, _SLACK_THAT_COUNTS) - weights.more_lead * notes.lead
    )
    return float(urge)


@inner
def _gain_of_a_draw(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> float:
    """What a draw should gain, judging each unseen ticket by its ends' cars from my network."""
    weights, plan, mine = notes.weights, notes.plan, view.mine
    search = search_in(board, plan.search)
    for route in range(board.route_count):
        notes.lengths[route] = board.length[route] if mine.open_routes[route] else CLOSED
    for city in range(board.city_count):
        search.distance[city] = 0 if notes.reach[city] else FAR
    spread(graph_of(board), notes.lengths[:], search)
    room = min(plan.trains - plan.cars - weights.more_spare, 2 * notes.slack)
    unseen = good = 0
    gains = losses = 0.0
    for ticket in range(board.ticket_count):
        if (
            mine.ticket_places[ticket] == UNSEEN
            and not board.ticket_is_long[ticket]
            and not _holds(view, ticket)
        ):
            ends, points = board.ticket_ends[ticket], board.ticket_points[ticket]
            cars = search.distance[ends[0]] + search.distance[ends[1]]
            gain = (
                max(-points, points - weights.more_car * cars) if cars <= max(room, 0) else -points
            )
            unseen, good = unseen + 1, good + (gain > 0)
            gains, losses = gains + max(gain, 0), losses - min(gain, 0)
    if unseen == 0:
        return -np.inf
    drawn = min(board.later_tickets, view.table.pile_size)
    all_bad = 1.0
    for _ in range(drawn):
        all_bad *= 1 - good / unseen
    return float(
        drawn * gains / unseen - weights.more_miss * all_bad * losses / max(1, unseen - good)
    )


@inner
def _holds(view: ViewRecord, ticket: int) -> bool:
    held = False
    for i in range(view.table.ticket_counts[view.mine.seat]):
        held |= view.mine.tickets[i] == ticket
    return held
