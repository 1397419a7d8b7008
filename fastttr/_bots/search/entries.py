"""The search's calls from Python, for hints and advice.

The board must be the caller's own copy, since it passes the halt flag on to the expert.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.network import LEAD, VERDICTS
from fastttr._bots.planner import turn as planner
from fastttr._bots.planner.turn import choose
from fastttr._bots.search.rollouts import (
    LEAD_POINTS,
    MOST_CANDIDATES,
    SearchMemory,
    deal,
    memory_in,
    roll_out,
)
from fastttr._bots.search.turn import rank_moves
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    NO_ACTION,
    PASS,
    TAKE_FACE_UP,
)
from fastttr._game.entries import tally_for
from fastttr._game.halting import show_halt
from fastttr._game.hands import read_evidence
from fastttr._game.layout import (
    MIX,
    NOT_LAST_ROUND,
    OVER,
    ROW,
    TUNNEL,
    BoardRecord,
    StateRecord,
    ViewRecord,
    board_in,
    view_in,
)
from fastttr._game.legal import is_legal, rare_range
from fastttr._game.piles import may_keep, pick_card, row_size
from fastttr._game.turns import look, play
from fastttr._rules.paying import CARD_KINDS
from fastttr._rules.scoring import Tally
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inner, kernel
from fastttr._runtime.records import copy_record, record_type

# The actions that a hint tries besides those that the expert ranks.


@allocating
def add_rare_moves(
    board: BoardRecord, view: ViewRecord, memory: SearchMemory, stream: Ints
) -> None:
    """At a tunnel, or in a phase that only some maps have. The planner's choice comes first."""
    memory.count = 0
    add_action(board, view, memory, choose(board, view, memory.me.mind.notes, stream))
    first, stop = BACK_OUT, KEEP
    if view.table.phase != TUNNEL:
        first, stop = rare_range(board, view.table)
    for action in range(first, stop):
        add_action(board, view, memory, action)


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


# The search's calls from Python, for hints. Each takes records as the words that hold them.

__all__ = ["HAS_ENDED", "MOST_CANDIDATES", "OUTCOME", "list_candidates", "rate_actions"]

HAS_ENDED, OUTCOME = VERDICTS, VERDICTS + 1
"""A rollout's outcome is its VERDICTS, and then whether it reached the end of the game."""
_EXPERT_MOVES: Any = np.int64(6)
_DRAW_TICKETS: Any = np.int64(DRAW_TICKETS)


@kernel
def list_candidates(board: Ints, view: Ints, words: Ints, actions: Ints, halt: Ints) -> int:
    """Fill `actions`, with the expert's choice first, and return their number."""
    memory, stream = memory_in(words), np.zeros(1, np.uint64)
    show_halt(board_in(board), halt)
    phase = view_in(view).table.phase
    if phase == TUNNEL or phase > OVER:
        add_rare_moves(board_in(board), view_in(view), memory, stream)
    else:
        rank_moves(board_in(board), view_in(view), memory, _EXPERT_MOVES, stream)
        add_action(board_in(board), view_in(view), memory, _DRAW_TICKETS)
    read_evidence(board_in(board), view_in(view), memory.evidence[:])
    add_cards(board_in(board), view_in(view), memory)
    for i in range(memory.count):
        actions[i] = memory.actions[i]
    return int(memory.count)


@kernel
def rate_actions(
    board: Ints,
    view: Ints,
    words: Ints,
    actions: Ints,
    seed: np.uint64,
    first: int,
    outcomes: NDArray[Any],
    halt: Ints,
) -> bool:
    """After `list_candidates`: fill `outcomes[deal, action]`, for deals numbered from `first`.

    False if the scoring of any was halted.
    """
    memory, tally = memory_in(words), tally_for(board_in(board))
    show_halt(board_in(board), halt)
    all_exact = True
    for row in range(len(outcomes)):
        deal(board_in(board), view_in(view), memory, branch(seed, first + row))
        for i in range(len(actions)):
            all_exact &= roll_out(board_in(board), memory, actions[i], tally, halt)
            for verdict in range(VERDICTS):
                outcomes[row, i, verdict] = memory.verdicts[verdict]
            outcomes[row, i, HAS_ENDED] = memory.state.table.phase == OVER
    return all_exact


# Whole games played out for the advice on a ticket draw.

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
    """Play each action to the end on the deal of this number.

    With `any_hand` or `any_row`, my cards or the face-up ones are dealt afresh too. DRAW_TICKETS
    may only be the last of the actions.
    """
    board, view, memory = board_in(board_words), view_in(view_words), memory_in(words)
    tally = tally_for(board)
    read_evidence(board, view, memory.evidence[:])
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
