"""The planner's network: what routes cost it, what it cannot lose, and which tickets it wants."""

from typing import NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.exact_plans import plan_exactly
from fastttr._bots.moves import can_have, is_among, is_free, new_attraction, search_in
from fastttr._bots.needs import turns_needed
from fastttr._bots.planner.notes import IN_PLAN, LEARNED_RULE_WEIGHTS, UNKNOWN, NotesRecord
from fastttr._bots.plans import POINT, is_theirs, make_plan, tick_off
from fastttr._game.entries import graph_of
from fastttr._game.layout import OPENING_MIX, UNSEEN, BoardRecord, ViewRecord
from fastttr._game.piles import may_keep, mix_range, tickets_left
from fastttr._graph.dijkstra import EVERY_CITY, FAR, NO_ROUTE, find_path, search_from, spread
from fastttr._graph.twins import NO_TWIN, next_lost
from fastttr._graph.weights import CLOSED
from fastttr._rules import hooks
from fastttr._rules.hooks import LEARNED, RULE_COUNT, chance_to_lead, plays_by
from fastttr._rules.paying import ANY_COLOR
from fastttr._runtime.compiler import inner, separate
from fastttr._runtime.intrinsics import bit_count

_PRIZE_SHARE = 0.5
"""Of the points of a prize route, those that it is worth to leave the trains for it."""
_DEAREST_DETOUR = 15 * POINT
_SLACK_THAT_COUNTS = 12.0


@inner
def set_costs(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """A route costs its cars and a turn, less its points and the cards already held for it."""
    weights, plan = notes.weights, notes.plan
    plan.station_cost = max(2, int(POINT * weights.station))
    plan.point_worth = max(0, int(POINT * weights.choice_point))
    for route in range(board.route_count):
        length, color = board.length[route], board.color[route]
        held = weights.held_card * min(length, view.mine.hand[color])
        cost = weights.car * length + weights.claim - board.route_points[route]
        cost += weights.gray * length if color == ANY_COLOR else -held
        cost += weights.tunnel * board.tunnel[route] + weights.ferry * board.ferry[route]
        if board.routes[route].twin != route:
            cost += weights.twin
        if notes.traits.wild_share < 1 and board.prices[route].wilds < length:
            # Each further card of one colour is harder to find.
            cost += weights.no_wilds * length**2
        cost += weights.mountain * (board.cars[route] - length)
        if board.bonuses[0].has_rare_measures:
            cost -= _bonus_on_the_way(board, view, notes, route)
        plan.route_costs[route] = max(2 + length, int(POINT * cost))


@separate
@inner
def _bonus_on_the_way(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int
) -> float:
    weights, ends = notes.weights, board.routes[route]
    attractions = new_attraction(board, view, ends.city_a)
    attractions += new_attraction(board, view, ends.city_b)
    bonus = weights.attraction * attractions + weights.city * notes.traits.most_cities
    return bonus + worth_by_rules(board, view, notes, route, IN_PLAN)


@separate
@inner
def rate_rules(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    hooks.rate_all(board.rule_bits, board, view.table, view.mine.seat, notes.rates[:])
    for rule in range(RULE_COUNT):
        for use in range(len(LEARNED_RULE_WEIGHTS)):
            tuned = notes.weights.values[LEARNED_RULE_WEIGHTS[use]]
            declared = board.planner_weights[rule, use]
            notes.rule_weights[use, rule] = tuned if plays_by(LEARNED, rule) else declared


@inner
def worth_by_rules(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int, use: int
) -> float:
    """What a claim gains by the maps' rules, weighted for one use."""
    if not board.rule_bits:
        return 0.0
    seat, rates, weights = view.mine.seat, notes.rates[:], notes.rule_weights[use]
    return hooks.worth_of_claim(board.rule_bits, board, view.table, seat, route, rates, weights)


@inner
def replan(board: BoardRecord, view: ViewRecord, notes: NotesRecord, is_outdated: bool) -> None:
    if is_outdated or not tick_off(board, view, notes.plan):
        set_costs(board, view, notes)
        notes.planned_turns, notes.plan.chance = notes.turns, 1.0
        turns, weights = notes.turns, notes.weights
        if not (notes.is_exact and plan_exactly(board, view, notes.plan, turns, weights)):
            make_plan(board, view, notes.plan, 0, is_outdated)
    notes.draw_gain = np.nan
    for i in range(notes.plan.size):
        notes.detour[i] = UNKNOWN
    _measure_reach(board, view, notes)


@inner
def _measure_reach(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """In a tree, the furthest city from any other is an end of the longest path."""
    plan, start, longest = notes.plan, 0, 0
    for route in range(board.route_count):
        is_mine = view.table.owners[route] == view.mine.seat
        is_used = is_mine or (plan.uses[route] > 0 and can_have(view, route))
        notes.lengths[route] = board.length[route] if is_used else CLOSED
        rank = 3 * board.length[route] if plan.uses[route] else board.length[route]
        if is_used and rank > longest:
            start, longest = board.routes[route].city_a, rank
    search = search_in(board, plan.search)
    for sweep in range(3):
        search_from(graph_of(board), notes.lengths[:], start, EVERY_CITY, search)
        for city in range(board.city_count):
            distance = search.distance[city] if search.distance[city] < FAR else 0
            notes.reach[city] = max(notes.reach[city], distance) if sweep else distance
            if FAR > search.distance[city] > search.distance[start]:
                start = city
        notes.longest = search.distance[start]


@separate
@inner
def detour(board: BoardRecord, notes: NotesRecord, place: int) -> float:
    """The points that it would cost to go round the plan's route in this place."""
    plan, route = notes.plan, notes.plan.routes[place]
    if notes.detour[place] == UNKNOWN:
        ends, search = board.routes[route], search_in(board, plan.search)
        lost = route
        while lost != NO_TWIN:
            notes.lengths[lost], plan.prices[lost] = plan.prices[lost], CLOSED
            lost = next_lost(board.routes, route, lost, board.closes_twins)
        find_path(graph_of(board), plan.prices[:], ends.city_a, ends.city_b, search, notes.path[:])
        lost = route
        while lost != NO_TWIN:
            plan.prices[lost] = notes.lengths[lost]
            lost = next_lost(board.routes, route, lost, board.closes_twins)
        more = search.distance[ends.city_b] - plan.route_costs[route]
        notes.detour[place] = max(0, min(more, _DEAREST_DETOUR))
    return float(notes.detour[place] / POINT)


@inner
def prize_cars(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    """Those of the board's prize route, if I can claim it on top of the plan. Otherwise 0."""
    prize, plan = notes.traits.prize, notes.plan
    if prize == NO_ROUTE or not is_free(view, prize) or plan.uses[prize]:
        return 0
    return int(board.cars[prize]) if plan.cars + board.cars[prize] <= plan.trains else 0


@inner
def rivals_near(board: BoardRecord, view: ViewRecord, route: int) -> int:
    """At how many of its two cities an opponent has built."""
    count = 0
    for city in (board.routes[route].city_a, board.routes[route].city_b):
        is_there = False
        for arc in range(board.first_arc[city], board.first_arc[city + 1]):
            is_there |= is_theirs(view, view.table.owners[board.arcs[arc].route])
        count += is_there
    return count


# Which tickets to keep, and whether to draw more, given the trains and the time left.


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
        spare = notes.traits.size * weights.keep_spare
        slack = notes.traits.size * weights.keep_slack
        worth -= weights.keep_tight * max(0.0, plan.cars + spare - plan.trains)
        worth -= weights.keep_late * max(0.0, needed + slack - notes.turns)
    if prize_cars(board, view, notes):
        worth += _PRIZE_SHARE * board.route_points[notes.traits.prize]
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
    if prize_cars(board, view, notes):
        return -np.inf
    if np.isnan(notes.draw_gain):
        _rate_draws(board, view, notes)
    if notes.draw_gain == -np.inf:
        return -np.inf
    urge = notes.draw_gain - notes.traits.size * weights.more_threshold
    urge -= weights.more_plan * plan.size
    urge -= weights.more_plan_share * notes.draw_gain * plan.cars / max(1, plan.trains)
    slack = min(notes.slack, _SLACK_THAT_COUNTS)
    urge += weights.more_slack * slack - weights.more_lead * notes.lead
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
        notes.lengths[route] = board.cars[route] if is_free(view, route) else CLOSED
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
    mine, held = view.mine, view.table.ticket_counts[view.mine.seat]
    unseen = good = 0
    gains = losses = 0.0
    for ticket in range(board.ticket_count):
        is_in_pile = mine.ticket_places[ticket] == UNSEEN and board.ticket_is_long[ticket] == long
        if is_in_pile and not is_among(ticket, mine.tickets, held):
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
