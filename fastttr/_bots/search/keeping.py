"""Whole games played out for the advice on a ticket draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.network import LEAD
from fastttr._bots.planner import turn as planner
from fastttr._bots.search.memory import SearchMemory, memory_in
from fastttr._bots.search.outlook import LEAD_POINTS
from fastttr._bots.search.rollouts import deal, roll_out
from fastttr._game.actions import DRAW_TICKETS, KEEP, NO_ACTION, PASS
from fastttr._game.cards import pick_card, row_size
from fastttr._game.layout import (
    MIX,
    NOT_LAST_ROUND,
    BoardRecord,
    StateRecord,
    ViewRecord,
    board_in,
    view_in,
)
from fastttr._game.score import tally_for
from fastttr._game.tickets import may_keep
from fastttr._game.turns import look, play
from fastttr._rules.paying import CARD_KINDS
from fastttr._rules.scoring import Tally
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.records import copy_record, record_type

BEST_OTHER = NO_ACTION
"""In place of an action: the expert's best move, other than drawing tickets."""

ENDING = record_type(
    action=np.int64,  # The first one that I played.
    points=np.int64,
    lead=np.int64,  # Over the best opponent.
    turns=np.int64,  # Of all seats together, with the present one.
    offer_done=np.int64,  # A bit for each ticket of the offer that I hold and have completed.
    held_failed=np.int64,  # How many of the tickets that I held before are not completed.
    all_failed=np.int64,  # The same for all that I hold at the end.
    steps=np.int64,  # The work that it took, in steps of the planner.
    is_exact=np.int64,  # Whether the scoring ran to its end.
)


@kernel
def play_deal(
    board_words: Ints,
    view_words: Ints,
    words: Ints,
    actions: Ints,
    seed: np.uint64,
    number: int,
    any_hand: bool,
    any_row: bool,
    endings: NDArray[Any],
    halt: Ints,
) -> None:
    """Play each action to the end on the deal of this number. The memory's odds must be filled.

    With `any_hand` or `any_row`, my cards or the face-up ones are dealt afresh too. DRAW_TICKETS
    may only be the last of the actions.
    """
    board, view, memory = board_in(board_words), view_in(view_words), memory_in(words)
    tally = tally_for(board)
    deal(board, view, memory, branch(seed, number))
    if any_hand:
        _deal_hand_again(memory.dealt, view.mine.seat)
    if any_row:
        _deal_row_again(memory.dealt)
    for i in range(len(actions)):
        ending, memory.steps = endings[i], 0
        ending.action = _best_other(board, memory) if actions[i] == BEST_OTHER else actions[i]
        action = ending.action
        if action == DRAW_TICKETS and view.table.turns_left != NOT_LAST_ROUND:
            action = _best_last_keep(board, memory, tally, halt)
        ending.is_exact = roll_out(board, memory, action, tally, halt)
        _note_ending(view, memory, ending)


@inner
def _deal_hand_again(state: StateRecord, seat: int) -> None:
    hand = state.secrets[seat].hand
    for kind in range(CARD_KINDS):
        state.deck[kind] += hand[kind]
        hand[kind] = 0
    for owed in range(state.table.card_counts[seat], 0, -1):
        hand[pick_card(state.deck, state.table.deck_size + owed, state.stream)] += 1


@inner
def _deal_row_again(state: StateRecord) -> None:
    for place in range(row_size(state.table)):
        state.deck[state.table.face_up[place]] += 1
        state.table.face_up[place] = pick_card(state.deck, state.table.deck_size + 1, state.stream)


@allocating
def _best_other(board: BoardRecord, memory: SearchMemory) -> int:
    me, choice = memory.dealt.table.player, memory.choice
    look(memory.dealt, me, memory.shown)
    # Thinking in the seat that rollouts overwrite leaves the deal the same for every action.
    seat = memory.seats[me]
    copy_record(seat, memory.dealt_seats[me])
    stream = np.full(1, memory.dealt.stream[0])
    best = expert.choose(board, memory.shown, memory.network, seat.mind, choice, stream)
    if best != DRAW_TICKETS:
        return best
    best, most = PASS, -np.inf
    for i in range(choice.count):
        if choice.actions[i] != DRAW_TICKETS and choice.scores[i] > most:
            best, most = choice.actions[i], choice.scores[i]
    return best


@allocating
def _best_last_keep(board: BoardRecord, memory: SearchMemory, tally: Tally, halt: Ints) -> int:
    """Draw tickets in the deal itself, on my last turn, and find the way to keep that scores most.

    A player can see that at a glance, but the planner would keep some that it has no turn to build.
    """
    dealt, me = memory.dealt, memory.dealt.table.player
    play(board, dealt, DRAW_TICKETS)
    if dealt.table.phase == MIX:
        look(dealt, me, memory.shown)
        notes = memory.dealt_seats[me].mind.notes
        play(board, dealt, planner.choose(board, memory.shown, notes, dealt.stream[:]))
    best, most = 0, -np.inf
    for kept in range(1 << dealt.table.offer_sizes[me]):
        if may_keep(board, dealt.table, dealt.secrets[me], kept):
            roll_out(board, memory, KEEP + kept, tally, halt)
            if memory.scores[me].total > most:
                best, most = kept, memory.scores[me].total
    return KEEP + best


@inner
def _note_ending(view: ViewRecord, memory: SearchMemory, ending: Any) -> None:
    me, state = view.mine.seat, memory.state
    ending.points, ending.steps = memory.scores[me].total, memory.steps
    ending.lead = round(LEAD_POINTS * memory.verdicts[LEAD])
    ending.turns = state.table.turn - view.table.turn
    ending.offer_done = ending.held_failed = ending.all_failed = 0
    for i in range(view.table.offer_sizes[me]):
        ticket = view.mine.offer[i]
        if state.ticket_owners[ticket] == me and state.completed[ticket]:
            ending.offer_done |= 1 << i
    for i in range(state.table.ticket_counts[me]):
        if not state.completed[state.secrets[me].tickets[i]]:
            ending.all_failed += 1
            ending.held_failed += i < view.table.ticket_counts[me]
