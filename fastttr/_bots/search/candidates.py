"""The few actions that the planner thinks worth playing out. Its own comes first."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.guess import ROUNDS, ticket_odds
from fastttr._bots.moves import any_claim, take_best
from fastttr._bots.needs import build_station, claim_target
from fastttr._bots.planner.network import detour
from fastttr._bots.planner.tickets import keep_worth
from fastttr._bots.planner.turn import best_card, choose
from fastttr._bots.rewards import claim_points
from fastttr._bots.search.memory import MOST_CANDIDATES, SearchMemory
from fastttr._bots.search.rollouts import deal
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, KEEP, NO_ACTION, TAKE_FACE_UP
from fastttr._game.layout import OVER, ROW, SECOND_CARD, TUNNEL, TURN, BoardRecord, ViewRecord
from fastttr._game.legal import is_legal
from fastttr._game.rare_moves import rare_range
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inner, separate

_OTHER_KEEPS = 3
_OTHER_CLAIMS, _OTHER_CLAIMS_AT_THE_END = 2, 5
_NEAR_THE_END = 4
"""Turns."""
_SCOUTING_DEALS = 12
_WORTH_A_LOOK = 1.5
"""Points that a claim outside my plans must promise."""
_CAR = 2.0


@separate
@allocating
def gather(board: BoardRecord, view: ViewRecord, memory: SearchMemory, stream: Ints) -> None:
    """Fill `memory.actions`, and the odds that re-deals follow."""
    table, notes = view.table, memory.me.mind.notes
    memory.count = 0
    ticket_odds(board, view, memory.odds[:], ROUNDS)
    add_action(board, view, memory, choose(board, view, notes, stream))
    if table.phase == TUNNEL:
        for action in range(BACK_OUT, KEEP):
            add_action(board, view, memory, action)
    elif table.phase == SECOND_CARD:
        add_cards(board, view, memory)
    elif table.phase > OVER:
        first, stop = rare_range(board, table)
        for action in range(first, stop):
            add_action(board, view, memory, action)
    elif table.phase != TURN:
        _add_keeps(board, view, memory)
    else:
        add_action(board, view, memory, best_card(board, view, notes))
        add_action(board, view, memory, DRAW_TICKETS)
        add_action(board, view, memory, build_station(board, view, notes.plan, notes.needs, True))
        _add_other_claims(board, view, memory, stream[0])
        for place in range(notes.needs.size):
            add_action(board, view, memory, claim_target(board, view, notes.needs, place))


@inner
def add_cards(board: BoardRecord, view: ViewRecord, memory: SearchMemory) -> None:
    """A blind card, and each kind that lies face up."""
    add_action(board, view, memory, DRAW_BLIND)
    for place in range(ROW):
        is_repeat = False
        for earlier in range(place):
            is_repeat |= view.table.face_up[earlier] == view.table.face_up[place]
        if not is_repeat:
            add_action(board, view, memory, TAKE_FACE_UP + place)


@inner
def add_action(board: BoardRecord, view: ViewRecord, memory: SearchMemory, action: int) -> None:
    is_new = memory.count < MOST_CANDIDATES
    for i in range(memory.count):
        is_new &= memory.actions[i] != action
    if is_new and is_legal(board, view.table, view.mine, action):
        memory.actions[memory.count] = action
        memory.count += 1


@allocating
def _add_keeps(board: BoardRecord, view: ViewRecord, memory: SearchMemory) -> None:
    worth = np.empty(1 << view.table.offer_sizes[view.mine.seat])
    for kept in range(len(worth)):
        is_allowed = is_legal(board, view.table, view.mine, KEEP + kept)
        worth[kept] = keep_worth(board, view, memory.me.mind.notes, kept) if is_allowed else -np.inf
    for _ in range(1 + _OTHER_KEEPS):
        add_action(board, view, memory, KEEP + take_best(worth))


@allocating
def _add_other_claims(
    board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64
) -> None:
    """Those that score well by themselves, or that stand in an opponent's likely way."""
    is_late, appeal = (
        memory.me.mind.notes.turns <= _NEAR_THE_END,
        memory.appeal[: board.route_count],
    )
    for route in range(board.route_count):
        appeal[route] = claim_points(board, view, route)
        if not is_late:
            appeal[route] -= _CAR * board.cars[route]
    for number in range(_SCOUTING_DEALS):
        deal(board, view, memory, branch(seed, -1 - number))
        for seat in range(board.players):
            notes = memory.dealt_seats[seat].mind.notes
            for place in range(0 if seat == view.mine.seat else notes.plan.size):
                harm = detour(board, notes, place) / (_SCOUTING_DEALS * (board.players - 1))
                appeal[notes.plan.routes[place]] += harm
    for route in range(board.route_count):
        if appeal[route] < _WORTH_A_LOOK or any_claim(board, view, route) == NO_ACTION:
            appeal[route] = -np.inf
    for _ in range(_OTHER_CLAIMS_AT_THE_END if is_late else _OTHER_CLAIMS):
        route = take_best(appeal)
        if route >= 0:
            add_action(board, view, memory, any_claim(board, view, route))
