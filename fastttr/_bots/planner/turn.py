"""The planner's choice of action."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, ROW
from fastttr._bots.moves import (
    any_claim,
    check_memory,
    claim_points,
    finish_tunnel,
    last_resort,
    lay_card,
    mix_action,
    rare_action,
    route_claimed,
)
from fastttr._bots.needs import (
    add_target,
    best_purchase,
    build_station,
    cards_to_draw,
    claim_target,
    completed_by,
    last_move,
    last_purchase,
    locomotives_for,
    reserve_fees,
    share_cards,
    turns_left,
    turns_needed,
    wants_locomotive,
)
from fastttr._bots.planner.extras import aim_at_extras, choose_project, gain_at_once, list_extras
from fastttr._bots.planner.network import (
    best_keep,
    detour,
    long_tickets_wanted,
    prize_cars,
    rate_rules,
    replan,
    rivals_near,
    ticket_urge,
    worth_by_rules,
)
from fastttr._bots.planner.notes import IN_URGE, NOTES, NotesRecord, measure_traits, notes_in
from fastttr._bots.plans import has_built, needs_new_plan
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP, NO_ACTION, TAKE_FACE_UP
from fastttr._game.layout import (
    MIX,
    NOT_LAST_ROUND,
    OPENING_MIX,
    PAYING,
    TUNNEL,
    TURN,
    BoardRecord,
    ViewRecord,
)
from fastttr._game.piles import card_sources, cards_left, row_size
from fastttr._graph.dijkstra import NO_ROUTE
from fastttr._rules.paying import ANY_COLOR
from fastttr._runtime.compiler import callback, inner, separate
from fastttr._runtime.records import copy_record

VERSION = 2
_NOTES_BYTES = NOTES.itemsize
_POINTS_PER_TICKET = 10
"""A guess at what an opponent's tickets are worth."""
_CLEAR_LEAD = 30
_FRESH_SHARE = 0.8


@callback
def planner(board: BoardRecord, view: ViewRecord, memory: Ints, stream: Ints) -> int:
    check_memory(memory, _NOTES_BYTES)
    return choose(board, view, notes_in(memory), stream)


@separate
@inner
def choose(board: BoardRecord, view: ViewRecord, notes: NotesRecord, stream: Ints) -> int:
    table = view.table
    if table.phase > PAYING:
        return rare_action(board, view)
    if table.phase == TUNNEL:
        return finish_tunnel(board, view)
    notes.turns = turns_left(board, view)
    if table.offer_sizes[table.player]:
        note_bonuses(board, view, notes)
        return KEEP + best_keep(board, view, notes)
    take_stock(board, view, notes)
    if table.phase == PAYING:
        return lay_card(board, view, notes.needs.spare[:])
    if table.phase in (OPENING_MIX, MIX):
        return mix_action(board, view, long_tickets_wanted(board, view, notes))
    action = NO_ACTION
    if table.phase == TURN and board.purchase_count:
        if table.turns_left == NOT_LAST_ROUND:
            action = best_purchase(board, view, notes.needs, False)
        else:
            action = last_purchase(board, view, notes.plan, notes.needs)
        if action != NO_ACTION:
            return action
    if table.phase == TURN and table.turns_left != NOT_LAST_ROUND:
        action = _best_last_move(board, view, notes)
    elif table.phase == TURN:
        action = _build_or_tickets(board, view, notes)
    if action == NO_ACTION:
        action = best_card(board, view, notes)
    return last_resort(board, view, stream) if action == NO_ACTION else action


@separate
@inner
def prepare(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Bring the plan up to date."""
    is_outdated = needs_new_plan(view, notes.plan) or _has_aged(notes)
    if is_outdated or has_built(view, notes.plan):
        note_bonuses(board, view, notes)
        replan(board, view, notes, is_outdated)
        if notes.traits.has_projects:
            choose_project(board, view, notes)
        list_extras(board, view, notes)


@inner
def _has_aged(notes: NotesRecord) -> bool:
    """An exact plan allows for the turns that are left, so it is made again as they pass."""
    if not notes.is_exact or notes.plan.size + notes.plan.lost == 0:
        return False
    return bool(notes.turns < _FRESH_SHARE * notes.planned_turns - 1)


@inner
def note_bonuses(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Note what the board's bonuses are worth, before making a plan."""
    if not notes.traits.size:
        measure_traits(board, notes.traits)
        if not notes.traits.is_classic:
            copy_record(notes.weights, notes.map_weights)
    if board.rule_bits:
        rate_rules(board, view, notes)


@separate
@inner
def take_stock(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> None:
    """Bring the plan and the needs up to date, once `notes.turns` is."""
    table, seat, plan, needs = view.table, view.mine.seat, notes.plan, notes.needs
    prepare(board, view, notes)
    share_cards(board, view, plan, needs)
    cards = cards_to_draw(needs)
    if prize_cars(board, view, notes):
        add_target(board, needs, notes.traits.prize)
    for kind in range(CARD_KINDS):
        notes.plan_lacking[kind] = needs.lacking[kind]
    notes.slack = notes.turns - turns_needed(plan, cards)
    theirs = 0
    for other in range(board.players):
        points = table.route_points[other] + _POINTS_PER_TICKET * table.ticket_counts[other]
        if other != seat:
            theirs = max(theirs, points)
    mine = table.route_points[seat] - 2 * plan.lost
    for i in range(table.ticket_counts[seat]):
        mine += board.ticket_points[view.mine.tickets[i]]
    notes.lead = max(-1.0, min(1.0, (mine - theirs) / _CLEAR_LEAD))
    aim_at_extras(board, view, notes)
    if board.has_locks:
        reserve_fees(board, view, needs)


@inner
def _best_last_move(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    """`last_move`, unless another claim earns more by closing a loop or linking some cities."""
    best = last_move(board, view, notes.plan, notes.needs)
    if not notes.traits.has_projects or route_claimed(board, best) == NO_ROUTE:
        return best
    most = _swing(board, view, notes, route_claimed(board, best))
    for route in range(board.route_count):
        action = any_claim(board, view, route)
        if action != NO_ACTION:
            swing = _swing(board, view, notes, route)
            if swing > most:
                best, most = action, swing
    return best


@separate
@inner
def _swing(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    points = claim_points(board, view, route) + completed_by(board, view, notes.plan, route)
    return points + gain_at_once(board, view, notes, route)


@inner
def _build_or_tickets(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    best, strongest = NO_ACTION, 0.0
    for place in range(notes.needs.size):
        action = claim_target(board, view, notes.needs, place)
        urge = claim_urge(board, view, notes, place) if action != NO_ACTION else 0.0
        if urge > strongest:
            best, strongest = action, urge
    if best != NO_ACTION:
        return best
    if notes.plan.new_station_count:
        is_urgent = notes.slack < notes.weights.urge_station or notes.plan.size == 0
        best = build_station(board, view, notes.plan, notes.needs, True) if is_urgent else best
    if best == NO_ACTION and ticket_urge(board, view, notes) > 0:
        return DRAW_TICKETS
    return best


@inner
def claim_urge(board: BoardRecord, view: ViewRecord, notes: NotesRecord, place: int) -> float:
    """Waiting keeps the cards flexible, and risks the route and the time."""
    weights, plan, needs = notes.weights, notes.plan, notes.needs
    target, hand = needs.targets[place], view.mine.hand
    route, cards = target.route, view.table.card_counts[view.mine.seat]
    if route == notes.traits.prize:
        return np.inf
    length, near = board.length[route], rivals_near(board, view, route)
    locomotives = locomotives_for(board, view, target)
    is_ready = cards_to_draw(needs) == 0
    urge = weights.urge + weights.urge_length * length + weights.urge_hand * cards
    urge += weights.urge_small * (1 - notes.traits.size)
    urge += weights.urge_no_wilds * (1 - notes.traits.wild_share) * cards
    if board.color[route] == ANY_COLOR:
        urge += weights.urge_gray
    if is_ready:
        urge += weights.urge_ready
    else:
        urge -= weights.urge_locomotive * (locomotives - board.ferry[route])
    if board.rule_bits:
        urge += worth_by_rules(board, view, notes, route, IN_URGE)
    if board.tunnel[route] and hand[target.color] + hand[LOCOMOTIVE] == length:
        urge -= weights.urge_tunnel
    if place < plan.size:
        crowd = board.players - 2
        threat = weights.urge_detour + weights.urge_near * near + weights.urge_crowd_detour * crowd
        urge += detour(board, notes, place) * threat + weights.urge_crowd * crowd
        urge += weights.urge_haste * _lateness(notes)
    else:
        urge += weights.urge_extra + weights.urge_extra_near * near
        urge -= weights.urge_extra_early * plan.size
        if plan.size == 0:
            urge += weights.urge_extra_last * 4 / notes.turns
        elif notes.slack < 1:
            return -np.inf
    return float(max(urge, 1e-9 * length) if is_ready and not board.tunnel[route] else urge)


@inner
def _lateness(notes: NotesRecord) -> float:
    """The turns by which my slack is less than I like."""
    return float(max(0.0, notes.traits.size * notes.weights.urge_slack - notes.slack))


@inner
def best_card(board: BoardRecord, view: ViewRecord, notes: NotesRecord) -> int:
    """The face-up card that is worth most, unless a blind one should be worth more."""
    weights, table, worth = notes.weights, view.table, notes.card_worth
    if not card_sources(board, table):
        return NO_ACTION
    haste = weights.card_haste * _lateness(notes)
    blind = total = 0.0
    for kind in range(CARD_KINDS):
        worth[kind] = weights.card_any
        if kind == LOCOMOTIVE:
            worth[kind] = weights.card_locomotive + haste
            if notes.plan_lacking[kind]:
                worth[kind] += weights.card_ferry
            if not wants_locomotive(notes.needs):
                worth[kind] *= notes.traits.wild_share
        elif notes.plan_lacking[kind]:
            worth[kind] = 1 + haste + weights.card_last * notes.plan_lacking[kind]
        elif notes.needs.lacking[kind]:
            worth[kind] = weights.card_extra
        unseen = _unseen(board, view, kind)
        blind, total = blind + worth[kind] * unseen, total + unseen
    best, most = DRAW_BLIND, blind / max(total, 1.0) + weights.card_blind
    usual = most
    if not cards_left(table):
        best, most = NO_ACTION, -np.inf
    for place in range(row_size(table)):
        kind = table.face_up[place]
        # A face-up locomotive may take the place of a second card too.
        takes_turn = kind == LOCOMOTIVE and board.locomotive_takes_turn
        value = worth[kind] - usual if takes_turn else worth[kind]
        if value > most and (table.phase == TURN or not takes_turn):
            best, most = TAKE_FACE_UP + place, value
    return best


@inner
def _unseen(board: BoardRecord, view: ViewRecord, kind: int) -> int:
    """How many cards of a kind the next blind card may be among."""
    table = view.table
    if table.deck_size == 0:
        return int(table.discards[kind])
    count: int = board.cards[kind] - table.discards[kind] - view.mine.hand[kind]
    for seat in range(board.players):
        if seat != view.mine.seat:
            count -= table.seen_cards[seat, kind]
    for place in range(ROW):
        count -= table.face_up[place] == kind
    return count
