"""One step of many games: the learner acts, the bots reply, and the learner sees and scores."""

import functools
from typing import Any, Literal, TypeAlias

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import MAX_SEATS
from fastttr._game.actions import PASS
from fastttr._game.entries import score_state, tally_for
from fastttr._game.halting import show_halt
from fastttr._game.layout import OVER, STATE, VIEW, BoardRecord, StateRecord, ViewRecord, board_in
from fastttr._game.legal import is_legal
from fastttr._game.turns import SHUFFLES, look, look_again, play, start_game
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import hot, inlined, inner, kernel, separate
from fastttr._runtime.halting import halted
from fastttr._runtime.intrinsics import Mask, bit
from fastttr._runtime.records import Record, borrowed, dtype_of, field, record_reader
from fastttr.rl._instructions import (
    CACHE_LINE,
    bot_in,
    prefetch_at,
    prefetch_line,
    prefetch_secret,
    prefetch_table,
)
from fastttr.rl._observation import (
    allows,
    find_legal,
    pick_legal,
    prices_in,
    seat_after,
    starts_in,
    write_mask,
    write_observation,
)

Reward: TypeAlias = Literal["win", "margin"]

ANY_SEAT = -1
ALL_LEGAL = -1
_SAMPLING = -1
"""The branch of a slot's seed for `sample_actions`. Its games take the branches from 0."""


def is_margin(reward: object) -> bool:
    if not isinstance(reward, str) or reward not in ("win", "margin"):
        raise FastTTRError(f"reward must be 'win' or 'margin', not {quoted(reward)}")
    return reward == "margin"


@kernel
def final_reward(scores: NDArray[Any], seat: int, by_margin: bool) -> float:
    """What a finished game is worth to a seat. `scores` has a SCORE for each."""
    best_other, winners = scores[1 if seat == 0 else 0].total, 0
    for other in range(len(scores)):
        winners += scores[other].place == 1
        if other != seat:
            best_other = max(best_other, scores[other].total)
    if by_margin:
        return float(scores[seat].total - best_other)
    if winners == len(scores):
        return 0.0
    return 1.0 if scores[seat].place == 1 else -1.0


class RunRecord(Record):
    seed: Mask = field(np.uint64)
    games: int = field(np.int64)
    seat: int = field(np.int64)
    streams: Ints = field(np.uint64, MAX_SEATS)


RUN = dtype_of(RunRecord)


class SlotRecord(Record):
    """One place in the batch, where games follow one another."""

    run: RunRecord = field(RUN)
    state: StateRecord = field(STATE)


SLOT = dtype_of(SlotRecord)


def new_slots(count: int) -> NDArray[Any]:
    """Zeroed, and starting on a cache line, so that a table's vectors do not straddle two."""
    room = np.zeros(count * SLOT.itemsize + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + count * SLOT.itemsize].view(SLOT)


class WorkerRecord(Record):
    """A thread's settings and work. The caller holds it, so that it outlives a bot's exception."""

    shown: ViewRecord = field(VIEW)
    memory_starts: Ints = field(np.int64, MAX_SEATS)
    seat: int = field(np.int64)
    by_margin: bool = field(np.bool_)
    row: int = field(np.int64)
    action: int = field(np.int64)


WORKER = dtype_of(WorkerRecord)
_worker_in = record_reader(WORKER)


@functools.cache
def compiled_step() -> Any:
    """`_step_games`, compiled now and without Numba's dispatch."""
    words, record = types.int64[::1], from_dtype
    shared = (words, words, words, words, types.int64[:, ::1], words, words, types.uint8[::1])
    games = (record(SLOT)[::1], types.int64[:, ::1], types.uint64[:, ::1], words)
    seen = (types.uint8[:, ::1], types.int8[:, ::1])
    outcomes = (types.float32[::1], types.bool_[::1], types.int64[:, ::1], types.bool_[::1])
    return _step_games.compile(shared + games + seen + outcomes)  # type: ignore[attr-defined]


@kernel
def seed_slots(slots: NDArray[Any], sampling: Ints, seed: np.uint64) -> None:
    """Leave every slot to deal its first game on the next step."""
    for row in range(len(slots)):
        run = slots[row].run
        run.seed, run.games = branch(seed, row), 0
        sampling[row] = branch(run.seed, _SAMPLING)
        slots[row].state.table.phase = OVER


@kernel
def first_illegal(legal: Ints, ended: Ints, actions: Ints, action_count: int) -> int:
    for row in range(len(actions)):
        action = actions[row]
        if not ended[row] and not (0 <= action < action_count and allows(legal[row], action)):
            return row
    return ALL_LEGAL


@hot
@kernel
def sample_actions(legal: Ints, sampling: Ints, actions: Ints) -> None:
    sets, streams = borrowed(legal), borrowed(sampling)
    for row in range(len(actions)):
        actions[row] = pick_legal(sets[row], streams[row : row + 1])


@hot
@kernel
def _step_games(
    words: Ints,
    shown_words: Ints,
    starts: Ints,
    prices: Ints,
    bots: Ints,
    fresh_memory: Ints,
    worker_words: Ints,
    halt: Ints,
    slots: NDArray[Any],
    memories: Ints,
    legal: Ints,
    actions: Ints,
    observations: Ints,
    masks: Ints,
    rewards: NDArray[np.float32],
    ended: NDArray[np.bool_],
    totals: Ints,
    won: NDArray[np.bool_],
) -> bool:
    """Play each legal action, or deal again where a game is over. False if a bot broke off.

    The last four arrays are written only where a game ends.
    """
    board, worker = board_in(words), _worker_in(worker_words)
    tally, scores = tally_for(board), np.zeros(board.players, SCORE)
    memories, legal = borrowed(memories), borrowed(legal)
    observations, masks = borrowed(observations), borrowed(masks)
    shown_words, bots, halt = borrowed(shown_words), borrowed(bots), borrowed(halt)
    show_halt(board_in(shown_words), halt)
    for row in range(len(slots)):
        # A batch outgrows the nearest caches. Fetches are spread out, so that they overlap work.
        following = min(row + 1, len(slots) - 1)
        _prefetch_row(observations[row])
        worker.row, slot, state = row, slots[row], slots[row].state
        if state.table.phase == OVER:
            _deal(board, worker, slot, fresh_memory, memories[row])
        else:
            play(board, state, actions[row])
        if row == 0:
            look(state, 0, worker.shown)  # All of it once, for `look_again`.
        _prefetch_row(masks[row])
        if not _bots_reply(board, shown_words, bots, worker, slot, memories[row], halt):
            return False
        _prefetch_slot(board, slots[following])
        seat = slot.run.seat
        mine = state.secrets[seat]
        write_observation(board, starts_in(starts), state.table, mine, observations[row])
        find_legal(board, prices_in(prices), state.table, mine, legal[row])
        if state.table.phase == OVER:
            score_state(board, state, scores, tally, halt)
            rewards[row] = final_reward(scores, seat, worker.by_margin)
            ended[row], won[row] = True, scores[seat].place == 1
            for i in range(board.players):
                totals[row, i] = scores[seat_after(board, seat, i)].total
            legal[row, 0] = bit(PASS)  # A policy cannot sample from an empty mask.
        write_mask(legal[row], masks[row])
    return True


@inlined
def _prefetch_row(row: Ints) -> None:
    for offset in range(0, len(row), CACHE_LINE):
        prefetch_line(row, offset)


@inlined
def _prefetch_slot(board: BoardRecord, slot: SlotRecord) -> None:
    prefetch_at(slot.run, 0)
    prefetch_table(board, slot.state.table)
    prefetch_line(slot.state.stream, 0)
    prefetch_line(slot.state.pile, 0)
    for seat in range(board.players):
        prefetch_secret(board, slot.state.secrets[seat])


@separate
@inner
def _deal(
    board: BoardRecord, worker: WorkerRecord, slot: SlotRecord, fresh_memory: Ints, memory: Ints
) -> None:
    run = slot.run
    seed = branch(run.seed, run.games)
    run.games += 1
    for i in range(len(memory)):
        memory[i] = fresh_memory[i]
    run.streams[0] = branch(seed, SHUFFLES + 1 + MAX_SEATS)
    run.seat = below(run.streams[:], board.players) if worker.seat == ANY_SEAT else worker.seat
    for seat in range(board.players):
        run.streams[seat] = branch(seed, SHUFFLES + 1 + seat)
    start_game(board, slot.state, seed)


@inlined
def _bots_reply(
    board: BoardRecord,
    shown: Ints,
    bots: Ints,
    worker: WorkerRecord,
    slot: SlotRecord,
    memory: Ints,
    halt: Ints,
) -> bool:
    state, table, learner = slot.state, slot.state.table, slot.run.seat
    while table.player != learner and table.phase != OVER:
        seat = table.player
        bot = seat - learner - 1
        if bot < 0:
            bot += board.players
        look_again(board, state, seat, worker.shown, False)
        own_memory = memory[worker.memory_starts[bot] : worker.memory_starts[bot + 1]]
        stream = slot.run.streams[seat : seat + 1]
        worker.action = bot_in(bots[bot])(board_in(shown), worker.shown, own_memory, stream)
        if halted(halt) or not is_legal(board, table, state.secrets[seat], worker.action):
            return False
        play(board, state, worker.action)
    return True
