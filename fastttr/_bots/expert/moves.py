"""The moves that the expert weighs: cards, claims and ways to keep tickets."""

import numpy as np

from fastttr._board.constants import LOCOMOTIVE, ROW
from fastttr._bots.expert.memory import MOST_MOVES, AnalysisRecord, ChoiceRecord
from fastttr._bots.expert.network import CARS, POINTS, TURNS
from fastttr._bots.expert.position import is_near_the_end, need_of, weigh_claim
from fastttr._bots.expert.tickets import is_surely_worse, value_offer
from fastttr._bots.moves import any_claim, claim_points, is_among, route_claimed, take_best
from fastttr._bots.needs import claim_target, completed_by, turns_needed
from fastttr._bots.planner.extras import path_gain
from fastttr._bots.planner.network import detour, keep_worth, set_costs
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.planner.turn import claim_urge
from fastttr._bots.plans import POINT
from fastttr._game.actions import DRAW_BLIND, KEEP, NO_ACTION, TAKE_FACE_UP, claim_action, claim_of
from fastttr._game.layout import TURN, BoardRecord, ViewRecord
from fastttr._game.piles import card_sources, cards_left, may_keep, row_size
from fastttr._rules.paying import ANY_COLOR, NO_PAYMENT, thrifty_payment
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.intrinsics import bit_count
from fastttr._runtime.networks import InputsRecord, round_inputs
from fastttr._runtime.records import clear_record

_MOST_TARGETS, _MOST_BLOCKS, _MOST_RICH, _MOST_KEEPS = 7, 4, 3, 10
_NO_PLACE = -1
_BLOCK_WORTH_A_LOOK = 0.12
_NEAR_THE_END = 4
"""Turns."""
_CAR = 1.5
_STRONGEST_URGE = 20.0

# Listing a decision's moves. Each is described in `choice.move`, and then added.


@inner
def begin_move(choice: ChoiceRecord, action: int) -> bool:
    """Whether this is a new move that there is room for. If so, its description starts blank."""
    count = choice.count
    if action == NO_ACTION or count == MOST_MOVES or is_among(action, choice.actions, count):
        return False
    clear_record(choice.move)
    choice.actions[count], choice.move.is_planners = action, count == 0
    return True


@inner
def add_move(choice: ChoiceRecord) -> None:
    round_inputs(choice.move.values[:], choice.moves[choice.count])
    choice.count += 1


# Taking a card, as a move.


@inner
def add_cards(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    """A blind card, and each kind that lies face up."""
    table = view.table
    if not card_sources(board, table):
        return
    if cards_left(table):
        add_card(board, view, analysis, choice, DRAW_BLIND)
    for place in range(row_size(table)):
        kind = table.face_up[place]
        is_allowed = table.phase == TURN or kind != LOCOMOTIVE or not board.locomotive_takes_turn
        if is_allowed and not is_among(kind, table.face_up, place):
            add_card(board, view, analysis, choice, TAKE_FACE_UP + place)


@separate
@inner
def add_card(
    board: BoardRecord,
    view: ViewRecord,
    analysis: AnalysisRecord,
    choice: ChoiceRecord,
    action: int,
) -> None:
    if not begin_move(choice, action):
        return
    if action == DRAW_BLIND:
        choice.move.is_blind = 1
    else:
        kind = view.table.face_up[action - TAKE_FACE_UP]
        _describe_card(board, view, analysis, kind, choice.move)
        _describe_targets(board, analysis, kind, choice.move)
        _describe_other_uses(board, view, analysis, kind, choice.move)
    add_move(choice)


@inner
def _describe_card(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, kind: int, move: InputsRecord
) -> None:
    notes, table = analysis.notes, view.table
    move.is_face_up, move.card_is_locomotive = 1, kind == LOCOMOTIVE
    move.card_worth, move.card_held = notes.card_worth[kind] / 3, view.mine.hand[kind] / 4
    move.card_for_plan = notes.plan_lacking[kind] / 3
    move.card_for_extras = (notes.needs.lacking[kind] - notes.plan_lacking[kind]) / 3
    for place in range(ROW):
        move.card_copies += (table.face_up[place] == kind) / 2
    for seat in range(board.players):
        if seat != view.mine.seat:
            move.card_they_collect = max(move.card_they_collect, table.seen_cards[seat, kind] / 4)


@inner
def _describe_targets(
    board: BoardRecord, analysis: AnalysisRecord, kind: int, move: InputsRecord
) -> None:
    notes = analysis.notes
    for place in range(notes.needs.size):
        target = notes.needs.targets[place]
        if target.short and (kind == target.color or kind == LOCOMOTIVE):
            move.card_completes = max(move.card_completes, 1 / target.short)
            if place < notes.plan.size:
                need = need_of(analysis.surveys[notes.plan.routes[place]])
                risk = detour(board, notes, place) / CARS * (0.25 + need) / target.short
                move.card_risk = max(move.card_risk, risk)


@inner
def _describe_other_uses(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, kind: int, move: InputsRecord
) -> None:
    """The routes of this colour that I cannot pay for yet, by how near I am."""
    spare, held = analysis.notes.plan.trains - analysis.notes.plan.cars, view.mine.hand[kind]
    for route in range(board.route_count):
        if board.color[route] == kind and view.mine.open_routes[route]:
            short, survey = board.length[route] - held, analysis.surveys[route]
            if short > 0 and board.cars[route] <= spare:
                block = need_of(survey) * (1 + survey.their_dead_ends) / short
                move.card_for_block = max(move.card_for_block, block)
                points = board.route_points[route] / CARS / short
                move.card_for_points = max(move.card_for_points, points)


# The claims that are worth a look: for my plan, for points, and in an opponent's way.


@allocating
def add_claims(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    notes, appeal = analysis.notes, choice.appeal[: board.route_count]
    most = choice.count + _MOST_TARGETS
    for place in range(notes.needs.size):
        if choice.count < most:
            add_claim(board, view, analysis, choice, claim_target(board, view, notes.needs, place))
    for route in range(board.route_count):
        appeal[route] = -np.inf
        survey = analysis.surveys[route]
        block = need_of(survey) * (1 + survey.their_dead_ends) + survey.joins_theirs / 2
        if block > _BLOCK_WORTH_A_LOOK and any_claim(board, view, route) != NO_ACTION:
            appeal[route] = block
    _add_most_appealing(board, view, analysis, choice, _MOST_BLOCKS)
    for route in range(board.route_count):
        appeal[route] = _richness(board, view, notes, route)
    _add_most_appealing(board, view, analysis, choice, _MOST_RICH)


@inner
def _richness(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    """How well a route that I can pay for scores by itself. Late on, trains need no saving."""
    if not view.mine.open_routes[route] or any_claim(board, view, route) == NO_ACTION:
        return -np.inf
    points = float(claim_points(board, view, route) + path_gain(board, notes, route) / 2)
    trains = view.table.trains[view.mine.seat]
    if notes.turns <= _NEAR_THE_END or trains - board.cars[route] <= board.last_round_trains:
        return points
    points -= _CAR * notes.traits.size * board.cars[route]
    return points if points > 0 else -np.inf


@allocating
def _add_most_appealing(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord, count: int
) -> None:
    for _ in range(count):
        route = take_best(choice.appeal[: board.route_count])
        if route >= 0 and not _is_listed(board, choice, route):
            add_claim(
                board, view, analysis, choice, _spare_claim(board, view, analysis.notes, route)
            )


@inner
def _is_listed(board: BoardRecord, choice: ChoiceRecord, route: int) -> bool:
    is_listed = False
    for i in range(choice.count):
        is_listed |= route_claimed(board, choice.actions[i]) == route
    return is_listed


@inner
def _spare_claim(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> int:
    """A gray route is paid for with cards that I have no other use for, if they are enough."""
    if board.color[route] == ANY_COLOR:
        color, locomotives = thrifty_payment(board.prices[route], notes.needs.spare[:])
        if color != NO_PAYMENT and locomotives == board.ferry[route]:
            return claim_action(board, route, color, locomotives)
    return any_claim(board, view, route)


@separate
@allocating
def add_claim(
    board: BoardRecord,
    view: ViewRecord,
    analysis: AnalysisRecord,
    choice: ChoiceRecord,
    action: int,
) -> None:
    if not begin_move(choice, action):
        return
    route, move = route_claimed(board, action), choice.move
    weigh_claim(board, view, analysis, choice, route)
    move.is_claim = 1
    _describe_route(board, view, analysis, route, move)
    _describe_purpose(board, view, analysis, route, move)
    _describe_payment(board, view, analysis.notes, action, move)
    _describe_rivalry(board, view, analysis, route, move)
    _describe_worth(board, view, analysis, route, move)
    add_move(choice)


@inner
def _describe_route(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, route: int, move: InputsRecord
) -> None:
    ends, reach, survey = board.routes[route], analysis.notes.reach, analysis.surveys[route]
    left = view.table.trains[view.mine.seat] - board.cars[route]
    move.cars, move.points = board.cars[route] / 5, claim_points(board, view, route) / CARS
    move.gain, move.swing = survey.gain / POINTS, survey.swing / POINTS
    move.is_gray, move.is_tunnel = board.color[route] == ANY_COLOR, board.tunnel[route]
    move.trains_left, move.ends_game = left / (2 * CARS), left <= board.last_round_trains
    move.nears_end = is_near_the_end(board, left)
    move.has_twin = ends.twin != route and not board.closes_twins
    move.ends_on_my_network = (int(reach[ends.city_a] > 0) + int(reach[ends.city_b] > 0)) / 2


@inner
def _describe_purpose(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, route: int, move: InputsRecord
) -> None:
    notes, plan, place = analysis.notes, analysis.notes.plan, _NO_PLACE
    for i in range(notes.needs.size):
        if notes.needs.targets[i].route == route:
            place = i
    spare = plan.trains - plan.cars
    if place != _NO_PLACE:
        urge = claim_urge(board, view, notes, place)
        move.urge = max(-_STRONGEST_URGE, min(_STRONGEST_URGE, urge)) / CARS
    if 0 <= place < plan.size:
        move.is_planned, move.detour = 1, detour(board, notes, place) / CARS
        move.risk = move.detour * need_of(analysis.surveys[plan.routes[place]])
    else:
        spare -= board.cars[route]
        move.is_aimed_at, move.path_gain = place != _NO_PLACE, path_gain(board, notes, route) / 5
        for i in range(notes.extra_count):
            if notes.extras[i] == route:
                move.extra_worth = notes.extra_worth[i] / POINTS
        # The last cars may not fit any route that scores well.
        move.extra_left = max(0, spare) % 6 / 6
    move.spare_trains, move.overrun = min(max(0, spare), 2 * CARS) / CARS, max(0, -spare) / 2


@inner
def _describe_payment(
    board: BoardRecord, view: ViewRecord, notes: NotesRecord, action: int, move: InputsRecord
) -> None:
    if action >= board.first_set_claim:
        move.cards_from_plan = 1  # Sets take many cards, which are chosen later.
        return
    claim, hand = claim_of(board, action), view.mine.hand
    colored = board.length[claim.route] - claim.locomotives
    move.locomotives = (claim.locomotives - board.ferry[claim.route]) / 2
    if board.tunnel[claim.route]:
        reserve = hand[LOCOMOTIVE] - claim.locomotives
        reserve += hand[claim.color] - colored if colored else 0
        move.tunnel_reserve = min(reserve, 3) / 2
    if colored and not move.is_planned:
        planned = 0
        for place in range(notes.plan.size):
            target = notes.needs.targets[place]
            if target.color == claim.color:
                planned += board.length[target.route] - target.short
        move.cards_from_plan = max(0, colored + planned - hand[claim.color]) / 3


@inner
def _describe_rivalry(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, route: int, move: InputsRecord
) -> None:
    survey = analysis.surveys[route]
    move.need_by_cars, move.need_by_routes = survey.need_by_cars, survey.need_by_routes
    move.harm_cars, move.harm_routes = survey.harm_cars / 3, survey.harm_routes
    move.harm_points = survey.harm_points / 5
    move.their_ends, move.their_dead_ends = survey.their_ends / 2, survey.their_dead_ends / 2
    move.joins_theirs = survey.joins_theirs
    for seat in range(board.players):
        if seat != view.mine.seat:
            seen, suitable = view.table.seen_cards[seat], 0
            for color in range(LOCOMOTIVE):
                if board.color[route] == color or board.color[route] == ANY_COLOR:
                    suitable = max(suitable, seen[color])
            share = min(1.0, (suitable + seen[LOCOMOTIVE]) / board.length[route])
            move.they_can_pay = max(move.they_can_pay, share)


@inner
def _describe_worth(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, route: int, move: InputsRecord
) -> None:
    """What else the route and its cards are good for, to me and to the opponents."""
    color, survey = board.color[route], analysis.surveys[route]
    move.completes = completed_by(board, view, analysis.notes.plan, route) / (2 * POINTS)
    move.cards_left = (view.table.card_counts[view.mine.seat] - board.length[route]) / CARS
    move.their_path_gain = survey.their_dead_ends * board.length[route] / 6
    for seat in range(board.players):
        if seat != view.mine.seat and color != ANY_COLOR:
            move.their_pile = max(move.their_pile, view.table.seen_cards[seat, color] / 3)
    for other in range(board.route_count):
        is_open = (
            view.mine.open_routes[other] and board.cars[other] <= view.table.trains[view.mine.seat]
        )
        if is_open and board.color[other] == color:
            more = (board.route_points[other] - board.route_points[route]) / CARS
            move.richest_of_color = max(move.richest_of_color, more)


# Keeping tickets, as a move.


@allocating
def add_keeps(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, choice: ChoiceRecord
) -> None:
    """Those that the planner likes best, in its order, and the one of the highest value."""
    notes = analysis.notes
    set_costs(board, view, notes)
    values, best_way = value_offer(board, view)
    worth = np.empty(1 << view.table.offer_sizes[view.mine.seat])
    for kept in range(len(worth)):
        worth[kept] = -np.inf
        if may_keep(board, view.table, view.mine, kept) and not is_surely_worse(values, kept):
            worth[kept] = keep_worth(board, view, notes, kept)
    best, most_lead = -np.inf, values[best_way].lead
    for rank in range(_MOST_KEEPS + 1):
        kept = take_best(worth) if rank < _MOST_KEEPS else best_way
        if kept >= 0 and begin_move(choice, KEEP + kept):
            own = keep_worth(board, view, notes, kept)  # This leaves its plan in the notes.
            best = max(best, own)
            choice.move.is_keep, choice.move.keep_regret = 1, min(2.0, (best - own) / POINTS)
            choice.move.keep_count = bit_count(np.uint64(kept)) / 2
            _describe_plan(board, view, analysis, choice.move)
            choice.move.keep_value = (values[kept].points - values[best_way].points) / CARS
            choice.move.keep_lead = (values[kept].lead - most_lead) / CARS
            choice.move.keep_finish = values[kept].finish
            add_move(choice)


@inner
def _describe_plan(
    board: BoardRecord, view: ViewRecord, analysis: AnalysisRecord, move: InputsRecord
) -> None:
    plan = analysis.notes.plan
    move.keep_points, move.keep_lost = plan.points / POINTS, plan.lost / POINTS
    move.keep_cars, move.keep_routes = plan.cars / (2 * CARS), plan.size / 5
    move.keep_cost, move.keep_stations = plan.cost / POINT / (3 * POINTS), plan.new_station_count
    needed = turns_needed(plan, max(0, plan.cars - view.table.card_counts[view.mine.seat]))
    move.keep_slack = (analysis.notes.turns - needed) / TURNS
    move.keep_spare_trains = (plan.trains - plan.cars) / CARS
    for i in range(plan.size):
        route = plan.routes[i]
        move.keep_route_points += board.route_points[route] / (2 * POINTS)
        move.keep_twins += (board.routes[route].twin != route) / 5
        move.keep_need += need_of(analysis.surveys[route]) / 2
