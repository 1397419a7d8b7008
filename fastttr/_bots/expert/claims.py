"""The claims that are worth a look: for my plan, for points, and in an opponent's way."""

import numpy as np

from fastttr._bots.expert.choices import add_move, begin_move
from fastttr._bots.expert.inputs import CARS, POINTS, InputsRecord
from fastttr._bots.expert.mind import ChoiceRecord, MindRecord
from fastttr._bots.expert.position import is_near_the_end
from fastttr._bots.expert.rivals import need_of
from fastttr._bots.expert.study import weigh_claim
from fastttr._bots.moves import any_claim, route_claimed, take_best
from fastttr._bots.needs import claim_target
from fastttr._bots.planner.network import detour
from fastttr._bots.planner.notes import NotesRecord
from fastttr._bots.planner.turn import claim_urge
from fastttr._bots.rewards import claim_points
from fastttr._game.actions import NO_ACTION, claim_action, claim_of
from fastttr._game.layout import BoardRecord, ViewRecord
from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE, NO_PAYMENT, thrifty_payment
from fastttr._runtime.compiler import allocating, inlined, inner, separate

_MOST_TARGETS, _MOST_BLOCKS, _MOST_RICH = 7, 4, 3
_NO_PLACE = -1
_BLOCK_WORTH_A_LOOK = 0.12
_NEAR_THE_END = 4
"""Turns."""
_CAR = 1.5
_STRONGEST_URGE = 20.0


@allocating
def add_claims(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord
) -> None:
    notes, appeal = mind.notes, choice.appeal[: board.route_count]
    most = choice.count + _MOST_TARGETS
    for place in range(notes.needs.size):
        if choice.count < most:
            add_claim(board, view, mind, choice, claim_target(board, view, notes.needs, place))
    for route in range(board.route_count):
        appeal[route] = -np.inf
        survey = mind.surveys[route]
        block = need_of(survey) * (1 + survey.their_dead_ends) + survey.joins_theirs / 2
        if block > _BLOCK_WORTH_A_LOOK and any_claim(board, view, route) != NO_ACTION:
            appeal[route] = block
    _add_most_appealing(board, view, mind, choice, _MOST_BLOCKS)
    for route in range(board.route_count):
        appeal[route] = _richness(board, view, notes, route)
    _add_most_appealing(board, view, mind, choice, _MOST_RICH)


@inner
def _richness(board: BoardRecord, view: ViewRecord, notes: NotesRecord, route: int) -> float:
    """How well a route that I can pay for scores by itself. Late on, trains need no saving."""
    if not view.mine.open_routes[route] or any_claim(board, view, route) == NO_ACTION:
        return -np.inf
    points = float(claim_points(board, view, route) + _path_gain(board, notes, route) / 2)
    trains = view.table.trains[view.mine.seat]
    if notes.turns <= _NEAR_THE_END or trains - board.cars[route] <= board.last_round_trains:
        return points
    points -= _CAR * notes.traits.size * board.cars[route]
    return points if points > 0 else -np.inf


@allocating
def _add_most_appealing(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord, count: int
) -> None:
    for _ in range(count):
        route = take_best(choice.appeal[: board.route_count])
        if route >= 0 and not _is_listed(board, choice, route):
            add_claim(board, view, mind, choice, _spare_claim(board, view, mind.notes, route))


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
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord, action: int
) -> None:
    if not begin_move(choice, action):
        return
    route, move = route_claimed(board, action), choice.move
    weigh_claim(board, view, mind, choice, route)
    move.is_claim = 1
    _describe_route(board, view, mind, route, move)
    _describe_purpose(board, view, mind, route, move)
    _describe_payment(board, view, mind.notes, action, move)
    _describe_rivalry(board, view, mind, route, move)
    add_move(choice)


@inlined
def _path_gain(board: BoardRecord, notes: NotesRecord, route: int) -> int:
    reach = max(notes.reach[board.routes[route].city_a], notes.reach[board.routes[route].city_b])
    return int(max(0, reach + board.length[route] - notes.longest)) if reach else 0


@inner
def _describe_route(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, route: int, move: InputsRecord
) -> None:
    ends, reach, survey = board.routes[route], mind.notes.reach, mind.surveys[route]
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
    board: BoardRecord, view: ViewRecord, mind: MindRecord, route: int, move: InputsRecord
) -> None:
    notes, plan, place = mind.notes, mind.notes.plan, _NO_PLACE
    for i in range(notes.needs.size):
        if notes.needs.targets[i].route == route:
            place = i
    spare = plan.trains - plan.cars
    if place != _NO_PLACE:
        urge = claim_urge(board, view, notes, place)
        move.urge = max(-_STRONGEST_URGE, min(_STRONGEST_URGE, urge)) / CARS
    if 0 <= place < plan.size:
        move.is_planned, move.detour = 1, detour(board, notes, place) / CARS
        move.risk = move.detour * need_of(mind.surveys[plan.routes[place]])
    else:
        spare -= board.cars[route]
        move.is_aimed_at, move.path_gain = place != _NO_PLACE, _path_gain(board, notes, route) / 5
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
        reserve = (
            hand[LOCOMOTIVE] - claim.locomotives + (hand[claim.color] - colored if colored else 0)
        )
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
    board: BoardRecord, view: ViewRecord, mind: MindRecord, route: int, move: InputsRecord
) -> None:
    survey = mind.surveys[route]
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
