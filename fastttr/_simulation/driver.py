"""Whole games, with no return to Python."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import MAX_DRAW, MAX_SEATS
from fastttr._bots.contract import SIGNATURE, Bot, pointable
from fastttr._game.actions import KEEP
from fastttr._game.entries import score_state, tally_for
from fastttr._game.halting import show_halt
from fastttr._game.layout import (
    OPENING,
    OVER,
    PAYING,
    SECOND_CARD,
    STATE,
    VIEW,
    BoardRecord,
    StateRecord,
    ViewRecord,
    board_in,
)
from fastttr._game.legal import is_legal
from fastttr._game.turns import SHUFFLES, look, look_again, play, start_game
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import inner, kernel
from fastttr._runtime.halting import halted
from fastttr._runtime.records import (
    Record,
    Records,
    borrowed,
    copy_record,
    dtype_of,
    field,
    record_reader,
)
from fastttr._simulation.turn_starts import TURN_START, replay_turn_starts


class CurrentGameRecord(Record):
    """The game in play. The caller holds it, so that it outlives a bot's exception."""

    state: StateRecord = field(STATE)
    shown: ViewRecord = field(VIEW)
    streams: Ints = field(np.uint64, MAX_SEATS)
    number: int = field(np.int64)
    period: int = field(np.int64)  # The games of each start. Their seeds then come round again.
    steps: int = field(np.int64)
    action: int = field(np.int64)


CURRENT_GAME = dtype_of(CurrentGameRecord)


class LengthRecord(Record):
    turns: int = field(np.int32)
    steps: int = field(np.int32)


LENGTH = dtype_of(LengthRecord)


class OpeningChoiceRecord(Record):
    offer: Ints = field(np.int8, MAX_DRAW)
    kept: int = field(np.int16)  # A bit for each place in the offer.


OPENING_CHOICE = dtype_of(OpeningChoiceRecord)
_current_in = record_reader(CURRENT_GAME)


def compile_bots(bots: Sequence[Bot]) -> bool:
    """Compile now, on a thread that Ctrl-C can reach. False if any bot is plain Python."""
    compiled = [pointable(bot) for bot in bots if bot.is_compiled]
    if len(compiled) < len(bots):
        return False
    compiled_driver()
    return True


@functools.cache
def compiled_driver() -> Any:
    """`play_games` for any bots. Without this signature, each new bot would compile it again."""
    words = types.int64[::1]
    record: Any = from_dtype
    return play_games.compile(  # type: ignore[attr-defined]
        (
            words,
            types.UniTuple(types.FunctionType(SIGNATURE), MAX_SEATS),  # type: ignore[no-untyped-call]
            words,
            words,
            types.uint64,
            words,
            types.int32[::1],
            record(STATE)[::1],
            record(SCORE)[:, ::1],
            record(LENGTH)[::1],
            record(STATE)[::1],
            record(TURN_START)[:, ::1],
            types.int16[:, :, ::1],
            record(OPENING_CHOICE)[:, ::1],
            types.uint8[::1],
        )
    )


@kernel
def play_games(
    words: Ints,
    bots: Any,
    fresh_memory: Ints,
    memory_starts: Ints,
    seed: np.uint64,
    current_words: Ints,
    log: Ints,
    firsts: Records[StateRecord],
    scores: NDArray[Any],
    lengths: Records[LengthRecord],
    finals: Records[StateRecord],
    turn_starts: NDArray[Any],
    turn_holdings: Ints,
    openings: NDArray[Any],
    halt: Ints,
) -> bool:
    """Play a game for each row of `lengths`, from `current.number` on. False if one broke off.

    `firsts`, unless empty, has the state that each game begins in, in place of a new deal.
    `log` is left holding the latest game's actions. `scores` and `finals`, unless empty, get
    each game's scores and last state.
    `turn_starts` has a row for each game, with room for the most that are wanted of it.
    So have `turn_holdings`, and `openings` with room for every seat or for none.
    """
    board, current = board_in(words), _current_in(current_words)
    shown_words = words.copy()  # So that a bot that writes to its board cannot change the rules.
    show_halt(board_in(shown_words), halt)
    tally, memory = tally_for(board), np.empty_like(fresh_memory)
    for row in range(len(lengths)):
        for i in range(len(memory)):
            memory[i] = fresh_memory[i]
        game_seed = branch(seed, current.number % current.period)
        for seat in range(board.players):
            current.streams[seat] = branch(game_seed, SHUFFLES + 1 + seat)
        if len(firsts):
            copy_record(current.state, firsts[row])
        else:
            start_game(board, current.state, game_seed)
        if not _play_out(
            board, shown_words, bots, memory, memory_starts, current, log, openings[row], halt
        ):
            return False
        if len(scores):
            score_state(board, current.state, scores[row], tally, halt)
        lengths[row].turns, lengths[row].steps = current.state.table.turn, current.steps
        if len(finals):
            copy_record(finals[row], current.state)
        if turn_starts.shape[1]:
            replay_turn_starts(
                board, current.state, game_seed, log, turn_starts[row], turn_holdings[row]
            )
        current.number += 1
    return True


@inner
def _play_out(
    board: BoardRecord,
    shown: Ints,
    bots: Any,
    memory: Ints,
    starts: Ints,
    current: CurrentGameRecord,
    log: Ints,
    openings: Records[OpeningChoiceRecord],
    halt: Ints,
) -> bool:
    state, table = current.state, current.state.table
    current.steps, phase_before = 0, table.phase
    look(state, table.player, current.shown)
    while table.phase != OVER:
        seat = table.player
        is_paying_on = (table.phase == PAYING) & (phase_before == PAYING)
        look_again(board, state, seat, current.shown, is_paying_on | (table.phase == SECOND_CARD))
        phase_before = table.phase
        own_memory = borrowed(memory[starts[seat] : starts[seat + 1]])
        stream = current.streams[seat : seat + 1]
        current.action = bots[seat](board_in(shown), current.shown, own_memory, stream)
        if halted(halt) or not is_legal(board, table, state.secrets[seat], current.action):
            return False
        if len(openings) and table.phase == OPENING:
            openings[seat].kept = current.action - KEEP
            for i in range(MAX_DRAW):
                openings[seat].offer[i] = state.secrets[seat].offer[i]
        log[current.steps] = current.action
        current.steps += 1
        play(board, state, current.action)
    return True
