"""Taking a card, as a move."""

from fastttr._bots.expert.choices import add_move, begin_move
from fastttr._bots.expert.inputs import CARS, InputsRecord
from fastttr._bots.expert.mind import ChoiceRecord, MindRecord
from fastttr._bots.expert.rivals import need_of
from fastttr._bots.planner.network import detour
from fastttr._game.actions import DRAW_BLIND, TAKE_FACE_UP
from fastttr._game.cards import card_sources, cards_left, row_size
from fastttr._game.layout import ROW, TURN, BoardRecord, ViewRecord
from fastttr._rules.paying import LOCOMOTIVE
from fastttr._runtime.compiler import inner, separate


@inner
def add_cards(board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord) -> None:
    """A blind card, and each kind that lies face up."""
    table = view.table
    if not card_sources(board, table):
        return
    if cards_left(table):
        add_card(board, view, mind, choice, DRAW_BLIND)
    for place in range(row_size(table)):
        kind = table.face_up[place]
        is_allowed = table.phase == TURN or kind != LOCOMOTIVE or not board.locomotive_takes_turn
        for earlier in range(place):
            is_allowed &= table.face_up[earlier] != kind
        if is_allowed:
            add_card(board, view, mind, choice, TAKE_FACE_UP + place)


@separate
@inner
def add_card(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, choice: ChoiceRecord, action: int
) -> None:
    if not begin_move(choice, action):
        return
    if action == DRAW_BLIND:
        choice.move.is_blind = 1
    else:
        kind = view.table.face_up[action - TAKE_FACE_UP]
        _describe_card(board, view, mind, kind, choice.move)
        _describe_targets(board, mind, kind, choice.move)
        _describe_other_uses(board, view, mind, kind, choice.move)
    add_move(choice)


@inner
def _describe_card(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, kind: int, move: InputsRecord
) -> None:
    notes, table = mind.notes, view.table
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
def _describe_targets(board: BoardRecord, mind: MindRecord, kind: int, move: InputsRecord) -> None:
    notes = mind.notes
    for place in range(notes.needs.size):
        target = notes.needs.targets[place]
        if target.short and (kind == target.color or kind == LOCOMOTIVE):
            move.card_completes = max(move.card_completes, 1 / target.short)
            if place < notes.plan.size:
                need = need_of(mind.surveys[notes.plan.routes[place]])
                risk = detour(board, notes, place) / CARS * (0.25 + need) / target.short
                move.card_risk = max(move.card_risk, risk)


@inner
def _describe_other_uses(
    board: BoardRecord, view: ViewRecord, mind: MindRecord, kind: int, move: InputsRecord
) -> None:
    """The routes of this colour that I cannot pay for yet, by how near I am."""
    spare, held = mind.notes.plan.trains - mind.notes.plan.cars, view.mine.hand[kind]
    for route in range(board.route_count):
        if board.color[route] == kind and view.mine.open_routes[route]:
            short, survey = board.length[route] - held, mind.surveys[route]
            if short > 0 and board.cars[route] <= spare:
                block = need_of(survey) * (1 + survey.their_dead_ends) / short
                move.card_for_block = max(move.card_for_block, block)
                points = board.route_points[route] / CARS / short
                move.card_for_points = max(move.card_for_points, points)
