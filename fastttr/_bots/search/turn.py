"""The search bot's choice: the expert's best few moves, each played on for some rounds."""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._bots.expert.network import ONE, RESULT
from fastttr._bots.expert.turn import choose
from fastttr._bots.guess import ROUNDS, ticket_odds
from fastttr._bots.moves import check_memory, take_best
from fastttr._bots.search.memory import MEMORY, SearchMemory, memory_in
from fastttr._bots.search.rollouts import deal, roll_out
from fastttr._game.halting import halt_of
from fastttr._game.layout import SECOND_CARD, BoardRecord, ViewRecord
from fastttr._game.score import tally_for
from fastttr._runtime.chance import below, branch
from fastttr._runtime.compiler import allocating, callback, inner, separate
from fastttr._runtime.halting import halted

VERSION = 3
DEFAULT_ROLLOUTS, MOST_ROLLOUTS = 200, 100_000
HORIZON = 2
_MEMORY_BYTES = MEMORY.itemsize
_STEPS_PER_ROLLOUT, _STEPS_PER_DEAL = 130, 8


@callback
def search(board: BoardRecord, view: ViewRecord, words: Ints, stream: Ints) -> int:
    check_memory(words, _MEMORY_BYTES)
    memory = memory_in(words)
    rank_moves(board, view, memory, int(memory.knobs[0]), stream)
    if view.table.phase == SECOND_CARD or memory.count == 1:
        return int(memory.actions[0])
    ticket_odds(board, view, memory.odds[:], ROUNDS)
    below(stream, 1)  # Moves the stream on, so that each move has its own deals.
    return _race(board, view, memory, stream[0])


@separate
@allocating
def rank_moves(
    board: BoardRecord, view: ViewRecord, memory: SearchMemory, most: int, stream: Ints
) -> None:
    """Fill `memory.actions` with the expert's best moves, in its order, and note its hunches."""
    choice = memory.choice
    memory.actions[0] = choose(board, view, memory.network, memory.me.mind, choice, stream)
    memory.count, memory.hunches[0] = max(1, min(most, choice.count)), 0.0
    scores, first = memory.appeal[: choice.count], 0
    for i in range(choice.count):
        scores[i] = choice.scores[i]
    for rank in range(min(most, choice.count)):
        move = take_best(scores)
        first = first if rank else choice.scores[move]
        memory.actions[rank] = choice.actions[move]
        memory.hunches[rank] = memory.knobs[1] * (choice.scores[move] - first) / ONE


@allocating
def _race(board: BoardRecord, view: ViewRecord, memory: SearchMemory, seed: np.uint64) -> int:
    """Play every action on the same deals, and drop those that fall behind."""
    tally, halt, deals = tally_for(board), halt_of(board), 0
    memory.steps = 0
    for i in range(memory.count):
        memory.gains[i] = memory.squares[i] = 0
    best = _drop_clear_losers(memory, deals)
    while memory.count > 1 and memory.steps < memory.rollouts * _STEPS_PER_ROLLOUT:
        if halted(halt):
            break
        deal(board, view, memory, branch(seed, deals))
        memory.steps += _STEPS_PER_DEAL
        deals, usual = deals + 1, 0.0
        for i in range(memory.count):
            roll_out(board, memory, memory.actions[i], tally, halt)
            usual = usual if i else memory.verdicts[RESULT]
            gain = memory.verdicts[RESULT] - usual
            memory.gains[i] += gain
            memory.squares[i] += gain * gain
        best = _drop_clear_losers(memory, deals)
    return best


@inner
def _belief(memory: SearchMemory, i: int, deals: int) -> tuple[float, float]:
    """An action's gain over the first, and its standard error: the hunch, and then the rollouts."""
    doubt, noise = memory.knobs[2], memory.knobs[3]
    if i == 0:
        return 0.0, 0.0
    spread = max(0.0, memory.squares[i] - memory.gains[i] ** 2 / max(1, deals))
    variance = (spread + 3 * noise * noise) / (deals + 2)
    weight = 1 / doubt**2 + deals / variance
    gain = (memory.hunches[i] / doubt**2 + memory.gains[i] / variance) / weight
    return gain, float(np.sqrt(1 / weight))


@inner
def _drop_clear_losers(memory: SearchMemory, deals: int) -> int:
    """Returns the action that leads. The first stays, as the measure of the others."""
    best, most = memory.actions[0], 0.0
    for i in range(1, memory.count):
        gain = _belief(memory, i, deals)[0]
        if gain > most:
            best, most = memory.actions[i], gain
    kept = 1
    for i in range(1, memory.count):
        gain, error = _belief(memory, i, deals)
        if gain + memory.knobs[4] * error >= most:
            memory.actions[kept], memory.hunches[kept] = memory.actions[i], memory.hunches[i]
            memory.gains[kept], memory.squares[kept] = memory.gains[i], memory.squares[i]
            kept += 1
    memory.count = kept
    return int(best)
