"""Playing a re-dealt game to its end, with the planner in every seat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_SEATS
from fastttr._bots.guess import redeal
from fastttr._bots.planner.notes import NOTES, NotesRecord
from fastttr._bots.planner.turn import choose, prepare
from fastttr._game.layout import (
    OVER,
    ROUTE_SLOTS,
    STATE,
    TICKET_SLOTS,
    VIEW,
    BoardRecord,
    StateRecord,
    ViewRecord,
)
from fastttr._game.score import score_state
from fastttr._game.turns import look, play
from fastttr._rules.scoring import Tally
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inner, separate
from fastttr._runtime.records import (
    Record,
    Records,
    copy_record,
    dtype_of,
    field,
    new_words,
    record_of,
    record_reader,
)

MOST_CANDIDATES = 16


class SearchMemory(Record):
    rollouts: int = field(np.int64)
    notes: NotesRecord = field(NOTES)  # Mine, in the real game.
    blank: NotesRecord = field(NOTES)
    odds: NDArray[Any] = field(np.float64, (MAX_SEATS, TICKET_SLOTS))
    # One re-deal, with each seat's notes on it; and a copy of both to play on.
    dealt: StateRecord = field(STATE)
    dealt_notes: Records[NotesRecord] = field(NOTES, MAX_SEATS)
    state: StateRecord = field(STATE)
    seat_notes: Records[NotesRecord] = field(NOTES, MAX_SEATS)
    shown: ViewRecord = field(VIEW)
    decks: Ints = field(np.uint64, MAX_SEATS)
    scores: NDArray[Any] = field(SCORE, MAX_SEATS)
    steps: int = field(np.int64)  # Played in rollouts for this move.
    # For choosing.
    actions: Ints = field(np.int64, MOST_CANDIDATES)
    count: int = field(np.int64)
    # Over the first action, summed over the deals.
    gains: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    squares: NDArray[Any] = field(np.float64, MOST_CANDIDATES)
    appeal: NDArray[Any] = field(np.float64, ROUTE_SLOTS)


MEMORY = dtype_of(SearchMemory)
memory_in = record_reader(MEMORY)


def new_memory(notes: Ints, rollouts: int) -> Ints:
    words = new_words(MEMORY)
    memory = record_of(words, MEMORY)
    memory["rollouts"] = rollouts
    memory["notes"] = memory["blank"] = record_of(notes, NOTES)
    return words


@separate
@allocating
def deal(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> None:
    """Deal all that is hidden, and let the opponents make their plans."""
    redeal(board, view, memory.dealt, memory.odds[:], seed)
    for seat in range(board.players):
        is_me = seat == view.mine.seat
        copy_record(memory.dealt_notes[seat], memory.notes if is_me else memory.blank)
        if not is_me and not view.table.offer_sizes[seat]:
            look(memory.dealt, seat, memory.shown)
            prepare(board, memory.shown, memory.dealt_notes[seat])


@separate
@inner
def roll_out(
    board: BoardRecord, memory: SearchMemory, action: int, tally: Tally, halt: Ints
) -> tuple[float, int, bool]:
    """Play the latest deal from this action.

    Gives my share of the win, my lead in points, and False if the scoring was halted.
    """
    state, me = memory.state, memory.dealt.table.player
    copy_record(state, memory.dealt)
    for seat in range(board.players):
        copy_record(memory.seat_notes[seat], memory.dealt_notes[seat])
        memory.decks[seat] = branch(state.stream[0], seat)
    seat = me
    while True:
        # Each seat draws by its own luck, so it gets much the same cards whatever the others do.
        # That makes two actions far easier to tell apart.
        state.stream[0] = memory.decks[seat]
        play(board, state, action)
        memory.decks[seat] = state.stream[0]
        memory.steps += 1
        if state.table.phase == OVER:
            break
        seat = state.table.player
        look(state, seat, memory.shown)
        action = choose(board, memory.shown, memory.seat_notes[seat], state.stream[:])
    scores = memory.scores[: board.players]
    is_exact = score_state(board, state, scores, tally, halt)
    share, lead = _outcome(scores, me)
    return share, lead, is_exact


@inner
def _outcome(scores: NDArray[Any], me: int) -> tuple[float, int]:
    winners, best = 0, -(1 << 62)
    for seat in range(len(scores)):
        winners += scores[seat].place == 1
        if seat != me:
            best = max(best, scores[seat].total)
    share = 1 / winners if scores[me].place == 1 else 0.0
    return share, scores[me].total - best
