"""Which tickets to keep, and whether to draw more, given the trains and the time left."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.clock import turns_needed
from fastttr._bots.moves import search_in
from fastttr._bots.planner.network import set_costs
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.plans import POINT, make_plan
from fastttr._bots.rewards import chance_to_lead
from fastttr._game.layout import OPENING_MIX, UNSEEN, BoardRecord, ViewRecord
from fastttr._game.score import graph_of
from fastttr._game.tickets import may_keep, mix_range, tickets_left
from fastttr._kernels.dijkstra import FAR, spread
from fastttr._kernels.weights import CLOSED
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.intrinsics import bit_count

_SLACK_THAT_COUNTS = 12.0


class _Pile(NamedTuple):
    """The tickets of a pile that I have not seen."""

    unseen: int
    good: int
    gains: float
    """From all the good ones."""
    losses: float
    """From all the others."""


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


@separate
@inner
def keep_worth(board: BoardRecord, view: ViewRecord, notes: NotesRecord, kept: int) -> float:
    weights, plan = notes.weights, notes.plan
    make_plan(board, view, plan, kept, False)
    plan.is_made = 0
    needed = turns_needed(plan, max(0, plan.cars - view.table.card_counts[view.mine.seat]))
    worth = plan.points - weights.keep_lost * plan.lost
    worth -= weights.keep_cost * plan.cost / POINT + weights.keep_car * plan.cars
    if plan.size:
        spare, slack = (
            notes.traits.size * weights.keep_spare,
            notes.traits.size * weights.keep_slack,
        )
        worth -= weights.keep_tight * max(0.0, plan.cars + spare - plan.trains)
        worth -= weights.keep_late * max(0.0, needed + slack - notes.turns)
    return float(worth + _bonus_for(board, view, notes, bit_count(np.uint64(kept))))


@inner
def _bonus_for(board: BoardRecord, view: ViewRecord, notes: NotesRecord, more: int) -> float:
    """What my planned tickets and some `more` should earn of the most tickets and the mandala."""
    weights, traits, table = notes.weights, notes.traits, view.table
    mine = table.ticket_counts[view.mine.seat] + more - notes.plan.lost_count
    theirs = 0
    for seat in range(board.players):
        if seat != view.mine.seat:
            # Of an offer that is still to be answered, about half is kept.
            theirs = max(theirs, table.ticket_counts[seat] + (table.offer_sizes[seat] + 1) // 2)
    doubt = abs(weights.ticket_doubt) * notes.turns / board.trains
    race = weights.ticket_race * traits.most_tickets * chance_to_lead(mine - theirs, doubt)
    return float(race + weights.ticket_mandala * traits.mandala * mine)


@inner
def ticket_urge(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> float:
    """Above 0 if a draw is worth its turn."""
    weights, plan = notes.weights, notes.plan
    if not tickets_left(view.table) or notes.slack < weights.more_turns:
        return -np.inf
    if np.isnan(notes.draw_gain):
        _rate_draws(board, view, notes)
    if notes.draw_gain == -np.inf:
        return -np.inf
    urge = (
        notes.draw_gain - notes.traits.size * weights.more_threshold - weights.more_plan * plan.size
    )
    urge -= weights.more_plan_share * notes.draw_gain * plan.cars / max(1, plan.trains)
    urge += (
        weights.more_slack * min(notes.slack, _SLACK_THAT_COUNTS) - weights.more_lead * notes.lead
    )
    return float(urge)


@inner
def long_tickets_wanted(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    """How many of a mixed draw should be long."""
    if view.table.phase == OPENING_MIX:
        return int(notes.weights.first_long * board.first_tickets + 0.5)
    _rate_draws(board, view, notes)
    return int(notes.draw_long)


@inner
def _rate_draws(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Note the best mix and its gain, judging each unseen ticket by its cars from my network."""
    search = search_in(board, notes.plan.search)
    for route in range(board.route_count):
        notes.lengths[route] = board.cars[route] if view.mine.open_routes[route] else CLOSED
    for city in range(board.city_count):
        search.distance[city] = 0 if notes.reach[city] else FAR
    spread(graph_of(board), notes.lengths[:], search)
    regular = _survey(board, view, notes, search.distance, False)
    long = _survey(board, view, notes, search.distance, True) if board.mixed_tickets else regular
    size = min(board.later_tickets, tickets_left(view.table))
    fewest, too_many = mix_range(board, view.table)
    notes.draw_gain, notes.draw_long = -np.inf, fewest
    for count in range(fewest, too_many):
        gain = _gain_of_a_mix(notes, regular, size - count, long, count)
        if gain > notes.draw_gain:
            notes.draw_gain, notes.draw_long = gain, count


@inner
def _survey(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, distance: Ints, long: bool
) -> _Pile:
    weights, plan, traits = notes.weights, notes.plan, notes.traits
    room = max(0.0, min(plan.trains - plan.cars - weights.more_spare, 2 * notes.slack))
    eagerness = weights.eager_race * traits.most_tickets + weights.eager_small * (1 - traits.size)
    eagerness += weights.eager_choices * traits.choice_share
    per_car = weights.more_car / (1 + max(0.0, eagerness))
    bonus = _bonus_for(board, view, notes, 1) - _bonus_for(board, view, notes, 0)
    unseen = good = 0
    gains = losses = 0.0
    for ticket in range(board.ticket_count):
        is_unseen = view.mine.ticket_places[ticket] == UNSEEN
        if is_unseen and board.ticket_is_long[ticket] == long and not _holds(view, ticket):
            points = board.ticket_points[ticket]
            gain = -float(points)
            for i in range(board.first_pair[ticket], board.first_pair[ticket + 1]):
                pair = board.pairs[i]
                cars = distance[pair.city_a] + distance[pair.city_b]
                if cars <= room:
                    gain = max(gain, points + pair.extra + bonus - per_car * cars)
            unseen, good = unseen + 1, good + (gain > 0)
            gains, losses = gains + max(gain, 0), losses - min(gain, 0)
    return _Pile(unseen, good, gains, losses)


@inner
def _gain_of_a_mix(
    notes: NotesRecord, regular: _Pile, regular_count: int, long: _Pile, long_count: int
) -> float:
    """The good tickets that it should hold, less the one that I must keep if all are bad."""
    gain, all_bad = 0.0, 1.0
    for pile, count in ((regular, regular_count), (long, long_count)):
        if count:
            if pile.unseen == 0:
                return -np.inf
            gain += count * pile.gains / pile.unseen
            for _ in range(count):
                all_bad *= 1 - pile.good / pile.unseen
    kept = regular if regular_count else long
    miss = notes.weights.more_miss * all_bad * kept.losses / max(1, kept.unseen - kept.good)
    return float(gain - miss)


@inner
def _holds(view: ViewRecord, ticket: int) -> bool:
    held = False
    for i in range(view.table.ticket_counts[view.mine.seat]):
        held |= view.mine.tickets[i] == ticket
    return held
